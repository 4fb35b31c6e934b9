#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/runtime/progress.h"
#include "engine/value/batch.h"

namespace samovar::engine {

/// Rows that one job entry leaves for the next.
struct ResultRows {
  Layout layout;
  std::vector<Batch> batches;
};

/// A file that one job entry or step leaves for the entries after it.
struct ResultFile {
  bool operator==(const ResultFile&) const = default;

  std::string url;
  std::string type = "GENERAL";  ///< Or LOG, ERRORLINE, ERROR or WARNING.
  std::string document;          ///< The name of the transformation or job that added it.
  std::string origin;            ///< The step or entry.
};

/// What a transformation, job or job entry comes to.
struct Result {
  bool success = true;      ///< Picks a job's hops.
  std::int64_t errors = 0;  ///< Picks the exit code. An entry can be false with none.
  bool stopped = false;     ///< Ended early, by request.
  bool started = true;      ///< False if a step could not be opened or a type is missing.
  ResultRows rows;
  std::vector<ResultFile> files;    ///< Each URL once.
  std::vector<StepProgress> steps;  ///< Of a transformation: each copy's final counters.
};

}  // namespace samovar::engine
