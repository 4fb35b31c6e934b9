#pragma once

#include <cstddef>
#include <span>

#include "engine/value/batch.h"

namespace samovar::engine {

/// For each row, the Integer that Kettle stores as the hash code of these fields.
ColumnPtr hash_codes(const Batch& batch, std::span<const std::size_t> fields, bool keeps_empty_text);

}  // namespace samovar::engine
