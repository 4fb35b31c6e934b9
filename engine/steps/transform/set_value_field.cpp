#include "engine/runtime/step.h"

namespace samovar::engine {
namespace {

struct Assignment {
  std::string target;
  std::string source;

  void declare(meta::Form& form) {
    form.text(target, {"name", "Field", meta::Role::field});
    form.text(source, {"replaceby", "Field whose value it takes", meta::Role::field, meta::Code{"replace_by"}});
  }
};

struct Settings {
  std::vector<Assignment> assignments;

  void declare(meta::Form& form) { form.list(assignments, {"fields/field", "Fields", meta::Code{"field_"}}); }
};

class SetValueField final : public BatchStep {
 public:
  SetValueField(const Settings& settings, StepContext& context) {
    Layout& layout = context.output();
    for (const Assignment& assignment : settings.assignments) {
      const std::size_t target = layout.require(context.expand(assignment.target));
      const std::size_t source = layout.require(context.expand(assignment.source));
      if (layout[target].type != layout[source].type) {
        throw MissingField("the {} '{}' cannot take the value of the {} '{}'", name_of(layout[target].type),
                           layout[target].name, name_of(layout[source].type), layout[source].name);
      }
      layout[target].lazy = layout[target].lazy && layout[target].mask == layout[source].mask;
      copies_.emplace_back(target, source);
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch result = batch;
    for (const auto& [target, source] : copies_) result.columns[target] = result.columns[source];
    output.emit(std::move(result));
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> copies_;
};

const StepRegistration<SetValueField, Settings> registration({
    .id = "SetValueField",
    .label = "Set field value",
    .category = "Transform",
    .summary = "Overwrites fields with the values of others of the same type, in the order listed.",
});

}  // namespace
}  // namespace samovar::engine
