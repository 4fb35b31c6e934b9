#include "engine/steps/grouping/spilled_values.h"

#include <utility>

namespace samovar::engine {
namespace {

constexpr std::size_t batch_bytes = std::size_t{64} << 10;
constexpr std::size_t batch_rows = 4096;

}  // namespace

SpilledValues::SpilledValues(Session& session, Type type, Order order)
    : sorter_(session, order == Order::distinct), values_(type) {
  layout_.add({.name = "group", .type = Type::integer});
  layout_.add({.name = "value", .type = type});
  encode_.add(0, layout_[0]);
  if (order != Order::as_added) encode_.add(1, layout_[1]);
}

void SpilledValues::add(std::size_t group, double value) {
  values_.push(value);
  end_value(group, sizeof value);
}

void SpilledValues::add(std::size_t group, std::string_view value) {
  values_.push(values_.keep(value));
  end_value(group, value.size());
}

void SpilledValues::end_value(std::size_t group, std::size_t bytes) {
  groups_.push(static_cast<std::int64_t>(group));
  pending_bytes_ += sizeof group + bytes;
  if (pending_bytes_ >= batch_bytes) flush();
}

void SpilledValues::flush() {
  Batch batch{groups_.size()};
  batch.add(std::exchange(groups_, Column(Type::integer)));
  batch.add(std::exchange(values_, Column(layout_[1].type)));
  sorter_.add(encode_(batch), batch);
  pending_bytes_ = 0;
}

bool SpilledValues::reaches(std::size_t group) {
  if (pending_bytes_ > 0) flush();
  for (;; ++position_) {
    if (position_ == read_.rows) {
      std::optional<std::string> packed = sorter_.next(batch_rows);
      if (!packed) return false;
      read_ = unpack(layout_, std::move(*packed));
      position_ = 0;
    }
    // A percentile leaves the values above it unread.
    const std::int64_t found = read_.columns[0]->values<std::int64_t>()[position_];
    if (std::cmp_greater_equal(found, group)) return std::cmp_equal(found, group);
  }
}

}  // namespace samovar::engine
