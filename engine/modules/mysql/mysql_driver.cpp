#include <algorithm>
#include <array>
#include <exception>

#include <errmsg.h>
#include <mysql.h>
#include <mysqld_error.h>

#include "engine/database/driver.h"
#include "engine/text/hex.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Handle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;
using Reply = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;

SqlError error_of(unsigned code, const char* message) {
  constexpr auto fatal =
      std::to_array<unsigned>({ER_LOCK_DEADLOCK, ER_LOCK_WAIT_TIMEOUT, ER_QUERY_INTERRUPTED, ER_CONNECTION_KILLED,
                               ER_SERVER_SHUTDOWN, ER_DISK_FULL, ER_RECORD_FILE_FULL, ER_NET_PACKET_TOO_LARGE});
  return {message, (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || std::ranges::find(fatal, code) != fatal.end()};
}

SqlError error_of(MYSQL* connection) { return error_of(mysql_errno(connection), mysql_error(connection)); }

/// What the JDBC options ask for.
struct Options {
  explicit Options(DatabaseAddress& address)
      : tiny_is_boolean(address.take_flag("tinyInt1isBit", true)),
        year_is_date(address.take_flag("yearIsDateType", true)),
        is_strict(address.take_flag("jdbcCompliantTruncation", true)),
        sends_files(address.take_flag("allowLoadLocalInfile", false)),
        session_variables(address.take("sessionVariables")),
        authority(address.take("serverSslCert")) {
    if (!address.take_flag("useAffectedRows", false)) flags |= CLIENT_FOUND_ROWS;
    if (address.take_flag("allowMultiQueries", false)) flags |= CLIENT_MULTI_STATEMENTS;
    if (address.take_flag("useCompression", false)) flags |= CLIENT_COMPRESS;
    const unsigned milliseconds = meta::parse_integer<unsigned>(address.take("connectTimeout")).value_or(0);
    if (milliseconds > 0) connect_seconds = (milliseconds + 999) / 1000;
    read_zero_dates(address.take("zeroDateTimeBehavior"));
    read_tls(address);
    address.refuse_other_options(
        " characterEncoding useUnicode characterSetResults defaultFetchSize useCursorFetch useServerPrepStmts "
        "rewriteBatchedStatements cachePrepStmts prepStmtCacheSize prepStmtCacheSqlLimit autoReconnect maxReconnects "
        "socketTimeout tcpKeepAlive allowPublicKeyRetrieval netTimeoutForStreamingResults serverTimezone ");
  }

  void read_zero_dates(std::string_view behaviour) {
    zero_date_is_null = behaviour == "convertToNull" || behaviour == "CONVERT_TO_NULL";
    if (!zero_date_is_null && !behaviour.empty() && !meta::equal_ignoring_ascii_case(behaviour, "exception")) {
      throw UserError("the option zeroDateTimeBehavior={} is not supported", behaviour);
    }
  }

  void read_tls(DatabaseAddress& address) {
    for (const char* option : {"useSSL", "useSsl", "requireSSL"}) needs_tls |= address.take_flag(option, false);
    const bool trusts_all = address.take_flag("trustServerCertificate", false);
    verifies = address.take_flag("verifyServerCertificate", !trusts_all);
    const std::string mode = address.take("sslMode");
    const auto is = [&](std::string_view word) { return meta::equal_ignoring_ascii_case(mode, word); };
    if (mode.empty() || is("DISABLED") || is("disable")) return;
    prefers_tls = is("PREFERRED");
    needs_tls |= !prefers_tls;
    verifies = !prefers_tls && !is("REQUIRED") && !is("trust");
  }

  bool tiny_is_boolean;
  bool year_is_date;
  bool is_strict;
  bool sends_files;
  std::string session_variables;
  std::string authority;
  bool zero_date_is_null = false;
  bool needs_tls = false;
  bool prefers_tls = false;
  bool verifies = false;
  unsigned long flags = CLIENT_MULTI_RESULTS;
  unsigned connect_seconds = 30;
};

Handle connect(const DatabaseAddress& address, const Options& options) {
  // The library's own start is not thread-safe.
  [[maybe_unused]] static const int started = mysql_library_init(0, nullptr, nullptr);
  const auto port = meta::parse_integer<std::uint16_t>(address.port.empty() ? "3306" : address.port);
  if (!port) throw UserError("the port '{}' is not a number", address.port);
  Handle handle(mysql_init(nullptr), mysql_close);
  if (!handle) throw std::bad_alloc();
  const unsigned protocol = MYSQL_PROTOCOL_TCP;
  const auto sends_files = static_cast<unsigned>(options.sends_files);
  const my_bool yes = 1;
  mysql_options(handle.get(), MYSQL_OPT_PROTOCOL, &protocol);
  mysql_options(handle.get(), MYSQL_OPT_LOCAL_INFILE, &sends_files);
  mysql_options(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT, &options.connect_seconds);
  mysql_options(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  if (options.needs_tls || options.prefers_tls) {
    mysql_options(handle.get(), MYSQL_OPT_SSL_ENFORCE, &yes);
    if (options.verifies) mysql_options(handle.get(), MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
    if (!options.authority.empty()) mysql_options(handle.get(), MYSQL_OPT_SSL_CA, options.authority.c_str());
  }
  if (mysql_real_connect(handle.get(), address.host.c_str(), address.user.c_str(), address.password.c_str(),
                         address.database.empty() ? nullptr : address.database.c_str(), *port, nullptr,
                         options.flags) == nullptr) {
    throw error_of(handle.get());
  }
  // Unless it verifies, the library goes on in clear text when the server has no TLS.
  if (options.needs_tls && mysql_get_ssl_cipher(handle.get()) == nullptr) {
    throw UserError("TLS is asked for, and the server does not offer it");
  }
  return handle;
}

Field field_of(const MYSQL_FIELD& column, const Options& options) {
  constexpr unsigned binary_charset = 63;
  const bool is_unsigned = (column.flags & UNSIGNED_FLAG) != 0;
  const int length = static_cast<int>(std::min<unsigned long>(column.length, 1U << 30));
  const auto scale = static_cast<int>(column.decimals);
  const auto integer = [&](int digits) { return Field{column.name, Type::integer, digits, 0}; };
  switch (column.type) {
    case MYSQL_TYPE_TINY:
      return length == 1 && options.tiny_is_boolean ? Field{column.name, Type::boolean} : integer(2);
    case MYSQL_TYPE_SHORT: return integer(4);
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG: return integer(9);
    case MYSQL_TYPE_LONGLONG: return is_unsigned ? Field{column.name, Type::big_number, 16, 0} : integer(15);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      // The length counts the sign and the point.
      return decimal_field(column.name, length - (is_unsigned ? 0 : 1) - (scale > 0 ? 1 : 0), scale);
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      return scale > 0 && scale < length ? decimal_field(column.name, length, scale) : Field{column.name, Type::number};
    case MYSQL_TYPE_BIT: return {column.name, length == 1 ? Type::boolean : Type::binary};
    case MYSQL_TYPE_YEAR: return options.year_is_date ? Field{column.name, Type::date} : integer(4);
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE:
    case MYSQL_TYPE_TIME: return {column.name, Type::date};
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP: return {column.name, Type::timestamp, scale};
    case MYSQL_TYPE_NULL:
    case MYSQL_TYPE_JSON: return {column.name, Type::string};
    // Kettle takes no length from MySQL's text.
    default: return {column.name, column.charsetnr == binary_charset ? Type::binary : Type::string};
  }
}

std::vector<Field> fields_of(MYSQL_RES* reply, const Options& options) {
  if (reply == nullptr) return {};
  const std::span columns(mysql_fetch_fields(reply), mysql_num_fields(reply));
  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const MYSQL_FIELD& column : columns) fields.push_back(field_of(column, options));
  return fields;
}

/// Passes over the further answers that a procedure or a script gives. False if one is an error.
bool skip_further_replies(MYSQL* connection) {
  int status = 0;
  while ((status = mysql_next_result(connection)) == 0) mysql_free_result(mysql_use_result(connection));
  return status < 0;
}

void append_literal(MYSQL* connection, std::string_view text, std::string& sql) {
  sql += '\'';
  const std::size_t begin = sql.size();
  sql.resize(begin + 2 * text.size() + 1);
  sql.resize(begin + mysql_real_escape_string(connection, &sql[begin], text.data(), text.size()));
  sql += '\'';
}

void append_value(MYSQL* connection, const SqlValue& value, std::string& sql) {
  if (!value.text) {
    sql += "NULL";
  } else if (value.type == Type::binary) {
    sql.append("X'").append(in_hex(*value.text)) += '\'';
  } else if (is_numeric(value.type) || value.type == Type::boolean) {
    if (*value.text == "NaN" || value.text->ends_with("Infinity")) {
      throw SqlError(fmt::format("MySQL has no number {}", *value.text), false);
    }
    sql += *value.text;
  } else {
    append_literal(connection, *value.text, sql);
  }
}

void send(MYSQL* connection, std::string_view sql) {
  if (mysql_real_query(connection, sql.data(), sql.size()) != 0) throw error_of(connection);
}

class MysqlCursor final : public Cursor {
 public:
  /// Unless it `is_only`, it leaves the answers that follow its own to be read.
  MysqlCursor(MYSQL* connection, const Options& options, bool is_only = true)
      : connection_(connection),
        is_only_(is_only),
        zero_date_is_null_(options.zero_date_is_null),
        reply_(mysql_use_result(connection), mysql_free_result),
        fields_(fields_of(reply_.get(), options)) {
    if (!reply_ && mysql_field_count(connection) != 0) throw error_of(connection);
  }
  ~MysqlCursor() override {
    reply_.reset();
    if (is_only_) skip_further_replies(connection_);
  }

  std::vector<Field> fields() const override { return fields_; }

  bool next(std::span<Cell> row) override {
    MYSQL_ROW texts = reply_ ? mysql_fetch_row(reply_.get()) : nullptr;
    if (texts == nullptr) {
      if (mysql_errno(connection_) != 0) throw error_of(connection_);
      reply_.reset();
      if (is_only_ && !skip_further_replies(connection_)) throw error_of(connection_);
      return false;
    }
    const unsigned long* sizes = mysql_fetch_lengths(reply_.get());
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = texts[column] == nullptr ? Cell() : Cell(std::string_view(texts[column], sizes[column]));
      const bool is_time = fields_[column].type == Type::date || fields_[column].type == Type::timestamp;
      if (zero_date_is_null_ && is_time && row[column].value_or("").starts_with("0000-00-00")) row[column].reset();
    }
    return true;
  }

 private:
  MYSQL* connection_;
  bool is_only_;
  bool zero_date_is_null_;
  Reply reply_;
  std::vector<Field> fields_;
};

/// Well under the smallest max_allowed_packet that servers come with.
constexpr std::size_t enough_bytes = 1 << 19;

class MultiRowInsert final : public BulkInsert {
 public:
  MultiRowInsert(MYSQL* connection, const InsertTarget& target)
      : connection_(connection),
        start_(fmt::format("INSERT INTO {} ({}) VALUES ", target.table, comma_list(target.columns))),
        width_(target.columns.size()) {}

  void insert(std::span<const SqlValue> values) override {
    std::string sql;
    for (std::size_t first = 0; first < values.size(); first += width_) {
      sql.append(sql.empty() ? std::string_view(start_) : ",") += '(';
      for (const SqlValue& value : values.subspan(first, width_)) {
        append_value(connection_, value, sql);
        sql += ',';
      }
      sql.back() = ')';
      if (sql.size() < enough_bytes && first + width_ < values.size()) continue;
      send(connection_, sql);
      sql.clear();
    }
  }

 private:
  MYSQL* connection_;
  std::string start_;
  std::size_t width_;
};

/// Sends many statements in one packet. The server runs them in turn, and stops at the first that fails.
class MultiStatement final : public BulkStatement {
 public:
  MultiStatement(MYSQL* connection, const Options& options, Statement statement)
      : connection_(connection), options_(options), statement_(std::move(statement)) {}

  void run(std::span<const SqlValue> values, const Sink& sink) override {
    if (mysql_set_server_option(connection_, MYSQL_OPTION_MULTI_STATEMENTS_ON) != 0) throw error_of(connection_);
    const std::unique_ptr<MultiStatement, void (*)(MultiStatement*)> ending(this, &MultiStatement::end);
    const std::size_t rows = values.size() / statement_.places();
    std::string script;
    for (std::size_t row = 0, answered = 0; row < rows; ++row) {
      script.append(script.empty() ? "" : "\n;") += statement_.filled([&](std::size_t place, std::string& sql) {
        append_value(connection_, values[row * statement_.places() + place], sql);
      });
      if (script.size() < enough_bytes && row + 1 < rows) continue;
      send(connection_, script);
      script.clear();
      int status = 0;
      for (; status == 0; status = mysql_next_result(connection_), ++answered) {
        cells_.resize(mysql_field_count(connection_));
        for (MysqlCursor found(connection_, options_, false); found.next(cells_);) sink(answered, cells_);
      }
      if (status > 0) throw error_of(connection_);
    }
  }

 private:
  static void end(MultiStatement* ended) {
    skip_further_replies(ended->connection_);
    if ((ended->options_.flags & CLIENT_MULTI_STATEMENTS) != 0) return;
    mysql_set_server_option(ended->connection_, MYSQL_OPTION_MULTI_STATEMENTS_OFF);
  }

  MYSQL* connection_;
  const Options& options_;
  Statement statement_;
  std::vector<Cell> cells_;
};

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// From what SHOW FULL COLUMNS says.
PlainTable::Equality equality_of(std::string_view type, std::string_view collation, std::string_view extra) {
  using enum PlainTable::Equality;
  const std::string_view kind = type.substr(0, type.find_first_of("( "));
  if (!extra.empty() && extra != "auto_increment" && extra != "DEFAULT_GENERATED") return unknown;
  if (kind.ends_with("int") && !kind.ends_with("point")) return integer;
  if (kind == "decimal") return integer;
  if (kind == "date") return day;
  if (kind == "datetime" || kind == "timestamp") return type.ends_with("(6)") ? microsecond : second;
  if (!kind.ends_with("char") && !kind.ends_with("text")) return unknown;
  if (collation.ends_with("_bin")) return text;
  // Those of no language in particular. Others take some ASCII letters to be the same.
  constexpr auto neutral = std::to_array<std::string_view>(
      {"general_ci", "unicode_ci", "unicode_520_ci", "0900_ai_ci", "0900_as_cs", "uca1400_ai_ci", "chinese_ci"});
  const std::string_view rules = collation.substr(collation.find('_') + 1);
  return collation == "latin1_swedish_ci" || std::ranges::count(neutral, rules) > 0 ? ascii_text : unknown;
}

class MysqlDriver final : public Driver {
 public:
  explicit MysqlDriver(DatabaseAddress& address)
      : options_(address), address_(address), handle_(connect(address, options_)), thread_(mysql_thread_id(raw())) {
    // The server gives up on a reader that a slow step holds back for longer than this.
    send(raw(), "SET autocommit = 1, net_write_timeout = 86400");
    if (!options_.session_variables.empty()) send(raw(), "SET " + options_.session_variables);
    if (options_.is_strict) send(raw(), "SET sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_TRANS_TABLES')");
  }

  SqlOutcome execute(const Statement& statement, std::span<const SqlValue> values) override {
    send(raw(), sql_of(statement, values));
    SqlOutcome outcome;
    if (mysql_field_count(raw()) == 0) outcome.changed = static_cast<std::int64_t>(mysql_affected_rows(raw()));
    if (const auto key = mysql_insert_id(raw()); key != 0) outcome.key = static_cast<std::int64_t>(key);
    for (MysqlCursor rows(raw(), options_); rows.next({});) ++outcome.read;
    return outcome;
  }

  std::unique_ptr<Cursor> query(const Statement& statement, std::span<const SqlValue> values) override {
    send(raw(), sql_of(statement, values));
    return std::make_unique<MysqlCursor>(raw(), options_);
  }

  std::vector<Field> describe(const Statement& statement, std::span<const Type> types) override {
    const std::string text =
        statement.filled([&](std::size_t place, std::string& sql) { sql += sample(types[place]); });
    const std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> prepared(mysql_stmt_init(raw()), mysql_stmt_close);
    if (!prepared) throw std::bad_alloc();
    if (mysql_stmt_prepare(prepared.get(), text.data(), text.size()) != 0) {
      if (mysql_stmt_errno(prepared.get()) == ER_UNSUPPORTED_PS) return {};
      throw error_of(mysql_stmt_errno(prepared.get()), mysql_stmt_error(prepared.get()));
    }
    return fields_of(Reply(mysql_stmt_result_metadata(prepared.get()), mysql_free_result).get(), options_);
  }

  /// Only where a failed statement leaves no trace, and no value is bent to fit that a single insert would refuse.
  std::unique_ptr<BulkInsert> bulk_insert(const InsertTarget& target, std::span<const Type> /*types*/) override {
    if (!options_.is_strict) return nullptr;
    send(raw(), "SHOW CREATE TABLE " + target.table);
    MysqlCursor rows(raw(), options_);
    std::array<Cell, 2> row;
    if (!rows.next(row)) return nullptr;
    const auto has = [&](std::string_view text) { return row[1].value_or("").find(text) != std::string_view::npos; };
    if (!has("\n) ENGINE=InnoDB") || (target.goes_on_after_errors && has(" AUTO_INCREMENT"))) return nullptr;
    return std::make_unique<MultiRowInsert>(raw(), target);
  }

  std::unique_ptr<BulkStatement> bulk_statement(const RepeatedStatement& statement,
                                                std::span<const Type> /*types*/) override {
    return std::make_unique<MultiStatement>(raw(), options_, statement.whole());
  }

  std::optional<PlainTable> plain_table(const InsertTarget& target) override {
    if (!bulk_insert(target, {})) return std::nullopt;
    send(raw(), fmt::format("SELECT {} FROM {} WHERE 1 = 0", comma_list(target.columns), target.table));
    const Reply described(mysql_store_result(raw()), mysql_free_result);
    if (!described) throw error_of(raw());
    const std::span fields(mysql_fetch_fields(described.get()), mysql_num_fields(described.get()));
    if (!sees_triggers_in(fields.front().db)) return std::nullopt;
    const auto facts = ask(fmt::format(
        R"(SELECT (SELECT COUNT(*) FROM information_schema.TRIGGERS
                   WHERE EVENT_OBJECT_SCHEMA = {0} AND EVENT_OBJECT_TABLE = {1}),
                  COUNT(CASE WHEN TABLE_NAME = {1} THEN 1 END),
                  COUNT(CASE WHEN CONCAT(UPDATE_RULE, DELETE_RULE) REGEXP 'CASCADE|SET' THEN 1 END)
           FROM information_schema.REFERENTIAL_CONSTRAINTS
           WHERE CONSTRAINT_SCHEMA = {0} AND REFERENCED_TABLE_NAME = {1})",
        literal(fields.front().db), literal(fields.front().org_table)));
    if (facts.at(0).at(0) != "0" || facts[0].at(1) != "0") return std::nullopt;

    PlainTable table{std::vector<PlainTable::Column>(fields.size()), facts[0].at(2) != "0"};
    const auto columns = ask("SHOW FULL COLUMNS FROM " + target.table);
    const auto indexed = ask("SHOW INDEX FROM " + target.table);
    // An index on an expression or on a generated column may depend on any other.
    const bool computes = std::ranges::any_of(
        columns, [](const auto& column) { return holds(column.at(6), "VIRTUAL") || holds(column[6], "STORED"); });
    for (std::size_t place = 0; place < fields.size(); ++place) {
      const std::string_view name = fields[place].org_name;
      const auto column = std::ranges::find_if(columns, [&](const auto& each) { return each[0] == name; });
      if (column == columns.end()) return std::nullopt;
      const bool is_unique = std::ranges::any_of(indexed, [&](const auto& part) {
        return part.at(1) == "0" && (computes || part.at(4).empty() || part[4] == name);
      });
      table.columns[place] = {equality_of((*column)[1], (*column)[2], (*column)[6]), is_unique,
                              (*column)[6] == "auto_increment" || (*column)[1].starts_with("timestamp")};
    }
    return table;
  }

  std::string literal(std::string_view text) override {
    std::string sql;
    append_literal(raw(), text, sql);
    return sql;
  }

  bool in_transaction() override { return (raw()->server_status & SERVER_STATUS_IN_TRANS) != 0; }

  void cancel() noexcept override {
    try {
      send(connect(address_, options_).get(), fmt::format("KILL QUERY {}", thread_));
    } catch (const std::exception&) {
      return;  // The statement then runs to its end.
    }
  }

 private:
  MYSQL* raw() const { return handle_.get(); }

  /// A null is empty.
  std::vector<std::vector<std::string>> ask(std::string_view sql) {
    send(raw(), sql);
    std::vector<Cell> cells(mysql_field_count(raw()));
    std::vector<std::vector<std::string>> rows;
    for (MysqlCursor found(raw(), options_); found.next(cells);) {
      std::ranges::transform(cells, rows.emplace_back(cells.size()).begin(),
                             [](Cell cell) { return cell.value_or(""); });
    }
    return rows;
  }

  /// The server hides triggers from a user who may not make them.
  bool sees_triggers_in(std::string_view schema) {
    for (auto& row : ask("SHOW GRANTS")) {
      std::string& grant = row.at(0);
      std::erase(grant, '\\');
      const bool is_here = holds(grant, " ON *.* TO ") || holds(grant, fmt::format(" ON `{}`.* TO ", schema));
      if (is_here && (grant.starts_with("GRANT ALL ") || holds(grant, " TRIGGER"))) return true;
    }
    return false;
  }

  /// A literal that gives an expression the widest type that a value could.
  static std::string_view sample(Type type) {
    switch (type) {
      case Type::integer: return "1000000000000";
      case Type::boolean: return "1";
      case Type::number: return "1e0";
      case Type::big_number: return "1.000000000000000000000000000000";
      case Type::binary: return "X''";
      case Type::date:
      case Type::timestamp: return "'2000-01-01 00:00:00.000000'";
      default: return "''";
    }
  }

  std::string sql_of(const Statement& statement, std::span<const SqlValue> values) const {
    return statement.filled([&](std::size_t place, std::string& sql) { append_value(raw(), values[place], sql); });
  }

  Options options_;
  DatabaseAddress address_;
  Handle handle_;
  unsigned long thread_;
};

}  // namespace

extern "C" void samovar_connect(DatabaseAddress& address, std::unique_ptr<Driver>& driver) {
  driver = std::make_unique<MysqlDriver>(address);
}

}  // namespace samovar::engine
