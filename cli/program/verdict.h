#pragma once

#include <vector>

#include "engine/runtime/call.h"
#include "engine/runtime/definition.h"

namespace samovar::cli {

/// What can be told of a transformation or job without opening a connection. Each item has a subject to be counted
/// under, and each list is in the order of the lines.
struct Verdict {
  bool is_readable = true;
  std::vector<engine::Problem> problems;
  /// These two stop no run.
  std::vector<engine::Problem> absolute_paths;
  std::vector<engine::Problem> differences;

  bool is_supported() const;
};

/// `repository` may be null.
Verdict judge(const engine::Location& location, const engine::Variables& variables, const meta::Catalog* repository);

}  // namespace samovar::cli
