#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/jobs/job.h"
#include "meta/text.h"

namespace samovar::engine {

/// The entry to go back to if one branch of a job ends badly.
struct Blame {
  /// The last entry that was false takes the blame, unless it only reports another's failure: an Abort, or the entry
  /// that a failure led to. `before` is what it was given.
  void note(const meta::Node& entry, bool success, ResumePoint before) {
    const bool only_reports = follows_failure || meta::equal_ignoring_ascii_case(entry.type, "ABORT");
    if (!success && !(point && only_reports)) point = std::make_shared<ResumePoint>(std::move(before));
    follows_failure = !success;
  }

  std::shared_ptr<const ResumePoint> point;
  bool follows_failure = false;
};

/// The points that a job's branches leave. Thread-safe.
class ResumePoints {
 public:
  void add(ResumePoint point) {
    const std::scoped_lock lock(mutex_);
    if (++count_ <= most) points_.push_back(std::move(point));
  }

  /// None if there are too many, since to resume from only some would pass over work.
  std::vector<ResumePoint> take() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(count_, 0) > most) points_.clear();
    return std::exchange(points_, {});
  }

 private:
  static constexpr std::size_t most = 1000;

  std::mutex mutex_;
  std::vector<ResumePoint> points_;
  std::size_t count_ = 0;
};

}  // namespace samovar::engine
