#include "engine/database/sql_values.h"

#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/value/calendar.h"
#include "engine/value/masks/digits.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

bool take_prefix(std::string_view prefix, std::string_view& text) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// -1 if the text does not begin with digits.
int take_number(std::string_view& text) {
  int number = -1;
  if (text.starts_with('-')) return number;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

/// Takes `hh:mm:ss[.fraction]`.
std::optional<Timestamp> take_clock(std::string_view& text) {
  const int hours = take_number(text);
  const int minutes = take_prefix(":", text) ? take_number(text) : -1;
  const int seconds = take_prefix(":", text) ? take_number(text) : -1;
  if (hours < 0 || minutes < 0 || seconds < 0) return std::nullopt;
  Timestamp clock{std::int64_t{hours} * 3600 + minutes * 60 + seconds};
  if (!take_prefix(".", text)) return clock;
  for (int unit = 100'000'000; !text.empty() && text.front() >= '0' && text.front() <= '9'; unit /= 10) {
    clock.nanoseconds += (text.front() - '0') * unit;
    text.remove_prefix(1);
  }
  return clock;
}

/// Takes `+hh[:mm[:ss]]`.
int take_offset(std::string_view& text) {
  const int sign = text.front() == '-' ? -1 : 1;
  text.remove_prefix(1);
  int seconds = take_number(text) * 3600;
  if (take_prefix(":", text)) seconds += take_number(text) * 60;
  if (take_prefix(":", text)) seconds += take_number(text);
  return sign * seconds;
}

/// The text that `write(at)` puts at `at`, of at most so many bytes. It returns the end.
template <typename Write>
std::string_view written(std::size_t most_bytes, Column& texts, const Write& write) {
  char* const begin = texts.allocate(most_bytes);
  char* const end = write(begin);
  texts.release(most_bytes - static_cast<std::size_t>(end - begin));
  return {begin, end};
}

/// Room for any integer or time, and for what `write_digits` spoils.
constexpr std::size_t short_bytes = 64;

char* write_integer(std::int64_t value, char* at) {
  const auto bits = static_cast<std::uint64_t>(value);
  *at = '-';
  return write_digits(at + static_cast<int>(value < 0), value < 0 ? -bits : bits, 1);
}

/// Most numbers are amounts with a few decimals, which need neither an exponent nor rounding.
Cell amount_text(double value, int precision, Column& texts) {
  constexpr int most_decimals = 4;
  const int decimals = precision < 0 ? most_decimals : std::min(precision, most_decimals);
  const std::uint64_t unit = power_of_ten[decimals];
  const double size = std::abs(value);
  const double scaled = rounded_whole(size * static_cast<double>(unit));
  if (!(scaled < fifteen_digits) || scaled / static_cast<double>(unit) != size) return std::nullopt;
  return written(short_bytes, texts, [&](char* at) {
    const auto whole = static_cast<std::uint64_t>(size);
    const std::uint64_t fraction = static_cast<std::uint64_t>(scaled) - whole * unit;
    *at = '-';
    at = write_digits(at + static_cast<int>(std::signbit(value)), whole, 1);
    if (fraction == 0) return at;
    *at = '.';
    at = write_digits(at + 1, fraction, decimals);
    while (at[-1] == '0') --at;
    return at;
  });
}

std::string number_text(double value, int precision) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  if (std::string text = fmt::to_string(value); text.find('e') == std::string::npos) {
    const std::size_t decimals = text.size() - std::min(text.size() - 1, text.find('.')) - 1;
    if (precision < 0 || std::cmp_less_equal(decimals, precision)) return text;
  }
  if (precision >= 0) {
    const Decimal exact = *Decimal::from_double(value);
    if (exact.scale() > precision) value = exact.rescaled(precision, Rounding::half_even).to_double();
  }
  return fmt::to_string(value);
}

/// Two digits for each number, after a separator.
char* write_pair(char separator, std::int64_t number, char* at) {
  *at++ = separator;
  *at++ = static_cast<char>('0' + number / 10);
  *at++ = static_cast<char>('0' + number % 10);
  return at;
}

