#include <set>

#include "engine/steps/spreadsheets/spool.h"
#include "engine/steps/spreadsheets/xlsx_package.h"
#include "engine/steps/spreadsheets/xlsx_styles.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::string_view declaration = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
constexpr std::string_view content_types_part = "[Content_Types].xml";

void select_tab(XmlNode& views, bool selects) {
  for (XmlNode& view : views.children) selects ? view.set("tabSelected", "1") : view.unset("tabSelected");
}

void forget_results(XmlNode& row) {
  for (XmlNode& cell : row.children) {
    if (cell["f"].name.empty()) continue;
    cell.remove("v");
    cell.unset("t");
  }
}

/// Texts are written into their cells, so the shared strings of the old workbook stay as they are.
class XlsxWriter final : public SheetWriter {
 public:
  XlsxWriter(const OldWorkbook& old, SheetPlan wanted)
      : SheetWriter(Format::xlsx, std::move(wanted)),
        package_(old.bytes, old.name),
        epoch_(old.content ? old.content->epoch : Epoch{}),
        content_types_(package_.tree(std::string(content_types_part))),
        styles_part_(package_.part_of_type("styles")),
        styles_(styles_part_.empty() ? std::nullopt : std::optional(package_.tree(styles_part_))),
        sheet_{"worksheet", {{"xmlns", std::string(package_.workbook.get("xmlns"))}}} {
    if (styles_part_.empty()) styles_part_ = add_part("styles", "styles").name;
    list_sheet();
    if (plan().model) {
      load_model(package_.sheet_parts[*plan().model]);
    } else {
      dropped_.insert(XlsxPackage::relations_of(sheet_part_));
    }
  }

  std::uint32_t style_for(const Look& look) override { return styles_.style_for(look); }
  std::uint32_t with_format(std::uint32_t style, const std::string& format) override {
    return styles_.with_format(style, format);
  }
  std::uint32_t plain_style() const override { return 0; }
  std::uint32_t column_style(std::uint32_t column) const override {
    for (const XmlNode& run : sheet_["cols"].children) {
      if (index_in(run.get("min")) <= column + 1 && column < index_in(run.get("max")))
        return index_in(run.get("style"));
    }
    return 0;
  }

 private:
  struct NewPart {
    std::string name;
    std::string relation;
  };

  NewPart add_part(std::string_view stem, std::string_view type) {
    const std::string folder = package_.workbook_part.substr(0, package_.workbook_part.rfind('/') + 1);
    for (int number = 1;; ++number) {
      const std::string target =
          fmt::format("{}{}.xml", stem, type == "styles" && number == 1 ? "" : std::to_string(number));
      const std::string id = fmt::format("{}{}", type, number);
      const auto has_id = [&](const XmlNode& relation) { return relation.get("Id") == id; };
      if (package_.has(folder + target) || std::ranges::any_of(package_.relations.children, has_id)) continue;
      package_.relations.children.push_back(
          {"Relationship",
           {{"Id", id}, {"Type", fmt::format("{}/{}", package_.relations_namespace, type)}, {"Target", target}}});
      content_types_.children.push_back(
          {"Override",
           {{"PartName", fmt::format("/{}{}", folder, target)},
            {"ContentType", fmt::format("application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml", type)}}});
      return {folder + target, id};
    }
  }

