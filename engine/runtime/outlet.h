#pragma once

#include <cstddef>
#include <vector>

#include "engine/runtime/exchange.h"
#include "engine/runtime/partitioning.h"

namespace samovar::engine {

/// Pipes that a step's rows are dealt or copied over. For one thread.
class Outlet {
 public:
  /// Pipes that count as one when dealing. Each gets all the hand's rows or, with a splitter, those of its partition.
  struct Hand {
    std::vector<Pipe*> pipes;
    Partitioning::Splitter split;
  };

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
