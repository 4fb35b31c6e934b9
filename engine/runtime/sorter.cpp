#include "engine/runtime/sorter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "meta/error.h"

namespace samovar::engine {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} << 10;

/// Points at two sizes, a key and a packed row.
class Record {
 public:
  Record() = default;
  explicit Record(const char* start) : start_(start) {}

  static void append(std::string_view key, std::string_view row, std::string& bytes) {
    if (key.size() + row.size() > UINT32_MAX) throw UserError("a row of more than 4 GB cannot be sorted");
    const Sizes sizes{static_cast<std::uint32_t>(key.size()), static_cast<std::uint32_t>(row.size())};
    bytes.append(reinterpret_cast<const char*>(&sizes), sizeof sizes).append(key).append(row);
  }
  static constexpr std::size_t overhead() { return sizeof(Sizes); }

  const char* start() const { return start_; }
  std::string_view key() const { return {start_ + sizeof(Sizes), sizes().key}; }
  std::string_view row() const { return {key().end(), sizes().row}; }
  std::string_view bytes() const { return {start_, row().end()}; }

 private:
  struct Sizes {
    std::uint32_t key;
    std::uint32_t row;
  };
  Sizes sizes() const {
    Sizes read{};
    std::memcpy(&read, start_, sizeof read);
    return read;
  }

  const char* start_ = nullptr;
};

/// Eight bytes of a key as a number in the same order, filled up with zeros.
std::uint64_t word_at(std::string_view key, std::size_t offset) {
  std::uint64_t word = 0;
  if (offset + sizeof word <= key.size()) {
    std::memcpy(&word, key.data() + offset, sizeof word);
  } else if (offset < key.size()) {
    std::memcpy(&word, key.data() + offset, key.size() - offset);
  }
  return std::endian::native == std::endian::little ? __builtin_bswap64(word) : word;
}

struct Entry {
  std::uint64_t word = 0;
  std::uint32_t record = 0;
};

/// Stable. Many entries are dealt by each byte that they differ in, from the lowest; few are compared.
void sort_by_word(std::span<Entry> entries, std::vector<Entry>& spare) {
  constexpr std::size_t few = 96;
  if (entries.size() <= few) {
    std::ranges::sort(entries, {}, [](const Entry& entry) { return std::pair(entry.word, entry.record); });
    return;
  }
  std::uint64_t differing = 0;
  for (const Entry& entry : entries) differing |= entry.word ^ entries.front().word;
  std::span<Entry> from = entries;
  std::span<Entry> to(spare.data(), entries.size());
  for (int shift = 0; shift < 64; shift += 8) {
    if ((differing >> shift & 0xFF) == 0) continue;
    std::array<std::uint32_t, 256> places{};
    for (const Entry& entry : from) ++places[entry.word >> shift & 0xFF];
    std::uint32_t total = 0;
    for (std::uint32_t& place : places) total += std::exchange(place, total);
    for (const Entry& entry : from) to[places[entry.word >> shift & 0xFF]++] = entry;
    std::swap(from, to);
  }
  if (from.data() != entries.data()) std::ranges::copy(from, entries.begin());
}

/// Sorts by the first eight bytes of the keys, then each tie by the next eight, and so on.
std::vector<Entry> sorted_entries(const std::vector<Record>& records) {
  std::vector<Entry> entries(records.size());
  std::vector<Entry> spare(records.size());
  for (std::uint32_t record = 0; record < records.size(); ++record) entries[record].record = record;
  std::vector<std::pair<std::span<Entry>, std::size_t>> ties{{entries, 0}};
  while (!ties.empty()) {
    const auto [tie, offset] = ties.back();
    ties.pop_back();
    // No key is the start of another, so if one has ended, they are all the same.
    if (tie.size() < 2 || records[tie.front().record].key().size() <= offset) continue;
    for (Entry& entry : tie) entry.word = word_at(records[entry.record].key(), offset);
    sort_by_word(tie, spare);
    for (auto first = tie.begin(); first != tie.end();) {
      const auto last = std::find_if(first, tie.end(), [&](const Entry& entry) { return entry.word != first->word; });
      if (last - first > 1) ties.emplace_back(std::span(first, last), offset + sizeof(Entry::word));
      first = last;
    }
  }
  return entries;
}

