#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/runtime/sorter.h"

namespace samovar::engine {

/// Rows on disk, found by key. Memory holds only the first key of each page. Of rows with one key, the last counts.
class SpilledTable {
 public:
  explicit SpilledTable(Session& session) { sorter_.emplace(session, false); }

  void add(const ColumnPtr& keys, const Batch& rows);
  /// After the last `add`.
  void seal();

  /// For each key the packed row that has it, or else its row of `otherwise`. Thread-safe.
  std::string find(const Column& keys, const PackedRows& otherwise) const;

 private:
  std::optional<Sorter> sorter_;
  SpillFile file_;
  std::vector<std::string> first_keys_;
  std::vector<SpillFile::Extent> pages_;
};

}  // namespace samovar::engine
