#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

/// Lengths and positions as Java counts them: in UTF-16 units, of which a character beyond U+FFFF takes two.
namespace samovar::engine {

/// The units of the character that this byte starts, or 0 if it starts none.
constexpr int units_from(char byte) {
  return static_cast<int>((byte & 0xc0) != 0x80) + static_cast<int>(static_cast<unsigned char>(byte) >= 0xf0);
}

constexpr std::int64_t java_length(std::string_view text) {
  std::int64_t length = 0;
  for (const char byte : text) length += units_from(byte);
  return length;
}

/// Where the first character at or after a position starts.
constexpr std::size_t byte_at(std::string_view text, std::int64_t position) {
  std::size_t at = 0;
  for (; at < text.size() && (position > 0 || units_from(text[at]) == 0); ++at) position -= units_from(text[at]);
  return at;
}

}  // namespace samovar::engine
