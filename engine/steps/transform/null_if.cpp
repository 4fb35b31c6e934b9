#include <map>

#include "engine/runtime/step.h"
#include "engine/value/overlay.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

struct Rule {
  std::string field;
  std::string value;

  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", meta::Role::field});
    form.text(value, {"value", "Value, in the field's format"});
  }
};

struct Settings {
  std::vector<Rule> rules;

  void declare(meta::Form& form) { form.list(rules, {"fields/field", "Values", meta::Code{"field_"}}); }
};

class NullIf final : public BatchStep {
 public:
  NullIf(const Settings& settings, StepContext& context) {
    const ValueOptions& options = context.value_options();
    for (const Rule& rule : settings.rules) {
      const std::size_t column = context.input().require(rule.field);
      const Field& field = context.input()[column];
      const Field as_read{.name = field.name, .type = field.type, .mask = field.mask};
      values_.try_emplace(column, field, options).first->second.add(parse_constant(rule.value, as_read, options));
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result = batch;
    for (const auto& [column, values] : values_) {
      const ColumnPtr& given = batch.columns[column];
      result.columns[column] = overlaid(given, Column::of_nulls(given->type(), values.size()), values.find(given));
    }
    output.emit(std::move(result));
  }

 private:
  std::map<std::size_t, ValueIndex> values_;  ///< By column.
};

const StepRegistration<NullIf, Settings> registration({
    .id = "NullIf",
    .label = "Null if",
    .category = "Utility",
    .summary = "Turns listed values into null.",
});

}  // namespace
}  // namespace samovar::engine
