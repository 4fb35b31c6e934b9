#pragma once

#include <string>
#include <string_view>

#include "engine/value/characters.h"

/// Text in UTF-16 units, as Excel and JavaScript store and count it.
namespace samovar::engine {

constexpr bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
constexpr bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

inline std::u16string to_utf16(std::string_view text) {
  std::u16string units;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character > 0xFFFF) units += static_cast<char16_t>(0xD800 + ((character - 0x10000) >> 10));
    units += static_cast<char16_t>(character > 0xFFFF ? 0xDC00 + (character & 0x3FF) : character);
  }
  return units;
}

/// Half a pair becomes the replacement character.
inline std::string to_utf8(std::u16string_view units) {
  std::string text;
  for (std::size_t at = 0; at < units.size(); ++at) {
    char32_t character = units[at];
    if (is_high_surrogate(character) && at + 1 < units.size() && is_low_surrogate(units[at + 1])) {
      character = 0x10000 + ((character & 0x3FF) << 10) + (units[++at] & 0x3FFU);
    }
    append_character(is_high_surrogate(character) || is_low_surrogate(character) ? U'\uFFFD' : character, text);
  }
  return text;
}

}  // namespace samovar::engine
