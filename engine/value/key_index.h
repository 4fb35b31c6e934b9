#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/value/column.h"

namespace samovar::engine {

/// A hash table that numbers the distinct keys of a KeyEncoder from 0, in the order of their first coming.
/// `find` may be called from many threads at once, while nothing is added.
class KeyIndex {
 public:
  /// Each key's number, old or new.
  Selection add(const Column& keys);
  /// Each key's number, or `no_row`.
  Selection find(const Column& keys) const;

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() * sizeof(Slot) + long_keys_.size(); }

 private:
  /// A key of up to eleven bytes stands in its slot, so that finding it takes one visit to memory.
  /// For a longer one, `head` is its place in `long_keys_` and `tail` holds bits of its hash.
  struct Slot {
    std::uint64_t head = 0;
    std::uint32_t tail = 0;
    std::uint32_t number = no_row;
  };
  struct Probe;

  static std::vector<Probe> probes(const Column& keys);
  std::size_t place_of(const Probe& probe) const;
  std::string_view long_key(const Slot& slot) const;
  void reserve(std::size_t keys);

  std::vector<Slot> slots_{16};
  std::string long_keys_;
  std::size_t size_ = 0;
};

/// Numbers the runs of equal keys in a stream of batches.
class KeyRuns {
 public:
  /// For each row, how many runs have ended since the last batch's last row. So 0 is the run that was under way, or
  /// the very first.
  Selection next(const Column& keys);

 private:
  std::string last_;
  bool started_ = false;
};

}  // namespace samovar::engine
