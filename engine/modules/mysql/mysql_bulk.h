#pragma once

#include "engine/modules/mysql/mysql_connection.h"

namespace samovar::engine::mysql {

/// The one INSERT that a connection keeps prepared, so that the server's memory does not grow with the tables.
struct PreparedInsert {
  std::string sql;
  Prepared statement{nullptr, mysql_stmt_close};  ///< Null if the server would not prepare it.
};

std::unique_ptr<BulkInsert> make_bulk_insert(MYSQL* connection, PreparedInsert& prepared, const InsertTarget& target);
std::unique_ptr<BulkStatement> make_bulk_statement(MYSQL* connection, const Options& options, Statement statement);

}  // namespace samovar::engine::mysql
