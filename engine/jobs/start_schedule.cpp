#include "engine/jobs/start_schedule.h"

#include <algorithm>

namespace samovar::engine {

std::chrono::seconds StartSchedule::wait_from(std::time_t now) const {
  using namespace std::chrono;
  if (every == Every::none) return {};
  if (every == Every::interval) return minutes(interval_minutes) + seconds(interval_seconds);

  std::tm today{};
  localtime_r(&now, &today);
  const sys_days first = year(today.tm_year + 1900) / (today.tm_mon + 1) / today.tm_mday;
  for (sys_days each = first;; each += days(1)) {
    const year_month_day date(each);
    const auto last_day = static_cast<int>(static_cast<unsigned>((date.year() / date.month() / last).day()));
    if (every == Every::week && weekday(each) != Sunday + days(week_day)) continue;
    if (every == Every::month && date.day() != day(std::clamp(month_day, 1, last_day))) continue;
    std::tm due{.tm_min = std::clamp(minute, 0, 59),
                .tm_hour = std::clamp(hour, 0, 24),
                .tm_mday = today.tm_mday + static_cast<int>((each - first).count()),
                .tm_mon = today.tm_mon,
                .tm_year = today.tm_year,
                .tm_isdst = -1};
    if (const std::time_t time = std::mktime(&due); time > now) return seconds(time - now);
  }
}

}  // namespace samovar::engine
