#pragma once

#include "engine/modules/odbc/handle.h"

namespace samovar::engine::odbc {

struct ConnectionString {
  std::string text;
  std::string shown;  ///< Without the password.
  /// The text is only that, and the user and password go beside it, since drivers differ in how they escape.
  bool is_source_name = false;
  SQLULEN login_seconds = 30;
};

/// What ODBC must be told to reach what JDBC would. Throws UserError if no driver is installed for it, or if an option
/// or a value cannot be passed on.
ConnectionString connection_string_for(DatabaseAddress& address, const Handle& environment);

}  // namespace samovar::engine::odbc
