#pragma once

#include <vector>

#include "engine/runtime/call.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/session.h"

namespace samovar::engine {

/// Runs to the end. Every failure is logged and counted in the result; none is thrown.
Result run_job(Session& session, Call call);

/// What would stop a job before its first entry.
std::vector<Problem> check_job(const meta::Document& document);

}  // namespace samovar::engine
