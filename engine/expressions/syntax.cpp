#include "engine/expressions/syntax.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <span>

#include "engine/value/characters.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine::expressions {
namespace {

using Kind = Syntax::Kind;

struct Operator {
  std::string_view sign;  ///< A longer sign is listed before one that it starts with.
  int strength;
};

bool is_name_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

/// What the two languages share: blanks, brackets, and operators that bind from the left.
class Parser {
 public:
  Parser(std::string_view text, std::span<const Operator> operators)
      : whole_(text), rest_(text), operators_(operators) {}
  virtual ~Parser() = default;

  Syntax parse() {
    Syntax syntax = expression();
    if (!next().empty()) fail("an operator");
    return syntax;
  }

 protected:
  virtual Syntax expression() { return binary(0); }
  virtual Syntax operand() = 0;
  virtual bool skip_comment() { return false; }

  /// The rest, from the next token.
  std::string_view& next() {
    do {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    } while (skip_comment());
    return rest_;
  }
  std::string_view& rest() { return rest_; }
  bool take(std::string_view sign) { return take_prefix(next(), sign); }
  void expect(std::string_view sign) {
    if (!take(sign)) fail(fmt::format("'{}'", sign));
  }

  template <typename Belongs>
  std::string take_while(const Belongs& belongs) {
    std::string taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool is_at_number() { return !next().empty() && is_digit(rest_[rest_.size() > 1 && rest_[0] == '.' ? 1 : 0]); }

  std::string take_number() {
    std::string number = take_while([](char letter) { return is_digit(letter) || letter == '.'; });
    if (take_prefix_in_any_case(rest_, "e")) {
      number += take_prefix(rest_, "-") ? "E-" : "E";
      take_prefix(rest_, "+");
      number += take_while(is_digit);
    }
    return number;
  }

  template <typename... Parts>
  static Syntax node(Kind kind, std::string text, Parts... parts) {
    Syntax syntax{kind, std::move(text)};
    (adopt(syntax, std::move(parts)), ...);
    return syntax;
  }

  static void adopt(Syntax& parent, Syntax part) {
    parent.depth = std::max(parent.depth, part.depth + 1);
    limit(parent.depth);
    parent.parts.push_back(std::move(part));
  }

  /// Calls `read` one level further down.
  template <typename Read>
  Syntax nested(const Read& read) {
    limit(++nesting_);
    Syntax syntax = read();
    --nesting_;
    return syntax;
  }

  Syntax inner(std::string_view closing) {
    Syntax syntax = nested([&] { return expression(); });
    expect(closing);
    return syntax;
  }

  Syntax binary(int least_strength) {
    Syntax left = nested([&] { return operand(); });
    while (true) {
      const auto found =
          std::ranges::find_if(operators_, [&](const Operator& one) { return next().starts_with(one.sign); });
      if (found == operators_.end() || found->strength < least_strength) return left;
      take(found->sign);
      Syntax right = nested([&] { return binary(found->strength + 1); });
      left = node(Kind::operation, std::string(found->sign), std::move(left), std::move(right));
    }
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    const std::string found = rest_.empty() ? "the end" : fmt::format("'{}'", units_between(rest_, 0, 20));
    throw UserError("{} is expected at character {}, not {}", wanted, length_of(whole_) - length_of(rest_) + 1, found);
  }

 private:
  static void limit(int depth) {
    if (depth > Syntax::max_depth) throw UserError("it is nested or chained more than {} deep", Syntax::max_depth);
  }

  std::string_view whole_;
  std::string_view rest_;
  std::span<const Operator> operators_;
  int nesting_ = 0;
};

constexpr auto formula_operators = std::to_array<Operator>({{"<>", 0},
                                                            {"<=", 0},
                                                            {">=", 0},
                                                            {"<", 0},
                                                            {">", 0},
                                                            {"=", 0},
                                                            {"&", 1},
                                                            {"+", 2},
                                                            {"-", 2},
                                                            {"*", 3},
                                                            {"/", 3},
                                                            {"^", 4}});

class FormulaParser final : public Parser {
 public:
  explicit FormulaParser(std::string_view text) : Parser(text, formula_operators) { take("="); }

