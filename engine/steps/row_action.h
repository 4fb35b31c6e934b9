#pragma once

#include <optional>
#include <string>
#include <utility>

#include "engine/runtime/step.h"
#include "engine/steps/files/field_text.h"

namespace samovar::engine {

/// A step that does something slow for each row, in order, and passes each on as soon as it is done.
class RowAction : public StreamStep {
 public:
  void run(Streams& streams) final {
    while (const std::optional<Batch> batch = streams.read()) {
      for (std::size_t at = 0; at < batch->rows; ++at) {
        Batch row = batch->slice(at, at + 1);
        streams.flush();
        try {
          act(row);
        } catch (const UserError& error) {
          // A stop unwinds the step here, so that it is not taken for a bad row.
          streams.flush();
          streams.reject(*batch, {at, error_field_, error.what(), error_code_});
          continue;
        }
        streams.write(std::move(row));
      }
    }
  }

 protected:
  explicit RowAction(std::string error_code, std::string error_field = {})
      : error_code_(std::move(error_code)), error_field_(std::move(error_field)) {}

  /// May add columns to the batch of one row. Throws UserError to reject it.
  virtual void act(Batch& row) = 0;

 private:
  std::string error_code_;
  std::string error_field_;
};

/// A field's value in a batch of one row: a Binary's bytes, and otherwise its text. Empty for a null, or if the setting
/// names no field.
class RowValue {
 public:
  RowValue() = default;
  /// Throws MissingField.
  RowValue(std::string_view field, const StepContext& context) {
    if (field.empty()) return;
    text_.emplace(field, context);
    is_binary_ = context.input()[text_->column()].type == Type::binary;
  }
  /// `what` is for the error if no field is named.
  static RowValue required(std::string_view field, std::string_view what, const StepContext& context) {
    if (field.empty()) throw UserError("no field is named for {}", what);
    return {field, context};
  }

  bool is_named() const { return text_.has_value(); }
  bool is_binary() const { return is_binary_; }
  std::string operator()(const Batch& row) const {
    if (!text_) return {};
    return std::string(text_in(is_binary_ ? row.columns[text_->column()] : (*text_)(row), 0));
  }

 private:
  std::optional<FieldText> text_;
  bool is_binary_ = false;
};

}  // namespace samovar::engine
