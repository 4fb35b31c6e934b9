#pragma once

#include <functional>
#include <mutex>
#include <stop_token>

#include "engine/database/sql_values.h"

namespace samovar::engine {

class Variables;

/// The rows that a script has touched.
struct SqlCounts {
  std::int64_t updated = 0;
  std::int64_t inserted = 0;
  std::int64_t deleted = 0;
  std::int64_t read = 0;
};

/// A row of a result, as the server's text.
using TextRow = std::vector<std::optional<std::string>>;

/// An open connection. Thread-safe: threads take turns. What is not committed when it closes is rolled back.
/// Methods throw SqlError or, once `stop` is requested, which cancels the running statement, the runtime's Stopped.
class Database {
 public:
  /// Throws UserError if it cannot connect.
  Database(Connection connection, const Variables& variables, std::stop_token stop);

  const Connection& connection() const { return connection_; }
  bool keeps_empty_text() const { return keeps_empty_text_; }
  const SqlSpelling& sql() const { return connection_.sql; }
  const SqlValues& values() const { return values_; }
  /// No schema means the connection's preferred one.
  std::string table(std::string_view schema, std::string_view name) const;
  /// The same for a name out of a row, which stays one name whatever it holds.
  std::string table_from_row(std::string_view schema, std::string_view name) const;
  std::string literal(std::string_view text);

  /// From now on, nothing is kept until `commit`.
  void use_transactions() { uses_transactions_ = true; }
  void commit();

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values = {});
  /// A statement with as many `?` as there are values gets them all; the others take theirs in turn.
  SqlCounts run_script(std::string_view script, bool is_one_statement, std::span<const SqlValue> values = {});
  std::vector<std::optional<std::string>> call(const Statement& statement, std::span<const SqlArgument> arguments);
  /// A view counts.
  bool has_table(const std::string& table);
  bool has_column(const std::string& table, const std::string& column);
  std::vector<Field> describe(const Statement& statement, std::span<const Type> types);
  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> types);
  std::unique_ptr<BulkStatement> bulk_statement(const RepeatedStatement& statement, std::span<const Type> types);
  std::optional<PlainTable> plain_table(const InsertTarget& target);
  /// The fields of these columns, which are as SQL spells them.
  std::vector<Field> describe_columns(const std::string& table, std::span<const std::string> columns);
  /// For a small result. A `limit` that is not positive means none.
  std::vector<TextRow> ask(const Statement& statement, std::span<const SqlValue> values = {}, std::int64_t limit = 0);

  /// Runs `action`, which uses this database's BulkInserts and BulkStatements.
  void in_bulk(const std::function<void()>& action);
  /// Whether `action` ran with no statement refused. If not, all it did within a transaction is undone.
  bool try_together(const std::function<void()>& action) { return !attempt(action, uses_transactions_); }

  /// Runs `action` so that the transaction outlives a statement that the server refuses, and gives the server's
  /// message. A fatal error is still thrown.
  std::optional<std::string> attempt(const std::function<void()>& action);

 private:
  friend class Query;

  template <typename Action>
  auto use(const Action& action);
  void transact(TransactionStep step);
  std::optional<std::string> attempt(const std::function<void()>& action, bool with_savepoint);
  std::vector<Field> as_kettle_has_them(std::vector<Field> fields) const;

  Connection connection_;
  bool keeps_empty_text_;
  SqlValues values_;
  std::stop_token stop_;
  std::unique_ptr<Driver> driver_;
  std::stop_callback<std::function<void()>> on_stop_;
  std::recursive_mutex mutex_;
  bool uses_transactions_ = false;
};

/// A running query. It keeps other threads from its database, so whoever shares one must not wait for them meanwhile.
class Query {
 public:
  /// A `limit` that is not positive means none.
  Query(Database& database, const Statement& statement, std::span<const SqlValue> values, std::int64_t limit);
  /// For all the rows of a query that may be long.
  Query(Database& database, const Statement& statement);
  ~Query();

  std::vector<Field> fields() const;
  /// Up to `rows` rows; nothing at the end. Throws UserError if they do not fit the layout.
  std::optional<Batch> next(const Layout& layout, std::size_t rows);
  /// The next row as the server gives it, valid until the next call; nothing at the end.
  std::optional<std::span<const Cell>> next_cells();

 private:
  Query(const std::function<std::unique_ptr<Cursor>()>& start, Database& database, const Statement& statement,
        std::int64_t limit);

  bool fetch();

  Database& database_;
  std::unique_lock<std::recursive_mutex> turn_;
  std::unique_ptr<Cursor> cursor_;
  std::vector<Cell> cells_;
  std::int64_t limit_;
  std::int64_t rows_ = 0;
  bool may_cancel_;
  bool is_done_ = false;
  bool is_abandoned_ = false;  ///< Too many rows follow the limit to read them all.
};

}  // namespace samovar::engine
