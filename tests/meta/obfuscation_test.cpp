#include "meta/obfuscation.h"

#include <catch2/catch.hpp>

#include "meta/error.h"

namespace samovar::meta {
namespace {

TEST_CASE("passwords are written and read as Kettle does") {
  const std::vector<std::pair<std::string, std::string>> recorded = {
      {"admin", "Encrypted 2be98afc86aa7f2e4cb79ce71da9fa6d4"},
      {"correct horse battery staple", "Encrypted 636f727265637420686f7271dbb8cda91ed39796b259bd64df82a3df"},
      {"pässwörd", "Encrypted 2be98afc86aa782276f0abd677d44bdde"},
      {"密码123", "Encrypted -2be98afc86aa7f2fe9b00d64fc03c0277"},
      {"", "Encrypted "},
      {"${DB_PASSWORD}", "${DB_PASSWORD}"},
      {"pre%%X%%", "pre%%X%%"},
  };
  for (const auto& [password, stored] : recorded) {
    CHECK(obfuscate(password) == stored);
    CHECK(deobfuscate(stored) == password);
  }
  CHECK(deobfuscate("Encrypted xyz").empty());
  CHECK(obfuscate_for_carte("cluster") == "OBF:1v8w1uh21z7k1ym71z7i1ugo1v9q");
}

TEST_CASE("long passwords come back, whether their digits are odd or even in number") {
  for (const char first : {'\t', 'x'}) {
    const std::string password = first + std::string(30'000, 'y');
    CHECK(deobfuscate(obfuscate(password)) == password);
  }
}

TEST_CASE("another seed gives another form") {
  CHECK(obfuscate("a", "3") == "Encrypted 62");
  CHECK(deobfuscate("Encrypted 62", "3") == "a");
  CHECK_THROWS_AS(obfuscate("a", "three"), UserError);
}

}  // namespace
}  // namespace samovar::meta
