#include "engine/value/regex_syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include "engine/value/characters.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

/// What stands between the brackets of a class.
struct NamedClass {
  Text name;
  Text members;
  Text unicode_members;  ///< Under the flag U, if they differ.
};

constexpr auto named_classes = std::to_array<NamedClass>({
    {"d", "0-9", R"(\d)"},
    {"D", R"(\x{0}-/:-\x{10ffff})", R"(\D)"},
    {"s", R"(\t-\r )", R"(\s)"},
    {"S", R"(\x{0}-\x{8}\x{e}-\x{1f}!-\x{10ffff})", R"(\S)"},
    {"w", "0-9A-Z_a-z", R"(\w\p{M})"},
    {"W", R"(\x{0}-/:-@\[-\^`{-\x{10ffff})", R"(\W)"},
    {"h", R"(\h)"},
    {"H", R"(\H)"},
    {"v", R"(\v)"},
    {"V", R"(\V)"},
});

constexpr auto properties = std::to_array<NamedClass>({
    {"Lower", "a-z", R"(\p{Lowercase})"},
    {"Upper", "A-Z", R"(\p{Uppercase})"},
    {"ASCII", R"(\x{0}-\x{7f})"},
    {"Alpha", "A-Za-z", R"(\p{Alphabetic})"},
    {"Digit", "0-9", R"(\d)"},
    {"Alnum", "0-9A-Za-z", R"(\p{Alphabetic}\d)"},
    {"Punct", R"(!-/:-@\[-`{-~)", R"(\p{P})"},
    {"Graph", "!-~", "[:graph:]"},
    {"Print", " -~", "[:print:]"},
    {"Blank", R"( \t)", R"(\h)"},
    {"Cntrl", R"(\x{0}-\x{1f}\x{7f})", R"(\p{Cc})"},
    {"XDigit", "0-9A-Fa-f"},
    {"Space", R"(\t-\r )", R"(\s)"},
    {"Letter", R"(\p{L})"},
    {"LetterOrDigit", R"(\p{L}\d)"},
    {"Punctuation", R"(\p{P})"},
    {"Control", R"(\p{Cc})"},
    {"InBasicLatin", R"(\x{0}-\x{7f})"},
    {"InLatin1Supplement", R"(\x{80}-\x{ff})"},
    {"InLatinExtendedA", R"(\x{100}-\x{17f})"},
    {"InLatinExtendedB", R"(\x{180}-\x{24f})"},
    {"InCombiningDiacriticalMarks", R"(\x{300}-\x{36f})"},
    {"InGreek", R"(\x{370}-\x{3ff})"},
    {"InCyrillic", R"(\x{400}-\x{4ff})"},
    {"InHebrew", R"(\x{590}-\x{5ff})"},
    {"InArabic", R"(\x{600}-\x{6ff})"},
    {"InThai", R"(\x{e00}-\x{e7f})"},
    {"InGeneralPunctuation", R"(\x{2000}-\x{206f})"},
    {"InCJKSymbolsAndPunctuation", R"(\x{3000}-\x{303f})"},
    {"InHiragana", R"(\x{3040}-\x{309f})"},
    {"InKatakana", R"(\x{30a0}-\x{30ff})"},
    {"InCJKUnifiedIdeographs", R"(\x{4e00}-\x{9fff})"},
    {"InHangulSyllables", R"(\x{ac00}-\x{d7af})"},
});

constexpr bool is_letter(char32_t character) { return (character | 0x20) >= 'a' && (character | 0x20) <= 'z'; }

std::string escaped(char32_t character) { return fmt::format("\\x{{{:x}}}", static_cast<std::uint32_t>(character)); }

std::string without_quoting(Text pattern) {
  std::string plain;
  for (bool quotes = false; !pattern.empty();) {
    if (take_prefix(pattern, quotes ? "\\E" : "\\Q")) {
      quotes = !quotes;
    } else if (quotes) {
      plain += escaped(take_character(pattern));
    } else {
      const std::size_t size = pattern.starts_with('\\') && pattern.size() > 1 ? 2 : 1;
      plain += pattern.substr(0, size);
      pattern.remove_prefix(size);
    }
  }
  return plain;
}

/// One character out of several. PCRE2 has no class within a class, so those become alternatives.
struct Union {
  std::string members;
  std::vector<std::string> others;

  bool empty() const { return members.empty() && others.empty(); }
  std::string pattern(bool negated = false) const {
    if (others.empty()) return fmt::format("[{}{}]", negated ? "^" : "", members);
    std::string any = members.empty() ? "" : fmt::format("[{}]", members);
    for (const std::string& other : others) any += (any.empty() ? "" : "|") + other;
    return negated ? fmt::format("(?:(?!{})(?s:.))", any) : fmt::format("(?>{})", any);
  }
};

