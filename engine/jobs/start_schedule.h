#pragma once

#include <chrono>
#include <ctime>

namespace samovar::engine {

/// When a job's START lets it begin, in local time.
struct StartSchedule {
  enum class Every { none, interval, day, week, month };

  std::chrono::seconds wait_from(std::time_t now) const;

  Every every = Every::none;
  int interval_seconds = 0;
  int interval_minutes = 0;
  int hour = 0;
  int minute = 0;
  int week_day = 0;   ///< 0 is Sunday.
  int month_day = 0;  ///< A month that lacks the day uses its last.
};

}  // namespace samovar::engine
