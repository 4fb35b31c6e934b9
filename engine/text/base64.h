#pragma once

#include <string>
#include <string_view>

namespace samovar::engine {

/// Passes over whatever is no digit of Base64. Not OpenSSL's, which takes longer to load than a short run does.
inline std::string from_base64(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char letter : text) {
    const std::size_t value = digits.find(letter);
    if (value == std::string_view::npos) continue;
    bits = bits << 6 | value;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

}  // namespace samovar::engine
