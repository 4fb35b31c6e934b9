#include "engine/value/column.h"

#include <algorithm>
#include <type_traits>

namespace samovar::engine {
namespace {

/// Large, because whatever is taken from a column holds every one of its buffers.
constexpr std::size_t largest_buffer_bytes = std::size_t{4} << 20;

template <typename Value>
void gather(const std::vector<Value>& source, std::span<const std::uint32_t> rows, const Value& if_no_row,
            std::vector<Value>& target) {
  target.resize(rows.size());
  const Value* from = source.data();
  Value* to = target.data();
  for (const std::uint32_t row : rows) *to++ = row == no_row ? if_no_row : from[row];
}

std::size_t text_bytes(std::span<const std::string_view> texts) {
  std::size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size();
  return bytes;
}

}  // namespace

Selection rows_where(std::span<const std::uint8_t> mask, bool wanted) {
  Selection rows(mask.size());
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < mask.size(); ++row) {
    rows[count] = row;
    count += static_cast<std::size_t>((mask[row] != 0) == wanted);
  }
  rows.resize(count);
  return rows;
}

Column::Column(Type type, std::size_t rows) : type_(type), nulls_(rows) {
  switch (type) {
    case Type::none:
    case Type::string:
    case Type::binary: values_.emplace<std::vector<std::string_view>>(rows); break;
    case Type::integer:
    case Type::date: values_.emplace<std::vector<std::int64_t>>(rows); break;
    case Type::number: values_.emplace<std::vector<double>>(rows); break;
    case Type::boolean: values_.emplace<std::vector<std::uint8_t>>(rows); break;
    case Type::big_number: values_.emplace<std::vector<Decimal>>(rows); break;
    case Type::timestamp: values_.emplace<std::vector<Timestamp>>(rows); break;
  }
}

Column Column::of_nulls(Type type, std::size_t rows) {
  Column column(type, rows);
  std::ranges::fill(column.nulls_, 1);
  return column;
}

void Column::push_null() {
  std::visit([](auto& values) { values.emplace_back(); }, values_);
  nulls_.push_back(1);
  if (!spellings_.empty()) spellings_.emplace_back();
}

void Column::append(const Column& source, std::size_t begin, std::size_t end) {
  const auto copy = [&]<typename Value>(const std::vector<Value>& from, std::vector<Value>& to) {
    const std::span part = std::span(from).subspan(begin, end - begin);
    to.insert(to.end(), part.begin(), part.end());
    if constexpr (std::is_same_v<Value, std::string_view>) {
      for (std::string_view& text : std::span(to).last(part.size())) text = keep(text);
    }
  };
  if (!source.spellings_.empty()) {
    spellings_.resize(size());
    copy(source.spellings_, spellings_);
  }
  std::visit([&]<typename Values>(Values& values) { copy(std::get<Values>(source.values_), values); }, values_);
  copy(source.nulls_, nulls_);
  if (!spellings_.empty()) spellings_.resize(size());
}

Column Column::take(std::span<const std::uint32_t> rows) const {
  Column taken(type_);
  std::visit([&]<typename Values>(const Values& values) { gather(values, rows, {}, std::get<Values>(taken.values_)); },
             values_);
  gather(nulls_, rows, std::uint8_t{1}, taken.nulls_);
  if (!spellings_.empty()) gather(spellings_, rows, {}, taken.spellings_);
  taken.buffers_ = buffers_;
  return taken;
}

Column Column::repeat(std::size_t row, std::size_t count) const {
  return take(Selection(count, static_cast<std::uint32_t>(row)));
}

void Column::hold_buffers_of(const Column& other) {
  buffers_.insert(buffers_.end(), other.buffers_.begin(), other.buffers_.end());
}

void Column::set_spellings(const Column& text) {
  spellings_ = std::get<std::vector<std::string_view>>(text.values_);
  hold_buffers_of(text);
}

std::size_t Column::bytes() const {
  const auto* texts = std::get_if<std::vector<std::string_view>>(&values_);
  return size() + visit([](auto values) { return values.size_bytes(); }) + (texts != nullptr ? text_bytes(*texts) : 0) +
         spellings().size_bytes() + text_bytes(spellings_);
}

void Column::grow(std::size_t bytes) {
  const std::size_t size = std::max(bytes, next_buffer_bytes_);
  next_buffer_bytes_ = std::min(2 * next_buffer_bytes_, largest_buffer_bytes);
  std::shared_ptr<void> buffer(::operator new(size), [](void* memory) { ::operator delete(memory); });
  free_ = {static_cast<char*>(buffer.get()), size};
  buffers_.push_back(std::move(buffer));
}

}  // namespace samovar::engine
