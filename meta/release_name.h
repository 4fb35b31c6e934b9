#pragma once

#include <cstddef>
#include <string_view>

namespace samovar::meta {

/// Whether a tag or an environment can be called this: up to 64 bytes of letters, digits, `_`, `-` and `.`. So that
/// `PATH@REV` is read one way only, it is not a number, and a dot is followed by a digit, which no file ending is.
constexpr bool is_release_name(std::string_view name) {
  constexpr std::size_t longest = 64;
  constexpr std::string_view digits = "0123456789";
  if (name.size() > longest || name.find_first_not_of(digits) == std::string_view::npos) return false;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto letter = static_cast<unsigned char>(name[at]);
    const bool is_letter = letter >= 0x80 || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z') || letter == '_';
    const bool joins = letter == '-' || (letter == '.' && name.find_first_of(digits, at) == at + 1);
    if (!is_letter && digits.find(name[at]) == std::string_view::npos && (at == 0 || !joins)) return false;
  }
  return true;
}

}  // namespace samovar::meta
