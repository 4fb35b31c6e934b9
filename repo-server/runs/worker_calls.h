#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repo-server/runs/queue.h"
#include "repo-server/store/accounts.h"
#include "repo-server/store/run_files.h"

namespace samovar::runs {

/// What has happened since a worker's last report.
struct Report {
  struct Outcome {
    std::int64_t exit_status = 0;
    std::int64_t errors = 0;
    bool stopped = false;
    std::string resume_state;  ///< In the worker's own form.
  };

  std::int64_t number = 0;  ///< From 1. One that is sent again counts once.
  std::string log;
  std::vector<EntryRecord> entries;
  std::vector<StepRecord> steps;
  std::optional<Outcome> outcome;
  std::optional<std::vector<EntryRecord>> running_entries;  ///< If they have changed.
  std::int64_t rows = 0;
  std::string answer;   ///< A probe's, as a JSON object.
  bool pauses = false;  ///< The probe waits with that answer.
};

/// One request of a worker, and all that its token allows. Methods throw a Refusal or Forbidden.
class WorkerCall {
 public:
  WorkerCall(Queue& queue, store::Accounts& accounts, std::string_view token);

  const Run& run() const { return run_; }

  struct Order {
    store::RunStart start;
    std::vector<Input> inputs;
  };
  /// Works once, which is what keeps a run from running twice.
  Order begin();

  enum class Reading {
    to_use,
    as_stored,  ///< A step reads a document as a file, and so has no need of its passwords.
    for_plan,   ///< A probe loads a sub-transformation.
  };
  /// With the rights of the run's user. What is read goes on the run's record.
  store::Snapshot::File read(const meta::Path& path, Reading reading);
  store::Caller caller() const;

  void report(const Report& report);

 private:
  /// Throws unless the token is still the run's, and the run is in that state.
  void lock(Connection& sql, std::string_view expected);
  void require_state(std::string_view expected) const;
  /// False for a report that has been recorded before.
  bool record(Connection& sql, const Report& report);

  Queue& queue_;
  store::Accounts& accounts_;
  std::string token_hash_;
  Run run_;
};

}  // namespace samovar::runs
