#pragma once

#include <string>
#include <string_view>

#include "cli/working/folder.h"
#include "meta/diff/diff.h"
#include "meta/document.h"

namespace samovar::cli {

/// A document as Spoon saves it in a file repository: named after its file, and with a copy of each connection, slave
/// server and schema at the root.
class SpoonFile {
 public:
  /// Throws UserError if it is malformed.
  SpoonFile(const WorkingFolder& folder, const std::string& name, std::string_view bytes)
      : folder_(folder), document_(bytes, name) {}

  /// Whether saving alone explains a change that led to this file.
  bool comes_from_saving(const meta::Change& change) const;

  /// The bytes, without the placeholders that came with those copies and that `base` lacks. They stand for secrets of
  /// other artifacts.
  std::string without_borrowed_placeholders(std::string_view base) const;

 private:
  std::vector<const meta::Element*> copies_of(meta::Kind kind) const;
  std::string original_of(meta::Kind kind, std::string_view name) const;

  const WorkingFolder& folder_;
  meta::Document document_;
};

}  // namespace samovar::cli
