#include <algorithm>

#include "engine/runtime/variables.h"
#include "engine/steps/transform/calculator/function.h"
#include "engine/value/calendar.h"
#include "engine/value/time_zone.h"
#include "meta/text.h"

namespace samovar::engine::calculator {
namespace {

// Times here are milliseconds, and local ones are in the zone of the process.
constexpr std::int64_t second = 1000;
constexpr std::int64_t minute = 60 * second;
constexpr std::int64_t hour = 60 * minute;
constexpr std::int64_t day = 24 * hour;

[[noreturn]] void refuse_date() { throw UserError("the date is out of range"); }

/// Leaves room for offsets and differences: a hundred million years either way.
std::int64_t checked(__int128 time) {
  constexpr std::int64_t furthest = 36'500'000'000 * day;
  if (time > furthest || time < -furthest) refuse_date();
  return static_cast<std::int64_t>(time);
}

std::int64_t local_of(std::int64_t time, const TimeZone& zone) {
  return checked(time) + zone.offset_at(floor_divide(time, second)) * second;
}

std::int64_t time_of(std::int64_t local, const TimeZone& zone) {
  return zone.to_utc(floor_divide(local, second)) * second + floor_modulo(local, second);
}

template <auto Part>
Kernel part_of_day(const Call& /*call*/) {
  return each_row<Type::integer, Type::date>(
      [zone = TimeZone()](std::int64_t time) { return Part(floor_divide(local_of(time, zone), day)); });
}

int year_of(std::int64_t days) { return date_of(days).year; }
int quarter_of(std::int64_t days) { return (date_of(days).month + 2) / 3; }
int month_of(std::int64_t days) { return date_of(days).month; }
int day_of_month(std::int64_t days) { return date_of(days).day; }
int day_of_week(std::int64_t days) { return weekday_of(days) + 1; }
int american_week_of(std::int64_t days) { return WeekRule{}.week_of(days).number; }
int iso_week_of(std::int64_t days) { return iso_weeks.week_of(days).number; }
int iso_year_of(std::int64_t days) { return iso_weeks.week_of(days).year; }

Kernel part_of_time(const TimeZone& zone, std::int64_t unit, std::int64_t next_unit) {
  return each_row<Type::integer, Type::date>(
      [=](std::int64_t time) { return floor_modulo(local_of(time, zone), next_unit) / unit; });
}

/// The one part that Kettle takes in the field's own zone.
Kernel compile_hour(const Call& call) {
  const auto old_way = call.context.variables().get("KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION");
  const bool ignores_zone = meta::equal_ignoring_ascii_case(old_way.value_or(""), "true");
  return part_of_time(TimeZone(ignores_zone ? "" : call.operands[0].time_zone), hour, day);
}

template <std::int64_t Unit>
Kernel add_elapsed(const Call& /*call*/) {
  return each_row<Type::date, Type::date, Type::integer>(
      [](std::int64_t time, std::int64_t count) { return checked(time + __int128{count} * Unit); });
}

/// Keeps the time on the clock, as far as the new day has it.
Kernel compile_add_days(const Call& /*call*/) {
  return each_row<Type::date, Type::date, Type::integer>([zone = TimeZone()](std::int64_t time, std::int64_t count) {
    const std::int64_t elapsed = checked(time + __int128{count} * day);
    const std::int64_t wanted = local_of(time, zone) + (elapsed - time);
    const std::int64_t adjusted = elapsed + (wanted - local_of(elapsed, zone));
    return floor_divide(local_of(adjusted, zone), day) == floor_divide(wanted, day) ? adjusted : elapsed;
  });
}

Kernel compile_add_months(const Call& /*call*/) {
  return each_row<Type::date, Type::date, Type::integer>([zone = TimeZone()](std::int64_t time, std::int64_t count) {
    checked(time + __int128{count} * 31 * day);
    const std::int64_t local = local_of(time, zone);
    const CivilDate date = date_of(floor_divide(local, day));
    const std::int64_t month = date.month + count;
    const std::int64_t days = std::min(day_of(date.year, month, date.day), day_of(date.year, month + 1, 1) - 1);
    return time_of(days * day + floor_modulo(local, day), zone);
  });
}

Kernel compile_remove_time(const Call& /*call*/) {
  return each_row<Type::date, Type::date>(
      [zone = TimeZone()](std::int64_t time) { return time_of(floor_divide(local_of(time, zone), day) * day, zone); });
}

/// B is a time of day, in the format that C gives.
Kernel compile_add_time(const Call& call) {
  const auto run = [options = call.context.value_options()](const Batch& operands, std::vector<RowError>& errors) {
    Column result(Type::date);
    result.append(operands[0], 0, operands.rows);
    const std::span times = result.values<std::int64_t>();
    Field format{.type = Type::date, .time_zone = "UTC"};
    std::optional<Converter> read;
    for_each_value(result, operands, errors, [&](std::size_t row) {
      std::string_view mask = operands.columns.size() > 2 ? operands[2].values<std::string_view>()[row] : "";
      if (mask.empty()) mask = "HH:mm:ss";
      if (!read || mask != format.mask) {
        read.reset();
        format.mask = mask;
        read = Converter::from_text(format, options);
      }
      std::vector<RowError> failures;
      const ColumnPtr added = (*read)(share(operands[1].repeat(row, 1)), failures);
      if (!failures.empty()) throw UserError("B is no time in the format '{}'", mask);
      times[row] = checked(__int128{times[row]} + added->values<std::int64_t>()[0]);
    });
    return share(std::move(result));
  };
  return {{Type::date, Type::string, Type::string}, Type::date, run};
}

/// By the clock, so that a day is 24 hours even when summer time starts.
template <std::int64_t Unit>
Kernel difference(const Call& /*call*/) {
  return each_row<Type::integer, Type::date, Type::date>([zone = TimeZone()](std::int64_t end, std::int64_t start) {
    return (local_of(end, zone) - local_of(start, zone)) / Unit;
  });
}

/// Counts Monday to Friday, from the earlier date and for each whole day after it.
Kernel compile_working_days(const Call& /*call*/) {
  return each_row<Type::integer, Type::date, Type::date>([zone = TimeZone()](std::int64_t end, std::int64_t start) {
    const auto working_days_before = [](std::int64_t days) {
      const std::int64_t since_a_monday = days + 3;
      return floor_divide(since_a_monday, 7) * 5 + std::min<std::int64_t>(floor_modulo(since_a_monday, 7), 5);
    };
    const std::int64_t from = local_of(std::min(start, end), zone);
    const std::int64_t first = floor_divide(from, day);
    const std::int64_t last = first + (local_of(std::max(start, end), zone) - from) / day;
    const std::int64_t count = working_days_before(last + 1) - working_days_before(first);
    return start > end ? -count : count;
  });
}

constexpr auto functions = std::to_array<Function>({
    {"YEAR_OF_DATE", 1, Type::integer, part_of_day<year_of>},
    {"QUARTER_OF_DATE", 1, Type::integer, part_of_day<quarter_of>},
    {"MONTH_OF_DATE", 1, Type::integer, part_of_day<month_of>},
    {"DAY_OF_YEAR", 1, Type::integer, part_of_day<day_of_year>},
    {"DAY_OF_MONTH", 1, Type::integer, part_of_day<day_of_month>},
    {"DAY_OF_WEEK", 1, Type::integer, part_of_day<day_of_week>},
    {"WEEK_OF_YEAR", 1, Type::integer, part_of_day<american_week_of>},
    {"WEEK_OF_YEAR_ISO8601", 1, Type::integer, part_of_day<iso_week_of>},
    {"YEAR_OF_DATE_ISO8601", 1, Type::integer, part_of_day<iso_year_of>},
    {"HOUR_OF_DAY", 1, Type::integer, compile_hour},
    {"MINUTE_OF_HOUR", 1, Type::integer, [](const Call&) { return part_of_time(TimeZone(), minute, hour); }},
    {"SECOND_OF_MINUTE", 1, Type::integer, [](const Call&) { return part_of_time(TimeZone(), second, minute); }},
    {"ADD_MONTHS", 2, Type::date, compile_add_months},
    {"ADD_DAYS", 2, Type::date, compile_add_days},
    {"ADD_HOURS", 2, Type::date, add_elapsed<hour>},
    {"ADD_MINUTES", 2, Type::date, add_elapsed<minute>},
    {"ADD_SECONDS", 2, Type::date, add_elapsed<second>},
    {"ADD_TIME_TO_DATE", 2, Type::date, compile_add_time, 1},
    {"REMOVE_TIME_FROM_DATE", 1, Type::date, compile_remove_time},
    {"DATE_DIFF", 2, Type::integer, difference<day>},
    {"DATE_DIFF_HR", 2, Type::integer, difference<hour>},
    {"DATE_DIFF_MN", 2, Type::integer, difference<minute>},
    {"DATE_DIFF_SEC", 2, Type::integer, difference<second>},
    {"DATE_DIFF_MSEC", 2, Type::integer, difference<1>},
    {"DATE_WORKING_DIFF", 2, Type::integer, compile_working_days},
});

}  // namespace

std::span<const Function> date_functions() { return functions; }

}  // namespace samovar::engine::calculator
