#include <algorithm>

#include "engine/steps/file_list.h"

namespace samovar::engine {
namespace {

struct Settings {
  FileListSettings files;
  bool from_field = false;
  std::string name_field;
  bool adds_result_files = true;
  std::string_view separator = "\n";
  std::string custom_separator;
  bool counts_last_line = false;
  std::string rows_field;
  bool counts_files = false;
  std::string files_field;

  void declare(meta::Form& form) {
    files.declare(form);
    form.flag(from_field, {"filefield", "Take the file names from a field, and count each by itself"});
    form.text(name_field, {"filename_Field", "Field with the file name", meta::Role::field});
    form.flag(adds_result_files, {"isaddresult", "Add the files to the result"});
    // Older files have CR and LF the wrong way round.
    form.choice(separator, {"rowseparator_format", "What ends a row"},
                {{"LINEFEED", "\n"},
                 {"CARRIAGERETURN", "\r"},
                 {"CRLF", "\r\n"},
                 {"TAB", "\t"},
                 {"CUSTOM", ""},
                 {"CR", "\n"},
                 {"LF", "\r"}});
    form.text(custom_separator, {"row_separator", "Custom end of a row"});
    form.flag(counts_last_line, {"smartCount", "Count a last row that has no end"});
    form.text(rows_field, {"rows_count_fieldname", "Field for the number of rows", meta::Role::new_field});
    form.flag(counts_files, {"files_count", "Count the files too"});
    form.text(files_field, {"files_count_fieldname", "Field for the number of files so far", meta::Role::new_field});
  }
};

class GetFilesRowsCount final : public StreamStep {
 public:
  GetFilesRowsCount(const Settings& settings, StepContext& context)
      : settings_(settings),
        context_(context),
        feed_(settings.files, context),
        separator_(settings.separator.empty() ? context.expand(settings.custom_separator)
                                              : std::string(settings.separator)) {
    if (separator_.empty()) throw UserError("no custom end of a row is given");
    if (settings.from_field) feed_.take_names_from(settings.name_field);
    if (!settings.from_field) context.output() = {};
    const auto add = [&](const std::string& name) {
      context.output().add(context.value_options().new_field(context.expand(name), Type::integer, 10, 0));
    };
    add(settings.rows_field);
    if (settings.counts_files) add(settings.files_field);
  }

  void open() override {
    if (!settings_.from_field && settings_.files.find(context_).empty()) throw UserError("no file was found to read");
    feed_.open();
  }

  void run(Streams& streams) override {
    std::int64_t rows = 0;
    feed_.run(streams, settings_.adds_result_files, [&](const FileInfo& file, const Batch& input) {
      ++files_;
      ++context_.counters().input;
      rows = (settings_.from_field ? 0 : rows) + count_rows(file);
      if (settings_.from_field) write(input, rows, streams);
      return !context_.stop_token().stop_requested();
    });
    if (!settings_.from_field) write({}, rows, streams);
  }

 private:
  std::int64_t count_rows(const FileInfo& file) const {
    if (!file.exists) context_.log().basic("Counted as empty: {} does not exist", file.name.shown());
    if (!file.exists || file.is_folder) return 0;
    const std::unique_ptr<ByteSource> bytes = open_input(file, context_.session());
    std::string piece((std::size_t{256} << 10) + separator_.size(), '\0');
    std::int64_t rows = 0;
    bool has_open_row = false;
    std::size_t kept = 0;
    while (const std::size_t size = bytes->read(&piece[kept], piece.size() - kept)) {
      std::string_view rest(piece.data(), kept + size);
      for (std::size_t at = 0; (at = rest.find(separator_)) != std::string_view::npos; ++rows) {
        rest.remove_prefix(at + separator_.size());
      }
      has_open_row = !rest.empty();
      // A separator may lie across two pieces.
      kept = std::min(rest.size(), separator_.size() - 1);
      piece.replace(0, kept, std::string(rest.substr(rest.size() - kept)));
    }
    return rows + (has_open_row && settings_.counts_last_line ? 1 : 0);
  }

  void write(const Batch& input, std::int64_t rows, Streams& streams) const {
    BatchBuilder& row = streams.row();
    row.copy(input, 0);
    row[input.columns.size()].push(rows);
    if (settings_.counts_files) row[input.columns.size() + 1].push(files_);
    streams.end_row();
  }

  const Settings& settings_;
  StepContext& context_;
  FileFeed feed_;
  std::string separator_;
  std::int64_t files_ = 0;
};

const StepRegistration<GetFilesRowsCount, Settings> registration({
    .id = "GetFilesRowsCount",
    .label = "Get files rows count",
    .category = "Input",
    .summary = "Counts the line ends, or other separators, in files.",
});

}  // namespace
}  // namespace samovar::engine
