#include "engine/steps/grouping/aggregate.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "engine/steps/grouping/spilled_values.h"
#include "meta/error.h"
#include "meta/text.h"

// Each kind of aggregate is a rule: a `State` for one group, `add(state, value, is_null)`, which returns the bytes that
// it allocated, and `push(state, column)` for the result. One that collects values also has `spill(state, group,
// spilled)`, which gives them up, and `push(group, state, spilled, column)`, for when all have been.
namespace samovar::engine {
namespace {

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

/// Makes the values that a rule takes from those of the field.
using Preparation = std::function<ColumnPtr(const ColumnPtr&)>;

template <typename Rule>
class Fold : public Aggregate {
 public:
  Fold(Rule rule, Type type, ValueOptions options, Preparation prepare)
      : rule_(std::move(rule)), type_(type), options_(std::move(options)), prepare_(std::move(prepare)) {}

  Type type() const override { return type_; }
  void resize(std::size_t groups) override { states_.resize(groups); }

  void add(const ColumnPtr& values, std::span<const std::uint32_t> groups, Column* running) override {
    const std::vector<std::uint8_t> nulls = null_mask(*values, options_);
    if constexpr (std::is_void_v<typename Rule::Value>) {
      for (std::size_t row = 0; row < groups.size(); ++row) rule_.add(states_[groups[row]], nulls[row] != 0);
    } else {
      const ColumnPtr prepared = prepare_ ? prepare_(values) : values;
      const auto value_of = prepared->values<typename Rule::Value>();
      const auto lost = prepared->nulls();
      for (std::size_t row = 0; row < groups.size(); ++row) {
        allocated_ += rule_.add(states_[groups[row]], value_of[row], (nulls[row] | lost[row]) != 0);
        if (running != nullptr) rule_.push(states_[groups[row]], *running);
      }
    }
  }

  Column results(std::size_t begin, std::size_t end) override {
    Column column(type_);
    for (std::size_t group = begin; group < end; ++group) rule_.push(states_[group], column);
    return column;
  }

  void forget(std::size_t groups) override { states_.erase(states_.begin(), states_.begin() + groups); }
  std::size_t bytes() const override { return allocated_ + states_.capacity() * sizeof(typename Rule::State); }

 protected:
  Rule rule_;
  std::vector<typename Rule::State> states_;
  std::size_t allocated_ = 0;

 private:
  Type type_;
  ValueOptions options_;
  Preparation prepare_;
};

/// For a rule that collects values, of which one group may have more than memory holds.
template <typename Rule>
class SpillingFold final : public Fold<Rule> {
 public:
  SpillingFold(Fold<Rule> fold, Session& session)
      : Fold<Rule>(std::move(fold)), session_(session), memory_(session.memory()) {}

  void add(const ColumnPtr& values, std::span<const std::uint32_t> groups, Column* running) override {
    // Lists double as they grow. When others have spent the budget, spilling each small batch would free nothing.
    if (!memory_.resize(2 * held_) && held_ > session_.memory().limit() / 16) {
      if (!spilled_) spilled_.emplace(session_, spilled_type, Rule::spill_order);
      spilled_groups_ = filled_groups_;
      spill();
    }
    Fold<Rule>::add(values, groups, running);
    held_ += std::exchange(this->allocated_, 0);
    filled_groups_ = this->states_.size();
  }

  Column results(std::size_t begin, std::size_t end) override {
    if (!spilled_) return Fold<Rule>::results(begin, end);
    if (begin == 0 && end > 0) spill();
    Column column(this->type());
    for (std::size_t group = begin; group < end; ++group) {
      if (group < spilled_groups_) {
        this->rule_.push(group, this->states_[group], *spilled_, column);
      } else {
        this->rule_.push(this->states_[group], column);
      }
    }
    return column;
  }

  void forget(std::size_t groups) override {
    if (groups == 0) return;
    Fold<Rule>::forget(groups);
    filled_groups_ = this->states_.size();
    spilled_.reset();
    held_ = 0;
  }

 private:
  static constexpr Type spilled_type = std::is_same_v<typename Rule::Value, double> ? Type::number : Type::binary;

