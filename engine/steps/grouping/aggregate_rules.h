#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engine/steps/grouping/aggregate.h"
#include "engine/steps/grouping/spilled_values.h"
#include "meta/error.h"

/// Each kind of aggregate is a rule: a `State` for one group, `add(state, value, is_null)`, which returns the bytes
/// that it allocated, and `push(state, column)` for the result. One that collects values also has `spill(state, group,
/// spilled)`, which gives them up, and `push(group, state, spilled, column)`, for when all have been.
namespace samovar::engine::rules {

using Text = std::string_view;

template <typename Number>
struct Sum {
  using Value = Number;
  struct State {
    Number total{};
    std::int64_t count = 0;
  };
  enum class Result { total, average, fractional_average };

  std::size_t add(State& state, const Number& value, bool is_null) const {
    if (is_null) return 0;
    ++state.count;
    if constexpr (std::is_integral_v<Number>) {
      if (__builtin_add_overflow(state.total, value, &state.total))
        throw UserError("the sum of '{}' is too large for an Integer", name);
    } else {
      state.total = state.total + value;
    }
    return 0;
  }

  void push(const State& state, Column& column) const {
    if (state.count == 0) return column.push_null();
    if (result == Result::total) return column.push(state.total);
    if constexpr (std::is_same_v<Number, Decimal>) {
      constexpr int quotient_digits = 16;
      column.push(divide(state.total, Decimal(state.count), quotient_digits));
    } else if (result == Result::fractional_average) {
      column.push(static_cast<double>(state.total) / static_cast<double>(state.count));
    } else {
      column.push(state.total / static_cast<Number>(state.count));
    }
  }

  std::string name;
  Result result;
};

/// Interpolates at position p (n + 1) / 100, counting from 1, as Kettle does.
struct Percentile {
  using Value = double;
  struct State {
    std::vector<double> values;
    std::size_t spilled = 0;
  };
  static constexpr auto spill_order = SpilledValues::Order::sorted;

  static std::size_t add(State& state, double value, bool is_null) {
    if (!is_null && !std::isnan(value)) state.values.push_back(value);
    return sizeof value;
  }

  /// How many values lie below the result's lower neighbour, and how far the result is towards the next.
  std::pair<std::ptrdiff_t, double> place_among(std::size_t values) const {
    const auto count = static_cast<double>(values);
    const double position = std::clamp(percent * (count + 1) / 100, 1.0, count);
    return {static_cast<std::ptrdiff_t>(position) - 1, position - std::floor(position)};
  }

  void push(State& state, Column& column) const {
    std::vector<double>& values = state.values;
    if (values.empty()) return column.push_null();
    const auto [below, fraction] = place_among(values.size());
    const auto lower = values.begin() + below;
    std::ranges::nth_element(values, lower);
    column.push(fraction == 0 ? *lower : *lower + fraction * (*std::min_element(lower + 1, values.end()) - *lower));
  }

  static void spill(State& state, std::size_t group, SpilledValues& spilled) {
    state.spilled += state.values.size();
    for (const double value : std::exchange(state.values, {})) spilled.add(group, value);
  }

  void push(std::size_t group, const State& state, SpilledValues& spilled, Column& column) const {
    if (state.spilled == 0) return column.push_null();
    const auto [below, fraction] = place_among(state.spilled);
    for (std::ptrdiff_t skipped = 0; skipped < below; ++skipped) spilled.next<double>(group);
    const double lower = *spilled.next<double>(group);
    column.push(fraction == 0 ? lower : lower + fraction * (*spilled.next<double>(group) - lower));
  }

  double percent;
};

/// Of the population, by Welford's method.
struct StandardDeviation {
  using Value = double;
  struct State {
    double count = 0;
    double mean = 0;
    double squares = 0;
  };

  static std::size_t add(State& state, double value, bool is_null) {
    if (is_null) return 0;
    const double step = value - state.mean;
    state.mean += step / ++state.count;
    state.squares += step * (value - state.mean);
    return 0;
  }

