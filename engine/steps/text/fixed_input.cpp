#include "engine/files/input_file.h"
#include "engine/runtime/sharding.h"
#include "engine/runtime/step.h"
#include "engine/steps/field_settings.h"
#include "engine/steps/text/delimited_reader.h"
#include "engine/steps/text/fixed_columns.h"

namespace samovar::engine {
namespace {

struct FixedField : FieldSettings {
  int width = 0;

  void declare(meta::Form& form) {
    FieldSettings::declare(form);
    form.integer(width, {"width", "Width in bytes"});
  }
};

/// The line width and the kind of line end are left out: the fields' widths and the file tell them.
struct Settings {
  std::string file;
  std::string encoding;
  bool has_line_ends = false;
  bool has_header = false;
  bool lazy = false;
  bool shares_file = false;
  bool adds_result_file = false;
  std::vector<FixedField> fields;

  void declare(meta::Form& form) {
    form.text(file, {"filename", "File", meta::Role::file_read});
    form.text(encoding, {"encoding", "Encoding"});
    form.flag(has_line_ends, {"line_feed", "Records end in a line end"});
    form.flag(has_header, {"header", "Header row"});
    form.flag(lazy, {"lazy_conversion", "Lazy conversion"});
    form.flag(shares_file, {"parallel", "Copies share the file"});
    form.flag(adds_result_file, {"add_to_result_filenames", "Add the file to the result"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    form.ignored({"line_width", "Width of a line"});
    form.ignored({"buffer_size", "Size of the read buffer"});
    form.ignored({"file_type", "Line ends"});
  }
};

class FixedInput final : public StreamStep {
 public:
  FixedInput(const Settings& settings, StepContext& context)
      : settings_(settings), context_(context), encoding_(effective_encoding(settings.encoding, context.variables())) {
    context.output() = {};
    for (const FixedField& declared : settings.fields) {
      if (declared.width < 0) throw UserError("the field '{}' has the width {}", declared.name, declared.width);
      Field field = declared.field();
      if (field.type == Type::none) field.type = Type::string;
      field.lazy = settings.lazy;
      converters_.push_back(Converter::from_text(field, context.value_options()));
      columns_.places.push_back({field.name, record_bytes_, static_cast<std::size_t>(declared.width)});
      record_bytes_ += declared.width;
      context.output().add(std::move(field));
    }
    if (record_bytes_ == 0 || record_bytes_ > DelimitedReader::max_record_bytes) {
      throw UserError("the fields' widths come to {} bytes, and must be from 1 byte to {} MB", record_bytes_,
                      DelimitedReader::max_record_bytes >> 20);
    }
    context.rejects_own_rows();
  }

  void open() override {
    if (settings_.shares_file && context_.copy() > 0) return;
    if (settings_.shares_file) shard_ = Shard::of(context_.variables());
    const FileName name = FileName::parse(context_.expand(settings_.file), context_.variables());
    source_ = open_input(name, context_.session());
    name_ = name.shown();
    if (settings_.adds_result_file) context_.add_result_file(name.location);
  }

  void run(Streams& streams) override {
    if (source_) settings_.has_line_ends ? read_lines(streams) : read_records(streams);
  }

 private:
  void read_lines(Streams& streams) {
    DelimitedReader reader(std::make_unique<TextSource>(std::move(source_), encoding_), name_, Dialect::of_lines());
    if (settings_.has_header) reader.next(1);
    std::int64_t rows = 0;
    while (const auto block = reader.next(shard_.rows_from(rows, context_.batch_rows()))) {
      if (!shard_.has(std::exchange(rows, rows + static_cast<std::int64_t>(block->size)))) continue;
      streams.write_split([this, records = *block](BatchOutput& output) {
        const auto [lines, numbers] = records.split(std::array<std::size_t, 1>{});
        std::vector<RowError> errors;
        Batch texts = columns_.cut_bytes(lines.columns.front(), records.file->encoding, errors);
        convert(std::move(texts), std::move(errors), numbers, output);
      });
      context_.counters().input += static_cast<std::int64_t>(block->size);
    }
  }

  void read_records(Streams& streams) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string pending(byte_order_mark.size(), '\0');
    pending.resize(source_->fill(pending.data(), pending.size()));
    if (pending == byte_order_mark) {
      pending.clear();
      encoding_ = "UTF-8";
    }
    const std::size_t rows =
        std::clamp<std::size_t>((std::size_t{256} << 10) / record_bytes_, 1, context_.batch_rows());
    std::int64_t number = 0;
    for (bool ended = false; !ended;) {
      const std::size_t kept = pending.size();
      const std::size_t wanted = rows * record_bytes_;
      pending.resize(kept + wanted);
      pending.resize(kept + source_->fill(&pending[kept], wanted));
      ended = pending.size() < kept + wanted;

      Column records(Type::binary);
      std::vector<std::int64_t> numbers;
      std::string_view rest = pending;
      // The last record may be short, but a final line end is none.
      while (ended ? rest.find_first_not_of("\r\n") != std::string_view::npos : rest.size() > record_bytes_ + 1) {
        ++number;
        if ((number > 1 || !settings_.has_header) && shard_.has(number)) {
          records.push(records.keep(rest.substr(0, record_bytes_)));
          numbers.push_back(number);
        }
        rest.remove_prefix(std::min(rest.size(), record_bytes_));
      }
      pending.erase(0, pending.size() - rest.size());
      context_.counters().input += std::ssize(numbers);
      streams.write_split([this, numbers, whole = share(std::move(records))](BatchOutput& output) {
        std::vector<RowError> errors;
        Batch texts = columns_.cut_undecoded(whole, encoding_, errors);
        convert(std::move(texts), std::move(errors), numbers, output);
      });
    }
  }

  void convert(Batch batch, std::vector<RowError> errors, std::span<const std::int64_t> lines,
               BatchOutput& output) const {
    for (std::size_t field = 0; field < converters_.size(); ++field)
      batch.columns[field] = converters_[field](batch.columns[field], errors);
    output.reject(located(std::move(errors), name_, lines));
    output.emit(std::move(batch));
  }

  const Settings& settings_;
  StepContext& context_;
  std::string encoding_;
  FixedColumns columns_;
  std::size_t record_bytes_ = 0;
  std::vector<Converter> converters_;
  std::unique_ptr<ByteSource> source_;
  std::string name_;
  Shard shard_;
};

const StepRegistration<FixedInput, Settings> registration({
    .id = "FixedInput",
    .label = "Fixed file input",
    .category = "Input",
    .summary = "Reads a file whose fields each have a fixed number of bytes.",
});

}  // namespace
}  // namespace samovar::engine
