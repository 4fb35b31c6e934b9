#pragma once

#include <cstdlib>
#include <string>

namespace samovar::engine {

/// A variable of the process's environment; empty if it is not set.
inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace samovar::engine
