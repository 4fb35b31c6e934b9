#pragma once

#include <cstdint>
#include <random>
#include <string>

#include <fmt/core.h>

namespace samovar::engine {

/// A random UUID for a run, and those that follow it for its steps or entries.
class LogChannels {
 public:
  LogChannels() {
    thread_local std::mt19937_64 chance = [] {
      std::random_device device;
      std::seed_seq seeds{device(), device(), device(), device()};
      return std::mt19937_64(seeds);
    }();
    high_ = chance();
    low_ = chance();
  }

  std::string of_run() const { return spelled(low_); }
  std::string of_part(std::size_t index) const { return spelled(low_ + 1 + index); }

 private:
  std::string spelled(std::uint64_t low) const {
    return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high_ >> 32, (high_ >> 16) & 0xffff, high_ & 0xfff,
                       0x8000 | (low >> 50), low & 0xffff'ffff'ffff);
  }

  std::uint64_t high_ = 0;
  std::uint64_t low_ = 0;
};

}  // namespace samovar::engine
