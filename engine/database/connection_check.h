#pragma once

#include <vector>

#include "engine/runtime/call.h"

namespace samovar::engine {

/// Where a transformation or job would use a kind of connection that Samovar lacks. It opens none.
std::vector<Problem> check_connections(Scope& scope);

}  // namespace samovar::engine
