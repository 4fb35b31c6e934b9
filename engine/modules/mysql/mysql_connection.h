#pragma once

#include <mysql.h>

#include "engine/database/driver.h"

/// A thin layer over MariaDB's client library. Functions throw SqlError.
namespace samovar::engine::mysql {

using Handle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;
using Reply = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;
using Prepared = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

/// For one packet: well under the smallest max_allowed_packet that servers come with.
constexpr std::size_t enough_bytes = 1 << 19;

SqlError error_of(MYSQL* connection);
SqlError error_of(MYSQL_STMT* statement);

/// What the JDBC options ask for.
struct Options {
  explicit Options(DatabaseAddress& address);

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

 private:
  void read_zero_dates(std::string_view behaviour);
  void read_tls(DatabaseAddress& address);
};

Handle connect(const DatabaseAddress& address, const Options& options);
void send(MYSQL* connection, std::string_view sql);
/// Passes over the further answers that a procedure or a script gives. False if one is an error.
bool skip_further_replies(MYSQL* connection);

void append_literal(MYSQL* connection, std::string_view text, std::string& sql);
void append_value(MYSQL* connection, const SqlValue& value, std::string& sql);

}  // namespace samovar::engine::mysql
