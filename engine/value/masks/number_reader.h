#pragma once

#include "engine/value/map_values.h"
#include "engine/value/masks/number_mask.h"

namespace samovar::engine {

/// Reads a column of text as Integers, Numbers or BigNumbers, as Java's DecimalFormat does. If `lenient`, what follows
/// the number is ignored, and so are the places of grouping symbols.
Column read_numbers(const Column& text, Type type, const NumberMask& mask, bool lenient, Failures& failures);

}  // namespace samovar::engine
