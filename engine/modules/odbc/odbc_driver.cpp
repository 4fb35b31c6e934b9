#include <algorithm>
#include <array>

#include "engine/database/script.h"
#include "engine/modules/odbc/connection_string.h"
#include "engine/modules/odbc/statement.h"
#include "engine/text/utf16.h"
#include "meta/text.h"

namespace samovar::engine {
namespace odbc {
namespace {

/// An open connection. Closing it rolls back, where Oracle's driver would commit.
class Link {
 public:
  explicit Link(DatabaseAddress& address) {
    const ConnectionString settings = connection_string_for(address, environment_.handle);
    SQLSetConnectAttrW(get(), SQL_ATTR_LOGIN_TIMEOUT, as_attribute(settings.login_seconds), 0);
    // For a driver that takes bytes, unixODBC reads a fixed length of each, however short it is.
    const auto padded = [](std::string_view value) { return to_utf16(value).append(SQL_MAX_DSN_LENGTH + 1, u'\0'); };
    std::u16string text = padded(settings.text);
    std::u16string user = padded(address.user);
    std::u16string password = padded(address.password);
    const auto given = [](std::u16string& value) { return value.front() == u'\0' ? nullptr : units_of(value); };
    const SQLRETURN outcome =
        settings.is_source_name
            ? SQLConnectW(get(), units_of(text), SQL_NTS, given(user), SQL_NTS, given(password), SQL_NTS)
            : SQLDriverConnectW(get(), nullptr, units_of(text), SQL_NTS, nullptr, 0, nullptr, SQL_DRIVER_NOPROMPT);
    if (!SQL_SUCCEEDED(outcome)) throw UserError("{} (with {})", connection_.error().what(), settings.shown);
  }
  ~Link() {
    SQLEndTran(SQL_HANDLE_DBC, get(), SQL_ROLLBACK);
    SQLDisconnect(get());
  }

  const Handle& handle() const { return connection_; }

  Server server(std::string_view dialect) const {
    if (dialect != "source") return dialect == "oracle" ? Server::oracle : Server::sql_server;
    std::array<char, 128> said{};
    SQLGetInfo(get(), SQL_DBMS_NAME, said.data(), said.size() - 1, nullptr);
    const std::string_view name = said.data();
    if (name.starts_with("Microsoft SQL Server")) return Server::sql_server;
    if (name.starts_with("Oracle")) return Server::oracle;
    if (name.starts_with("PostgreSQL")) return Server::postgresql;
    return name.starts_with("MySQL") || name.starts_with("MariaDB") ? Server::mysql : Server::other;
  }

  void commit_each_statement(bool does) const {
    const SQLULEN mode = does ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF;
    connection_.check(SQLSetConnectAttrW(get(), SQL_ATTR_AUTOCOMMIT, as_attribute(mode), 0));
  }
  void commit() const { connection_.check(SQLEndTran(SQL_HANDLE_DBC, get(), SQL_COMMIT)); }

  /// unixODBC garbles SQL with a character beyond U+FFFF on its way to a driver that takes only bytes.
  bool garbles_rare_characters() const {
    std::u16string sent = u"SELECT '\U0001F600'";
    std::u16string back(64, u'\0');
    SQLINTEGER size = 0;
    const auto room = static_cast<SQLINTEGER>(back.size());
    return SQL_SUCCEEDED(SQLNativeSqlW(get(), units_of(sent), SQL_NTS, units_of(back), room, &size)) &&
           back.find(u"\U0001F600") == std::u16string::npos;
  }

  bool is_dead() const {
    SQLULEN dead = SQL_CD_FALSE;
    SQLGetConnectAttrW(get(), SQL_ATTR_CONNECTION_DEAD, &dead, 0, nullptr);
    return dead == SQL_CD_TRUE;
  }

 private:
  struct Environment {
    Environment() { handle.check(SQLSetEnvAttr(handle.get(), SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0)); }

    Handle handle{SQL_HANDLE_ENV, nullptr};
  };

  SQLHANDLE get() const { return connection_.get(); }

