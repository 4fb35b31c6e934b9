#include <algorithm>

#include "engine/runtime/step.h"
#include "engine/steps/matching_text.h"
#include "engine/steps/setting_values.h"
#include "engine/text/measures.h"
#include "engine/value/overlay.h"
#include "engine/value/value_index.h"

namespace samovar::engine {
namespace {

struct Mapping {
  std::string source;
  std::string target;

  void declare(meta::Form& form) {
    form.text(source, {"source_value", "Value; none stands for null"});
    form.text(target, {"target_value", "What it becomes"});
  }
};

struct Settings {
  std::string field;
  std::string new_field;
  std::string otherwise;
  std::vector<Mapping> mappings;

  void declare(meta::Form& form) {
    form.text(field, {"field_to_use", "Field", meta::Role::field});
    form.text(new_field, {"target_field", "New field; with none, the field itself changes", meta::Role::new_field});
    form.list(mappings, {"fields/field", "Values"});
    form.text(otherwise, {"non_match_default", "What any other value but null becomes"});
  }
};

class ValueMapper final : public BatchStep {
 public:
  ValueMapper(const Settings& settings, StepContext& context)
      : column_(context.input().require(settings.field)),
        in_place_(settings.new_field.empty()),
        to_text_(context.input()[column_], context.value_options()),
        sources_({.type = Type::string}, {}) {
    if (std::ranges::count(settings.mappings, "", &Mapping::source) > 1) throw UserError("null is mapped twice");
    Column targets(Type::string);
    std::int64_t longest = -1;
    const auto add_target = [&](const std::string& text) {
      push_text(text, targets);
      if (!text.empty()) longest = std::max(longest, java_length(text));
      return static_cast<std::uint32_t>(targets.size() - 1);
    };
    for (const Mapping& mapping : settings.mappings) {
      const std::uint32_t source = sources_.add(one_text(mapping.source)).front();
      target_of_.resize(sources_.size());
      target_of_[source] = add_target(mapping.target);
    }
    if (!settings.otherwise.empty()) otherwise_ = add_target(settings.otherwise);

    const Field field = in_place_ ? Field{settings.field, context.input()[column_].type}
                                  : Field{settings.new_field, Type::string, static_cast<int>(longest)};
    targets_ = Converter::from_text(field, context.value_options())(share(std::move(targets)), faults_);
    if (!in_place_) context.output().add(field);
  }

  void process(const Batch& batch, BatchOutput& output) const override {
    const ColumnPtr texts = to_text_(batch.columns[column_]);
    const auto values = texts->values<std::string_view>();
    Selection rows = sources_.find(texts);
    std::vector<RowError> errors;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      rows[row] = rows[row] != no_row ? target_of_[rows[row]] : values[row].empty() ? no_row : otherwise_;
      for (const RowError& fault : faults_) {
        if (fault.row == rows[row]) errors.push_back({row, fault.field, fault.message});
      }
    }
    Batch result = batch;
    if (in_place_) {
      result.columns[column_] = overlaid(batch.columns[column_], *targets_, rows);
    } else {
      result.add(targets_->take(rows));
    }
    output.reject(std::move(errors));
    output.emit(std::move(result));
  }

 private:
  std::size_t column_;
  bool in_place_;
  MatchingText to_text_;
  ValueIndex sources_;
  Selection target_of_;
  std::uint32_t otherwise_ = no_row;
  ColumnPtr targets_;
  std::vector<RowError> faults_;  ///< The targets that do not fit the field's type.
};

const StepRegistration<ValueMapper, Settings> registration({
    .id = "ValueMapper",
    .label = "Value mapper",
    .category = "Transform",
    .summary = "Turns listed values into others, in place or into a new field.",
});

}  // namespace
}  // namespace samovar::engine
