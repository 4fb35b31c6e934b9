#pragma once

#include <string>
#include <string_view>

#include "engine/database/driver.h"
#include "engine/database/sql_spelling.h"
#include "meta/catalog.h"

namespace samovar::engine {

class Scope;

/// A Kettle connection, with its variables replaced and its password in the clear.
struct Connection {
  std::string name;
  std::string_view module;  ///< That holds its driver.
  DatabaseAddress address;
  SqlSpelling sql;
  std::string first_statements;
  bool has_booleans = false;
  bool has_timestamps = false;
};

/// The connection that a step or entry names; docs/databases.md says where it is looked for. `repository` may be null.
/// Throws UserError if there is none, or it is of a kind that is not supported.
Connection find_connection(std::string_view name, const Scope& scope, const meta::Catalog* repository);

}  // namespace samovar::engine
