#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/value/conversion.h"
#include "engine/value/overlay.h"

namespace samovar::engine {

/// A value from a setting that takes the place of a field's own. One that does not fit the field is a fault only of the
/// rows that need it.
class Substitute {
 public:
  /// `text` is read with `mask` or, if there is none, with the field's.
  Substitute(std::size_t column, Field field, std::string_view text, std::string_view mask, bool is_empty_string,
             const ValueOptions& options)
      : column_(column), name_(field.name), value_(share(Column::of_nulls(field.type, 1))) {
    if (is_empty_string && field.type == Type::string) value_ = share(Column(Type::string, 1));
    if (is_empty_string || text.empty()) return;
    if (!mask.empty()) field.mask = mask;
    field.lazy = false;
    Column given(Type::string);
    given.push(given.keep(text));
    value_ = Converter::from_text(field, options)(share(std::move(given)), faults_);
  }

  std::size_t column() const { return column_; }

  /// For the rows whose byte in `mask` is 1. `code` is for the error hop.
  void apply(std::span<const std::uint8_t> mask, Batch& batch, const char* code, std::vector<RowError>& errors) const {
    Selection rows(batch.rows);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      rows[row] = mask[row] != 0 ? 0 : no_row;
      if (mask[row] != 0 && !faults_.empty()) errors.push_back({row, name_, faults_.front().message, code});
    }
    batch.columns[column_] = overlaid(batch.columns[column_], *value_, rows);
  }

 private:
  std::size_t column_;
  std::string name_;
  ColumnPtr value_;
  std::vector<RowError> faults_;
};

}  // namespace samovar::engine
