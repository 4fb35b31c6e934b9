#pragma once

#include <stop_token>
#include <vector>

#include "engine/jobs/scope.h"
#include "engine/runtime/transformation.h"

namespace samovar::engine {

/// One run of the job or transformation that `scope` is of.
struct Call {
  Scope& scope;
  Log log;
  std::stop_token stop;
  /// The rows and files that the entries before have left.
  Result previous;
  bool safe_mode = false;
};

/// Runs to the end. Every failure is logged and counted in the result; none is thrown.
Result run_job(Session& session, const Call& call);

/// The same for a transformation. As with a job, the result holds the previous files with the new ones, and the
/// previous rows unless it made any.
Result run_transformation(Session& session, const Call& call);

/// What would stop a job before its first entry.
std::vector<Problem> check_job(const meta::Document& document);

}  // namespace samovar::engine