 private:
  Syntax operand() override {
    for (const std::string sign : {"-", "+"}) {
      if (take(sign)) return node(Kind::operation, sign, nested([&] { return operand(); }));
    }
    Syntax syntax = primary();
    while (take("%")) syntax = node(Kind::operation, "%", std::move(syntax));
    return syntax;
  }

  Syntax primary() {
    if (take("(")) return inner(")");
    if (take("\"")) return {.value = quoted()};
    if (take("[")) {
      Syntax name{Kind::name,
                  take_prefix(rest(), "\"") ? quoted() : take_while([](char letter) { return letter != ']'; })};
      expect("]");
      return name;
    }
    if (is_at_number()) {
      const std::optional<Decimal> number = Decimal::parse(take_number());
      if (!number) fail("the end of a number");
      return {.value = *number};
    }
    Syntax call{Kind::call, in_upper_case(take_while(is_name_letter))};
    if (call.text.empty()) fail("a value");
    expect("(");
    if (take(")")) return call;
    do {
      const bool is_left_out = next().starts_with(';') || next().starts_with(')');
      adopt(call, is_left_out ? Syntax() : expression());
    } while (take(";"));
    if (!take(")")) fail("';' or ')'");
    return call;
  }

  std::string quoted() {
    for (std::string text;; text += '"') {
      text += take_while([](char letter) { return letter != '"'; });
      expect("\"");
      if (!take_prefix(rest(), "\"")) return text;
    }
  }
};

constexpr auto java_operators = std::to_array<Operator>({{"||", 0},
                                                         {"&&", 1},
                                                         {"|", 2},
                                                         {"^", 3},
                                                         {"&", 4},
                                                         {"==", 5},
                                                         {"!=", 5},
                                                         {"<<", 7},
                                                         {">>>", 7},
                                                         {">>", 7},
                                                         {"<=", 6},
                                                         {">=", 6},
                                                         {"<", 6},
                                                         {">", 6},
                                                         {"+", 8},
                                                         {"-", 8},
                                                         {"*", 9},
                                                         {"/", 9},
                                                         {"%", 9}});

class JavaParser final : public Parser {
 public:
  explicit JavaParser(std::string_view text) : Parser(text, java_operators) {}

 private:
  bool skip_comment() override {
    const bool is_line = take_prefix(rest(), "//");
    if (!is_line && !take_prefix(rest(), "/*")) return false;
    const std::string_view end = is_line ? "\n" : "*/";
    rest().remove_prefix(std::min(rest().find(end), rest().size()));
    if (!take_prefix(rest(), end) && !is_line) fail("'*/'");
    return true;
  }

  Syntax expression() override {
    Syntax test = binary(0);
    if (!take("?")) return test;
    Syntax chosen = inner(":");
    return node(Kind::operation, "?:", std::move(test), std::move(chosen), nested([&] { return expression(); }));
  }

  Syntax operand() override {
    for (const std::string sign : {"-", "+", "!", "~"}) {
      if (!take(sign)) continue;
      return sign == "-" && is_at_number() ? number("-")
                                           : node(Kind::operation, sign, nested([&] { return operand(); }));
    }
    if (const std::string type = take_cast(); !type.empty()) {
      return node(Kind::operation, "(" + type + ")", nested([&] { return operand(); }));
    }
    for (Syntax syntax = primary();;) {
      if (take("[")) {
        syntax = node(Kind::operation, "[]", std::move(syntax), inner("]"));
      } else if (take(".")) {
        syntax = node(Kind::member, name(), std::move(syntax));
        if (!take("(")) continue;
        syntax.kind = Kind::method;
        add_arguments(syntax);
      } else {
        return syntax;
      }
    }
  }

