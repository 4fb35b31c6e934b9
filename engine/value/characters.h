#pragma once

#include <string>
#include <string_view>

#include "engine/value/field.h"

/// UTF-8 text, one character at a time.
namespace samovar::engine {

constexpr bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }

/// Removes and returns the first character of `text`, which must not be empty.
char32_t take_character(std::string_view& text);
void append_character(char32_t character, std::string& text);
std::u32string characters_of(std::string_view text);

/// Removes `prefix` from `text` if it is there.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}
bool take_prefix_in_any_case(std::string_view& text, std::string_view prefix);

/// As Java sees it: a no-break space is not one.
bool is_space(char32_t character);
std::string_view trimmed(std::string_view text, Trim trim);

}  // namespace samovar::engine
