#include <algorithm>

#include "engine/runtime/scope.h"
#include "engine/runtime/step.h"
#include "engine/steps/matching_text.h"

namespace samovar::engine {
namespace {

struct Assignment {
  void declare(meta::Form& form) {
    using Reach = Scope::Reach;
    form.text(field, {"field_name", "Field", meta::Role::field});
    form.text(variable, {"variable_name", "Variable"});
    form.choice(reach, {"variable_type", "Valid in"},
                {{"JVM", Reach::all},
                 {"ROOT_JOB", Reach::all},
                 {"PARENT_JOB", Reach::caller},
                 {"GP_JOB", Reach::callers_caller}});
    form.text(fallback, {"default_value", "Value if no row comes"});
  }

  std::string field;
  std::string variable;
  Scope::Reach reach = Scope::Reach::all;
  std::string fallback;
};

struct Settings {
  void declare(meta::Form& form) {
    form.list(assignments, {"fields/field", "Variables"});
    form.flag(uses_masks, {"use_formatting", "Write values with their fields' formats"});
  }

  std::vector<Assignment> assignments;
  bool uses_masks = false;
};

class SetVariable final : public StreamStep {
 public:
  SetVariable(const Settings& settings, StepContext& context) : settings_(settings), context_(context) {
    // With defaults to set, the step has work to do even if no row could pass it.
    if (!std::ranges::all_of(settings.assignments, &std::string::empty, &Assignment::fallback)) return;
    for (const Assignment& assignment : settings.assignments) context.input().require(assignment.field);
  }

  void run(Streams& streams) override {
    const std::optional<Batch> batch = streams.read();
    for (const Assignment& assignment : settings_.assignments) {
      if (!batch && assignment.fallback.empty()) continue;
      if (assignment.variable.empty()) throw UserError("no variable is named for the field '{}'", assignment.field);
      const std::string value = batch ? text_of(assignment.field, *batch) : context_.expand(assignment.fallback);
      context_.scope().assign(assignment.variable, value, assignment.reach);
      // The value is not logged: it is often a password.
      context_.log().basic("Set variable {}", assignment.variable);
    }
    if (!batch) return;
    streams.write(batch->slice(0, 1));
    if (batch->rows > 1 || streams.read()) throw UserError("variables are set from one row, and a second has come");
  }

 private:
  std::string text_of(std::string_view name, const Batch& batch) const {
    const std::size_t column = context_.input().require(name);
    const ColumnPtr value = batch.slice(0, 1).columns[column];
    const Field& field = context_.input()[column];
    const ValueOptions& options = context_.value_options();
    const ColumnPtr text =
        settings_.uses_masks ? Converter::to_text(field, options)(value) : MatchingText(field, options)(value);
    return std::string(text->values<std::string_view>().front());
  }

  const Settings& settings_;
  StepContext& context_;
};

const StepRegistration<SetVariable, Settings> registration({
    .id = "SetVariable",
    .label = "Set variables",
    .category = "Job",
    .summary = "Sets variables from the fields of one row, for the entries that follow in the job. A second row is an "
               "error.",
});

}  // namespace
}  // namespace samovar::engine
