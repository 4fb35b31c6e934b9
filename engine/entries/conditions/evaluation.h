#pragma once

#include <algorithm>
#include <charconv>
#include <functional>
#include <string>
#include <vector>

#include "engine/jobs/entry.h"
#include "meta/text.h"

/// What Simple evaluation and Evaluate files metrics have in common.
namespace samovar::engine::evaluation {

/// Wide enough to tell any two Integers apart.
using Quantity = long double;

inline Quantity number_in(std::string_view text) {
  std::string_view digits = meta::trimmed(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  Quantity value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc{} || end != digits.end()) throw UserError("'{}' is not a number", text);
  return value;
}

/// Commas at the end add no item.
inline std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items = meta::split(list.substr(0, list.find_last_not_of(',') + 1), ',');
  std::ranges::transform(items, items.begin(), meta::trimmed);
  return items;
}

/// For numbers, dates, sizes and counts.
struct Comparison {
  enum class Test { equal, different, less, at_most, greater, at_least, between, listed, unlisted };

  void declare(meta::Form& form) {
    form.choice(test, {"successnumbercondition", "Condition on a number or date"},
                {{"equal", Test::equal},
                 {"different", Test::different},
                 {"smaller", Test::less},
                 {"smallequal", Test::at_most},
                 {"greater", Test::greater},
                 {"greaterequal", Test::at_least},
                 {"between", Test::between},
                 {"inlist", Test::listed},
                 {"notinlist", Test::unlisted}});
    form.text(operand, {"comparevalue", "Value, or values between commas"});
    form.text(least, {"minvalue", "Least value"});
    form.text(most, {"maxvalue", "Greatest value"});
  }

  bool holds(Quantity value, const std::function<Quantity(std::string_view)>& read, const EntryContext& context) const {
    if (test == Test::between) {
      const Quantity low = read(context.expand(least));
      const Quantity high = read(context.expand(most));
      if (low > high) throw UserError("the least value, {}, is above the greatest", context.expand(least));
      return low <= value && value <= high;
    }
    const std::string other = context.expand(operand);
    switch (test) {
      case Test::equal: return value == read(other);
      case Test::different: return value != read(other);
      case Test::less: return value < read(other);
      case Test::at_most: return value <= read(other);
      case Test::greater: return value > read(other);
      case Test::at_least: return value >= read(other);
      default:
        return std::ranges::any_of(items_of(other), [&](auto item) { return read(item) == value; }) ==
               (test == Test::listed);
    }
  }

  Test test = Test::equal;
  std::string operand;
  std::string least;
  std::string most;
};

}  // namespace samovar::engine::evaluation
