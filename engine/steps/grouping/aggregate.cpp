#include "engine/steps/grouping/aggregate.h"

#include <functional>

#include "engine/steps/field_list.h"
#include "engine/steps/grouping/aggregate_rules.h"
#include "engine/steps/grouping/spilled_values.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using namespace rules;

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
    return [convert = converter_to(type, subject_, definition_.options)](const ColumnPtr& values) {
      return convert(values);
    };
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
