#include "engine/steps/spreadsheets/biff.h"

#include <array>
#include <utility>

#include "engine/steps/spreadsheets/spool.h"
#include "engine/text/utf16.h"

namespace samovar::engine::sheets {
namespace {

/// What each cell takes in a record of many, or 0.
std::size_t stride_of(Biff type) { return type == Biff::many_rk ? 6 : type == Biff::many_blank ? 2 : 0; }

}  // namespace

bool Record::holds_cells() const {
  using enum Biff;
  constexpr std::array types{label_sst,  number, rk,      many_rk,    blank,
                             many_blank, label,  formula, rich_label, boolean_or_error};
  return std::ranges::find(types, type) != types.end();
}

std::size_t Record::cell_count() const {
  // The row and the first column come before the cells, and the last column after them.
  constexpr std::size_t frame = 6;
  require_intact(data.size() >= frame);
  const std::size_t stride = stride_of(type);
  return stride == 0 ? 1 : (data.size() - frame) / stride;
}

Record Record::cell(std::size_t nth) const {
  const std::size_t stride = stride_of(type);
  if (stride == 0) return *this;
  return {type == Biff::many_rk ? Biff::rk : Biff::blank,
          pack<Word>(load<Word>(data, 0), load<Word>(data, 2) + nth) + data.substr(4 + nth * stride, stride)};
}

std::string_view RecordReader::fetch(std::size_t count) {
  if (buffer_.size() - fetched_ < count) {
    require_intact(offset_ <= stream_.size());
    const std::size_t more = std::min<std::uint64_t>(piece_bytes, stream_.size() - offset_);
    buffer_.erase(0, std::exchange(fetched_, 0)).append(bytes_at(stream_, offset_, more));
    offset_ += more;
    require_intact(buffer_.size() >= count);
  }
  fetched_ += count;
  return std::string_view(buffer_).substr(fetched_ - count, count);
}

bool RecordReader::next() {
  const std::string_view head = fetch(4);
  record_.type = load<Biff>(head, 0);
  record_.data = fetch(load<Word>(head, 2));
  taken_ = 0;
  if (record_.type == Biff::bof) ++depth_;
  require_intact(depth_ > 0);
  if (record_.type == Biff::eof) --depth_;
  return depth_ > 0;
}

void RecordReader::go_on() { require_intact(next() && record_.type == Biff::continuation); }

void RecordReader::skip(std::size_t count) {
  while (count > record_.data.size() - taken_) {
    count -= record_.data.size() - taken_;
    go_on();
  }
  taken_ += count;
}

std::string RecordReader::take_text(std::size_t length) {
  constexpr unsigned is_wide = 1, has_phonetics = 4, has_runs = 8;
  // Some programs end the record of an empty text before its flags.
  if (length == 0 && taken_ == record_.data.size()) return "";
  Byte flags = take<Byte>();
  std::size_t extra = (flags & has_runs) != 0 ? take<Word>() * std::size_t{4} : 0;
  extra += (flags & has_phonetics) != 0 ? take<Long>() : 0;
  std::u16string units;
  while (units.size() < length) {
    // A continuation says again how wide the characters are.
    if (taken_ == record_.data.size()) {
      flags = take<Byte>();
    } else {
      units += (flags & is_wide) != 0 ? take<char16_t>() : static_cast<char16_t>(take<Byte>());
    }
  }
  skip(extra);
  return to_utf8(units);
}

}  // namespace samovar::engine::sheets
