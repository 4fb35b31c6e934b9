#include "engine/database/sql_values.h"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/value/calendar.h"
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

std::string number_text(double value, int precision) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  // Most numbers need neither an exponent nor rounding, and this is several times quicker.
  if (const double size = std::abs(value); size == 0 || (size >= 1e-4 && size < 1e15)) {
    std::array<char, 32> room{};
    const std::string_view text(room.data(),
                                std::to_chars(room.begin(), room.end(), value, std::chars_format::fixed).ptr);
    const std::size_t decimals = text.size() - std::min(text.size() - 1, text.find('.')) - 1;
    if (precision < 0 || std::cmp_less_equal(decimals, precision)) return std::string(text);
  }
  if (precision >= 0) {
    const Decimal exact = *Decimal::from_double(value);
    if (exact.scale() > precision) value = exact.rescaled(precision, Rounding::half_even).to_double();
  }
  return fmt::to_string(value);
}

/// Two digits for each number, after a separator.
void append_pairs(char first_separator, char separator, std::initializer_list<std::int64_t> numbers,
                  std::string& text) {
  for (const std::int64_t number : numbers) {
    text += std::exchange(first_separator, separator);
    text += static_cast<char>('0' + number / 10);
    text += static_cast<char>('0' + number % 10);
  }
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

Cell SqlValues::text_of(const Column& column, std::size_t row, const Field& field, Column& texts) const {
  if (column.is_null(row)) return std::nullopt;
  switch (column.type()) {
    case Type::integer: {
      const fmt::format_int digits(column.values<std::int64_t>()[row]);
      return texts.keep({digits.data(), digits.size()});
    }
    case Type::number: return texts.keep(number_text(column.values<double>()[row], field.precision));
    case Type::big_number: return texts.keep(column.values<Decimal>()[row].to_string());
    case Type::boolean:
      if (column.values<std::uint8_t>()[row] != 0) return has_booleans_ ? "1" : "Y";
      return has_booleans_ ? "0" : "N";
    case Type::date:
      return texts.keep(time_text(timestamp_of(column.values<std::int64_t>()[row]), field.precision == 1));
    case Type::timestamp: return texts.keep(time_text(column.values<Timestamp>()[row], false));
    default: {
      const std::string_view text = column.values<std::string_view>()[row];
      if (!text.empty()) return text;
      return keeps_empty_text_ || column.type() == Type::binary ? Cell("") : std::nullopt;
    }
  }
}

std::string SqlValues::time_text(Timestamp time, bool only_day) const {
  if (family_ == SqlFamily::sqlite) return std::to_string(milliseconds_of(time));
  const int offset = zone_.offset_at(time.seconds);
  const CivilDate date = date_of(floor_divide(time.seconds + offset, seconds_per_day));
  const bool is_postgresql = family_ == SqlFamily::postgresql;
  const bool is_bc = is_postgresql && date.year < 1;
  const int year = is_bc ? 1 - date.year : date.year;
  std::string text = year >= 1000 ? std::to_string(year) : fmt::format("{:04}", year);
  append_pairs('-', '-', {date.month, date.day}, text);
  if (!only_day) {
    const std::int64_t clock = floor_modulo(time.seconds + offset, seconds_per_day);
    append_pairs(' ', ':', {clock / 3600, clock / 60 % 60, clock % 60}, text);
    if (time.nanoseconds != 0) text += fmt::format(".{:06}", time.nanoseconds / 1000);
    // A column without a zone ignores the offset, and keeps the wall clock.
    const int away = std::abs(offset);
    if (is_postgresql) append_pairs(offset < 0 ? '-' : '+', ':', {away / 3600, away / 60 % 60}, text);
    if (is_postgresql && away % 60 != 0) append_pairs(':', ':', {away % 60}, text);
  }
  if (is_bc) text += " BC";
  return text;
}

/// Reads a year, a date, a time of day or both, with or without an offset.
std::optional<Timestamp> SqlValues::parse_time(std::string_view text) const {
  const bool is_bc = text.ends_with(" BC");
  if (is_bc) text.remove_suffix(3);
  std::int64_t day = 0;
  if (text.find(':') >= text.find('-')) {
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

void SqlValues::push(Cell cell, const Field& field, Column& column) const {
  if (!cell || (cell->empty() && field.type != Type::binary && !(field.type == Type::string && keeps_empty_text_))) {
    column.push_null();
  } else if (!push_parsed(*cell, column)) {
    if (meta::find_invalid_utf8(*cell)) throw UserError("column '{}': the text is not UTF-8", field.name);
    throw UserError("column '{}': '{:.60}' cannot be read as {}", field.name, *cell, name_of(field.type));
  }
}

}  // namespace samovar::engine
