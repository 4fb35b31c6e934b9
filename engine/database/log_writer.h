#pragma once

#include <map>
#include <variant>

#include "engine/database/log_table.h"

namespace samovar::engine {

/// Values by the ids of their columns; any other column is null. A date is in milliseconds.
using LogRow = std::map<std::string_view, std::variant<std::int64_t, std::string>>;

/// A log table with its connection open. Methods throw as Database's do.
class LogWriter {
 public:
  LogWriter(const LogTable& table, Connection connection, std::stop_token stop = {});

  /// The run's own row with a new batch id, which no other run can take meanwhile. 0 if the table has no such column.
  std::int64_t insert_with_batch_id(LogRow row);
  /// Finds the run's row by its batch id, or else its channel id. False if the table has neither.
  bool update(const LogRow& row);
  /// All or none.
  void insert(std::span<const LogRow> rows);
  /// Deletes what is older than the table's timeout.
  void expire(std::int64_t now);

  struct Success {
    std::int64_t range_end = 0;
    std::optional<std::int64_t> dependency_date;
  };
  /// The last run of this name that ended without an error.
  std::optional<Success> last_success(const std::string& name);

 private:
  std::string column(std::string_view id) const;
  SqlOutcome execute(const Statement& statement, std::span<const LogTable::Column> columns, const LogRow& row);
  void insert_one(const LogRow& row);
  void lock();
  std::int64_t integer_from(const std::string& query);

  const LogTable& table_;
  std::string sequence_;
  std::string generating_insert_;
  Database database_;
  std::string name_;
};

/// The milliseconds since 1970 of a date that a query has given.
std::optional<std::int64_t> date_from(const std::optional<std::string>& text, const Database& database);

}  // namespace samovar::engine
