#pragma once

#include <array>
#include <bitset>
#include <string_view>

#include "engine/value/time_zone.h"

namespace samovar::runs {

/// The five fields of a crontab line, on the clock of one zone. Times are seconds since 1970.
///
/// When the clock changes, a line that names its hours fires once for each of its times: at the end of a gap for those
/// in it, and the first time round in an hour that is repeated. One whose hour starts with `*` goes by real time.
class Cron {
 public:
  /// Throws UserError for a line or zone that makes no sense.
  Cron(std::string_view line, std::string_view zone);

  /// Throws UserError if there is no such time.
  std::int64_t next_after(std::int64_t time) const;

 private:
  bool has_day(std::int64_t local) const;
  bool has_minute(std::int64_t local) const;
  bool fires_at(std::int64_t time) const;

  engine::TimeZone zone_;
  std::array<std::bitset<60>, 5> fields_;
  std::array<bool, 5> is_any_{};
};

}  // namespace samovar::runs
