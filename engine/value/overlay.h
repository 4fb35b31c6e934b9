#pragma once

#include <cstdint>
#include <span>

#include "engine/value/column.h"

namespace samovar::engine {

/// `base`, with the values of `other` that `rows` chooses in place of its own. Where that is `no_row`, its own stays.
/// The two are of one type. Text is shared, not copied.
ColumnPtr overlaid(const ColumnPtr& base, const Column& other, std::span<const std::uint32_t> rows);

}  // namespace samovar::engine
