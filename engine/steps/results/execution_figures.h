#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "engine/runtime/result.h"
#include "meta/settings.h"

namespace samovar::engine {

/// How one run of an executor went.
struct Execution {
  Result result;
  std::int64_t milliseconds = 0;
  std::string log;
};

/// The row that tells of an Execution. A figure whose field has no name is left out.
class ExecutionFigures {
 public:
  static constexpr std::size_t count = 14;

  void declare(meta::Form& form);
  void add_fields(Layout& layout) const;
  Batch row_for(const Execution& run) const;

 private:
  std::array<std::string, count> names_;
};

}  // namespace samovar::engine
