#pragma once

#include <atomic>
#include <cstddef>

namespace samovar::engine {

/// The memory that all steps of a session may spend on holding rows. Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::size_t bytes) : limit_(bytes) {}

  std::size_t limit() const { return limit_; }

  /// One holder's part, given back on destruction. For one thread.
  class Share {
   public:
    explicit Share(MemoryBudget& budget) : budget_(budget) {}
    ~Share() { resize(0); }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;

    std::size_t bytes() const { return bytes_; }
    /// Records what the holder has now. False means that the budget is spent, and the holder should spill.
    bool resize(std::size_t bytes) {
      const std::size_t used = budget_.used_ += bytes - bytes_;
      bytes_ = bytes;
      return used <= budget_.limit_;
    }
    /// Takes more only if the budget has it.
    bool try_add(std::size_t bytes) {
      if (resize(bytes_ + bytes)) return true;
      resize(bytes_ - bytes);
      return false;
    }

   private:
    MemoryBudget& budget_;
    std::size_t bytes_ = 0;
  };

 private:
  std::size_t limit_;
  std::atomic<std::size_t> used_ = 0;
};

}  // namespace samovar::engine
