#include "engine/value/characters.h"

#include <array>

#include <utf8proc.h>

namespace samovar::engine {

char32_t take_character(std::string_view& text) {
  utf8proc_int32_t character = static_cast<unsigned char>(text.front());
  utf8proc_ssize_t bytes = 1;
  if (character >= 0x80) {
    bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  }
  text.remove_prefix(bytes > 0 ? bytes : 1);
  return bytes > 0 ? static_cast<char32_t>(character) : U'\uFFFD';
}

void append_character(char32_t character, std::string& text) {
  if (character < 0x80) return text.push_back(static_cast<char>(character));
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.data(),
              bytes.data() + utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data()));
}

std::u32string characters_of(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) characters += take_character(text);
  return characters;
}

bool take_prefix_in_any_case(std::string_view& text, std::string_view prefix) {
  // Most names that are tried differ in their first letter.
  if (!text.empty() && !prefix.empty() && ((text[0] | prefix[0]) & 0x80) == 0 &&
      (text[0] | 0x20) != (prefix[0] | 0x20)) {
    return false;
  }
  const auto take_lower = [](std::string_view& from) {
    const auto character = static_cast<utf8proc_int32_t>(take_character(from));
    if (character >= 0x80) return utf8proc_tolower(character);
    return character >= 'A' && character <= 'Z' ? character | 0x20 : character;
  };
  std::string_view rest = text;
  while (!prefix.empty()) {
    if (rest.empty() || take_lower(rest) != take_lower(prefix)) return false;
  }
  text = rest;
  return true;
}

bool is_space(char32_t character) {
  if (character <= ' ') return character >= 0x1c || (character >= '\t' && character <= '\r');
  if (character >= 0x2000 && character <= 0x200a) return character != 0x2007;
  return character == 0x1680 || character == 0x2028 || character == 0x2029 || character == 0x205f ||
         character == 0x3000;
}

std::string_view trimmed(std::string_view text, Trim trim) {
  while ((trim == Trim::left || trim == Trim::both) && !text.empty()) {
    std::string_view rest = text;
    if (!is_space(take_character(rest))) break;
    text = rest;
  }
  while ((trim == Trim::right || trim == Trim::both) && !text.empty()) {
    std::size_t start = text.size() - 1;
    while (start > 0 && (text[start] & 0xc0) == 0x80) --start;
    std::string_view last = text.substr(start);
    if (!is_space(take_character(last))) break;
    text = text.substr(0, start);
  }
  return text;
}

}  // namespace samovar::engine
