#include "engine/runtime/row_queue.h"

#include "engine/value/packed_rows.h"

namespace samovar::engine {

void RowQueue::push(const Batch& batch) {
  // Packing also lets go of the buffers that the batch shares with rows which are long gone.
  std::string bytes = pack(batch).bytes;
  if (memory_.try_add(bytes.size())) {
    packed_.emplace_back(std::move(bytes));
  } else {
    packed_.emplace_back(spill_.append(bytes));
  }
}

std::optional<Batch> RowQueue::pop() {
  if (packed_.empty()) return std::nullopt;
  auto first = std::move(packed_.front());
  packed_.pop_front();
  if (const auto* extent = std::get_if<SpillFile::Extent>(&first)) return unpack(layout_, spill_.take(*extent));
  memory_.resize(memory_.bytes() - std::get<std::string>(first).size());
  return unpack(layout_, std::get<std::string>(std::move(first)));
}

}  // namespace samovar::engine
