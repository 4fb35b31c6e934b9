#pragma once

#include <set>
#include <span>

#include "engine/expressions/expression.h"
#include "engine/expressions/syntax.h"

/// The spreadsheet language of the Formula step. Types are found as it runs, and a null is its "not available".
namespace samovar::engine::expressions {

/// Throws UserError, or MissingField.
Expression bind_formula(const Syntax& formula, const Layout& layout);

/// The functions that it calls and Samovar lacks.
void find_unknown_functions(const Syntax& formula, std::set<std::string>& unknown);

struct FormulaFunction {
  static constexpr std::size_t any = 1000;

  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Value (*apply)(const Arguments&);
  Expression::Spreads spreads = Expression::Spreads::faults_and_nulls;
};

/// All but those that pass over some of their arguments, such as IF.
std::span<const FormulaFunction> formula_functions();

/// What a value means where another kind is wanted. These throw UserError if it means nothing.
Decimal as_number(const Value& value);
std::int32_t as_count(const Value& value);
bool as_truth(const Value& value);
LocalTime as_time(const Value& value);

std::optional<Decimal> try_as_number(const Value& value);
std::weak_ordering compare(const Value& left, const Value& right);
/// To 40 decimals.
Decimal quotient(const Decimal& dividend, const Decimal& divisor);
/// Throws UserError for an infinity or a NaN.
Decimal exactly(double number);

}  // namespace samovar::engine::expressions
