#include <algorithm>
#include <cmath>

#include "engine/runtime/variables.h"
#include "engine/steps/transform/calculator/function.h"
#include "engine/value/masks/digits.h"
#include "meta/text.h"

namespace samovar::engine::calculator {
namespace {

Decimal rounded(const Decimal& value, std::int64_t places, Rounding rounding) {
  // One past the limit is enough for Decimal to refuse.
  constexpr std::int64_t furthest = Decimal::max_digits + 1;
  return value.rescaled(static_cast<int>(std::clamp(places, -furthest, furthest)), rounding);
}

std::int64_t rounded(std::int64_t value, std::int64_t places, Rounding rounding) {
  if (places >= 0) return value;
  const auto whole = rounded(Decimal(value), places, rounding).to_int64();
  if (!whole) throw UserError("the result is out of range for an Integer");
  return *whole;
}

/// Rounds the decimal digits that the Number stands for, so 2.675 is a half although its binary value is below.
double rounded(double value, std::int64_t places, Rounding rounding) {
  if (places >= 0 && places <= 15 && rounding >= Rounding::half_up) {
    // Far from a half, the binary value and the digits agree.
    const auto unit = static_cast<double>(power_of_ten[places]);
    const double nearest = std::nearbyint(value * unit);
    if (std::abs(nearest) < 1e12 && std::abs(value * unit - nearest) < 0.499) return nearest == 0 ? 0 : nearest / unit;
  }
  const auto digits = Decimal::from_double(value);
  if (!digits) return value;
  return (places >= digits->scale() ? *digits : rounded(*digits, places, rounding)).to_double();
}

/// The codes of Java's BigDecimal, and Kettle's -1.
Rounding rounding_coded(std::int64_t code) {
  static constexpr std::array roundings{Rounding::half_ceiling, Rounding::up,       Rounding::down,
                                        Rounding::ceiling,      Rounding::floor,    Rounding::half_up,
                                        Rounding::half_down,    Rounding::half_even};
  if (code < -1 || code > 6) throw UserError("a rounding mode is a number from -1 to 6");
  return roundings[code + 1];
}

/// A kernel in the type of A, whose `Integers` further operands follow it.
template <Type... Integers, typename Compute>
Kernel in_type_of_a(const Call& call, Compute compute) {
  switch (const Type type = call.operands[0].type) {
    case Type::integer: return each_row<Type::integer, Type::integer, Integers...>(compute);
    case Type::number: return each_row<Type::number, Type::number, Integers...>(compute);
    case Type::big_number: return each_row<Type::big_number, Type::big_number, Integers...>(compute);
    default: throw UserError("this function takes a number, not a {}", name_of(type));
  }
}

Kernel to_whole(const Call& call, Rounding rounding) {
  return in_type_of_a(call, [rounding](const auto& value) { return rounded(value, 0, rounding); });
}

Kernel to_places(const Call& call, Rounding rounding) {
  return in_type_of_a<Type::integer>(
      call, [rounding](const auto& value, std::int64_t places) { return rounded(value, places, rounding); });
}

Kernel compile_round_to_places(const Call& call) {
  const std::string mode = call.context.variables().get("ROUND_2_MODE").value_or("");
  return to_places(
      call, meta::equal_ignoring_ascii_case(mode, "ROUND_HALF_EVEN") ? Rounding::half_even : Rounding::half_ceiling);
}

Kernel compile_custom(const Call& call) {
  return in_type_of_a<Type::integer>(
      call, [](const auto& value, std::int64_t code) { return rounded(value, 0, rounding_coded(code)); });
}

Kernel compile_custom_to_places(const Call& call) {
  return in_type_of_a<Type::integer, Type::integer>(call,
                                                    [](const auto& value, std::int64_t places, std::int64_t code) {
                                                      return rounded(value, places, rounding_coded(code));
                                                    });
}

Kernel compile_ceiling(const Call& call) {
  if (call.operands[0].type != Type::number) return to_whole(call, Rounding::ceiling);
  return each_row<Type::number, Type::number>([](double value) { return std::ceil(value); });
}

Kernel compile_floor(const Call& call) {
  if (call.operands[0].type != Type::number) return to_whole(call, Rounding::floor);
  return each_row<Type::number, Type::number>([](double value) { return std::floor(value); });
}

constexpr auto functions = std::to_array<Function>({
    {"ROUND_1", 1, Type::integer, [](const Call& call) { return to_whole(call, Rounding::half_ceiling); }},
    {"ROUND_2", 2, Type::number, compile_round_to_places},
    {"ROUND_STD_1", 1, Type::integer, [](const Call& call) { return to_whole(call, Rounding::half_up); }},
    {"ROUND_STD_2", 2, Type::number, [](const Call& call) { return to_places(call, Rounding::half_up); }},
    {"ROUND_CUSTOM_1", 2, Type::number, compile_custom},
    {"ROUND_CUSTOM_2", 3, Type::number, compile_custom_to_places},
    {"CEIL", 1, Type::integer, compile_ceiling},
    {"FLOOR", 1, Type::integer, compile_floor},
});

}  // namespace

std::span<const Function> rounding_functions() { return functions; }

}  // namespace samovar::engine::calculator
