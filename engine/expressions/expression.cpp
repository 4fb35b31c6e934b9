#include "engine/expressions/expression.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "engine/expressions/formula.h"
#include "engine/value/overlay.h"

namespace samovar::engine::expressions {

using Values = std::vector<Value>;

class Expression::Node {
 public:
  virtual ~Node() = default;

  /// A value for each of `rows`, or one for them all.
  virtual Values evaluate(const Batch& batch, const Selection& rows) const = 0;
};

namespace {

using NodePtr = std::shared_ptr<const Expression::Node>;

const Value& at(const Values& values, std::size_t index) { return values[values.size() == 1 ? 0 : index]; }

class Constant final : public Expression::Node {
 public:
  explicit Constant(Value value) : value_(std::move(value)) {}

  Values evaluate(const Batch& /*batch*/, const Selection& /*rows*/) const override { return {value_}; }

 private:
  Value value_;
};

class FieldValue final : public Expression::Node {
 public:
  explicit FieldValue(std::size_t column) : column_(column) {}

  Values evaluate(const Batch& batch, const Selection& rows) const override {
    const Column& column = batch[column_];
    Values values;
    values.reserve(rows.size());
    for (const std::uint32_t row : rows) values.push_back(column.is_null(row) ? Value() : value_in(column, row));
    return values;
  }

 private:
  static Value value_in(const Column& column, std::size_t row) {
    switch (column.type()) {
      case Type::number: return column.values<double>()[row];
      case Type::date: return timestamp_of(column.values<std::int64_t>()[row]);
      case Type::boolean: return column.values<std::uint8_t>()[row] != 0;
      case Type::integer: return column.values<std::int64_t>()[row];
      case Type::big_number: return column.values<Decimal>()[row];
      case Type::binary: return Bytes{std::string(column.values<std::string_view>()[row])};
      case Type::timestamp: return column.values<Timestamp>()[row];
      default: return std::string(column.values<std::string_view>()[row]);
    }
  }

  std::size_t column_;
};

class Call final : public Expression::Node {
 public:
  Call(Function function, std::vector<NodePtr> arguments, Expression::Spreads spreads)
      : function_(std::move(function)), arguments_(std::move(arguments)), spreads_(spreads) {}

  Values evaluate(const Batch& batch, const Selection& rows) const override {
    std::vector<Values> columns;
    columns.reserve(arguments_.size());
    for (const NodePtr& argument : arguments_) columns.push_back(argument->evaluate(batch, rows));
    Arguments arguments{std::vector<const Value*>(columns.size())};
    Values results;
    results.reserve(rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      for (std::size_t place = 0; place < columns.size(); ++place) arguments.values[place] = &at(columns[place], index);
      results.push_back(apply(arguments));
    }
    return results;
  }

 private:
  Value apply(const Arguments& arguments) const {
    using enum Expression::Spreads;
    for (const Value* value : arguments.values) {
      if ((is<Fault>(*value) && spreads_ != nothing) || (is<Null>(*value) && spreads_ == faults_and_nulls))
        return *value;
    }
    try {
      return function_(arguments);
    } catch (const UserError& error) {
      return Fault{error.what()};
    }
  }

  Function function_;
  std::vector<NodePtr> arguments_;
  Expression::Spreads spreads_;
};

class Choice final : public Expression::Node {
 public:
  Choice(NodePtr selector, std::vector<NodePtr> branches)
      : selector_(std::move(selector)), branches_(std::move(branches)) {}

  Values evaluate(const Batch& batch, const Selection& rows) const override {
    Values results = selector_->evaluate(batch, rows);
    results.resize(rows.size(), Value(results.front()));
    std::vector<Selection> places(branches_.size());
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      if (const auto* branch = std::get_if<std::int32_t>(&results[index])) places.at(*branch).push_back(index);
    }
    for (std::size_t branch = 0; branch < branches_.size(); ++branch) {
      Selection taking = places[branch];
      if (taking.empty()) continue;
      for (std::uint32_t& place : taking) place = rows[place];
      const Values values = branches_[branch]->evaluate(batch, taking);
      for (std::size_t index = 0; index < taking.size(); ++index) results[places[branch][index]] = at(values, index);
    }
    return results;
  }

