#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

#include "meta/settings.h"

namespace samovar::engine {

/// Kettle's value types, with how a column stores each.
enum class Type : std::uint8_t {
  none,        ///< Not stated: a column of it holds only nulls, stored as a String's.
  number,      ///< double
  string,      ///< std::string_view, always UTF-8
  date,        ///< std::int64_t, milliseconds since 1970 in UTC
  boolean,     ///< std::uint8_t, 0 or 1
  integer,     ///< std::int64_t
  big_number,  ///< Decimal
  binary,      ///< std::string_view
  timestamp,   ///< Timestamp
};

struct Timestamp {
  std::int64_t seconds = 0;  ///< Since 1970 in UTC, rounded down.
  std::int32_t nanoseconds = 0;

  friend constexpr std::strong_ordering operator<=>(const Timestamp&, const Timestamp&) = default;
};

inline constexpr auto type_choices = std::to_array<meta::Choice<Type>>({
    {"None", Type::none},
    {"Number", Type::number},
    {"String", Type::string},
    {"Date", Type::date},
    {"Boolean", Type::boolean},
    {"Integer", Type::integer},
    {"BigNumber", Type::big_number},
    {"Binary", Type::binary},
    {"Timestamp", Type::timestamp},
    {"-", Type::none},
});

constexpr std::string_view name_of(Type type) { return type_choices.at(static_cast<std::size_t>(type)).code; }

constexpr bool is_numeric(Type type) {
  return type == Type::integer || type == Type::number || type == Type::big_number;
}

}  // namespace samovar::engine
