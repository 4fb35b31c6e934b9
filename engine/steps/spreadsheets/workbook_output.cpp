#include "engine/steps/spreadsheets/workbook_output.h"

#include <cmath>
#include <mutex>

#include "engine/files/input_file.h"
#include "engine/runtime/variables.h"
#include "engine/steps/spreadsheets/spool.h"
#include "engine/text/utf16.h"
#include "engine/value/calendar.h"
#include "meta/obfuscation.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

void check_sheet_name(const std::string& name) {
  constexpr std::size_t longest = 31;
  if (to_utf16(name).size() > longest) {
    throw UserError("the sheet name '{}' is longer than {} characters, which is Excel's limit", name, longest);
  }
  if (name.find_first_of("[]:*?/\\") != std::string::npos || name.starts_with('\'') || name.ends_with('\'')) {
    throw UserError("the sheet name '{}' has one of [ ] : * ? / \\ or an apostrophe at an end, which Excel refuses",
                    name);
  }
}

/// The 16-bit verifier of ECMA-376. It guards against slips, and keeps nothing secret.
std::uint16_t hash_of(const std::string& password) {
  const std::u16string units = to_utf16(password);
  unsigned hash = 0;
  for (std::size_t at = units.size(); at > 0; --at) {
    const unsigned unit = units[at - 1];
    hash ^= (unit & 0xFFU) != 0 ? unit & 0xFFU : unit >> 8;
    hash = (hash >> 14 & 1U) | (hash << 1 & 0x7FFFU);
  }
  return units.empty() ? 0 : hash ^ units.size() ^ 0xCE4BU;
}

Format format_for(const Location& location) {
  const std::string extension = FileName{location}.extension();
  const auto is = [&](std::string_view known) { return meta::equal_ignoring_ascii_case(extension, known); };
  if (is("ods")) throw UserError("cannot write {}: Samovar writes xls and xlsx workbooks", location.shown());
  return is("xlsx") || is("xlsm") ? Format::xlsx : Format::xls;
}

/// Roughly, since the format is Excel's to apply.
std::size_t width_of(const Cell& cell) {
  constexpr std::size_t margin = 2, date_and_time = 19, usual = 8;
  switch (cell.kind) {
    case Cell::Kind::text: return (to_utf16(cell.text).size() + cell.text.size()) / 2 + margin;
    case Cell::Kind::number: return fmt::formatted_size("{:.2f}", cell.number) * 4 / 3 + margin;
    case Cell::Kind::date: return date_and_time + margin;
    case Cell::Kind::blank: return margin;
    default: return usual;
  }
}

Type type_for(Cell::Kind kind) {
  switch (kind) {
    case Cell::Kind::number: return Type::number;
    case Cell::Kind::date: return Type::date;
    case Cell::Kind::boolean: return Type::boolean;
    default: return Type::string;
  }
}

/// Whether it is a whole number, such as a long id, of which a double would lose digits.
bool loses_digits(const Column& original, std::size_t row, double number) {
  if (original.type() == Type::number || std::abs(number) < 0x1p53) return false;
  return original.type() == Type::integer || original.values<Decimal>()[row].scale() == 0;
}

}  // namespace

void OutputSettings::declare_output(meta::Form& form) {
  file.declare(form);
  form.flag(creates_folder, {"file/create_parent_folder", "Create the folder"});
  form.flag(waits_for_rows, {"file/do_not_open_newfile_init", "Create no file without rows"});
  form.flag(adds_result_file, {"add_to_result_filenames", "Add the file to the result"});
  form.integer(split_every, {"file/splitevery", "Rows in each file", meta::Code{"file_split"}});
  form.text(sheet_name, {"file/sheetname", "Sheet"});
  form.flag(header, {"header", "Titles above the rows"});
  form.flag(footer, {"footer", "Titles below the rows"});
  form.flag(sizes_columns, {"file/autosizecolums", "Fit the columns to their values"});
  form.flag(protects, {"file/protect_sheet", "Protect the sheet"});
  form.text(password, {"file/password", "Password that lifts the protection", meta::Role::secret});
  form.flag(uses_template, {"template/enabled", "Start from a template", meta::Code{"template_enabled"}});
  form.text(template_file, {"template/filename", "Template workbook", meta::Code{"template_filename"}});
}

