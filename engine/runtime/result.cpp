#include "engine/runtime/result.h"

#include "engine/runtime/wall_clock.h"

namespace samovar::engine {

std::size_t ResultRows::size() const {
  std::size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.rows;
  return rows;
}

void ResultFiles::add(ResultFile file) {
  if (file.time == 0) file.time = milliseconds_now();
  const auto [place, is_new] = places_.try_emplace(file.url, files_.size());
  (is_new ? files_.emplace_back() : files_[place->second]) = std::move(file);
}

void ResultFiles::remove_if(const std::function<bool(const ResultFile&)>& is_unwanted) {
  ResultFiles kept;
  for (const ResultFile& file : files_) {
    if (!is_unwanted(file)) kept.add(file);
  }
  *this = std::move(kept);
}

ResultLines& ResultLines::operator+=(const ResultLines& more) {
  input += more.input;
  output += more.output;
  read += more.read;
  written += more.written;
  updated += more.updated;
  rejected += more.rejected;
  deleted += more.deleted;
  return *this;
}

}  // namespace samovar::engine
