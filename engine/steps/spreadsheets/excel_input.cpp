#include <algorithm>
#include <utility>

#include "engine/steps/file_list.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/cell_column.h"
#include "engine/steps/spreadsheets/workbook.h"
#include "engine/steps/text/text_fields.h"

namespace samovar::engine::sheets {
namespace {

struct InputField : FieldSettings {
  bool repeats = false;

  void declare(meta::Form& form) {
    FieldSettings::declare(form);
    form.flag(repeats, {"repeat", "An empty cell repeats the value above"});
  }
};

struct ListedSheet {
  std::string name;
  int first_row = 0;
  int first_column = 0;

  void declare(meta::Form& form) {
    form.text(name, {"name", "Name"});
    form.integer(first_row, {"startrow", "Row of the header or first values, from 0"});
    form.integer(first_column, {"startcol", "Column of the first field, from 0"});
  }
};

/// Kettle's choices of engine and encoding are left out: the content tells the format, and its text is Unicode.
struct Settings {
  FileListSettings files;
  bool names_from_field = false;
  std::string name_field;
  bool adds_result_files = true;
  std::vector<ListedSheet> sheets;
  bool header = false;
  bool skips_empty_rows = true;
  bool stops_at_empty_row = false;
  int limit = 0;
  std::vector<InputField> fields;
  bool strict_types = false;
  bool ignores_errors = false;
  bool skips_bad_rows = false;
  std::string file_field;
  std::string sheet_field;
  std::string sheet_row_field;
  std::string number_field;
  FileFieldSettings file_fields;

  void declare(meta::Form& form) {
    files.declare(form);
    form.flag(names_from_field, {"accept_filenames", "Take the file names from a field"});
    form.text(name_field, {"accept_field", "Field with the file name", meta::Role::field});
    form.ignored({"accept_stepname", "Step that gives the file names"});
    form.ignored({"encoding", "Encoding"});
    form.ignored({"spreadsheet_type", "Kind of workbook"});
    form.flag(adds_result_files, {"add_to_result_filenames", "Add the files to the result"});
    form.list(sheets, {"sheets/sheet", "Sheets to read; none means all", meta::Code{"sheet_"}});
    form.flag(header, {"header", "The first row is a header"});
    form.flag(skips_empty_rows, {"noempty", "Pass over empty rows"});
    form.flag(stops_at_empty_row, {"stoponempty", "An empty row ends the sheet"});
    if (form.lacks("noempty")) stops_at_empty_row = true;
    form.integer(limit, {"limit", "Most rows to read"});
    form.list(fields, {"fields/field", "Fields, one for each column from left to right", meta::Code{"field_"}});
    form.flag(strict_types, {"strict_types", "Refuse cells of another type than their field"});
    form.flag(ignores_errors, {"error_ignored", "A cell that does not fit becomes null"});
    form.flag(skips_bad_rows, {"error_line_skipped", "Leave out the row of such a cell"});
    form.text(file_field, {"filefield", "Field for the file name", meta::Role::new_field});
    form.text(sheet_field, {"sheetfield", "Field for the sheet's name", meta::Role::new_field});
    form.text(sheet_row_field, {"sheetrownumfield", "Field for the row's number in its sheet", meta::Role::new_field});
    form.text(number_field, {"rownumfield", "Field for the count of rows so far", meta::Role::new_field});
    file_fields.declare(form);
    const auto refuse_if_used = [&](const meta::About& about) {
      ignores_errors ? form.unsupported(about) : form.ignored(about);
    };
    refuse_if_used({"line_number_files_destination_directory", "Folder for the numbers of bad rows",
                    meta::Code{"line_number_files_dest_dir"}});
    refuse_if_used({"error_line_files_destination_directory", "Folder for the names of missing files",
                    meta::Code{"error_line_files_dest_dir"}});
    form.ignored(
        {"bad_line_files_destination_directory", "Folder for warnings", meta::Code{"bad_line_files_dest_dir"}});
    form.ignored({"bad_line_files_extension", "Extension of those files", meta::Code{"bad_line_files_ext"}});
    form.ignored(
        {"error_line_files_extension", "Extension of the lists of missing files", meta::Code{"error_line_files_ext"}});
    form.ignored(
        {"line_number_files_extension", "Extension of the lists of bad lines", meta::Code{"line_number_files_ext"}});
  }
};

class ExcelInput final : public StreamStep {
 public:
  ExcelInput(const Settings& settings, StepContext& context)
      : settings_(settings), context_(context), feed_(settings.files, context) {
    if (settings.fields.empty()) throw CannotStart("no fields are listed");
    if (settings.names_from_field) feed_.take_names_from(settings.name_field);
    Layout& output = context.output();
    output = {};
    for (const InputField& declared : settings.fields) {
      Field field = declared.field();
      if (field.type == Type::none) field.type = Type::string;
      columns_.emplace_back(field, settings.strict_types, context.value_options());
      field.trim = Trim::none;
      output.add(std::move(field));
    }
    for (const std::string& name : {settings.file_field, settings.sheet_field}) {
      if (!name.empty()) output.add({name, Type::string, 250});
    }
    for (const std::string& name : {settings.sheet_row_field, settings.number_field}) {
      if (!name.empty()) output.add(context.value_options().new_field(name, Type::integer, 10, 0));
    }
    settings.file_fields.add_fields(context);
  }

