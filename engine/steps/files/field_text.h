#pragma once

#include <string_view>

#include "engine/runtime/step_context.h"

namespace samovar::engine {

/// A field of a step's input, read as text. Immutable and thread-safe.
class FieldText {
 public:
  /// Throws MissingField.
  FieldText(std::string_view name, const StepContext& context, Input input = {})
      : column_(context.input(input).require(name)),
        to_text_(Converter::to_text(context.input(input)[column_], context.value_options())) {}

  std::size_t column() const { return column_; }
  ColumnPtr operator()(const Batch& batch) const { return to_text_(batch.columns[column_]); }

 private:
  std::size_t column_;
  Converter to_text_;
};

/// Empty for a null.
inline std::string_view text_in(const ColumnPtr& texts, std::size_t row) {
  return texts->values<std::string_view>()[row];
}

}  // namespace samovar::engine
