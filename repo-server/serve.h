#pragma once

#include "repo-server/invocation.h"

namespace samovar {

/// Serves the repository and runs what is queued, until SIGTERM or SIGINT.
void serve(const Invocation& invocation);

}  // namespace samovar
