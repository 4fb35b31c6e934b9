#pragma once

#include <memory>
#include <optional>
#include <thread>

#include "engine/database/date_range.h"
#include "engine/runtime/call.h"
#include "meta/document.h"

namespace samovar::engine {

class Session;
struct Plan;

/// What Kettle's log tables record of one run of a transformation or job. It costs next to nothing if there are none.
/// It throws nothing: a table that cannot be written is reported in the log.
class LoggedRun {
 public:
  /// What Get system info can ask for.
  struct Facts {
    std::int64_t batch_id = 0;
    DateRange range;
    std::int64_t job_batch_id = 0;
    std::optional<DateRange> job_range;  ///< Of the outermost job.
  };

  /// Has the call's log also go to the tables, if they want it.
  LoggedRun(Session& session, Call& call);
  ~LoggedRun();

  /// Writes the first row, and those of the plan's sub-transformations. False if the run must not start.
  bool begin(const Plan* plan = nullptr);
  const Facts& facts() const;

  /// Writes at the tables' intervals, for as long as the threads live. A job has no `steps`.
  [[nodiscard]] std::vector<std::jthread> watch(const ProgressBoard::Source& steps = {});

  /// On the thread that runs the entry.
  void entry_begins(const meta::Node& entry);
  void entry_ends(const meta::Node& entry, const Result& result);

  /// The run's own connections must be closed by now. If a table fails, `KETTLE_FAIL_ON_LOGGING_ERROR` says whether
  /// that is an error in the result.
  void end(Result& result, bool was_stopped);

 private:
  class Record;

  LoggedRun(Session& session, Call& call, Scope& scope);

  Session& session_;
  Call& call_;
  std::unique_ptr<Record> record_;
  std::vector<std::unique_ptr<LoggedRun>> inlays_;
};

}  // namespace samovar::engine
