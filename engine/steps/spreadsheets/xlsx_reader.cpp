#include "engine/steps/spreadsheets/spool.h"
#include "engine/steps/spreadsheets/workbook.h"
#include "engine/steps/spreadsheets/xlsx_package.h"

namespace samovar::engine::sheets {
namespace {

/// The runs of a shared or inline string, without its phonetic guide.
std::string take_rich_text(XmlCursor& xml) {
  std::string text;
  for (const int outer = xml.depth(); xml.next_inside(outer); limit_text(text.size())) {
    if (xml.name() == "rPh") xml.skip();
    if (xml.name() == "t") text += xml.take_text();
  }
  return without_escapes(std::move(text));
}

class XlsxReader final : public Workbook {
 public:
  XlsxReader(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) : package_(bytes, name) {
    format = Format::xlsx;
    epoch.is_1904 = is_true(package_.workbook["workbookPr"].get("date1904"));
    for (const XmlNode& sheet : package_.workbook["sheets"].children) {
      sheet_names.push_back(without_escapes(std::string(sheet.get("name"))));
    }
    if (const std::string part = package_.part_of_type("styles"); !part.empty()) {
      const XmlNode styles = package_.tree(part);
      for (const XmlNode& code : styles["numFmts"].children) {
        styles_.define_format(index_in(code.get("numFmtId")), code.get("formatCode"));
      }
      for (const XmlNode& style : styles["cellXfs"].children) styles_.add_style(index_in(style.get("numFmtId")));
    }
    if (const std::string part = package_.part_of_type("sharedStrings"); !part.empty()) {
      for (XmlCursor xml = package_.open(part); xml.next_child(1);) {
        if (xml.name() == "si") strings_.add(take_rich_text(xml));
      }
    }
  }

  void read(std::size_t sheet, const RowHandler& handle) override {
    // A module of macros is listed as a sheet without a part.
    if (package_.sheet_parts[sheet].empty()) return;
    SheetRow row;
    std::uint32_t next_row = 0;
    for (XmlCursor xml = package_.open(package_.sheet_parts[sheet]); xml.next_child(1);) {
      if (xml.name() != "sheetData") continue;
      while (xml.next_child(2)) {
        row.start(place_row(xml.attribute("r"), next_row));
        for (std::uint32_t next_column = 0; xml.next_child(3);) {
          if (xml.name() == "c") row.add(take_cell(xml, next_column));
        }
        if (!row.cells.empty() && !handle(row)) return;
      }
    }
  }

 private:
  Cell take_cell(XmlCursor& xml, std::uint32_t& next_column) const {
    Cell cell{.column = place_cell(xml.attribute("r"), next_column), .style = index_in(xml.attribute("s"))};
    const std::string type(xml.attribute("t"));
    std::string value;
    bool has_formula = false;
    for (const int outer = xml.depth(); xml.next_child(outer);) {
      has_formula |= xml.name() == "f";
      if (xml.name() == "v") value = without_escapes(xml.take_text());
      if (xml.name() == "is") value = take_rich_text(xml);
    }
    if (type == "str" || type == "inlineStr" || type == "e") {
      cell.kind = type == "e" ? Cell::Kind::error : Cell::Kind::text;
      cell.text = std::move(value);
    } else if (value.empty()) {
      cell.kind = has_formula ? Cell::Kind::error : Cell::Kind::blank;
      if (has_formula) cell.text = "a formula without a stored result";
    } else if (type == "s") {
      cell.kind = Cell::Kind::text;
      cell.text = strings_.at(index_in(value));
    } else if (type == "b") {
      cell.kind = Cell::Kind::boolean;
      cell.number = is_true(value) ? 1 : 0;
    } else if (type == "d") {
      cell.kind = Cell::Kind::date;
      cell.clock = parse_clock(value);
    } else {
      styles_.set_number(cell, parse_number(value), epoch);
    }
    return cell;
  }

  XlsxPackage package_;
  DateStyles styles_;
  SharedStrings strings_;
};

}  // namespace

std::unique_ptr<Workbook> open_xlsx(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) {
  return std::make_unique<XlsxReader>(bytes, name);
}

}  // namespace samovar::engine::sheets
