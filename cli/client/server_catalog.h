#pragma once

#include <chrono>
#include <memory>

#include "cli/client/json.h"
#include "cli/repository/access.h"
#include "engine/runtime/release_catalog.h"

namespace samovar::cli {

/// What a run asks a server for.
struct ReleaseChoice {
  meta::Path path;       ///< What is to run, or the directory of interest. A tag is looked for from here up.
  std::string revision;  ///< A number or a tag. Empty for the environment's tag, or else the newest.
  bool only_looks = false;
};

/// From the API's `RunStart`.
engine::ReleaseCatalog::Release release_of(const Json& start);

/// What a run's token can read. It waits that long for a server that is away. `for_plan` is for a probe's
/// sub-transformations.
std::unique_ptr<engine::ReleaseCatalog> open_worker_catalog(const Access& access,
                                                            engine::ReleaseCatalog::Release release,
                                                            std::chrono::seconds patience, bool for_plan = false);

}  // namespace samovar::cli

/// Logs in, and returns a new catalog of one revision, which it goes on reading whatever is committed.
/// Throws UserError. pan and kitchen find this with dlsym, so that a run from files never loads Poco or OpenSSL.
extern "C" samovar::engine::ReleaseCatalog* samovar_open_server_catalog(const samovar::cli::Access& access,
                                                                        const samovar::cli::ReleaseChoice& choice);
