#include "engine/runtime/step.h"
#include "engine/steps/transform/substitute.h"

namespace samovar::engine {
namespace {

struct Assignment {
  std::string field;
  std::string value;
  std::string mask;
  bool is_empty_string = false;

  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", meta::Role::field});
    form.text(value, {"value", "Value; none is null", meta::Code{"replace_value"}});
    form.text(mask, {"mask", "Its format; with none, the field's", meta::Code{"replace_mask"}});
    form.flag(is_empty_string, {"set_empty_string", "Set empty string", meta::Code{"set_empty_string"}});
  }
};

struct Settings {
  std::vector<Assignment> assignments;
  bool uses_variables = false;

  void declare(meta::Form& form) {
    form.list(assignments, {"fields/field", "Fields", meta::Code{"field_"}});
    form.flag(uses_variables, {"usevar", "Replace variables in the values"});
  }
};

class SetValueConstant final : public BatchStep {
 public:
  SetValueConstant(const Settings& settings, StepContext& context) {
    for (const Assignment& assignment : settings.assignments) {
      const std::size_t column = context.input().require(assignment.field);
      substitutes_.emplace_back(column, context.input()[column],
                                settings.uses_variables ? context.expand(assignment.value) : assignment.value,
                                assignment.mask, assignment.is_empty_string, context.value_options());
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    const std::vector<std::uint8_t> every_row(batch.rows, 1);
    Batch result = batch;
    std::vector<RowError> errors;
    for (const Substitute& substitute : substitutes_) substitute.apply(every_row, result, "SVC001", errors);
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  std::vector<Substitute> substitutes_;
};

const StepRegistration<SetValueConstant, Settings> registration({
    .id = "SetValueConstant",
    .label = "Set field value to a constant",
    .category = "Transform",
    .summary = "Overwrites fields with constants, read as each field's type.",
});

}  // namespace
}  // namespace samovar::engine
