#include "engine/value/packed_rows.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <fmt/core.h>

// A row is its size, then for each value a tag, the value unless it is null, and its spelling if it has one.
// A size is one byte, or `long_size` and eight more.
namespace samovar::engine {
namespace {

enum Tag : char { null, plain, spelled };
constexpr std::size_t long_size = 255;

std::size_t size_of_size(std::size_t size) { return size < long_size ? 1 : 1 + sizeof size; }

template <typename Value>
std::size_t size_of(const Value& value) {
  if constexpr (std::is_same_v<Value, std::string_view>) return size_of_size(value.size()) + value.size();
  return sizeof value;
}

template <typename Value>
void put(char*& at, const Value& value) {
  std::memcpy(at, &value, sizeof value);
  at += sizeof value;
}

void put_size(char*& at, std::size_t size) {
  put(at, static_cast<std::uint8_t>(std::min(size, long_size)));
  if (size >= long_size) put(at, size);
}

void put(char*& at, std::string_view text) {
  put_size(at, text.size());
  at += text.copy(at, text.size());
}

template <typename Value>
void get(const char*& at, Value& value) {
  std::memcpy(&value, at, sizeof value);
  at += sizeof value;
}

std::size_t get_size(const char*& at) {
  std::size_t size = static_cast<std::uint8_t>(*at++);
  if (size == long_size) get(at, size);
  return size;
}

void get(const char*& at, std::string_view& text) {
  const std::size_t size = get_size(at);
  text = {at, size};
  at += size;
}

void get(const char*& at, Decimal& value) {
  std::string_view text;
  get(at, text);
  value = *Decimal::parse(text);
}

ColumnPtr decimals_as_text(const Column& column) {
  Column texts(Type::string);
  for (const Decimal& value : column.values<Decimal>()) {
    texts.push(texts.keep(fmt::format("{}{}E{}", value.sign() < 0 ? "-" : "", value.digits(), -value.scale())));
  }
  return share(std::move(texts));
}

/// Calls `action(row, tag, value, spelling)` for each row. `stored` has the values in a form that can be copied.
template <typename Action>
void for_each_value(const Column& column, const Column& stored, const Action& action) {
  const auto nulls = column.nulls();
  const auto spellings = column.spellings();
  stored.visit([&]<typename Value>(std::span<const Value> values) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      for (std::size_t row = 0; row < values.size(); ++row) {
        const std::string_view spelling = spellings.empty() ? std::string_view() : spellings[row];
        const Tag tag = spelling.empty() ? plain : spelled;
        action(row, nulls[row] != 0 ? null : tag, values[row], spelling);
      }
    }
  });
}

template <typename Value>
void unpack_values(std::span<const char*> cursors, Column& column) {
  const std::span<Value> values = column.values<Value>();
  const auto nulls = column.nulls();
  std::optional<Column> spellings;
  for (std::size_t row = 0; row < cursors.size(); ++row) {
    const char* at = cursors[row];
    const char tag = *at++;
    nulls[row] = static_cast<std::uint8_t>(tag == null);
    if (tag != null) get(at, values[row]);
    if (tag == spelled) {
      if (!spellings) spellings.emplace(Type::string, cursors.size());
      get(at, spellings->values<std::string_view>()[row]);
    }
    cursors[row] = at;
  }
  if (spellings) column.set_spellings(*spellings);
}

}  // namespace

PackedRows pack(const Batch& batch) {
  std::vector<ColumnPtr> stored = batch.columns;
  std::vector<std::size_t> sizes(batch.rows, batch.columns.size());
  for (std::size_t field = 0; field < stored.size(); ++field) {
    if (batch[field].type() == Type::big_number) stored[field] = decimals_as_text(batch[field]);
    for_each_value(batch[field], *stored[field], [&](std::size_t row, Tag tag, const auto& value, auto spelling) {
      sizes[row] += (tag != null ? size_of(value) : 0) + (tag == spelled ? size_of(spelling) : 0);
    });
  }

  PackedRows packed;
  std::size_t total = 0;
  packed.ends.reserve(batch.rows);
  for (const std::size_t size : sizes) packed.ends.push_back(total += size_of_size(size) + size);
  packed.bytes.resize(total);
  std::vector<char*> cursors(batch.rows);
  for (std::size_t row = 0; row < batch.rows; ++row) {
    cursors[row] = packed.bytes.data() + (row == 0 ? 0 : packed.ends[row - 1]);
    put_size(cursors[row], sizes[row]);
  }

  for (std::size_t field = 0; field < stored.size(); ++field) {
    for_each_value(batch[field], *stored[field], [&](std::size_t row, Tag tag, const auto& value, auto spelling) {
      char* at = cursors[row];
      *at++ = tag;
      if (tag != null) put(at, value);
      if (tag == spelled) put(at, spelling);
      cursors[row] = at;
    });
  }
  return packed;
}

Batch unpack(const Layout& layout, std::string bytes) {
  const auto buffer = std::make_shared<const std::string>(std::move(bytes));
  std::vector<const char*> cursors;
  for (const char* at = buffer->data(); at != buffer->data() + buffer->size();) {
    const std::size_t size = get_size(at);
    cursors.push_back(at);
    at += size;
  }
  Batch batch{cursors.size()};
  for (const Field& field : layout) {
    Column column(field.type, batch.rows);
    column.visit([&]<typename Value>(std::span<const Value>) { unpack_values<Value>(cursors, column); });
    column.hold(buffer);
    batch.add(std::move(column));
  }
  return batch;
}

}  // namespace samovar::engine
