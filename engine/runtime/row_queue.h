#pragma once

#include <deque>
#include <optional>
#include <string>
#include <variant>

#include "engine/files/spill_file.h"
#include "engine/runtime/memory_budget.h"
#include "engine/value/batch.h"

namespace samovar::engine {

/// Holds any number of rows for a step, first in first out: in memory while the budget lasts, then on disk.
/// For one thread.
class RowQueue {
 public:
  RowQueue(Layout layout, MemoryBudget& budget) : layout_(std::move(layout)), memory_(budget) {}

  void push(const Batch& batch);
  std::optional<Batch> pop();

 private:
  Layout layout_;
  MemoryBudget::Share memory_;
  SpillFile spill_;
  std::deque<std::variant<std::string, SpillFile::Extent>> packed_;
};

}  // namespace samovar::engine