std::vector<Record> sorted_records(const std::vector<std::string>& unsorted) {
  std::vector<Record> records;
  for (const std::string& bytes : unsorted) {
    for (const char* at = bytes.data(); at != bytes.data() + bytes.size(); at = records.back().bytes().end())
      records.emplace_back(at);
  }
  const std::vector<Entry> entries = sorted_entries(records);
  std::vector<Record> ordered(entries.size());
  std::ranges::transform(entries, ordered.begin(), [&](const Entry& entry) { return records[entry.record]; });
  return ordered;
}

}  // namespace

/// Packs sorted records into the blocks of a run.
class Sorter::RunWriter {
 public:
  /// With no `spill`, the run stays in memory.
  explicit RunWriter(CompressedSpill* spill) : spill_(spill) {}

  void add(Record record) {
    const std::string_view bytes = record.bytes();
    if (block_.size() + bytes.size() > block_bytes) end_block();
    if (block_.empty()) block_.reserve(block_bytes);
    block_ += bytes;
  }

  Run finish() {
    end_block();
    return std::move(run_);
  }

 private:
  void end_block() {
    if (block_.empty()) return;
    if (spill_ == nullptr) {
      run_.emplace_back(std::exchange(block_, {}));
    } else {
      run_.emplace_back(spill_->append(block_));
      block_.clear();
    }
  }

  CompressedSpill* spill_;
  std::string block_;
  Run run_;
};

/// Reads runs as one. A tree holds the loser of each match, so finding the next record replays one path.
class Sorter::Merge {
 public:
  Merge(std::span<Run> runs, Sorter& sorter) : sorter_(sorter), losers_(runs.size()) {
    for (Run& run : runs) cursors_.emplace_back().run = std::move(run);
    for (Cursor& cursor : cursors_) advance(cursor);
    winner_ = play(1);
  }

  /// Valid until the next call.
  std::optional<Record> next() {
    if (std::exchange(started_, true) && !cursors_[winner_].ended) {
      advance(cursors_[winner_]);
      for (std::size_t node = (winner_ + cursors_.size()) / 2; node > 0; node /= 2) {
        if (beats(losers_[node], winner_)) std::swap(losers_[node], winner_);
      }
    }
    return cursors_[winner_].ended ? std::nullopt : std::optional(cursors_[winner_].record);
  }

 private:
  struct Cursor {
    Run run;
    std::string block;
    std::size_t position = 0;
    Record record;
    std::array<std::uint64_t, 2> words{};  ///< The start of the key, which decides most matches.
    bool ended = false;
  };

  void advance(Cursor& cursor) {
    if (cursor.position == cursor.block.size()) {
      cursor.ended = cursor.run.empty();
      if (cursor.ended) return;
      if (auto* block = std::get_if<std::string>(&cursor.run.front())) {
        sorter_.memory_.resize(sorter_.memory_.bytes() - block->capacity());
        cursor.block = std::move(*block);
      } else {
        sorter_.spill_.read(std::get<CompressedSpill::Block>(cursor.run.front()), cursor.block);
      }
      cursor.run.pop_front();
      if (const auto* coming = cursor.run.empty() ? nullptr : std::get_if<CompressedSpill::Block>(&cursor.run.front()))
        sorter_.spill_.read_ahead(*coming);
      cursor.position = 0;
    }
    cursor.record = Record(&cursor.block[cursor.position]);
    cursor.position += cursor.record.bytes().size();
    for (const int line : {256, 320}) __builtin_prefetch(cursor.record.start() + line);
    cursor.words = {word_at(cursor.record.key(), 0), word_at(cursor.record.key(), sizeof(std::uint64_t))};
  }

  /// Of equal keys the earlier run's wins, which keeps the sort stable.
  bool beats(std::size_t one, std::size_t other) const {
    const Cursor& left = cursors_[one];
    const Cursor& right = cursors_[other];
    if (left.ended || right.ended) return right.ended;
    if (left.words[0] != right.words[0]) return left.words[0] < right.words[0];
    if (left.words[1] != right.words[1]) return left.words[1] < right.words[1];
    return std::pair(left.record.key(), one) < std::pair(right.record.key(), other);
  }

