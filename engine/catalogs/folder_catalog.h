#pragma once

#include <string>

#include "meta/catalog.h"

namespace samovar::engine {

/// A Kettle file repository. Hidden names and Kettle's `repository.log` are not listed.
class FolderCatalog : public meta::Catalog {
 public:
  /// Throws UserError unless `folder` is one.
  explicit FolderCatalog(std::string folder);

  std::optional<std::vector<Entry>> list(const meta::Path& directory) const override;
  std::optional<Artifact> read(const meta::Path& path) const override;

 private:
  /// `path` as the disk spells it.
  std::optional<meta::Path> find(const meta::Path& path) const;
  std::vector<Entry> entries_of(const meta::Path& directory) const;

  std::string folder_;
};

}  // namespace samovar::engine
