#pragma once

#include <string>
#include <utility>
#include <vector>

#include "repo-server/store/commit.h"
#include "repo-server/store/snapshot.h"
#include "tests/support/scratch.h"

namespace samovar::store {

/// "sqlite" or, under tests/support/databases.py, "postgresql" and "mysql".
std::vector<std::string> database_kinds();

struct EmptyDatabase {
  explicit EmptyDatabase(const std::string& kind);

  tests::Scratch scratch;
  std::string url;
};

using Edit = std::pair<Change, std::string>;
using Lines = std::vector<std::string>;

Edit put(std::string path, const std::string& bytes, std::optional<Revision> base = std::nullopt);
Edit mkdir(std::string path);
Edit move(std::string path, std::string to);
Edit remove(std::string path, bool recursive = false);
Edit restore(std::string path, Revision revision);

/// A new repository, and a caller who has every right until `grants` is changed.
struct Fixture : EmptyDatabase, meta::NodeTypes {
  explicit Fixture(const std::string& kind);

  const meta::NodeType* find(meta::Kind, std::string_view) const override { return nullptr; }

  Caller caller() { return {1, auth::Access("maria", grants), "", repository.head()}; }
  Committed commit(const std::vector<Edit>& edits, Commit::Header header = {"A change"}, Repository* through = nullptr);
  /// The codes of the faults that refuse the commit, joined by spaces.
  std::string faults(const std::vector<Edit>& edits);

  std::string read(std::string_view path, std::optional<Revision> revision = std::nullopt, bool with_secrets = true);
  /// "REVISION ACTION PATH" for an artifact, and only the revision for a directory.
  std::vector<std::string> history(std::string_view path);
  /// The rows, as "a|b;c|d;".
  std::string select(const std::string& sql);

  Repository repository;
  std::vector<auth::Grant> grants{{"/", auth::Rights::of({auth::Right::admin})}};
};

}  // namespace samovar::store
