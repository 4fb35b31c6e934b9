#pragma once

#include <stop_token>
#include <thread>

#include "engine/runtime/log.h"

namespace samovar::cli {

/// While it lives, SIGTERM and SIGINT ask for a stop; the same signal again ends the process. One at a time.
class StopSignals {
 public:
  explicit StopSignals(const engine::Log& log);
  ~StopSignals();

  std::stop_token token() const { return stop_.get_token(); }
  /// The signal's number, or 0.
  static int received();

 private:
  std::stop_source stop_;
  std::jthread watcher_;
};

}  // namespace samovar::cli
