#include "engine/runtime/progress.h"

namespace samovar::engine {

ProgressBoard::Listing::Listing(ProgressBoard& board, Source source) : board_(board) {
  const std::scoped_lock lock(board_.mutex_);
  place_ = board_.sources_.insert(board_.sources_.end(), std::move(source));
}

ProgressBoard::Listing::~Listing() {
  const std::scoped_lock lock(board_.mutex_);
  board_.sources_.erase(place_);
}

std::vector<StepProgress> ProgressBoard::snapshot() const {
  const std::scoped_lock lock(mutex_);
  std::vector<StepProgress> steps;
  for (const Source& source : sources_) {
    for (StepProgress& step : source()) steps.push_back(std::move(step));
  }
  return steps;
}

}  // namespace samovar::engine
