#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "engine/expressions/value.h"
#include "engine/value/conversion.h"

namespace samovar::engine::expressions {

/// The values of a function's arguments in one row.
struct Arguments {
  std::size_t size() const { return values.size(); }
  const Value& operator[](std::size_t index) const { return *values[index]; }
  template <typename Kind>
  const Kind& get(std::size_t index) const {
    return std::get<Kind>(*values[index]);
  }

  std::vector<const Value*> values;
};

/// To throw a UserError is to give a Fault. Called from several threads at once.
using Function = std::function<Value(const Arguments&)>;

/// A formula or Java expression that is bound to its fields. Each part is worked out for all rows before the next.
/// Immutable, cheap to copy and thread-safe.
class Expression {
 public:
  /// Which arguments become the result without the function being called.
  enum class Spreads { nothing, faults, faults_and_nulls };

  static Expression constant(Value value);
  static Expression field(std::size_t column);
  static Expression call(Function function, std::vector<Expression> arguments, Spreads spreads);
  /// Works a branch out only for the rows for which `selector` gives its index, as a `std::int32_t`. Anything else
  /// that it gives is the result.
  static Expression choice(Expression selector, std::vector<Expression> branches);

  /// One value for each row.
  std::vector<Value> operator()(const Batch& batch) const;

  class Node;

 private:
  explicit Expression(std::shared_ptr<const Node> node) : node_(std::move(node)) {}

  std::shared_ptr<const Node> node_;
};

/// Makes a field's column from values of any kind.
class ResultColumn {
 public:
  ResultColumn(const Field& field, const ValueOptions& options);

  /// A fault, or a value that does not convert, is null and adds to `errors`.
  ColumnPtr operator()(std::vector<Value> values, std::vector<RowError>& errors) const;

 private:
  std::string name_;
  Type type_;
  std::vector<Converter> from_;  ///< By type.
};

}  // namespace samovar::engine::expressions
