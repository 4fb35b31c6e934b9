#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/caller.h"

/// A tag names a revision of a directory. It belongs to the directory's path, which is what scripts go on asking for
/// when the directory has moved since the release. Functions throw a Refusal or Forbidden.
namespace samovar::store {

struct TagMove {
  Id id = 0;
  std::string name;
  meta::Path directory;
  std::string action;  ///< set, rolled back or removed.
  Revision revision = 0;
  Id back = 0;  ///< The move to which a rollback returns.
  std::string author;
  std::int64_t time = 0;
  std::string message;
};

struct TagRequest {
  enum class Action { set, rollback, remove };

  Action action = Action::set;
  std::string name;
  meta::Path directory;
  std::optional<Revision> revision;  ///< To set. The newest if empty.
  std::string message;
};

/// Refuses what cannot name a tag or an environment. `what` is "a tag" or the like.
void require_release_name(std::string_view what, std::string_view name);

/// The latest move of each tag with this name, on any directory. Checks no rights.
std::vector<TagMove> tags_named(Connection& sql, std::string_view name);

/// `text` is a number, or the name of the nearest such tag at or above `path`.
Revision resolve_revision(Repository& repository, const Caller& caller, const meta::Path& path, std::string_view text);

/// Those at, below or above `path` that the caller can read.
std::vector<TagMove> list_tags(Repository& repository, const Caller& caller, const meta::Path& path);
/// Newest first.
std::vector<TagMove> tag_history(Repository& repository, const Caller& caller, std::string_view name,
                                 const meta::Path& directory);

TagMove move_tag(Repository& repository, const Caller& caller, const TagRequest& request);

}  // namespace samovar::store
