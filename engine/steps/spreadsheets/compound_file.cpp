#include "engine/steps/spreadsheets/compound_file.h"

#include "engine/files/output_file.h"
#include "engine/steps/spreadsheets/little_endian.h"
#include "engine/steps/spreadsheets/spool.h"
#include "engine/text/utf16.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

constexpr Long nothing = 0xFFFFFFFF;
constexpr Long end_of_chain = 0xFFFFFFFE;
constexpr Long table_sector = 0xFFFFFFFD;
constexpr Long index_sector = 0xFFFFFFFC;

constexpr std::size_t usual_sector_bytes = 512;
constexpr std::size_t small_sector_bytes = 64;
constexpr std::size_t shortest_long_stream = 4096;
constexpr std::size_t index_slots_in_header = 109;
constexpr std::size_t entry_bytes = 128;

namespace header_at {
constexpr std::size_t sector_shift = 30, table_count = 44, directory = 48, small_table = 60, index = 68, slots = 76;
}
namespace entry_at {
constexpr std::size_t name_bytes = 64, type = 66, left = 68, right = 72, child = 76, start = 116, size = 120;
}
enum EntryType : Byte { unused_entry = 0, stream_entry = 2, root_entry = 5 };

constexpr std::size_t units_for(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit; }

class Chain final : public ByteStore {
 public:
  /// Sector 0 is at `base`. With no `size`, all of every sector counts.
  Chain(std::shared_ptr<const ByteStore> store, std::size_t base, std::size_t unit, std::string_view table, Long first,
        std::optional<std::uint64_t> size = {})
      : store_(std::move(store)), base_(base), unit_(unit) {
    for (Long sector = first; size ? sectors_.size() * unit < *size : sector < index_sector;) {
      // A chain that is longer than the file runs in a circle.
      require_intact(sectors_.size() * unit < store_->size());
      sectors_.push_back(sector);
      sector = load<Long>(table, sector * sizeof(Long));
    }
    size_ = size.value_or(sectors_.size() * unit);
  }

  std::uint64_t size() const override { return size_; }

  std::size_t read_at(std::uint64_t offset, char* buffer, std::size_t wanted) const override {
    const std::uint64_t end = std::min(offset + wanted, size_);
    std::uint64_t at = offset;
    while (at < end) {
      std::size_t last = at / unit_;
      while ((last + 1) * unit_ < end && sectors_[last + 1] == sectors_[last] + 1) ++last;
      const std::size_t count = std::min<std::uint64_t>(end, (last + 1) * unit_) - at;
      const std::uint64_t place = base_ + sectors_[at / unit_] * unit_ + at % unit_;
      require_intact(store_->read_at(place, buffer + (at - offset), count) == count);
      at += count;
    }
    return at - offset;
  }

 private:
  std::shared_ptr<const ByteStore> store_;
  std::size_t base_;
  std::size_t unit_;
  std::vector<Long> sectors_;
  std::uint64_t size_ = 0;
};

std::string all_of(const ByteStore& store) { return bytes_at(store, 0, store.size()); }

std::string new_entry(std::string_view name, EntryType type, Long child) {
  constexpr int black = 1;
  std::string entry(entry_bytes, '\0');
  for (std::size_t at = 0; at < name.size(); ++at) entry[at * 2] = name[at];
  patch<Word>(entry, entry_at::name_bytes, name.empty() ? 0 : (name.size() + 1) * 2);
  patch<Byte>(entry, entry_at::type, type, name.empty() ? 0 : black);
  patch<Long>(entry, entry_at::left, nothing, nothing, child);
  return entry;
}

std::string name_of(std::string_view entry) {
  std::u16string name;
  for (std::size_t at = 0; at < entry_at::name_bytes && load<Word>(entry, at) != 0; at += 2) {
    name += load<char16_t>(entry, at);
  }
  return to_utf8(name);
}

/// Lays streams one after another into sectors.
struct Sectors {
  std::size_t count() const { return table.size() / sizeof(Long); }

  /// Fills the stream up with zeros to `least_bytes`. Returns its first sector.
  Long add(const ByteStore& stream, std::size_t least_bytes = 0) {
    const std::size_t first = count();
    const std::size_t needed = units_for(std::max<std::size_t>(stream.size(), least_bytes), unit);
    bytes.append(stream);
    bytes.append(std::string(needed * unit - stream.size(), '\0'));
    for (std::size_t next = 1; next <= needed; ++next) table += pack<Long>(next < needed ? first + next : end_of_chain);
    return needed > 0 ? static_cast<Long>(first) : end_of_chain;
  }

  void fill_table() { table.resize(units_for(table.size(), usual_sector_bytes) * usual_sector_bytes, '\xFF'); }

  std::size_t unit;
  Spool bytes;
  std::string table;
};

/// Adds the table, which covers its own sectors too, and the index of those sectors.
void write_sectors(Sectors& sectors, std::string header, OutputFile& file) {
  constexpr std::size_t slots = usual_sector_bytes / sizeof(Long);
  const std::size_t first_table = sectors.count();
  std::size_t tables = 0;
  std::size_t indexes = 0;
  while (tables * slots < first_table + tables + indexes) {
    ++tables;
    indexes = units_for(tables - std::min(tables, index_slots_in_header), slots - 1);
  }
  for (std::size_t sector = 0; sector < tables + indexes; ++sector) {
    sectors.table += pack<Long>(sector < tables ? table_sector : index_sector);
  }
  sectors.fill_table();

  std::size_t listed = 0;
  const auto list = [&](std::size_t count) {
    std::string numbers;
    for (; count > 0; --count) numbers += pack<Long>(listed < tables ? first_table + listed++ : nothing);
    return numbers;
  };
  const auto index_at = [&](std::size_t nth) { return nth < indexes ? first_table + tables + nth : end_of_chain; };
  patch<Long>(header, header_at::table_count, tables);
  patch<Long>(header, header_at::index, index_at(0), indexes);
  file.write(header + list(index_slots_in_header));
  for_each_piece(sectors.bytes, [&](std::string_view piece) { file.write(piece); });
  file.write(sectors.table);
  for (std::size_t index = 0; index < indexes; ++index) file.write(list(slots - 1) + pack<Long>(index_at(index + 1)));
}

}  // namespace

