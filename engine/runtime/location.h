#pragma once

#include <string>
#include <string_view>

#include "meta/path.h"

namespace samovar::engine {

class Variables;

/// Where a file name in a setting points: at this machine, or into the repository that the run reads.
struct Location {
  /// Reads a name after its variables are replaced: a plain path, with slashes or backslashes and relative to the
  /// working folder, or a `file:` or `repo:` URL. Throws UserError for an empty name or any other scheme.
  static Location parse(std::string_view name);
  /// For a name that a document or a row holds, which the run's path map may send elsewhere.
  static Location parse(std::string_view name, const Variables& variables);
  static Location of(const meta::Path& path) { return {path.text(), true}; }

  /// `file:///data/in` or `repo:///sales`: what the `Internal.….Directory` variables and result files hold. The scheme
  /// is what keeps a repository's `/sales` from ever meaning this machine's.
  std::string url() const;
  /// For messages: the path, with its scheme if it is in the repository.
  std::string shown() const { return in_repository ? url() : path; }
  Location parent() const;

  std::string path;  ///< Absolute, without `.` and `..`.
  bool in_repository = false;
};

}  // namespace samovar::engine
