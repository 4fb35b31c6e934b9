#pragma once

#include "engine/value/map_values.h"
#include "engine/value/masks/date_mask.h"

namespace samovar::engine {

/// Reads a column of text as Dates, as Java's SimpleDateFormat does: what follows a date is ignored.
Column read_dates(const Column& text, const DateMask& mask, Failures& failures);

/// The same for Timestamps. A text that does not fit `mask` to its end may be in one of SQL's `standard_forms`.
Column read_timestamps(const Column& text, const DateMask& mask, std::span<const DateMask> standard_forms,
                       Failures& failures);

}  // namespace samovar::engine
