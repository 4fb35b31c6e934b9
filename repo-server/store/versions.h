#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/repository.h"

/// Finds versions in the tree of any revision, in time that does not grow with the repository. Checks no rights.
namespace samovar::store {

constexpr std::string_view directory_kind = "directory";

/// For a column in which null stands for no id.
inline Value or_null(Id id) { return id != 0 ? Value(id) : Value(nullptr); }

/// One state of an artifact or directory.
struct Version {
  /// What a query must select, from `sv_version v` and `sv_revision r`, to be read here.
  static constexpr std::string_view columns =
      "v.id, v.artifact_id, v.number, v.revision, v.action, v.kind, v.path, v.moved_from, v.blob_id, v.size, "
      "v.secrets_id, r.author, r.committed_at, v.bindings_id";
  static constexpr std::size_t column_count = 14;
  static Version from(const Row& row);

  bool is_directory() const { return kind == directory_kind; }
  bool is_gone() const { return action == "deleted" || action == "purged"; }
  bool is(meta::Kind wanted) const { return kind == meta::name_of(wanted); }

  Id id = 0;
  Id artifact = 0;
  std::int64_t number = 0;
  Revision revision = 0;
  std::string action;  ///< added, changed, moved, deleted or restored.
  std::string kind;    ///< directory_kind, or the name of a meta::Kind.
  std::string path;
  std::string moved_from;
  Id blob = 0;
  std::int64_t size = 0;
  Id secrets = 0;
  std::string author;
  std::int64_t time = 0;  ///< Seconds since 1970.
  Id bindings = 0;
};

std::optional<Version> find_version(Connection& sql, const meta::Path& path, Revision revision);

struct Range {
  bool recursive = false;
  std::string after;  ///< A path's key.
  std::int64_t limit = forever;
};

/// What `directory` holds, in the order of the paths' keys.
std::vector<Version> list_versions(Connection& sql, const meta::Path& directory, Revision revision, const Range& range);

/// The newest version of an artifact up to a revision, which may be its deletion. It must have one.
Version last_version(Connection& sql, Id artifact, Revision revision = forever);

/// The deletions at or below `path` that nothing has undone, by path and then the latest first.
std::vector<Version> list_deletions(Connection& sql, const meta::Path& path);

/// The versions that one commit made, in the order in which it reported them.
std::vector<Version> versions_made_in(Connection& sql, Revision revision);

}  // namespace samovar::store
