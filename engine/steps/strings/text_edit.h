#pragma once

#include <optional>
#include <string>

#include "engine/runtime/step.h"
#include "engine/steps/field_list.h"

namespace samovar::engine {

/// What the rules of the steps that edit a String have in common.
struct TextEditSettings {
  std::string source;
  std::string target;

  void declare(meta::Form& form) {
    form.text(source, {"in_stream_name", "Field", meta::Role::field});
    form.text(target, {"out_stream_name", "New field; with none, the field itself changes", meta::Role::new_field});
  }
};

/// Where such a rule takes its text from, and where it puts the result.
class TextEdit {
 public:
  /// The length that Kettle gives the new fields of most such steps.
  static constexpr int usual_length = 100;

  TextEdit(const TextEditSettings& settings, int new_length, StepContext& context)
      : source_(require_string(context.input(), settings.source)),
        target_(source_),
        trim_(Converter::to_text(context.input()[source_], context.value_options())) {
    const std::string name = context.expand(settings.target);
    if (!name.empty()) target_ = context.output().add({name, Type::string, new_length});
  }

  std::size_t target() const { return target_; }
  ColumnPtr read(const Batch& batch) const { return trim_(batch.columns[source_]); }
  /// The rules of a step must write in the order in which they were made.
  void write(Column texts, Batch& batch) const {
    if (target_ == batch.columns.size()) batch.columns.emplace_back();
    batch.columns[target_] = share(std::move(texts));
  }

 private:
  std::size_t source_;
  std::size_t target_;
  Converter trim_;
};

}  // namespace samovar::engine
