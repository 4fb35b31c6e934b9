#include "engine/steps/spreadsheets/xlsx_styles.h"

#include <algorithm>
#include <array>

#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/xlsx_package.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::uint32_t first_own_format = 164;

constexpr std::string_view blank_part =
    R"(<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">)"
    R"(<fonts count="1"><font><sz val="11"/><name val="Calibri"/><family val="2"/></font></fonts><fills count="2">)"
    R"(<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>)"
    R"(<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>)"
    R"(<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>)"
    R"(<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>)"
    R"(<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>)";

XmlNode parsed(std::string markup) { return XmlCursor(source_of(std::move(markup)), "styles").take_tree(); }

std::uint32_t find_or_add(XmlNode& list, const XmlNode& item) {
  const std::size_t nth = std::ranges::find(list.children, item.markup(), &XmlNode::markup) - list.children.begin();
  if (nth == list.children.size()) list.children.push_back(item);
  list.set("count", std::to_string(list.children.size()));
  return nth;
}

XmlNode font_of(const Look& look) {
  const std::string underline = fmt::format(R"(<u val="{}{}"/>)", (look.underline & 2) != 0 ? "double" : "single",
                                            (look.underline & 0x20) != 0 ? "Accounting" : "");
  const std::string colour = look.colour != 0 ? fmt::format(R"(<color indexed="{}"/>)", look.colour) : "";
  return parsed(fmt::format(R"(<font>{}{}{}<sz val="{}"/>{}<name val="{}"/></font>)", look.bold ? "<b/>" : "",
                            look.italic ? "<i/>" : "", look.underline != 0 ? underline : "", look.size, colour,
                            look.font));
}

}  // namespace

XlsxStyles::XlsxStyles(std::optional<XmlNode> part)
    : part_(part ? *std::move(part) : parsed(std::string(blank_part))) {}

std::uint32_t XlsxStyles::style_for(const Look& look) {
  constexpr std::array alignments{"general", "left", "center", "right", "fill", "justify"};
  const std::uint32_t font = find_or_add(part_.ensure("fonts"), font_of(look));
  const XmlNode solid = parsed(fmt::format(
      R"(<fill><patternFill patternType="solid"><fgColor indexed="{}"/></patternFill></fill>)", look.background));
  const std::uint32_t fill = look.background != 0 ? find_or_add(part_.ensure("fills"), solid) : 0;
  return find_or_add(part_.ensure("cellXfs"),
                     parsed(fmt::format(R"(<xf numFmtId="0" fontId="{}" fillId="{}" borderId="0" xfId="0" )"
                                        R"(applyFont="1" applyFill="1" applyAlignment="1">)"
                                        R"(<alignment horizontal="{}" textRotation="{}"/></xf>)",
                                        font, fill, alignments.at(look.alignment), look.rotation)));
}

std::uint32_t XlsxStyles::with_format(std::uint32_t style, const std::string& format) {
  XmlNode& formats = part_.ensure("numFmts", {"fonts"});
  std::optional<std::uint32_t> id;
  std::uint32_t unused = first_own_format;
  for (const XmlNode& known : formats.children) {
    unused = std::max(unused, index_in(known.get("numFmtId")) + 1);
    if (known.get("formatCode") == format) id = index_in(known.get("numFmtId"));
  }
  if (!id) find_or_add(formats, {"numFmt", {{"numFmtId", std::to_string(unused)}, {"formatCode", format}}});

  XmlNode& styles = part_.ensure("cellXfs");
  require_intact(style < styles.children.size());
  XmlNode formatted = styles.children[style];
  formatted.set("numFmtId", std::to_string(id.value_or(unused)));
  formatted.set("applyNumberFormat", "1");
  return find_or_add(styles, formatted);
}

}  // namespace samovar::engine::sheets
