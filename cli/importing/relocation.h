#pragma once

#include <set>
#include <string>

#include "meta/path.h"

namespace samovar::cli {

/// Keeps calls working when the root of a Kettle repository becomes a directory here.
struct Relocation {
  /// The document that was at `path`, with `destination` before each callee that it names from the root. What it calls
  /// by a number and a name, it calls by the name. A file that is no such document is returned as it is.
  std::string apply(std::string bytes, const meta::Path& path) const;

  meta::Path destination;
  std::set<meta::Path> contents;  ///< As Kettle has them.
  /// If not, as in an export of one directory, a callee that is not among the contents stays where it is.
  bool is_whole_repository = false;
};

}  // namespace samovar::cli
