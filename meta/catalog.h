#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meta/path.h"

namespace samovar::meta {

/// A read-only tree of artifacts: a Kettle file repository, or one revision of a Samovar repository.
/// Thread-safe. Paths match by key. "Not there" is an empty result; any other failure throws.
class Catalog {
 public:
  struct Entry {
    Path path;
    bool is_directory = false;
  };

  struct Artifact {
    Path path;  ///< As the catalog spells it.
    std::string bytes;
  };

  virtual ~Catalog() = default;

  /// What the directory itself holds, in key order.
  virtual std::optional<std::vector<Entry>> list(const Path& directory) const = 0;

  /// The artifact as a run needs it: with its secrets.
  virtual std::optional<Artifact> read(const Path& path) const = 0;
};

}  // namespace samovar::meta
