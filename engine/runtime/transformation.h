#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/runtime/log.h"
#include "engine/runtime/result.h"
#include "engine/runtime/session.h"
#include "engine/runtime/variables.h"
#include "meta/document.h"

namespace samovar::engine {

/// One run of a transformation.
struct TransformationCall {
  const meta::Document& document;
  std::string name;
  /// With the parameters and the `Internal.` variables of the transformation already set.
  Variables& variables;
  Log log;
  std::stop_token stop;
  /// Whether streams that meet must also agree in their fields' names.
  bool safe_mode = false;
};

/// Runs to the end. Every failure is logged and counted in the result; none is thrown. The result holds only the rows
/// and files that this run made.
Result run_transformation(Session& session, const TransformationCall& call);

/// Something that would stop a run.
struct Problem {
  std::string node;  ///< The step or entry; empty if it is about the whole document.
  int line = 0;
  std::string message;
  bool unsupported = false;  ///< Kettle would accept it, and Samovar does not implement it.
};

/// What can be found without opening any file or connection. Values that depend on unset variables are not judged.
std::vector<Problem> check_transformation(const meta::Document& document, const Variables& variables);

}  // namespace samovar::engine