/// For a date as `yyyy-mm-dd`, which nearly all are.
std::optional<std::int64_t> take_plain_day(std::string_view& text) {
  constexpr std::size_t size = 10;
  if (text.size() < size || text[4] != '-' || text[7] != '-' || (text.size() > size && text[size] != ' ')) return {};
  const std::uint64_t digits =
      (load_bytes<std::uint32_t>(text.data()) | std::uint64_t{load_bytes<std::uint16_t>(&text[5])} << 32 |
       std::uint64_t{load_bytes<std::uint16_t>(&text[8])} << 48) ^
      in_every_byte('0');
  if (non_digits(digits) != 0) return {};
  const auto number = static_cast<std::int64_t>(gather_digits(digits));
  if (number / 100 % 100 == 0 || number % 100 == 0) return {};
  text.remove_prefix(size);
  return day_of(number / 10'000, number / 100 % 100, number % 100);
}

template <typename Value>
bool push_if_any(std::optional<Value> value, Column& column) {
  if (!value) return false;
  column.push(*std::move(value));
  return true;
}

}  // namespace

SqlValues::SqlValues(const Connection& connection, bool keeps_empty_text)
    : family_(connection.sql.family()), has_booleans_(connection.has_booleans), keeps_empty_text_(keeps_empty_text) {}

std::vector<Type> SqlValues::bound_types(const Layout& layout, std::span<const std::size_t> fields) const {
  std::vector<Type> types;
  types.reserve(fields.size());
  for (const std::size_t field : fields) {
    const Type type = layout[field].type;
    types.push_back(type == Type::boolean && !has_booleans_ ? Type::string : type);
  }
  return types;
}

[[gnu::always_inline]] inline Cell SqlValues::text_of(const Column& column, std::size_t row, const Field& field,
                                                      Column& texts) const {
  if (column.is_null(row)) return std::nullopt;
  switch (column.type()) {
    case Type::integer:
      return written(short_bytes, texts,
                     [&](char* at) { return write_integer(column.values<std::int64_t>()[row], at); });
    case Type::number: {
      const double value = column.values<double>()[row];
      const Cell amount = amount_text(value, field.precision, texts);
      return amount ? *amount : texts.keep(number_text(value, field.precision));
    }
    case Type::big_number: return texts.keep(column.values<Decimal>()[row].to_string());
    case Type::boolean:
      if (column.values<std::uint8_t>()[row] != 0) return has_booleans_ ? "1" : "Y";
      return has_booleans_ ? "0" : "N";
    case Type::date:
      return written(short_bytes, texts, [&](char* at) {
        return write_time(timestamp_of(column.values<std::int64_t>()[row]), field.precision == 1, at);
      });
    case Type::timestamp:
      return written(short_bytes, texts,
                     [&](char* at) { return write_time(column.values<Timestamp>()[row], false, at); });
    default: {
      const std::string_view text = column.values<std::string_view>()[row];
      if (!text.empty()) return text;
      return keeps_empty_text_ || column.type() == Type::binary ? Cell("") : std::nullopt;
    }
  }
}

BoundRows SqlValues::bind(const Batch& batch, const Layout& layout, std::span<const std::size_t> fields) const {
  BoundRows bound{fields.size(), std::vector<SqlValue>(fields.size() * batch.rows), batch};
  const std::vector<Type> types = bound_types(layout, fields);
  for (std::size_t place = 0; place < fields.size(); ++place) {
    for (std::size_t row = 0; row < batch.rows; ++row) {
      bound.values[row * bound.width + place] = {
          types[place], text_of(batch[fields[place]], row, layout[fields[place]], bound.texts)};
    }
  }
  return bound;
}

