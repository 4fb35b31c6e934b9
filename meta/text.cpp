#include "meta/text.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <utf8proc.h>

#include "meta/error.h"

namespace samovar::meta {
namespace {

char ascii_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter; }

const utf8proc_uint8_t* as_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// The length of the run of ASCII at the front, found eight bytes at a time.
std::size_t ascii_prefix(std::string_view text) {
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
  return at;
}

}  // namespace

bool equal_ignoring_ascii_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, ascii_lower, ascii_lower);
}

std::string percent_encoded(std::string_view bytes, std::string_view kept) {
  std::string text;
  for (const char byte : bytes) {
    const bool is_plain = (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
    if (is_plain || kept.find(byte) != std::string_view::npos) {
      text += byte;
    } else {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return text;
}

bool is_ascii(std::string_view text) { return ascii_prefix(text) == text.size(); }

std::string name_key(std::string_view name) {
  if (is_ascii(name)) {
    std::string key(name);
    std::ranges::transform(key, key.begin(), ascii_lower);
    return key;
  }
  utf8proc_uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(as_bytes(name), std::ssize(name), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, &std::free);
  if (size < 0) throw UserError("the name {:?} is not UTF-8", name);
  return {reinterpret_cast<const char*>(folded), static_cast<std::size_t>(size)};
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view text) {
  for (std::size_t at = 0; (at += ascii_prefix(text.substr(at))) < text.size();) {
    utf8proc_int32_t code_point = 0;
    const auto size = utf8proc_iterate(as_bytes(text) + at, std::ssize(text.substr(at)), &code_point);
    if (size < 0) return at;
    at += size;
  }
  return std::nullopt;
}

}  // namespace samovar::meta
