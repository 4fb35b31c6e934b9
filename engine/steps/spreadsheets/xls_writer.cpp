#include <set>

#include "engine/steps/spreadsheets/compound_file.h"
#include "engine/steps/spreadsheets/xls_globals.h"

namespace samovar::engine::sheets {
namespace {

constexpr Word last_column = 255;

bool is_one_of(Biff type, std::initializer_list<Biff> types) { return std::ranges::find(types, type) != types.end(); }

/// They hold offsets that will change, and are optional.
bool is_index(Biff type) { return type == Biff::index || type == Biff::db_cell; }

class XlsWriter final : public SheetWriter {
 public:
  XlsWriter(const OldWorkbook& old, SheetPlan wanted)
      : SheetWriter(Format::xls, std::move(wanted)),
        file_(old.bytes),
        entry_(file_.find("Workbook").value()),
        stream_(old.bytes ? file_.stream(entry_) : nullptr),
        globals_(stream_.get()),
        offsets_(globals_.sheet_offsets()),
        place_(plan().place.value_or(offsets_.size())),
        epoch_(old.content ? old.content->epoch : Epoch{}) {
    // Sheets that overlap would be copied many times over.
    require_intact(std::set<Long>(offsets_.begin(), offsets_.end()).size() == offsets_.size());
    for (const Long offset : offsets_) {
      for (RecordReader reader(*stream_, offset); !has_formulas_ && reader.next();) {
        has_formulas_ = reader.record().type == Biff::formula;
      }
    }
    globals_.name_sheet(place_, plan().name);
    if (plan().hides_model) globals_.hide_sheet(*plan().model);
    if (plan().activates) globals_.activate_sheet(place_);
    if (plan().model) {
      load_model(offsets_[*plan().model]);
    } else {
      head_ = {begin_of(worksheet_kind)};
      tail_ = {{Biff::window2, pack<Word>(0xB6, 0, 0, 64, 0, 0, 0, 0, 0)}};
    }
  }

  std::uint32_t style_for(const Look& look) override { return globals_.style_for(look); }
  std::uint32_t with_format(std::uint32_t style, const std::string& format) override {
    return globals_.with_format(style, format);
  }
  std::uint32_t plain_style() const override { return XlsGlobals::plain_style; }
  std::uint32_t column_style(std::uint32_t column) const override {
    const Word style = columns_.contains(column) ? load<Word>(columns_.at(column), 6) : 0;
    return style != 0 ? style : plain_style();
  }

 private:
  /// Sorts the sheet's records into those before the cells, the columns, the cells, and those after them.
  void load_model(Long offset) {
    RecordReader reader(*stream_, offset);
    if (!reader.next() || load<Word>(reader.record().data, 2) != worksheet_kind) {
      throw BadFile("the sheet to write to is not a worksheet");
    }
    head_ = {reader.record()};
    bool is_past_head = false;
    std::optional<std::pair<Word, Word>> formula;
    while (reader.next()) {
      const Record& record = reader.record();
      const bool lends = is_one_of(record.type, {Biff::shared_formula, Biff::array_formula, Biff::data_table});
      if (formula && (lends || is_one_of(record.type, {Biff::formula_text, Biff::continuation}))) {
        StoredCell& cell = *std::ranges::find(old_rows_[formula->first].cells, formula->second, &StoredCell::column);
        cell.bytes += record.bytes();
        cell.lends_formula |= lends;
        continue;
      }
      formula.reset();
      if (reader.is_nested()) {
        tail_.push_back(record);
      } else if (record.holds_cells() || record.type == Biff::row) {
        load_cells(record);
        if (record.type == Biff::formula) formula = {load<Word>(record.data, 0), load<Word>(record.data, 2)};
        is_past_head = true;
      } else if (record.type == Biff::column_info) {
        const Word last = std::min(load<Word>(record.data, 2), last_column);
        for (Long column = load<Word>(record.data, 0); column <= last; ++column) columns_[column] = record.data;
      } else if (record.type == Biff::dimensions) {
        is_past_head = true;
      } else if (plan().model == plan().place || record.type != Biff::code_name) {
        (is_past_head ? tail_ : head_).push_back(record);
      }
    }
    if (plan().model == plan().place) return;
    if (std::ranges::count(tail_, Biff::object, &Record::type) > 0) {
      throw UserError("the template sheet has drawings or comments, which Samovar cannot copy");
    }
    // LibreOffice gives each sheet an empty drawing, whose id a copy must not share.
    std::erase_if(tail_, [](const Record& record) {
      return is_one_of(record.type, {Biff::drawing, Biff::drawing_selection});
    });
  }

  void load_cells(const Record& record) {
    const Word number = load<Word>(record.data, 0);
    StoredRow& row = old_rows_[number];
    row.number = number;
    if (record.type == Biff::row) {
      row.properties = record.data;
      return;
    }
    for (std::size_t nth = 0; nth < record.cell_count(); ++nth) {
      const Record cell = record.cell(nth);
      require_intact(load<Word>(cell.data, 2) <= last_column);
      row.put({load<Word>(cell.data, 2), load<Word>(cell.data, 4), cell.bytes()});
    }
  }

  std::optional<StoredRow> next_old_row() override {
    if (old_rows_.empty()) return std::nullopt;
    return std::move(old_rows_.extract(old_rows_.begin()).mapped());
  }

  std::string encode(const Cell& cell) override {
    const auto record = [&](Biff type, const std::string& value) {
      return Record{type, pack<Word>(0, cell.column, cell.style) + value}.bytes();
    };
    switch (cell.kind) {
      case Cell::Kind::text: return record(Biff::label_sst, pack<Long>(globals_.add_text(cell.text)));
      case Cell::Kind::number: return record(Biff::number, pack<double>(cell.number));
      case Cell::Kind::date: return record(Biff::number, pack<double>(epoch_.serial_of(cell.clock).value()));
      case Cell::Kind::boolean: return record(Biff::boolean_or_error, pack<Byte>(cell.number, 0));
      case Cell::Kind::formula: throw UserError("Samovar writes formulas only to xlsx files");
      default: return record(Biff::blank, "");
    }
  }

