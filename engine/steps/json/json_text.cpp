#include "engine/steps/json/json_text.h"

#include <charconv>

#include "engine/value/characters.h"
#include "engine/value/java_text.h"

namespace samovar::engine::json {
namespace {

void append_number(std::string_view text, std::string& out) {
  constexpr std::size_t longest_double = 18;
  double value = 0;
  const bool is_double = text.size() <= longest_double && text.find_first_of(".eE") != std::string_view::npos &&
                         std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{} &&
                         Decimal::from_double(value) == Decimal::parse(text);
  is_double ? out += java_text(value) : out += text;
}

}  // namespace

void append_string(std::string_view text, std::string& out) {
  out += '"';
  while (!text.empty()) {
    const char first = text.front();
    if (first >= '0' && first <= 'z' && first != '\\') {
      out += first;
      text.remove_prefix(1);
      continue;
    }
    const char32_t code = take_character(text);
    if (const std::size_t known = std::string_view("\"\\/\b\f\n\r\t").find(first); known != std::string_view::npos) {
      out += {'\\', "\"\\/bfnrt"[known]};
    } else if (code < ' ' || (code >= 0x7F && code <= 0x9F) || (code >= 0x2000 && code <= 0x20FF)) {
      out += fmt::format("\\u{:04X}", static_cast<std::uint32_t>(code));
    } else {
      append_character(code, out);
    }
  }
  out += '"';
}

void append_value(const Value& value, std::string& out) {
  switch (value.kind) {
    case Kind::null:
    case Kind::boolean: out += value.text; return;
    case Kind::number: append_number(value.text, out); return;
    case Kind::string: append_string(value.text, out); return;
    default: break;
  }
  const bool is_object = value.kind == Kind::object;
  out += is_object ? '{' : '[';
  for (const Value& child : value.children()) {
    if (&child != &value + 1) out += ',';
    if (is_object) {
      append_string(child.key, out);
      out += ':';
    }
    append_value(child, out);
  }
  out += is_object ? '}' : ']';
}

}  // namespace samovar::engine::json
