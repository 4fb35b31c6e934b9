#pragma once

#include <string>

#include "engine/value/column.h"
#include "engine/value/masks/date_mask.h"

namespace samovar::engine {

/// Writes a column of Dates or Timestamps as Java's SimpleDateFormat does.
Column write_dates(const Column& dates, const DateMask& mask);
void append_date(Timestamp time, const DateMask& mask, std::string& text);

}  // namespace samovar::engine