  void open() override { feed_.open(settings_.ignores_errors); }

  void run(Streams& streams) override {
    feed_.run(streams, settings_.adds_result_files, [&](const FileInfo& file, const Batch& /*row*/) {
      try {
        read_file(file, streams);
      } catch (const BadFile& error) {
        throw UserError("cannot read {}: {}", file.name.shown(), error.what());
      }
      return rows_left() > 0;
    });
  }

 private:
  /// The reading of one sheet.
  struct Sheet {
    Streams& streams;
    const FileInfo& file;
    std::string name;
    Epoch epoch;
    std::size_t first_column = 0;
    std::size_t first_row = 0;  ///< Of values.
    std::size_t next_row = first_row;
    bool has_own_header = false;
    std::size_t error_cells = 0;
    std::vector<Repeater> repeaters;
    std::vector<std::int64_t> waiting;  ///< The numbers of the rows that the columns hold, from 1.
    std::size_t waiting_bytes = 0;
  };

  std::size_t rows_left() const { return settings_.limit > 0 ? settings_.limit - rows_written_ : SIZE_MAX; }

  void read_file(const FileInfo& file, Streams& streams) {
    const auto book = Workbook::open(open_store(file.name, context_.session()), file.name.shown());
    const auto read = [&](std::size_t index, const ListedSheet& start) {
      if (rows_left() == 0) return;
      Sheet sheet{streams,
                  file,
                  book->sheet_names[index],
                  book->epoch,
                  static_cast<std::size_t>(std::max(start.first_column, 0)),
                  static_cast<std::size_t>(std::max(start.first_row, 0)) + (settings_.header ? 1 : 0)};
      sheet.repeaters.resize(columns_.size());
      book->read(index, [&](const SheetRow& row) { return take(row, sheet); });
      flush(sheet);
      if (sheet.error_cells == 0) return;
      context_.log().basic("{}, sheet '{}': {} cells hold an error such as #N/A, and are read as null",
                           file.name.shown(), sheet.name, sheet.error_cells);
    };
    const std::vector<ListedSheet>& listed = settings_.sheets;
    if (listed.empty() || (listed.size() == 1 && listed.front().name.empty())) {
      for (std::size_t index = 0; index < book->sheet_names.size(); ++index) {
        read(index, listed.empty() ? ListedSheet{} : listed.front());
      }
      return;
    }
    for (const ListedSheet& wanted : listed) {
      const std::string name = context_.expand(wanted.name);
      if (const auto index = book->find(name)) {
        read(*index, wanted);
      } else {
        context_.log().basic("Passed over: {} has no sheet '{}'", file.name.shown(), name);
      }
    }
  }

  /// Returns whether to go on. Blank rows count only once a row with values follows them.
  bool take(const SheetRow& row, Sheet& sheet) {
    if (row.number + 1 == sheet.first_row) sheet.has_own_header = names_the_fields(row, sheet);
    const auto is_blank = [](const Cell& cell) { return cell.kind == Cell::Kind::blank; };
    if (row.number < sheet.first_row || std::ranges::all_of(row.cells, is_blank)) return true;
    if (settings_.header && !settings_.ignores_errors && !std::exchange(sheet.has_own_header, true) &&
        names_the_fields(row, sheet)) {
      throw UserError("{}: the header is in this row, and the step expects it above", where(sheet, row.number + 1));
    }
    while (sheet.next_row < row.number) {
      if (!end_row(sheet, true)) return false;
    }
    bool is_empty = true;
    for (const Cell& cell : row.cells) {
      is_empty &= is_blank(cell) || (cell.kind == Cell::Kind::text && cell.text.empty());
      if (cell.column < sheet.first_column || cell.column - sheet.first_column >= columns_.size()) continue;
      columns_[cell.column - sheet.first_column].add(sheet.waiting.size(), cell, sheet.epoch);
      sheet.error_cells += cell.kind == Cell::Kind::error ? 1 : 0;
    }
    sheet.waiting_bytes += row.text_bytes;
    return end_row(sheet, is_empty);
  }