char* SqlValues::write_time(Timestamp time, bool only_day, char* at) const {
  if (family_ == SqlFamily::sqlite) return write_integer(milliseconds_of(time), at);
  const int offset = zone_.offset_at(time.seconds);
  const CivilDate date = date_of(floor_divide(time.seconds + offset, seconds_per_day));
  const bool is_postgresql = family_ == SqlFamily::postgresql;
  const bool is_bc = is_postgresql && date.year < 1;
  const int year = is_bc ? 1 - date.year : date.year;
  at = year >= 0 ? write_digits(at, year, 4) : fmt::format_to(at, "{:04}", year);
  at = write_pair('-', date.day, write_pair('-', date.month, at));
  if (!only_day) {
    const std::int64_t clock = floor_modulo(time.seconds + offset, seconds_per_day);
    at = write_pair(':', clock % 60, write_pair(':', clock / 60 % 60, write_pair(' ', clock / 3600, at)));
    if (time.nanoseconds != 0) {
      *at = '.';
      at = write_digits(at + 1, time.nanoseconds / 1000, 6);
    }
    // A column without a zone ignores the offset, and keeps the wall clock.
    const int away = std::abs(offset);
    if (is_postgresql) at = write_pair(':', away / 60 % 60, write_pair(offset < 0 ? '-' : '+', away / 3600, at));
    if (is_postgresql && away % 60 != 0) at = write_pair(':', away % 60, at);
  }
  return is_bc ? fmt::format_to(at, " BC") : at;
}

/// Reads a year, a date, a time of day or both, with or without an offset.
std::optional<Timestamp> SqlValues::parse_time(std::string_view text) const {
  const bool is_bc = text.ends_with(" BC");
  if (is_bc) text.remove_suffix(3);
  std::int64_t day = 0;
  if (const auto plain_day = is_bc ? std::nullopt : take_plain_day(text)) {
    day = *plain_day;
    take_prefix(" ", text);
  } else if (text.find(':') >= text.find('-')) {
    const int year = take_number(text);
    const int month = take_prefix("-", text) ? take_number(text) : 1;
    const int day_of_month = take_prefix("-", text) ? take_number(text) : 1;
    if (year < 0 || month < 1 || day_of_month < 1) return std::nullopt;
    day = day_of(is_bc ? 1 - year : year, month, day_of_month);
    take_prefix(" ", text);
  }
  std::optional<Timestamp> time = text.empty() ? Timestamp{} : take_clock(text);
  if (!time) return std::nullopt;
  const std::int64_t local = day * seconds_per_day + time->seconds;
  time->seconds = text.empty() ? zone_.to_utc(local) : local - take_offset(text);
  return text.empty() ? time : std::nullopt;
}

bool SqlValues::push_parsed(std::string_view text, Column& column) const {
  using namespace std::string_view_literals;
  switch (column.type()) {
    case Type::integer: return push_if_any(meta::parse_integer<std::int64_t>(text), column);
    case Type::big_number: return push_if_any(Decimal::parse(text), column);
    case Type::timestamp: return push_if_any(parse_time(text), column);
    case Type::date: {
      const std::optional<Timestamp> time = parse_time(text);
      if (time) column.push(milliseconds_of(*time));
      return time.has_value();
    }
    case Type::number: {
      double value = 0;
      const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
      column.push(value);
      return error == std::errc{} && end == text.data() + text.size();
    }
    case Type::boolean:
      column.push(static_cast<std::uint8_t>(text != "f" && text != "N" && text != "0" && text != "\0"sv));
      return true;
    default:
      column.push(column.keep(text));
      // The servers check their text themselves.
      return family_ != SqlFamily::sqlite || column.type() == Type::binary || !meta::find_invalid_utf8(text);
  }
}

[[gnu::flatten]] void SqlValues::push(Cell cell, const Field& field, Column& column) const {
  if (!cell || (cell->empty() && field.type != Type::binary && !(field.type == Type::string && keeps_empty_text_))) {
    column.push_null();
  } else if (!push_parsed(*cell, column)) {
    if (meta::find_invalid_utf8(*cell)) throw UserError("column '{}': the text is not UTF-8", field.name);
    throw UserError("column '{}': '{:.60}' cannot be read as {}", field.name, *cell, name_of(field.type));
  }
}

}  // namespace samovar::engine
