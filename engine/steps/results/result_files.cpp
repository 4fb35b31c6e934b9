#include <algorithm>

#include "engine/files/input_file.h"
#include "engine/runtime/result.h"
#include "engine/runtime/scope.h"
#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

/// Each code, with the words that rows show for it.
constexpr auto file_types = std::to_array<meta::Choice<std::string_view>>(
    {{"GENERAL", "General"}, {"LOG", "Log"}, {"ERRORLINE", "Error line"}, {"ERROR", "Error"}, {"WARNING", "Warning"}});

struct NoSettings {
  void declare(meta::Form& /*form*/) {}
};

class FilesFromResult final : public StreamStep {
 public:
  FilesFromResult(const NoSettings& /*settings*/, StepContext& context) : files_(context.previous_result().files) {
    context.output() = {};
    for (const char* name : {"type", "filename", "path", "parentorigin", "origin", "comment"}) {
      context.output().add({name, Type::string});
    }
    context.output().add({"timestamp", Type::date});
  }

  void run(Streams& streams) override {
    for (const ResultFile& file : files_) {
      const auto* type = std::ranges::find(file_types, file.type, &meta::Choice<std::string_view>::code);
      std::size_t column = 0;
      for (const std::string& text :
           {type != file_types.end() ? std::string(type->value) : file.type,
            FileName::parse(file.url, Variables()).short_name(), file.url, file.document, file.origin, file.comment}) {
        push_text(text, streams.row()[column++]);
      }
      streams.row()[column].push(file.time);
      streams.end_row();
    }
  }

 private:
  const ResultFiles& files_;
};

struct Settings {
  void declare(meta::Form& form) {
    form.text(field, {"filename_field", "Field with the file", meta::Role::field});
    form.choice(type, {"file_type", "Kind of file"}, file_types);
  }

  std::string field;
  std::string_view type = file_types.front().value;
};

class FilesToResult final : public BatchStep {
 public:
  FilesToResult(const Settings& settings, StepContext& context)
      : context_(context),
        names_(settings.field, context),
        type_(std::ranges::find(file_types, settings.type, &meta::Choice<std::string_view>::value)->code) {}

  void process(const Batch& batch, BatchOutput& output) const override {
    output.in_order([this, names = names_(batch)] {
      for (const std::string_view name : names->values<std::string_view>()) {
        context_.add_result_file(ResultFile{FileName::parse(name, context_.variables()).url(), type_,
                                            context_.scope().definition().name(), std::string(context_.name())});
      }
    });
    output.emit(batch);
  }

 private:
  StepContext& context_;
  FieldText names_;
  std::string type_;
};

const StepRegistration<FilesFromResult, NoSettings> from_result({
    .id = "FilesFromResult",
    .label = "Get files from result",
    .category = "Job",
    .summary = "Gives a row for each file that the earlier entries of the job have left in the result.",
});
const StepRegistration<FilesToResult, Settings> to_result({
    .id = "FilesToResult",
    .label = "Set files in result",
    .category = "Job",
    .summary = "Leaves the file that each row names for the next entries of the job.",
});

}  // namespace
}  // namespace samovar::engine
