#include "engine/runtime/outlet.h"

namespace samovar::engine {
namespace {

void give(Exchange& exchange, const Outlet::Hand& hand, const Batch& batch) {
  const std::vector<Selection> partitions = hand.split ? hand.split(batch) : std::vector<Selection>();
  for (std::size_t index = 0; index < hand.pipes.size(); ++index) {
    if (!hand.split) {
      exchange.put(*hand.pipes[index], batch);
    } else if (!partitions[index].empty()) {
      exchange.put(*hand.pipes[index], batch.take(partitions[index]));
    }
  }
}

}  // namespace

void Outlet::deal(Exchange& exchange, const Batch& batch) {
  if (hands_.size() <= 1) {
    copy(exchange, batch);
    return;
  }
  for (std::size_t first = 0; first < std::min(hands_.size(), batch.rows); ++first) {
    Selection rows;
    for (std::size_t row = first; row < batch.rows; row += hands_.size()) rows.push_back(row);
    give(exchange, hands_[(next_hand_ + first) % hands_.size()], batch.take(rows));
  }
  next_hand_ = (next_hand_ + batch.rows) % hands_.size();
}

std::size_t Outlet::copy(Exchange& exchange, const Batch& batch) const {
  for (const Hand& hand : hands_) give(exchange, hand, batch);
  return hands_.size();
}

}  // namespace samovar::engine
