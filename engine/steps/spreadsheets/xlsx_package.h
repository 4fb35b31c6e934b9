#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/archives.h"
#include "engine/steps/spreadsheets/xml_cursor.h"

namespace samovar::engine::sheets {

/// An xlsx file (ECMA-376): a zip file of parts, which name each other in lists of relationships.
class XlsxPackage {
 public:
  /// With no bytes, it is a workbook without sheets.
  XlsxPackage(const std::shared_ptr<const ByteStore>& bytes, const std::string& name);

  std::vector<std::string> parts() const;
  bool has(std::string_view part) const;
  std::unique_ptr<ByteSource> bytes(const std::string& part) const;
  XmlCursor open(const std::string& part) const { return {bytes(part), part}; }
  XmlNode tree(const std::string& part) const { return open(part).take_tree(); }

  /// The part that lists the relationships of `part`.
  static std::string relations_of(std::string_view part);
  /// The workbook's part of a type such as `styles`. Empty if it has none.
  std::string part_of_type(std::string_view type) const;

  std::string workbook_part;
  XmlNode workbook;
  XmlNode relations;  ///< The workbook's.
  /// What the types of relationships start with, which differs in the Strict flavour of the format.
  std::string relations_namespace;
  std::vector<std::string> sheet_parts;

 private:
  std::string resolve(std::string_view from, std::string_view target) const;

  std::optional<ZipArchive> zip_;
  std::map<std::string, std::size_t> members_;  ///< By their names in small letters.
};

/// An attribute that is a count or an index: 0 if it is missing, and a BadFile if it is something else.
std::uint32_t index_in(std::string_view attribute);
inline bool is_true(std::string_view attribute) { return attribute == "1" || attribute == "true"; }

/// A row or cell with no `r` attribute follows the one before: `next` is that place, and is moved on.
std::uint32_t place_row(std::string_view reference, std::uint32_t& next);
std::uint32_t place_cell(std::string_view reference, std::uint32_t& next);

/// What XML cannot hold is spelt `_x000D_` in the text of cells.
std::string with_escapes(std::string_view text);
std::string without_escapes(std::string text);

}  // namespace samovar::engine::sheets
