#include "engine/value/ordering.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include <utf8proc.h>

#include "engine/value/characters.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using Text = std::string_view;
using ByteMap = std::array<unsigned char, 256>;

/// Leaves 0 free to end a text, and puts U+E000 to U+FFFF after the characters that UTF-16 writes as surrogates.
constexpr ByteMap text_bytes(bool lower_case) {
  ByteMap map{};
  for (int byte = 0; byte < 256; ++byte) {
    const int folded = lower_case && byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
    map[byte] = std::min(byte == 0xEE || byte == 0xEF ? byte + 8 : folded + 1, 0xFF);
  }
  return map;
}
constexpr ByteMap exact_bytes = text_bytes(false);
constexpr ByteMap lower_case_bytes = text_bytes(true);

/// One character at a time, as Java does. At most half as long again.
std::string case_folded(Text text) {
  std::string folded;
  while (!text.empty()) {
    append_character(utf8proc_tolower(utf8proc_toupper(static_cast<utf8proc_int32_t>(take_character(text)))), folded);
  }
  return folded;
}

std::weak_ordering compare_mapped(Text left, Text right, const ByteMap& map) {
  return std::lexicographical_compare_three_way(
      left.begin(), left.end(), right.begin(), right.end(),
      [&](unsigned char one, unsigned char other) { return map[one] <=> map[other]; });
}

/// Zero has one sign, and NaN is above all.
std::uint64_t ordered_bits(double value) {
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  if (std::isnan(value)) return ~std::uint64_t{0};
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  return (bits & sign) != 0 ? ~bits : bits | sign;
}

char* put_big_endian(std::uint64_t value, char* at) {
  if constexpr (std::endian::native == std::endian::little) value = __builtin_bswap64(value);
  std::memcpy(at, &value, sizeof value);
  return at + sizeof value;
}

/// Keys of values start with a byte above 0, which is null's. These need `fixed_room` bytes, and may use less.
constexpr std::size_t fixed_room = 18;

/// The first byte gives the sign and the number of bytes that follow, so that usual keys are short.
char* put_key(std::int64_t value, char* at) {
  const std::size_t size = (std::bit_width(static_cast<std::uint64_t>(value < 0 ? ~value : value)) + 7) / 8;
  *at++ = static_cast<char>(value < 0 ? 0x7F - size : 0x80 + size);
  put_big_endian(static_cast<std::uint64_t>(value) << ((64 - 8 * size) % 64), at);
  return at + size;
}

char* put_key(std::uint8_t value, char* at) { return put_key(std::int64_t{value}, at); }
char* put_key(Timestamp value, char* at) {
  return put_key(std::int64_t{value.nanoseconds}, put_key(value.seconds, at));
}

char* put_key(double value, char* at) {
  *at++ = 1;
  return put_big_endian(ordered_bits(value), at);
}

char* put_mapped(Text text, const ByteMap& map, char* at) {
  *at++ = 1;
  for (const unsigned char byte : text) *at++ = static_cast<char>(map[byte]);
  *at++ = 0;
  return at;
}

/// The finished keys of BigNumbers, in a column with no type, which is copied as it is.
ColumnPtr decimal_keys(const Column& column) {
  Column keys(Type::none, column.size());
  std::ranges::copy(column.nulls(), keys.nulls().begin());
  std::string key;
  for (std::size_t row = 0; row < column.size(); ++row) {
    key = "\1";
    column.values<Decimal>()[row].append_sort_key(key);
    keys.values<Text>()[row] = keys.keep(key);
  }
  return share(std::move(keys));
}

}  // namespace

std::weak_ordering ValueOrder::operator()(double left, double right) const {
  return ordered_bits(left) <=> ordered_bits(right);
}

