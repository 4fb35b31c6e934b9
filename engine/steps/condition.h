#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "engine/value/conversion.h"
#include "meta/xml.h"

namespace samovar::engine {

/// Kettle's `<condition>`, compiled for one layout. There is no precedence: parts combine from left to right, and a
/// nested list is a bracket. Immutable and thread-safe.
class Condition {
 public:
  /// 1 or 0 for each row.
  using Mask = std::vector<std::uint8_t>;

  /// Throws UserError for a missing field, an unknown function or a constant that does not fit.
  Condition(const meta::Element& condition, const Layout& layout, const ValueOptions& options);

  /// A value that cannot be compared adds to `errors`, unless an earlier part has already decided its row.
  Mask operator()(const Batch& batch, std::vector<RowError>& errors) const { return test_(batch, errors); }

 private:
  std::function<Mask(const Batch&, std::vector<RowError>&)> test_;
};

}  // namespace samovar::engine
