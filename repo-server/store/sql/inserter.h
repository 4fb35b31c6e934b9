#pragma once

#include <deque>
#include <string>
#include <vector>

#include "repo-server/store/sql/connection.h"

namespace samovar::store {

/// Inserts rows into one table, many to a statement. Rows that are not flushed are dropped.
class Inserter {
 public:
  /// `target` is as in SQL: `table (column, column)`, or `table` for all its columns.
  Inserter(Connection& connection, std::string_view target) : connection_(connection), target_(target) {}

  /// Copies the values.
  void add(std::span<const Value> row);
  void add(std::initializer_list<Value> row) { add(std::span(row.begin(), row.size())); }
  void flush();

 private:
  Connection& connection_;
  std::string target_;
  std::size_t columns_ = 0;
  std::vector<Value> values_;
  std::deque<std::string> copies_;
  std::size_t bytes_ = 0;
};

}  // namespace samovar::store
