#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "engine/runtime/sharding.h"
#include "engine/steps/field_settings.h"
#include "engine/steps/file_list.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/text/delimited_reader.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string file;
  std::string file_field;
  bool adds_file_field = false;
  std::string row_number_field;
  std::string separator;
  std::string enclosure;
  std::string encoding;
  bool has_header = false;
  bool lazy = false;
  bool adds_result_file = false;
  bool shares_file = false;
  bool bare_line_breaks = false;
  std::vector<FieldSettings> fields;

  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", meta::Role::file_read});
    form.text(file_field, {"filename_field", "Field with the file name", meta::Role::field});
    form.flag(adds_file_field, {"include_filename", "Include the file name"});
    form.text(row_number_field, {"rownum_field", "Row number field", meta::Role::new_field});
    form.text(separator, {"separator", "Separator"});
    form.text(enclosure, {"enclosure", "Enclosure"});
    form.text(encoding, {"encoding", "Encoding"});
    form.flag(has_header, {"header", "Header row"});
    form.flag(lazy, {"lazy_conversion", "Lazy conversion"});
    form.flag(adds_result_file, {"add_filename_result", "Add the file to the result"});
    form.flag(shares_file, {"parallel", "Copies share the file"});
    form.flag(bare_line_breaks, {"newline_possible", "Line breaks in values that are not enclosed"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.ignored({"buffer_size", "Size of the read buffer"});
  }
};

/// Which copy of the step reads each file.
struct Readers {
  std::mutex mutex;
  std::map<std::string, int> copy_by_file;
};

