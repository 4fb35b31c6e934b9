#include "engine/modules/postgresql/binary_copy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <chrono>
#include <utility>

#include <fmt/format.h>

namespace samovar::engine::postgresql {
namespace {

[[noreturn]] void refuse(std::string_view text) {
  throw SqlError(fmt::format("'{:.60}' has no binary form", text), false);
}

/// The highest byte first.
template <typename Integer>
char* put(Integer value, char* at) {
  for (std::size_t byte = sizeof(Integer); byte-- > 0;) *at++ = static_cast<char>(value >> (8 * byte));
  return at;
}

template <typename Number>
Number parsed(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) refuse(text);
  return number;
}

/// The count of digits to the base 10,000, the power of the first, the sign, the scale, and those digits.
char* put_numeric(std::string_view text, char* at) {
  constexpr std::uint16_t negative = 0x4000;
  constexpr std::uint16_t not_a_number = 0xC000;
  if (text == "NaN") return put(std::uint64_t{not_a_number} << 16, at);
  std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  int exponent = 0;
  if (const std::size_t mark = digits.find('e'); mark != std::string_view::npos) {
    exponent = parsed<int>(digits.substr(mark + (digits[mark + 1] == '+' ? 2 : 1)));
    digits = digits.substr(0, mark);
  }
  const std::size_t point = std::min(digits.find('.'), digits.size());
  int power = static_cast<int>(point) - 1 + exponent;  // Of ten, that the next digit stands for.
  const int weight = power >> 2;
  char* end = at + 8;
  int group = 0;
  for (const char digit : digits) {
    if (digit == '.') continue;
    if (digit < '0' || digit > '9') refuse(text);
    group = group * 10 + (digit - '0');
    if ((power-- & 3) == 0) end = put(static_cast<std::int16_t>(std::exchange(group, 0)), end);
  }
  const int scale = std::max(0, -1 - power);
  if ((power & 3) != 3) {
    for (int missing = power & 3; missing >= 0; --missing) group *= 10;
    end = put(static_cast<std::int16_t>(group), end);
  }
  at = put(static_cast<std::int16_t>((end - at - 8) / 2), at);
  at = put(static_cast<std::int16_t>(weight), at);
  at = put(text.starts_with('-') ? negative : std::uint16_t{0}, at);
  put(static_cast<std::int16_t>(scale), at);
  return end;
}

/// Reads `yyyy-mm-dd[ hh:mm:ss[.ffffff]+hh:mm[:ss]]`. The server counts days, or microseconds, from the year 2000.
char* put_time(std::string_view text, Oid column, char* at) {
  using namespace std::chrono;
  const auto pair_at = [&](std::size_t place) { return (text[place] - '0') * 10 + (text[place + 1] - '0'); };
  const bool has_clock = text.size() > 10;
  if (text[4] != '-' || text.ends_with("BC") || (column == oid::timestamptz && !has_clock)) refuse(text);
  const year_month_day date = year(pair_at(0) * 100 + pair_at(2)) / pair_at(5) / pair_at(8);
  if (!date.ok()) refuse(text);
  const days whole_days = sys_days(date) - sys_days(2000y / 1 / 1);
  if (column == oid::date) return put(static_cast<std::int32_t>(whole_days.count()), at);
  microseconds time = whole_days;
  if (has_clock) {
    const auto clock_at = [&](std::size_t place) {
      const bool has_seconds = place + 5 < text.size() && text[place + 5] == ':';
      return hours(pair_at(place)) + minutes(pair_at(place + 3)) + seconds(has_seconds ? pair_at(place + 6) : 0);
    };
    time += clock_at(11);
    if (text[19] == '.') time += microseconds(parsed<int>(text.substr(20, 6)));
    const std::size_t sign = text[19] == '.' ? 26 : 19;
    if (column == oid::timestamptz) time += text[sign] == '-' ? clock_at(sign + 1) : -clock_at(sign + 1);
  }
  return put(std::int64_t{time.count()}, at);
}

char* put_value(Type type, std::string_view text, Oid column, char* at) {
  switch (column) {
    case oid::int2: return put(parsed<std::int16_t>(text), at);
    case oid::int4: return put(parsed<std::int32_t>(text), at);
    case oid::int8: return put(parsed<std::int64_t>(text), at);
    case oid::float8: return put(std::bit_cast<std::uint64_t>(parsed<double>(text)), at);
    case oid::boolean: return put(static_cast<std::uint8_t>(text == "1"), at);
    case oid::numeric:
      return type == Type::number && text.size() > 15 ? put_numeric(in_fifteen_digits(text), at)
                                                      : put_numeric(text, at);
    case oid::date:
    case oid::timestamp:
    case oid::timestamptz: return put_time(text, column, at);
    default: return std::ranges::copy(text, at).out;
  }
}

}  // namespace

bool has_binary_form(Type type, Oid column) {
  switch (column) {
    case oid::int2:
    case oid::int4:
    case oid::int8: return type == Type::integer;
    case oid::float8:
    case oid::numeric: return is_numeric(type);
    case oid::boolean: return type == Type::boolean;
    case oid::bytea: return type == Type::binary;
    case oid::date:
    case oid::timestamp:
    case oid::timestamptz: return type == Type::date || type == Type::timestamp;
    default: return column == oid::text || column == oid::varchar || column == oid::bpchar;
  }
}

char* put_binary_row(std::span<const SqlValue> values, std::span<const Oid> columns, char* at) {
  at = put(static_cast<std::int16_t>(values.size()), at);
  for (std::size_t column = 0; column < values.size(); ++column) {
    const auto& [type, text] = values[column];
    char* const begin = at + sizeof(std::int32_t);
    char* const end = text ? put_value(type, *text, columns[column], begin) : begin;
    put(static_cast<std::int32_t>(text ? end - begin : -1), at);
    at = end;
  }
  return at;
}

std::string in_fifteen_digits(std::string_view number) { return fmt::format("{:.15g}", parsed<double>(number)); }

}  // namespace samovar::engine::postgresql
