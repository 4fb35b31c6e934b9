#include <algorithm>
#include <array>
#include <limits>

#include "engine/steps/json/json_path.h"
#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine::json {
namespace {

using Form = Selector::Form;
using Test = Condition::Test;

/// One that starts another comes after it.
constexpr auto comparisons = std::to_array<meta::Choice<Test>>({
    {"===", Test::equal},
    {"==", Test::equal},
    {"!==", Test::unequal},
    {"!=", Test::unequal},
    {"<=", Test::at_most},
    {"<", Test::less},
    {">=", Test::at_least},
    {">", Test::greater},
    {"=~", Test::matches},
    {"in", Test::in},
    {"nin", Test::not_in},
    {"contains", Test::contains},
    {"subsetof", Test::subset_of},
    {"anyof", Test::any_of},
    {"noneof", Test::none_of},
    {"size", Test::size},
    {"empty", Test::empty},
});

constexpr auto functions = std::to_array<std::string_view>({"length", "size", "min", "max", "sum", "avg", "stddev"});

class PathParser {
 public:
  explicit PathParser(std::string_view text) : text_(text), rest_(meta::trimmed(text)) {}

  Path parse() {
    if (text_.size() > max_path_bytes) throw UserError("a path is longer than the limit of {} bytes", max_path_bytes);
    Path path;
    if (!take("$") && !take("@") && !rest_.starts_with('.') && !rest_.starts_with('[')) {
      path.selectors.push_back(parse_name());
    }
    parse_selectors(path);
    if (!rest_.empty()) expected("'.' or '['");
    return path;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    if (rest_.empty()) throw UserError("the path '{}' ends where {} is due", text_, what);
    throw UserError("the path '{}' has {:?} where {} is due", text_, rest_, what);
  }

  bool take(std::string_view word) { return take_prefix(rest_, word); }
  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take_token(std::string_view word) {
    skip_space();
    return take(word);
  }

  void require(std::string_view word) {
    if (!take_token(word)) expected(fmt::format("'{}'", word));
  }

  std::string_view take_front(std::size_t size) {
    const std::string_view front = rest_.substr(0, size);
    rest_.remove_prefix(front.size());
    return front;
  }

  void parse_selectors(Path& path) {
    while (rest_.starts_with('.') || rest_.starts_with('[')) {
      const bool at_any_depth = take("..");
      take(".");
      path.selectors.push_back(take("[") ? parse_brackets() : parse_name());
      path.selectors.back().at_any_depth = at_any_depth;
    }
  }

  Selector parse_name() {
    if (take("*")) return {Form::all};
    const std::string_view name = rest_.substr(0, rest_.find_first_of(depth_ > 0 ? ".[]()=!<>&|, \t\r\n" : ".[]("));
    if (name.empty() || std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; })) expected("a key");
    const bool is_call = rest_.substr(name.size()).starts_with("()");
    if (is_call && std::ranges::find(functions, name) == functions.end()) expected("a known function");
    rest_.remove_prefix(name.size() + (is_call ? 2 : 0));
    return {is_call ? Form::function : Form::names, false, {std::string(name)}};
  }

  Selector parse_brackets() {
    Selector selector;
    if (take_token("*")) {
      selector.form = Form::all;
    } else if (take("?")) {
      selector.form = Form::filter;
      require("(");
      selector.condition = std::make_shared<const Condition>(parse_alternatives());
      require(")");
    } else if (is_at_string()) {
      do {
        skip_space();
        if (!is_at_string()) expected("a key in quotes");
        selector.names.emplace_back(parse_literal()->root().text);
      } while (take_token(","));
    } else {
      selector = parse_indexes();
    }
    require("]");
    return selector;
  }

  std::optional<int> parse_index() {
    skip_space();
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("-0123456789"));
    const auto index = meta::parse_integer<int>(digits);
    if (index) rest_.remove_prefix(digits.size());
    return index;
  }

  Selector parse_indexes() {
    std::optional<int> index = parse_index();
    if (take_token(":")) {
      return {Form::slice, false, {}, {index.value_or(0), parse_index().value_or(std::numeric_limits<int>::max())}};
    }
    Selector selector{Form::indexes};
    for (;; index = parse_index()) {
      if (!index) expected("an index");
      selector.indexes.push_back(*index);
      if (!take_token(",")) return selector;
    }
  }

  Condition parse_alternatives() {
    Condition any{Test::any_part};
    do {
      Condition& all = any.parts.emplace_back(Condition{Test::all_parts});
      do {
        all.parts.push_back(parse_condition());
      } while (take_token("&&"));
    } while (take_token("||"));
    return any;
  }

  Condition parse_condition() {
    if (++depth_ > max_filter_depth) {
      throw UserError("the path '{}' nests conditions more than {} deep", text_, max_filter_depth);
    }
    Condition condition;
    if (take_token("!")) {
      condition.test = Test::no_part;
      condition.parts.push_back(parse_condition());
    } else if (take("(")) {
      condition = parse_alternatives();
      require(")");
    } else {
      condition = parse_comparison();
    }
    --depth_;
    return condition;
  }

  Condition parse_comparison() {
    Condition condition{.left = parse_operand()};
    skip_space();
    for (const auto& [word, test] : comparisons) {
      if (!take_prefix_in_any_case(rest_, word)) continue;
      condition.test = test;
      condition.right = test == Test::matches ? Operand{.pattern = parse_pattern()} : parse_operand();
      return condition;
    }
    if (!condition.left.path) expected("a comparison");
    return condition;
  }

  Operand parse_operand() {
    const bool starts_at_root = take_token("$");
    if (!starts_at_root && !take("@")) return {.literal = parse_literal()};
    Path path{starts_at_root};
    parse_selectors(path);
    return {std::move(path)};
  }

  bool is_at_string() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }

  /// Where what starts at `start` ends with the same character, or the size of the rest.
  std::size_t closing_mark(std::size_t start) const {
    std::size_t at = start + 1;
    while (at < rest_.size() && rest_[at] != rest_[start]) at += rest_[at] == '\\' ? 2 : 1;
    return std::min(at, rest_.size());
  }

  std::shared_ptr<const Document> parse_literal() {
    std::size_t end = 0;
    for (int open = 0; end < rest_.size(); ++end) {
      const char letter = rest_[end];
      if (open == 0 && std::string_view(" \t\r\n)]},&|=!<>").find(letter) != std::string_view::npos) break;
      if (letter == '\'' || letter == '"') end = closing_mark(end);
      open += static_cast<int>(letter == '[' || letter == '{') - static_cast<int>(letter == ']' || letter == '}');
    }
    if (end == 0) expected("a value");
    return std::make_shared<const Document>(std::string(take_front(end)), fmt::format("the path '{}'", text_));
  }

  Regex parse_pattern() {
    skip_space();
    if (!rest_.starts_with('/')) expected("a regular expression between slashes");
    const std::string_view pattern = take_front(closing_mark(0)).substr(1);
    require("/");
    const std::string_view flags = take_front(rest_.find_first_not_of("imsx"));
    return Regex(flags.empty() ? std::string(pattern) : fmt::format("(?{}){}", flags, pattern));
  }

  std::string_view text_;
  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

Path parse_path(std::string_view text) { return PathParser(text).parse(); }

}  // namespace samovar::engine::json
