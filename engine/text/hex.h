#pragma once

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

}  // namespace samovar::engine
