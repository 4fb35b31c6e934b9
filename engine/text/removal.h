#pragma once

#include <string>
#include <string_view>

/// Text with some characters left out. Each function appends to `out`.
namespace samovar::engine {

template <char... Removed>
void append_without(std::string_view text, std::string& out) {
  for (const char byte : text) {
    if (((byte != Removed) && ...)) out += byte;
  }
}

/// Digits are those of any script.
void append_digits(std::string_view text, std::string& out);
void append_without_digits(std::string_view text, std::string& out);

}  // namespace samovar::engine
