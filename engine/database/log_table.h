#pragma once

#include "engine/database/ddl.h"

namespace samovar::engine {

/// One of Kettle's log tables, as a document or the `KETTLE_*_LOG_*` variables set it up.
struct LogTable {
  enum class Kind { transformation, step, performance, metrics, channel, job, job_entry };

  struct Column {
    std::string_view id;  ///< What Kettle calls it, whatever the user has named it.
    Field field;
  };

  /// The columns that the table must have, and the indexes that find a run's row.
  TableNeed need() const;
  /// Null if it is switched off.
  const Column* find(std::string_view id) const;

  Kind kind = Kind::transformation;
  int line = 0;
  std::string connection;
  std::string schema;
  std::string table;
  std::int64_t interval_seconds = 0;
  std::int64_t size_limit = 0;  ///< In lines of the log. 0 for none.
  double timeout_days = 0;
  std::vector<Column> columns;
};

/// Those that name both a connection and a table, with their variables replaced.
std::vector<LogTable> log_tables_of(const Scope& scope);

/// The decimal number in a setting, or 0 if it holds none.
double fraction_of(std::string_view text);

}  // namespace samovar::engine
