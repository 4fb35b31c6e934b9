#pragma once

#include <cstdint>
#include <optional>

#include "engine/value/map_values.h"

namespace samovar::engine {

/// Converts between two different types of which neither is String. Where Kettle has no such conversion, every value
/// that is not null fails.
Column cast(const Column& source, Type type, Failures& failures);

/// The nearest Integer, with halves going up. Nothing if there is none.
std::optional<std::int64_t> nearest_integer(double value);

}  // namespace samovar::engine
