#include "engine/runtime/outlet.h"

namespace samovar::engine {

void Outlet::deal(Exchange& exchange, const Batch& batch) {
  if (hands_.size() <= 1) {
    copy(exchange, batch);
    return;
  }
  for (std::size_t first = 0; first < std::min(hands_.size(), batch.rows); ++first) {
    Selection rows;
    for (std::size_t row = first; row < batch.rows; row += hands_.size()) rows.push_back(row);
    const Batch dealt = batch.take(rows);
    for (Pipe* pipe : hands_[(next_hand_ + first) % hands_.size()]) exchange.put(*pipe, dealt);
  }
  next_hand_ = (next_hand_ + batch.rows) % hands_.size();
}

std::size_t Outlet::copy(Exchange& exchange, const Batch& batch) const {
  for (const Hand& hand : hands_) {
    for (Pipe* pipe : hand) exchange.put(*pipe, batch);
  }
  return hands_.size();
}

}  // namespace samovar::engine
