#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include <catch2/catch.hpp>

#include "engine/text/escapes.h"
#include "engine/value/calendar.h"
#include "engine/value/characters.h"
#include "meta/error.h"
#include "tests/values/one_value.h"

namespace samovar::engine {
namespace {

constexpr int rounds = 2000;

std::int64_t any_integer(std::mt19937_64& random) {
  const auto bits = static_cast<std::int64_t>(random());
  return bits >> random() % 64;
}

Decimal any_decimal(std::mt19937_64& random) {
  Decimal value(any_integer(random), static_cast<int>(random() % 12));
  for (auto factors = random() % 4; factors > 0; --factors) value = value * Decimal(any_integer(random), 2);
  return value;
}

/// Writes a column of random values and reads it back.
template <typename Make>
void check_round_trip(const Field& field, Make make) {
  std::mt19937_64 random(Catch::rngSeed());
  using Value = decltype(make(random));
  Column values(field.type);
  for (int round = 0; round < rounds; ++round) values.push(make(random));
  const ColumnPtr before = share(std::move(values));
  const ColumnPtr text = Converter::to_text(field, {})(before);
  const ColumnPtr after = Converter::from_text(field, {})(text);
  const std::span expected = before->values<Value>();
  const auto row = std::ranges::mismatch(expected, after->values<Value>()).in1 - expected.begin();
  INFO(field.mask << ": " << (row < rounds ? text->values<std::string_view>()[row] : ""));
  CHECK(row == rounds);
}

TEST_CASE("numbers come back from their text") {
  for (const char* mask : {"#", "#,##0", "0.00", "'n'000;(#)", "0%", "0.###################E0"}) {
    check_round_trip(masked(Type::integer, mask), any_integer);
  }
  for (const char* mask : {"0.################E0", "#,##0.##############################"}) {
    check_round_trip(masked(Type::number, mask), [](auto& random) {
      const auto size = static_cast<double>(any_integer(random));
      return size / std::pow(10, random() % 12);
    });
  }
  Field german = masked(Type::big_number, "#,##0.##################");
  german.decimal_symbol = ",";
  german.grouping_symbol = "\u00a0";
  check_round_trip(german, any_decimal);
}

TEST_CASE("dates come back from their text") {
  const auto any_time = [](auto& random) { return any_integer(random) % 50'000'000'000'000; };
  check_round_trip(masked(Type::date, "yyyyMMddHHmmssSSS", "GMT-3"), any_time);
  check_round_trip(masked(Type::date, "EEEE d MMMM yyy G, h:m:s a S"),
                   [](auto& random) { return any_integer(random) / 2; });
  check_round_trip(masked(Type::date, "yyyy-MM-dd HH:mm:ss.SSS z", "America/New_York"), any_time);
  check_round_trip(masked(Type::timestamp, ""), [&](auto& random) {
    return Timestamp{any_time(random) / 1000, static_cast<std::int32_t>(random() % 1'000'000'000)};
  });
}

TEST_CASE("the calendar is Julian, then Gregorian, and skips no day") {
  CHECK(day_of(1582, 10, 4) + 1 == day_of(1582, 10, 15));
  CHECK(date_of(day_of(1500, 2, 29)).day == 29);
  for (std::int64_t day = -800'000; day < 800'000; day += 97) {
    const CivilDate date = date_of(day);
    REQUIRE(day_of(date.year, date.month, date.day) == day);
    const std::chrono::sys_days gregorian(std::chrono::year(date.year) / date.month / date.day);
    REQUIRE((day < first_gregorian_day || gregorian.time_since_epoch().count() == day));
  }
}

TEST_CASE("decimals obey the laws of arithmetic, and sort as their keys do") {
  std::mt19937_64 random(Catch::rngSeed());
  const auto key = [](const Decimal& value) {
    std::string bytes;
    value.append_sort_key(bytes);
    return bytes;
  };
  for (int round = 0; round < rounds; ++round) {
    const Decimal a = any_decimal(random);
    const Decimal b = any_decimal(random);
    INFO(a.to_string() << " and " << b.to_string());
    REQUIRE(Decimal::parse(a.to_string()) == a);
    REQUIRE(a + b - b == a);
    REQUIRE((a + b) * (a - b) == a * a - b * b);
    REQUIRE((b.sign() == 0 || divide(a * b, b, 100) == a));
    REQUIRE((key(a) < key(b)) == (a < b));
    REQUIRE(key(a) == key(a.rescaled(a.scale() + 30, Rounding::down)));
    REQUIRE(a.to_double() == std::stod(a.to_string()));
  }
}

TEST_CASE("a decimal past the limit is refused") {
  CHECK_FALSE(Decimal::parse(std::string(Decimal::max_digits + 1, '1')));
  const Decimal large = *Decimal::parse(std::string(Decimal::max_digits, '1'));
  CHECK_THROWS_AS(large * large, UserError);
}

TEST_CASE("escaped text comes back") {
  using Rewrite = void (*)(std::string_view, std::string&);
  using Pair = std::pair<Rewrite, Rewrite>;
  constexpr std::u32string_view alphabet = U"a<>&;#'\"é€東😀";
  std::mt19937_64 random(Catch::rngSeed());
  for (const auto& [there, back] :
       {Pair{append_escaped_xml, append_unescaped_xml}, Pair{append_escaped_html, append_unescaped_html},
        Pair{append_utf16_as_hex, append_hex_as_utf16}}) {
    std::string text;
    for (int round = 0; round < rounds; ++round) append_character(alphabet[random() % alphabet.size()], text);
    std::string escaped;
    there(text, escaped);
    std::string unescaped;
    back(escaped, unescaped);
    CHECK(unescaped == text);
  }
}

}  // namespace
}  // namespace samovar::engine
