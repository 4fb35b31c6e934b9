#pragma once

#include "cli/repository/access.h"
#include "engine/catalogs/release_catalog.h"

namespace samovar::cli {

/// What a run asks a server for.
struct ReleaseChoice {
  meta::Path path;       ///< What is to run, or the directory of interest. A tag is looked for from here up.
  std::string revision;  ///< A number or a tag. Empty for the environment's tag, or else the newest.
  bool only_looks = false;
};

}  // namespace samovar::cli

/// Logs in, and returns a new catalog of one revision, which it goes on reading whatever is committed.
/// Throws UserError. pan and kitchen find this with dlsym, so that a run from files never loads Poco or OpenSSL.
extern "C" samovar::engine::ReleaseCatalog* samovar_open_server_catalog(const samovar::cli::Access& access,
                                                                        const samovar::cli::ReleaseChoice& choice);
