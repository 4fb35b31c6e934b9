#pragma once

#include <stop_token>
#include <string>

#include "engine/runtime/log.h"
#include "engine/runtime/result.h"

namespace samovar::engine {

class JobTrail;
class Scope;

/// One run of the job or transformation that `scope` is of.
struct Call {
  Scope& scope;
  Log log;
  std::stop_token stop;
  /// The rows and files that the entries before have left.
  Result previous;
  /// Whether streams that meet must also agree in their fields' names.
  bool safe_mode = false;
  /// Of the job whose entry makes this call, if one does.
  JobTrail* callers_trail = nullptr;
};

/// Something that would stop a run.
struct Problem {
  std::string node;  ///< The step or entry; empty if it is about the whole document.
  int line = 0;
  std::string message;
  bool unsupported = false;    ///< Kettle would accept it, and Samovar does not implement it.
  bool is_difference = false;  ///< It stops nothing: the result differs from Kettle's on purpose.
  std::string subject;         ///< What `samovar check` counts it under.
};

}  // namespace samovar::engine