  std::size_t play(std::size_t node) {
    if (node >= cursors_.size()) return node - cursors_.size();
    std::size_t winner = play(2 * node);
    losers_[node] = play(2 * node + 1);
    if (beats(losers_[node], winner)) std::swap(losers_[node], winner);
    return winner;
  }

  Sorter& sorter_;
  std::vector<Cursor> cursors_;
  std::vector<std::size_t> losers_;
  std::size_t winner_ = 0;
  bool started_ = false;
};

Sorter::Sorter(Session& session, bool unique, std::string folder)
    : unique_(unique),
      // Runs that are being sorted are outside the budget, so together they get a small part of it.
      run_bytes_(std::min(session.memory().limit() / (16 * session.tuning().cores), std::size_t{16} << 20)),
      // The merge, which holds a block of each run, then has that part to itself.
      most_runs_merged_(std::clamp<std::size_t>(session.memory().limit() / 16 / block_bytes, 256, 1024)),
      memory_(session.memory()),
      spill_(std::move(folder)),
      work_(session.workers()) {}

Sorter::~Sorter() = default;

void Sorter::add(const Column& keys, const Batch& rows) {
  const PackedRows packed = pack(rows);
  const auto key_of = keys.values<std::string_view>();
  std::size_t size = packed.bytes.size();
  for (const std::string_view key : key_of) size += Record::overhead() + key.size();
  if (unsorted_.empty() || unsorted_.back().size() + size > unsorted_.back().capacity()) {
    unsorted_.emplace_back().reserve(std::max(size, block_bytes));
  }
  for (std::size_t row = 0; row < rows.rows; ++row) Record::append(key_of[row], packed[row], unsorted_.back());
  unsorted_bytes_ += size;
  if (unsorted_bytes_ >= run_bytes_) sort_unsorted();
}

void Sorter::sort_unsorted() {
  const std::size_t bytes = std::exchange(unsorted_bytes_, 0);
  const bool fits = memory_.try_add(bytes);
  work_.add([this, bytes, fits, unsorted = std::exchange(unsorted_, {})]() -> OrderedWork::FollowUp {
    const std::vector<Record> records = sorted_records(unsorted);
    RunWriter writer(fits ? nullptr : &spill_);
    for (std::size_t index = 0; index < records.size(); ++index) {
      constexpr std::size_t ahead = 12;
      const char* const coming = records[std::min(index + ahead, records.size() - 1)].start();
      for (const int line : {0, 64, 128}) __builtin_prefetch(coming + line);
      writer.add(records[index]);
    }
    return [this, run = writer.finish(), reserved = fits ? bytes : 0]() mutable { keep(std::move(run), reserved); };
  });
}

void Sorter::keep(Run run, std::size_t reserved_bytes) {
  std::size_t held = 0;
  for (const auto& block : run) {
    if (const auto* bytes = std::get_if<std::string>(&block)) held += bytes->capacity();
  }
  memory_.resize(memory_.bytes() - reserved_bytes + held);
  runs_.push_back(std::move(run));
}

void Sorter::start_merge() {
  sort_unsorted();
  work_.drain();
  std::vector<Run> runs = std::move(runs_);
  // No more runs are merged beforehand than must be, and from the end, where those on disk are.
  for (auto end = runs.end(); runs.size() > most_runs_merged_;) {
    if (end - runs.begin() < 2) end = runs.end();
    const auto most = static_cast<std::ptrdiff_t>(std::min(most_runs_merged_, runs.size() - most_runs_merged_ + 1));
    const auto first = end - std::min(most, end - runs.begin());
    Merge merge({first, end}, *this);
    RunWriter writer(&spill_);
    while (const auto record = merge.next()) writer.add(*record);
    *first = writer.finish();
    runs.erase(first + 1, end);
    end = first;
  }
  merge_ = std::make_unique<Merge>(runs, *this);
}

std::optional<std::string> Sorter::next(std::size_t rows) {
  constexpr std::size_t most_bytes = std::size_t{256} << 10;
  if (!merge_) start_merge();
  std::string bytes;
  bytes.reserve(std::min(most_bytes, rows * 64));
  while (rows > 0 && bytes.size() < most_bytes) {
    const auto record = merge_->next();
    if (!record) break;
    if (unique_ && last_key_ == record->key()) continue;
    if (unique_) last_key_ = record->key();
    bytes += record->row();
    --rows;
  }
  return bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
}

}  // namespace samovar::engine
