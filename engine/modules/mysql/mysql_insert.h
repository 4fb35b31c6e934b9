#pragma once

#include "engine/modules/mysql/mysql_connection.h"

namespace samovar::engine::mysql {

/// The one INSERT that a connection keeps prepared, so that the server's memory does not grow with the tables.
struct PreparedInsert {
  std::string sql;
  Prepared statement{nullptr, mysql_stmt_close};  ///< Null if the server would not prepare it.
};

/// `takes_arrays` is asked once, when many rows have come, whether MariaDB's array binding is safe for the table.
std::unique_ptr<BulkInsert> make_bulk_insert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target,
                                             std::function<bool()> takes_arrays);

}  // namespace samovar::engine::mysql
