#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/steps/spreadsheets/sheet_writer.h"
#include "engine/steps/spreadsheets/xml_cursor.h"

namespace samovar::engine::sheets {

/// The styles part of an xlsx file. Additions go after what is there, so old cells keep their styles.
class XlsxStyles {
 public:
  /// With no part, it starts with the least that Excel accepts.
  explicit XlsxStyles(std::optional<XmlNode> part);

  std::uint32_t style_for(const Look& look);
  std::uint32_t with_format(std::uint32_t style, const std::string& format);
  const XmlNode& part() const { return part_; }

 private:
  XmlNode part_;
};

}  // namespace samovar::engine::sheets
