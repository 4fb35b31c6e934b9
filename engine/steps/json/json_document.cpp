#include "engine/steps/json/json_document.h"

#include <charconv>

#include "engine/value/characters.h"

namespace samovar::engine::json {
namespace {

/// Resolves escapes in place, which only ever shortens a string.
class Parser {
 public:
  Parser(std::string& text, std::string_view name, std::vector<Value>& values)
      : text_(text), name_(name), values_(values) {}

  void parse() {
    parse_value({}, 0);
    skip_space();
    if (at_ < text_.size()) expected("the end of the document, which can have only one value");
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw UserError("{}, line {}: {}", name_, line_, cause); }

  [[noreturn]] void expected(std::string_view what) const {
    if (at_ >= text_.size()) fail(fmt::format("the JSON ends where {} is due", what));
    std::string found;
    for (std::string_view more = rest(); !more.empty() && found.size() < 20 && !more.starts_with('\n');) {
      append_character(take_character(more), found);
    }
    fail(fmt::format("found {:?} in place of {}", found, what));
  }

  std::string_view rest() const { return std::string_view(text_).substr(at_); }
  /// NUL at the end.
  char next() const { return text_[at_]; }

  bool take(char letter) {
    if (next() != letter) return false;
    ++at_;
    return true;
  }

  void skip_space() {
    for (; next() == ' ' || next() == '\n' || next() == '\r' || next() == '\t'; ++at_) line_ += next() == '\n' ? 1 : 0;
  }

  void parse_value(std::string_view key, std::size_t depth) {
    if (values_.size() == max_values) fail(fmt::format("more than the limit of {} values", max_values));
    skip_space();
    if (next() == '{' || next() == '[') {
      parse_container(key, depth);
    } else if (next() == '"' || next() == '\'') {
      values_.push_back({key, parse_string(), 1, Kind::string});
    } else if (next() == '-' || is_digit(next())) {
      values_.push_back({key, parse_number(), 1, Kind::number});
    } else {
      const std::string_view word = next() == 't' ? "true" : next() == 'f' ? "false" : "null";
      if (!rest().starts_with(word)) expected("a value");
      at_ += word.size();
      values_.push_back({key, word, 1, word == "null" ? Kind::null : Kind::boolean});
    }
  }

  void parse_container(std::string_view key, std::size_t depth) {
    if (depth == max_depth) fail(fmt::format("values are nested more than {} deep", max_depth));
    const bool is_object = text_[at_++] == '{';
    const char close = is_object ? '}' : ']';
    const std::size_t place = values_.size();
    values_.push_back({key, {}, 1, is_object ? Kind::object : Kind::array});
    for (skip_space(); !take(close); skip_space()) {
      parse_value(is_object ? parse_key() : std::string_view(), depth + 1);
      skip_space();
      if (next() != close && !take(',')) expected(fmt::format("',' or '{}'", close));
    }
    values_[place].extent = values_.size() - place;
  }

  std::string_view parse_key() {
    if (next() != '"' && next() != '\'') expected("a key in quotes");
    const std::string_view key = parse_string();
    skip_space();
    if (!take(':')) expected("':'");
    return key;
  }

  void skip_digits() {
    if (!is_digit(next())) expected("a digit");
    while (is_digit(next())) ++at_;
  }

  std::string_view parse_number() {
    const std::size_t begin = at_;
    take('-');
    if (!take('0')) skip_digits();
    if (take('.')) skip_digits();
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      skip_digits();
    }
    return {&text_[begin], at_ - begin};
  }

  std::string_view parse_string() {
    const char quote = text_[at_++];
    const std::size_t first_line = line_;
    const std::size_t begin = at_;
    std::size_t end = begin;
    while (!take(quote)) {
      if (at_ == text_.size()) {
        line_ = first_line;
        fail("a string is never closed");
      }
      if (take('\\')) {
        std::string character;
        append_character(parse_escape(), character);
        end += character.copy(&text_[end], character.size());
      } else {
        line_ += next() == '\n' ? 1 : 0;
        text_[end++] = text_[at_++];
      }
    }
    return {&text_[begin], end - begin};
  }

  char32_t parse_escape() {
    if (!take('u')) {
      const std::size_t known = std::string_view("\"'\\/bfnrt").find(next());
      if (known == std::string_view::npos) expected("an escape that JSON has");
      ++at_;
      return static_cast<unsigned char>("\"'\\/\b\f\n\r\t"[known]);
    }
    const char32_t unit = parse_unit();
    if ((unit & 0xF800) != 0xD800) return unit;
    if (unit < 0xDC00 && rest().starts_with("\\u")) {
      at_ += 2;
      const char32_t low = parse_unit();
      if ((low & 0xFC00) == 0xDC00) return 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF);
      at_ -= 6;
    }
    // Half a pair, as is left when Java or JavaScript cuts a text short, is no character.
    return 0xFFFD;
  }

  char32_t parse_unit() {
    const std::string_view digits = rest().substr(0, 4);
    std::uint16_t unit = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
    if (end - digits.data() != 4) expected("four hexadecimal digits");
    at_ += 4;
    return unit;
  }

  std::string& text_;
  std::string_view name_;
  std::vector<Value>& values_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
};

}  // namespace

std::size_t Value::count() const {
  std::size_t found = 0;
  for ([[maybe_unused]] const Value& child : children()) ++found;
  return found;
}

const Value* Value::member(std::string_view name) const {
  const Value* found = nullptr;
  for (const Value& child : children()) found = child.key == name ? &child : found;
  return found;
}

Document::Document(std::string text, std::string_view name) : text_(std::move(text)) {
  Parser(text_, name, values_).parse();
}

}  // namespace samovar::engine::json