 private:
  NodePtr selector_;
  std::vector<NodePtr> branches_;
};

/// The values of one type among those of a batch.
struct Part {
  Column values;
  Selection rows;
};

/// Pushes the value onto the part for its type. `wanted` is the type that it will be converted to.
Part& sort_into(std::map<Type, Part>& parts, const Value& value, Type wanted) {
  const auto push = [&](Type type, auto stored) -> Part& {
    Part& part = parts.contains(type) ? parts.at(type) : parts.emplace(type, Part{Column(type)}).first->second;
    if constexpr (std::is_same_v<decltype(stored), std::string_view>) stored = part.values.keep(stored);
    part.values.push(std::move(stored));
    return part;
  };
  if (const auto* text = std::get_if<std::string>(&value)) return push(Type::string, std::string_view(*text));
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return push(Type::integer, *whole);
  if (const auto* small = std::get_if<std::int32_t>(&value)) return push(Type::integer, std::int64_t{*small});
  if (const auto* number = std::get_if<double>(&value)) return push(Type::number, *number);
  if (const auto* decimal = std::get_if<Decimal>(&value)) return push(Type::big_number, *decimal);
  if (const auto* truth = std::get_if<bool>(&value)) return push(Type::boolean, static_cast<std::uint8_t>(*truth));
  if (const auto* bytes = std::get_if<Bytes>(&value)) return push(Type::binary, std::string_view(bytes->data));
  if (const auto* time = std::get_if<Timestamp>(&value)) {
    return wanted == Type::timestamp ? push(wanted, *time) : push(Type::date, milliseconds_of(*time));
  }
  if (const auto* count = std::get_if<DayCount>(&value)) {
    const bool wants_date = wanted == Type::date || wanted == Type::timestamp;
    return sort_into(parts, wants_date ? Value(as_time(value).moment()) : Value(count->days), wanted);
  }
  if (const auto* fault = std::get_if<Fault>(&value)) throw UserError("{}", fault->message);
  return sort_into(parts, text_of(value), wanted);
}

}  // namespace

Expression Expression::constant(Value value) { return Expression(std::make_shared<Constant>(std::move(value))); }

Expression Expression::field(std::size_t column) { return Expression(std::make_shared<FieldValue>(column)); }

Expression Expression::call(Function function, std::vector<Expression> arguments, Spreads spreads) {
  std::vector<NodePtr> nodes(arguments.size());
  std::ranges::transform(arguments, nodes.begin(), &Expression::node_);
  return Expression(std::make_shared<Call>(std::move(function), std::move(nodes), spreads));
}

Expression Expression::choice(Expression selector, std::vector<Expression> branches) {
  std::vector<NodePtr> nodes(branches.size());
  std::ranges::transform(branches, nodes.begin(), &Expression::node_);
  return Expression(std::make_shared<Choice>(std::move(selector.node_), std::move(nodes)));
}

Values Expression::operator()(const Batch& batch) const {
  // A few rows at a time, so that the values of all parts stay in the processor's cache.
  constexpr std::size_t at_once = 256;
  Values all;
  all.reserve(batch.rows);
  while (all.size() < batch.rows) {
    Selection rows(std::min(at_once, batch.rows - all.size()));
    std::iota(rows.begin(), rows.end(), all.size());
    Values some = node_->evaluate(batch, rows);
    some.resize(rows.size(), Value(some.front()));
    std::ranges::move(some, std::back_inserter(all));
  }
  return all;
}

ResultColumn::ResultColumn(const Field& field, const ValueOptions& options) : name_(field.name), type_(field.type) {
  if (type_ == Type::none) throw UserError("no type is given for the field '{}'", name_);
  for (int type = 0; type <= static_cast<int>(Type::timestamp); ++type) {
    from_.emplace_back(options.new_field(name_, static_cast<Type>(type)), options.new_field(name_, type_), options);
  }
}

ColumnPtr ResultColumn::operator()(Values values, std::vector<RowError>& errors) const {
  std::map<Type, Part> parts;
  for (std::uint32_t row = 0; row < values.size(); ++row) {
    try {
      if (!is<Null>(values[row])) sort_into(parts, values[row], type_).rows.push_back(row);
    } catch (const UserError& error) {
      errors.push_back({row, name_, error.what()});
    }
  }
  ColumnPtr column = share(Column::of_nulls(type_, values.size()));
  for (auto& [type, part] : parts) {
    const std::size_t earlier_errors = errors.size();
    const ColumnPtr converted = from_[static_cast<std::size_t>(type)](share(std::move(part.values)), errors);
    for (RowError& error : std::span(errors).subspan(earlier_errors)) error.row = part.rows[error.row];
    if (part.rows.size() == values.size()) return converted;
    Selection places(values.size(), no_row);
    for (std::uint32_t index = 0; index < part.rows.size(); ++index) places[part.rows[index]] = index;
    column = overlaid(column, *converted, places);
  }
  return column;
}

}  // namespace samovar::engine::expressions
