#include <algorithm>

#include "engine/files/archives.h"
#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/workbook.h"
#include "engine/steps/spreadsheets/xml_cursor.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

std::uint64_t repeats(const XmlCursor& xml, std::string_view attribute) {
  return meta::parse_integer<std::uint32_t>(xml.attribute(attribute)).value_or(1);
}

void take_paragraph(XmlCursor& xml, std::string& text) {
  for (const int outer = xml.depth(); xml.next_inside(outer); limit_text(text.size())) {
    text += xml.text();
    if (xml.name() == "s") text.append(std::min<std::uint64_t>(repeats(xml, "c"), max_text_bytes + 1), ' ');
    if (xml.name() == "tab") text += '\t';
    if (xml.name() == "line-break") text += '\n';
    if (xml.name() == "annotation" || xml.name() == "ruby-text") xml.skip();
  }
}

Cell take_cell(XmlCursor& xml) {
  Cell cell;
  const std::string_view type = xml.attribute("value-type");
  if (xml.attribute("value-type", "calcext") == "error") {
    cell.kind = Cell::Kind::error;
  } else if (type == "float" || type == "percentage" || type == "currency") {
    cell = {.kind = Cell::Kind::number, .number = parse_number(xml.attribute("value"))};
  } else if (type == "date" || type == "time") {
    cell = {.kind = Cell::Kind::date,
            .clock = parse_clock(xml.attribute(type == "date" ? "date-value" : "time-value"))};
  } else if (type == "boolean") {
    cell = {.kind = Cell::Kind::boolean, .number = xml.attribute("boolean-value") == "true" ? 1.0 : 0.0};
  } else if (type == "string") {
    cell = {.kind = Cell::Kind::text, .text = std::string(xml.attribute("string-value"))};
  }
  const bool is_as_shown = cell.text.empty() && cell.kind != Cell::Kind::number && cell.kind != Cell::Kind::date &&
                           cell.kind != Cell::Kind::boolean;
  bool is_first = true;
  for (const int outer = xml.depth(); xml.next_child(outer);) {
    if (!is_as_shown || xml.name() != "p") continue;
    if (!std::exchange(is_first, false)) cell.text += '\n';
    take_paragraph(xml, cell.text);
    limit_text(cell.text.size());
  }
  if (cell.kind == Cell::Kind::blank && !cell.text.empty()) cell.kind = Cell::Kind::text;
  return cell;
}

/// Blank cells are left out: LibreOffice repeats them to the very end of the sheet.
void take_cells(XmlCursor& xml, SheetRow& row) {
  std::uint64_t column = 0;
  for (const int outer = xml.depth(); xml.next_child(outer);) {
    const std::uint64_t end = column + repeats(xml, "number-columns-repeated");
    for (Cell cell = take_cell(xml); cell.kind != Cell::Kind::blank && column < end; ++column) {
      cell.column = std::min<std::uint64_t>(column, max_columns);
      row.add(cell);
    }
    column = end;
  }
}

/// OpenDocument keeps all sheets in one part.
class OdsReader final : public Workbook {
 public:
  OdsReader(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) : zip_(bytes, name) {
    format = Format::ods;
    for (rewind(); next_sheet();) sheet_names.emplace_back(xml_->attribute("name"));
    if (sheet_names.empty()) throw BadFile("it is a document, and not a workbook");
  }

  void read(std::size_t sheet, const RowHandler& handle) override {
    if (sheets_passed_ > sheet) rewind();
    while (sheets_passed_ <= sheet) require_intact(next_sheet());
    SheetRow row;
    for (std::uint64_t number = 0; xml_->next_inside(sheet_depth);) {
      if (xml_->name() == "shapes") xml_->skip();
      if (xml_->name() != "table-row") continue;
      const std::uint64_t end = number + repeats(*xml_, "number-rows-repeated");
      row.start(std::min<std::uint64_t>(std::max<std::uint64_t>(end, 1) - 1, max_rows));
      take_cells(*xml_, row);
      for (; !row.cells.empty() && number < end; ++number) {
        row.number = number;
        if (!handle(row)) return;
      }
      number = end;
    }
  }

 private:
  static constexpr int sheet_depth = 4;

  void rewind() {
    xml_.emplace(zip_.open(*zip_.find("content.xml")), "content.xml");
    sheets_passed_ = 0;
  }

  bool next_sheet() {
    while (xml_->next_inside(1)) {
      if (xml_->depth() != sheet_depth || xml_->name() != "table") continue;
      ++sheets_passed_;
      return true;
    }
    return false;
  }

  ZipArchive zip_;
  std::optional<XmlCursor> xml_;
  std::size_t sheets_passed_ = 0;
};

}  // namespace

std::unique_ptr<Workbook> open_ods(const std::shared_ptr<const ByteStore>& bytes, const std::string& name) {
  return std::make_unique<OdsReader>(bytes, name);
}

}  // namespace samovar::engine::sheets
