#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <random>

#include "engine/expressions/java.h"
#include "engine/text/measures.h"
#include "engine/value/casts.h"
#include "engine/value/characters.h"
#include "engine/value/regex.h"
#include "meta/text.h"

namespace samovar::engine::expressions {
namespace {

using In = const Arguments&;
using Int = std::int32_t;
using Long = std::int64_t;

const std::string& text(In in, std::size_t index = 0) { return in.get<std::string>(index); }
const Decimal& decimal(In in, std::size_t index = 0) { return in.get<Decimal>(index); }
LocalTime local(In in) { return LocalTime::of(in.get<Timestamp>(0)); }

Value itself(In in) { return in[0]; }
Value to_text(In in) { return text_of(in[0]); }
Value join(In in) { return text_of(in[0]) + text_of(in[1]); }
Value length(In in) { return length_of(text(in)); }

template <auto value>
Value constant(In /*in*/) {
  return value;
}

template <typename Number>
Value cast(In in) {
  return java_cast<Number>(in[0]);
}

template <typename Kind>
Value compare(In in) {
  return static_cast<Int>(in.get<Kind>(0) > in.get<Kind>(1)) - static_cast<Int>(in.get<Kind>(0) < in.get<Kind>(1));
}

template <typename Kind, bool greater>
Value extreme(In in) {
  const auto order = greater ? in.get<Kind>(1) <=> in.get<Kind>(0) : in.get<Kind>(0) <=> in.get<Kind>(1);
  if constexpr (std::is_floating_point_v<Kind>) {
    if (order == std::partial_ordering::unordered) return std::numeric_limits<Kind>::quiet_NaN();
  }
  return in[std::is_gt(order) ? 1 : 0];
}

Value substring(In in) {
  const Int size = length_of(text(in));
  const Int begin = in.get<Int>(1);
  const Int end = in.size() > 2 ? in.get<Int>(2) : size;
  if (begin < 0 || begin > end || end > size) throw UserError("'{}' has no part from {} to {}", text(in), begin, end);
  return units_between(text(in), begin, end);
}

Value character_at(In in) {
  const Int index = in.get<Int>(1);
  std::string_view rest = std::string_view(text(in)).substr(byte_at(text(in), index));
  if (index < 0 || rest.empty()) throw UserError("'{}' has no character {}", text(in), index);
  return take_character(rest);
}

Value first_index(In in) { return index_of(text(in), text_of(in[1]), in.size() > 2 ? in.get<Int>(2) : 0); }

Value last_index(In in) {
  const std::size_t found = text(in).rfind(text_of(in[1]));
  return found == std::string::npos ? -1 : length_of(std::string_view(text(in)).substr(0, found));
}

std::string_view without_blanks(std::string_view whole) {
  const auto is_blank = [](unsigned char byte) { return byte <= ' '; };
  while (!whole.empty() && is_blank(whole.front())) whole.remove_prefix(1);
  while (!whole.empty() && is_blank(whole.back())) whole.remove_suffix(1);
  return whole;
}

Int compare_texts(std::string_view left, std::string_view right) {
  while (!left.empty() && !right.empty()) {
    const Int difference = static_cast<Int>(take_character(left)) - static_cast<Int>(take_character(right));
    if (difference != 0) return difference;
  }
  return length_of(left) - length_of(right);
}

Value equal_in_any_case(In in) {
  return is<std::string>(in[1]) && in_lower_case(text(in)) == in_lower_case(text(in, 1));
}

Value hash(In in) {
  std::uint32_t sum = 0;
  for (char32_t character : characters_of(text(in))) {
    if (character > 0xFFFF) {
      sum = 31 * sum + 0xD7C0 + (character >> 10);
      character = 0xDC00 + (character & 0x3FF);
    }
    sum = 31 * sum + character;
  }
  return static_cast<Int>(sum);
}

Value reversed(In in) {
  std::u32string characters = characters_of(text(in));
  std::ranges::reverse(characters);
  std::string result;
  for (const char32_t character : characters) append_character(character, result);
  return result;
}

const Regex& searching(const std::string& pattern) {
  return compiled(pattern, [](const auto& source) { return Regex(source, Regex::Extent::any_part); });
}

Value matches(In in) {
  return compiled(text(in, 1), [](const auto& source) { return Regex(source); }).matches(text(in));
}

std::string replace_matches(std::string_view whole, const Regex& pattern, std::string_view by, bool all) {
  std::string result;
  const char* done = whole.data();
  Regex::Groups groups;
  for (bool found = pattern.find(whole, groups); found; found = all && pattern.find_next(whole, groups)) {
    result.append(done, groups[0].data());
    pattern.append_replacement(by, groups, result);
    done = groups[0].end();
  }
  return result.append(done, whole.end());
}

Value replace(In in) {
  const std::string part = text_of(in[1]);
  const std::string by = text_of(in[2]);
  if (!part.empty()) return replaced(text(in), part, by);
  std::string result = by;
  for (const char32_t character : characters_of(text(in))) result += text_of(character) + by;
  return result;
}

Value split(In in) {
  const std::string_view whole = text(in);
  const Int limit = in.size() > 2 ? in.get<Int>(2) : 0;
  const Regex& pattern = searching(text(in, 1));
  Texts pieces;
  const char* done = whole.data();
  Regex::Groups groups;
  for (bool found = pattern.find(whole, groups); found && std::ssize(pieces) + 1 != limit;
       found = pattern.find_next(whole, groups)) {
    if (groups[0].end() == whole.begin()) continue;
    pieces.emplace_back(done, groups[0].data());
    done = groups[0].end();
  }
  pieces.emplace_back(done, whole.end());
  while (limit == 0 && !whole.empty() && !pieces.empty() && pieces.back().empty()) pieces.pop_back();
  return pieces;
}

Value element(In in) {
  const auto& pieces = in.get<Texts>(0);
  const Int index = in.get<Int>(1);
  if (index < 0 || index >= std::ssize(pieces))
    throw UserError("there are {} pieces, and no piece {}", pieces.size(), index);
  return pieces[index];
}

template <typename Whole>
Value parse_whole(In in) {
  std::string_view digits = text(in);
  if (!digits.starts_with("+-")) take_prefix(digits, "+");
  const std::optional<Whole> whole = meta::parse_integer<Whole>(digits);
  return whole ? Value(*whole) : Fault{fmt::format("'{}' is not a whole number, or is too large", text(in))};
}

Decimal read_decimal(std::string_view digits) {
  const std::optional<Decimal> number = Decimal::parse(digits);
  if (!number) throw UserError("'{}' is not a number", digits);
  return *number;
}

Value parse_double(In in) { return read_decimal(without_blanks(text(in))).to_double(); }
Value parse_boolean(In in) { return meta::equal_ignoring_ascii_case(text_of(in[0]), "true"); }
Value to_decimal(In in) { return read_decimal(text_of(in[0])); }

template <typename Whole>
Value whole_part(In in) {
  const std::optional<Long> whole = decimal(in).to_int64();
  if (!whole || !std::in_range<Whole>(*whole)) throw UserError("{} is too large", text_of(in[0]));
  return static_cast<Whole>(*whole);
}

/// Java numbers its ways of rounding as Rounding does.
Decimal with_scale(const Decimal& number, Int scale, Int mode) {
  constexpr Int unnecessary = 7;
  if (mode < 0 || mode > unnecessary) throw UserError("{} is no way of rounding", mode);
  Decimal result = number.rescaled(scale, static_cast<Rounding>(mode));
  if (mode == unnecessary && result != number) throw UserError("{} needs rounding", number.to_string());
  return result;
}

Value divide_decimals(In in) {
  const Int digits = static_cast<Int>(decimal(in).digits().size() + 4 * decimal(in, 1).digits().size());
  if (in.size() == 2) {
    Decimal exact = divide(decimal(in), decimal(in, 1), digits);
    if (exact * decimal(in, 1) != decimal(in))
      throw UserError("the quotient has no end; give a scale and a way of rounding");
    return exact;
  }
  const Int scale = in.size() > 3 ? in.get<Int>(2) : decimal(in).scale();
  const Long wanted = Long{digits} + std::abs(Long{scale} + decimal(in, 1).scale() - decimal(in).scale()) + 2;
  const Decimal long_quotient =
      divide(decimal(in), decimal(in, 1), static_cast<Int>(std::min<Long>(wanted, Decimal::max_digits)));
  return with_scale(long_quotient, scale, in.get<Int>(in.size() - 1));
}

template <double (*function)(double)>
Value real(In in) {
  return function(in.get<double>(0));
}

template <typename Whole>
Value magnitude(In in) {
  const auto bits = static_cast<std::make_unsigned_t<Whole>>(in.get<Whole>(0));
  return static_cast<Whole>(in.get<Whole>(0) < 0 ? -bits : bits);
}

Value nearest(In in) { return nearest_integer(in.get<double>(0)).value_or(java_cast<Long>(in[0])); }

Value random_fraction(In /*in*/) {
  thread_local std::mt19937_64 generator(std::random_device{}());
  return std::uniform_real_distribution()(generator);
}

Value read_date(In in) {
  const std::optional<Timestamp> time = parse_date(text(in, 1), text(in), true);
  return time ? Value(*time) : Fault{fmt::format("'{}' is not a date in the form {}", text(in, 1), text(in))};
}

/// One `%…` of String.format.
std::string convert(const Value& value, char conversion, std::string_view flags, std::optional<Int> precision) {
  if (conversion == 's' || is<Null>(value)) return units_between(text_of(value), 0, precision.value_or(INT32_MAX));
  const bool is_whole = is<Int>(value) || is<Long>(value);
  if (is_whole != (conversion == 'd') || !(is_whole || is<double>(value) || is<Decimal>(value))) {
    throw UserError("%{} cannot write '{}'", conversion, text_of(value));
  }
  const Int decimals = is_whole ? 0 : precision.value_or(6);
  const std::string mask = std::string(flags.find(',') < flags.size() ? "#,##0" : "0") + (decimals > 0 ? "." : "") +
                           std::string(decimals, '0');
  return format_number(read_decimal(text_of(value)).rescaled(decimals, Rounding::half_up), mask);
}

Value format(In in) {
  static const Regex specifier(R"(%(?:([-0,]*)(\d{0,4})(?:\.(\d{1,3}))?([sdf%n]))?)", Regex::Extent::any_part);
  const std::string_view whole = text(in);
  std::string result;
  const char* done = whole.data();
  std::size_t next = 1;
  Regex::Groups parts;
  for (bool found = specifier.find(whole, parts); found; found = specifier.find_next(whole, parts)) {
    result.append(std::exchange(done, parts[0].end()), parts[0].data());
    if (parts[4].empty()) throw UserError("of the format '{}', only %s, %d, %f, %n and %% are supported", whole);
    const char conversion = parts[4].front();
    if (conversion == '%' || conversion == 'n') {
      result += conversion == 'n' ? '\n' : '%';
      continue;
    }
    if (next == in.size()) throw UserError("the format '{}' needs more values", whole);
    std::string piece = convert(in[next++], conversion, parts[1], meta::parse_integer<Int>(parts[3]));
    const std::size_t missing = std::max(0, meta::parse_integer<Int>(parts[2]).value_or(0) - length_of(piece));
    if (parts[1].find('-') < parts[1].size()) {
      piece.append(missing, ' ');
    } else if (parts[1].find('0') < parts[1].size()) {
      piece.insert(piece.starts_with('-') ? 1 : 0, missing, '0');
    } else {
      piece.insert(0, missing, ' ');
    }
    result += piece;
  }
  return result.append(done, whole.end());
}

// A StringBuilder is its text, and a SimpleDateFormat or DecimalFormat its mask.
constexpr auto methods = std::to_array<JavaMethod>({
    {"String.length() int", length},
    {"String.isEmpty() boolean", [](In in) -> Value { return text(in).empty(); }},
    {"String.trim() String", [](In in) -> Value { return std::string(without_blanks(text(in))); }},
    {"String.toUpperCase() String", [](In in) -> Value { return in_upper_case(text(in)); }},
    {"String.toLowerCase() String", [](In in) -> Value { return in_lower_case(text(in)); }},
    {"String.substring(int) String", substring},
    {"String.substring(int,int) String", substring},
    {"String.charAt(int) char", character_at},
    {"String.indexOf(String) int", first_index},
    {"String.indexOf(char) int", first_index},
    {"String.indexOf(String,int) int", first_index},
    {"String.indexOf(char,int) int", first_index},
    {"String.lastIndexOf(String) int", last_index},
    {"String.lastIndexOf(char) int", last_index},
    {"String.contains(String) boolean", [](In in) -> Value { return text(in).find(text(in, 1)) != std::string::npos; }},
    {"String.startsWith(String) boolean", [](In in) -> Value { return text(in).starts_with(text(in, 1)); }},
    {"String.endsWith(String) boolean", [](In in) -> Value { return text(in).ends_with(text(in, 1)); }},
    {"String.equalsIgnoreCase(Object) boolean", equal_in_any_case},
    {"String.compareTo(String) int", [](In in) -> Value { return compare_texts(text(in), text(in, 1)); }},
    {"String.compareToIgnoreCase(String) int",
     [](In in) -> Value { return compare_texts(in_lower_case(text(in)), in_lower_case(text(in, 1))); }},
    {"String.hashCode() int", hash},
    {"String.concat(String) String", join},
    {"String.replace(String,String) String", replace},
    {"String.replace(char,char) String", replace},
    {"String.replaceAll(String,String) String",
     [](In in) -> Value { return replace_matches(text(in), searching(text(in, 1)), text(in, 2), true); }},
    {"String.replaceFirst(String,String) String",
     [](In in) -> Value { return replace_matches(text(in), searching(text(in, 1)), text(in, 2), false); }},
    {"String.matches(String) boolean", matches},
    {"String.split(String) String[]", split},
    {"String.split(String,int) String[]", split},
    {"String.getBytes() byte[]", [](In in) -> Value { return Bytes{text(in)}; }},
    {"String[].[](int) String", element},
    {"String[].length int", [](In in) -> Value { return static_cast<Int>(in.get<Texts>(0).size()); }},
    {"byte[].length int", [](In in) -> Value { return static_cast<Int>(in.get<Bytes>(0).data.size()); }},
    {"String::new(String) String", itself},
    {"String::valueOf(Object) String", to_text},
    {"String::format(String,...) String", format},
    {"StringBuilder::new() StringBuilder", [](In) -> Value { return std::string(); }},
    {"StringBuilder::new(String) StringBuilder", itself},
    {"StringBuilder.append(Object) StringBuilder", join},
    {"StringBuilder.reverse() StringBuilder", reversed},
    {"StringBuilder.length() int", length},
    {"Object.toString() String", to_text},
    {"Object.equals(Object) boolean", [](In in) -> Value { return java_equals(in[0], in[1]); }},

    {"boolean.booleanValue() boolean", itself},
    {"Boolean::TRUE boolean", constant<true>},
    {"Boolean::FALSE boolean", constant<false>},
    {"Boolean::new(Object) boolean", parse_boolean},
    {"Boolean::valueOf(Object) boolean", parse_boolean},
    {"Boolean::parseBoolean(Object) boolean", parse_boolean},
    {"long.intValue() int", cast<Int>},
    {"double.intValue() int", cast<Int>},
    {"long.longValue() long", itself},
    {"double.longValue() long", cast<Long>},
    {"double.doubleValue() double", itself},
    {"double.isNaN() boolean", [](In in) -> Value { return std::isnan(in.get<double>(0)); }},
    {"long.compareTo(long) int", compare<Long>},
    {"double.compareTo(double) int", compare<double>},
    {"Integer::new(int) int", itself},
    {"Integer::new(String) int", parse_whole<Int>},
    {"Integer::valueOf(int) int", itself},
    {"Integer::valueOf(String) int", parse_whole<Int>},
    {"Integer::parseInt(String) int", parse_whole<Int>},
    {"Integer::toString(int) String", to_text},
    {"Integer::MAX_VALUE int", constant<std::numeric_limits<Int>::max()>},
    {"Integer::MIN_VALUE int", constant<std::numeric_limits<Int>::min()>},
    {"Long::new(long) long", itself},
    {"Long::new(String) long", parse_whole<Long>},
    {"Long::valueOf(long) long", itself},
    {"Long::valueOf(String) long", parse_whole<Long>},
    {"Long::parseLong(String) long", parse_whole<Long>},
    {"Long::toString(long) String", to_text},
    {"Long::MAX_VALUE long", constant<std::numeric_limits<Long>::max()>},
    {"Long::MIN_VALUE long", constant<std::numeric_limits<Long>::min()>},
    {"Double::new(double) double", itself},
    {"Double::new(String) double", parse_double},
    {"Double::valueOf(double) double", itself},
    {"Double::valueOf(String) double", parse_double},
    {"Double::parseDouble(String) double", parse_double},
    {"Double::toString(double) String", to_text},
    {"Double::isNaN(double) boolean", [](In in) -> Value { return std::isnan(in.get<double>(0)); }},

    {"Math::PI double", [](In) -> Value { return std::numbers::pi; }},
    {"Math::E double", [](In) -> Value { return std::numbers::e; }},
    {"Math::abs(int) int", magnitude<Int>},
    {"Math::abs(long) long", magnitude<Long>},
    {"Math::abs(double) double", real<std::fabs>},
    {"Math::max(int,int) int", extreme<Int, true>},
    {"Math::max(long,long) long", extreme<Long, true>},
    {"Math::max(double,double) double", extreme<double, true>},
    {"Math::min(int,int) int", extreme<Int, false>},
    {"Math::min(long,long) long", extreme<Long, false>},
    {"Math::min(double,double) double", extreme<double, false>},
    {"Math::round(double) long", nearest},
    {"Math::rint(double) double", real<std::rint>},
    {"Math::floor(double) double", real<std::floor>},
    {"Math::ceil(double) double", real<std::ceil>},
    {"Math::sqrt(double) double", real<std::sqrt>},
    {"Math::exp(double) double", real<std::exp>},
    {"Math::log(double) double", real<std::log>},
    {"Math::log10(double) double", real<std::log10>},
    {"Math::sin(double) double", real<std::sin>},
    {"Math::cos(double) double", real<std::cos>},
    {"Math::tan(double) double", real<std::tan>},
    {"Math::asin(double) double", real<std::asin>},
    {"Math::acos(double) double", real<std::acos>},
    {"Math::atan(double) double", real<std::atan>},
    {"Math::atan2(double,double) double",
     [](In in) -> Value { return std::atan2(in.get<double>(0), in.get<double>(1)); }},
    {"Math::pow(double,double) double", [](In in) -> Value { return std::pow(in.get<double>(0), in.get<double>(1)); }},
    {"Math::toRadians(double) double", [](In in) -> Value { return in.get<double>(0) / 180 * std::numbers::pi; }},
    {"Math::toDegrees(double) double", [](In in) -> Value { return in.get<double>(0) * 180 / std::numbers::pi; }},
    {"Math::random() double", random_fraction},

    {"BigDecimal::new(Object) BigDecimal", to_decimal},
    {"BigDecimal::valueOf(Object) BigDecimal", to_decimal},
    {"BigDecimal::ZERO BigDecimal", [](In) -> Value { return Decimal(0); }},
    {"BigDecimal::ONE BigDecimal", [](In) -> Value { return Decimal(1); }},
    {"BigDecimal::TEN BigDecimal", [](In) -> Value { return Decimal(10); }},
    {"BigDecimal.add(BigDecimal) BigDecimal", [](In in) -> Value { return decimal(in) + decimal(in, 1); }},
    {"BigDecimal.subtract(BigDecimal) BigDecimal", [](In in) -> Value { return decimal(in) - decimal(in, 1); }},
    {"BigDecimal.multiply(BigDecimal) BigDecimal", [](In in) -> Value { return decimal(in) * decimal(in, 1); }},
    {"BigDecimal.remainder(BigDecimal) BigDecimal", [](In in) -> Value { return decimal(in) % decimal(in, 1); }},
    {"BigDecimal.divide(BigDecimal) BigDecimal", divide_decimals},
    {"BigDecimal.divide(BigDecimal,int) BigDecimal", divide_decimals},
    {"BigDecimal.divide(BigDecimal,int,int) BigDecimal", divide_decimals},
    {"BigDecimal.setScale(int) BigDecimal", [](In in) -> Value { return with_scale(decimal(in), in.get<Int>(1), 7); }},
    {"BigDecimal.setScale(int,int) BigDecimal",
     [](In in) -> Value { return with_scale(decimal(in), in.get<Int>(1), in.get<Int>(2)); }},
    {"BigDecimal.negate() BigDecimal", [](In in) -> Value { return -decimal(in); }},
    {"BigDecimal.abs() BigDecimal", [](In in) -> Value { return decimal(in).abs(); }},
    {"BigDecimal.max(BigDecimal) BigDecimal", extreme<Decimal, true>},
    {"BigDecimal.min(BigDecimal) BigDecimal", extreme<Decimal, false>},
    {"BigDecimal.signum() int", [](In in) -> Value { return decimal(in).sign(); }},
    {"BigDecimal.compareTo(BigDecimal) int", compare<Decimal>},
    {"BigDecimal.intValue() int", whole_part<Int>},
    {"BigDecimal.longValue() long", whole_part<Long>},
    {"BigDecimal.doubleValue() double", [](In in) -> Value { return decimal(in).to_double(); }},
    {"BigDecimal.toPlainString() String", to_text},
    {"BigDecimal::ROUND_UP int", constant<0>},
    {"BigDecimal::ROUND_DOWN int", constant<1>},
    {"BigDecimal::ROUND_CEILING int", constant<2>},
    {"BigDecimal::ROUND_FLOOR int", constant<3>},
    {"BigDecimal::ROUND_HALF_UP int", constant<4>},
    {"BigDecimal::ROUND_HALF_DOWN int", constant<5>},
    {"BigDecimal::ROUND_HALF_EVEN int", constant<6>},
    {"RoundingMode::UP int", constant<0>},
    {"RoundingMode::DOWN int", constant<1>},
    {"RoundingMode::CEILING int", constant<2>},
    {"RoundingMode::FLOOR int", constant<3>},
    {"RoundingMode::HALF_UP int", constant<4>},
    {"RoundingMode::HALF_DOWN int", constant<5>},
    {"RoundingMode::HALF_EVEN int", constant<6>},
    {"DecimalFormat::new(String) DecimalFormat", itself},
    {"DecimalFormat.format(long) String",
     [](In in) -> Value { return format_number(Decimal(in.get<Long>(1)), text(in)); }},
    {"DecimalFormat.format(double) String", [](In in) -> Value { return format_number(in[1], text(in)); }},
    {"DecimalFormat.format(BigDecimal) String", [](In in) -> Value { return format_number(in[1], text(in)); }},

    {"System::currentTimeMillis() long", [](In) -> Value { return milliseconds_of(now()); }},
    {"Date::new() Date", [](In) -> Value { return now(); }},
    {"Date::new(long) Date", [](In in) -> Value { return timestamp_of(in.get<Long>(0)); }},
    {"Date.getTime() long", [](In in) -> Value { return milliseconds_of(in.get<Timestamp>(0)); }},
    {"Date.before(Date) boolean", [](In in) -> Value { return in.get<Timestamp>(0) < in.get<Timestamp>(1); }},
    {"Date.after(Date) boolean", [](In in) -> Value { return in.get<Timestamp>(0) > in.get<Timestamp>(1); }},
    {"Date.compareTo(Date) int", compare<Timestamp>},
    {"Date.getYear() int", [](In in) -> Value { return local(in).date().year - 1900; }},
    {"Date.getMonth() int", [](In in) -> Value { return local(in).date().month - 1; }},
    {"Date.getDate() int", [](In in) -> Value { return local(in).date().day; }},
    {"Date.getDay() int", [](In in) -> Value { return weekday_of(local(in).day); }},
    {"Date.getHours() int", [](In in) -> Value { return static_cast<Int>(local(in).millisecond / 3'600'000); }},
    {"Date.getMinutes() int", [](In in) -> Value { return static_cast<Int>(local(in).millisecond / 60'000 % 60); }},
    {"Date.getSeconds() int", [](In in) -> Value { return static_cast<Int>(local(in).millisecond / 1000 % 60); }},
    {"SimpleDateFormat::new(String) SimpleDateFormat", itself},
    {"SimpleDateFormat.format(Date) String",
     [](In in) -> Value { return format_date(in.get<Timestamp>(1), text(in)); }},
    {"SimpleDateFormat.parse(String) Date", read_date},
});

}  // namespace

std::span<const JavaMethod> java_methods() { return methods; }

}  // namespace samovar::engine::expressions
