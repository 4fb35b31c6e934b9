#include "engine/files/text_source.h"
#include "engine/steps/files/document_input.h"

namespace samovar::engine {
namespace {

struct LoadedField : ExtractedField {
  bool is_size = false;

  void declare(meta::Form& form) {
    ExtractedField::declare(form);
    form.choice(is_size, {"element_type", "Part of the file", meta::Code{"element_type"}},
                {{"content", false}, {"size", true}});
    if (is_size && type == Type::none) type = Type::integer;
  }
};

struct Settings : DocumentSettings {
  std::string encoding;
  std::vector<LoadedField> fields;

  void declare(meta::Form& form) {
    declare_rows(form);
    form.flag(from_field, {"IsInFields", "Take the file names from a field"});
    form.text(source_field, {"DynamicFilenameField", "Field with the file name", meta::Role::field});
    form.flag(ignores_empty_files, {"IsIgnoreEmptyFile", "Pass over empty files"});
    form.flag(ignores_missing_files, {"IsIgnoreMissingPath", "Pass over missing files"});
    form.flag(adds_result_files, {"addresultfile", "Add the files to the result"});
    form.text(encoding, {"encoding", "Encoding"});
    form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}});
    file_fields.declare(form);
  }
};

class LoadFileInput final : public DocumentInput {
 public:
  LoadFileInput(const Settings& settings, StepContext& context)
      : DocumentInput(settings, {settings.fields.begin(), settings.fields.end()},
                      {.error_code = "LoadFileInput001", .lists_files_when_opened = true}, context),
        fields_(settings.fields),
        encoding_(effective_encoding(settings.encoding, context.variables())) {}

 private:
  void read(const Source& source) override {
    for (std::size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].is_size) {
        cell(field) = {Cell::Kind::number, std::to_string(source.file->size)};
        continue;
      }
      require_holdable(source);
      cell(field) = {Cell::Kind::text, fields_[field].type == Type::binary
                                           ? bytes_of(source)->read_all(source.name, max_held_bytes)
                                           : decoded_text(bytes_of(source), encoding_, source.name)};
    }
    end_record(1);
  }

  const std::vector<LoadedField>& fields_;
  std::string encoding_;
};

const StepRegistration<LoadFileInput, Settings> registration({
    .id = "LoadFileInput",
    .label = "Load file content in memory",
    .category = "Input",
    .summary = "Makes one row of each file, with its whole content as text or bytes, and its size.",
});

}  // namespace
}  // namespace samovar::engine
