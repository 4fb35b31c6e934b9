#include <algorithm>

#include "engine/steps/file_list.h"
#include "engine/steps/setting_values.h"
#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/steps/spreadsheets/dbase_file.h"

namespace samovar::engine::sheets {
namespace {

struct Settings {
  std::string file;
  bool names_from_field = false;
  std::string name_field;
  std::string encoding = "ISO-8859-1";
  int limit = 0;
  bool numbers_rows = false;
  std::string number_field;
  bool adds_file_field = false;
  std::string file_field;

  void declare(meta::Form& form) {
    form.text(file, {"file_dbf", "File, whose columns are the fields", meta::Role::file_read});
    form.flag(names_from_field, {"accept_filenames", "Read instead the files that a field names"});
    form.text(name_field, {"accept_field", "Field with the file name", meta::Role::field});
    form.ignored({"accept_stepname", "Step that gives the file names"});
    form.text(encoding, {"charset_name", "Encoding"});
    form.integer(limit, {"limit", "Most rows to read"});
    form.flag(numbers_rows, {"add_rownr", "Number the rows"});
    form.text(number_field, {"field_rownr", "Row number field", meta::Role::new_field});
    form.flag(adds_file_field, {"include", "Include the file's URL"});
    form.text(file_field, {"include_field", "Field for the URL", meta::Role::new_field});
  }
};

class XBaseInput final : public StreamStep {
 public:
  XBaseInput(const Settings& settings, StepContext& context)
      : settings_(settings), context_(context), files_{.names = {{settings.file}}}, feed_(files_, context) {
    if (settings.file.empty()) throw CannotStart("no file is given to take the fields from");
    if (settings.names_from_field) feed_.take_names_from(settings.name_field);
    context.learns_layout_when_opened();
  }

  void open() override {
    with_table(FileName::parse(context_.expand(settings_.file), context_.variables()),
               [&](DbaseFile& table) { columns_ = table.columns(); });
    feed_.open();
    Layout& output = context_.output();
    output = {};
    const ValueOptions& options = context_.value_options();
    for (const DbaseFile::Definition& column : columns_) {
      const bool is_number = column.type == Type::number;
      output.add(options.new_field(column.name, column.type, is_number || column.code == 'C' ? column.length : -1,
                                   is_number ? column.decimals : -1));
    }
    if (numbers_rows()) output.add(options.new_field(settings_.number_field, Type::integer, 10, 0));
    if (settings_.adds_file_field) output.add({settings_.file_field, Type::string, 100});
  }

  void run(Streams& streams) override {
    feed_.run(streams, true, [&](const FileInfo& file, const Batch& /*row*/) {
      with_table(file.name, [&](DbaseFile& table) { read(table, file.name, streams); });
      return wants_more();
    });
  }

 private:
  bool numbers_rows() const { return settings_.numbers_rows && !settings_.number_field.empty(); }
  bool wants_more() const { return settings_.limit <= 0 || rows_ < settings_.limit; }

  void with_table(const FileName& name, const std::function<void(DbaseFile&)>& use) const {
    try {
      DbaseFile table(open_input(name, context_.session()), context_.expand(settings_.encoding));
      use(table);
    } catch (const BadFile& error) {
      throw UserError("cannot read {}: {}", name.shown(), error.what());
    }
  }

  void read(DbaseFile& table, const FileName& name, Streams& streams) {
    const auto agree = [](const DbaseFile::Definition& left, const DbaseFile::Definition& right) {
      return left.type == right.type && meta::equal_ignoring_ascii_case(left.name, right.name);
    };
    if (!std::ranges::equal(table.columns(), columns_, agree)) {
      throw BadFile("its columns are not those of {}", context_.expand(settings_.file));
    }
    if (std::ranges::count(columns_, 'M', &DbaseFile::Definition::code) > 0) find_memos(table, name);
    const std::string url = name.url();
    while (wants_more() && table.read(streams.row())) {
      std::size_t field = columns_.size();
      ++rows_;
      if (numbers_rows()) streams.row()[field++].push(rows_);
      if (settings_.adds_file_field) push_text(url, streams.row()[field]);
      ++context_.counters().input;
      streams.end_row();
    }
  }

  void find_memos(DbaseFile& table, const FileName& name) const {
    for (const std::string_view extension : {"dbt", "DBT", "fpt", "FPT"}) {
      FileName memos = name;
      std::string& path = name.wrapping == FileName::Wrapping::zip ? memos.member : memos.location.path;
      path.replace(path.size() - name.extension().size(), std::string::npos, extension);
      if (!inspect(memos, context_.session()).exists) continue;
      table.use_memos(open_store(memos, context_.session()), meta::equal_ignoring_ascii_case(extension, "fpt"));
      return;
    }
    context_.log().basic("{} has no dbt or fpt file beside it, so its memos are null", name.shown());
  }

  const Settings& settings_;
  StepContext& context_;
  FileListSettings files_;
  FileFeed feed_;
  std::vector<DbaseFile::Definition> columns_;
  std::int64_t rows_ = 0;
};

const StepRegistration<XBaseInput, Settings> registration({
    .id = "XBaseInput",
    .label = "XBase input",
    .category = "Input",
    .summary = "Reads a dBase, Clipper or FoxPro table, with its memos and without its deleted records.",
});

}  // namespace
}  // namespace samovar::engine::sheets
