#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/batch.h"

namespace samovar::engine {

/// What a run's variables change about values.
struct ValueOptions {
  using Lookup = std::function<std::optional<std::string>(std::string_view name)>;
  static ValueOptions from_variables(const Lookup& lookup);

  bool empty_string_differs_from_null = false;
};

/// Turns the values of one field into those of another, with the masks compiled once. Text is parsed as `to` says and
/// written as `from` says. Immutable, cheap to copy and thread-safe.
class Converter {
 public:
  /// Throws UserError for a mask, locale or zone that cannot be used.
  Converter(const Field& from, const Field& to, const ValueOptions& options);

  /// A converter to the text that `field` writes, which for a lazy field is its spelling.
  static Converter to_text(const Field& field, const ValueOptions& options);
  /// A converter from text to `field`, which trims as the field says.
  static Converter from_text(const Field& field, const ValueOptions& options);

  /// A value that cannot be converted becomes a null and adds to `errors`, in row order. Returns `column` itself when
  /// there is nothing to do.
  ColumnPtr operator()(const ColumnPtr& column, std::vector<RowError>& errors) const;
  /// The same, but throws a UserError, naming the field and the value, at the first failure.
  ColumnPtr operator()(const ColumnPtr& column) const;
};

/// A column of one value, read from the text of a setting. Throws UserError if it does not fit the field.
ColumnPtr parse_constant(std::string_view text, const Field& field, const ValueOptions& options);

}  // namespace samovar::engine