  void spill() {
    memory_.resize(held_ = 0);
    for (std::size_t group = 0; group < spilled_groups_; ++group) Rule::spill(this->states_[group], group, *spilled_);
  }

  Session& session_;
  MemoryBudget::Share memory_;
  std::size_t held_ = 0;
  std::size_t filled_groups_ = 0;
  std::size_t spilled_groups_ = 0;
  std::optional<SpilledValues> spilled_;
};

class Maker {
 public:
  explicit Maker(const Aggregate::Definition& definition) : definition_(definition), subject_(definition.subject) {}

  std::unique_ptr<Aggregate> make() const {
    const Aggregation how = definition_.how;
    if (picks_a_value(how)) {
      return Column(subject_.type).visit([&]<typename Value>(std::span<const Value>) {
        return fold(Pick<Value>{how, ValueOrder(subject_), definition_.null_is_least}, subject_.type);
      });
    }
    switch (how) {
      case Aggregation::median: return fold(Percentile{50}, Type::number, as(Type::number));
      case Aggregation::percentile: return fold(Percentile{percent()}, Type::number, as(Type::number));
      case Aggregation::standard_deviation: return fold(StandardDeviation{}, Type::number, as(Type::number));
      case Aggregation::count_values:
      case Aggregation::count_rows: return fold(Count{how == Aggregation::count_rows}, Type::integer);
      case Aggregation::count_distinct: return fold(CountDistinct{}, Type::integer, as_keys());
      case Aggregation::join_with_commas: return fold(Join{", "}, Type::string, as(Type::string));
      case Aggregation::join: return fold(Join{definition_.argument}, Type::string, as(Type::string));
      default: break;
    }
    const Type type = is_numeric(subject_.type) && !definition_.sums_are_numbers ? subject_.type : Type::number;
    if (type == Type::number) return sum<double>(type);
    return type == Type::integer ? sum<std::int64_t>(type) : sum<Decimal>(type);
  }

 private:
  template <typename Rule>
  std::unique_ptr<Aggregate> fold(Rule rule, Type type, Preparation prepare = nullptr) const {
    Fold<Rule> plain(std::move(rule), type, definition_.options, std::move(prepare));
    if constexpr (requires { Rule::spill_order; }) {
      if (definition_.session) return std::make_unique<SpillingFold<Rule>>(std::move(plain), *definition_.session);
    }
    return std::make_unique<Fold<Rule>>(std::move(plain));
  }

  template <typename Number>
  std::unique_ptr<Aggregate> sum(Type type) const {
    using Result = typename Sum<Number>::Result;
    if (definition_.how == Aggregation::running_average && type == Type::integer) {
      return fold(Sum<Number>{subject_.name, Result::fractional_average}, Type::number);
    }
    const bool is_total = definition_.how == Aggregation::sum || definition_.how == Aggregation::running_sum;
    return fold(Sum<Number>{subject_.name, is_total ? Result::total : Result::average}, type, as(type));
  }

  Preparation as(Type type) const {
    Field to = subject_;
    to.type = type;
    return
        [convert = Converter(subject_, to, definition_.options)](const ColumnPtr& values) { return convert(values); };
  }

  /// Distinct values are told apart exactly, even in a field that ignores case.
  Preparation as_keys() const {
    KeyEncoder encode(definition_.options);
    encode.add(0, {.type = subject_.type});
    return [encode](const ColumnPtr& values) { return share(encode({values->size(), {values}})); };
  }

  double percent() const {
    const auto value = Decimal::parse(meta::trimmed(definition_.argument));
    if (!value || *value <= Decimal(0) || *value > Decimal(100)) {
      throw UserError("the percentile of '{}' is '{}', and must be above 0 and at most 100", subject_.name,
                      definition_.argument);
    }
    return value->to_double();
  }

  const Aggregate::Definition& definition_;
  const Field& subject_;
};

}  // namespace

std::unique_ptr<Aggregate> Aggregate::make(const Definition& definition) { return Maker(definition).make(); }

}  // namespace samovar::engine
