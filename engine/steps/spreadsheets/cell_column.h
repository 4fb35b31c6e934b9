#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/steps/spreadsheets/cell.h"
#include "engine/value/conversion.h"
#include "engine/value/time_zone.h"

namespace samovar::engine::sheets {

/// Collects the cells of one field. Each has a type of its own, so each kind is converted by itself.
class CellColumn {
 public:
  CellColumn(Field field, bool is_strict, const ValueOptions& options);
  void add(std::size_t row, const Cell& cell, Epoch epoch);

  /// Hands over the rows so far, and starts afresh.
  ColumnPtr finish(std::size_t rows, std::vector<RowError>& errors);

 private:
  /// In the order of Cell::Kind.
  static constexpr std::array kind_types{Type::string, Type::number, Type::date, Type::boolean};

  bool wants_time() const { return field_.type == Type::date || field_.type == Type::timestamp; }

  bool fits_strictly(Cell::Kind kind) const;

  /// It is the digits of a format such as yyyyMMdd, or else a date whose cell has lost its format.
  void add_number_as_time(std::size_t row, double number, Epoch epoch);
  std::int64_t instant_of(std::int64_t clock) const;
  Column& place(std::size_t row, Cell::Kind of_kind);
  void fault(std::size_t row, std::string message) { faults_.push_back({row, field_.name, std::move(message)}); }

  /// Made on first use, since a String field's format may suit numbers or dates, and not both.
  const Converter& converter(std::size_t kind);

  Field field_;
  bool is_strict_;
  const ValueOptions& options_;
  TimeZone zone_;
  std::vector<Column> cells_;
  std::array<std::vector<std::size_t>, kind_types.size()> rows_;
  std::array<std::optional<Converter>, kind_types.size()> converters_;
  std::vector<std::optional<std::pair<std::size_t, std::size_t>>> places_;  ///< For each row: a kind, and which of it.
  std::vector<RowError> faults_;
};

}  // namespace samovar::engine::sheets
