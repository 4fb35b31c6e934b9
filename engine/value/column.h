#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/value/decimal.h"
#include "engine/value/type.h"

namespace samovar::engine {

/// Row numbers within a batch.
using Selection = std::vector<std::uint32_t>;
/// In a selection given to `take`, stands for a null.
constexpr std::uint32_t no_row = std::numeric_limits<std::uint32_t>::max();

/// The rows whose byte in `mask` is 1 or, if `wanted` is false, 0.
Selection rows_where(std::span<const std::uint8_t> mask, bool wanted);

/// The values of one field for a run of rows, stored as `Type` says. A null's slot holds a zero or an empty text.
/// Text is a view into buffers that columns share. Built by one thread, then shared and never changed.
class Column {
 public:
  /// With `rows` values that are zero or empty, and not null.
  explicit Column(Type type, std::size_t rows = 0);
  static Column of_nulls(Type type, std::size_t rows);
  Column(Column&&) = default;
  Column& operator=(Column&&) = default;

  Type type() const { return type_; }
  std::size_t size() const { return nulls_.size(); }

  template <typename Value>
  std::span<const Value> values() const {
    return std::get<std::vector<Value>>(values_);
  }
  template <typename Value>
  std::span<Value> values() {
    return std::get<std::vector<Value>>(values_);
  }
  /// Calls `visitor` with the values as a span of their stored type.
  template <typename Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    return std::visit([&](const auto& values) -> decltype(auto) { return visitor(std::span(values)); }, values_);
  }

  /// 1 for a null, else 0.
  std::span<const std::uint8_t> nulls() const { return nulls_; }
  std::span<std::uint8_t> nulls() { return nulls_; }
  bool is_null(std::size_t row) const { return nulls_[row] != 0; }

  /// Text must be from `keep` or `allocate`, or in a buffer that the column holds.
  template <typename Value>
  void push(Value value) {
    std::get<std::vector<Value>>(values_).push_back(std::move(value));
    nulls_.push_back(0);
  }
  void push_null();
  /// Copies rows from a column of the same type, text included, so that the source's buffers can go.
  void append(const Column& source, std::size_t begin, std::size_t end);
  void append(const Column& source, std::size_t row) { append(source, row, row + 1); }

  /// The chosen rows, in the order given. Text is shared, not copied.
  Column take(std::span<const std::uint32_t> rows) const;
  /// One row, `count` times.
  Column repeat(std::size_t row, std::size_t count) const;

  /// Room for text that lives as long as the column.
  char* allocate(std::size_t bytes) {
    if (bytes > free_.size()) grow(bytes);
    char* room = free_.data();
    free_ = free_.subspan(bytes);
    return room;
  }
  /// Gives back the unused end of the last `allocate`.
  void release(std::size_t bytes) { free_ = {free_.data() - bytes, free_.size() + bytes}; }
  /// A copy of `text` that lives as long as the column.
  std::string_view keep(std::string_view text) {
    char* room = allocate(text.size());
    return {room, text.copy(room, text.size())};
  }
  /// Keeps alive a buffer that values point into.
  void hold(std::shared_ptr<const void> buffer) { buffers_.push_back(std::move(buffer)); }
  void hold_buffers_of(const Column& other);

  /// For a lazy field, the text that each value was read from. Empty if there is none, as is a row's that has none.
  std::span<const std::string_view> spellings() const { return spellings_; }
  void set_spellings(const Column& text);

  /// Memory that the column takes, counting only the text that it points to.
  std::size_t bytes() const;

 private:
  void grow(std::size_t bytes);

  Type type_;
  std::variant<std::vector<std::string_view>, std::vector<std::int64_t>, std::vector<double>, std::vector<std::uint8_t>,
               std::vector<Decimal>, std::vector<Timestamp>>
      values_;
  std::vector<std::uint8_t> nulls_;
  std::vector<std::string_view> spellings_;
  std::vector<std::shared_ptr<const void>> buffers_;
  std::span<char> free_;
  std::size_t next_buffer_bytes_ = 1024;
};

using ColumnPtr = std::shared_ptr<const Column>;

inline ColumnPtr share(Column column) { return std::make_shared<const Column>(std::move(column)); }

}  // namespace samovar::engine
