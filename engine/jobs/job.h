#pragma once

#include <string>
#include <vector>

#include "engine/runtime/call.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"

namespace samovar::engine {

/// An entry that a job did not get past, with all that it was given.
struct ResumePoint {
  std::string entry;
  int box = 0;
  Variables::Map variables;
  Result previous;
};

/// Runs to the end. Every failure is logged and counted in the result; none is thrown.
/// If `resume_points` has any, the job starts from each in turn, and not from START. They are then replaced by those of
/// this run: for each branch that failed or was stopped, the entry that caused that. Only a point that the job does not
/// have is thrown, as a UserError.
Result run_job(Session& session, Call call, std::vector<ResumePoint>* resume_points = nullptr);

}  // namespace samovar::engine
