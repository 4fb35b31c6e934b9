#pragma once

#include <cstdint>

namespace samovar::engine {

/// Kettle's line counters. `Count` is atomic while a step runs.
template <typename Count>
struct BasicCounters {
  Count input{};    ///< From a file or database.
  Count output{};   ///< To a file or database.
  Count read{};     ///< From hops.
  Count written{};  ///< To hops.
  Count updated{};
  Count rejected{};
  Count errors{};
};

using Counters = BasicCounters<std::int64_t>;

}  // namespace samovar::engine