  std::string take_cast() {
    static constexpr auto types =
        std::to_array<std::string_view>({"int", "long", "double", "float", "short", "byte", "char", "Integer", "Long",
                                         "Double", "Boolean", "String", "Object"});
    const std::string_view start = next();
    if (take("(")) {
      next();
      std::string type = take_while(is_name_letter);
      if (std::ranges::count(types, type) > 0 && take(")")) return type;
    }
    rest() = start;
    return "";
  }

  Syntax primary() {
    if (take("(")) return inner(")");
    if (take("\"")) return {.value = quoted('"')};
    if (take("'")) {
      const std::u32string letters = characters_of(quoted('\''));
      if (letters.size() != 1) fail("one character between single quotes");
      return {.value = letters.front()};
    }
    if (is_at_number()) return number("");
    const std::string word = name();
    if (word == "null") return {};
    if (word == "true" || word == "false") return {.value = word == "true"};
    if (word != "new") return {Kind::name, word};
    Syntax creation{Kind::call, name()};
    while (take(".")) creation.text += "." + name();
    expect("(");
    add_arguments(creation);
    return creation;
  }

  std::string name() {
    next();
    std::string word = take_while(is_name_letter);
    if (word.empty()) fail("a value or a name");
    return word;
  }

  void add_arguments(Syntax& call) {
    if (take(")")) return;
    do adopt(call, expression());
    while (take(","));
    expect(")");
  }

  Syntax number(const std::string& sign) {
    const bool is_hexadecimal = take_prefix_in_any_case(rest(), "0x");
    const std::string digits =
        is_hexadecimal ? take_while([](unsigned char letter) { return std::isxdigit(letter) != 0; }) : take_number();
    if (take_prefix_in_any_case(rest(), "d") || (!is_hexadecimal && digits.find_first_of(".E") != std::string::npos)) {
      const std::optional<Decimal> exact = Decimal::parse(digits);
      if (!exact) fail("the end of a number");
      return {.value = sign.empty() ? exact->to_double() : -exact->to_double()};
    }
    const std::string text = sign + digits;
    const int base = is_hexadecimal ? 16 : digits.starts_with('0') ? 8 : 10;
    std::int64_t whole = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), whole, base);
    if (error != std::errc{} || end != text.data() + text.size()) fail("the end of a number");
    if (take_prefix_in_any_case(rest(), "l")) return {.value = whole};
    const bool fits = std::in_range<std::int32_t>(whole) || (base != 10 && std::in_range<std::uint32_t>(whole));
    if (!fits) fail("an L after so large a number");
    return {.value = static_cast<std::int32_t>(whole)};
  }

  std::string quoted(char quote) {
    for (std::string text;; append_character(escaped(), text)) {
      text += take_while([&](char letter) { return letter != quote && letter != '\\'; });
      if (take_prefix(rest(), "\\")) continue;
      expect({&quote, 1});
      return text;
    }
  }

  char32_t escaped() {
    if (take_prefix(rest(), "u")) {
      const char32_t unit = code(4, 16);
      if (unit < 0xD800 || unit > 0xDFFF) return unit;
      const char32_t low = take_prefix(rest(), "\\u") ? code(4, 16) : 0;
      if (unit >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) fail("the other half of a surrogate pair");
      return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
    }
    constexpr std::string_view letters = "btnfr\"'\\";
    const std::size_t known = rest().empty() ? std::string_view::npos : letters.find(rest().front());
    if (known == std::string_view::npos) return code(3, 8);
    rest().remove_prefix(1);
    return static_cast<unsigned char>(std::string_view("\b\t\n\f\r\"'\\")[known]);
  }

  char32_t code(std::size_t most_digits, int base) {
    const std::string_view digits = rest().substr(0, most_digits);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error != std::errc{}) fail(R"(an escape such as \\ or \n)");
    rest().remove_prefix(end - digits.data());
    return value;
  }
};

}  // namespace

Syntax parse_formula(std::string_view text) { return FormulaParser(text).parse(); }

Syntax parse_java(std::string_view text) { return JavaParser(text).parse(); }

}  // namespace samovar::engine::expressions
