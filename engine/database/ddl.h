#pragma once

#include "engine/database/database.h"

/// The statements that make tables fit what steps write to them.
namespace samovar::engine {

/// Names are as settings give them, with variables replaced.
struct TableNeed {
  struct Index {
    std::string purpose;  ///< The end of its name.
    std::vector<std::string> columns;
    bool is_unique = false;
  };

  /// A column that is there already is only widened, if it is text.
  void add(std::string column, Field field);
  /// What another step needs of the same table.
  void merge(const TableNeed& other);

  std::string schema;
  std::string table;
  Layout columns;
  std::string technical_key;
  bool generates_key = false;
  std::string sequence;
  std::vector<Index> indexes;
};

/// Elsewhere, technical keys that are to come from a sequence follow the table's maximum.
constexpr bool has_sequences(SqlFamily family) {
  return family == SqlFamily::postgresql || family == SqlFamily::oracle || family == SqlFamily::sql_server;
}

/// Laid out as Kettle does, with its types, and without the semicolon. `table` is as SQL spells it.
std::string create_table_sql(const Connection& connection, std::string_view table, const TableNeed& need);

/// What the database lacks: the table, columns, room in columns, indexes or the sequence. No statement loses data.
std::vector<std::string> statements_to_meet(TableNeed need, Database& database);

}  // namespace samovar::engine