struct WorkbookOutput::Source : WrittenField {
  std::string name;
  Converter convert;
  Converter to_text;
};

/// Which step is at work on each file: a second one would quietly undo the first one's work.
struct WorkbookOutput::OpenFiles {
  std::mutex mutex;
  std::map<std::string, std::string> step_by_file;
};

WorkbookOutput::WorkbookOutput(const OutputSettings& settings, StepContext& context)
    : settings_(settings),
      context_(context),
      stamp_(settings.file.stamp(context)),
      open_files_(context.shared<OpenFiles>("WorkbookOutput")) {}

WorkbookOutput::~WorkbookOutput() = default;

Cell::Kind WorkbookOutput::kind_for(Type type) {
  if (type == Type::date || type == Type::timestamp) return Cell::Kind::date;
  return is_numeric(type) ? Cell::Kind::number : type == Type::boolean ? Cell::Kind::boolean : Cell::Kind::text;
}

void WorkbookOutput::add_field(WrittenField field) {
  const Field& input = context_.input()[field.column];
  const Converter to_text = Converter::to_text(input, context_.value_options());
  const Type type = type_for(field.kind);
  fields_.push_back({std::move(field), input.name,
                     type == Type::string ? to_text : Converter(input, {input.name, type}, context_.value_options()),
                     to_text});
}

OldWorkbook WorkbookOutput::open_existing(const Location& location) {
  return inspect({location}, context_.session()).size > 0 ? open_workbook(location.path) : OldWorkbook{};
}

OldWorkbook WorkbookOutput::open_template() { return open_workbook(context_.expand(settings_.template_file)); }

OldWorkbook WorkbookOutput::open_workbook(std::string_view name) {
  const FileName file = FileName::parse(name, context_.variables());
  being_read_ = file.shown();
  // A copy, since in a folder that cannot be written the file is overwritten in place.
  const auto bytes = std::make_shared<Spool>();
  bytes->append(*open_store(file, context_.session()));
  OldWorkbook old{bytes, being_read_, Workbook::open(bytes, being_read_)};
  require_intact(!old.content->sheet_names.empty());
  if (old.content->format != format_) {
    throw BadFile("it is not an {} workbook, as {} is to be", format_ == Format::xls ? "xls" : "xlsx",
                  location_.shown());
  }
  return old;
}

std::uint32_t WorkbookOutput::first_free_row(Workbook& book, std::size_t sheet) {
  std::uint32_t free = 0;
  book.read(sheet, [&](const SheetRow& row) {
    free = row.number + 1;
    return true;
  });
  return free;
}

void WorkbookOutput::run(Streams& streams) {
  try {
    while (const auto batch = streams.read()) {
      write_rows(*batch);
      streams.write(*batch);
    }
    if (!writer_ && !settings_.waits_for_rows) begin_file(false);
    if (writer_) end_file();
  } catch (const BadFile& error) {
    throw UserError("cannot read {}: {}", being_read_, error.what());
  }
}

void WorkbookOutput::finish() {
  for (const auto& [path, file] : written_) {
    file->commit();
    const std::lock_guard lock(open_files_->mutex);
    open_files_->step_by_file.erase(path);
  }
}

void WorkbookOutput::begin_file(bool has_rows) {
  const std::string part = settings_.split_every > 0 ? fmt::format("_{}", written_.size()) : "";
  if (settings_.file.name.empty()) throw UserError("no file name is given");
  location_ = Location::parse(context_.expand(settings_.file.name) + stamp_ + part + settings_.file.ending(context_),
                              context_.variables());
  format_ = format_for(location_);
  {
    const std::lock_guard lock(open_files_->mutex);
    const auto [other, is_first] = open_files_->step_by_file.emplace(location_.path, context_.name());
    if (!is_first) throw UserError("{} is being written by the step '{}'", location_.shown(), other->second);
  }
  start_ = start(location_, has_rows);
  SheetPlan& plan = start_.plan;
  check_sheet_name(plan.name);
  plan.activates |= plan.hides_model || !start_.old.content;
  if (settings_.protects) {
    const std::string seed = context_.variables().get("KETTLE_TWO_WAY_PASSWORD_ENCODER_SEED").value_or("");
    plan.password_hash = hash_of(meta::deobfuscate(context_.expand(meta::deobfuscate(settings_.password, seed)), seed));
  }
  writer_ = format_ == Format::xls ? write_xls(start_.old, plan) : write_xlsx(start_.old, plan);
  next_row_ = start_.first_cell.row;
  rows_in_file_ = 0;
  widths_.clear();
  if (start_.has_header) write_titles(start_.header_height);
  if (settings_.adds_result_file) context_.add_result_file(location_);
}