class Respeller {
 public:
  explicit Respeller(Text pattern) : pattern_(pattern), plain_(without_quoting(pattern)), rest_(plain_) {}

  std::string whole() {
    std::string out;
    while (skip_comments()) out += next();
    return out;
  }

 private:
  bool has(char flag) const { return flags_.back().find(flag) != std::string::npos; }
  bool folds_all() const { return has('i') && (has('u') || has('U')); }
  /// Java's default, which PCRE2 lacks, so both cases are spelled out.
  bool folds_ascii() const { return has('i') && !folds_all(); }

  [[noreturn]] void refuse(Text why) const { throw UserError("'{}' is not a regular expression: {}", pattern_, why); }

  char32_t take() {
    if (rest_.empty()) refuse("it ends too soon");
    return take_character(rest_);
  }

  Text take_until(char end) {
    const Text taken = rest_.substr(0, rest_.find(end));
    rest_.remove_prefix(taken.size());
    take();
    return taken;
  }

  /// False at the end.
  bool skip_comments() {
    while (has('x') && !rest_.empty() && Text(" \t\n\v\f\r#").find(rest_.front()) != Text::npos) {
      rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find_first_of("\r\n"), rest_.size()) : 1);
    }
    return !rest_.empty();
  }

  std::string next() {
    const char32_t character = take();
    switch (character) {
      case '\\': return escape();
      case '[': return character_class(0);
      case '(': return group();
      case ')':
        if (flags_.size() > 1) flags_.pop_back();
        return ")";
      case '.': return has('s') ? "(?s:.)" : has('d') ? R"([^\n])" : R"([^\n\r\x{85}\x{2028}\x{2029}])";
      case '^': return !has('m') ? "^" : has('d') ? R"((?:(?<![^\n])(?!\z)))" : "(?m:^)";
      case '$':
        if (has('d')) return has('m') ? R"((?![^\n]))" : R"((?=\n?\z))";
        return has('m') ? "(?m:$)" : "$";
      default: break;
    }
    const bool is_syntax = std::u32string_view(U"|*+?{,}").find(character) != std::u32string_view::npos;
    return is_syntax || is_digit(character) ? std::string(1, static_cast<char>(character)) : literal(character);
  }

  std::string literal(char32_t character) const {
    if (!folds_ascii() || !is_letter(character)) return escaped(character);
    return fmt::format("[{}]", range(character, character));
  }

  std::string range(char32_t first, char32_t last) const {
    std::string members = first == last ? escaped(first) : escaped(first) + "-" + escaped(last);
    for (char32_t other = std::max(first, U'A'); folds_ascii() && other <= std::min(last, U'z'); ++other) {
      if (is_letter(other)) members += static_cast<char>(other ^ 0x20);
    }
    return members;
  }

  std::string group() {
    flags_.push_back(flags_.back());
    if (rest_.starts_with('*')) refuse("a * follows nothing");
    if (!take_prefix(rest_, "?")) return "(";
    for (const Text kind : {"=", "!", ">", "<=", "<!"}) {
      if (take_prefix(rest_, kind)) return fmt::format("(?{}", kind);
    }
    if (rest_.starts_with('<')) return fmt::format("(?{}>", take_until('>'));

    bool turns_on = true;
    char32_t flag = 0;
    while ((flag = take()) != ':' && flag != ')') {
      if (std::u32string_view(U"-idmsuxU").find(flag) == std::u32string_view::npos) refuse("a flag is unknown");
      turns_on = turns_on && flag != '-';
      std::erase(flags_.back(), static_cast<char>(flag));
      if (turns_on) flags_.back() += static_cast<char>(flag);
    }
    if (flag == ')') flags_.erase(flags_.end() - 2);
    return fmt::format("(?{}i{}", folds_all() ? "" : "-", static_cast<char>(flag));
  }

  /// After a backslash, outside a class.
  std::string escape() {
    if (Union named; take_named_class(named)) return named.pattern();
    if (!rest_.empty() && Text("AbBGRXzZ").find(rest_.front()) != Text::npos) {
      return {'\\', static_cast<char>(take())};
    }
    std::string reference;
    if (take_prefix(rest_, "k")) {
      reference = fmt::format("\\k{}>", take_until('>'));
    } else if (!rest_.empty() && rest_.front() != '0' && is_digit(rest_.front())) {
      reference = fmt::format("\\g{{{}}}", static_cast<std::uint32_t>(take_number(10, 1, 2)));
    } else {
      return literal(escaped_character());
    }
    return has('i') ? fmt::format("(?i:{})", reference) : reference;
  }

  char32_t take_number(int base, std::size_t fewest, std::size_t most) {
    const Text digits = rest_.substr(0, most);
    std::uint32_t value = 0;
    const std::size_t size =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr - digits.data();
    if (size < fewest) refuse("an escape lacks digits");
    rest_.remove_prefix(size);
    return value;
  }

  char32_t escaped_character() {
    const char32_t kind = take();
    if (const std::size_t control = std::u32string_view(U"tnrfae").find(kind); control != std::u32string_view::npos) {
      return std::u32string_view(U"\t\n\r\f\a\x1b")[control];
    }
    if (kind == 'c') return take() ^ 0x40;
    if (kind == '0') return take_number(8, 1, !rest_.empty() && rest_.front() <= '3' ? 3 : 2);
    if (kind == 'x') {
      if (!take_prefix(rest_, "{")) return take_number(16, 2, 2);
      const char32_t character = take_number(16, 1, 8);
      if (take() != '}') refuse("an escape lacks its }");
      return character;
    }
    if (kind == 'u') {
      const char32_t unit = take_number(16, 4, 4);
      const Text after = rest_;
      const char32_t low = unit >> 10 == 0xd800 >> 10 && take_prefix(rest_, "\\u") ? take_number(16, 4, 4) : 0;
      if (low >> 10 == 0xdc00 >> 10) return 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
      rest_ = after;
      return unit;
    }
    if (is_letter(kind) || is_digit(kind)) refuse(fmt::format("\\{} means nothing there", static_cast<char>(kind)));
    return kind;
  }

  Text members_of(const NamedClass& named, bool in_unicode) const {
    return (in_unicode || has('U')) && !named.unicode_members.empty() ? named.unicode_members : named.members;
  }

  /// After a backslash: `\d`, `\p{Alpha}` and their like.
  bool take_named_class(Union& all) {
    for (const NamedClass& named : named_classes) {
      if (!take_prefix(rest_, named.name)) continue;
      all.members += members_of(named, false);
      return true;
    }
    const bool negated = take_prefix(rest_, "P");
    if (!negated && !take_prefix(rest_, "p")) return false;
    const std::string members =
        property(take_prefix(rest_, "{") ? std::string(take_until('}')) : std::string(1, static_cast<char>(take())));
    if (negated) {
      all.others.push_back(Union{members}.pattern(true));
    } else {
      all.members += members;
    }
    return true;
  }

  std::string property(std::string spelled) const {
    std::erase_if(spelled, [](char byte) { return byte == ' ' || byte == '_' || byte == '-'; });
    Text name = spelled;
    const bool in_unicode = std::ranges::any_of(std::array{"Is", "java", "gc=", "generalcategory="},
                                                [&](Text prefix) { return take_prefix(name, prefix); });
    for (const NamedClass& named : properties) {
      if (meta::equal_ignoring_ascii_case(named.name, name)) return std::string(members_of(named, in_unicode));
    }
    return fmt::format("\\p{{{}}}", name);
  }

  /// After the opening bracket.
  std::string character_class(int depth) {
    constexpr int deepest = 50;
    if (depth > deepest) refuse("its classes are nested too deeply");
    const bool negated = take_prefix(rest_, "^");
    std::string conditions;
    Union last;
    while (skip_comments() && !(rest_.starts_with(']') && !(last.empty() && conditions.empty()))) {
      if (take_prefix(rest_, "[")) {
        last.others.push_back(character_class(depth + 1));
      } else if (take_prefix(rest_, "&&")) {
        if (!last.empty()) conditions += fmt::format("(?={})", std::exchange(last, {}).pattern());
      } else {
        add_member(last);
      }
    }
    if (!take_prefix(rest_, "]")) refuse("a class lacks its ]");
    if (conditions.empty()) return last.pattern(negated);
    return Union{"", {conditions + (last.empty() ? "(?s:.)" : last.pattern())}}.pattern(negated);
  }

  void add_member(Union& all) {
    const bool is_escaped = take_prefix(rest_, "\\");
    if (is_escaped && take_named_class(all)) return;
    const char32_t first = is_escaped ? escaped_character() : take();
    char32_t last = first;
    if (!rest_.starts_with("-]") && !rest_.starts_with("-[") && take_prefix(rest_, "-")) {
      last = take_prefix(rest_, "\\") ? escaped_character() : take();
    }
    all.members += range(first, last);
  }

  Text pattern_;
  std::string plain_;
  Text rest_;
  std::vector<std::string> flags_{""};  ///< The letters that are on, in each open group.
};

}  // namespace

std::string in_pcre_syntax(std::string_view pattern) { return Respeller(pattern).whole(); }

}  // namespace samovar::engine
