#include "engine/files/input_file.h"
#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::string name_field;
  std::string result_field;
  bool adds_kind = false;
  std::string kind_field;
  bool adds_result_files = false;

  void declare(meta::Form& form) {
    form.text(name_field, {"filenamefield", "Field with the file name", meta::Role::field});
    form.text(result_field, {"resultfieldname", "Field for whether it exists", meta::Role::new_field});
    form.flag(adds_kind, {"includefiletype", "Say whether it is a file or a folder"});
    form.text(kind_field, {"filetypefieldname", "Field for 'file' or 'folder'", meta::Role::new_field});
    form.flag(adds_result_files, {"addresultfilenames", "Add the files that exist to the result"});
  }
};

class FileExists final : public BatchStep {
 public:
  FileExists(const Settings& settings, StepContext& context)
      : settings_(settings), context_(context), names_(settings.name_field, context) {
    if (settings.result_field.empty()) throw CannotStart("the field for the result has no name");
    context.output().add({context.expand(settings.result_field), Type::boolean});
    if (adds_kind()) context.output().add({context.expand(settings.kind_field), Type::string});
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    const ColumnPtr names = names_(batch);
    Column found(Type::boolean);
    Column kinds(Type::string);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      FileInfo file;
      try {
        if (!text_in(names, row).empty())
          file = inspect(FileName::parse(text_in(names, row), context_.variables()), context_.session());
      } catch (const UserError& error) {
        output.reject({{row, settings_.name_field, error.what(), "FileExistsO01"}});
      }
      found.push(static_cast<std::uint8_t>(file.exists));
      file.exists ? push_text(file.is_folder ? "folder" : "file", kinds) : kinds.push_null();
      if (settings_.adds_result_files && file.exists && !file.is_folder) {
        output.in_order([this, location = file.name.location] { context_.add_result_file(location); });
      }
    }
    Batch result = batch;
    result.add(std::move(found));
    if (adds_kind()) result.add(std::move(kinds));
    output.emit(std::move(result));
  }

 private:
  bool adds_kind() const { return settings_.adds_kind && !settings_.kind_field.empty(); }

  const Settings& settings_;
  StepContext& context_;
  FieldText names_;
};

const StepRegistration<FileExists, Settings> registration({
    .id = "FileExists",
    .label = "File exists",
    .category = "Lookup",
    .summary = "Adds whether the file or folder that a field names exists.",
});

}  // namespace
}  // namespace samovar::engine
