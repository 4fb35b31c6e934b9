#pragma once

#include "engine/value/key_index.h"
#include "engine/value/ordering.h"

namespace samovar::engine {

/// Numbers the distinct values of one field from 0, null included. They are trimmed and in any case if the field says
/// so. `find` may be called from many threads at once, while nothing is added.
class ValueIndex {
 public:
  ValueIndex(const Field& field, const ValueOptions& options) : encode_(options) { encode_.add(0, field); }

  /// Each value's number, old or new.
  Selection add(const ColumnPtr& values) { return keys_.add(encode_({values->size(), {values}})); }
  /// Each value's number, or `no_row`.
  Selection find(const ColumnPtr& values) const { return keys_.find(encode_({values->size(), {values}})); }
  std::size_t size() const { return keys_.size(); }

 private:
  KeyEncoder encode_;
  KeyIndex keys_;
};

}  // namespace samovar::engine
