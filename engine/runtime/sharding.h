#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/runtime/variables.h"
#include "meta/document.h"

/// Several processes can each run the whole of a transformation on a part of its input. No row passes between them.
namespace samovar::engine {

/// Which rows of a file are one process's: every so-manieth stripe, so that it does not depend on anyone's batch size.
struct Shard {
  static constexpr const char* number_variable = "Internal.Slave.Transformation.Number";
  static constexpr const char* count_variable = "Internal.Cluster.Size";
  static constexpr std::int64_t stripe_rows = 1024;

  /// Throws UserError if those variables make no sense.
  static Shard of(const Variables& variables);

  bool has(std::int64_t row) const { return row / stripe_rows % count == number; }
  /// How many rows to read at once from `row` on, so that they are all one shard's.
  std::size_t rows_from(std::int64_t row, std::size_t most) const {
    return count == 1 ? most : std::min<std::size_t>(most, stripe_rows - row % stripe_rows);
  }

  std::int64_t number = 0;
  std::int64_t count = 1;
};

/// The slaves of the cluster schema that its steps name. 0 if they name none. Throws UserError if it is not defined.
std::int64_t cluster_size(const meta::Document& transformation);

/// Throws a UserError, naming the step, unless shards together give the rows that one run would.
void require_shardable(const meta::Document& transformation);

}  // namespace samovar::engine
