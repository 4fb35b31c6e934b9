#include <cstdlib>
#include <fstream>
#include <map>

#include <catch2/catch.hpp>

#include "engine/text/distances.h"
#include "engine/text/escapes.h"
#include "engine/text/letter_case.h"
#include "engine/text/phonetics.h"
#include "engine/value/characters.h"
#include "meta/error.h"
#include "meta/text.h"
#include "tests/values/one_value.h"

namespace samovar::engine {
namespace {

/// A line of java_results.tsv, without its first and last column.
struct Case {
  std::string argument;  ///< A mask, or a second operand.
  std::string options;
  std::string input;

  Field field(Type type) const {
    Field field = masked(type, argument);
    if (const auto parts = meta::split(options, ' '); parts.size() == 3) {
      field.time_zone = parts[0];
      field.locale = parts[1];
      field.lenient_dates = parts[2] == "lenient";
    }
    return field;
  }
  template <typename Value>
  std::string write(Type type, Value value) const {
    return written(column_of(type, std::move(value)), field(type));
  }
  std::int64_t integer() const { return std::stoll(input); }
  Decimal left() const { return *Decimal::parse(input); }
  Decimal right() const { return *Decimal::parse(argument); }
};

using Run = std::string (*)(const Case&);

template <void (*Append)(std::string_view, std::string&)>
std::string rewritten(const Case& given) {
  std::string out;
  Append(given.input, out);
  return out;
}

const std::map<std::string_view, Run> runs{
    {"write BigNumber", [](const Case& given) { return given.write(Type::big_number, given.left()); }},
    {"write Integer", [](const Case& given) { return given.write(Type::integer, given.integer()); }},
    {"write Number", [](const Case& given) { return given.write(Type::number, std::stod(given.input)); }},
    {"write Date", [](const Case& given) { return given.write(Type::date, given.integer()); }},
    {"read Number",
     [](const Case& given) { return fmt::format("{}", read_as<double>(given.input, given.field(Type::number))); }},
    {"read Date",
     [](const Case& given) { return std::to_string(read_as<std::int64_t>(given.input, given.field(Type::date))); }},
    {"soundex", rewritten<append_soundex>},
    {"refined soundex", rewritten<append_refined_soundex>},
    {"metaphone", rewritten<append_metaphone>},
    {"double metaphone", rewritten<append_double_metaphone>},
    {"upper case", rewritten<append_upper_case>},
    {"escape XML", rewritten<append_escaped_xml>},
    {"escape HTML", rewritten<append_escaped_html>},
    {"levenshtein",
     [](const Case& given) {
       return std::to_string(levenshtein_distance(characters_of(given.input), characters_of(given.argument)));
     }},
    {"add", [](const Case& given) { return (given.left() + given.right()).to_string(); }},
    {"multiply", [](const Case& given) { return (given.left() * given.right()).to_string(); }},
    {"divide", [](const Case& given) { return divide(given.left(), given.right(), 16).to_string(); }},
    {"remainder", [](const Case& given) { return (given.left() % given.right()).to_string(); }},
    {"round",
     [](const Case& given) {
       const auto rounding = static_cast<Rounding>(std::stoi(given.options));
       return given.left().rescaled(std::stoi(given.argument), rounding).to_string();
     }},
};

TEST_CASE("masks, decimals and text functions give what Java gives") {
  const char* source = std::getenv("SAMOVAR_SOURCE");
  REQUIRE(source != nullptr);
  std::ifstream table(std::string(source) + "/tests/values/java_results.tsv");
  REQUIRE(table.is_open());
  for (std::string line; std::getline(table, line);) {
    const auto cells = meta::split(line, '\t');
    std::string expected(cells.at(4));
    if (cells[0] == "read Number" && expected != "error") expected = fmt::format("{}", std::stod(expected));
    std::string result;
    try {
      result = runs.at(cells[0])({std::string(cells[1]), std::string(cells[2]), std::string(cells[3])});
    } catch (const UserError&) {
      result = "error";
    }
    INFO(line);
    CHECK(result == expected);
  }
}

}  // namespace
}  // namespace samovar::engine
