#pragma once

#include <string>
#include <string_view>

#include <sql.h>
#include <sqlext.h>

#include "engine/database/driver.h"

/// Text crosses as UTF-16, the one encoding on which all ODBC drivers agree.
namespace samovar::engine::odbc {

/// The database behind a connection, where that makes a difference.
enum class Server { other, sql_server, oracle, postgresql, mysql };

inline SQLWCHAR* units_of(std::u16string& text) { return reinterpret_cast<SQLWCHAR*>(text.data()); }

/// ODBC takes a small number in the place of a pointer.
inline SQLPOINTER as_attribute(SQLULEN number) {
  return reinterpret_cast<SQLPOINTER>(number);  // NOLINT(performance-no-int-to-ptr)
}

/// An environment, a connection or a statement.
class Handle {
 public:
  Handle(SQLSMALLINT type, const Handle* parent, Server server = Server::other);
  ~Handle() { SQLFreeHandle(type_, raw_); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  SQLHANDLE get() const { return raw_; }
  Server server() const { return server_; }

  /// Takes what a call on this handle returned. False for "no data". Throws SqlError if it failed.
  bool check(SQLRETURN outcome) const;
  /// What the last call has to say.
  SqlError error() const;

 private:
  SQLSMALLINT type_;
  Server server_;
  SQLHANDLE raw_ = SQL_NULL_HANDLE;
};

}  // namespace samovar::engine::odbc
