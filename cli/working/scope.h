#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/client/client.h"
#include "cli/working/folder.h"

namespace samovar::cli {

/// What a working folder of a directory holds at one revision.
struct Scope {
  /// `query` has the directory's `path`, and may have a `revision`.
  Scope(Client& client, Client::Query query);

  /// Throws UserError if two artifacts would have one name.
  void refuse_clashes() const;
  const Version* find(const meta::Path& path) const;

  std::int64_t revision = 0;
  meta::Path directory;
  std::map<meta::Path, Version> files;
  std::set<std::string> directories;
  /// All that is in the directory, including what a working folder ignores.
  std::set<meta::Path> paths;
};

Version version_of_entry(const Json& entry);

/// Stores the version's bytes in the folder, unless they are there.
void fetch(Client& client, const WorkingFolder& folder, const Version& version);

}  // namespace samovar::cli
