#include <algorithm>
#include <cmath>

#include "engine/steps/transform/calculator/function.h"
#include "engine/value/casts.h"

namespace samovar::engine::calculator {
namespace {

constexpr int quotient_digits = 16;

[[noreturn]] void refuse_integer() { throw UserError("the result is out of range for an Integer"); }

std::int64_t integer_or_refuse(std::optional<std::int64_t> value) {
  if (!value) refuse_integer();
  return *value;
}

double square_root(double value) {
  if (value < 0) throw UserError("a negative number has no square root");
  return std::sqrt(value);
}

// The ways to calculate. Each takes operands of one type, and gives a type.

struct Integers {
  using Value = std::int64_t;
  static constexpr Type takes = Type::integer;
  static constexpr Type gives = Type::integer;

  static Value add(Value a, Value b) {
    if (__builtin_add_overflow(a, b, &a)) refuse_integer();
    return a;
  }
  static Value subtract(Value a, Value b) {
    if (__builtin_sub_overflow(a, b, &a)) refuse_integer();
    return a;
  }
  static Value multiply(Value a, Value b) {
    if (__builtin_mul_overflow(a, b, &a)) refuse_integer();
    return a;
  }
  static Value divide(Value a, Value b) {
    if (b == 0) throw UserError("division by zero");
    return b == -1 ? subtract(0, a) : a / b;
  }
  static Value remainder(Value a, Value b) { return b == -1 ? 0 : a - divide(a, b) * b; }
  static Value absolute(Value a) { return a < 0 ? subtract(0, a) : a; }
  static double to_double(Value a) { return static_cast<double>(a); }
  static Value root(double square) { return integer_or_refuse(nearest_integer(square_root(square))); }
  static Value finish(Value a) { return a; }
};

struct Numbers {
  using Value = double;
  static constexpr Type takes = Type::number;
  static constexpr Type gives = Type::number;

  static Value add(Value a, Value b) { return a + b; }
  static Value subtract(Value a, Value b) { return a - b; }
  static Value multiply(Value a, Value b) { return a * b; }
  static Value divide(Value a, Value b) { return a / b; }
  static Value remainder(Value a, Value b) { return std::fmod(a, b); }
  static Value absolute(Value a) { return std::abs(a); }
  static double to_double(Value a) { return a; }
  static Value root(double square) { return std::sqrt(square); }
  static Value finish(Value a) { return a; }
};

struct BigNumbers {
  using Value = Decimal;
  static constexpr Type takes = Type::big_number;
  static constexpr Type gives = Type::big_number;

  static Value add(const Value& a, const Value& b) { return a + b; }
  static Value subtract(const Value& a, const Value& b) { return a - b; }
  static Value multiply(const Value& a, const Value& b) { return a * b; }
  static Value divide(const Value& a, const Value& b) { return engine::divide(a, b, quotient_digits); }
  static Value remainder(const Value& a, const Value& b) { return a % b; }
  static Value absolute(const Value& a) { return a.abs(); }
  static double to_double(const Value& a) { return a.to_double(); }
  static Value root(double square) {
    const auto value = Decimal::from_double(square_root(square));
    if (!value) throw UserError("the number is too large for a square root");
    return *value;
  }
  static Value finish(Value a) { return a; }
};

/// For an Integer with operands that have fractions: these count, and only the result is rounded.
struct RoundedBigNumbers : BigNumbers {
  static constexpr Type gives = Type::integer;

