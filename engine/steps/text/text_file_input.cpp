#include <numeric>

#include "engine/files/archives.h"
#include "engine/files/output_file.h"
#include "engine/runtime/session.h"
#include "engine/runtime/worker_pool.h"
#include "engine/steps/file_list.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/text/fixed_columns.h"
#include "engine/steps/text/line_selection.h"
#include "engine/steps/text/text_fields.h"

namespace samovar::engine {
namespace {

struct ErrorSettings {
  bool ignored = false;
  bool skips_lines = false;
  bool skips_files = false;
  std::string count_field;
  std::string fields_field;
  std::string text_field;

  void declare(meta::Form& form) {
    form.flag(ignored, {"error_ignored", "Ignore errors"});
    form.flag(skips_lines, {"error_line_skipped", "Leave out rows with a bad value"});
    form.flag(skips_files, {"skip_bad_files", "Go on after a file that cannot be read"});
    form.text(count_field, {"error_count_field", "Field for the number of bad values", meta::Role::new_field});
    form.text(fields_field, {"error_fields_field", "Field for their fields' names", meta::Role::new_field});
    form.text(text_field, {"error_text_field", "Field for their descriptions", meta::Role::new_field});
    form.ignored(
        {"bad_line_files_destination_directory", "Folder for warnings", meta::Code{"bad_line_files_dest_dir"}});
    form.ignored({"bad_line_files_extension", "Extension of those files", meta::Code{"bad_line_files_ext"}});
    form.ignored(
        {"error_line_files_extension", "Extension of the lists of missing files", meta::Code{"error_line_files_ext"}});
    form.ignored(
        {"line_number_files_extension", "Extension of the lists of bad lines", meta::Code{"line_number_files_ext"}});
    form.ignored({"file_error_message_field", "Field for why a file is bad"});
    const auto refuse_if = [&](bool matters, const meta::About& about) {
      matters ? form.unsupported(about) : form.ignored(about);
    };
    refuse_if(ignored, {"line_number_files_destination_directory", "Folder for the numbers of bad lines",
                        meta::Code{"line_number_files_dest_dir"}});
    refuse_if(ignored, {"error_line_files_destination_directory", "Folder for the names of missing files",
                        meta::Code{"error_line_files_dest_dir"}});
    refuse_if(ignored && skips_files, {"file_error_field", "Send bad files down the error hop"});
  }
};

/// Kettle's choice of line end is left out: any is read.
struct Settings {
  FileListSettings files;
  bool names_from_field = false;
  std::string name_field;
  bool passes_input = false;
  bool adds_result_files = true;
  Compression compression = Compression::none;
  bool zipped = false;
  std::string encoding;
  bool is_fixed = false;
  bool counts_bytes = false;
  std::string separator;
  std::string enclosure;
  std::string escape;
  LineSettings lines;
  int limit = 0;
  std::vector<TextFieldSettings> fields;
  bool lenient_dates = true;
  std::string locale;
  ErrorSettings errors;
  bool adds_file_field = false;
  std::string file_field;
  bool numbers_rows = false;
  bool numbers_by_file = false;
  std::string number_field;
  FileFieldSettings file_fields;

