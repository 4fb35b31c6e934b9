#include "engine/steps/spreadsheets/cell.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/steps/spreadsheets/bad_file.h"
#include "engine/value/calendar.h"
#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine::sheets {
namespace {

constexpr std::int64_t day_length = seconds_per_day * 1000;
constexpr double serial_limit = 2'958'466;
/// Excel believes in 29 February 1900, so the serials before this one are a day out.
constexpr double first_of_march_1900 = 61;

constexpr std::int64_t day_zero(bool is_1904) { return is_1904 ? day_of(1904, 1, 1) : day_of(1899, 12, 30); }

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

bool is_date_format(std::string_view code) {
  bool has_date_part = false;
  bool has_seconds = false;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    const char symbol = code[at];
    if (symbol == '"' || symbol == '[') {
      const std::size_t end = std::min(code.find(symbol == '[' ? ']' : '"', at + 1), code.size());
      const bool is_elapsed_time = symbol == '[' && code.find_first_not_of("hmsHMS", at + 1) == end;
      has_date_part |= is_elapsed_time;
      has_seconds |= is_elapsed_time;
      at = end;
    } else if (is_one_of(symbol, "\\_*")) {
      ++at;
    } else if (is_one_of(symbol, "#?") || (symbol == '0' && !has_seconds)) {
      return false;
    } else {
      has_date_part |= is_one_of(symbol, "ymdhsYMDHS");
      has_seconds |= is_one_of(symbol, "sS");
    }
  }
  return has_date_part;
}

}  // namespace

void SheetRow::start(std::uint32_t row) {
  number = row;
  cells.clear();
  text_bytes = 0;
}

void SheetRow::add(Cell cell) {
  constexpr std::size_t max_row_bytes = std::size_t{64} << 20;
  if (number >= max_rows || cell.column >= max_columns || cells.size() >= max_columns) {
    throw BadFile("a sheet has more than {} rows or {} columns, which is the limit", max_rows, max_columns);
  }
  text_bytes += cell.text.size();
  if (text_bytes > max_row_bytes)
    throw BadFile("a row holds more than {} MiB, which is the limit", max_row_bytes >> 20);
  cells.push_back(std::move(cell));
}

void limit_text(std::size_t bytes) {
  if (bytes > max_text_bytes) throw BadFile("a cell holds more than {} MiB, which is the limit", max_text_bytes >> 20);
}

std::optional<Address> Address::parse(std::string_view text) {
  take_prefix(text, "$");
  std::uint32_t letters = 0;
  for (; !text.empty() && letters <= max_columns; text.remove_prefix(1)) {
    const unsigned letter = (static_cast<unsigned char>(text.front()) | 0x20U) - 'a';
    if (letter >= 26) break;
    letters = letters * 26 + letter + 1;
  }
  take_prefix(text, "$");
  const std::uint32_t digits = meta::parse_integer<std::uint32_t>(text).value_or(0);
  if (letters == 0 || letters > max_columns || digits == 0) return std::nullopt;
  return Address{digits - 1, letters - 1};
}

std::string Address::text() const {
  std::string letters;
  for (std::uint32_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
  }
  return letters + std::to_string(row + 1);
}

std::optional<std::int64_t> Epoch::clock_of(double serial) const {
  if (std::isnan(serial) || std::abs(serial) >= serial_limit) return std::nullopt;
  const bool is_a_day_out = !is_1904 && serial >= 0 && serial < first_of_march_1900;
  return (day_zero(is_1904) + (is_a_day_out ? 1 : 0)) * day_length + std::llround(serial * day_length);
}

std::optional<double> Epoch::serial_of(std::int64_t clock) const {
  double serial = (static_cast<double>(clock) - static_cast<double>(day_zero(is_1904) * day_length)) / day_length;
  if (!is_1904 && serial < first_of_march_1900) --serial;
  return serial >= 0 && serial < serial_limit ? std::optional(serial) : std::nullopt;
}

void DateStyles::define_format(std::uint32_t id, std::string_view code) { is_date_[id] = is_date_format(code); }

bool DateStyles::shows_date(std::uint32_t style) const {
  if (style >= formats_.size()) return false;
  const std::uint32_t id = formats_[style];
  if (const auto defined = is_date_.find(id); defined != is_date_.end()) return defined->second;
  // The built-in formats, those of East Asia included.
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

void DateStyles::set_number(Cell& cell, double number, Epoch epoch) const {
  const auto clock = shows_date(cell.style) ? epoch.clock_of(number) : std::nullopt;
  cell.kind = clock ? Cell::Kind::date : Cell::Kind::number;
  cell.number = number;
  cell.clock = clock.value_or(0);
}

double parse_number(std::string_view text) {
  text = meta::trimmed(text);
  take_prefix(text, "+");
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require_intact(error == std::errc{} && end == text.data() + text.size());
  return number;
}

std::int64_t parse_clock(std::string_view text) {
  constexpr std::string_view digits = "0123456789.";
  std::vector<double> parts;
  for (std::size_t at = text.find_first_of(digits); at < text.size() && parts.size() < 6;) {
    const std::size_t end = std::min(text.find_first_not_of(digits, at), text.size());
    parts.push_back(parse_number(text.substr(at, end - at)));
    require_intact(parts.back() < 1e8);
    at = text.find_first_of(digits, end);
  }
  require_intact(parts.size() >= 3);
  // A time without a date falls on the day that Excel gives it.
  const bool is_time = text.find('-', 1) == std::string_view::npos;
  if (is_time) parts.insert(parts.begin(), {1899, 12, 31});
  parts.resize(6);
  const std::int64_t sign = text.starts_with('-') ? -1 : 1;
  const std::int64_t time = std::llround(((parts[3] * 60 + parts[4]) * 60 + parts[5]) * 1000);
  const std::int64_t year = std::llround(parts[0]) * (is_time ? 1 : sign);
  return day_of(year, std::llround(parts[1]), std::llround(parts[2])) * day_length + time * (is_time ? sign : 1);
}

}  // namespace samovar::engine::sheets