  static Value divide(const Value& a, const Value& b) {
    constexpr int more_than_an_integer_has = 20;
    return engine::divide(a - a % b, b, more_than_an_integer_has);
  }
  static std::int64_t finish(const Value& a) {
    return integer_or_refuse(a.rescaled(0, Rounding::half_ceiling).to_int64());
  }
};

// The formulas, each for any way `W` to calculate.

constexpr auto add = []<typename W>(W, const auto& a, const auto& b) { return W::add(a, b); };
constexpr auto add_three = []<typename W>(W, const auto& a, const auto& b, const auto& c) {
  return W::add(W::add(a, b), c);
};
constexpr auto subtract = []<typename W>(W, const auto& a, const auto& b) { return W::subtract(a, b); };
constexpr auto multiply = []<typename W>(W, const auto& a, const auto& b) { return W::multiply(a, b); };
constexpr auto quotient = []<typename W>(W, const auto& a, const auto& b) { return W::divide(a, b); };
constexpr auto remainder = []<typename W>(W, const auto& a, const auto& b) { return W::remainder(a, b); };
constexpr auto absolute = []<typename W>(W, const auto& a) { return W::absolute(a); };
constexpr auto square = []<typename W>(W, const auto& a) { return W::multiply(a, a); };
constexpr auto root = []<typename W>(W, const auto& a) { return W::root(W::to_double(a)); };
constexpr auto percentage = []<typename W>(W, const auto& a, const auto& b) {
  return W::divide(W::multiply(typename W::Value(100), a), b);
};
constexpr auto less_per_cent = []<typename W>(W, const auto& a, const auto& b) {
  return W::subtract(a, W::divide(W::multiply(a, b), typename W::Value(100)));
};
constexpr auto plus_per_cent = []<typename W>(W, const auto& a, const auto& b) {
  return W::add(a, W::divide(W::multiply(a, b), typename W::Value(100)));
};
constexpr auto add_product = []<typename W>(W, const auto& a, const auto& b, const auto& c) {
  return W::add(a, W::multiply(b, c));
};
constexpr auto hypotenuse = []<typename W>(W, const auto& a, const auto& b) {
  return W::root(W::to_double(a) * W::to_double(a) + W::to_double(b) * W::to_double(b));
};

template <typename Way, int Operands, typename Formula>
Kernel kernel_of(Formula formula) {
  constexpr Type takes = Way::takes;
  const auto compute = [formula](const auto&... values) { return Way::finish(formula(Way{}, values...)); };
  if constexpr (Operands == 1) {
    return each_row<Way::gives, takes>(compute);
  } else if constexpr (Operands == 2) {
    return each_row<Way::gives, takes, takes>(compute);
  } else {
    return each_row<Way::gives, takes, takes, takes>(compute);
  }
}

template <int Operands, typename Formula>
Kernel in_type(Type type, Formula formula) {
  if (type == Type::integer) return kernel_of<Integers, Operands>(formula);
  if (type == Type::big_number) return kernel_of<BigNumbers, Operands>(formula);
  if (type == Type::number) return kernel_of<Numbers, Operands>(formula);
  throw UserError("this function takes numbers, not a {}", name_of(type));
}

/// Calculates in the type of A, unless that would round the fraction off another operand.
template <int Operands, const auto& Formula>
Kernel numeric(const Call& call) {
  const Type type = call.operands[0].type;
  const auto has = [&](Type wanted) { return std::ranges::count(call.operands, wanted, &Field::type) > 0; };
  if constexpr (Operands > 1) {
    if (type == Type::integer && (has(Type::number) || has(Type::big_number))) {
      if (call.result.type == Type::number && !has(Type::big_number)) return kernel_of<Numbers, Operands>(Formula);
      if (call.result.type == Type::number || call.result.type == Type::big_number) {
        return kernel_of<BigNumbers, Operands>(Formula);
      }
      return kernel_of<RoundedBigNumbers, Operands>(Formula);
    }
  }
  return in_type<Operands>(type, Formula);
}

using Text = std::string_view;

// Strings are joined, and Booleans give whether any is true.

Kernel compile_add(const Call& call) {
  constexpr Type text = Type::string;
  constexpr Type flag = Type::boolean;
  const bool has_c = call.operands.size() == 3;
  if (call.operands[0].type == text) {
    return has_c ? each_row<text, text, text, text>(
                       [](Text a, Text b, Text c, std::string& out) { out.append(a).append(b).append(c); })
                 : each_row<text, text, text>([](Text a, Text b, std::string& out) { out.append(a).append(b); });
  }
  if (call.operands[0].type == flag) {
    const auto any = [](auto... flags) { return (flags | ...); };
    return has_c ? each_row<flag, flag, flag, flag>(any) : each_row<flag, flag, flag>(any);
  }
  return has_c ? numeric<3, add_three>(call) : numeric<2, add>(call);
}

/// What is not a number is taken as an Integer, so that two dates give the milliseconds between them.
Kernel compile_subtract(const Call& call) {
  return is_numeric(call.operands[0].type) ? numeric<2, subtract>(call) : kernel_of<Integers, 2>(subtract);
}

void repeat(Text text, std::int64_t times, std::string& out) {
  constexpr std::int64_t longest = std::int64_t{64} << 20;
  if (text.empty()) return;
  if (times > longest / std::ssize(text)) throw UserError("the repeated text would be longer than 64 MiB");
  for (; times > 0; --times) out += text;
}

/// A String and a number give the String so many times.
Kernel compile_multiply(const Call& call) {
  const Type a = call.operands[0].type;
  const Type b = call.operands[1].type;
  if (a == Type::string && is_numeric(b)) return each_row<Type::string, Type::string, Type::integer>(&repeat);
  if (b != Type::string || !is_numeric(a)) return numeric<2, multiply>(call);
  return each_row<Type::string, Type::integer, Type::string>(
      [](std::int64_t times, Text text, std::string& out) { repeat(text, times, out); });
}

constexpr auto functions = std::to_array<Function>({
    {"ADD", 2, Type::number, compile_add},
    {"ADD3", 3, Type::number, compile_add},
    {"SUBTRACT", 2, Type::number, compile_subtract},
    {"MULTIPLY", 2, Type::number, compile_multiply},
    {"DIVIDE", 2, Type::number, numeric<2, quotient>},
    {"REMAINDER", 2, Type::number, [](const Call& call) { return in_type<2>(call.result.type, remainder); }},
    {"ABS", 1, Type::integer, numeric<1, absolute>},
    {"SQUARE", 1, Type::number, numeric<1, square>},
    {"SQUARE_ROOT", 1, Type::number, numeric<1, root>},
    {"PERCENT_1", 2, Type::number, numeric<2, percentage>},
    {"PERCENT_2", 2, Type::number, numeric<2, less_per_cent>},
    {"PERCENT_3", 2, Type::number, numeric<2, plus_per_cent>},
    {"COMBINATION_1", 3, Type::number, numeric<3, add_product>},
    {"COMBINATION_2", 2, Type::number, numeric<2, hypotenuse>},
});

}  // namespace

std::span<const Function> arithmetic_functions() { return functions; }

}  // namespace samovar::engine::calculator
