#include "engine/value/casts.h"

#include <cmath>
#include <type_traits>

#include "engine/value/calendar.h"

namespace samovar::engine {
namespace {

constexpr std::int64_t nanoseconds_per_second = 1'000'000'000;

std::optional<std::int64_t> whole_part(double value) {
  if (!(value >= -0x1p63 && value < 0x1p63)) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

// Each of these takes a value as a column stores it. Dates count milliseconds.

struct ToInteger {
  std::optional<std::int64_t> operator()(std::integral auto value) const { return value; }
  std::optional<std::int64_t> operator()(double value) const { return nearest_integer(value); }
  std::optional<std::int64_t> operator()(const Decimal& value) const { return value.to_int64(); }
  std::optional<std::int64_t> operator()(Timestamp value) const { return milliseconds_of(value); }
};

struct ToDate : ToInteger {
  using ToInteger::operator();
  std::optional<std::int64_t> operator()(double value) const { return whole_part(value); }
};

struct ToNumber {
  std::optional<double> operator()(std::convertible_to<double> auto value) const { return static_cast<double>(value); }
  std::optional<double> operator()(Timestamp value) const { return static_cast<double>(milliseconds_of(value)); }
  std::optional<double> operator()(const Decimal& value) const {
    const double nearest = value.to_double();
    return std::isinf(nearest) ? std::nullopt : std::optional(nearest);
  }
};

struct ToBigNumber {
  std::optional<Decimal> operator()(std::integral auto value) const { return Decimal(value); }
  std::optional<Decimal> operator()(double value) const { return Decimal::from_double(value); }
  std::optional<Decimal> operator()(Timestamp value) const {
    return Decimal(value.seconds) * Decimal(nanoseconds_per_second) + Decimal(value.nanoseconds);
  }
};

struct ToBoolean {
  template <typename Value>
  std::optional<std::uint8_t> operator()(const Value& value) const {
    return static_cast<std::uint8_t>(value != Value{});
  }
};

/// As in Kettle, a number that becomes a Timestamp counts nanoseconds.
struct ToTimestamp {
  bool from_date = false;

  template <typename Value>
  std::optional<Timestamp> operator()(const Value& value) const {
    const auto count = ToDate{}(value);
    if (!count) return std::nullopt;
    if (from_date) return timestamp_of(*count);
    return Timestamp{floor_divide(*count, nanoseconds_per_second),
                     static_cast<std::int32_t>(floor_modulo(*count, nanoseconds_per_second))};
  }
};

bool can_cast(Type from, Type to) {
  const auto is_time = [](Type type) { return type == Type::date || type == Type::timestamp; };
  const auto is_plain = [&](Type type) { return is_numeric(type) || is_time(type) || type == Type::boolean; };
  return is_plain(from) && is_plain(to) && !(is_time(from) && to == Type::boolean) &&
         !(from == Type::boolean && is_time(to));
}

Column refuse_all(const Column& source, Type type, Failures& failures) {
  for (std::size_t row = 0; row < source.size(); ++row) {
    if (!source.is_null(row)) failures.push_back({row, Outcome::impossible});
  }
  return Column::of_nulls(type, source.size());
}

template <typename To, typename Convert>
Column cast_with(const Convert& convert, const Column& source, Type type, Failures& failures) {
  return source.visit([&]<typename From>(std::span<const From> /*values*/) {
    if constexpr (!std::is_same_v<From, std::string_view> && std::is_invocable_v<Convert, From>) {
      return map_values<From, To>(source, type, failures, [&](const From& value, To& result) {
        std::optional<To> converted = convert(value);
        if (!converted) return Outcome::out_of_range;
        result = *std::move(converted);
        return Outcome::done;
      });
    } else {
      return refuse_all(source, type, failures);
    }
  });
}

}  // namespace

std::optional<std::int64_t> nearest_integer(double value) {
  const double below = std::floor(value);
  return whole_part(value - below >= 0.5 ? below + 1 : below);
}

Column cast(const Column& source, Type type, Failures& failures) {
  if (!can_cast(source.type(), type)) return refuse_all(source, type, failures);
  switch (type) {
    case Type::integer: return cast_with<std::int64_t>(ToInteger{}, source, type, failures);
    case Type::date: return cast_with<std::int64_t>(ToDate{}, source, type, failures);
    case Type::number: return cast_with<double>(ToNumber{}, source, type, failures);
    case Type::big_number: return cast_with<Decimal>(ToBigNumber{}, source, type, failures);
    case Type::boolean: return cast_with<std::uint8_t>(ToBoolean{}, source, type, failures);
    default: return cast_with<Timestamp>(ToTimestamp{source.type() == Type::date}, source, type, failures);
  }
}

}  // namespace samovar::engine
