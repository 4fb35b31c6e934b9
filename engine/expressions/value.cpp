#include "engine/expressions/value.h"

#include "engine/runtime/wall_clock.h"
#include "engine/text/letter_case.h"
#include "engine/text/measures.h"
#include "engine/value/characters.h"
#include "engine/value/java_text.h"
#include "engine/value/masks/date_reader.h"
#include "engine/value/masks/date_writer.h"
#include "engine/value/masks/number_writer.h"

namespace samovar::engine::expressions {
namespace {

const TimeZone& local_zone() {
  static const TimeZone zone;
  return zone;
}

template <typename Stored>
Column column_of(Type type, Stored value) {
  Column column(type);
  column.push(std::move(value));
  return column;
}

}  // namespace

std::string text_of(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  if (const auto* small = std::get_if<std::int32_t>(&value)) return std::to_string(*small);
  if (const auto* number = std::get_if<double>(&value)) return java_text(*number);
  if (const auto* decimal = std::get_if<Decimal>(&value)) return decimal->to_string();
  if (const auto* count = std::get_if<DayCount>(&value)) return count->days.to_string();
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  if (const auto* time = std::get_if<Timestamp>(&value)) return format_date(*time, "EEE MMM dd HH:mm:ss zzz yyyy");
  if (is<Null>(value)) return "null";
  if (!is<char32_t>(value)) throw UserError("an array or a Binary is not text");
  std::string text;
  append_character(std::get<char32_t>(value), text);
  return text;
}

std::int32_t length_of(std::string_view text) { return static_cast<std::int32_t>(java_length(text)); }

std::string units_between(std::string_view text, std::int64_t begin, std::int64_t end) {
  return std::string(text.substr(0, byte_at(text, end)).substr(byte_at(text, std::min(begin, end))));
}

std::int32_t index_of(std::string_view text, std::string_view part, std::int64_t from) {
  const std::size_t found = text.find(part, byte_at(text, from));
  return found == std::string_view::npos ? -1 : length_of(text.substr(0, found));
}

std::string in_upper_case(std::string_view text) {
  std::string result;
  append_upper_case(text, result);
  return result;
}

std::string in_lower_case(std::string_view text) {
  std::string result;
  append_lower_case(text, result);
  return result;
}

std::string replaced(std::string_view text, std::string_view part, std::string_view by, std::int64_t occurrence) {
  std::string result;
  std::int64_t count = 0;
  for (std::size_t at = 0; (at = text.find(part)) != std::string_view::npos; text.remove_prefix(at + part.size())) {
    ++count;
    result.append(text, 0, at).append(occurrence == 0 || occurrence == count ? by : part);
  }
  return result.append(text);
}

LocalTime LocalTime::of(Timestamp time) {
  const std::int64_t local = local_zone().to_local(time.seconds);
  return {floor_divide(local, seconds_per_day),
          milliseconds_of({floor_modulo(local, seconds_per_day), time.nanoseconds})};
}

Timestamp now() { return timestamp_of(milliseconds_now()); }

Timestamp LocalTime::moment() const {
  const Timestamp in_day = timestamp_of(millisecond);
  return {local_zone().to_utc(day * seconds_per_day + in_day.seconds), in_day.nanoseconds};
}

std::string format_date(Timestamp time, const std::string& mask) {
  std::string text;
  append_date(time, compiled(mask, [](const auto& source) { return DateMask(source, {.type = Type::date}); }), text);
  return text;
}

std::optional<Timestamp> parse_date(std::string_view text, const std::string& mask, bool lenient) {
  DateMask reading = compiled(mask, [](const auto& source) { return DateMask(source, {.type = Type::date}); });
  reading.lenient = lenient;
  Failures failures;
  const Column dates = read_dates(column_of(Type::string, text), reading, failures);
  return dates.is_null(0) ? std::nullopt : std::optional(timestamp_of(dates.values<std::int64_t>()[0]));
}

std::string format_number(const Value& number, const std::string& mask) {
  const Column one = is<double>(number) ? column_of(Type::number, std::get<double>(number))
                                        : column_of(Type::big_number, std::get<Decimal>(number));
  const Column text = write_numbers(one, compiled(mask, [](const auto& source) { return NumberMask(source, {}); }));
  return std::string(text.values<std::string_view>()[0]);
}

}  // namespace samovar::engine::expressions
