#include "engine/value/overlay.h"

#include <algorithm>

namespace samovar::engine {

ColumnPtr overlaid(const ColumnPtr& base, const Column& other, std::span<const std::uint32_t> rows) {
  if (std::ranges::all_of(rows, [](std::uint32_t row) { return row == no_row; })) return base;
  Column result(base->type(), rows.size());
  const auto choose = [&](auto own, auto others, auto chosen) {
    for (std::size_t row = 0; row < rows.size(); ++row)
      chosen[row] = rows[row] == no_row ? own[row] : others[rows[row]];
  };
  base->visit(
      [&]<typename Value>(std::span<const Value> own) { choose(own, other.values<Value>(), result.values<Value>()); });
  choose(base->nulls(), other.nulls(), result.nulls());
  result.hold_buffers_of(*base);
  result.hold_buffers_of(other);

  if (!base->spellings().empty()) {
    Column spellings(Type::string);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      spellings.push(rows[row] == no_row ? base->spellings()[row] : std::string_view());
    }
    result.set_spellings(spellings);
  }
  return share(std::move(result));
}

}  // namespace samovar::engine
