#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_settings.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::vector<FieldSettings> fields;
  bool puts_declared_first = false;

  void declare(meta::Form& form) {
    form.list(fields, {"fields/field", "Fields that the caller must give", meta::Code{"field_"}});
    form.flag(puts_declared_first, {"fields/select_unspecified", "Put these first, and the others after them by name"});
  }
};

class MappingInput final : public BatchStep {
 public:
  MappingInput(const Settings& settings, StepContext& context) {
    const Layout& input = context.input();
    Layout& output = context.output() = {};
    for (const FieldSettings& field : settings.fields) {
      if (field.name.empty()) continue;
      if (!context.has_input()) {
        // Run by itself, the transformation gets no rows, but its steps can still be checked.
        output.add(context.value_options().new_field(field.name, field.type == Type::none ? Type::string : field.type));
      } else if (const std::size_t column = input.require(field.name); settings.puts_declared_first) {
        columns_.push_back(column);
      }
    }
    const auto declared = std::ssize(columns_);
    for (std::size_t column = 0; column < input.size(); ++column) {
      if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
    }
    if (settings.puts_declared_first) {
      std::ranges::stable_sort(columns_.begin() + declared, columns_.end(), {},
                               [&](std::size_t column) { return input[column].name; });
    }
    for (const std::size_t column : columns_) output.add(input[column]);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch arranged{batch.rows};
    for (const std::size_t column : columns_) arranged.columns.push_back(batch.columns[column]);
    output.emit(std::move(arranged));
  }

 private:
  std::vector<std::size_t> columns_;
};

const StepRegistration<MappingInput, Settings> registration({
    .id = "MappingInput",
    .label = "Mapping input specification",
    .category = "Mapping",
    .summary = "Where the caller's rows enter a sub-transformation.",
});

}  // namespace
}  // namespace samovar::engine