CompoundFile::CompoundFile(std::shared_ptr<const ByteStore> bytes) : bytes_(std::move(bytes)) {
  if (!bytes_) {
    entries_ = {new_entry("Root Entry", root_entry, 1), new_entry("Workbook", stream_entry, nothing)};
    return;
  }
  const std::string header = bytes_at(*bytes_, 0, usual_sector_bytes);
  const Word shift = load<Word>(header, header_at::sector_shift);
  require_intact(shift == 9 || shift == 12);
  sector_bytes_ = std::size_t{1} << shift;
  read_table(header);

  const auto chain_from = [&](std::size_t at) {
    return all_of(Chain(bytes_, sector_bytes_, sector_bytes_, table_, load<Long>(header, at)));
  };
  const std::string directory = chain_from(header_at::directory);
  for (std::size_t at = 0; at < directory.size(); at += entry_bytes) {
    entries_.push_back(directory.substr(at, entry_bytes));
  }
  require_intact(!entries_.empty());
  small_table_ = chain_from(header_at::small_table);
  small_sectors_ = stream(0);
}

void CompoundFile::read_table(std::string_view header) {
  const auto sector_at = [&](Long sector) {
    return bytes_at(*bytes_, sector_bytes_ * sector + sector_bytes_, sector_bytes_);
  };
  const std::size_t count = load<Long>(header, header_at::table_count);
  require_intact(count * sector_bytes_ <= bytes_->size());
  std::string index(header.substr(header_at::slots));
  for (Long next = load<Long>(header, header_at::index); index.size() < count * sizeof(Long);) {
    index += sector_at(next);
    next = load<Long>(index, index.size() - sizeof(Long));
    index.resize(index.size() - sizeof(Long));
  }
  for (std::size_t slot = 0; slot < count; ++slot) table_ += sector_at(load<Long>(index, slot * sizeof(Long)));
}

std::optional<std::size_t> CompoundFile::find(std::string_view name) const {
  std::vector<Long> waiting{load<Long>(entries_.front(), entry_at::child)};
  for (std::size_t visits = 0; !waiting.empty();) {
    const Long number = waiting.back();
    waiting.pop_back();
    if (number == nothing) continue;
    require_intact(number < entries_.size() && visits < entries_.size());
    ++visits;
    const std::string& entry = entries_[number];
    const bool is_stream = load<Byte>(entry, entry_at::type) == stream_entry;
    if (is_stream && meta::equal_ignoring_ascii_case(name_of(entry), name)) return number;
    waiting.insert(waiting.end(), {load<Long>(entry, entry_at::left), load<Long>(entry, entry_at::right)});
  }
  return std::nullopt;
}

std::shared_ptr<const ByteStore> CompoundFile::stream(std::size_t entry) const {
  const Long start = load<Long>(entries_[entry], entry_at::start);
  const Long size = load<Long>(entries_[entry], entry_at::size);
  if (entry > 0 && size < shortest_long_stream) {
    return std::make_shared<const Chain>(small_sectors_, 0, small_sector_bytes, small_table_, start, size);
  }
  return std::make_shared<const Chain>(bytes_, sector_bytes_, sector_bytes_, table_, start, size);
}

void CompoundFile::write(std::size_t replaced, const ByteStore& content, OutputFile& file) const {
  if (content.size() > INT32_MAX) throw UserError("an xls file holds at most 2 GiB; write xlsx instead");
  Sectors sectors{usual_sector_bytes, Spool()};
  Sectors small{small_sector_bytes, Spool()};
  std::vector<std::string> entries = entries_;
  const auto place = [&](std::size_t entry, Long start, std::uint64_t size) {
    patch<Long>(entries[entry], entry_at::start, start, size, 0);
  };
  place(replaced, sectors.add(content, shortest_long_stream), std::max(content.size(), shortest_long_stream));
  std::uint64_t copied = 0;
  for (std::size_t entry = 1; entry < entries.size(); ++entry) {
    if (entry == replaced || load<Byte>(entries[entry], entry_at::type) != stream_entry) continue;
    const auto kept = stream(entry);
    copied += kept->size();
    require_intact(copied <= bytes_->size());
    place(entry, (kept->size() < shortest_long_stream ? small : sectors).add(*kept), kept->size());
  }
  place(0, sectors.add(small.bytes), small.bytes.size());

  std::string directory;
  for (const std::string& entry : entries) directory += entry;
  while (directory.size() % usual_sector_bytes != 0) directory += new_entry("", unused_entry, nothing);
  small.fill_table();
  // The versions, the byte order, and the two sizes of sectors as powers of two.
  std::string header = std::string(signature) + std::string(16, '\0') + pack<Word>(0x3E, 3, 0xFFFE, 9, 6);
  header.resize(header_at::slots);
  patch<Long>(header, header_at::directory, sectors.add(*store_of(directory)), 0, shortest_long_stream);
  patch<Long>(header, header_at::small_table, sectors.add(*store_of(small.table)),
              small.table.size() / usual_sector_bytes);
  write_sectors(sectors, std::move(header), file);
}

}  // namespace samovar::engine::sheets
