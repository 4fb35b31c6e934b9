#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "engine/runtime/progress.h"
#include "engine/value/batch.h"

namespace samovar::engine {

/// Rows that one job entry leaves for the next.
struct ResultRows {
  std::size_t size() const;

  Layout layout;
  std::vector<Batch> batches;  ///< None is empty.
};

/// A file that one job entry or step leaves for the entries after it.
struct ResultFile {
  std::string url;
  std::string type = "GENERAL";  ///< Or LOG, ERRORLINE, ERROR or WARNING.
  std::string document;          ///< The name of the transformation or job that added it.
  std::string origin;            ///< The step or entry.
  std::string comment;
  std::int64_t time = 0;  ///< When it was added, in milliseconds since 1970. `ResultFiles::add` fills it in.
};

/// Each URL once, in the order in which they were first added.
class ResultFiles {
 public:
  /// Takes the place of a file with the same URL.
  void add(ResultFile file);
  void remove_if(const std::function<bool(const ResultFile&)>& is_unwanted);
  void clear() { *this = {}; }

  auto begin() const { return files_.begin(); }
  auto end() const { return files_.end(); }
  std::size_t size() const { return files_.size(); }
  bool empty() const { return files_.empty(); }

 private:
  std::vector<ResultFile> files_;
  std::map<std::string, std::size_t> places_;
};

/// A transformation takes each from the step that its logging settings name for it, if any. Entries set them as they
/// see fit: those for files count successes as written and failures as rejected.
struct ResultLines {
  ResultLines& operator+=(const ResultLines& more);

  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t read = 0;
  std::int64_t written = 0;
  std::int64_t updated = 0;
  std::int64_t rejected = 0;
  std::int64_t deleted = 0;
};

/// What a transformation, job or job entry comes to.
struct Result {
  bool success = true;      ///< Picks a job's hops.
  std::int64_t errors = 0;  ///< Picks the exit code. An entry can be false with none.
  bool stopped = false;     ///< Ended early, by request.
  bool started = true;      ///< False if a step could not be opened or a type is missing.
  ResultRows rows;
  ResultFiles files;
  std::vector<StepProgress> steps;  ///< Of a transformation: each copy's final counters.
  ResultLines lines;
  std::int64_t files_retrieved = 0;
  std::int64_t exit_status = 0;   ///< Of the last shell script.
  std::int64_t entry_number = 0;  ///< Of the last entry that ran a transformation, a job or a script.
  /// The end of what a job's entries have logged, from the last that ran a transformation or a job on.
  std::string log_text;
};

}  // namespace samovar::engine
