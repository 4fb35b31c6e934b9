#pragma once

#include <string>
#include <string_view>

#include "meta/xml.h"

namespace samovar::engine {

/// The SQL that a connection can be counted on to understand. Redshift lacks savepoints, sequences, arrays and
/// `RETURNING`. `generic` is whatever else stands behind ODBC, and promises only the plainest standard SQL.
enum class SqlFamily { postgresql, mysql, sqlite, oracle, sql_server, redshift, generic };

/// Whether this name, which is in capitals, is quoted for being a word of SQL.
bool is_sql_keyword(std::string_view name, SqlFamily family);

/// How names and values are written in the SQL of one connection. Immutable and thread-safe.
class SqlSpelling {
 public:
  /// Takes a `<connection>`. Throws UserError if its type is of no known family.
  explicit SqlSpelling(const meta::Element& connection);
  SqlSpelling(const meta::Element& connection, SqlFamily family);

  SqlFamily family() const { return family_; }
  std::string name(std::string_view plain) const;
  /// In quotes, and otherwise just as it is.
  std::string quoted(std::string_view exact) const;
  /// What the author has quoted is left as it is.
  std::string table(std::string_view schema, std::string_view table_name) const;
  const std::string& preferred_schema() const { return preferred_schema_; }

  /// The expression that draws a value from a sequence, which is spelled as `table` spells it. Throws UserError if the
  /// database has no sequences.
  std::string next_value(std::string_view sequence) const;
  /// The query that gives one row of these expressions.
  std::string select(std::string_view expressions) const;
  /// What follows an insert so that its outcome has the generated key. Throws UserError if nothing can.
  std::string_view returning_key() const;
  /// The quickest statement that empties a table. It may commit.
  std::string truncate(std::string_view table) const;

  /// False if the text holds a NUL and the database has no way to write one.
  bool append_text(std::string_view text, std::string& out) const;
  void append_bytes(std::string_view bytes, std::string& out) const;

 private:
  std::string_view quotes() const;

  SqlFamily family_;
  SqlFamily names_;  ///< Differs where ODBC leads to a database whose names are known.
  std::string preferred_schema_;
  bool quotes_all_ = false;
  bool forces_lower_case_ = false;
  bool forces_upper_case_ = false;
  bool keeps_keyword_case_ = true;
  bool skips_schema_ = false;  ///< SQL Server's `database..table`.
};

}  // namespace samovar::engine
