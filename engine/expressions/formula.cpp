#include "engine/expressions/formula.h"

#include <algorithm>
#include <cmath>

#include "engine/value/ordering.h"
#include "meta/text.h"

namespace samovar::engine::expressions {
namespace {

using Spreads = Expression::Spreads;

/// Dates count as days since 1 January 1900.
constexpr std::int64_t first_day = day_of(1900, 1, 1);
constexpr std::int64_t milliseconds_per_day = seconds_per_day * 1000;

Decimal days_of(LocalTime time) {
  return Decimal(time.day - first_day) + quotient(Decimal(time.millisecond), Decimal(milliseconds_per_day));
}

std::optional<Decimal> read_number(std::string_view text) {
  std::string digits(meta::trimmed(text));
  if (digits.empty()) return Decimal();
  // Only commas between thousands: in "1,5" one is somebody's decimal sign.
  for (std::size_t end = std::min(digits.find_first_of(".%"), digits.size()); end > 4 && digits[end - 4] == ',';) {
    digits.erase(end -= 4, 1);
  }
  const bool is_percentage = digits.ends_with('%');
  if (is_percentage) digits.pop_back();
  const std::optional<Decimal> number = Decimal::parse(digits);
  return number && is_percentage ? *number * Decimal(1, 2) : number;
}

std::optional<LocalTime> read_time(std::string_view text) {
  for (const char* mask :
       {"yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss", "yyyy-MM-dd", "MM/dd/yy HH:mm:ss", "MM/dd/yy"}) {
    if (const auto time = parse_date(text, mask, false)) return LocalTime::of(*time);
  }
  const auto time_of_day = parse_date(text, "HH:mm:ss", false);
  return time_of_day ? std::optional(LocalTime{first_day, LocalTime::of(*time_of_day).millisecond}) : std::nullopt;
}

bool is_dated(const Value& value) { return is<Timestamp>(value) || is<DayCount>(value); }

Value operate(char sign, const Value& left, const Value& right) {
  const Decimal one = as_number(left);
  const Decimal other = as_number(right);
  switch (sign) {
    case '+': return is_dated(left) || is_dated(right) ? Value(DayCount{one + other}) : Value(one + other);
    case '-': return is_dated(left) && !is_dated(right) ? Value(DayCount{one - other}) : Value(one - other);
    case '*': return one * other;
    case '/': return other.sign() == 0 ? Value(Fault{"division by zero"}) : Value(quotient(one, other));
    default: return exactly(std::pow(one.to_double(), other.to_double()));
  }
}

Function operation(const std::string& sign, bool is_unary) {
  if (sign == "%") return [](const Arguments& in) { return quotient(as_number(in[0]), Decimal(100)); };
  if (is_unary)
    return [negates = sign == "-"](const Arguments& in) { return negates ? -as_number(in[0]) : as_number(in[0]); };
  if (sign == "&") return [](const Arguments& in) { return text_of(in[0]) + text_of(in[1]); };
  if (sign.find_first_of("<=>") == std::string::npos) {
    return [sign = sign[0]](const Arguments& in) { return operate(sign, in[0], in[1]); };
  }
  const auto has = [&](char letter) { return sign.find(letter) != std::string::npos; };
  return [less = has('<'), equal = has('='), greater = has('>')](const Arguments& in) {
    const std::weak_ordering order = compare(in[0], in[1]);
    return std::is_lt(order) ? less : std::is_gt(order) ? greater : equal;
  };
}

/// Branch 0 if it is true, else branch 1.
Expression branch_on(Expression test, Expression if_true, Expression if_false) {
  const auto select = [](const Arguments& in) { return as_truth(in[0]) ? 0 : 1; };
  return Expression::choice(Expression::call(select, {std::move(test)}, Spreads::faults_and_nulls),
                            {std::move(if_true), std::move(if_false)});
}

/// AND stops at the first that is false, and OR at the first that is true.
Expression until(bool decisive, std::span<const Expression> tests) {
  if (tests.size() == 1) return branch_on(tests[0], Expression::constant(true), Expression::constant(false));
  // By halves, so that a long list is no deep tree.
  const Expression first = until(decisive, tests.first(tests.size() / 2));
  const Expression rest = until(decisive, tests.subspan(tests.size() / 2));
  const Expression decided = Expression::constant(decisive);
  return decisive ? branch_on(first, decided, rest) : branch_on(first, rest, decided);
}

Expression choose(std::vector<Expression> arguments) {
  const auto select = [last = std::ssize(arguments) - 1](const Arguments& in) {
    const std::int32_t number = as_count(in[0]);
    if (number < 1 || number > last) throw UserError("CHOOSE has no value number {}", number);
    return number - 1;
  };
  return Expression::choice(Expression::call(select, {arguments.front()}, Spreads::faults_and_nulls),
                            {arguments.begin() + 1, arguments.end()});
}

const FormulaFunction* find_function(std::string_view name) {
  static constexpr auto branching = std::to_array<FormulaFunction>({{"IF", 2, 3},
                                                                    {"AND", 1, FormulaFunction::any},
                                                                    {"OR", 1, FormulaFunction::any},
                                                                    {"CHOOSE", 2, FormulaFunction::any}});
  for (const auto functions : {std::span<const FormulaFunction>(branching), formula_functions()}) {
    const auto found = std::ranges::find(functions, name, &FormulaFunction::name);
    if (found != functions.end()) return &*found;
  }
  return nullptr;
}

Expression bind_part(const Syntax& syntax, const Layout& layout) {
  if (syntax.kind == Syntax::Kind::literal) return Expression::constant(syntax.value);
  if (syntax.kind == Syntax::Kind::name) return Expression::field(layout.require(syntax.text));
  std::vector<Expression> parts;
  parts.reserve(syntax.parts.size());
  for (const Syntax& part : syntax.parts) parts.push_back(bind_part(part, layout));
  const std::string& name = syntax.text;
  if (syntax.kind == Syntax::Kind::operation) {
    return Expression::call(operation(name, parts.size() == 1), parts, Spreads::faults_and_nulls);
  }

  const FormulaFunction* function = find_function(name);
  if (function == nullptr) throw UserError("the function {} is not supported", name);
  if (parts.size() < function->least_arguments || parts.size() > function->most_arguments) {
    const bool has_few = parts.size() < function->least_arguments;
    throw UserError("{} takes at {} {} arguments, not {}", name, has_few ? "least" : "most",
                    has_few ? function->least_arguments : function->most_arguments, parts.size());
  }
  if (name == "IF") return branch_on(parts[0], parts[1], parts.size() > 2 ? parts[2] : Expression::constant(false));
  if (name == "AND" || name == "OR") return until(name == "OR", parts);
  if (name == "CHOOSE") return choose(std::move(parts));
  return Expression::call(function->apply, std::move(parts), function->spreads);
}

}  // namespace

Expression bind_formula(const Syntax& formula, const Layout& layout) {
  // Dropping the last decimals of a quotient is what makes 1 / 3 * 3 come to 1.
  const auto settle = [](const Arguments& in) {
    constexpr int kept = 34;
    const auto* number = std::get_if<Decimal>(&in[0]);
    return number != nullptr && number->scale() > kept ? number->rescaled(kept, Rounding::half_up) : in[0];
  };
  return Expression::call(settle, {bind_part(formula, layout)}, Spreads::faults);
}

void find_unknown_functions(const Syntax& formula, std::set<std::string>& unknown) {
  if (formula.kind == Syntax::Kind::call && find_function(formula.text) == nullptr) unknown.insert(formula.text);
  for (const Syntax& part : formula.parts) find_unknown_functions(part, unknown);
}

std::optional<Decimal> try_as_number(const Value& value) {
  if (const auto* decimal = std::get_if<Decimal>(&value)) return *decimal;
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return Decimal(*whole);
  if (const auto* number = std::get_if<double>(&value)) return exactly(*number);
  if (const auto* truth = std::get_if<bool>(&value)) return Decimal(*truth ? 1 : 0);
  if (const auto* count = std::get_if<DayCount>(&value)) return count->days;
  if (const auto* time = std::get_if<Timestamp>(&value)) return days_of(LocalTime::of(*time));
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::nullopt;
  if (auto number = read_number(*text)) return number;
  const std::optional<LocalTime> time = read_time(*text);
  return time ? std::optional(days_of(*time)) : std::nullopt;
}

Decimal as_number(const Value& value) {
  std::optional<Decimal> number = try_as_number(value);
  if (!number) throw UserError("'{}' is not a number", text_of(value));
  return *std::move(number);
}

std::int32_t as_count(const Value& value) {
  const std::optional<std::int64_t> whole = as_number(value).to_int64();
  if (!whole || !std::in_range<std::int32_t>(*whole)) throw UserError("{} is too large", text_of(value));
  return static_cast<std::int32_t>(*whole);
}

bool as_truth(const Value& value) {
  if (const auto* truth = std::get_if<bool>(&value)) return *truth;
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return as_number(value).sign() != 0;
  if (meta::equal_ignoring_ascii_case(*text, "true")) return true;
  if (meta::equal_ignoring_ascii_case(*text, "false")) return false;
  throw UserError("'{}' is neither true nor false", *text);
}

LocalTime as_time(const Value& value) {
  if (const auto* time = std::get_if<Timestamp>(&value)) return LocalTime::of(*time);
  const std::optional<Decimal> days = try_as_number(value);
  constexpr std::int64_t most_days = 100'000'000;
  if (!days || days->abs() > Decimal(most_days)) throw UserError("'{}' is not a date", text_of(value));
  const std::int64_t count = *(*days * Decimal(milliseconds_per_day)).rescaled(0, Rounding::half_up).to_int64();
  return {first_day + floor_divide(count, milliseconds_per_day), floor_modulo(count, milliseconds_per_day)};
}

std::weak_ordering compare(const Value& left, const Value& right) {
  if (is<Timestamp>(left) && is<Timestamp>(right)) return std::get<Timestamp>(left) <=> std::get<Timestamp>(right);
  if (!is<std::string>(left) || !is<std::string>(right)) {
    const std::optional<Decimal> one = try_as_number(left);
    const std::optional<Decimal> other = try_as_number(right);
    const bool is_empty =
        (is<std::string>(left) ? text_of(left).empty() : is<std::string>(right) && text_of(right).empty());
    if (one && other && !is_empty) return *one <=> *other;
  }
  static const ValueOrder by_units({.type = Type::string});
  return by_units(std::string_view(text_of(left)), std::string_view(text_of(right)));
}

Decimal quotient(const Decimal& dividend, const Decimal& divisor) {
  constexpr int decimals = 40;
  const Decimal long_quotient = divide(dividend, divisor, 2 * decimals);
  return long_quotient.scale() > decimals ? long_quotient.rescaled(decimals, Rounding::half_up) : long_quotient;
}

Decimal exactly(double number) {
  const std::optional<Decimal> shortest = Decimal::from_double(number);
  if (!shortest) throw UserError("the result is not a finite number");
  // Java writes 2.0, and its decimal shows in text that is made from a result.
  constexpr double first_with_exponent = 1e7;
  return shortest->scale() < 1 && std::abs(number) < first_with_exponent ? shortest->rescaled(1, Rounding::down)
                                                                         : *shortest;
}

}  // namespace samovar::engine::expressions
