#include <algorithm>
#include <list>
#include <sstream>
#include <unordered_map>

#include <Poco/Exception.h>
#include <Poco/URI.h>
#include <cppconn/datatype.h>
#include <cppconn/driver.h>
#include <cppconn/exception.h>
#include <cppconn/prepared_statement.h>

#include "meta/error.h"
#include "meta/text.h"
#include "repo-server/store/sql/connection.h"

namespace samovar::store {
namespace {

constexpr Dialect mysql_dialect{"mediumtext",
                                "mediumblob",
                                "varbinary(255)",
                                "varbinary(2048)",
                                "engine = InnoDB row_format = dynamic character set utf8mb4 collate utf8mb4_bin",
                                "'/'",
                                "start transaction",
                                " for update",
                                "instr({}, cast(? as binary)) > 0"};

bool is_one_of(int code, std::initializer_list<int> codes) { return std::ranges::find(codes, code) != codes.end(); }

[[noreturn]] void rethrow(const sql::SQLException& failure) {
  const std::string message = fmt::format("MySQL: {}", failure.what());
  const int code = failure.getErrorCode();
  // Shut down, killed or idle for too long. From 2000 to 2999 are the client's own errors.
  if (is_one_of(code, {1053, 1927, 4031}) || code / 1000 == 2) throw ConnectionLost(message);
  // Full, out of connections, locked, deadlocked, or read-only.
  if (is_one_of(code, {1021, 1114, 1040, 1205, 1213, 1290})) throw Unavailable(message);
  throw std::runtime_error(message);
}

sql::SQLString decoded(const std::string& text) {
  std::string plain;
  Poco::URI::decode(text, plain);
  return plain;
}

struct Target {
  explicit Target(const std::string& url) {
    const Poco::URI parts(url);
    if (parts.getPath().size() < 2) throw UserError("the MySQL URL names no database");
    const std::string& login = parts.getUserInfo();
    const std::size_t colon = login.find(':');
    const bool is_ipv6 = parts.getHost().find(':') != std::string::npos;
    options["hostName"] = sql::SQLString(fmt::format(fmt::runtime(is_ipv6 ? "tcp://[{}]:{}" : "tcp://{}:{}"),
                                                     parts.getHost(), parts.getPort() != 0 ? parts.getPort() : 3306));
    options["userName"] = decoded(login.substr(0, colon));
    options["password"] = decoded(colon != std::string::npos ? login.substr(colon + 1) : "");
    options["schema"] = sql::SQLString(parts.getPath().substr(1));
    options["OPT_CHARSET_NAME"] = sql::SQLString("utf8mb4");
    options["OPT_CONNECT_TIMEOUT"] = 10;
    options["OPT_READ_TIMEOUT"] = 660;
    options["OPT_WRITE_TIMEOUT"] = 60;
    options["OPT_RECONNECT"] = false;
    for (const auto& [name, value] : parts.getQueryParameters()) {
      if (name == "sslmode" &&
          (value == "disable" || value == "prefer" || value == "require" || value == "verify-full")) {
        tls = value;
      } else if (name == "sslrootcert") {
        options["sslCA"] = sql::SQLString(value);
      } else {
        throw UserError("a MySQL URL takes only sslmode (disable, prefer, require or verify-full) and sslrootcert");
      }
    }
    // This connector ignores OPT_SSL_MODE.
    if (tls != "disable") options["sslEnforce"] = true;
    if (tls == "verify-full") options["sslVerify"] = true;
  }

  sql::ConnectOptionsMap options;
  std::string tls = "prefer";
};

class Mysql final : public Connection {
 public:
  explicit Mysql(Target target) {
    // The first call is not thread-safe.
    static sql::Driver* const driver = get_driver_instance();
    connection_.reset(driver->connect(target.options));
    plain_.reset(connection_->createStatement());
    if (target.tls == "require" || target.tls == "verify-full") {
      const std::unique_ptr<sql::ResultSet> status(plain_->executeQuery("show session status like 'Ssl_cipher'"));
      if (!status->next() || status->getString(2).length() == 0) throw Unavailable("MySQL: the server offers no TLS");
    }
    execute("set names utf8mb4, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', autocommit = 1");
    execute("set innodb_lock_wait_timeout = 600");
    execute("set session transaction isolation level read committed");
  }

