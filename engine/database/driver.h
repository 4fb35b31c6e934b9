#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/field.h"
#include "meta/error.h"

/// What a module implements for one kind of database. Values cross as text in the server's own notation, and a Binary
/// as its bytes.
namespace samovar::engine {

/// The server's refusal of a statement.
class SqlError : public UserError {
 public:
  SqlError(std::string_view message, bool fatal) : UserError("{}", message), is_fatal(fatal) {}

  /// Not the fault of a row: a lost connection, a deadlock, a full disk. No error hop may take it.
  bool is_fatal;
};

/// Where a database is, with variables replaced.
struct DatabaseAddress {
  std::string host;
  std::string port;
  std::string database;
  std::string user;
  std::string password;
  std::map<std::string, std::string> options;  ///< JDBC's. A driver takes out each that it knows.
  std::string dialect;                         ///< For a module that serves several kinds of database.

  /// Empty if it is not set.
  std::string take(const std::string& option);
  bool take_flag(const std::string& option, bool otherwise);
  /// Throws UserError if an option is left that is not in `harmless`, where each name has a space on both sides.
  void refuse_other_options(std::string_view harmless) const;
};

/// Nothing for a null.
using Cell = std::optional<std::string_view>;

struct SqlValue {
  Type type = Type::none;  ///< None leaves it to the server to read the text as it needs.
  Cell text;
};

/// SQL, cut at the places of its values.
struct Statement {
  std::vector<std::string> pieces;

  std::size_t places() const { return pieces.size() - 1; }

  /// Calls `fill(place, sql)` to append what stands at each place.
  template <typename Fill>
  std::string filled(const Fill& fill) const {
    std::string sql = pieces.front();
    for (std::size_t place = 0; place < places(); ++place) {
      fill(place, sql);
      sql += pieces[place + 1];
    }
    return sql;
  }
};

struct SqlOutcome {
  std::int64_t changed = 0;
  std::int64_t read = 0;
  std::optional<std::int64_t> key;  ///< That an insert generated.
};

/// An argument of a stored procedure.
struct SqlArgument {
  SqlValue value;
  bool goes_in = true;
  bool comes_out = false;
};

/// The rows of a query as they arrive. While it lives, its connection can do nothing else.
class Cursor {
 public:
  virtual ~Cursor() = default;

  virtual std::vector<Field> fields() const = 0;
  /// Fills one cell for each field, valid until the next call. False at the end.
  virtual bool next(std::span<Cell> row) = 0;
};

/// Where rows are inserted.
struct InsertTarget {
  std::string table;  ///< As SQL spells it, and so are the columns.
  std::vector<std::string> columns;
  bool goes_on_after_errors = false;
};

/// Inserts many rows into one table at once.
class BulkInsert {
 public:
  virtual ~BulkInsert() = default;

  /// `values` holds row after row. After an SqlError, the caller rolls back to a savepoint.
  virtual void insert(std::span<const SqlValue> values) = 0;
  /// Gives the next rows, up to so many, and at the end none.
  using Parts = std::function<std::span<const SqlValue>(std::size_t rows)>;
  /// The same part by part. A driver may have the server take in each part while the next is made.
  virtual void insert_parts(const Parts& next);
};

/// A statement that is run for each of many rows of values.
struct RepeatedStatement {
  /// Any but `other` promises that the runs do not affect each other, so that they may be made as one.
  enum class Verb { other, select, update, remove };

  Verb verb = Verb::other;
  Statement head;
  Statement tail{{""}};  ///< Of an update or a delete: its WHERE clause.

  Statement whole() const;
};

/// Runs a statement for many rows of values, without waiting for the server after each.
class BulkStatement {
 public:
  /// Takes a row of a result, and the number of the row of values that it answers.
  using Sink = std::function<void(std::size_t asked, std::span<const Cell> cells)>;

  virtual ~BulkStatement() = default;

  /// `values` holds row after row. The results come in that order, unless the verb is `select`. After an SqlError,
  /// the caller rolls back to a savepoint.
  virtual void run(std::span<const SqlValue> values, const Sink& sink) = 0;
};

/// What is known of a table that does just as it is told: it has no triggers, rules or references to itself, and a
/// rollback leaves no trace in it.
struct PlainTable {
  /// How much of a value a column keeps and compares.
  enum class Equality {
    unknown,
    integer,
    text,        ///< All but trailing spaces, at least.
    ascii_text,  ///< The same of printable ASCII, letter case aside. Of other text nothing is known.
    uuid,
    day,
    second,
    microsecond,
  };

  struct Column {
    Equality equality = Equality::unknown;
    bool is_unique = false;     ///< Alone or with others.
    bool fills_blanks = false;  ///< It may store something else for a null or a zero.
  };

  std::vector<Column> columns;  ///< Those that were asked about.
  bool cascades = false;        ///< A delete, or a change of a unique column, may change other tables.
};

/// `save`, `undo` and `release` are about one savepoint.
enum class TransactionStep { begin, commit, save, undo, release };

/// One connection, for one thread at a time. It commits each statement unless a transaction was begun, and closing it
/// rolls back. Methods throw SqlError.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) = 0;
  virtual std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) = 0;
  /// For one SELECT that takes no values and may give very many rows, outside a transaction.
  virtual std::unique_ptr<Cursor> long_query(const Statement& select) { return query(select, {}); }
  /// The fields that a query will give for values of these types, found without changing anything. None if only
  /// running it can tell.
  virtual std::vector<Field> describe(const Statement& statement, std::span<const Type> types) = 0;
  /// Null unless it is sure to leave what one insert for each row would.
  virtual std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> types) = 0;
  /// Null if the driver has no quicker way than one statement after another. There is at least one type.
  virtual std::unique_ptr<BulkStatement> bulk_statement(const RepeatedStatement& statement,
                                                        std::span<const Type> types);
  /// Nothing if the table is not plain, or the driver cannot tell.
  virtual std::optional<PlainTable> plain_table(const InsertTarget& target);
  /// Runs ODBC's `{call …}`, and gives the arguments that come out. Other drivers do that in their own SQL.
  virtual std::vector<std::optional<std::string>> call(const Statement& statement,
                                                       std::span<const SqlArgument> arguments);

  virtual std::string literal(std::string_view text) = 0;
  /// Unless it is overridden, by the standard's statements.
  virtual void transact(TransactionStep step);
  virtual bool in_transaction() = 0;
  /// Makes the running statement fail. Any thread may call it.
  virtual void cancel() noexcept = 0;
};

/// The type of each module's `samovar_connect`. Throws UserError.
using Connect = void(DatabaseAddress& address, std::unique_ptr<Driver>& driver);

/// The field that Kettle makes of a `decimal(digits, scale)`.
Field decimal_field(std::string name, int digits, int scale);

/// Gives the table's columns a value each.
Statement insert_statement(std::string_view table, std::span<const std::string> columns);

/// With commas between.
std::string comma_list(std::span<const std::string> names);

}  // namespace samovar::engine
