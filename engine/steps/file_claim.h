#pragma once

#include <map>
#include <mutex>
#include <string>

#include "engine/runtime/step_context.h"

namespace samovar::engine {

/// Notes that this copy of a step replaces the file. Throws UserError if another has said so, since the second would
/// quietly undo the first one's work.
inline void claim_file(const std::string& path, StepContext& context) {
  struct Writers {
    std::mutex mutex;
    std::map<std::string, std::string> step_by_file;
  };
  const auto writers = context.shared<Writers>("replaced files");
  const std::lock_guard lock(writers->mutex);
  const auto [writer, is_first] =
      writers->step_by_file.emplace(path, fmt::format("{}.{}", context.name(), context.copy()));
  if (!is_first) throw UserError("{} is also written by the step '{}'", path, writer->second);
}

}  // namespace samovar::engine
