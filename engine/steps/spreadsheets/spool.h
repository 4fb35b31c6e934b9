#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/files/byte_source.h"
#include "engine/files/spill_file.h"
#include "engine/steps/spreadsheets/bad_file.h"

namespace samovar::engine::sheets {

constexpr std::size_t piece_bytes = std::size_t{64} << 10;

/// Throws BadFile if the store ends too soon.
inline std::string bytes_at(const ByteStore& store, std::uint64_t offset, std::size_t size) {
  require_intact(offset <= store.size() && size <= store.size() - offset);
  std::string bytes(size, '\0');
  require_intact(store.read_at(offset, bytes.data(), size) == size);
  return bytes;
}

template <typename Consumer>
void for_each_piece(const ByteStore& store, Consumer consume) {
  for (std::uint64_t at = 0; at < store.size(); at += piece_bytes) {
    consume(bytes_at(store, at, std::min<std::uint64_t>(piece_bytes, store.size() - at)));
  }
}

/// Bytes that are written once and read later. Only the first of them stay in memory.
class Spool final : public ByteStore {
 public:
  explicit Spool(std::size_t memory_bytes = std::size_t{1} << 20) : memory_bytes_(memory_bytes) {}

  void append(std::string_view bytes) {
    (head_.size() < memory_bytes_ ? head_ : tail_) += bytes;
    if (tail_.size() < piece_bytes) return;
    spilled_ += file_.append(tail_).size;
    tail_.clear();
  }
  void append(const ByteStore& store) {
    for_each_piece(store, [&](std::string_view piece) { append(piece); });
  }

  std::uint64_t size() const override { return head_.size() + spilled_ + tail_.size(); }

  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t wanted) const override {
    std::size_t done = offset < head_.size() ? head_.copy(buffer, wanted, offset) : 0;
    if (done == wanted) return done;
    std::uint64_t at = offset + done - head_.size();
    if (at < spilled_) {
      const std::size_t count = std::min<std::uint64_t>(wanted - done, spilled_ - at);
      done += file_.read({static_cast<std::int64_t>(at), count}).copy(buffer + done, count);
      at += count;
    }
    if (at < spilled_ || at - spilled_ >= tail_.size()) return done;
    return done + tail_.copy(buffer + done, wanted - done, at - spilled_);
  }

 private:
  std::size_t memory_bytes_;
  std::string head_;
  SpillFile file_;
  std::uint64_t spilled_ = 0;
  std::string tail_;
};

/// The texts that the cells of a workbook refer to by number.
class SharedStrings {
 public:
  void add(std::string_view text) {
    texts_.append(text);
    starts_.push_back(texts_.size());
  }
  std::string at(std::size_t number) const {
    require_intact(number < starts_.size() - 1);
    return bytes_at(texts_, starts_[number], starts_[number + 1] - starts_[number]);
  }

 private:
  Spool texts_{std::size_t{4} << 20};
  std::vector<std::uint64_t> starts_{0};
};

}  // namespace samovar::engine::sheets