  void list_sheet() {
    std::vector<XmlNode>& sheets = package_.workbook.ensure("sheets").children;
    const std::size_t place = plan().place.value_or(sheets.size());
    if (plan().place) {
      sheet_part_ = package_.sheet_parts[place];
      if (package_.open(sheet_part_).name() != "worksheet") throw BadFile("the sheet to write to is not a worksheet");
      const std::string old_name(sheets[place].get("name"));
      if (meta::name_key(old_name) != meta::name_key(plan().name) && has_formula_with(old_name)) {
        throw UserError("the sheet '{}' cannot be renamed, since formulas refer to it", old_name);
      }
    } else {
      std::uint32_t last_id = 0;
      for (const XmlNode& sheet : sheets) last_id = std::max(last_id, index_in(sheet.get("sheetId")));
      const NewPart part = add_part("worksheets/sheet", "worksheet");
      sheet_part_ = part.name;
      sheets.push_back({"sheet",
                        {{"sheetId", std::to_string(last_id + 1)},
                         {"xmlns:r", package_.relations_namespace},
                         {"r:id", part.relation}}});
    }
    sheets[place].set("name", with_escapes(plan().name));
    if (plan().hides_model) sheets[*plan().model].set("state", "hidden");
    if (!plan().activates) return;
    sheets[place].unset("state");
    XmlNode& view = package_.workbook.ensure("bookViews", {"sheets"}).ensure("workbookView");
    view.set("activeTab", std::to_string(place));
    view.unset("firstSheet");
  }

  /// Reads up to the rows.
  void load_model(const std::string& part) {
    old_sheet_.emplace(package_.bytes(part), part);
    sheet_ = old_sheet_->tag();
    if (sheet_.name != "worksheet") throw BadFile("the template sheet is not a worksheet");
    for (require_intact(old_sheet_->next_child(1)); old_sheet_->name() != "sheetData";) {
      sheet_.children.push_back(old_sheet_->take_tree());
      require_intact(old_sheet_->next_child(1));
    }
    if (part == sheet_part_) return;
    for (XmlNode& child : sheet_.children) {
      child.unset("codeName");
      if (child.name == "sheetViews") select_tab(child, false);
    }
    if (!package_.has(XlsxPackage::relations_of(part))) return;
    copied_relations_ = package_.tree(XlsxPackage::relations_of(part));
    for (const XmlNode& relation : copied_relations_->children) {
      if (!relation.get("Type").ends_with("/hyperlink") && !relation.get("Type").ends_with("/printerSettings")) {
        throw UserError("the template sheet has drawings, tables or comments, which Samovar cannot copy");
      }
    }
  }

  std::optional<StoredRow> next_old_row() override {
    if (!old_sheet_) return std::nullopt;
    if (!old_sheet_->next_child(2)) {
      while (old_sheet_->next_child(1)) tail_.children.push_back(old_sheet_->take_tree());
      old_sheet_.reset();
      return std::nullopt;
    }
    XmlNode node = old_sheet_->take_tree();
    if (plan().forgets_results) forget_results(node);
    StoredRow row{place_row(node.get("r"), next_old_row_)};
    node.unset("r");
    node.unset("spans");
    row.properties = node.attribute_markup();
    std::uint32_t next_column = 0;
    for (XmlNode& cell : node.children) {
      if (cell.name != "c") continue;
      const std::uint32_t column = place_cell(cell.get("r"), next_column);
      cell.unset("r");
      cell.prefix.clear();
      const bool lends_formula = cell["f"].get("ref").find(':') != std::string_view::npos;
      row.put({column, index_in(cell.get("s")), cell.markup().substr(2), lends_formula});
    }
    return row;
  }

  /// What follows `<c r="A1"`.
  std::string encode(const Cell& cell) override {
    const std::string style = cell.style != 0 ? fmt::format(R"( s="{}")", cell.style) : "";
    switch (cell.kind) {
      case Cell::Kind::text: {
        const std::string_view keeps = meta::trimmed(cell.text) != cell.text ? R"( xml:space="preserve")" : "";
        return fmt::format(R"({} t="inlineStr"><is><t{}>{}</t></is></c>)", style, keeps,
                           escaped(with_escapes(cell.text)));
      }
      case Cell::Kind::number: return fmt::format("{}><v>{}</v></c>", style, cell.number);
      case Cell::Kind::date: return fmt::format("{}><v>{}</v></c>", style, epoch_.serial_of(cell.clock).value());
      case Cell::Kind::boolean: return fmt::format(R"({} t="b"><v>{}</v></c>)", style, cell.number);
      case Cell::Kind::formula:
        wrote_formula_ = true;
        return fmt::format("{}><f>{}</f></c>", style, escaped(with_escapes(cell.text)));
      default: return style + "/>";
    }
  }

