#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "engine/value/conversion.h"

namespace samovar::engine {

class Session;

enum class Aggregation {
  sum,
  average,
  median,
  percentile,
  minimum,
  maximum,
  standard_deviation,
  count_values,
  count_rows,
  count_distinct,
  first,
  last,
  first_or_null,
  last_or_null,
  join_with_commas,
  join,
  running_sum,
  running_average,
};

inline constexpr auto aggregation_choices = std::to_array<meta::Choice<Aggregation>>({
    {"SUM", Aggregation::sum},
    {"AVERAGE", Aggregation::average},
    {"MEDIAN", Aggregation::median},
    {"PERCENTILE", Aggregation::percentile},
    {"MIN", Aggregation::minimum},
    {"MAX", Aggregation::maximum},
    {"STD_DEV", Aggregation::standard_deviation},
    {"COUNT_ALL", Aggregation::count_values},
    {"COUNT_ANY", Aggregation::count_rows},
    {"COUNT_DISTINCT", Aggregation::count_distinct},
    {"FIRST", Aggregation::first},
    {"LAST", Aggregation::last},
    {"FIRST_INCL_NULL", Aggregation::first_or_null},
    {"LAST_INCL_NULL", Aggregation::last_or_null},
    {"CONCAT_COMMA", Aggregation::join_with_commas},
    {"CONCAT_STRING", Aggregation::join},
    {"CUM_SUM", Aggregation::running_sum},
    {"CUM_AVG", Aggregation::running_average},
});

constexpr bool is_count(Aggregation how) {
  return how >= Aggregation::count_values && how <= Aggregation::count_distinct;
}
constexpr bool is_running(Aggregation how) { return how >= Aggregation::running_sum; }
/// Whether the result is one of the values.
constexpr bool picks_a_value(Aggregation how) {
  return how == Aggregation::minimum || how == Aggregation::maximum ||
         (how >= Aggregation::first && how <= Aggregation::last_or_null);
}

/// Folds the values of one field into a result for each of any number of groups, which are numbered from 0.
class Aggregate {
 public:
  struct Definition {
    Aggregation how = Aggregation::sum;
    Field subject;
    std::string argument;  ///< The percentile, or what to join with.
    ValueOptions options;
    bool sums_are_numbers = false;
    bool null_is_least = false;
    /// If set, collected values spill past its memory budget. Results must then be asked for once each, in order, and
    /// no values added until all groups from before the last `add` have given theirs.
    Session* session = nullptr;
  };
  /// Throws UserError for a percentile that is out of range.
  static std::unique_ptr<Aggregate> make(const Definition& definition);

  virtual ~Aggregate() = default;
  virtual Type type() const = 0;

  /// New groups are empty.
  virtual void resize(std::size_t groups) = 0;
  /// Adds each value to its group. If there is a `running` column, the group's result so far is pushed after each.
  virtual void add(const ColumnPtr& values, std::span<const std::uint32_t> groups, Column* running) = 0;
  virtual Column results(std::size_t begin, std::size_t end) = 0;
  /// Drops the first groups. The rest are numbered from 0 again.
  virtual void forget(std::size_t groups) = 0;
  /// Roughly the memory that it has taken since it was made, apart from what it counts in the budget itself.
  virtual std::size_t bytes() const = 0;
};

}  // namespace samovar::engine
