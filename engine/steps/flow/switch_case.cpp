#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;

struct Case {
  std::string value;
  std::string step;

  void declare(meta::Form& form) {
    form.text(value, {"value", "Value; none stands for null"});
    form.text(step, {"target_step", "Send the rows to", meta::Role::target_step});
  }
};

struct Settings {
  std::string field;
  bool contains = false;
  Field as_read;
  std::vector<Case> cases;
  std::string default_step;

  void declare(meta::Form& form) {
    form.text(field, {"fieldname", "Field", meta::Role::field});
    form.flag(contains, {"use_contains", "Take the first case that the field's text contains"});
    form.choice(as_read.type, {"case_value_type", "Type of the values; None is String"}, type_choices);
    form.text(as_read.mask, {"case_value_format", "Their format"});
    form.text(as_read.decimal_symbol, {"case_value_decimal", "Their decimal symbol"});
    form.text(as_read.grouping_symbol, {"case_value_group", "Their grouping symbol"});
    form.list(cases, {"cases/case", "Cases", meta::Code{"case_"}});
    form.text(default_step, {"default_target_step", "Send other rows to", meta::Role::target_step});
    as_read.name = field;
    if (as_read.type == Type::none || contains) as_read.type = Type::string;
  }
};

class SwitchCase final : public BatchStep {
 public:
  SwitchCase(const Settings& settings, StepContext& context)
      : settings_(settings),
        column_(context.input().require(settings.field)),
        convert_(converter_to(settings.as_read.type, context.input()[column_], context.value_options())),
        values_(settings.as_read, context.value_options()) {
    for (const Case& listed : settings.cases) {
      const Text text = listed.value.find_first_not_of(' ') == Text::npos ? Text() : Text(listed.value);
      const ColumnPtr value = text.empty() ? share(Column::of_nulls(settings.as_read.type, 1))
                                           : parse_constant(text, settings.as_read, context.value_options());
      const std::uint32_t number = values_.add(value).front();
      routes_.resize(values_.size());
      const auto target = context.target(listed.step);
      routes_[number].lacks_step = routes_[number].lacks_step || !target;
      if (target) add(*target, routes_[number]);
      if (!text.empty()) parts_.emplace_back(text, number);
    }
    if (const auto target = default_target(context)) add(*target, otherwise_);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    std::vector<RowError> errors;
    const ColumnPtr values = convert_(batch.columns[column_], errors);
    const Selection numbers = values_.find(values);
    std::vector<Selection> rows(targets_.size());
    for (std::uint32_t row = 0; row < batch.rows; ++row) {
      const bool by_part = settings_.contains && !values->values<Text>()[row].empty();
      const std::uint32_t number = by_part ? first_contained(values->values<Text>()[row]) : numbers[row];
      const Route& route = number == no_row ? otherwise_ : routes_[number];
      for (const std::size_t target : route.targets) rows[target].push_back(row);
      if (route.lacks_step) {
        errors.push_back(
            {row, settings_.field, fmt::format("the case for '{}' has no step", describe_value(*values, row))});
      }
    }
    output.reject(std::move(errors));
    for (std::size_t target = 0; target < targets_.size(); ++target)
      output.emit(batch, std::move(rows[target]), targets_[target]);
  }

 private:
  struct Route {
    std::vector<std::size_t> targets;
    bool lacks_step = false;
  };

  /// As in Kettle, disabling its hop drops the other rows.
  std::optional<Target> default_target(const StepContext& context) const {
    try {
      return context.target(settings_.default_step);
    } catch (const UserError&) {
      return std::nullopt;
    }
  }

  void add(Target target, Route& route) {
    const std::size_t index = std::ranges::find(targets_, target.hop, &Target::hop) - targets_.begin();
    if (index == targets_.size()) targets_.push_back(target);
    if (std::ranges::count(route.targets, index) == 0) route.targets.push_back(index);
  }

  std::uint32_t first_contained(Text text) const {
    for (const auto& [part, number] : parts_) {
      if (text.find(part) != Text::npos) return number;
    }
    return no_row;
  }

  const Settings& settings_;
  std::size_t column_;
  Converter convert_;
  ValueIndex values_;
  std::vector<std::pair<Text, std::uint32_t>> parts_;
  std::vector<Target> targets_;
  std::vector<Route> routes_;  ///< By the number of the value.
  Route otherwise_;
};

const StepRegistration<SwitchCase, Settings> registration({
    .id = "SwitchCase",
    .label = "Switch / case",
    .category = "Flow",
    .summary = "Sends each row to the steps that are listed for a field's value, or else to a default step or "
               "nowhere.",
});

}  // namespace
}  // namespace samovar::engine
