#pragma once

#include <optional>
#include <span>
#include <vector>

#include "repo-server/store/caller.h"
#include "repo-server/store/versions.h"

/// Listings, and the table that spares most of them a search for each entry's version and author.
namespace samovar::store {

/// Its versions tell of no action, and of no content but its size.
struct Listing {
  Revision revision = 0;
  Version top;
  std::vector<Version> entries;
};

/// What is at `path` and what it holds, as a Snapshot would find and list them.
Listing list_directory(Repository& repository, const Caller& caller, std::optional<Revision> revision,
                       const meta::Path& path, const Range& range);

/// For the versions of a commit, once they have been saved.
void update_listings(Connection& sql, Revision revision, std::span<const Version> versions);

}  // namespace samovar::store
