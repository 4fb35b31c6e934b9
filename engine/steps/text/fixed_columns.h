#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/value/batch.h"

namespace samovar::engine {

/// Cuts records into values by position. Immutable and thread-safe.
struct FixedColumns {
  struct Place {
    std::string field;
    std::size_t begin = 0;
    std::size_t width = 0;
  };

  /// From lines in UTF-8, by characters. What lies past the end of a line is empty.
  Batch cut_characters(const ColumnPtr& lines) const;
  /// The same, by the bytes that the lines have in `encoding`. A value that ends inside a character adds to `errors`.
  Batch cut_bytes(const ColumnPtr& lines, const std::string& encoding, std::vector<RowError>& errors) const;
  /// The same from records that are still in `encoding`.
  Batch cut_undecoded(const ColumnPtr& records, const std::string& encoding, std::vector<RowError>& errors) const;

  std::vector<Place> places;
};

}  // namespace samovar::engine
