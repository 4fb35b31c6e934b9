#include "engine/steps/spreadsheets/dbase_file.h"

#include "engine/steps/spreadsheets/little_endian.h"
#include "engine/steps/spreadsheets/spool.h"
#include "engine/value/calendar.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::size_t descriptor_bytes = 32;
constexpr std::size_t max_memo_bytes = std::size_t{64} << 20;
constexpr std::string_view padding(" \0", 2);

std::string_view without_end_padding(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of(padding) + 1);
}

std::size_t big_endian(std::string_view bytes) {
  std::size_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<Byte>(byte);
  return number;
}

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes.substr(0, 100)) {
    text += byte >= ' ' && byte <= '~' ? std::string(1, byte) : fmt::format("\\x{:02X}", static_cast<Byte>(byte));
  }
  return text;
}

std::optional<double> number_in(std::string_view digits) {
  std::string text(digits.substr(digits.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> day_in(std::string_view digits) {
  const int number = meta::parse_integer<int>(digits).value_or(0);
  if (digits.size() != 8 || number <= 0) return std::nullopt;
  const std::int64_t day = day_of(number / 10'000, number / 100 % 100, number % 100);
  const CivilDate date = date_of(day);
  return date.month == number / 100 % 100 && date.day == number % 100 ? std::optional(day) : std::nullopt;
}

}  // namespace

DbaseFile::DbaseFile(std::unique_ptr<ByteSource> bytes, std::string encoding)
    : bytes_(std::move(bytes)), encoding_(std::move(encoding)), recoder_(encoding_, "UTF-8") {
  const auto take = [&](std::size_t count) {
    std::string taken(count, '\0');
    if (bytes_->fill(taken.data(), count) < count) throw BadFile("it is not a dBase file, or is cut short");
    return taken;
  };
  const std::string header = take(descriptor_bytes);
  if ((load<Byte>(header, 0) & 7) == 4 && load<Byte>(header, 2) <= 12) throw BadFile("Samovar does not read dBase 7");
  records_ = load<Long>(header, 4);
  record_bytes_ = load<Word>(header, 10);
  const std::string descriptors = take(std::max<std::size_t>(load<Word>(header, 8), header.size()) - header.size());
  std::size_t offset = 1;
  for (std::string_view rest = descriptors; rest.size() >= descriptor_bytes && !rest.starts_with('\r');
       rest.remove_prefix(descriptor_bytes)) {
    define(rest, offset);
  }
  if (columns_.empty() || offset > record_bytes_) throw BadFile("it is not a dBase file, or is damaged");
}

void DbaseFile::define(std::string_view descriptor, std::size_t& offset) {
  Definition column{.code = descriptor[11],
                    .offset = offset,
                    .length = load<Byte>(descriptor, 16),
                    .decimals = load<Byte>(descriptor, 17)};
  std::string_view name = without_end_padding(descriptor.substr(0, std::min<std::size_t>(descriptor.find('\0'), 11)));
  if (recoder_.recode(name, column.name) != meta::Recoder::Outcome::done) {
    throw BadFile("the name of a column does not fit the encoding {}", encoding_);
  }
  // Clipper keeps the high byte of a long text's length in place of the decimals.
  if (column.code == 'C' && offset + column.length + column.decimals * std::size_t{256} <= record_bytes_) {
    column.length += column.decimals * 256;
  }
  offset += column.length;
  const auto is_one_of = [&](std::string_view codes) { return codes.find(column.code) != std::string_view::npos; };
  // Visual FoxPro's hidden column of flags.
  if (column.code == '0') return;
  if (!is_one_of("CMNFIYDTL") && (column.code != 'B' || column.length != sizeof(double))) {
    throw BadFile("it is not a dBase file, or its column '{}' has the type '{}', which Samovar does not read",
                  printable(column.name), printable({&column.code, 1}));
  }
  column.type = is_one_of("CM")   ? Type::string
                : is_one_of("DT") ? Type::date
                : is_one_of("L")  ? Type::boolean
                                  : Type::number;
  columns_.push_back(std::move(column));
}

void DbaseFile::use_memos(std::shared_ptr<const ByteStore> memos, bool is_foxpro) {
  constexpr std::size_t usual_block_bytes = 512;
  memos_ = std::move(memos);
  has_foxpro_memos_ = is_foxpro;
  const std::string header = bytes_at(*memos_, 0, 22);
  const bool is_dbase3 = load<Byte>(header, 16) == 3;
  memo_block_bytes_ = is_foxpro ? big_endian(header.substr(6, 2)) : is_dbase3 ? 0 : load<Word>(header, 20);
  if (memo_block_bytes_ == 0) memo_block_bytes_ = usual_block_bytes;
}

std::string DbaseFile::memo_at(std::uint64_t block) const {
  constexpr std::size_t head_bytes = 8, step = 512;
  constexpr std::string_view dbase4_mark("\xFF\xFF\x08\x00", 4);
  const std::uint64_t start = block * memo_block_bytes_;
  const auto piece = [&](std::uint64_t at) {
    return bytes_at(*memos_, at, std::min<std::uint64_t>(step, memos_->size() - at));
  };
  const auto limit = [](std::size_t size) {
    if (size > max_memo_bytes) throw BadFile("a memo is longer than {} MiB, which is the limit", max_memo_bytes >> 20);
    return size;
  };
  std::string text = piece(start);
  if (has_foxpro_memos_ || text.starts_with(dbase4_mark)) {
    require_intact(text.size() >= head_bytes);
    const std::size_t size = has_foxpro_memos_ ? big_endian(text.substr(4, 4)) : load<Long>(text, 4) - head_bytes;
    return bytes_at(*memos_, start + head_bytes, limit(size));
  }
  for (std::size_t searched = 0;
       text.find('\x1A', searched) == std::string::npos && start + text.size() < memos_->size();) {
    searched = limit(text.size());
    text += piece(start + searched);
  }
  return text.substr(0, text.find('\x1A'));
}

bool DbaseFile::read(BatchBuilder& row) {
  while (records_read_ < records_) {
    if (taken_ == buffer_.size()) {
      buffer_.resize((piece_bytes / record_bytes_ + 1) * record_bytes_);
      buffer_.resize(bytes_->fill(buffer_.data(), buffer_.size()));
      taken_ = 0;
    }
    const std::string_view record = std::string_view(buffer_).substr(taken_, record_bytes_);
    if (record.size() < record_bytes_) throw BadFile("it ends after {} of its {} records", records_read_, records_);
    taken_ += record_bytes_;
    ++records_read_;
    if (record.starts_with('*')) continue;
    for (std::size_t at = 0; at < columns_.size(); ++at) {
      push(columns_[at], record.substr(columns_[at].offset, columns_[at].length), row[at]);
    }
    return true;
  }
  return false;
}

void DbaseFile::push(const Definition& column, std::string_view bytes, Column& values) {
  constexpr std::int64_t julian_day_of_1970 = 2'440'588;
  const std::string_view text = meta::trimmed(without_end_padding(bytes));
  const auto consists_of = [&](std::string_view set) { return text.find_first_not_of(set) == std::string_view::npos; };
  switch (column.code) {
    case 'C': push_text(column, without_end_padding(bytes), values); break;
    case 'I': values.push(static_cast<double>(load<std::int32_t>(bytes, 0))); break;
    case 'Y': values.push(static_cast<double>(load<std::int64_t>(bytes, 0)) / 10'000); break;
    case 'B': values.push(load<double>(bytes, 0)); break;
    case 'L': values.push(static_cast<Byte>(!text.empty() && consists_of("TtYy"))); break;
    case 'M': {
      const bool is_binary = bytes.size() == sizeof(Long) && !text.empty();
      const Long block = is_binary ? load<Long>(bytes, 0) : meta::parse_integer<Long>(text).value_or(0);
      push_text(column, block != 0 && memos_ ? memo_at(block) : "", values);
      break;
    }
    case 'T': {
      const std::int64_t seconds =
          (load<Long>(bytes, 0) - julian_day_of_1970) * seconds_per_day + load<Long>(bytes, 4) / 1000;
      text.empty() ? values.push_null()
                   : values.push<std::int64_t>(zone_.to_utc(seconds) * 1000 + load<Long>(bytes, 4) % 1000);
      break;
    }
    case 'D': {
      const auto day = day_in(text);
      if (!day && !consists_of("0 ")) refuse(column, text, "a date");
      day ? values.push(zone_.to_utc(*day * seconds_per_day) * 1000) : values.push_null();
      break;
    }
    default: {
      // Stars stand for a null, or for a number that was too long.
      const auto number = number_in(text);
      if (!number && !consists_of("*?.")) refuse(column, text, "a number");
      number ? values.push(*number) : values.push_null();
    }
  }
}

void DbaseFile::push_text(const Definition& column, std::string_view bytes, Column& values) {
  std::string text;
  std::string_view rest = bytes;
  // The column's width may cut the last character in two.
  if (recoder_.recode(rest, text) == meta::Recoder::Outcome::invalid) refuse(column, bytes, "text in " + encoding_);
  text.empty() && column.code == 'M' ? values.push_null() : values.push(values.keep(text));
}

void DbaseFile::refuse(const Definition& column, std::string_view bytes, std::string_view expected) const {
  throw BadFile("record {}, field '{}': '{}' is not {}", records_read_, column.name, printable(bytes), expected);
}

}  // namespace samovar::engine::sheets
