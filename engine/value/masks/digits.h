#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

/// Decimal digits, eight at a time and with no branch on their count.
namespace samovar::engine {

static_assert(std::endian::native == std::endian::little);

constexpr int max_power_of_ten = 19;
inline constexpr auto power_of_ten = [] {
  std::array<std::uint64_t, max_power_of_ten + 1> powers{1};
  for (std::size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
  return powers;
}();

constexpr std::uint64_t in_every_byte(std::uint8_t byte) { return 0x0101'0101'0101'0101U * byte; }

/// Of bytes from which '0' was taken by XOR: the high bit of each that was no digit.
constexpr std::uint64_t non_digits(std::uint64_t digits) {
  return (digits | (digits + in_every_byte(0x7f - 9))) & in_every_byte(0x80);
}

/// To the nearest whole number, and a tie to the even one, for a size below 2^52. It needs no call to the C library.
constexpr double rounded_whole(double size) { return size + 0x1p52 - 0x1p52; }

/// Below this, decimals and doubles map one to one.
constexpr double fifteen_digits = 1e15;

template <typename Word>
Word load_bytes(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The eight digits of a value below 10^8, as bytes from 0 to 9 with the first digit in the lowest.
constexpr std::uint64_t spread_digits(std::uint64_t value) {
  const std::uint64_t high = value * 109'951'163 >> 40;
  const std::uint64_t fours = high | (value - 10'000 * high) << 32;
  const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x7f'0000'007fU;
  const std::uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  const std::uint64_t tens = (pairs * 103 >> 10) & 0x000f'000f'000f'000fU;
  return tens | (pairs - 10 * tens) << 8;
}

/// The reverse of `spread_digits`.
constexpr std::uint64_t gather_digits(std::uint64_t digits) {
  const std::uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & 0x00ff'00ff'00ff'00ffU;
  const std::uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & 0xffff'0000'ffffU;
  return fours * (std::uint64_t{10'000} << 32 | 1) >> 32;
}

/// Writes 8 bytes, which start with the last `count` of the spread digits.
inline void store_last_digits(char* out, std::uint64_t digits, int count) {
  const std::uint64_t text = (digits | in_every_byte('0')) >> ((64 - 8 * count) & 63);
  std::memcpy(out, &text, sizeof text);
}

/// For a value below 10^8, and `at_least` up to 8.
inline char* write_few_digits(char* out, std::uint64_t value, int at_least) {
  const std::uint64_t digits = spread_digits(value);
  const int count = std::max(at_least, 8 - std::countr_zero(digits) / 8);
  store_last_digits(out, digits, count);
  return out + count;
}

inline char* write_many_digits(char* out, std::uint64_t value, int at_least) {
  constexpr std::uint64_t eight = power_of_ten[8];
  if (at_least > 24) out = std::fill_n(out, at_least - 24, '0');
  const bool three_parts = value >= eight * eight || at_least > 16;
  if (three_parts) out = write_few_digits(out, value / eight / eight, std::min(at_least - 16, 8));
  out = write_few_digits(out, value / eight % eight, three_parts ? 8 : at_least - 8);
  return write_few_digits(out, value % eight, 8);
}

/// Writes `value` with zeros in front up to `at_least` digits, so that zero may have none, and returns the end. It may
/// spoil the 8 bytes after that.
inline char* write_digits(char* out, std::uint64_t value, int at_least) {
  const bool is_few = value < power_of_ten[8] && at_least <= 8;
  return is_few ? write_few_digits(out, value, at_least) : write_many_digits(out, value, at_least);
}

}  // namespace samovar::engine
