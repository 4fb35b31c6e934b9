#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "engine/runtime/log.h"
#include "engine/scripts/interpreter.h"

/// The engine's functions for the library: whatever must agree with the other steps, or reaches outside.
namespace samovar::engine {

class Database;
class Scope;
class Session;

/// The step or entry that a script runs in. What it refers to must outlive the interpreter.
struct ScriptPlace {
  Scope& scope;
  Session& session;
  Log log;
  std::stop_token stop;
  std::function<std::string(std::string_view)> expand;
  /// The open connection that a transactional transformation's steps share under this name, or null.
  std::function<std::shared_ptr<Database>(std::string_view name)> shared_database;
};

/// Loads the module. The library gets the functions of every script, and the caller's `own`.
std::unique_ptr<Interpreter> start_interpreter(const ScriptPlace& place, HostFunctions own);

/// Masks, the calendar, regular expressions, escapes and encodings.
void add_value_functions(const ScriptPlace& place, HostFunctions& functions);

}  // namespace samovar::engine
