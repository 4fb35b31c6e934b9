#pragma once

#include <vector>

#include "engine/runtime/call.h"
#include "meta/catalog.h"

namespace samovar::engine {

/// Where a transformation or job would use a connection that is missing, or of a kind that Samovar lacks. It opens
/// none. `repository` may be null.
std::vector<Problem> check_connections(Scope& scope, const meta::Catalog* repository);

}  // namespace samovar::engine
