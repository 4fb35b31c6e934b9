#pragma once

#include <functional>
#include <map>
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

  /// The mask with which a field of this type is written if it has neither a mask nor a length.
  std::string default_mask(Type type) const;
  /// A field that a step makes up. As in Kettle, a number is given the default mask, so its length does not show.
  Field new_field(std::string name, Type type, int length = -1, int precision = -1) const {
    return {std::move(name), type, length, precision, is_numeric(type) ? default_mask(type) : ""};
  }

  bool empty_string_differs_from_null = false;
  bool lenient_numbers = false;
  std::map<Type, std::string> default_masks;  ///< Only those that a variable replaces.
};

/// Turns the values of one field into those of another, with the masks compiled once. Text is parsed as `to` says and
/// written as `from` says. Immutable, cheap to copy and thread-safe.
class Converter {
 public:
  /// Throws UserError for a mask, locale or zone that cannot be used.
  Converter(const Field& from, const Field& to, const ValueOptions& options);

  /// A converter to the text that `field` writes, which for a lazy field is its spelling.
  static Converter to_text(const Field& field, const ValueOptions& options);
  /// A converter from text to `field`, which trims as the field says, makes empty text null and, for a lazy Date,
  /// Timestamp or Boolean, keeps the spellings.
  static Converter from_text(const Field& field, const ValueOptions& options);

  /// A value that cannot be converted becomes a null and adds to `errors`, in row order. Returns `column` itself when
  /// there is nothing to do.
  ColumnPtr operator()(const ColumnPtr& column, std::vector<RowError>& errors) const;
  /// The same, but throws a UserError, naming the field and the value, at the first failure.
  ColumnPtr operator()(const ColumnPtr& column) const;

 private:
  class Plan;
  explicit Converter(std::shared_ptr<const Plan> plan) : plan_(std::move(plan)) {}

  std::shared_ptr<const Plan> plan_;
};

/// A column of one value, read from the text of a setting. Throws UserError if it does not fit the field.
ColumnPtr parse_constant(std::string_view text, const Field& field, const ValueOptions& options);

/// A value as a message shows it: exact, whatever its field's mask, and cut short if it is long.
std::string describe_value(const Column& column, std::size_t row);

}  // namespace samovar::engine
