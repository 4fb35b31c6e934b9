#pragma once

#include <set>
#include <string>
#include <string_view>

namespace samovar::meta {

/// Names as written, with their schemas and variables, and without quotes.
struct SqlTables {
  std::set<std::string> read;
  std::set<std::string> written;  ///< Also created, altered, emptied or dropped.
};

/// Follows the keywords that all dialects share, and so takes any UTF-8. It passes over strings, comments, functions
/// and the names that WITH defines.
SqlTables find_tables(std::string_view sql);

}  // namespace samovar::meta
