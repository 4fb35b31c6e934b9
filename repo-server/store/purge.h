#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/caller.h"
#include "repo-server/store/versions.h"

namespace samovar::store {

struct PurgeRequest {
  meta::Path path;
  /// With it, the content that the artifact had then. Without, every deleted artifact that was last at or below the
  /// path, with all its versions.
  std::optional<Revision> revision;
  std::string reason;
  bool dry_run = false;
};

struct Purged {
  std::vector<Version> versions;
  std::vector<Version> copies;  ///< Other versions with the same bytes, which therefore stay.
  bool scrubbed = true;         ///< False if a long read keeps the bytes in SQLite's log for now.
};

/// Takes versions out of every revision, and deletes their bytes, secrets and derived rows. An artifact's newest
/// version is never purged. Takes `admin` on the root. Throws a Refusal or Forbidden.
Purged purge(Repository& repository, const Caller& caller, const PurgeRequest& request);

}  // namespace samovar::store
