#pragma once

#include <string>

#include "engine/value/column.h"
#include "engine/value/field.h"

/// Values as Java's `toString` writes them, which shows wherever Kettle passes over a field's mask.
namespace samovar::engine {

/// `1.0`, `0.001`, `1.0E7`.
std::string java_text(double value);

/// True for the types whose text no mask can give: the numbers and Boolean.
bool has_java_text(Type type);
ColumnPtr java_text(const Column& column);

/// For the other types: the field without its format and trimming, and with Java's mask if it is a Date or Timestamp.
Field unformatted(const Field& field);

}  // namespace samovar::engine
