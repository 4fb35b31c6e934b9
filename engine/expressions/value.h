#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/value/calendar.h"
#include "engine/value/decimal.h"
#include "engine/value/type.h"

/// The values that formulas and Java expressions work on, and what both languages do with them.
namespace samovar::engine::expressions {

using Null = std::monostate;

/// Why there is no value. It spreads to the result, unless a function such as ISERROR takes it.
struct Fault {
  std::string message;
};

/// A date plus or minus a number, in a formula: a count of days that becomes a date again where one is wanted.
struct DayCount {
  Decimal days;
};

struct Bytes {
  std::string data;
};

using Texts = std::vector<std::string>;

using Value = std::variant<Null, Fault, bool, char32_t, std::int32_t, std::int64_t, double, Decimal, std::string,
                           Timestamp, DayCount, Bytes, Texts>;

template <typename Kind>
bool is(const Value& value) {
  return std::holds_alternative<Kind>(value);
}

/// As Java's `toString` writes it.
std::string text_of(const Value& value);

/// Both languages count text in UTF-16 units.
std::int32_t length_of(std::string_view text);
std::string units_between(std::string_view text, std::int64_t begin, std::int64_t end);
/// In units; -1 if it is not there.
std::int32_t index_of(std::string_view text, std::string_view part, std::int64_t from);
std::string in_upper_case(std::string_view text);
std::string in_lower_case(std::string_view text);
/// With an `occurrence` from 1, only that one. `part` must not be empty.
std::string replaced(std::string_view text, std::string_view part, std::string_view by, std::int64_t occurrence = 0);

Timestamp now();

/// A moment on the clock of the process's zone.
struct LocalTime {
  static LocalTime of(Timestamp time);

  Timestamp moment() const;
  CivilDate date() const { return date_of(day); }

  std::int64_t day = 0;
  std::int64_t millisecond = 0;  ///< Of the day.
};

/// With Java's masks. These throw UserError for a malformed one.
std::string format_date(Timestamp time, const std::string& mask);
std::optional<Timestamp> parse_date(std::string_view text, const std::string& mask, bool lenient);
std::string format_number(const Value& number, const std::string& mask);

/// What `make(source)` gives. A function is applied to a whole column at a time, so one entry for each thread is cache
/// enough. The result is valid until the next call.
template <typename Make>
const auto& compiled(const std::string& source, const Make& make) {
  thread_local std::optional<std::pair<std::string, decltype(make(source))>> last;
  if (!last || last->first != source) last.emplace(source, make(source));
  return last->second;
}

}  // namespace samovar::engine::expressions
