#pragma once

#include <optional>
#include <string>
#include <vector>

#include "repo-server/store/caller.h"

namespace samovar::store {

/// Something that artifacts can use.
struct Thing {
  enum class Kind { artifact, connection, table, file, variable };

  Kind kind = Kind::artifact;
  std::string name;  ///< For an artifact, its path.
};

struct UsesRequest {
  Thing thing;
  /// Instead of all its users: those that read it, what they write and call, who reads that, and so on.
  bool downstream = false;
  std::optional<Revision> revision;
  std::int64_t limit = 0;
};

/// An edge of the graph, between an artifact and a thing.
struct Use {
  std::string path;
  std::string node;
  std::string role;
  std::string target;      ///< As the artifact writes it.
  std::string connection;  ///< For a table.
  std::string thing;       ///< The same for all edges that meet at one thing.
  std::int64_t depth = 1;
};

struct Uses {
  Revision revision = 0;
  std::vector<Use> uses;
  bool truncated = false;
};

/// Among what the caller can read, nearest first. docs/search.md says which names match. Throws a Refusal or Forbidden.
Uses find_uses(Repository& repository, const Caller& caller, const UsesRequest& request);

}  // namespace samovar::store
