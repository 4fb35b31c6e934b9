#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "engine/runtime/variables.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {

inline constexpr std::string_view connection_map_variable = "SAMOVAR_CONNECTION_MAP";

/// The JDBC URLs and `.kdb` files that stand in for connections, by the keys of their names. Of two rules for one name,
/// the first counts. Throws UserError, which shows no rule, since that may hold a password.
inline std::map<std::string, std::string> read_connection_map(const Variables& variables) {
  const std::string rules = variables.get(connection_map_variable).value_or("");
  std::map<std::string, std::string> map;
  for (const std::string_view rule : meta::split(rules, ';')) {
    if (meta::trimmed(rule).empty()) continue;
    const std::size_t sign = std::min(rule.find('='), rule.size() - 1);
    const std::string_view with = meta::trimmed(rule.substr(sign + 1));
    if (!with.starts_with("jdbc:") && !with.ends_with(".kdb")) {
      throw UserError("each rule of the connection map must be NAME=jdbc:URL or NAME=FILE.kdb");
    }
    map.emplace(meta::name_key(meta::trimmed(rule.substr(0, sign))), with);
  }
  return map;
}

}  // namespace samovar::engine
