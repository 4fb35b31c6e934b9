#include "engine/scripts/script_tokens.h"

#include <utility>

#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

using Kind = ScriptToken::Kind;

bool is_blank(char32_t character) { return is_space(character) || character == U'\u00A0' || character == U'\uFEFF'; }

bool is_in_name(char32_t character) {
  const char32_t small = character | 0x20U;
  if (character >= 0x80) return !is_blank(character);
  return (small >= 'a' && small <= 'z') || is_digit(character) || character == '_' || character == '$';
}

/// A slash may divide or start a regular expression, and a brace may start a block, an object or a function. What
/// comes before decides, so the open brackets are kept.
class Lexer {
 public:
  explicit Lexer(std::string_view script) : rest_(script) {}

  std::vector<ScriptToken> run() && {
    while (!rest_.empty()) {
      const std::string_view before = rest_;
      skip_while(is_blank);
      if (rest_.size() == before.size() && !skip_comment()) read_token();
      line_ += static_cast<int>(std::ranges::count(before.substr(0, before.size() - rest_.size()), '\n'));
    }
    return std::move(tokens_);
  }

 private:
  enum class Bracket { block, function, object, condition, parameters, substitution, markup, other };

  /// How far an XML literal has got.
  struct Markup {
    int depth = 0;
    bool in_tag = false;
    bool closes = false;
  };

  struct Frame {
    Bracket bracket = Bracket::block;
    bool in_function = false;
    int open_questions = 0;
    bool awaits_class_body = false;
    Markup markup{};
  };

  template <typename Test>
  void skip_while(const Test& test) {
    for (std::string_view next = rest_; !next.empty() && test(take_character(next));) rest_ = next;
  }

  bool skip_comment() {
    if (skip_between("/*", "*/")) return true;
    if (!rest_.starts_with("//") && !rest_.starts_with("<!--")) return false;
    rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    return true;
  }

  /// Up to and including one of `ends` that no backslash escapes, which is returned.
  char skip_to(std::string_view ends) {
    while (!rest_.empty()) {
      const char byte = rest_.front();
      rest_.remove_prefix(1);
      if (ends.find(byte) != std::string_view::npos) return byte;
      if (byte == '\\' && !take_prefix(rest_, "\r\n") && !rest_.empty()) rest_.remove_prefix(1);
    }
    return '\0';
  }

  const ScriptToken& last(std::size_t back = 1) const {
    static const ScriptToken start{Kind::mark, ";"};
    return back <= tokens_.size() ? tokens_[tokens_.size() - back] : start;
  }

  bool expects_operand() const {
    if (last().is({")", "}"})) return closed_ == Bracket::condition || closed_ == Bracket::block;
    if (last().kind == Kind::markup) return last().text.ends_with('{');
    if (last().kind == Kind::mark) return !last().is({"]", "++", "--"});
    return last().is(
        {"return", "typeof", "instanceof", "in", "case", "do", "else", "void", "delete", "new", "throw", "yield"});
  }

  void read_token() {
    const std::string_view start = rest_;
    const Frame outside = frames_.back();
    const std::size_t depth = frames_.size() - 1;
    const Kind kind = skip_token();
    tokens_.push_back({kind, start.substr(0, start.size() - rest_.size()), line_, std::min(depth, frames_.size() - 1),
                       outside.in_function});
    if (last().is({"class"}) && outside.bracket != Bracket::object) frames_.back().awaits_class_body = true;
  }

  Kind skip_token() {
    std::string_view after = rest_;
    const char32_t first = take_character(after);
    if (is_digit(first)) {
      skip_while([](char32_t character) { return is_in_name(character) || character == '.'; });
      return Kind::literal;
    }
    if (is_in_name(first)) {
      skip_while(is_in_name);
      return last().is({".", "?."}) ? Kind::property : Kind::name;
    }
    if (first == '"' || first == '\'') {
      rest_ = after;
      skip_to(first == '"' ? "\"\n" : "'\n");
      return Kind::literal;
    }
    if (first == '`' || (first == '}' && frames_.back().bracket == Bracket::substitution)) {
      if (first == '}') frames_.pop_back();
      rest_ = after;
      return skip_template();
    }
    if (first == '}' && frames_.back().bracket == Bracket::markup) {
      const Markup markup = frames_.back().markup;
      frames_.pop_back();
      rest_ = after;
      return skip_markup(markup);
    }
    if (first == '<' && expects_operand() && !after.empty() && (after[0] == '{' || is_in_name(take_character(after)))) {
      return skip_markup({});
    }
    if (first == '/' && expects_operand()) {
      rest_ = after;
      while (skip_to("/[\n") == '[') skip_to("]\n");
      skip_while(is_in_name);
      return Kind::literal;
    }
    return skip_mark();
  }

