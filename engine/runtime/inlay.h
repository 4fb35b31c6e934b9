#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/runtime/scope.h"

namespace samovar::engine {

/// A field that goes by another name from here on.
struct Rename {
  std::string from;
  std::string to;
  bool may_be_missing = false;
};

/// Another transformation, whose steps take the place of one step. They become part of the same run, so they fuse with
/// their neighbours and fail with them.
struct Inlay {
  /// Where a hop of the outer transformation is joined on.
  struct Port {
    std::string outer_step;  ///< Empty for all steps that no other port names.
    std::string inner_step;
    std::vector<Rename> renames;
  };

  std::unique_ptr<const Definition> definition;
  std::unique_ptr<Scope> scope;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

}  // namespace samovar::engine
