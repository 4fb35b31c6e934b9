#pragma once

#include <cmath>
#include <limits>
#include <set>
#include <span>

#include "engine/expressions/expression.h"
#include "engine/expressions/syntax.h"

/// Java's expressions, typed before they run. A boxed type and its primitive are one here, and may be null.
namespace samovar::engine::expressions {

/// Throws UserError, or MissingField.
Expression bind_java(const Syntax& expression, const Layout& layout);

/// The classes and methods that it names and Samovar lacks, as far as that shows without the fields' types.
void find_unknown_java(const Syntax& expression, std::set<std::string>& unknown);

struct JavaMethod {
  /// `String.charAt(int) char`, whose first argument is the object; `Math::abs(int) int` for a static method;
  /// `Math::PI double` for a constant; `Date::new() Date` for a constructor. Only an `Object` argument can be null.
  std::string_view signature;
  Value (*apply)(const Arguments&);
};

/// Of the methods with one name, the first that fits is taken.
std::span<const JavaMethod> java_methods();

/// Java's cast between `char32_t`, `std::int32_t`, `std::int64_t` and `double`.
template <typename Number>
Number java_cast(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) {
    using Limits = std::numeric_limits<Number>;
    if constexpr (std::is_floating_point_v<Number>) return *number;
    if (*number >= static_cast<double>(Limits::max())) return Limits::max();
    if (*number <= static_cast<double>(Limits::min())) return Limits::min();
    return std::isnan(*number) ? 0 : static_cast<Number>(*number);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return static_cast<Number>(*whole);
  if (const auto* small = std::get_if<std::int32_t>(&value)) return static_cast<Number>(*small);
  if (const auto* letter = std::get_if<char32_t>(&value)) return static_cast<Number>(*letter);
  throw UserError("a null is used as a number");
}

/// For two values of one kind.
bool java_equals(const Value& left, const Value& right);

}  // namespace samovar::engine::expressions
