#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/value/column.h"
#include "engine/value/field.h"

namespace samovar::engine {

/// A run of rows, as one column for each field of a layout. Cheap to copy: the columns are shared.
struct Batch {
  std::size_t rows = 0;  ///< Stated apart, since rows may have no fields.
  std::vector<ColumnPtr> columns;

  const Column& operator[](std::size_t field) const { return *columns[field]; }
  void add(Column column) { columns.push_back(share(std::move(column))); }
  /// Adds the columns of a batch with as many rows.
  void add(const Batch& other) { columns.insert(columns.end(), other.columns.begin(), other.columns.end()); }

  /// The chosen rows, in the order given.
  Batch take(std::span<const std::uint32_t> chosen) const;
  Batch slice(std::size_t begin, std::size_t end) const;
  std::size_t bytes() const;
};

/// Why one row of a batch cannot be processed.
struct RowError {
  std::size_t row = 0;
  std::string field;
  std::string message;     ///< Names the value, but neither the field nor the step.
  std::string code;        ///< For an error hop's code field, where Kettle has one.
  std::int64_t count = 1;  ///< How many faults the texts speak of.
};

/// Joins the errors of each row into one, in row order.
std::vector<RowError> one_for_each_row(std::vector<RowError> errors);

/// Collects rows one by one. It owns all its text, so it keeps no other batch alive.
class BatchBuilder {
 public:
  explicit BatchBuilder(const Layout& layout);

  /// Push one value onto each column, then call `end_row`.
  Column& operator[](std::size_t field) { return columns_[field]; }
  /// Pushes a row of `source` onto the columns from `first_field` on.
  void copy(const Batch& source, std::size_t row, std::size_t first_field = 0);
  void end_row() { ++rows_; }

  /// Adds whole rows from a batch of the same layout.
  void append(const Batch& source, std::size_t begin, std::size_t end);

  std::size_t rows() const { return rows_; }
  /// Hands over the rows so far and starts afresh.
  Batch finish();

 private:
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace samovar::engine
