#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "engine/value/batch.h"

namespace samovar::engine {

/// Rows as bytes, one after another, for sorting and spilling. The format never outlives the process.
struct PackedRows {
  std::string bytes;
  std::vector<std::size_t> ends;

  std::string_view operator[](std::size_t row) const {
    const std::size_t begin = row == 0 ? 0 : ends[row - 1];
    return {bytes.data() + begin, ends[row] - begin};
  }
};

PackedRows pack(const Batch& batch);

/// `bytes` holds whole packed rows of this layout, in any order and from any batches. The columns keep it.
Batch unpack(const Layout& layout, std::string bytes);

}  // namespace samovar::engine