  bool names_the_fields(const SheetRow& row, const Sheet& sheet) const {
    const auto names_its_field = [&](const Cell& cell) {
      const std::size_t field = cell.column - sheet.first_column;
      return field < columns_.size() && cell.kind == Cell::Kind::text && cell.text == settings_.fields[field].name;
    };
    return columns_.size() > 1 && std::cmp_equal(std::ranges::count_if(row.cells, names_its_field), columns_.size());
  }

  bool end_row(Sheet& sheet, bool is_empty) {
    constexpr std::size_t most_waiting_bytes = std::size_t{16} << 20;
    ++sheet.next_row;
    if (!is_empty || !settings_.skips_empty_rows) sheet.waiting.push_back(static_cast<std::int64_t>(sheet.next_row));
    if (sheet.waiting.size() >= std::min(context_.batch_rows(), rows_left()) ||
        sheet.waiting_bytes > most_waiting_bytes) {
      flush(sheet);
    }
    return rows_left() > 0 && !(is_empty && settings_.stops_at_empty_row);
  }

  static std::string where(const Sheet& sheet, std::int64_t row) {
    return fmt::format("{}, sheet '{}', row {}", sheet.file.name.shown(), sheet.name, row);
  }

  void flush(Sheet& sheet) {
    if (sheet.waiting.empty()) return;
    Batch values{sheet.waiting.size()};
    std::vector<RowError> errors;
    for (CellColumn& column : columns_) values.columns.push_back(column.finish(values.rows, errors));
    std::ranges::stable_sort(errors, {}, &RowError::row);
    std::vector<std::uint8_t> is_left_out(values.rows);
    for (const RowError& error : errors) {
      const std::string fault =
          fmt::format("{}, field '{}': {}", where(sheet, sheet.waiting[error.row]), error.field, error.message);
      if (!settings_.ignores_errors) throw UserError("{}", fault);
      context_.log().basic("Ignored: {}", fault);
      is_left_out[error.row] = settings_.skips_bad_rows ? 1 : 0;
    }
    const Selection kept = rows_where(is_left_out, false);
    if (!kept.empty())
      sheet.streams.write(completed(kept.size() < values.rows ? values.take(kept) : values, kept, sheet));
    sheet.waiting.clear();
    sheet.waiting_bytes = 0;
  }

  /// Adds what depends on the rows before, on the sheet or on the file.
  Batch completed(Batch batch, const Selection& kept, Sheet& sheet) {
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (settings_.fields[field].repeats) batch.columns[field] = sheet.repeaters[field](batch.columns[field]);
    }
    if (!settings_.file_field.empty()) batch.add(one_text(sheet.file.name.shown())->repeat(0, batch.rows));
    if (!settings_.sheet_field.empty()) batch.add(one_text(sheet.name)->repeat(0, batch.rows));
    Column sheet_rows(Type::integer);
    Column numbers(Type::integer);
    for (const std::uint32_t row : kept) {
      sheet_rows.push(sheet.waiting[row]);
      numbers.push(static_cast<std::int64_t>(++rows_written_));
    }
    if (!settings_.sheet_row_field.empty()) batch.add(std::move(sheet_rows));
    if (!settings_.number_field.empty()) batch.add(std::move(numbers));
    add_repeated(batch, settings_.file_fields.row_for(sheet.file));
    context_.counters().input += static_cast<std::int64_t>(batch.rows);
    return batch;
  }

  const Settings& settings_;
  StepContext& context_;
  FileFeed feed_;
  std::vector<CellColumn> columns_;
  std::size_t rows_written_ = 0;
};

const StepRegistration<ExcelInput, Settings> registration({
    .id = "ExcelInput",
    .label = "Microsoft Excel input",
    .category = "Input",
    .summary = "Reads the sheets of xls, xlsx and ods workbooks, and converts each cell to its field's type.",
});

}  // namespace
}  // namespace samovar::engine::sheets
