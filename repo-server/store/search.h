#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"
#include "repo-server/store/caller.h"

namespace samovar::store {

struct SearchRequest {
  std::string text;  ///< Found anywhere, in any letter case. A run of blanks matches any other.
  meta::Path directory;
  std::optional<Revision> revision;
  meta::Path after;
  std::int64_t limit = 0;  ///< Of artifacts.
};

struct Match {
  std::string path;
  std::string node;
  std::string setting;    ///< Empty in a plain file, and for a match in the name.
  std::int64_t line = 0;  ///< 0 for a match in the name.
  std::string excerpt;
};

struct SearchPage {
  Revision revision = 0;
  std::vector<Match> matches;
  std::optional<std::string> next;  ///< For `after`, unless this is the last page.
};

/// In the order of the paths, among what the caller can read. It reads only stored bytes, which have no secrets.
/// Throws a Refusal or Forbidden.
SearchPage search(Repository& repository, const Caller& caller, const SearchRequest& request);

}  // namespace samovar::store
