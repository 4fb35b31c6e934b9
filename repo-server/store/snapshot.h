#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "repo-server/store/caller.h"
#include "repo-server/store/versions.h"

namespace samovar::store {

/// A commit, in the history of a path.
struct HistoryEntry {
  Revision revision = 0;
  std::string author;
  std::int64_t time = 0;
  std::string message;
  std::optional<Version> version;  ///< Empty in the history of a directory.
};

/// One revision of the tree, as one caller may see it. It holds no lock and no connection: a revision never changes.
/// Methods throw Forbidden without the right, and a Refusal for what is not there. A directory on the way to one that
/// the caller can read is found and listed too, with only what lies on that way. Each read of secrets is audited.
class Snapshot {
 public:
  struct File {
    Version version;
    std::string bytes;
  };

  /// Without a revision, the newest. The repository and the caller must outlast the snapshot.
  Snapshot(Repository& repository, const Caller& caller, std::optional<Revision> revision = std::nullopt);

  Revision revision() const { return revision_; }

  Version find(const meta::Path& path) const;
  std::vector<Version> list(const meta::Path& directory, const Range& range) const;
  File read(const meta::Path& path, bool with_secrets) const;

  /// Visits `top` and all below it, in the order of a recursive listing and in bounded memory.
  void walk(const Version& top, bool with_secrets, const std::function<void(const File&)>& visit) const;

  /// What was at or below `path` and is deleted now, each as the version that deleted it.
  std::vector<Version> deletions(const meta::Path& path) const;

  /// Newest first, from the revisions before `before`. An artifact is followed through its moves.
  std::vector<HistoryEntry> history(const meta::Path& path, Revision before, std::int64_t limit) const;

 private:
  std::vector<File> read_all(std::span<const Version> versions, bool with_secrets) const;

  Repository& repository_;
  const Caller& caller_;
  Revision revision_;
  auth::Access access_;
};

}  // namespace samovar::store