  void store(const StoredRow& row) override {
    std::string markup = fmt::format(R"(<row r="{}"{})", row.number + 1, row.properties);
    markup += row.height != 0 ? fmt::format(R"( ht="{}" customHeight="1">)", row.height / 20.0) : ">";
    for (const StoredCell& cell : row.cells) {
      markup.append(R"(<c r=")").append(Address{row.number, cell.column}.text()).append("\"").append(cell.bytes);
    }
    rows_.append(markup + "</row>");
  }

  /// Among the old workbook's formulas and defined names.
  bool has_formula_with(std::string_view text) const {
    const auto holds = [&](std::string_view formula) { return formula.find(text) != std::string_view::npos; };
    if (std::ranges::any_of(package_.workbook["definedNames"].children, holds, &XmlNode::text)) return true;
    for (const std::string& part : package_.parts()) {
      if (!part.ends_with(".xml")) continue;
      for (XmlCursor xml = package_.open(part); xml.next_inside(1);) {
        if (xml.name() == "f" && holds(xml.take_text())) return true;
      }
    }
    return false;
  }

  bool names_places() const override {
    static const std::set<std::string> placed{"autoFilter", "conditionalFormatting", "dataValidations", "drawing",
                                              "hyperlinks", "legacyDrawing",         "mergeCells",      "tableParts"};
    return std::ranges::any_of(tail_.children, [](const XmlNode& node) { return placed.contains(node.name); }) ||
           has_formula_with("");
  }

  /// The column gets a run of its own, cut out of the one that it is in.
  void set_width(std::uint32_t column, std::size_t characters) override {
    const std::uint32_t number = column + 1;
    std::vector<XmlNode>& runs = sheet_.ensure("cols").children;
    auto run = std::ranges::find_if(runs, [&](const XmlNode& known) { return index_in(known.get("max")) >= number; });
    if (run == runs.end() || index_in(run->get("min")) > number) {
      run = runs.insert(run, {"col", {{"min", std::to_string(number)}, {"max", std::to_string(number)}}});
    }
    const auto cut_after = [&](std::uint32_t last) {
      run = runs.insert(run, XmlNode(*run));
      run->set("max", std::to_string(last));
      std::next(run)->set("min", std::to_string(last + 1));
    };
    if (index_in(run->get("min")) < number) {
      cut_after(column);
      ++run;
    }
    if (index_in(run->get("max")) > number) cut_after(number);
    run->set("width", std::to_string(characters));
    run->set("customWidth", "1");
  }

  /// Excel then works the formulas out again, and rebuilds its list of the cells that have one.
  void ask_for_calculation() {
    package_.workbook
        .ensure("calcPr", {"oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes",
                           "webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst"})
        .set("fullCalcOnLoad", "1");
    const std::string chain = package_.part_of_type("calcChain");
    dropped_.insert(chain);
    std::erase_if(package_.relations.children,
                  [](const XmlNode& node) { return node.get("Type").ends_with("/calcChain"); });
    std::erase_if(content_types_.children, [&](const XmlNode& node) { return node.get("PartName") == "/" + chain; });
  }

  void write(OutputFile& file) override {
    if (wrote_formula_ || !package_.sheet_parts.empty()) ask_for_calculation();
    const auto write_tree = [&](const std::string& part, const XmlNode& root) {
      file.begin_member(part, false);
      file.write(std::string(declaration) + root.markup());
      dropped_.insert(part);
    };
    write_tree(std::string(content_types_part), content_types_);
    write_tree(package_.workbook_part, package_.workbook);
    write_tree(XlsxPackage::relations_of(package_.workbook_part), package_.relations);
    write_tree(styles_part_, styles_.part());
    if (copied_relations_) {
      write_tree(XlsxPackage::relations_of(sheet_part_), *copied_relations_);
    } else if (plan().model != plan().place) {
      dropped_.insert(XlsxPackage::relations_of(sheet_part_));
    }
    for (const std::string& part : package_.parts()) {
      if (part == sheet_part_ || dropped_.contains(part)) continue;
      Spool content;
      is_changed_sheet(part) ? copy_changed(part, content) : copy(part, content);
      write_part(part, "", content, "", file);
    }
    write_sheet(file);
  }

  static void write_part(const std::string& part, std::string_view head, const Spool& middle, std::string_view tail,
                         OutputFile& file) {
    file.begin_member(part, middle.size() > INT32_MAX);
    file.write(head);
    for_each_piece(middle, [&](std::string_view piece) { file.write(piece); });
    file.write(tail);
  }

  void write_sheet(OutputFile& file) {
    sheet_.ensure("dimension", {"sheetViews", "sheetFormatPr", "cols"}).set("ref", "A1:" + extent().text());
    if (plan().activates) {
      XmlNode& views = sheet_.ensure("sheetViews", {"sheetFormatPr", "cols"});
      if (views.children.empty()) views.children.push_back({"sheetView", {{"workbookViewId", "0"}}});
      select_tab(views, true);
    }
    if (const auto hash = plan().password_hash) {
      tail_.remove("sheetCalcPr");
      tail_.remove("sheetProtection");
      XmlNode protection{"sheetProtection", {{"sheet", "1"}, {"objects", "1"}, {"scenarios", "1"}}};
      if (*hash != 0) protection.set("password", fmt::format("{:04X}", *hash));
      tail_.children.insert(tail_.children.begin(), std::move(protection));
    }
    std::string head = std::string(declaration) + sheet_.start_tag();
    for (const XmlNode& child : sheet_.children) head += child.markup();
    std::string tail = "</sheetData>";
    for (const XmlNode& child : tail_.children) tail += child.markup();
    write_part(sheet_part_, head + "<sheetData>", rows_, tail + sheet_.end_tag(), file);
  }

  void copy(const std::string& part, Spool& content) const {
    std::string piece(piece_bytes, '\0');
    const auto bytes = package_.bytes(part);
    while (const std::size_t count = bytes->read(piece.data(), piece.size())) content.append({piece.data(), count});
  }

  bool is_changed_sheet(const std::string& part) const {
    if (std::ranges::count(package_.sheet_parts, part) == 0) return false;
    if (plan().forgets_results) return true;
    for (XmlCursor xml = package_.open(part); xml.next_inside(1) && xml.name() != "sheetData";) {
      if (is_true(xml.attribute("tabSelected"))) return plan().activates;
    }
    return false;
  }

  void copy_changed(const std::string& part, Spool& content) const {
    XmlCursor xml = package_.open(part);
    const XmlNode root = xml.tag();
    content.append(std::string(declaration) + root.start_tag());
    while (xml.next_child(1)) {
      if (xml.name() == "sheetData") {
        content.append("<sheetData>");
        while (xml.next_child(2)) {
          XmlNode row = xml.take_tree();
          if (plan().forgets_results) forget_results(row);
          content.append(row.markup());
        }
        content.append("</sheetData>");
        continue;
      }
      XmlNode child = xml.take_tree();
      // With two sheets selected, whatever the user types would go into both.
      if (child.name == "sheetViews" && plan().activates) select_tab(child, false);
      content.append(child.markup());
    }
    content.append(root.end_tag());
  }

  XlsxPackage package_;
  Epoch epoch_;
  XmlNode content_types_;
  std::string styles_part_;
  XlsxStyles styles_;
  std::set<std::string> dropped_;  ///< Old parts that are not copied.
  std::string sheet_part_;
  std::optional<XmlNode> copied_relations_;
  std::optional<XmlCursor> old_sheet_;
  std::uint32_t next_old_row_ = 0;
  XmlNode sheet_;  ///< With what comes before the rows.
  Spool rows_;
  XmlNode tail_;  ///< Holds what comes after them.
  bool wrote_formula_ = false;
};

}  // namespace

std::unique_ptr<SheetWriter> write_xlsx(const OldWorkbook& old, SheetPlan plan) {
  return std::make_unique<XlsxWriter>(old, std::move(plan));
}

}  // namespace samovar::engine::sheets
