#include "engine/value/batch.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace samovar::engine {

Batch Batch::take(std::span<const std::uint32_t> chosen) const {
  Batch taken{chosen.size()};
  for (const ColumnPtr& column : columns) taken.add(column->take(chosen));
  return taken;
}

Batch Batch::slice(std::size_t begin, std::size_t end) const {
  if (end - begin == rows) return *this;
  Selection chosen(end - begin);
  std::iota(chosen.begin(), chosen.end(), begin);
  return take(chosen);
}

std::size_t Batch::bytes() const {
  std::size_t total = 0;
  for (const ColumnPtr& column : columns) total += column->bytes();
  return total;
}

std::vector<RowError> one_for_each_row(std::vector<RowError> errors) {
  std::ranges::stable_sort(errors, {}, &RowError::row);
  std::vector<RowError> joined;
  for (RowError& error : errors) {
    if (joined.empty() || joined.back().row != error.row) {
      joined.push_back(std::move(error));
      continue;
    }
    joined.back().field += ", " + error.field;
    joined.back().message += ", " + error.message;
    joined.back().count += error.count;
  }
  return joined;
}

BatchBuilder::BatchBuilder(const Layout& layout) {
  for (const Field& field : layout) columns_.emplace_back(field.type);
}

void BatchBuilder::copy(const Batch& source, std::size_t row, std::size_t first_field) {
  for (const ColumnPtr& column : source.columns) columns_[first_field++].append(*column, row);
}

void BatchBuilder::append(const Batch& source, std::size_t begin, std::size_t end) {
  for (std::size_t field = 0; field < columns_.size(); ++field) columns_[field].append(source[field], begin, end);
  rows_ += end - begin;
}

Batch BatchBuilder::finish() {
  Batch batch{std::exchange(rows_, 0)};
  for (Column& column : columns_) batch.add(std::exchange(column, Column(column.type())));
  return batch;
}

}  // namespace samovar::engine
