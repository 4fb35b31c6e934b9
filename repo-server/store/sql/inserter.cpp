#include "repo-server/store/sql/inserter.h"

#include <algorithm>

namespace samovar::store {
namespace {

/// A statement has this many rows or at most `few_rows`, which keeps the number of prepared statements small.
constexpr std::size_t many_rows = 64;
constexpr std::size_t few_rows = 12;
/// Well within MySQL's packet limit.
constexpr std::size_t enough_bytes = std::size_t{1} << 20;

}  // namespace

void Inserter::add(std::span<const Value> row) {
  columns_ = row.size();
  for (Value value : row) {
    auto* bytes = std::get_if<Bytes>(&value);
    if (std::string_view* text = bytes != nullptr ? &bytes->data : std::get_if<std::string_view>(&value)) {
      *text = copies_.emplace_back(*text);
      bytes_ += text->size();
    }
    values_.push_back(value);
  }
  if (values_.size() == many_rows * columns_ || bytes_ >= enough_bytes) flush();
}

void Inserter::flush() {
  for (std::span<const Value> rest = values_; !rest.empty();) {
    const std::size_t left = rest.size() / columns_;
    const std::size_t count = left == many_rows ? left : std::min(left, few_rows);
    std::string sql = "insert into " + target_ + " values (?";
    for (std::size_t value = 1; value < count * columns_; ++value) sql += value % columns_ == 0 ? "),(?" : ",?";
    connection_.run(sql + ")", rest.first(count * columns_));
    rest = rest.subspan(count * columns_);
  }
  values_.clear();
  copies_.clear();
  bytes_ = 0;
}

}  // namespace samovar::store
