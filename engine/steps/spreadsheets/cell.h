#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Cells, whatever the file format. Rows and columns count from 0. A `clock` is a local time, in milliseconds since
/// 1970 as if it were UTC.
namespace samovar::engine::sheets {

constexpr std::uint32_t max_rows = 1'048'576;
constexpr std::uint32_t max_columns = 16'384;
/// For reading. It is well above what Excel allows, since other programs allow more.
constexpr std::size_t max_text_bytes = std::size_t{1} << 20;

struct Cell {
  /// A formula is only ever written: reading gives its stored result.
  enum class Kind { text, number, date, boolean, blank, error, formula };

  Kind kind = Kind::blank;
  std::uint32_t column = 0;
  std::uint32_t style = 0;
  double number = 0;  ///< Of a number or a Boolean.
  std::int64_t clock = 0;
  std::string text;  ///< Of a text, an error or a formula.
};

/// The cells that a file holds for one row.
struct SheetRow {
  void start(std::uint32_t row);
  /// Throws BadFile past the limits.
  void add(Cell cell);

  std::uint32_t number = 0;
  std::vector<Cell> cells;
  std::size_t text_bytes = 0;
};

/// Throws BadFile past max_text_bytes.
void limit_text(std::size_t bytes);

struct Address {
  /// `B3` or `$B$3`.
  static std::optional<Address> parse(std::string_view text);
  std::string text() const;

  std::uint32_t row = 0;
  std::uint32_t column = 0;
};

/// Excel stores a date as a serial number of days.
struct Epoch {
  /// Nothing after the year 9999.
  std::optional<std::int64_t> clock_of(double serial) const;
  /// Nothing for a date that Excel cannot show.
  std::optional<double> serial_of(std::int64_t clock) const;

  bool is_1904 = false;
};

/// Tells dates from numbers, which only their style's format does.
class DateStyles {
 public:
  void define_format(std::uint32_t id, std::string_view code);
  /// In the order of the styles.
  void add_style(std::uint32_t format_id) { formats_.push_back(format_id); }
  void set_number(Cell& cell, double number, Epoch epoch) const;

 private:
  bool shows_date(std::uint32_t style) const;

  std::map<std::uint32_t, bool> is_date_;
  std::vector<std::uint32_t> formats_;
};

/// These throw BadFile for text that is no number, or no ISO 8601 date, time or duration.
double parse_number(std::string_view text);
std::int64_t parse_clock(std::string_view text);

}  // namespace samovar::engine::sheets