  void declare(meta::Form& form) {
    files.declare(form);
    form.flag(names_from_field, {"accept_filenames", "Take the file names from a field"});
    form.text(name_field, {"accept_field", "Field with the file name", meta::Role::field});
    form.ignored({"accept_stepname", "Step that gives the file names"});
    form.flag(passes_input, {"passing_through_fields", "Pass on the fields of the row with the name"});
    form.flag(adds_result_files, {"add_to_result_filenames", "Add the files to the result"});
    form.choice(compression, {"file/compression", "Compression"},
                {{"None", Compression::none}, {"GZip", Compression::gzip}, {"Zip", Compression::zip}});
    form.flag(zipped, {"file/zipped", "Zipped, in files of Kettle 2"});
    form.text(encoding, {"encoding", "Encoding"});
    form.choice(is_fixed, {"file/type", "Kind of file", meta::Code{"file_type"}}, {{"CSV", false}, {"Fixed", true}});
    form.choice(counts_bytes, {"length", "Positions count"}, {{"Characters", false}, {"Bytes", true}});
    form.text(separator, {"separator", "Separator"});
    form.text(enclosure, {"enclosure", "Enclosure"});
    form.text(escape, {"escapechar", "Escape"});
    form.ignored({"enclosure_breaks", "Line breaks inside enclosures"});
    form.ignored({"format", "Line ends"});
    lines.declare(form);
    form.integer(limit, {"limit", "Most rows to read"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.flag(lenient_dates, {"date_format_lenient", "Lenient dates"});
    form.text(locale, {"date_format_locale", "Locale of dates"});
    errors.declare(form);
    form.flag(adds_file_field, {"include", "Include the file name"});
    form.text(file_field, {"include_field", "Field for the file name", meta::Role::new_field});
    form.flag(numbers_rows, {"rownum", "Number the rows"});
    form.flag(numbers_by_file, {"rownumByFile", "Start again in each file"});
    form.text(number_field, {"rownum_field", "Row number field", meta::Role::new_field});
    file_fields.declare(form);
  }
};

class TextFileInput final : public StreamStep {
 public:
  TextFileInput(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        feed_(settings.files, context),
        encoding_(effective_encoding(settings.encoding, context.variables())),
        dialect_(dialect_of(settings, context)),
        columns_(settings.is_fixed ? 1 : settings.fields.size()),
        repeaters_(settings.fields.size()) {
    std::iota(columns_.begin(), columns_.end(), 0);
    if (settings.names_from_field) feed_.take_names_from(settings.name_field);
    Layout& output = context.output();
    if (!passes_input()) output = {};
    for (const TextFieldSettings& declared : settings.fields) add_field(declared);

    const ErrorSettings& errors = settings.errors;
    if (errors.ignored && !errors.count_field.empty())
      output.add(context.value_options().new_field(errors.count_field, Type::integer, 10, 0));
    if (errors.ignored && !errors.fields_field.empty()) output.add({errors.fields_field, Type::string});
    if (errors.ignored && !errors.text_field.empty()) output.add({errors.text_field, Type::string});
    if (settings.adds_file_field) output.add({settings.file_field, Type::string, 100});
    if (settings.numbers_rows)
      output.add(context.value_options().new_field(settings.number_field, Type::integer, 10, 0));
    settings.file_fields.add_fields(context, Type::string);
  }

  void open() override { feed_.open(settings_.errors.ignored); }

  void run(Streams& streams) override {
    feed_.run(streams, settings_.adds_result_files, [&](const FileInfo& file, const Batch& row) {
      if (settings_.numbers_by_file) last_number_ = 0;
      try {
        read_file(
            {passes_input() ? row : Batch{1}, file.name.shown(), settings_.file_fields.row_for(file, Type::string)},
            file, streams);
      } catch (const UserError& error) {
        if (!settings_.errors.ignored || !settings_.errors.skips_files) throw;
        context_.log().basic("The rest of the file is passed over: {}", error.what());
      }
      return rows_left() > 0;
    });
  }

 private:
  /// What all rows of one file get.
  struct Origin {
    Batch input;
    std::string name;
    Batch description;
  };

  static Dialect dialect_of(const Settings& settings, const StepContext& context) {
    Dialect dialect = Dialect::of_lines();
    if (const std::string separator = context.expand(settings.separator); !settings.is_fixed && !separator.empty()) {
      dialect = Dialect::of(separator, context.expand(settings.enclosure), context.expand(settings.escape));
      dialect.blank_is_empty = settings.fields.size() > 1;
    }
    dialect.keeps_empty_lines = LineSelection::needs_empty_lines(settings.lines);
    return dialect;
  }

  bool passes_input() const { return settings_.names_from_field && settings_.passes_input; }
  std::size_t rows_left() const { return settings_.limit > 0 ? settings_.limit - rows_read_ : SIZE_MAX; }

  void add_field(const TextFieldSettings& declared) {
    Field field = declared.field();
    if (field.type == Type::none) field.type = Type::string;
    field.lenient_dates = settings_.lenient_dates;
    field.locale = settings_.locale;
    fields_.emplace_back(declared, field, context_.value_options());
    context_.output().add(std::move(field));
    if (!settings_.is_fixed) return;
    if (declared.position < 0 || declared.length < 0)
      throw UserError("the field '{}' needs a position and a length", declared.name);
    fixed_.places.push_back(
        {declared.name, static_cast<std::size_t>(declared.position), static_cast<std::size_t>(declared.length)});
  }

  void read_file(const Origin& origin, const FileInfo& file, Streams& streams) {
    const Session& session = context_.session();
    if (settings_.compression == Compression::zip || settings_.zipped) {
      for (const FileInfo& member : list_zip(file.name, session))
        read_text(open_input(member, session), member.name.shown(), origin, streams);
    } else if (settings_.compression == Compression::gzip) {
      read_text(gunzipped(open_input(file, session), origin.name), origin.name, origin, streams);
    } else {
      read_text(open_input(file, session), origin.name, origin, streams);
    }
  }

  void read_text(std::unique_ptr<ByteSource> bytes, const std::string& name, const Origin& origin, Streams& streams) {
    // A wrapped row may be cut anywhere, even inside an enclosure, so its lines are joined before they are parsed.
    DelimitedReader reader(std::make_unique<TextSource>(std::move(bytes), encoding_), name, dialect_,
                           settings_.lines.wraps);
    LineSelection lines(reader, settings_.lines, context_);
    context_.counters().input += lines.header() ? 1 : 0;
    OrderedWork work(context_.session().workers());
    for (bool is_first = true; rows_left() > 0; is_first = false) {
      std::optional<RecordBlock> block;
      try {
        block = lines.next(std::min(context_.batch_rows(), rows_left()));
      } catch (const UserError&) {
        // The rows under way came before the fault.
        work.drain();
        throw;
      }
      if (!block) break;
      if (is_first && !settings_.is_fixed && !settings_.errors.ignored) check_first_row(*block, lines.header());
      rows_read_ += block->size;
      context_.counters().input += static_cast<std::int64_t>(block->size);
      work.add([&, records = *block]() -> OrderedWork::FollowUp {
        return [&, batch = parse(records)] { streams.write(completed(batch, origin)); };
      });
      if (!reader.may_wait()) continue;
      work.drain();
      streams.flush();
    }
    work.drain();
  }

  /// Catches the files that would give rows, but wrong ones.
  void check_first_row(const RecordBlock& first, const std::optional<RecordBlock>& header) const {
    const std::vector<std::string> values = first.first_record();
    if (!header || header->first_record().size() == 1) first.require_separator(settings_.fields.size(), false);
    if (header && header->first_record() != values &&
        std::ranges::equal(values, settings_.fields, {}, {}, &FieldSettings::name)) {
      throw UserError("{}:{}: the header is on this line, and the step expects it above", first.file->name,
                      first.records().front().line);
    }
  }

  /// The declared fields and those about errors.
  Batch parse(const RecordBlock& block) const {
    auto [batch, lines] = block.split(columns_);
    std::vector<RowError> errors;
    if (settings_.is_fixed) {
      const ColumnPtr whole = batch.columns.front();
      batch =
          settings_.counts_bytes ? fixed_.cut_bytes(whole, block.file->encoding, errors) : fixed_.cut_characters(whole);
    }
    for (std::size_t field = 0; field < fields_.size(); ++field)
      batch.columns[field] = fields_[field](batch.columns[field], errors);
    if (settings_.errors.ignored) return with_errors(std::move(batch), errors);
    if (errors.empty()) return batch;
    const RowError first = located(std::move(errors), block.file->name, lines).front();
    throw UserError("field '{}': {}", first.field, first.message);
  }

  Batch with_errors(Batch batch, const std::vector<RowError>& errors) const {
    Column counts(Type::integer, batch.rows);
    for (const RowError& error : errors) ++counts.values<std::int64_t>()[error.row];
    std::vector<std::uint8_t> is_bad(counts.size());
    for (const RowError& error : errors) is_bad[error.row] = 1;
    const auto joined = [&](std::string RowError::*text, std::string_view separator) {
      Column column = Column::of_nulls(Type::string, batch.rows);
      for (const RowError& error : errors) {
        std::string_view& all = column.values<std::string_view>()[error.row];
        all = column.keep(fmt::format("{}{}{}", all, all.empty() ? "" : separator, error.*text));
        column.nulls()[error.row] = 0;
      }
      return column;
    };
    if (!settings_.errors.count_field.empty()) batch.add(std::move(counts));
    if (!settings_.errors.fields_field.empty()) batch.add(joined(&RowError::field, "\t"));
    if (!settings_.errors.text_field.empty()) batch.add(joined(&RowError::message, "\n"));
    return settings_.errors.skips_lines && !errors.empty() ? batch.take(rows_where(is_bad, false)) : batch;
  }

  /// Adds what depends on the rows before, or on the file.
  Batch completed(Batch parsed, const Origin& origin) {
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      if (settings_.fields[field].repeats) parsed.columns[field] = repeaters_[field](parsed.columns[field]);
    }
    Batch batch{parsed.rows};
    add_repeated(batch, origin.input);
    batch.add(parsed);
    if (settings_.adds_file_field) batch.add(one_text(origin.name)->repeat(0, batch.rows));
    if (settings_.numbers_rows) {
      Column numbers(Type::integer, batch.rows);
      for (std::int64_t& number : numbers.values<std::int64_t>()) number = ++last_number_;
      batch.add(std::move(numbers));
    }
    add_repeated(batch, origin.description);
    return batch;
  }

  const Settings& settings_;
  StepContext& context_;
  FileFeed feed_;
  std::string encoding_;
  Dialect dialect_;
  std::vector<std::size_t> columns_;
  FixedColumns fixed_;
  std::vector<TextField> fields_;
  std::vector<Repeater> repeaters_;
  std::size_t rows_read_ = 0;
  std::int64_t last_number_ = 0;
};

const StepRegistration<TextFileInput, Settings> registration({
    .id = "TextFileInput",
    .label = "Text file input",
    .category = "Input",
    .summary = "Reads delimited or fixed-width files, with headers, footers, filters and compression.",
});

const StepRegistration<TextFileInput, Settings> older({
    .id = "OldTextFileInput",
    .label = "Text file input (older)",
    .category = "Deprecated",
    .summary = "The same as Text file input.",
});

}  // namespace
}  // namespace samovar::engine
