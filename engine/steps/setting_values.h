#pragma once

#include <cstdint>
#include <string_view>

#include "engine/runtime/step_context.h"
#include "meta/text.h"

/// Values out of the text of settings.
namespace samovar::engine {

/// With the variables replaced. As in Kettle, what is then no whole number gives `otherwise`.
inline std::int64_t whole_number_or(std::int64_t otherwise, std::string_view setting, const StepContext& context) {
  return meta::parse_integer<std::int64_t>(meta::trimmed(context.expand(setting))).value_or(otherwise);
}

/// Pushes a copy of `text`, or a null if it is empty.
inline void push_text(std::string_view text, Column& column) {
  text.empty() ? column.push_null() : column.push(column.keep(text));
}

/// A String column of one row.
inline ColumnPtr one_text(std::string_view text) {
  Column column(Type::string);
  push_text(text, column);
  return share(std::move(column));
}

}  // namespace samovar::engine
