#include "meta/sql_tables.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "meta/text.h"

namespace samovar::meta {
namespace {

constexpr std::size_t max_depth = 1000;

bool is_name_byte(char byte) {
  return static_cast<unsigned char>(byte) >= 0x80 || (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
         (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '$' || byte == '#' || byte == '@';
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view one) { return equal_ignoring_ascii_case(word, one); });
}

struct Token {
  std::string name;       ///< With its dots. Empty for punctuation and strings.
  std::string_view text;  ///< As written, so that a quoted name is no keyword. Empty at the end.
};

class Tokens {
 public:
  explicit Tokens(std::string_view sql) : rest_(sql) {}

  Token next() {
    skip_blanks();
    const std::string_view start = rest_;
    Token token;
    while (take_name_part(token.name)) {
    }
    if (rest_.size() == start.size() && take(1) == "'") take_through("'");
    token.text = start.substr(0, start.size() - rest_.size());
    return token;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// Returns what comes before `end`.
  std::string_view take_through(std::string_view end) {
    const std::string_view taken = take(rest_.find(end));
    take(end.size());
    return taken;
  }

  void skip_blanks() {
    while (true) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (!rest_.starts_with("--") && !rest_.starts_with("/*")) return;
      take_through(take(2) == "--" ? "\n" : "*/");
    }
  }

  bool take_name_part(std::string& name) {
    if (rest_.empty()) return false;
    const char first = rest_.front();
    if (rest_.starts_with("${")) {
      name.append(take_through("}")) += '}';
    } else if (rest_.starts_with("%%")) {
      name += take(2);
    } else if ((first == '"' || first == '`' || first == '[') && (name.empty() || name.ends_with('.'))) {
      const std::string_view quote = take(1);
      name += take_through(first == '[' ? "]" : quote);
    } else if (is_name_byte(first) || (first == '.' && !name.empty())) {
      name += take(1);
    } else {
      return false;
    }
    return true;
  }

  std::string_view rest_;
};

class TableFinder {
 public:
  explicit TableFinder(std::string_view sql) {
    levels_.emplace_back();
    Tokens tokens(sql);
    next_ = tokens.next();
    while (!next_.text.empty()) {
      const Token token = std::exchange(next_, tokens.next());
      if (token.name.empty()) {
        on_punctuation(token.text);
      } else if (!on_statement(token.text) && !on_clause(token.text)) {
        on_name(token.name);
      }
      previous_ = token.text;
    }
  }

  SqlTables tables;

 private:
  enum class Use { none, read, written };

  /// What is known within one pair of brackets.
  struct Level {
    bool has_query = false;  ///< Without one, FROM belongs to a function such as EXTRACT.
    bool defines_names = false;
    Use after_comma = Use::none;
  };

  void expect(Use use, Use after_comma = Use::none) {
    expected_ = use;
    levels_.back().after_comma = after_comma;
  }

  void on_punctuation(std::string_view mark) {
    const bool opens_joins = mark == "(" && expected_ == Use::read;
    expected_ = opens_joins ? Use::read : mark == "," ? levels_.back().after_comma : Use::none;
    if (mark == "(" && levels_.size() < max_depth) levels_.emplace_back();
    if (mark == ")" && levels_.size() > 1) levels_.pop_back();
    if (mark == ";") {
      levels_.assign(1, Level());
      defined_.clear();
    }
  }

  bool on_statement(std::string_view word) {
    const bool is_event = is_one_of(previous_, {"for", "key", "do", "on", "then", "before", "after", "or", "grant"});
    if (is_one_of(word, {"select", "insert", "merge"})) {
      levels_.back() = {.has_query = true};
      expect(Use::none);
    } else if (is_one_of(word, {"update", "delete"}) && !is_event) {
      levels_.back() = {.has_query = true};
      expect(Use::written);
    } else if (is_one_of(word, {"truncate"})) {
      expect(Use::written, Use::written);
    } else if (is_one_of(word, {"copy"}) && (previous_.empty() || previous_ == ";")) {
      expect(Use::written);
    } else if (is_one_of(word, {"table", "view"})) {
      if (is_one_of(previous_, {"drop"})) expect(Use::written, Use::written);
      if (is_one_of(previous_, {"create", "replace", "alter", "temp", "temporary", "unlogged", "materialized",
                                "external", "overwrite"})) {
        expect(Use::written);
      }
    } else if (is_one_of(word, {"with"})) {
      levels_.back().defines_names = true;
      expected_ = Use::none;
    } else {
      return false;
    }
    return true;
  }

  bool on_clause(std::string_view word) {
    if (is_one_of(word, {"from"})) {
      if (is_one_of(previous_, {"delete"})) {
        expect(Use::written);
      } else if (levels_.back().has_query && !is_one_of(previous_, {"distinct"})) {
        expect(Use::read, Use::read);
      }
    } else if (is_one_of(word, {"join", "straight_join"}) ||
               (is_one_of(word, {"using"}) && next_.text != "(" && levels_.back().has_query)) {
      expect(Use::read, Use::read);
    } else if (is_one_of(word, {"into"})) {
      expect(Use::written);
    } else if (is_one_of(word,
                         {"where", "group", "order", "having", "limit", "union", "intersect", "except", "minus", "set",
                          "values", "window", "qualify", "returning", "fetch", "for", "when", "outfile"})) {
      expect(Use::none);
    } else {
      return is_one_of(word, {"only", "if", "not", "exists", "lateral", "ignore", "low_priority"});
    }
    return true;
  }

  void on_name(const std::string& name) {
    if (levels_.back().defines_names && is_one_of(previous_, {"with", "recursive", ","}))
      defined_.insert(name_key(name));
    Use use = std::exchange(expected_, Use::none);
    if (is_one_of(previous_, {"copy"}) && use == Use::written && is_one_of(next_.text, {"to"})) use = Use::read;
    if (use == Use::none || name.starts_with('@') || is_one_of(name, {"dual"})) return;
    if (use == Use::written) {
      tables.written.insert(name);
    } else if (next_.text != "(" && !defined_.contains(name_key(name))) {
      tables.read.insert(name);
    }
  }

  std::string_view previous_;
  Token next_;
  Use expected_ = Use::none;
  std::vector<Level> levels_;
  std::set<std::string> defined_;
};

}  // namespace

SqlTables find_tables(std::string_view sql) { return TableFinder(sql).tables; }

}  // namespace samovar::meta
