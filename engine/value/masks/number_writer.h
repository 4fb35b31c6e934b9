#pragma once

#include "engine/value/column.h"
#include "engine/value/masks/number_mask.h"

namespace samovar::engine {

/// Writes a column of Integers, Numbers or BigNumbers as Java's DecimalFormat does, rounding half to even.
Column write_numbers(const Column& numbers, const NumberMask& mask);

}  // namespace samovar::engine