  const Dialect& dialect() const override { return mysql_dialect; }

  Rows run(const std::string& text, std::span<const Value> parameters) override {
    try {
      sql::PreparedStatement& statement = prepared(text);
      std::list<std::istringstream> streams;
      unsigned position = 0;
      for (const Value& value : parameters) bind(statement, ++position, value, streams);
      if (text.starts_with("select")) return rows_of(statement);
      statement.execute();
      return {};
    } catch (const sql::SQLException& failure) {
      rethrow(failure);
    }
  }

  void execute(const std::string& text) override { execute_tolerating(text, {}); }

  void begin_snapshot() override {
    execute("set transaction isolation level repeatable read");
    execute("start transaction with consistent snapshot, read only");
  }

  void begin_migration() override {
    if (query("select get_lock(concat('samovar ', left(database(), 50)), 600)").front().integer(0) != 1) {
      throw Unavailable("MySQL: another server has been migrating the database for ten minutes");
    }
    execute("start transaction");
  }

  /// The table, view, column, index or row is there already, or what is to be dropped is gone.
  void migrate(const std::string& text) override { execute_tolerating(text, {1050, 1060, 1061, 1062, 1051, 1091}); }

 private:
  void execute_tolerating(const std::string& text, std::initializer_list<int> harmless) {
    try {
      plain_->execute(text);
    } catch (const sql::SQLException& failure) {
      if (!is_one_of(failure.getErrorCode(), harmless)) rethrow(failure);
    }
  }

  sql::PreparedStatement& prepared(const std::string& text) {
    std::unique_ptr<sql::PreparedStatement>& statement = statements_[text];
    if (!statement) {
      constexpr std::string_view join = "cross join";
      std::string own = text;
      for (std::size_t at = 0; (at = own.find(join, at)) != std::string::npos;) {
        own.replace(at, join.size(), "straight_join");
      }
      statement.reset(connection_->prepareStatement(own));
    }
    return *statement;
  }

  static void bind(sql::PreparedStatement& statement, unsigned position, const Value& value,
                   std::list<std::istringstream>& streams) {
    const auto* bytes = std::get_if<Bytes>(&value);
    const auto* text = bytes != nullptr ? &bytes->data : std::get_if<std::string_view>(&value);
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      statement.setInt64(position, *number);
    } else if (text == nullptr) {
      statement.setNull(position, 0);
    } else if (bytes != nullptr && meta::find_invalid_utf8(*text)) {
      // A blob takes a packet of its own, so it is kept for bytes that cannot pass as text.
      statement.setBlob(position, &streams.emplace_back(std::string(*text)));
    } else {
      statement.setString(position, std::string(*text));
    }
  }

  static Rows rows_of(sql::PreparedStatement& statement) {
    const std::unique_ptr<sql::ResultSet> result(statement.executeQuery());
    sql::ResultSetMetaData& description = *result->getMetaData();
    const unsigned columns = description.getColumnCount();
    // The connector would spell each number with snprintf().
    std::vector<bool> holds_integer(columns);
    for (unsigned column = 0; column < columns; ++column) {
      holds_integer[column] = description.getColumnType(column + 1) == sql::DataType::BIGINT;
    }
    Rows rows;
    rows.reserve(result->rowsCount());
    while (result->next()) {
      Row& row = rows.emplace_back();
      row.cells.resize(columns);
      for (unsigned column = 0; column < columns; ++column) {
        if (result->isNull(column + 1)) continue;
        row.cells[column] = holds_integer[column] ? std::to_string(result->getInt64(column + 1))
                                                  : result->getString(column + 1).asStdString();
      }
    }
    return rows;
  }

  std::unique_ptr<sql::Connection> connection_;
  std::unique_ptr<sql::Statement> plain_;
  std::unordered_map<std::string, std::unique_ptr<sql::PreparedStatement>> statements_;
};

}  // namespace

std::unique_ptr<Connection> connect_mysql(const std::string& url) {
  try {
    return std::make_unique<Mysql>(Target(url));
  } catch (const Poco::SyntaxException&) {
    throw UserError("the MySQL URL is malformed; percent-encode any punctuation in its password");
  } catch (const sql::SQLException& failure) {
    throw Unavailable(fmt::format("MySQL: {}", failure.what()));
  }
}

}  // namespace samovar::store
