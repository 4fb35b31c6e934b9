#pragma once

#include <cstddef>
#include <vector>

#include "engine/runtime/exchange.h"

namespace samovar::engine {

/// Pipes that a step's rows are dealt or copied over. For one thread.
class Outlet {
 public:
  /// Pipes that all get the same rows, and count as one when dealing.
  using Hand = std::vector<Pipe*>;

  void add(Hand hand) { hands_.push_back(std::move(hand)); }

  /// One row to each hand in turn, going on from where the last batch ended.
  void deal(Exchange& exchange, const Batch& batch);
  /// Returns how many times the rows were sent.
  std::size_t copy(Exchange& exchange, const Batch& batch) const;

 private:
  std::vector<Hand> hands_;
  std::size_t next_hand_ = 0;
};

}  // namespace samovar::engine