  void store(const StoredRow& row) override {
    constexpr int usual_height = 255, always_set = 0x100, has_own_height = 0x40;
    std::string properties = row.properties;
    if (properties.empty()) {
      properties = pack<Word>(0, 0, 0, row.height != 0 ? row.height : usual_height, 0, 0,
                              row.height != 0 ? always_set | has_own_height : always_set, XlsGlobals::plain_style);
    }
    patch<Word>(properties, 0, row.number, row.cells.empty() ? 0 : row.cells.front().column,
                row.cells.empty() ? 0 : row.cells.back().column + 1);
    std::string bytes = Record{Biff::row, properties}.bytes();
    for (const StoredCell& cell : row.cells) {
      bytes += cell.bytes;
      patch<Word>(bytes, bytes.size() - cell.bytes.size() + 4, row.number);
    }
    cells_.append(bytes);
  }

  bool names_places() const override {
    return has_formulas_ || globals_.has(Biff::name) || std::ranges::any_of(tail_, [](const Record& record) {
             return is_one_of(record.type, {Biff::merged_cells, Biff::object, Biff::hyperlink, Biff::conditional_format,
                                            Biff::validation});
           });
  }

  void set_width(std::uint32_t column, std::size_t characters) override {
    std::string& data = columns_.try_emplace(column, pack<Word>(0, 0, 0, XlsGlobals::plain_style, 2, 0)).first->second;
    patch<Word>(data, 4, characters * 256);
  }

  void write(OutputFile& file) override {
    Spool sheets;
    std::vector<std::uint64_t> starts(std::max(offsets_.size(), place_ + 1));
    for (std::size_t sheet = 0; sheet < starts.size(); ++sheet) {
      starts[sheet] = sheets.size();
      sheet == place_ ? write_sheet(sheets) : copy_sheet(sheet, sheets);
      sheets.append(Record{Biff::eof}.bytes());
    }
    Spool stream;
    globals_.write(starts, stream);
    stream.append(sheets);
    file_.write(entry_, stream, file);
  }

  void copy_sheet(std::size_t sheet, Spool& out) const {
    for (RecordReader reader(*stream_, offsets_[sheet]); reader.next();) {
      reader.is_nested() ? out.append(reader.record().bytes()) : add(reader.record(), sheet, out);
    }
  }

  void write_sheet(Spool& out) {
    const auto is_protection = [](const Record& record) {
      return is_one_of(record.type, {Biff::protect, Biff::password});
    };
    if (!std::ranges::count(head_, Biff::default_column_width, &Record::type)) {
      head_.push_back({Biff::default_column_width, pack<Word>(8)});
    }
    if (plan().password_hash) std::erase_if(head_, is_protection);
    for (const Record& record : head_) {
      const bool begins_columns = record.type == Biff::default_column_width;
      if (begins_columns && plan().password_hash) {
        out.append(Record{Biff::protect, pack<Word>(1)}.bytes());
        if (*plan().password_hash != 0) out.append(Record{Biff::password, pack<Word>(*plan().password_hash)}.bytes());
      }
      add(record, place_, out);
      if (!begins_columns) continue;
      for (auto& [column, data] : columns_) {
        patch<Word>(data, 0, column, column);
        out.append(Record{Biff::column_info, data}.bytes());
      }
    }
    const Long rows = cells_.size() > 0 ? extent().row + 1 : 0;
    out.append(
        Record{Biff::dimensions, pack<Long>(0, rows) + pack<Word>(0, rows > 0 ? extent().column + 1 : 0, 0)}.bytes());
    out.append(cells_);
    int depth = 0;
    for (const Record& record : tail_) {
      if (record.type == Biff::bof) ++depth;
      depth > 0 ? out.append(record.bytes()) : add(record, place_, out);
      if (record.type == Biff::eof) --depth;
    }
  }

  void add(Record record, std::size_t sheet, Spool& out) const {
    if (is_index(record.type) || (record.type == Biff::uncalculated && has_formulas_)) return;
    const bool is_copy = sheet == place_ && plan().model != plan().place;
    if (record.type == Biff::window2 && (plan().activates || is_copy)) {
      constexpr unsigned selected_and_shown = 0x600;
      const unsigned others = load<Word>(record.data, 0) & ~selected_and_shown;
      patch<Word>(record.data, 0, sheet == place_ && plan().activates ? others | selected_and_shown : others);
    }
    out.append(record.bytes());
    // This has Excel work the formulas out again, since the cells that they read may have changed.
    if (record.type == Biff::bof && has_formulas_ && load<Word>(record.data, 2) == worksheet_kind) {
      out.append(Record{Biff::uncalculated, pack<Word>(0)}.bytes());
    }
  }

  CompoundFile file_;
  std::size_t entry_;
  std::shared_ptr<const ByteStore> stream_;
  XlsGlobals globals_;
  std::vector<Long> offsets_;
  std::size_t place_;
  Epoch epoch_;
  bool has_formulas_ = false;
  std::vector<Record> head_;
  std::map<Long, std::string> columns_;
  std::map<Word, StoredRow> old_rows_;
  Spool cells_;
  std::vector<Record> tail_;
};

}  // namespace

std::unique_ptr<SheetWriter> write_xls(const OldWorkbook& old, SheetPlan plan) {
  return std::make_unique<XlsWriter>(old, std::move(plan));
}

}  // namespace samovar::engine::sheets
