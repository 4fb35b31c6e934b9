#include "engine/runtime/step.h"
#include "engine/steps/condition.h"

namespace samovar::engine {
namespace {

struct Settings {
  const meta::Element* condition = nullptr;
  std::string true_step;
  std::string false_step;

  void declare(meta::Form& form) {
    form.tree(condition, {"compare/condition", "Condition", meta::Code{"id_condition"}});
    form.text(true_step, {"send_true_to", "Send rows that match to", meta::Role::target_step});
    form.text(false_step, {"send_false_to", "Send other rows to", meta::Role::target_step});
  }

  const meta::Element& required_condition() const {
    if (condition == nullptr) throw UserError("no condition is given");
    return *condition;
  }
};

class FilterRows final : public BatchStep {
 public:
  FilterRows(const Settings& settings, StepContext& context)
      : condition_(settings.required_condition(), context.input(), context.value_options()),
        true_target_(context.target(settings.true_step)),
        false_target_(context.target(settings.false_step)) {
    // With no step named, the rows that match go down every hop.
    if (!true_target_ && !false_target_) true_target_ = Target{};
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    const Condition::Mask matches = condition_(batch, errors);
    output.reject(std::move(errors));
    if (true_target_) output.emit(batch, rows_where(matches, true), *true_target_);
    if (false_target_) output.emit(batch, rows_where(matches, false), *false_target_);
  }

 private:
  Condition condition_;
  std::optional<Target> true_target_;
  std::optional<Target> false_target_;
};

const StepRegistration<FilterRows, Settings> registration({
    .id = "FilterRows",
    .label = "Filter rows",
    .category = "Flow",
    .summary = "Sends the rows that meet a condition one way, and the rest another or nowhere.",
});

}  // namespace
}  // namespace samovar::engine
