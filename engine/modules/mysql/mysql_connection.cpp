#include "engine/modules/mysql/mysql_connection.h"

#include <algorithm>
#include <array>

#include <errmsg.h>
#include <mysqld_error.h>

#include "engine/text/hex.h"
#include "meta/text.h"

namespace samovar::engine::mysql {
namespace {

SqlError error_with(unsigned code, const char* message) {
  constexpr auto fatal =
      std::to_array<unsigned>({ER_LOCK_DEADLOCK, ER_LOCK_WAIT_TIMEOUT, ER_QUERY_INTERRUPTED, ER_CONNECTION_KILLED,
                               ER_SERVER_SHUTDOWN, ER_DISK_FULL, ER_RECORD_FILE_FULL, ER_NET_PACKET_TOO_LARGE});
  return {message, (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) || std::ranges::find(fatal, code) != fatal.end()};
}

}  // namespace

SqlError error_of(MYSQL* connection) { return error_with(mysql_errno(connection), mysql_error(connection)); }

SqlError error_of(MYSQL_STMT* statement) {
  return error_with(mysql_stmt_errno(statement), mysql_stmt_error(statement));
}

Options::Options(DatabaseAddress& address)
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

void Options::read_zero_dates(std::string_view behaviour) {
  zero_date_is_null = behaviour == "convertToNull" || behaviour == "CONVERT_TO_NULL";
  if (!zero_date_is_null && !behaviour.empty() && !meta::equal_ignoring_ascii_case(behaviour, "exception")) {
    throw UserError("the option zeroDateTimeBehavior={} is not supported", behaviour);
  }
}

void Options::read_tls(DatabaseAddress& address) {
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

void send(MYSQL* connection, std::string_view sql) {
  if (mysql_real_query(connection, sql.data(), sql.size()) != 0) throw error_of(connection);
}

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

}  // namespace samovar::engine::mysql
