#include "engine/value/masks/number_mask.h"

#include <algorithm>
#include <utility>

#include "engine/value/characters.h"
#include "meta/error.h"

namespace samovar::engine {
namespace {

/// The positive or the negative half of a pattern.
struct Subpattern {
  NumberMask::Affixes affixes;
  std::string digits;  ///< Its `#`, `0`, `,` and `.`
  int exponent_digits = 0;
  int shift = 0;
};

[[noreturn]] void refuse(std::string_view pattern, std::string_view reason) {
  throw UserError("the number format '{}' {}", pattern, reason);
}

std::string first_character(std::string_view symbol, std::string_view if_empty) {
  if (symbol.empty()) return std::string(if_empty);
  std::string character;
  append_character(take_character(symbol), character);
  return character;
}

Subpattern take_subpattern(std::string_view& rest, std::string_view pattern, std::string_view currency) {
  Subpattern part;
  bool quoted = false;
  bool in_digits = false;
  while (!rest.empty()) {
    std::string& affix = part.digits.empty() ? part.affixes.prefix : part.affixes.suffix;
    const char32_t character = take_character(rest);
    const bool follows_digits = std::exchange(in_digits, false);
    if (character == '\'') {
      if (take_prefix(rest, "'")) {
        affix += '\'';
      } else {
        quoted = !quoted;
      }
    } else if (quoted) {
      append_character(character, affix);
    } else if (std::u32string_view(U"#0,.").find(character) != std::u32string_view::npos) {
      part.digits += static_cast<char>(character);
      in_digits = true;
    } else if (character == 'E' && follows_digits) {
      while (take_prefix(rest, "0")) ++part.exponent_digits;
      if (part.exponent_digits == 0) refuse(pattern, "has no 0 after its E");
    } else if (character == ';') {
      if (part.digits.empty()) refuse(pattern, "has no digits before its semicolon");
      break;
    } else if (character == U'¤') {
      affix += take_prefix(rest, "¤") ? "USD" : currency;
    } else {
      if (character == '%' || character == U'‰') {
        if (part.shift != 0) refuse(pattern, "has more than one per cent or per mille sign");
        part.shift = character == '%' ? 2 : 3;
      }
      append_character(character, affix);
    }
  }
  if (quoted) refuse(pattern, "has a quotation mark that is not closed");
  return part;
}

}  // namespace

NumberMask::NumberMask(std::string_view pattern, const Field& symbols)
    : decimal_symbol(first_character(symbols.decimal_symbol, ".")),
      grouping_symbol(first_character(symbols.grouping_symbol, ",")) {
  const std::string currency = symbols.currency_symbol.empty() ? "$" : symbols.currency_symbol;
  std::string_view rest = pattern;
  const Subpattern first = take_subpattern(rest, pattern, currency);
  positive = first.affixes;
  negative = rest.empty() ? positive : take_subpattern(rest, pattern, currency).affixes;
  if (negative == positive) negative.prefix.insert(0, "-");
  exponent_digits = first.exponent_digits;
  shift = first.shift;

  const std::size_t point = first.digits.find('.');
  const bool has_point = point != std::string::npos;
  std::string whole = first.digits.substr(0, point);
  std::string fraction = has_point ? first.digits.substr(point + 1) : "";
  if (fraction.find('.') != std::string::npos) refuse(pattern, "has two decimal points");
  if (fraction.find(',') != std::string::npos || whole.ends_with(',')) refuse(pattern, "has a misplaced comma");
  if (const std::size_t comma = whole.rfind(','); comma != std::string::npos) {
    group_size = static_cast<int>(whole.size() - comma - 1);
  }
  std::erase(whole, ',');

  // With a point and no 0, the digit next to the point is required: `#.##` is `0.##`.
  if (has_point && first.digits.find('0') == std::string::npos) {
    if (!whole.empty()) {
      whole.back() = '0';
    } else if (!fraction.empty()) {
      fraction.front() = '0';
    }
  }
  if (whole.find("0#") != std::string::npos || fraction.find("#0") != std::string::npos) {
    refuse(pattern, "has a # between a 0 and the decimal point");
  }
  min_whole_digits = static_cast<int>(std::ranges::count(whole, '0'));
  max_whole_digits = static_cast<int>(whole.size());
  min_decimals = static_cast<int>(std::ranges::count(fraction, '0'));
  max_decimals = static_cast<int>(fraction.size());
  always_shows_point = has_point && (whole.empty() || fraction.empty());
  if (exponent_digits > 0 && max_whole_digits + max_decimals == 0) refuse(pattern, "has no digits before its E");
}

bool NumberMask::is_bare() const {
  return positive == Affixes{} && negative == Affixes{"-", ""} && decimal_symbol.size() == 1;
}

}  // namespace samovar::engine