  Environment environment_;
  Handle connection_{SQL_HANDLE_DBC, &environment_.handle};
};

std::u16string sql_of(const Statement& statement) {
  return to_utf16(statement.filled([](std::size_t /*place*/, std::string& sql) { sql += '?'; }));
}

void start(const Handle& handle, const Statement& statement) {
  std::u16string sql = sql_of(statement);
  handle.check(SQLExecDirectW(handle.get(), units_of(sql), static_cast<SQLINTEGER>(sql.size())));
}

/// Reads every result, since an error may stand behind any of them.
SqlOutcome finish(const Handle& handle, const Parameters& parameters) {
  SqlOutcome outcome;
  do {
    if (parameters.has_failed_row()) throw handle.error();
    Columns columns(handle);
    SQLLEN changed = 0;
    if (columns.fields().empty()) {
      if (SQL_SUCCEEDED(SQLRowCount(handle.get(), &changed)) && changed >= 0) outcome.changed = changed;
      continue;
    }
    for (outcome.read = 0; handle.check(SQLFetch(handle.get())); ++outcome.read) {
      if (outcome.read == 0) outcome.key = meta::parse_integer<std::int64_t>(columns.read(0).value_or(""));
    }
  } while (handle.check(SQLMoreResults(handle.get())));
  if (parameters.has_failed_row()) throw handle.error();
  return outcome;
}

SqlOutcome run(const Handle& handle, const Statement& statement, std::span<const SqlValue> values) {
  const Parameters parameters(handle, values, statement.places());
  start(handle, statement);
  return finish(handle, parameters);
}

class OdbcCursor final : public Cursor {
 public:
  OdbcCursor(const Handle& handle, const Statement& statement, std::span<const SqlValue> values)
      : handle_(handle), parameters_(handle, values, statement.places()) {
    start(handle, statement);
    // Counts of changed rows may come first.
    while (columns_.emplace(handle).fields().empty() && handle.check(SQLMoreResults(handle.get()))) continue;
  }

  std::vector<Field> fields() const override { return columns_->fields(); }

  bool next(std::span<Cell> row) override {
    if (row.empty()) return false;
    if (!handle_.check(SQLFetch(handle_.get()))) {
      while (handle_.check(SQLMoreResults(handle_.get()))) continue;
      return false;
    }
    for (std::size_t column = 0; column < row.size(); ++column) row[column] = columns_->read(column);
    return true;
  }

 private:
  const Handle& handle_;
  Parameters parameters_;
  std::optional<Columns> columns_;
};

/// The server runs one insert for each row of the array, so triggers and constraints see no difference.
class ArrayInsert final : public BulkInsert {
 public:
  ArrayInsert(const Handle& handle, const InsertTarget& target)
      : handle_(handle), insert_(insert_statement(target.table, target.columns)) {}

  /// In an array every value has the room of its column's longest, so long ones go in short arrays.
  void insert(std::span<const SqlValue> values) override {
    constexpr std::size_t enough_bytes = std::size_t{4} << 20;
    const std::size_t width = insert_.places();
    while (!values.empty()) {
      std::size_t taken = 0;
      for (std::size_t longest = 0; taken < values.size(); taken += width) {
        for (const SqlValue& value : values.subspan(taken, width)) {
          longest = std::max(longest, value.text.value_or("").size());
        }
        if (taken * longest > enough_bytes) break;
      }
      run(handle_, insert_, values.first(taken));
      values = values.subspan(taken);
    }
  }

 private:
  const Handle& handle_;
  Statement insert_;
};

class OdbcDriver final : public Driver {
 public:
  explicit OdbcDriver(DatabaseAddress& address)
      : link_(address), server_(link_.server(address.dialect)), handle_(SQL_HANDLE_STMT, &link_.handle(), server_) {}

  ~OdbcDriver() override {
    if (!is_open_ || server_ != Server::sql_server) return;
    // Microsoft's driver refuses to disconnect within a transaction.
    std::u16string sql = u"IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION";
    SQLExecDirectW(handle_.get(), units_of(sql), SQL_NTS);
  }

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) override {
    admit(statement);
    return watched([&] { return run(handle_, statement, values); });
  }

