#include "engine/value/key_index.h"

#include <array>
#include <bit>
#include <cstring>
#include <functional>

#include "meta/error.h"

namespace samovar::engine {
namespace {

constexpr std::size_t longest_short_key = 11;
constexpr std::uint32_t long_mark = 0xFF000000;
/// How far ahead of its use a slot is fetched into the cache.
constexpr std::size_t fetch_distance = 16;

std::uint64_t hash_of_short(std::uint64_t head, std::uint32_t tail) {
  const auto fold = [](std::uint64_t value) {
    const auto product = static_cast<unsigned __int128>(value) * 0x9E3779B97F4A7C15;
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  };
  return fold(fold(head) ^ tail);
}

}  // namespace

struct KeyIndex::Probe {
  explicit Probe(std::string_view text) : key(text) {
    if (is_long()) {
      hash = std::hash<std::string_view>{}(key);
      tail = long_mark | static_cast<std::uint32_t>(hash >> 40);
      return;
    }
    for (const unsigned char byte : key.substr(0, sizeof head)) head = head << 8 | byte;
    for (std::size_t at = sizeof head; at < key.size(); ++at) tail = tail << 8 | static_cast<unsigned char>(key[at]);
    tail |= key.size() << 24;
    hash = hash_of_short(head, tail);
  }
  bool is_long() const { return key.size() > longest_short_key; }

  std::string_view key;
  std::uint64_t hash = 0;
  std::uint64_t head = 0;
  std::uint32_t tail = 0;
};

std::vector<KeyIndex::Probe> KeyIndex::probes(const Column& keys) {
  const auto texts = keys.values<std::string_view>();
  return {texts.begin(), texts.end()};
}

std::string_view KeyIndex::long_key(const Slot& slot) const {
  std::size_t size = 0;
  std::memcpy(&size, &long_keys_[slot.head], sizeof size);
  return {&long_keys_[slot.head + sizeof size], size};
}

inline std::size_t KeyIndex::place_of(const Probe& probe) const {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = probe.hash & mask;; place = (place + 1) & mask) {
    const Slot& slot = slots_[place];
    if (slot.number == no_row) return place;
    if (slot.tail == probe.tail && (probe.is_long() ? long_key(slot) == probe.key : slot.head == probe.head))
      return place;
  }
}

void KeyIndex::reserve(std::size_t keys) {
  if (keys >= no_row) throw UserError("there are more than {} different keys", no_row - 1);
  if (2 * keys <= slots_.size()) return;
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::bit_ceil(2 * keys)));
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.number == no_row) continue;
    std::size_t place =
        (slot.tail >= long_mark ? Probe(long_key(slot)).hash : hash_of_short(slot.head, slot.tail)) & mask;
    while (slots_[place].number != no_row) place = (place + 1) & mask;
    slots_[place] = slot;
  }
}

Selection KeyIndex::add(const Column& keys) {
  reserve(size_ + keys.size());
  const std::vector<Probe> all = probes(keys);
  Selection numbers(all.size());
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (row + fetch_distance < all.size())
      __builtin_prefetch(&slots_[all[row + fetch_distance].hash & (slots_.size() - 1)]);
    const Probe& probe = all[row];
    Slot& slot = slots_[place_of(probe)];
    if (slot.number == no_row) {
      slot = {probe.is_long() ? long_keys_.size() : probe.head, probe.tail, static_cast<std::uint32_t>(size_++)};
      if (probe.is_long()) {
        const auto size = std::bit_cast<std::array<char, sizeof(std::size_t)>>(probe.key.size());
        long_keys_.append(size.data(), size.size()).append(probe.key);
      }
    }
    numbers[row] = slot.number;
  }
  return numbers;
}

Selection KeyIndex::find(const Column& keys) const {
  const std::vector<Probe> all = probes(keys);
  Selection numbers(all.size());
  for (std::size_t row = 0; row < all.size(); ++row) {
    if (row + fetch_distance < all.size())
      __builtin_prefetch(&slots_[all[row + fetch_distance].hash & (slots_.size() - 1)]);
    numbers[row] = slots_[place_of(all[row])].number;
  }
  return numbers;
}

Selection KeyRuns::next(const Column& keys) {
  const auto texts = keys.values<std::string_view>();
  Selection runs;
  runs.reserve(texts.size());
  std::string_view previous = std::exchange(started_, true) ? last_ : texts.front();
  std::uint32_t run = 0;
  for (const std::string_view key : texts)
    runs.push_back(run += static_cast<std::uint32_t>(key != std::exchange(previous, key)));
  last_ = texts.back();
  return runs;
}

}  // namespace samovar::engine
