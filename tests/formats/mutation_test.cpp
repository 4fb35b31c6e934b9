#include <random>

#include <catch2/catch.hpp>

#include "engine/steps/files/cube_format.h"
#include "engine/steps/json/json_path.h"
#include "engine/steps/json/json_text.h"

namespace samovar::engine {
namespace {

/// Gives `read` damaged copies of the samples. Any way to end but a return or a UserError fails the test.
template <typename Read>
void read_mutations(const std::vector<std::string>& samples, std::string_view alphabet, const Read& read) {
  constexpr int rounds = 20'000;
  std::mt19937 random(Catch::rngSeed());
  for (const std::string& sample : samples) CHECK_NOTHROW(read(sample));
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string text = samples[random() % samples.size()];
    for (std::size_t edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
      const std::size_t at = random() % text.size();
      const char letter = alphabet[random() % alphabet.size()];
      switch (random() % 5) {
        case 0: text.insert(at, 1, letter); break;
        case 1: text.erase(at, 1 + random() % 4); break;
        case 2: text.insert(at, text.substr(random() % text.size(), random() % 12)); break;
        default: text[at] = letter;
      }
    }
    try {
      read(text);
    } catch (const UserError&) {
      ++refused;
    }
  }
  CHECK(refused > rounds / 20);
  CHECK(refused < rounds - rounds / 20);
}

constexpr std::string_view json_letters = "$@.*[](){}?!=<>&|,:'\"\\/- 019eEabnu";
constexpr std::string_view shop = R"({"a": [{"b": 1, "c": "x\u00e9\ud83d\ude00"}, {"b": -2.5e3, "n": [1, 2, null]}],
                                      "e": {"b": true, "a": [[], {}]}})";

TEST_CASE("a damaged JSONPath is refused or runs") {
  const json::Document document{std::string(shop), "shop"};
  read_mutations({"$.a[*].b", "$..b", "$.[*]..*", "$['a','e'][0,-1]['b','c']", "a[1:-1].n.length()", "$..n.stddev()",
                  "$.a[?(@.b > 0 && !(@.c =~ /x.*/i) || @.n[*] anyof [1, 'a'])].b", "$..[?(@.b in $..b)]",
                  R"($.a[?(@ == {"b": 1} || @.n size 3 || @.c empty false)])"},
                 json_letters, [&](const std::string& text) {
                   const json::Matches matches = json::select(json::parse_path(text), document.root());
                   std::string found;
                   for (const json::Match& match : matches.found) {
                     if (match.value != nullptr) json::append_value(*match.value, found);
                   }
                 });
}

TEST_CASE("damaged JSON is refused, or is written as JSON that reads back the same") {
  read_mutations({std::string(shop)}, json_letters, [](const std::string& text) {
    std::string first;
    std::string second;
    json::append_value(json::Document(text, "damaged").root(), first);
    REQUIRE_NOTHROW(json::append_value(json::Document(first, "written").root(), second));
    REQUIRE(first == second);
  });
}

TEST_CASE("a damaged cube file is refused or read") {
  Layout layout;
  Batch rows{3};
  for (const auto& [type, text] : {std::pair{Type::string, "Zoë"},
                                   {Type::integer, "7"},
                                   {Type::number, "1.5"},
                                   {Type::big_number, "123.45"},
                                   {Type::date, "2024/02/29 13:05:09.000"},
                                   {Type::timestamp, "2024/02/29 13:05:09.123456789"},
                                   {Type::boolean, "Y"},
                                   {Type::binary, "abc"}}) {
    const Field field{std::string(name_of(type)), type};
    layout.add(field);
    rows.add(parse_constant(text, field, {})->take(Selection{0, no_row, 0}));
  }
  using namespace std::string_view_literals;
  read_mutations({cube_header(layout) + cube_rows(rows), cube_header({}) + cube_rows({5})},
                 "\0\0\1\1\2\3\7\x09\x0A\x7F\x80\xFF.9E"sv, [](const std::string& bytes) {
                   CubeReader reader(source_of(bytes), "damaged", {});
                   while (reader.read(2).rows > 0) continue;
                 });
}

}  // namespace
}  // namespace samovar::engine
