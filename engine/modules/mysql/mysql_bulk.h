#pragma once

#include "engine/modules/mysql/mysql_connection.h"

namespace samovar::engine::mysql {

std::unique_ptr<BulkStatement> make_bulk_statement(MYSQL* connection, const Options& options, Statement statement);

}  // namespace samovar::engine::mysql
