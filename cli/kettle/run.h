#pragma once

#include "cli/kettle/console.h"
#include "cli/kettle/options.h"

namespace samovar::cli {

/// Runs what has been loaded, between Kettle's opening and closing log lines. Returns the exit code.
int run_to_end(const Tool& tool, const Options& options, engine::Scope& scope, const meta::Catalog* repository,
               Console& console, const engine::Log& log);

}  // namespace samovar::cli
