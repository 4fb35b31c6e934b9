#pragma once

#include <string>
#include <string_view>

#include "engine/value/conversion.h"

namespace samovar::engine {

template <typename Value>
ColumnPtr column_of(Type type, Value value) {
  Column column(type);
  column.push(std::move(value));
  return share(std::move(column));
}

inline std::string written(const ColumnPtr& value, const Field& field, const ValueOptions& options = {}) {
  return std::string(Converter::to_text(field, options)(value)->values<std::string_view>().front());
}

/// Throws UserError if the text does not fit.
template <typename Value>
Value read_as(std::string_view text, const Field& field) {
  return parse_constant(text, field, {})->values<Value>().front();
}

inline Field masked(Type type, std::string_view mask, std::string_view zone = "UTC") {
  return {.name = "value", .type = type, .mask = std::string(mask), .time_zone = std::string(zone)};
}

}  // namespace samovar::engine
