#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/result.h"

namespace samovar::engine {

/// The way that a job has come, with that of the jobs that it has called, for the MAIL entry to tell. It keeps the last
/// 5,000 marks. Thread-safe.
class JobTrail {
 public:
  struct Outcome {
    std::int64_t entry_number = 0;
    std::int64_t errors = 0;
    std::int64_t exit_status = 0;
    bool success = false;
  };

  /// The start or end of an entry; with no entry, the start of a job.
  struct Mark {
    std::size_t depth = 0;  ///< Of calls, from the job whose trail this is.
    std::string job;
    std::string entry;
    std::string_view reason;  ///< Why it starts: a string literal.
    std::optional<Outcome> outcome;
    std::chrono::system_clock::time_point time;
  };

  /// `callers` may be null, and otherwise must outlive this.
  JobTrail(std::string job, JobTrail* callers) : job_(std::move(job)), callers_(callers) { add({}); }

  void entry_starts(std::string_view entry, std::string_view reason) {
    add({.entry = std::string(entry), .reason = reason});
  }
  void entry_ends(std::string_view entry, const Result& result) {
    add({.entry = std::string(entry),
         .outcome = Outcome{result.entry_number, result.errors, result.exit_status, result.success}});
  }

  std::vector<Mark> marks() const {
    const std::scoped_lock lock(mutex_);
    return {marks_.begin(), marks_.end()};
  }

 private:
  void add(Mark mark) {
    constexpr std::size_t max_marks = 5000;
    mark.job = job_;
    mark.time = std::chrono::system_clock::now();
    for (JobTrail* trail = this; trail != nullptr; trail = trail->callers_, ++mark.depth) {
      const std::scoped_lock lock(trail->mutex_);
      if (trail->marks_.size() == max_marks) trail->marks_.pop_front();
      trail->marks_.push_back(mark);
    }
  }

  std::string job_;
  JobTrail* callers_;
  mutable std::mutex mutex_;
  std::deque<Mark> marks_;
};

}  // namespace samovar::engine
