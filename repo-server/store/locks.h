#pragma once

#include <string>
#include <vector>

#include "repo-server/store/caller.h"
#include "repo-server/store/draft.h"
#include "repo-server/store/refusal.h"

/// A lock keeps all but its owner from changing an artifact, or anything in a directory. It follows a move, and lasts
/// until it is given up, broken, or deleted with what it locks. Functions throw a Refusal or Forbidden.
namespace samovar::store {

struct Lock {
  Id artifact = 0;
  meta::Path path;
  Id owner_id = 0;
  std::string owner;
  std::string note;
  std::int64_t time = 0;
};

/// Those at, below or above `path` that the caller can read.
std::vector<Lock> list_locks(Repository& repository, const Caller& caller, const meta::Path& path);

Lock lock(Repository& repository, const Caller& caller, const meta::Path& path, const std::string& note);
/// `breaks` is for an admin, to remove another user's.
Lock unlock(Repository& repository, const Caller& caller, const meta::Path& path, bool breaks);

/// For a commit that changes `items`: returns a fault for each lock in its way, and removes the caller's own locks on
/// what it deletes.
std::vector<Problem> enforce_locks(Connection& sql, const Caller& caller, Draft& draft,
                                   std::span<const Draft::Item* const> items);

}  // namespace samovar::store