void WorkbookOutput::end_file() {
  if (settings_.footer) write_titles(0);
  writer_->end_sheet(widths_);
  const Compression compression = format_ == Format::xlsx ? Compression::zip : Compression::none;
  auto file =
      std::make_unique<OutputFile>(location_, OutputFile::Options{false, settings_.creates_folder, compression});
  writer_->write(*file);
  writer_.reset();
  file->seal();
  written_.emplace_back(location_.path, std::move(file));
}

void WorkbookOutput::write_titles(std::uint16_t height) {
  writer_->begin_row(next_row_++, height);
  for (std::size_t field = 0; field < fields_.size(); ++field) {
    put({.kind = Cell::Kind::text, .text = fields_[field].title}, field, true);
  }
}

void WorkbookOutput::write_rows(const Batch& batch) {
  std::vector<ColumnPtr> converted;
  converted.reserve(fields_.size());
  for (const Source& field : fields_) converted.push_back(field.convert(batch.columns[field.column]));
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (writer_ && rows_in_file_ == settings_.split_every) end_file();
    if (!writer_) begin_file(true);
    writer_->begin_row(next_row_++);
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      put(cell_of(field, batch.columns[fields_[field].column], *converted[field], row), field, false);
    }
    ++rows_in_file_;
  }
  context_.counters().output += static_cast<std::int64_t>(batch.rows);
}

/// A value that Excel has no number for is written as text.
Cell WorkbookOutput::cell_of(std::size_t field, const ColumnPtr& original, const Column& converted,
                             std::size_t row) const {
  if (converted.is_null(row)) return {fields_[field].null_kind};
  Cell cell{fields_[field].kind};
  bool fits = true;
  switch (cell.kind) {
    case Cell::Kind::number:
      cell.number = converted.values<double>()[row];
      if (loses_digits(*original, row, cell.number)) {
        const bool is_integer = original->type() == Type::integer;
        return {.kind = Cell::Kind::text,
                .text = is_integer ? describe_value(*original, row) : original->values<Decimal>()[row].to_string()};
      }
      fits = std::isfinite(cell.number);
      break;
    case Cell::Kind::date: {
      const std::int64_t instant = converted.values<std::int64_t>()[row];
      cell.clock = instant + std::int64_t{1000} * zone_.offset_at(floor_divide(instant, 1000));
      fits = (start_.old.content ? start_.old.content->epoch : Epoch{}).serial_of(cell.clock).has_value();
      break;
    }
    case Cell::Kind::boolean: cell.number = converted.values<std::uint8_t>()[row]; break;
    default: cell.text = converted.values<std::string_view>()[row];
  }
  if (cell.kind == Cell::Kind::formula && cell.text.starts_with('=')) cell.text.erase(0, 1);
  if (cell.kind == Cell::Kind::formula && cell.text.empty()) cell.kind = Cell::Kind::blank;
  if (fits) return cell;
  const ColumnPtr text = fields_[field].to_text(share(original->repeat(row, 1)));
  return {.kind = Cell::Kind::text, .text = std::string(text->values<std::string_view>().front())};
}

void WorkbookOutput::put(Cell cell, std::size_t field, bool is_title) {
  cell.column = start_.first_cell.column + field;
  cell.style = style_of(*writer_, field, cell.column, is_title);
  try {
    writer_->put(cell);
  } catch (const UserError& error) {
    throw UserError("{}, row {}, field '{}': {}", location_.shown(), next_row_, fields_[field].name, error.what());
  }
  if (settings_.sizes_columns) widths_[cell.column] = std::max(widths_[cell.column], width_of(cell));
}

}  // namespace samovar::engine::sheets
