#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/files/compressed_spill.h"
#include "engine/runtime/memory_budget.h"
#include "engine/runtime/session.h"
#include "engine/runtime/worker_pool.h"
#include "engine/value/packed_rows.h"

namespace samovar::engine {

/// A stable sort of any number of rows by the keys of a KeyEncoder. Runs are sorted on all cores while rows still come,
/// go to disk once the memory budget is spent, and are merged as they are read. For one thread.
class Sorter {
 public:
  /// With `unique`, only the first row of each key comes out. `folder` is for spilling.
  Sorter(Session& session, bool unique, std::string folder = {});
  ~Sorter();

  void add(const Column& keys, const Batch& rows);
  /// After the last `add`: up to `rows` rows for `unpack`, or nothing at the end.
  std::optional<std::string> next(std::size_t rows);

 private:
  /// Sorted records, in blocks.
  using Run = std::list<std::variant<std::string, CompressedSpill::Block>>;
  class RunWriter;
  class Merge;

  void sort_unsorted();
  void keep(Run run, std::size_t reserved_bytes);
  void start_merge();

  bool unique_;
  std::size_t run_bytes_;
  std::size_t most_runs_merged_;
  MemoryBudget::Share memory_;
  CompressedSpill spill_;
  std::vector<std::string> unsorted_;
  std::size_t unsorted_bytes_ = 0;
  std::vector<Run> runs_;
  std::unique_ptr<Merge> merge_;
  std::optional<std::string> last_key_;
  OrderedWork work_;
};

}  // namespace samovar::engine
