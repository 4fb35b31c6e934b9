#pragma once

#include <string>

#include "engine/database/connection_map.h"
#include "engine/runtime/location.h"
#include "engine/runtime/variables.h"

namespace samovar::cli {

/// What a command line says to make documents work off their author's machine. Each may be empty.
struct Redirections {
  /// The rules go before those that the variables hold. Throws UserError for one that is malformed.
  void apply(engine::Variables& variables) const {
    const auto prepend = [&](std::string_view name, const std::string& rules) {
      if (!rules.empty()) variables.set(name, rules + ";" + variables.get(name).value_or(""));
    };
    prepend("SAMOVAR_PATH_MAP", paths);
    prepend(engine::connection_map_variable, connections);
    if (!encoding.empty()) variables.set("SAMOVAR_DEFAULT_ENCODING", encoding);
    engine::Location::parse("/", variables);
    engine::read_connection_map(variables);
  }

  std::string paths;
  std::string connections;
  std::string encoding;
};

}  // namespace samovar::cli
