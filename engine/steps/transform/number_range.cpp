#include <charconv>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/steps/setting_values.h"

namespace samovar::engine {
namespace {

struct Rule {
  std::string lower;
  std::string upper;
  std::string label;

  void declare(meta::Form& form) {
    form.text(lower, {"lower_bound", "From"});
    form.text(upper, {"upper_bound", "Up to below"});
    form.text(label, {"value", "Label"});
  }
};

struct Settings {
  std::string field;
  std::string new_field;
  std::string otherwise;
  std::vector<Rule> rules;

  void declare(meta::Form& form) {
    form.text(field, {"inputField", "Field", meta::Role::field});
    form.text(new_field, {"outputField", "New field", meta::Role::new_field});
    form.list(rules, {"rules/rule", "Ranges"});
    form.text(otherwise, {"fallBackValue", "Label for null and for a number in no range"});
  }
};

double bound_of(std::string_view setting) {
  const std::string_view text = meta::trimmed(setting);
  double bound = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), bound);
  if (error != std::errc{} || end != text.end()) throw UserError("the bound '{}' is not a number", setting);
  return bound;
}

class NumberRange final : public BatchStep {
 public:
  NumberRange(const Settings& settings, StepContext& context)
      : otherwise_(settings.otherwise),
        column_(context.input().require(settings.field)),
        to_number_(converter_to(Type::number, context.input()[column_], context.value_options())) {
    for (const Rule& rule : settings.rules) {
      if (!rule.label.empty()) ranges_.push_back({bound_of(rule.lower), bound_of(rule.upper), rule.label});
    }
    context.output().add({settings.new_field, Type::string, 255});
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    const ColumnPtr numbers = to_number_(batch.columns[column_], errors);
    const auto values = numbers->values<double>();
    Column labels(Type::string);
    std::string joined;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      joined.clear();
      for (const Range& range : ranges_) {
        if (values[row] >= range.lower && values[row] < range.upper)
          joined.append(joined.empty() ? "" : ",") += range.label;
      }
      push_text(joined.empty() || numbers->is_null(row) ? otherwise_ : joined, labels);
    }
    Batch result = batch;
    result.add(std::move(labels));
    for (RowError& error : errors) error.code = "NumberRange001";
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  struct Range {
    double lower = 0;
    double upper = 0;
    std::string label;
  };

  std::string otherwise_;
  std::size_t column_;
  Converter to_number_;
  std::vector<Range> ranges_;
};

const StepRegistration<NumberRange, Settings> registration({
    .id = "NumberRange",
    .label = "Number range",
    .category = "Transform",
    .summary = "Labels a number by the ranges that it lies in. Several labels are joined with commas.",
});

}  // namespace
}  // namespace samovar::engine