std::weak_ordering ValueOrder::operator()(Text left, Text right) const {
  if (is_binary_) return std::pair(left.size(), left) <=> std::pair(right.size(), right);
  if (trim_ != Trim::none) {
    left = trimmed(left, trim_);
    right = trimmed(right, trim_);
  }
  if (!ignores_case_) return compare_mapped(left, right, exact_bytes);
  if (meta::is_ascii(left) && meta::is_ascii(right)) return compare_mapped(left, right, lower_case_bytes);
  return compare_mapped(case_folded(left), case_folded(right), exact_bytes);
}

std::vector<std::uint8_t> null_mask(const Column& column, const ValueOptions& options) {
  std::vector<std::uint8_t> mask(column.nulls().begin(), column.nulls().end());
  if (column.type() == Type::string && !options.empty_string_differs_from_null) {
    std::ranges::transform(column.values<Text>(), mask.begin(), &Text::empty);
  }
  return mask;
}

Field comparison_field(const Field& left, const Field& right) {
  Field field = left;
  if (left.type == Type::none || (left.type == Type::integer && is_numeric(right.type))) field.type = right.type;
  // Text is read with the mask of the field that it is in.
  if (right.type == Type::string && field.type != Type::string && !right.mask.empty()) field.mask = right.mask;
  return field;
}

Column KeyEncoder::operator()(const Batch& batch) const {
  std::vector<ColumnPtr> sources;
  std::vector<std::size_t> room(batch.rows, fixed_room * parts_.size());
  for (const Part& part : parts_) {
    const ColumnPtr& column = batch.columns[part.column];
    sources.push_back(column->type() == Type::big_number ? decimal_keys(*column) : column);
    sources.back()->visit([&]<typename Value>(std::span<const Value> values) {
      if constexpr (std::is_same_v<Value, Text>) {
        for (std::size_t row = 0; row < values.size(); ++row)
          room[row] += values[row].size() * (part.ignores_case ? 2 : 1);
      }
    });
  }

  Column keys(Type::binary, batch.rows);
  std::vector<char*> starts(batch.rows);
  char* next = keys.allocate(std::reduce(room.begin(), room.end()));
  for (std::size_t row = 0; row < batch.rows; ++row) starts[row] = std::exchange(next, next + room[row]);
  std::vector<char*> cursors = starts;
  for (std::size_t index = 0; index < parts_.size(); ++index) encode(parts_[index], *sources[index], cursors);
  std::ranges::transform(starts, cursors, keys.values<Text>().begin(),
                         [](char* begin, char* end) { return Text(begin, end); });
  return keys;
}

void KeyEncoder::encode(const Part& part, const Column& column, std::vector<char*>& cursors) const {
  const auto nulls = column.nulls();
  const auto put_each = [&](auto values, const auto& put) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      char* const start = cursors[row];
      *start = 0;
      char* const end = nulls[row] != 0 ? start + 1 : put(values[row], start);
      if (part.descending) std::transform(start, end, start, [](char byte) { return static_cast<char>(~byte); });
      cursors[row] = end;
    }
  };
  if (column.type() == Type::string) {
    put_each(column.values<Text>(), [&](Text text, char* at) {
      if (text.empty() && empty_is_null_) return at + 1;
      if (part.trim != Trim::none) text = trimmed(text, part.trim);
      if (part.ignores_case && !meta::is_ascii(text)) return put_mapped(case_folded(text), exact_bytes, at);
      return put_mapped(text, part.ignores_case ? lower_case_bytes : exact_bytes, at);
    });
  } else if (column.type() == Type::binary) {
    put_each(column.values<Text>(),
             [](Text bytes, char* at) { return std::ranges::copy(bytes, put_key(std::ssize(bytes), at)).out; });
  } else {
    column.visit([&]<typename Value>(std::span<const Value> values) {
      if constexpr (std::is_same_v<Value, Text>) {
        put_each(values, [](Text key, char* at) { return std::ranges::copy(key, at).out; });
      } else if constexpr (!std::is_same_v<Value, Decimal>) {
        put_each(values, [](Value value, char* at) { return put_key(value, at); });
      }
    });
  }
}

}  // namespace samovar::engine
