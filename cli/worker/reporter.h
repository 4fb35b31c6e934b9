#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>

#include "cli/client/client.h"
#include "engine/runtime/log.h"
#include "engine/runtime/progress.h"
#include "engine/runtime/supervisor.h"
#include "meta/password_mask.h"

namespace samovar::cli {

/// A worker's line to the daemon. It sends the log, results and counters as they come, and hears back whether to pause
/// or stop. If no daemon answers for too long, or the run is no longer this worker's, it stops the run. Thread-safe.
class Reporter final : public engine::LogSink, public engine::Supervisor {
 public:
  struct Settings {
    std::chrono::seconds patience;
    std::size_t log_bytes = 0;
    meta::PasswordMask passwords;
    std::chrono::milliseconds between_reports{500};
  };

  Reporter(const Access& access, Settings settings) : client_(access), settings_(std::move(settings)) {}

  /// The board must last until `finish` has returned.
  void start(const engine::ProgressBoard& board);
  std::stop_source& stop() { return stop_; }
  /// Once nothing else calls this: sends what is left, the last of it with the members of `outcome`. False if that did
  /// not reach a daemon.
  bool finish(const Json& outcome);

  /// For a probe: what it has to show for now. Returns when a daemon has it, or the run stops. With `pauses`, the
  /// run is then paused until the daemon says otherwise.
  void post_answer(const Json& answer, bool pauses);

  void write(engine::LogLevel level, std::string_view lines) override;
  void entry_started(const engine::Scope& job, std::string_view entry,
                     std::chrono::system_clock::time_point start) override;
  void entry_finished(const engine::Scope& job, std::string_view entry, const engine::Result& result,
                      std::chrono::system_clock::time_point start) override;
  void transformation_finished(const engine::Result& result) override;
  void wait_while_paused(const std::stop_token& stop) override;

 private:
  using StepName = std::tuple<std::string, std::string, std::string, int>;
  struct StepTotal {
    std::int64_t ordinal = 0;
    engine::StepProgress ended;  ///< Over the executions that have.
    std::string reported;
  };

  void report_regularly(const std::stop_token& done);
  /// Moves what is new into `report`. False if more is left.
  bool fill(Json& report);
  /// Sets `steps` to those that have changed, and `rows`.
  void add_steps(const std::vector<engine::StepProgress>& running, Json& report);
  StepTotal& total_of(const engine::StepProgress& step);
  bool deliver(const Json& report);
  void obey(std::string_view wanted);

  Client client_;
  Settings settings_;
  const engine::ProgressBoard* board_ = nullptr;
  std::stop_source stop_;
  std::int64_t reports_ = 0;
  bool is_cut_off_ = false;

  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable_any woken_;
  std::atomic<bool> is_paused_ = false;
  std::deque<std::string> unsent_log_;
  std::size_t log_bytes_ = 0;
  std::deque<std::string> log_end_;  ///< Of a log that is past its limit.
  std::size_t log_end_bytes_ = 0;
  std::size_t messages_left_out_ = 0;
  std::vector<Json> unsent_entries_;
  std::int64_t entries_ = 0;
  std::vector<Json> running_entries_;
  bool running_entries_changed_ = false;
  std::optional<Json> unsent_answer_;
  std::int64_t delivered_ = 0;  ///< The number of a report.
  std::map<StepName, StepTotal> steps_;

  std::jthread thread_;
};

}  // namespace samovar::cli
