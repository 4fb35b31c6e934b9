#include "engine/value/conversion.h"

#include <limits>
#include <random>

#include <catch2/catch.hpp>

#include "meta/error.h"
#include "tests/values/one_value.h"

namespace samovar::engine {
namespace {

using Catch::Contains;
using Text = std::string_view;

template <typename To, typename From>
To converted(Type from, const From& value, Type to) {
  return Converter({"value", from}, {"value", to}, {})(column_of(from, value))->template values<To>().front();
}

ColumnPtr texts(std::initializer_list<Text> values) {
  Column column(Type::string);
  for (const Text value : values) column.push(value);
  return share(std::move(column));
}

TEST_CASE("text that needs nothing done is not copied") {
  const Field field{"value", Type::string};
  const ColumnPtr column = texts({"a", " b "});
  CHECK(Converter::from_text(field, {})(column) == column);
  CHECK(Converter::to_text(field, {})(column) == column);
}

TEST_CASE("empty text is null unless the options tell them apart") {
  const Field field{.type = Type::string, .trim = Trim::both};
  CHECK(parse_constant(" \t\u3000", field, {})->is_null(0));
  CHECK(parse_constant("", {"value", Type::string}, {})->is_null(0));
  CHECK_FALSE(parse_constant(" ", field, {.empty_string_differs_from_null = true})->is_null(0));
  CHECK(parse_constant("", {"value", Type::integer}, {.empty_string_differs_from_null = true})->is_null(0));
  CHECK(written(parse_constant(" \u00a0é ", field, {}), field) == "\u00a0é");
}

TEST_CASE("each bad value is null and is reported with its row") {
  std::vector<RowError> errors;
  const ColumnPtr column =
      Converter::from_text(masked(Type::integer, "#"), {})(texts({"1", "x", "", "-", "5"}), errors);
  REQUIRE(errors.size() == 2);
  CHECK(errors[0].row == 1);
  CHECK(errors[0].field == "value");
  CHECK_THAT(errors[0].message, Contains("'x'") && Contains("'#'"));
  CHECK(errors[1].row == 3);
  CHECK(std::vector(column->nulls().begin(), column->nulls().end()) == std::vector<std::uint8_t>{0, 1, 1, 1, 0});
}

TEST_CASE("a value that does not fit its type is refused") {
  const Field integer = masked(Type::integer, "#");
  CHECK(read_as<std::int64_t>("-9223372036854775808", integer) == std::numeric_limits<std::int64_t>::min());
  CHECK_THROWS_WITH(read_as<std::int64_t>("9223372036854775808", integer), Contains("out of range"));
  CHECK_THROWS_AS(read_as<std::int64_t>("1E999999999999", integer), UserError);
  CHECK_THROWS_AS(read_as<double>("1E400", masked(Type::number, "#")), UserError);
  CHECK(read_as<double>("1E-400", masked(Type::number, "#")) == 0);
  CHECK_THROWS_AS(converted<std::int64_t>(Type::number, 0x1p63, Type::integer), UserError);
  CHECK_THROWS_AS(converted<Decimal>(Type::number, std::numeric_limits<double>::infinity(), Type::big_number),
                  UserError);
  CHECK_THROWS_AS(converted<Text>(Type::binary, Text("\xFF"), Type::string), UserError);
}

TEST_CASE("short numbers are read byte for byte as long ones are") {
  // A prefix sends the same digits the general way.
  const Converter quickly = Converter::from_text(masked(Type::number, "#,##0.#"), {});
  const Converter generally = Converter::from_text(masked(Type::number, "x#,##0.#;x-#"), {});
  constexpr Text alphabet = "0123456789019..,,-/:E \xB0";
  std::mt19937 random(Catch::rngSeed());
  for (int round = 0; round < 20'000; ++round) {
    std::string text = "x";
    for (auto size = 1 + random() % 10; size > 0; --size) text += alphabet[random() % alphabet.size()];
    std::vector<RowError> errors;
    const ColumnPtr expected = generally(texts({text}), errors);
    const ColumnPtr found = quickly(texts({Text(text).substr(1)}), errors);
    INFO(text);
    REQUIRE(describe_value(*found, 0) == describe_value(*expected, 0));
  }
}

TEST_CASE("a grouping symbol is not taken for nothing where it must be a decimal symbol") {
  Field field = masked(Type::number, "#,##0.00");
  CHECK(read_as<double>("12,34,567.5", field) == 1234567.5);
  CHECK_THROWS_WITH(read_as<double>("1,5", field), Contains("'1,5'"));
  field.lenient_numbers = true;
  CHECK(read_as<double>("1,5", field) == 15);
}

TEST_CASE("malformed masks, and unknown zones and locales, are named") {
  const std::string mask = GENERATE("0.0.0", "0#", "#.#0", "0,", "0E", "0 'kg", "0%%");
  CHECK_THROWS_WITH(Converter::to_text(masked(Type::number, mask), {}), Contains(mask));
  CHECK_THROWS_WITH(Converter::to_text(masked(Type::date, "yyyy-MM-ddTHH"), {}), Contains("'T'"));
  CHECK_THROWS_WITH(Converter::to_text(masked(Type::date, "yyyy", "Europe/Berln"), {}), Contains("Europe/Berln"));
  CHECK_THROWS_WITH(Converter::to_text({.type = Type::date, .locale = "xx_YY"}, {}), Contains("xx_YY"));
}

TEST_CASE("dates that Kettle misreads are read as they were meant") {
  const Field plain = masked(Type::date, "yyyy-MM-dd HH:mm", "America/Sao_Paulo");
  const auto reread = [&](Text text, Text mask) {
    return written(parse_constant(text, masked(Type::date, mask, plain.time_zone), {}), plain);
  };
  CHECK(reread("2024-07-09", "YYYY-MM-dd") == "2024-07-09 00:00");
  CHECK(reread("2018-11-04", "yyyy-MM-dd") == "2018-11-04 01:00");
  CHECK_THROWS_WITH(reread("2018-11-04 00:30", plain.mask), Contains("does not exist"));
  CHECK(reread("Tue Jul 09 10:00 CEST 2024", "EEE MMM dd HH:mm zzz yyyy") == "2024-07-09 05:00");
}

TEST_CASE("a two-digit year is near today") {
  CHECK(written(parse_constant("1.2.24", masked(Type::date, "d.M.yy"), {}), masked(Type::date, "yyyy")) == "2024");
  CHECK(written(parse_constant("1.2.99", masked(Type::date, "d.M.yy"), {}), masked(Type::date, "yyyy")) == "1999");
  CHECK(written(parse_constant("1.2.1899", masked(Type::date, "d.M.yy"), {}), masked(Type::date, "yyyy")) == "1899");
}

TEST_CASE("a Timestamp keeps its fraction") {
  CHECK(read_as<Timestamp>("00:01.5", masked(Type::timestamp, "mm:ss.SSS")) == Timestamp{1, 500'000'000});
  CHECK(read_as<Timestamp>("1970-01-01 00:00:01.000120", masked(Type::timestamp, "yyyy-MM-dd")) ==
        Timestamp{1, 120'000});
  CHECK(written(column_of(Type::timestamp, Timestamp{1, 5'000'000}), masked(Type::timestamp, "s.S")) == "1.005");
  const Timestamp time{-2, 123'456'789};
  CHECK(converted<Timestamp>(Type::big_number, converted<Decimal>(Type::timestamp, time, Type::big_number),
                             Type::timestamp) == time);
}

TEST_CASE("a lazy date is written as it was read, and one from elsewhere through its mask") {
  Field field = masked(Type::date, "yyyy-MM-dd");
  field.lazy = true;
  Column dates(Type::date);
  dates.append(*parse_constant("2024-2-9", field, {}), 0);
  dates.append(*column_of<std::int64_t>(Type::date, 0), 0);
  const ColumnPtr text = Converter::to_text(field, {})(share(std::move(dates)));
  CHECK(text->values<Text>()[0] == "2024-2-9");
  CHECK(text->values<Text>()[1] == "1970-01-01");
}

}  // namespace
}  // namespace samovar::engine
