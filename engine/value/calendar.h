#pragma once

#include <cstdint>

#include "engine/value/type.h"

/// Java's calendar: Julian until 4 October 1582 and Gregorian from the next day, the 15th. A `day` is a count of days
/// since 1 January 1970.
namespace samovar::engine {

constexpr std::int64_t seconds_per_day = 86'400;
constexpr std::int64_t first_gregorian_day = -141'427;

/// For a positive divisor.
constexpr std::int64_t floor_divide(std::int64_t value, std::int64_t divisor) {
  return value / divisor - static_cast<std::int64_t>(value % divisor < 0);
}
constexpr std::int64_t floor_modulo(std::int64_t value, std::int64_t divisor) {
  const std::int64_t rest = value % divisor;
  return rest < 0 ? rest + divisor : rest;
}

constexpr Timestamp timestamp_of(std::int64_t milliseconds) {
  return {floor_divide(milliseconds, 1000), static_cast<std::int32_t>(floor_modulo(milliseconds, 1000) * 1'000'000)};
}
constexpr std::int64_t milliseconds_of(Timestamp time) { return time.seconds * 1000 + time.nanoseconds / 1'000'000; }

struct CivilDate {
  int year = 1970;  ///< 0 is 1 BC.
  int month = 1;
  int day = 1;
};

// Both directions count from 1 March of the year 0, so that a leap day ends its year.
constexpr std::int64_t gregorian_epoch = 719'468;
constexpr std::int64_t julian_epoch = 719'470;

constexpr CivilDate date_of(std::int64_t day) {
  std::int64_t year = 0;
  std::uint32_t day_of_year = 0;
  if (day >= first_gregorian_day) [[likely]] {
    const auto quarters = static_cast<std::uint64_t>(4 * (day + gregorian_epoch) + 3);
    const auto in_century = static_cast<std::uint32_t>(quarters % 146'097) | 3U;
    year = static_cast<std::int64_t>(quarters / 146'097 * 100 + in_century / 1461);
    day_of_year = in_century % 1461 / 4;
  } else {
    const std::int64_t quarters = 4 * (day + julian_epoch) + 3;
    year = floor_divide(quarters, 1461);
    day_of_year = static_cast<std::uint32_t>(floor_modulo(quarters, 1461) / 4);
  }
  const std::uint32_t month = (5 * day_of_year + 2) / 153;
  const int next_year = static_cast<int>(month >= 10);
  return {static_cast<int>(year) + next_year, static_cast<int>(month) + 3 - 12 * next_year,
          static_cast<int>(day_of_year - (153 * month + 2) / 5 + 1)};
}

/// A month or a day out of range rolls over.
constexpr std::int64_t day_of(std::int64_t year, std::int64_t month, std::int64_t day_of_month) {
  const std::int64_t months = year * 12 + month - 3;
  const std::int64_t years = floor_divide(months, 12);
  const auto in_year = static_cast<std::uint32_t>(months - years * 12);
  const std::int64_t days = years * 365 + (years >> 2) + (153 * in_year + 2) / 5 + day_of_month - 1;
  const std::int64_t centuries = years / 100;
  const std::int64_t gregorian = days - centuries + (centuries >> 2) - gregorian_epoch;
  return gregorian >= first_gregorian_day ? gregorian : days - julian_epoch;
}

/// 0 is Sunday.
constexpr int weekday_of(std::int64_t day) { return static_cast<int>(floor_modulo(day + 4, 7)); }
constexpr int day_of_year(std::int64_t day) { return static_cast<int>(day - day_of(date_of(day).year, 1, 1)) + 1; }

/// How weeks are counted. The default is the rule of the United States.
struct WeekRule {
  struct Week {
    int year = 0;
    int number = 0;
  };

  int first_weekday = 0;
  int days_in_first_week = 1;

  /// The day on which week 1 starts, of the month or year that starts on `first_day`.
  constexpr std::int64_t first_week(std::int64_t first_day) const {
    const int before = days_into_week(weekday_of(first_day));
    return first_day - before + (7 - before < days_in_first_week ? 7 : 0);
  }
  constexpr int days_into_week(int weekday) const { return (weekday - first_weekday + 7) % 7; }

  constexpr Week week_of(std::int64_t day) const {
    int year = date_of(day).year + 1;
    while (day < first_week(day_of(year, 1, 1))) --year;
    return {year, static_cast<int>((day - first_week(day_of(year, 1, 1))) / 7) + 1};
  }
  constexpr int week_of_month(std::int64_t day) const {
    const CivilDate date = date_of(day);
    return static_cast<int>(floor_divide(day - first_week(day_of(date.year, date.month, 1)), 7)) + 1;
  }
};

constexpr WeekRule iso_weeks{1, 4};

}  // namespace samovar::engine
