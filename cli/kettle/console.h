#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/runtime/log.h"
#include "engine/runtime/progress.h"

namespace samovar::cli {

/// Writes errors to standard error and other log lines to standard output, above a status that redraws itself.
class Console : public engine::LogSink {
 public:
  void write(engine::LogLevel level, std::string_view lines) override;

  /// Replaces the status. Only for a terminal.
  void show_status(const std::vector<std::string>& lines);

 private:
  void erase_status() const;

  std::mutex mutex_;
  std::string status_;
  std::size_t status_lines_ = 0;
};

/// While it lives, and once a run has taken a second, keeps each step's counters on the console.
/// Does nothing unless standard error is a terminal that this process has to itself.
class LiveProgress {
 public:
  LiveProgress(Console& console, const engine::ProgressBoard& board);

 private:
  std::jthread thread_;
};

}  // namespace samovar::cli
