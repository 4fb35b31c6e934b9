#pragma once

#include <utility>

#include "engine/value/column.h"

namespace samovar::engine {

/// A column of one row. `Value` is how the type is stored, and is not text, for which there is `one_text`.
template <typename Value>
ColumnPtr one_value(Type type, Value value) {
  Column column(type);
  column.push(std::move(value));
  return share(std::move(column));
}

}  // namespace samovar::engine
