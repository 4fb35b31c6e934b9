#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Small operations on UTF-8 text.
namespace samovar::meta {

/// Equality that ignores the case of ASCII letters only: right for tags, keywords and codes.
bool equal_ignoring_ascii_case(std::string_view left, std::string_view right);

/// NFC and case-folded: equal for any two spellings of one name. Throws UserError unless `name` is UTF-8.
std::string name_key(std::string_view name);

/// Without leading and trailing spaces, tabs and line ends.
std::string_view trimmed(std::string_view text);

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// As a URL has it: all but ASCII letters, digits and `kept` become `%XX`.
std::string percent_encoded(std::string_view bytes, std::string_view kept = "-._~");

bool is_ascii(std::string_view text);

/// Where the first byte that is not well-formed UTF-8 stands, if there is one.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);

/// The decimal integer that is the whole of `text`.
template <typename Integer>
std::optional<Integer> parse_integer(std::string_view text) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace samovar::meta