  Kind skip_template() {
    while (skip_to("`$") == '$') {
      if (!take_prefix(rest_, "{")) continue;
      open(Bracket::substitution);
      return Kind::mark;
    }
    return Kind::literal;
  }

  bool skip_between(std::string_view start, std::string_view end) {
    if (!take_prefix(rest_, start)) return false;
    rest_.remove_prefix(std::min(rest_.find(end), rest_.size()));
    take_prefix(rest_, end);
    return true;
  }

  Kind skip_markup(Markup at) {
    while (!rest_.empty()) {
      if (take_prefix(rest_, "{")) {
        open(Bracket::markup);
        frames_.back().markup = at;
        return Kind::markup;
      }
      if (at.in_tag) {
        if (skip_between("\"", "\"") || skip_between("'", "'")) continue;
        const bool is_empty = take_prefix(rest_, "/>");
        if (is_empty || take_prefix(rest_, ">")) {
          if (!is_empty) at.depth += at.closes ? -1 : 1;
          if (at.depth == 0) return Kind::markup;
          at.in_tag = false;
          continue;
        }
      } else if (skip_between("<!--", "-->") || skip_between("<![CDATA[", "]]>") || skip_between("<?", "?>")) {
        continue;
      } else if (rest_.starts_with('<')) {
        at = {at.depth, true, rest_.starts_with("</")};
      }
      rest_.remove_prefix(1);
    }
    return Kind::xml;
  }

  Kind skip_mark() {
    for (const std::string_view mark : {"...", "=>", "++", "--", "<<", "??", "===", "!==", "==", "!="}) {
      if (take_prefix(rest_, mark)) return Kind::mark;
    }
    if (rest_.size() > 2 && !is_digit(rest_[2]) && take_prefix(rest_, "?.")) return Kind::mark;
    if (take_prefix(rest_, "..") || take_prefix(rest_, "::")) return Kind::xml;
    const char mark = rest_.front();
    rest_.remove_prefix(1);
    Frame& frame = frames_.back();
    switch (mark) {
      case '@': return Kind::xml;
      case '<': return expects_operand() ? Kind::xml : Kind::mark;
      case '?': ++frame.open_questions; break;
      case ':':
        ends_label_ = frame.open_questions == 0 && frame.bracket != Bracket::object;
        frame.open_questions = std::max(frame.open_questions - 1, 0);
        break;
      case '(': open(kind_of_parenthesis()); break;
      case '[': open(Bracket::other); break;
      case '{': open(kind_of_brace()); break;
      case ')':
      case ']':
      case '}':
        closed_ = frame.bracket;
        if (frames_.size() > 1) frames_.pop_back();
        break;
      default: break;
    }
    return Kind::mark;
  }

  void open(Bracket bracket) {
    const bool in_function = frames_.back().in_function || bracket == Bracket::function;
    frames_.push_back({bracket, in_function});
  }

  Bracket kind_of_parenthesis() const {
    if (frames_.back().bracket == Bracket::object) return Bracket::parameters;
    if (last().is({"if", "for", "while", "switch", "catch", "with"}) || (last(2).is({"for"}) && last().is({"each"}))) {
      return Bracket::condition;
    }
    const bool follows_function = last().is({"function"}) || last(2).is({"function"});
    return follows_function || (last(3).is({"function"}) && last(2).is({"*"})) ? Bracket::parameters : Bracket::other;
  }

  Bracket kind_of_brace() {
    if (last().is({"=>"}) || (last().is({")"}) && closed_ == Bracket::parameters)) return Bracket::function;
    if (std::exchange(frames_.back().awaits_class_body, false)) return Bracket::object;
    if (last().is({":"})) return ends_label_ ? Bracket::block : Bracket::object;
    if (last().is({";", "{", "}", ")", "else", "do"})) return Bracket::block;
    return expects_operand() || last().is({"var", "let", "const"}) ? Bracket::object : Bracket::block;
  }

  std::string_view rest_;
  int line_ = 1;
  std::vector<ScriptToken> tokens_;
  std::vector<Frame> frames_{1};
  Bracket closed_ = Bracket::other;  ///< By the last closing bracket.
  bool ends_label_ = false;          ///< True of the last colon.
};

}  // namespace

std::vector<ScriptToken> tokens_of(std::string_view script) { return Lexer(script).run(); }

}  // namespace samovar::engine
