#pragma once

#include <string>
#include <vector>

#include "meta/catalog.h"
#include "meta/xml.h"

namespace samovar::cli {

/// Builds the one XML file in which Kettle exports and imports transformations and jobs.
class ExportFile {
 public:
  /// Gives the document the name and directory of its path, and has it call by name what it called by id.
  /// Returns false for a kind of artifact that the format has no place for. Throws UserError if it is malformed.
  bool add(const meta::Catalog::Artifact& artifact);

  std::string bytes() const;

 private:
  std::string transformations_;
  std::string jobs_;
};

/// The edits that set the texts of tags in an element, adding those that are absent.
std::vector<meta::Edit> set_texts(const meta::Element& parent,
                                  const std::vector<std::pair<std::string_view, std::string>>& texts);

}  // namespace samovar::cli
