#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "repo-server/store/sql/connection.h"

/// The tables, as the migrations make them. What must cover every table asks here, and so cannot miss a new one.
namespace samovar::store {

struct Column {
  enum class Type { integer, text, bytes };

  /// A cell of this column as a parameter, which points into it.
  Value value_of(const std::optional<std::string>& cell) const;

  std::string name;
  Type type = Type::integer;
};

struct Table {
  bool has(std::string_view column) const { return std::ranges::find(columns, column, &Column::name) != columns.end(); }
  /// "a, b, c".
  std::string column_list() const;

  /// Its rows are parts of a blob, and go when that goes.
  bool belongs_to_blob() const { return columns[key.front()].name == "blob_id"; }
  /// Its rows can be made again from the blob's bytes.
  bool is_derived() const { return belongs_to_blob() && name != "sv_blob_chunk"; }

  std::string name;
  std::vector<Column> columns;
  std::vector<std::size_t> key;  ///< The primary key's columns.
};

/// After so many migrations, in the order in which they are made, and without `sv_migration`.
std::vector<Table> tables_of_schema(std::size_t number);
/// Those of this release.
const std::vector<Table>& all_tables();

/// How many migrations the database has had. Throws UserError if it holds no repository, or one of a newer release.
std::size_t schema_of(Connection& sql);

/// Visits every row, with all its columns, in the order of the key and in bounded memory.
void scan_table(Connection& sql, const Table& table, const std::function<void(const Row&)>& visit);

}  // namespace samovar::store
