#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>

#include "meta/catalog.h"

namespace samovar::engine {

class Scope;

/// The time whose changes a run is to process, in milliseconds since 1970.
struct DateRange {
  static constexpr std::int64_t earliest = -2'208'992'400'000;  ///< Kettle's.

  /// Applies a transformation's maximum date, dependencies and longest range. `last_dependency` is the
  /// `dependency_date` of the last success. Throws as Database does.
  void adjust(std::optional<std::int64_t> last_dependency, const Scope& scope, const meta::Catalog* repository,
              const std::stop_token& stop);

  std::int64_t start = earliest;
  std::int64_t end = 0;
  std::int64_t dependency_date = 0;
};

}  // namespace samovar::engine
