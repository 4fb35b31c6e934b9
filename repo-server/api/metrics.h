#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace samovar::api {

/// The requests that this daemon has answered. Thread-safe.
struct RequestCounts {
  void add(int status, std::chrono::steady_clock::duration time) {
    ++by_class.at(status / 100);
    microseconds += time / std::chrono::microseconds(1);
  }

  std::array<std::atomic<std::int64_t>, 6> by_class{};
  std::atomic<std::int64_t> microseconds = 0;
};

}  // namespace samovar::api
