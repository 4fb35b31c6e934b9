#pragma once

#include <span>
#include <vector>

#include "engine/database/connection.h"
#include "engine/value/batch.h"
#include "engine/value/time_zone.h"

namespace samovar::engine {

/// Rows as a driver takes them.
struct BoundRows {
  std::span<const SqlValue> rows(std::size_t begin, std::size_t end) const {
    return std::span(values).subspan(begin * width, (end - begin) * width);
  }
  std::span<const SqlValue> row(std::size_t index) const { return rows(index, index + 1); }

  std::size_t width = 0;
  std::vector<SqlValue> values;  ///< Row after row.
  Batch source;                  ///< This and `texts` hold what the values point to.
  Column texts{Type::string};
};

/// Turns values into the text of one connection, and back. Immutable and thread-safe.
class SqlValues {
 public:
  SqlValues(const Connection& connection, bool keeps_empty_text);

  /// The types as which these fields are bound.
  std::vector<Type> bound_types(const Layout& layout, std::span<const std::size_t> fields) const;
  BoundRows bind(const Batch& batch, const Layout& layout, std::span<const std::size_t> fields) const;

  /// Throws UserError if the cell is no value of the field's type.
  void push(Cell cell, const Field& field, Column& column) const;

 private:
  Cell text_of(const Column& column, std::size_t row, const Field& field, Column& texts) const;
  char* write_time(Timestamp time, bool only_day, char* at) const;
  std::optional<Timestamp> parse_time(std::string_view text) const;
  bool push_parsed(std::string_view text, Column& column) const;

  SqlFamily family_;
  bool has_booleans_;
  bool keeps_empty_text_;
  TimeZone zone_;
};

}  // namespace samovar::engine
