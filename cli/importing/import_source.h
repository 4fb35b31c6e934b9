#pragma once

#include <functional>
#include <string>
#include <vector>

#include "meta/path.h"

namespace samovar::cli {

/// What an import takes from a file, a folder, one of Kettle's export files or `kettle:NAME`.
struct ImportSource {
  struct Item {
    meta::Path path;
    std::string origin;                 ///< What to call it in messages.
    std::function<std::string()> read;  ///< Empty for a directory. A file is read only as it is sent.
    bool yields = false;                ///< To what is at its path already.
  };

  /// Throws UserError if there is no such source.
  ImportSource(const std::string& source, const meta::Path& destination);

  std::vector<Item> items;
  /// Whether Kettle would run the documents with the connections at its root, whatever copies they hold.
  bool is_kettle_repository = false;
  /// Each names a file and says why. What is left out is not the project's; what is invalid is, and cannot be taken.
  std::vector<std::string> left_out;
  std::vector<std::string> invalid;
};

}  // namespace samovar::cli
