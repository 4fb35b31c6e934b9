#include "meta/properties.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <utf8proc.h>

#include "meta/error.h"
#include "meta/text.h"

namespace samovar::meta {
namespace {

constexpr std::string_view blanks = " \t\f";
constexpr std::string_view line_ends = "\r\n";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

void append_character(std::string& text, utf8proc_int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : 0xFFFD, bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

/// The UTF-16 unit of a `\uXXXX` at the front of `text`.
std::optional<int> unit_at(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  std::uint16_t unit = 0;
  const char* end = text.data() + 6;
  return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? std::optional<int>(unit) : std::nullopt;
}

/// The length of a backslash, line end and indent at the front of `text`; 0 if that is not what stands there.
std::size_t continuation_at(std::string_view text) {
  if (!text.starts_with("\\\n") && !text.starts_with("\\\r")) return 0;
  return std::min(text.find_first_not_of(blanks, text.starts_with("\\\r\n") ? 3 : 2), text.size());
}

std::string unescaped(std::string_view raw) {
  const bool is_latin1 = find_invalid_utf8(raw).has_value();
  std::string text;
  while (!raw.empty()) {
    if (const std::size_t skipped = continuation_at(raw)) {
      raw.remove_prefix(skipped);
    } else if (std::optional<int> code = unit_at(raw)) {
      raw.remove_prefix(6);
      if (const int low = unit_at(raw).value_or(0); (*code & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
        code = 0x10000 + ((*code & 0x3FF) << 10) + (low & 0x3FF);
        raw.remove_prefix(6);
      }
      append_character(text, *code);
    } else {
      const bool escaped = raw.front() == '\\' && !raw.starts_with("\\u");
      if (escaped) raw.remove_prefix(1);
      if (raw.empty()) break;
      if (const std::size_t control = std::string_view("tnrf").find(raw.front()); escaped && control < 4) {
        text += "\t\n\r\f"[control];
      } else if (is_latin1) {
        append_character(text, static_cast<unsigned char>(raw.front()));
      } else {
        text += raw.front();
      }
      raw.remove_prefix(1);
    }
  }
  return text;
}

/// The first of `stops` from `at` on that is not escaped, or the end.
std::size_t find_unescaped(std::string_view bytes, std::size_t at, std::string_view stops) {
  while (at < bytes.size() && stops.find(bytes[at]) == std::string_view::npos) {
    at += bytes[at] == '\\' ? std::max<std::size_t>(2, continuation_at(bytes.substr(at))) : 1;
  }
  return std::min(at, bytes.size());
}

std::size_t skip_blanks(std::string_view bytes, std::size_t at) {
  at = std::min(bytes.find_first_not_of(blanks, at), bytes.size());
  while (const std::size_t skipped = continuation_at(bytes.substr(at))) at += skipped;
  return at;
}

}  // namespace

std::vector<Property> parse_properties(std::string_view bytes) {
  std::vector<Property> properties;
  int line = 1;
  std::size_t counted = 0;
  std::size_t at = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  while ((at = bytes.find_first_not_of(" \t\f\r\n", at)) != std::string_view::npos) {
    if (bytes[at] == '#' || bytes[at] == '!') {
      at = bytes.find_first_of(line_ends, at);
      continue;
    }
    line += static_cast<int>(std::ranges::count(bytes.substr(counted, at - counted), '\n'));
    counted = at;
    const std::size_t key_end = find_unescaped(bytes, at, "=: \t\f\r\n");
    std::size_t begin = skip_blanks(bytes, key_end);
    if (begin < bytes.size() && (bytes[begin] == '=' || bytes[begin] == ':')) begin = skip_blanks(bytes, begin + 1);
    const std::size_t end = find_unescaped(bytes, begin, line_ends);
    properties.push_back(
        {unescaped(bytes.substr(at, key_end - at)), unescaped(bytes.substr(begin, end - begin)), {begin, end}, line});
    at = end;
  }
  return properties;
}

std::vector<Property> parse_properties(std::string_view bytes, std::string_view name) {
  if (bytes.find('\0') != std::string_view::npos) throw UserError("{} looks like UTF-16: save it as UTF-8", name);
  return parse_properties(bytes);
}

}  // namespace samovar::meta
