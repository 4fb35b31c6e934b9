#include "engine/steps/database/java_hash.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "engine/value/characters.h"

namespace samovar::engine {
namespace {

// Tables that Kettle has filled hold Java's hash codes, so these are the ones that Java's documentation gives.
constexpr std::uint32_t hash_base = 31;

std::uint32_t java_hash(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return static_cast<std::uint32_t>(bits ^ (bits >> 32));
}

std::uint32_t java_hash(double value) {
  return java_hash(std::bit_cast<std::int64_t>(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value));
}

std::uint32_t java_hash(std::uint8_t flag) { return flag != 0 ? 1231 : 1237; }
std::uint32_t java_hash(Timestamp /*value*/) { return 0; }

std::uint32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  while (!text.empty()) {
    char32_t unit = take_character(text);
    if (unit > 0xFFFF) {
      hash = hash * hash_base + 0xD7C0 + (unit >> 10);
      unit = 0xDC00 + (unit & 0x3FF);
    }
    hash = hash * hash_base + unit;
  }
  return hash;
}

std::uint32_t java_hash(const Decimal& value) {
  std::vector<std::uint32_t> words;  // The lowest first.
  for (const char digit : value.digits()) {
    std::uint64_t carry = digit - '0';
    for (std::uint32_t& word : words) {
      carry += std::uint64_t{word} * 10;
      word = static_cast<std::uint32_t>(carry);
      carry >>= 32;
    }
    if (carry != 0) words.push_back(static_cast<std::uint32_t>(carry));
  }
  const std::uint32_t magnitude = std::accumulate(
      words.rbegin(), words.rend(), 0U, [](std::uint32_t hash, std::uint32_t word) { return hash * hash_base + word; });
  return magnitude * static_cast<std::uint32_t>(value.sign()) * hash_base + static_cast<std::uint32_t>(value.scale());
}

std::uint32_t hash_of_null(Type type) {
  constexpr std::array types = {Type::boolean, Type::date, Type::number, Type::string, Type::integer, Type::big_number};
  const auto* found = std::ranges::find(types, type);
  return found == types.end() ? 0 : 1U << (found - types.begin());
}

}  // namespace

ColumnPtr hash_codes(const Batch& batch, std::span<const std::size_t> fields, bool keeps_empty_text) {
  Column codes(Type::integer, batch.rows);
  for (const std::size_t field : fields) {
    const Column& column = batch[field];
    if (column.type() == Type::binary) continue;
    for (std::size_t row = 0; row < batch.rows; ++row) {
      const bool is_empty = column.type() == Type::string && column.values<std::string_view>()[row].empty();
      const std::uint32_t hash = column.is_null(row) || (is_empty && !keeps_empty_text)
                                     ? hash_of_null(column.type())
                                     : column.visit([&](auto values) { return java_hash(values[row]); });
      codes.values<std::int64_t>()[row] ^= static_cast<std::int32_t>(hash);
    }
  }
  return share(std::move(codes));
}

}  // namespace samovar::engine
