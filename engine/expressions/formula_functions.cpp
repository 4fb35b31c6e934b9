#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <numbers>

#include "engine/expressions/formula.h"
#include "engine/text/measures.h"
#include "engine/value/characters.h"
#include "engine/value/regex.h"
#include "meta/recoder.h"
#include "meta/text.h"

namespace samovar::engine::expressions {
namespace {

using In = const Arguments&;
constexpr std::size_t any = FormulaFunction::any;
constexpr auto sees_all = Expression::Spreads::nothing;

Value whole(std::int64_t number) { return Decimal(number); }

bool is_number(const Value& value) {
  return is<Decimal>(value) || is<std::int64_t>(value) || is<double>(value) || is<DayCount>(value);
}

std::int64_t at_least(std::int32_t least, In in, std::size_t index, std::int32_t otherwise = 1) {
  const std::int32_t count = index < in.size() ? as_count(in[index]) : otherwise;
  if (count < least) throw UserError("a position or length is {}, and must be at least {}", count, least);
  return count;
}

template <double (*function)(double)>
Value real(In in) {
  return exactly(function(as_number(in[0]).to_double()));
}

Decimal sum(In in) {
  Decimal total;
  for (const Value* value : in.values) total = total + as_number(*value);
  return total;
}

Value variance(In in) {
  const Decimal count(std::ssize(in.values));
  Decimal squares;
  for (const Value* value : in.values) squares = squares + as_number(*value) * as_number(*value);
  return quotient(count * squares - sum(in) * sum(in), count * (count - Decimal(1)));
}

template <bool greatest>
Value extreme(In in) {
  const auto number = [](const Value* value) { return as_number(*value); };
  const Value& found = *(greatest ? std::ranges::max(in.values, {}, number) : std::ranges::min(in.values, {}, number));
  return is<Timestamp>(found) || is<DayCount>(found) ? Value(DayCount{as_number(found)}) : Value(as_number(found));
}

Value modulo(In in) {
  const Decimal divisor = as_number(in[1]);
  const Decimal rest = as_number(in[0]) % divisor;
  return rest.sign() != 0 && rest.sign() != divisor.sign() ? rest + divisor : rest;
}

bool is_odd(const Decimal& number) { return (number.rescaled(0, Rounding::down) % Decimal(2)).sign() != 0; }

/// Away from zero, to the next odd or even number.
template <bool odd>
Value with_parity(In in) {
  const Decimal number = as_number(in[0]).rescaled(0, Rounding::up);
  return is_odd(number) == odd ? number : number + Decimal(number.sign() < 0 ? -1 : 1);
}

template <Rounding rounding>
Value rounded(In in) {
  return as_number(in[0]).rescaled(in.size() > 1 ? as_count(in[1]) : 0, rounding);
}

Value fixed(In in) {
  const std::int32_t decimals = in.size() > 1 ? as_count(in[1]) : 2;
  const Decimal number = as_number(in[0]).rescaled(decimals, Rounding::half_even);
  if (in.size() > 2 && as_truth(in[2])) return number.to_string();
  return format_number(number, decimals > 0 ? "#,##0." + std::string(decimals, '0') : "#,##0");
}

Value formatted(In in) {
  if (in.size() == 1 || is<std::string>(in[0]) || is<bool>(in[0])) return text_of(in[0]);
  const std::string mask = text_of(in[1]);
  const bool is_date = is<Timestamp>(in[0]) || (is<DayCount>(in[0]) && mask.find_first_of("0#") == std::string::npos);
  return is_date ? format_date(as_time(in[0]).moment(), mask) : format_number(as_number(in[0]), mask);
}

Value position(const std::string& part, const std::string& text, In in) {
  const std::int32_t found = index_of(text, part, at_least(1, in, 2) - 1);
  return found < 0 ? Fault{fmt::format("'{}' is not in '{}'", part, text)} : whole(found + 1);
}

Value middle(In in) {
  const std::int64_t start = at_least(1, in, 1) - 1;
  return units_between(text_of(in[0]), start, start + at_least(0, in, 2));
}

Value right(In in) {
  const std::string text = text_of(in[0]);
  return units_between(text, length_of(text) - at_least(0, in, 1), length_of(text));
}

Value replace(In in) {
  const std::string text = text_of(in[0]);
  const std::int64_t start = at_least(1, in, 1) - 1;
  return units_between(text, 0, start) + text_of(in[3]) + text.substr(byte_at(text, start + at_least(0, in, 2)));
}

Value substitute(In in) {
  const std::string part = text_of(in[1]);
  if (part.empty()) return text_of(in[0]);
  return replaced(text_of(in[0]), part, text_of(in[2]), in.size() > 3 ? at_least(1, in, 3) : 0);
}

Value repeat(In in) {
  constexpr std::size_t most_bytes = std::size_t{1} << 20;
  const std::string text = text_of(in[0]);
  const std::size_t bytes = at_least(0, in, 1) * text.size();
  if (bytes > most_bytes) throw UserError("REPT is limited to a result of 1 MB");
  std::string result;
  while (result.size() < bytes) result += text;
  return result;
}

Value squeeze(In in) {
  const std::string text = text_of(in[0]);
  std::string result;
  for (const std::string_view word : meta::split(meta::trimmed(text), ' ')) {
    if (!word.empty()) result.append(result.empty() ? "" : " ").append(word);
  }
  return result;
}

Value proper(In in) {
  std::string result;
  bool is_in_word = false;
  for (const char32_t character : characters_of(text_of(in[0]))) {
    const std::string letter = text_of(character);
    const std::string capital = in_upper_case(letter);
    result += is_in_word ? letter : capital;
    is_in_word = capital != in_lower_case(letter);
  }
  return result;
}

Value concatenate(In in) {
  std::string result;
  for (const Value* value : in.values) result += text_of(*value);
  return result;
}

Value url_encode(In in) {
  std::string bytes = text_of(in[0]);
  if (in.size() > 1 && !meta::Recoder::is_utf8(text_of(in[1]))) {
    const std::string text = std::exchange(bytes, {});
    std::string_view rest = text;
    if (meta::Recoder("UTF-8", text_of(in[1])).recode(rest, bytes) != meta::Recoder::Outcome::done) {
      throw UserError("'{}' cannot be written in the encoding {}", text, text_of(in[1]));
    }
  }
  return meta::percent_encoded(bytes, "~*_.-");
}

Value character(In in) {
  const std::int64_t code = at_least(1, in, 0);
  if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) throw UserError("{} is no character's code", code);
  return text_of(static_cast<char32_t>(code));
}

Value code_of(In in) {
  const std::u32string characters = characters_of(text_of(in[0]));
  return characters.empty() ? Fault{"an empty text has no code"} : whole(characters.front());
}

Value clean(In in) {
  std::string text = text_of(in[0]);
  std::erase_if(text, [](unsigned char byte) { return byte < ' '; });
  return text;
}

Value string_count(In in) {
  const std::string text = text_of(in[0]);
  const std::string part = text_of(in[1]);
  return whole(part.empty() ? 0 : (std::ssize(text) - std::ssize(replaced(text, part, ""))) / std::ssize(part));
}

/// As in Kettle: a regular expression that may match any part, with `*`, `%` and `?` as wildcards.
Value like(In in) {
  const auto make = [](const std::string& pattern) {
    return Regex(replaced(replaced(replaced(pattern, "*", ".*"), "%", ".*"), "?", "."), Regex::Extent::any_part);
  };
  return compiled(text_of(in[1]), make).matches(text_of(in[0]));
}

Value is_among(In in) {
  return std::any_of(in.values.begin() + 1, in.values.end(),
                     [&](const Value* other) { return std::is_eq(compare(in[0], *other)); });
}

Value midnight(std::int64_t day) { return LocalTime{day}.moment(); }

Value make_date(In in) {
  constexpr std::int64_t most_days = 100'000'000;
  const std::int64_t day = day_of(as_count(in[0]), as_count(in[1]), as_count(in[2]));
  return std::abs(day) > most_days ? Fault{"the date is out of range"} : midnight(day);
}

Value make_time(In in) {
  const Decimal seconds = as_number(in[0]) * Decimal(3600) + as_number(in[1]) * Decimal(60) + as_number(in[2]);
  return DayCount{quotient(seconds, Decimal(seconds_per_day))};
}

Value weekday(In in) {
  const std::int64_t day = as_time(in[0]).day;
  switch (in.size() > 1 ? as_count(in[1]) : 1) {
    case 1: return whole(weekday_of(day) + 1);
    case 2: return whole(weekday_of(day - 1) + 1);
    case 3: return whole(weekday_of(day - 1));
    default: return Fault{"the second argument of WEEKDAY must be 1, 2 or 3"};
  }
}

/// Between calendar days. Negative if the second is the earlier.
Value date_difference(In in) {
  const std::int64_t one = as_time(in[0]).day;
  const std::int64_t other = as_time(in[1]).day;
  const std::int64_t last = std::max(one, other);
  const CivilDate from = date_of(std::min(one, other));
  const CivilDate to = date_of(last);
  const auto after_months = [&](std::int64_t months) {
    return std::min(day_of(from.year, from.month + months, from.day), day_of(from.year, from.month + months + 1, 0));
  };
  std::int64_t months = (to.year - from.year) * 12 + to.month - from.month;
  if (after_months(months) > last) --months;
  const std::int64_t sign = other < one ? -1 : 1;
  const std::string unit = in_lower_case(text_of(in[2]));
  if (unit == "d") return whole(other - one);
  if (unit == "m") return whole(sign * months);
  if (unit == "y") return whole(sign * (months / 12));
  if (unit == "ym") return whole(sign * (months % 12));
  if (unit == "md") return whole(sign * (last - after_months(months)));
  if (unit == "yd") return whole(sign * (last - after_months(months / 12 * 12)));
  return Fault{fmt::format("'{}' is not one of DATEDIF's units: y, m, d, ym, md and yd", unit)};
}

Value month_end(In in) {
  const CivilDate date = as_time(in[0]).date();
  return midnight(day_of(date.year, date.month + 1, 0));
}

Value previous_weekday(In /*in*/) {
  std::int64_t day = LocalTime::of(now()).day - 1;
  while (weekday_of(day) % 6 == 0) --day;
  return midnight(day);
}

Value read_date(In in) {
  const std::optional<Timestamp> time = parse_date(text_of(in[0]), text_of(in[1]), true);
  return time ? Value(*time) : Fault{fmt::format("'{}' is not a date in the form {}", text_of(in[0]), text_of(in[1]))};
}

Value count_numbers(In in) {
  return whole(std::ranges::count_if(in.values, [](const Value* value) { return try_as_number(*value).has_value(); }));
}

Value exclusive_or(In in) {
  return std::ranges::count_if(in.values, [](const Value* value) { return as_truth(*value); }) % 2 == 1;
}

constexpr auto functions = std::to_array<FormulaFunction>({
    {"TRUE", 0, 0, [](In) -> Value { return true; }},
    {"FALSE", 0, 0, [](In) -> Value { return false; }},
    {"NOT", 1, 1, [](In in) -> Value { return !as_truth(in[0]); }},
    {"XOR", 1, any, exclusive_or},
    {"NA", 0, 0, [](In) { return Value(); }},
    {"NULL", 0, 0, [](In) { return Value(); }},
    {"IFNA", 2, 2, [](In in) { return in[is<Null>(in[0]) ? 1 : 0]; }, sees_all},
    {"ISBLANK", 1, 1, [](In in) -> Value { return is<Null>(in[0]); }, Expression::Spreads::faults},
    {"ISNA", 1, 1, [](In in) -> Value { return is<Null>(in[0]); }, sees_all},
    {"ISERR", 1, 1, [](In in) -> Value { return is<Fault>(in[0]); }, sees_all},
    {"ISERROR", 1, 1, [](In in) -> Value { return is<Fault>(in[0]) || is<Null>(in[0]); }, sees_all},
    {"ISTEXT", 1, 1, [](In in) -> Value { return is<std::string>(in[0]); }, sees_all},
    {"ISNONTEXT", 1, 1, [](In in) -> Value { return !is<std::string>(in[0]); }, sees_all},
    {"ISLOGICAL", 1, 1, [](In in) -> Value { return is<bool>(in[0]); }, sees_all},
    {"ISNUMBER", 1, 1, [](In in) -> Value { return is_number(in[0]); }},
    {"ISEVEN", 1, 1, [](In in) -> Value { return !is_odd(as_number(in[0])); }},
    {"ISODD", 1, 1, [](In in) -> Value { return is_odd(as_number(in[0])); }},
    {"EQUALS", 2, 2, is_among},
    {"IN", 2, any, is_among},
    {"COUNT", 0, any, count_numbers, sees_all},

    {"VALUE", 1, 1, [](In in) -> Value { return as_number(in[0]); }},
    {"N", 1, 1, [](In in) -> Value { return is<std::string>(in[0]) ? Decimal() : as_number(in[0]); }},
    {"ABS", 1, 1, [](In in) -> Value { return as_number(in[0]).abs(); }},
    {"INT", 1, 1, rounded<Rounding::floor>},
    {"ROUND", 1, 2, rounded<Rounding::half_up>},
    {"EVEN", 1, 1, with_parity<false>},
    {"ODD", 1, 1, with_parity<true>},
    {"MOD", 2, 2, modulo},
    {"SUM", 1, any, [](In in) -> Value { return sum(in); }},
    {"AVERAGE", 1, any, [](In in) -> Value { return quotient(sum(in), Decimal(std::ssize(in.values))); }},
    {"VAR", 2, any, variance},
    {"MAX", 1, any, extreme<true>},
    {"MIN", 1, any, extreme<false>},
    {"POWER", 2, 2,
     [](In in) -> Value { return exactly(std::pow(as_number(in[0]).to_double(), as_number(in[1]).to_double())); }},
    {"PI", 0, 0, [](In) -> Value { return exactly(std::numbers::pi); }},
    {"SQRT", 1, 1, real<std::sqrt>},
    {"EXP", 1, 1, real<std::exp>},
    {"LN", 1, 1, real<std::log>},
    {"LOG10", 1, 1, real<std::log10>},
    {"SIN", 1, 1, real<std::sin>},
    {"COS", 1, 1, real<std::cos>},
    {"ASIN", 1, 1, real<std::asin>},
    {"ACOS", 1, 1, real<std::acos>},
    {"ACOSH", 1, 1, real<std::acosh>},
    {"ATAN", 1, 1, real<std::atan>},

    {"TEXT", 1, 2, formatted},
    {"FIXED", 1, 3, fixed},
    {"T", 1, 1, [](In in) -> Value { return is<std::string>(in[0]) ? in[0] : std::string(); }},
    {"LEN", 1, 1, [](In in) { return whole(length_of(text_of(in[0]))); }},
    {"LEFT", 1, 2, [](In in) -> Value { return units_between(text_of(in[0]), 0, at_least(0, in, 1)); }},
    {"MID", 3, 3, middle},
    {"RIGHT", 1, 2, right},
    {"TRIM", 1, 1, squeeze},
    {"CLEAN", 1, 1, clean},
    {"UPPER", 1, 1, [](In in) -> Value { return in_upper_case(text_of(in[0])); }},
    {"LOWER", 1, 1, [](In in) -> Value { return in_lower_case(text_of(in[0])); }},
    {"PROPER", 1, 1, proper},
    {"CONCATENATE", 1, any, concatenate},
    {"REPT", 2, 2, repeat},
    {"REPLACE", 4, 4, replace},
    {"SUBSTITUTE", 3, 4, substitute},
    {"FIND", 2, 3, [](In in) { return position(text_of(in[0]), text_of(in[1]), in); }},
    {"SEARCH", 2, 3, [](In in) { return position(in_lower_case(text_of(in[0])), in_lower_case(text_of(in[1])), in); }},
    {"STRINGCOUNT", 2, 2, string_count},
    {"EXACT", 2, 2, [](In in) -> Value { return text_of(in[0]) == text_of(in[1]); }},
    {"BEGINSWITH", 2, 2, [](In in) -> Value { return text_of(in[0]).starts_with(text_of(in[1])); }},
    {"ENDSWITH", 2, 2, [](In in) -> Value { return text_of(in[0]).ends_with(text_of(in[1])); }},
    {"CONTAINS", 2, 2, [](In in) -> Value { return index_of(text_of(in[0]), text_of(in[1]), 0) >= 0; }},
    {"LIKE", 2, 2, like},
    {"CHAR", 1, 1, character},
    {"UNICHAR", 1, 1, character},
    {"CODE", 1, 1, code_of},
    {"UNICODE", 1, 1, code_of},
    {"URLENCODE", 1, 2, url_encode},

    {"DATE", 3, 3, make_date},
    {"TIME", 3, 3, make_time},
    {"DATEVALUE", 1, 1, [](In in) -> Value { return as_time(in[0]).moment(); }},
    {"DATETIMEVALUE", 1, 1, [](In in) -> Value { return as_time(in[0]).moment(); }},
    {"TIMEVALUE", 1, 1,
     [](In in) -> Value { return LocalTime{day_of(1900, 1, 1), as_time(in[0]).millisecond}.moment(); }},
    {"PARSEDATE", 2, 2, read_date},
    {"NOW", 0, 0, [](In) -> Value { return now(); }},
    {"TODAY", 0, 0, [](In) { return midnight(LocalTime::of(now()).day); }},
    {"YESTERDAY", 0, 0, [](In) { return midnight(LocalTime::of(now()).day - 1); }},
    {"PREVWEEKDAY", 0, 0, previous_weekday},
    {"MONTHEND", 1, 1, month_end},
    {"YEAR", 1, 1, [](In in) { return whole(as_time(in[0]).date().year); }},
    {"MONTH", 1, 1, [](In in) { return whole(as_time(in[0]).date().month); }},
    {"DAY", 1, 1, [](In in) { return whole(as_time(in[0]).date().day); }},
    {"HOUR", 1, 1, [](In in) { return whole(as_time(in[0]).millisecond / 3'600'000); }},
    {"MINUTE", 1, 1, [](In in) { return whole(as_time(in[0]).millisecond / 60'000 % 60); }},
    {"SECOND", 1, 1, [](In in) { return whole(as_time(in[0]).millisecond / 1000 % 60); }},
    {"WEEKDAY", 1, 2, weekday},
    {"DAYS", 2, 2, [](In in) { return whole(as_time(in[1]).day - as_time(in[0]).day); }},
    {"DATEDIF", 3, 3, date_difference},
});

}  // namespace

std::span<const FormulaFunction> formula_functions() { return functions; }

}  // namespace samovar::engine::expressions
