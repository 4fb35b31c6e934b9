#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace samovar::engine {

/// Two small hexadecimal digits for each byte.
inline std::string in_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  hex.reserve(2 * bytes.size());
  for (const unsigned char byte : bytes) {
    hex += digits[byte >> 4];
    hex += digits[byte & 0xf];
  }
  return hex;
}

/// Undoes `in_hex`.
inline std::string from_hex(std::string_view hex) {
  std::string bytes(hex.size() / 2, '\0');
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    std::from_chars(&hex[2 * index], &hex[2 * index] + 2, reinterpret_cast<unsigned char&>(bytes[index]), 16);
  }
  return bytes;
}

}  // namespace samovar::engine
