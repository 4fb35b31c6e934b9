#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "engine/files/byte_source.h"
#include "engine/steps/spreadsheets/little_endian.h"

/// The records of an xls file's Workbook stream, in the version BIFF8 ([MS-XLS]). First come the workbook's own, and
/// then those of each sheet; each run goes from a `bof` to an `eof`, and a chart is such a run within its sheet's.
namespace samovar::engine::sheets {

enum class Biff : Word {
  none = 0,
  formula = 0x06,
  eof = 0x0A,
  protect = 0x12,
  password = 0x13,
  name = 0x18,
  date_1904 = 0x22,
  file_pass = 0x2F,
  font = 0x31,
  continuation = 0x3C,
  window1 = 0x3D,
  code_page = 0x42,
  default_column_width = 0x55,
  object = 0x5D,
  uncalculated = 0x5E,
  column_info = 0x7D,
  bound_sheet = 0x85,
  many_rk = 0xBD,
  many_blank = 0xBE,
  rich_label = 0xD6,
  db_cell = 0xD7,
  xf = 0xE0,
  merged_cells = 0xE5,
  drawing = 0xEC,
  drawing_selection = 0xED,
  sst = 0xFC,
  label_sst = 0xFD,
  sst_index = 0xFF,
  tab_ids = 0x13D,
  supporting_book = 0x1AE,
  conditional_format = 0x1B0,
  hyperlink = 0x1B8,
  code_name = 0x1BA,
  validation = 0x1BE,
  dimensions = 0x200,
  blank = 0x201,
  number = 0x203,
  label = 0x204,
  boolean_or_error = 0x205,
  formula_text = 0x207,
  row = 0x208,
  index = 0x20B,
  array_formula = 0x221,
  data_table = 0x236,
  window2 = 0x23E,
  rk = 0x27E,
  style = 0x293,
  format = 0x41E,
  shared_formula = 0x4BC,
  bof = 0x809,
};

constexpr Word biff8 = 0x600;
constexpr Word worksheet_kind = 0x10;

struct Record {
  std::string bytes() const { return pack<Word>(type, data.size()) + data; }
  /// Such a record starts with the row, the column and the style.
  bool holds_cells() const;
  /// How many cells a `many_rk` or `many_blank` holds, and one of them as a record of its own. Others hold one.
  std::size_t cell_count() const;
  Record cell(std::size_t nth) const;

  Biff type = Biff::none;
  std::string data;
};

/// Reads one run of records. Damage is a BadFile.
class RecordReader {
 public:
  RecordReader(const ByteStore& stream, std::uint64_t offset) : stream_(stream), offset_(offset) {}

  /// False when it has moved to the run's `eof`.
  bool next();
  const Record& record() const { return record_; }
  /// Whether the record belongs to a chart within the run.
  bool is_nested() const { return depth_ > (record_.type == Biff::eof ? 0 : 1); }

  /// These take from the record's data, and go on into its continuations.
  template <typename Number>
  Number take() {
    if (taken_ == record_.data.size()) go_on();
    taken_ += sizeof(Number);
    return load<Number>(record_.data, taken_ - sizeof(Number));
  }
  /// What follows a text's length.
  std::string take_text(std::size_t length);
  void skip(std::size_t count);

 private:
  void go_on();
  std::string_view fetch(std::size_t count);

  const ByteStore& stream_;
  std::uint64_t offset_;  ///< Of the end of the buffer.
  std::string buffer_;
  std::size_t fetched_ = 0;
  Record record_;
  std::size_t taken_ = 0;
  int depth_ = 0;
};

/// A text after its length, which is a `Length`.
template <typename Length>
std::string pack_text(std::u16string_view units) {
  std::string bytes = pack<Length>(units.size()) + pack<Byte>(1);
  for (const char16_t unit : units) bytes += pack<Word>(unit);
  return bytes;
}

}  // namespace samovar::engine::sheets
