#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace samovar::store {

/// A parameter for a binary column.
struct Bytes {
  std::string_view data;
};

/// A parameter. It does not own its text, which must be UTF-8 with no NUL.
using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view, Bytes>;

struct Row {
  bool is_null(std::size_t column) const { return !cells[column]; }
  /// Text or bytes. Null reads as empty.
  std::string text(std::size_t column) const { return cells[column].value_or(""); }
  /// Null reads as 0.
  std::int64_t integer(std::size_t column) const;

  std::vector<std::optional<std::string>> cells;
};

using Rows = std::vector<Row>;

/// The database cannot be reached, or is too busy or too full. The same request may work later.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The connection is dead, as after a restart of the database. Another may work at once.
class ConnectionLost : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

/// How one database spells what the three do not share. The first six are `{types}` in the migrations.
struct Dialect {
  std::string_view text;
  std::string_view bytes;
  std::string_view short_key;
  std::string_view path_key;
  std::string_view options;
  std::string_view root_key;
  std::string_view begin;       ///< Starts a transaction that will write.
  std::string_view for_update;  ///< Ends a select that locks its rows.
  std::string_view contains;    ///< A condition: the bytes of the column `{}` contain those of a parameter.
};

/// A session with one of the three databases. Not thread-safe.
///
/// Statements are written once for all: `?` marks a parameter, and `cross join` joins in the order written, so that no
/// plan depends on statistics. Each sees what was committed before it began. Failures throw.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const Dialect& dialect() const = 0;
  /// Prepares each distinct statement once.
  virtual Rows run(const std::string& sql, std::span<const Value> parameters) = 0;
  /// Runs a statement that has no parameters and no result, without preparing it.
  virtual void execute(const std::string& sql) = 0;
  /// Starts a transaction that only reads, sees one moment throughout, and holds up no writer.
  virtual void begin_snapshot() = 0;
  /// Outside a transaction: takes deleted rows out of the database's files, where that is in Samovar's hands. False if
  /// a long read keeps some there for now.
  virtual bool scrub() { return true; }
  /// Starts a transaction, and keeps other migrations out at least until it ends and at most until the session does.
  virtual void begin_migration() = 0;
  /// Runs a statement of a migration. Where migrations are not atomic, one that has been run before does nothing.
  virtual void migrate(const std::string& sql) { execute(sql); }

  Rows query(const std::string& sql, std::initializer_list<Value> parameters = {}) { return run(sql, parameters); }
  /// For a statement that ends in `in`: runs it on the whole `list`, a part at a time. Rows come in no order.
  Rows query_in(std::string_view sql, std::span<const Value> list, std::initializer_list<Value> before = {});
};

std::unique_ptr<Connection> connect_sqlite(const std::string& file);
std::unique_ptr<Connection> connect_postgresql(const std::string& url);
std::unique_ptr<Connection> connect_mysql(const std::string& url);

}  // namespace samovar::store
