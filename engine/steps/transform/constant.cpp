#include "engine/runtime/step.h"
#include "engine/steps/constant_row.h"
#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

struct Settings {
  std::vector<ConstantSettings> fields;

  void declare(meta::Form& form) { form.list(fields, {"fields/field", "Fields", meta::Code{"field_"}}); }
};

class Constant final : public BatchStep {
 public:
  Constant(const Settings& settings, StepContext& context) {
    const ValueOptions& options = context.value_options();
    for (const ConstantSettings& constant : settings.fields) {
      if (constant.name.empty()) continue;
      Field as_read = constant.field();
      as_read.lenient_dates = true;
      std::string_view text = constant.value;
      if (is_numeric(constant.type)) take_prefix(text = trimmed(text, Trim::both), "+");
      // Plain notation is good for these two whatever their format says.
      const bool is_exact = constant.type == Type::integer || constant.type == Type::big_number;
      if (is_exact && Decimal::parse(text)) as_read = {constant.name, constant.type};
      constants_.add(as_read, text, constant.is_empty_string, options);

      // The format is only for reading, and the length pads no number.
      context.output().add(options.new_field(constant.name, constant.type, constant.length, constant.precision));
    }
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    Batch extended = batch;
    constants_.append_to(extended);
    output.emit(std::move(extended));
  }

 private:
  ConstantRow constants_;
};

const StepRegistration<Constant, Settings> registration({
    .id = "Constant",
    .label = "Add constants",
    .category = "Transform",
    .summary = "Adds fields that have the same value in every row.",
});

}  // namespace
}  // namespace samovar::engine