  std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) override {
    admit(statement);
    return watched([&] { return std::make_unique<OdbcCursor>(handle_, statement, values); });
  }

  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    admit(statement);
    std::vector<SqlValue> nulls(types.size());
    std::ranges::transform(types, nulls.begin(), [](Type type) { return SqlValue{type}; });
    try {
      return watched([&] {
        const Parameters parameters(handle_, nulls, nulls.size());
        std::u16string sql = sql_of(statement);
        handle_.check(SQLPrepareW(handle_.get(), units_of(sql), static_cast<SQLINTEGER>(sql.size())));
        return Columns(handle_).fields();
      });
    } catch (const SqlError& error) {
      // SQL Server cannot foresee a batch that makes a temporary table.
      if (server_ != Server::sql_server || error.is_fatal || !types.empty()) throw;
      return {};
    }
  }

  /// A second try, after a row was refused, would leave gaps among generated keys.
  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> /*types*/) override {
    if (!has_savepoints() || target.goes_on_after_errors) return nullptr;
    return std::make_unique<ArrayInsert>(handle_, target);
  }

  std::vector<std::optional<std::string>> call(const Statement& statement,
                                               std::span<const SqlArgument> arguments) override {
    return watched([&] {
      const Parameters parameters(handle_, arguments);
      start(handle_, statement);
      finish(handle_, parameters);
      std::vector<std::optional<std::string>> outputs;
      for (std::size_t place = 0; place < arguments.size(); ++place) {
        if (arguments[place].comes_out) outputs.push_back(parameters.output(place));
      }
      return outputs;
    });
  }

  std::string literal(std::string_view text) override {
    std::string sql = server_ == Server::sql_server && !meta::is_ascii(text) ? "N'" : "'";
    for (const char letter : text) {
      sql.append(letter == '\'' || (letter == '\\' && server_ == Server::mysql) ? 2 : 1, letter);
    }
    return sql += '\'';
  }

  /// On SQL Server with statements: ODBC's own way would hide it when the server has rolled back, by beginning anew.
  void transact(TransactionStep step) override {
    if (server_ == Server::sql_server) {
      constexpr std::array statements = {"BEGIN TRANSACTION", "COMMIT TRANSACTION", "SAVE TRANSACTION samovar",
                                         "ROLLBACK TRANSACTION samovar"};
      if (step != TransactionStep::release) execute(plain_statement(statements.at(static_cast<std::size_t>(step))), {});
    } else if (step == TransactionStep::begin) {
      link_.commit_each_statement(false);
      // PostgreSQL's driver meets an error with a full rollback if only savepoints have gone before.
      if (server_ == Server::postgresql) execute(plain_statement("SELECT 1"), {});
    } else if (step == TransactionStep::commit) {
      link_.commit();
      link_.commit_each_statement(true);
    } else if (has_savepoints() && (step != TransactionStep::release || server_ != Server::oracle)) {
      Driver::transact(step);
    }
    if (step == TransactionStep::begin || step == TransactionStep::commit) is_open_ = step == TransactionStep::begin;
  }

  bool in_transaction() override { return is_open_; }
  void cancel() noexcept override { SQLCancel(handle_.get()); }

 private:
  bool has_savepoints() const { return server_ != Server::other && server_ != Server::mysql; }

  void admit(const Statement& statement) const {
    const auto has_rare = [](const std::string& sql) {
      return std::ranges::any_of(sql, [](unsigned char byte) { return byte >= 0xF0; });
    };
    if (std::ranges::any_of(statement.pieces, has_rare) && link_.garbles_rare_characters()) {
      throw SqlError("this ODBC driver cannot take SQL with a character beyond U+FFFF, such as an emoji", false);
    }
  }

  /// Finds out whether a failure of `action` took the connection or the transaction with it.
  template <typename Action>
  std::invoke_result_t<Action> watched(const Action& action) {
    try {
      return action();
    } catch (const SqlError& error) {
      if (!error.is_fatal && (link_.is_dead() || has_lost_transaction())) throw SqlError(error.what(), true);
      throw;
    }
  }

  bool has_lost_transaction() const {
    return is_open_ && server_ == Server::sql_server &&
           run(handle_, plain_statement("SELECT XACT_STATE()"), {}).key != 1;
  }

  Link link_;
  Server server_;
  Handle handle_;  ///< The one statement, so that another thread always knows what to cancel.
  bool is_open_ = false;
};

}  // namespace

}  // namespace odbc

extern "C" void samovar_connect(DatabaseAddress& address, std::unique_ptr<Driver>& driver) {
  driver = std::make_unique<odbc::OdbcDriver>(address);
}

}  // namespace samovar::engine