class CsvInput final : public StreamStep {
 public:
  CsvInput(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        encoding_(effective_encoding(settings.encoding, context.variables())),
        dialect_(Dialect::of(context.expand(settings.separator), context.expand(settings.enclosure))) {
    if (settings.fields.empty()) throw UserError("no fields are declared");
    if (dialect_.separator.empty()) throw CannotStart("no separator is given");
    dialect_.blank_is_empty = settings.fields.size() > 1;
    if (settings.bare_line_breaks) dialect_.columns_with_bare_breaks = settings.fields.size() - 1;
    if (context.has_input()) {
      file_field_ = context.input().require(context.expand(settings.file_field));
    } else if (settings.file.empty()) {
      throw CannotStart("no file name is given");
    }

    Layout& output = context.output() = {};
    for (const FieldSettings& declared : settings.fields) {
      Field field = declared.field();
      if (field.type == Type::none) field.type = Type::string;
      field.lazy = settings.lazy;
      field.encoding = encoding_;
      converters_.push_back(Converter::from_text(field, context.value_options()));
      output.add(std::move(field));
    }
    if (adds_file_field()) output.add({settings.file_field, Type::string});
    if (!settings.row_number_field.empty())
      output.add(context.value_options().new_field(settings.row_number_field, Type::integer, 10));
    context.rejects_own_rows();
  }

  void run(Streams& streams) override {
    if (!file_field_) {
      if (!settings_.shares_file || context_.copy() == 0) read_file(context_.expand(settings_.file), streams);
      return;
    }
    const Converter to_text = Converter::to_text(context_.input()[*file_field_], context_.value_options());
    while (const auto batch = streams.read()) {
      const ColumnPtr names = to_text(batch->columns[*file_field_]);
      for (const std::string_view name : names->values<std::string_view>()) {
        if (claim(name)) read_file(std::string(name), streams);
      }
    }
  }

 private:
  bool adds_file_field() const { return settings_.adds_file_field && !settings_.file_field.empty(); }

  /// One copy already uses every core, so copies that share a file leave it to one of them.
  bool claim(std::string_view name) {
    if (!settings_.shares_file) return true;
    const auto readers = context_.shared<Readers>(fmt::format("CsvInput {}", context_.name()));
    const std::lock_guard lock(readers->mutex);
    return readers->copy_by_file.emplace(name, context_.copy()).first->second == context_.copy();
  }

  void read_file(const std::string& name, Streams& streams) {
    const FileName file = FileName::parse(name, context_.variables());
    DelimitedReader reader(std::make_unique<TextSource>(open_input(file, context_.session()), encoding_), file.shown(),
                           dialect_);
    if (settings_.adds_result_file) context_.add_result_file(file.location);

    std::optional<RecordBlock> block = reader.next(1);
    // Excel writes and honours this hint.
    if (block && meta::trimmed(block->text) == "sep=" + dialect_.separator) block = reader.next(1);
    if (!block) return;
    block->require_separator(settings_.fields.size(), settings_.has_header && names_in(block->first_record()) == 0);
    std::vector<std::size_t> columns(settings_.fields.size());
    std::iota(columns.begin(), columns.end(), 0);
    if (settings_.has_header) {
      const std::vector<std::string> header = block->first_record();
      ++context_.counters().input;
      columns = match_columns(header);
      block = reader.next(1);
      if (block && names_in(header) == 0 && names_in(block->first_record()) == settings_.fields.size()) {
        throw UserError("{}:{}: the header is on this line, and the step expects it on the first", file.shown(),
                        block->records().front().line);
      }
    }

    const Shard shard = settings_.shares_file ? Shard::of(context_.variables()) : Shard();
    for (std::int64_t rows = 0; block; block = reader.next(shard.rows_from(rows, context_.batch_rows()))) {
      if (shard.has(rows)) {
        streams.write_split(
            [=, this, records = *block](BatchOutput& output) { parse(records, columns, name, rows, output); });
        context_.counters().input += static_cast<std::int64_t>(block->size);
      }
      rows += static_cast<std::int64_t>(block->size);
      if (reader.may_wait()) streams.flush();
    }
  }

  static bool is_same_name(std::string_view one, std::string_view other) {
    return meta::name_key(meta::trimmed(one)) == meta::name_key(meta::trimmed(other));
  }

  std::size_t names_in(const std::vector<std::string>& values) const {
    return std::ranges::count_if(settings_.fields, [&](const FieldSettings& field) {
      return std::ranges::any_of(values, [&](const std::string& value) { return is_same_name(value, field.name); });
    });
  }

  /// By exact name, then by name in any case, and the fields that are left take the columns that are left.
  std::vector<std::size_t> match_columns(std::vector<std::string> header) const {
    header.resize(std::max(header.size(), settings_.fields.size()));
    std::vector<std::size_t> columns(settings_.fields.size(), no_row);
    std::vector<bool> taken(header.size());
    const auto match = [&](const auto& fits) {
      for (std::size_t field = 0; field < columns.size(); ++field) {
        for (std::size_t column = 0; column < header.size() && columns[field] == no_row; ++column) {
          if (taken[column] || !fits(header[column], settings_.fields[field].name)) continue;
          columns[field] = column;
          taken[column] = true;
        }
      }
    };
    match(std::equal_to{});
    match(is_same_name);
    match([](const auto&...) { return true; });
    return columns;
  }

  void parse(const RecordBlock& block, std::span<const std::size_t> columns, std::string_view name,
             std::int64_t rows_before, BatchOutput& output) const {
    auto [batch, lines] = block.split(columns);
    std::vector<RowError> errors;
    for (std::size_t field = 0; field < converters_.size(); ++field) {
      batch.columns[field] = converters_[field](batch.columns[field], errors);
    }
    if (adds_file_field()) batch.add(one_text(name)->repeat(0, batch.rows));
    if (!settings_.row_number_field.empty()) {
      Column numbers(Type::integer, batch.rows);
      std::iota(numbers.values<std::int64_t>().begin(), numbers.values<std::int64_t>().end(), rows_before + 1);
      batch.add(std::move(numbers));
    }
    errors = located(std::move(errors), block.file->name, lines);
    for (RowError& error : errors) error.code = "CSVINPUT001";
    output.reject(std::move(errors));
    output.emit(std::move(batch));
  }

  const Settings& settings_;
  StepContext& context_;
  std::string encoding_;
  Dialect dialect_;
  std::optional<std::size_t> file_field_;
  std::vector<Converter> converters_;
};

const StepRegistration<CsvInput, Settings> registration({
    .id = "CsvInput",
    .label = "CSV file input",
    .category = "Input",
    .summary = "Reads a delimited file, or those that its input names, on all cores.",
});

}  // namespace
}  // namespace samovar::engine