  static void push(const State& state, Column& column) {
    state.count == 0 ? column.push_null() : column.push(std::sqrt(state.squares / state.count));
  }
};

struct Count {
  using Value = void;
  using State = std::int64_t;

  std::size_t add(State& count, bool is_null) const {
    count += static_cast<State>(counts_nulls || !is_null);
    return 0;
  }
  static void push(State count, Column& column) { column.push(count); }

  bool counts_nulls;
};

struct CountDistinct {
  using Value = Text;
  using State = std::set<std::string, std::less<>>;
  static constexpr auto spill_order = SpilledValues::Order::distinct;

  static std::size_t add(State& keys, Text key, bool is_null) {
    constexpr std::size_t node_bytes = 80;
    if (is_null || keys.contains(key)) return 0;
    keys.emplace(key);
    return node_bytes + key.size();
  }
  static void push(const State& keys, Column& column) { column.push(std::ssize(keys)); }

  static void spill(State& keys, std::size_t group, SpilledValues& spilled) {
    for (const std::string& key : std::exchange(keys, {})) spilled.add(group, key);
  }

  static void push(std::size_t group, const State& /*keys*/, SpilledValues& spilled, Column& column) {
    std::int64_t count = 0;
    while (spilled.next<Text>(group)) ++count;
    column.push(count);
  }
};

struct Join {
  using Value = Text;
  struct State {
    std::string joined;
    bool has_text = false;
  };
  static constexpr auto spill_order = SpilledValues::Order::as_added;

  std::size_t add(State& state, Text text, bool is_null) const {
    if (is_null) return 0;
    if (state.has_text) state.joined += separator;
    state.joined += text;
    state.has_text |= !text.empty();
    return separator.size() + text.size();
  }
  static void push(const State& state, Column& column) { column.push(column.keep(state.joined)); }

  static void spill(State& state, std::size_t group, SpilledValues& spilled) {
    std::string piece;
    piece.swap(state.joined);
    if (!piece.empty()) spilled.add(group, piece);
  }

  static void push(std::size_t group, const State& /*state*/, SpilledValues& spilled, Column& column) {
    State whole;
    while (const auto piece = spilled.next<Text>(group)) whole.joined += *piece;
    push(whole, column);
  }

  std::string separator;
};

template <typename Picked>
struct Pick {
  using Value = Picked;
  static constexpr bool is_text = std::is_same_v<Value, Text>;
  struct State {
    std::conditional_t<is_text, std::string, Value> value{};
    bool has_any = false;
    bool is_null = true;
  };

  bool prefers(const Value& value, bool is_null, const State& state) const {
    switch (how) {
      case Aggregation::first_or_null: return !state.has_any;
      case Aggregation::last_or_null: return true;
      case Aggregation::first: return state.is_null;
      case Aggregation::last: return !is_null;
      case Aggregation::maximum: return !is_null && (state.is_null || std::is_gt(order(value, Value(state.value))));
      default:
        if (is_null || state.is_null) return null_is_least ? is_null || !state.has_any : state.is_null;
        return std::is_lt(order(value, Value(state.value)));
    }
  }

  std::size_t add(State& state, const Value& value, bool is_null) const {
    if (!prefers(value, is_null, state)) return 0;
    std::size_t grown = 0;
    if constexpr (is_text) grown = value.size() - std::min(value.size(), state.value.capacity());
    state.value = value;
    state.has_any = true;
    state.is_null = is_null;
    return grown;
  }

  static void push(const State& state, Column& column) {
    if (state.is_null) return column.push_null();
    if constexpr (is_text) {
      column.push(column.keep(state.value));
    } else {
      column.push(state.value);
    }
  }

  Aggregation how;
  ValueOrder order;
  bool null_is_least;
};

}  // namespace samovar::engine::rules
