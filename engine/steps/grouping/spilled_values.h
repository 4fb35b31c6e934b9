#pragma once

#include <cstddef>
#include <optional>

#include "engine/runtime/sorter.h"
#include "engine/value/ordering.h"

namespace samovar::engine {

/// The values that groups have collected and memory cannot hold. They come back group by group. For one thread.
class SpilledValues {
 public:
  /// How the values of one group come back.
  enum class Order { as_added, sorted, distinct };

  /// `type` is Number, for doubles, or Binary, for text.
  SpilledValues(Session& session, Type type, Order order);

  void add(std::size_t group, double value);
  void add(std::size_t group, std::string_view value);

  /// After the last `add`, and with groups in rising order: the group's next value, valid until the next call.
  template <typename Value>
  std::optional<Value> next(std::size_t group) {
    return reaches(group) ? std::optional(read_.columns[1]->values<Value>()[position_++]) : std::nullopt;
  }

 private:
  void end_value(std::size_t group, std::size_t bytes);
  void flush();
  bool reaches(std::size_t group);

  Layout layout_;
  KeyEncoder encode_{ValueOptions{}};
  Sorter sorter_;
  Column groups_{Type::integer};
  Column values_;
  std::size_t pending_bytes_ = 0;
  Batch read_;
  std::size_t position_ = 0;
};

}  // namespace samovar::engine
