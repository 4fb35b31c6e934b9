#pragma once

#include <chrono>
#include <cstdint>

namespace samovar::engine {

/// Clocks count in nanoseconds, which run out after a few centuries.
constexpr std::chrono::seconds longest_wait = std::chrono::years(100);

/// The present time as a Date holds it.
inline std::int64_t milliseconds_now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

}  // namespace samovar::engine
