#include "engine/text/byte_scanner.h"

#include <random>
#include <vector>

#include <catch2/catch.hpp>

namespace samovar::engine {

TEST_CASE("the byte scanner finds what a plain search does, at any size and after any skip") {
  std::mt19937 chance(7);
  constexpr std::string_view wanted("\0,\"\n\xFF", 5);
  for (int round = 0; round < 300; ++round) {
    // Not a string, so that a sanitizer sees a read past the end.
    std::vector<char> bytes(round % 2 == 0 ? chance() % 3000 : chance() % 40 * 64);
    for (char& byte : bytes) byte = static_cast<char>(chance() % 8 == 0 ? wanted[chance() % 5] : 'a' + chance() % 99);
    const std::string_view text(bytes.data(), bytes.size());
    ByteScanner scanner(text, {wanted[0], wanted[1], wanted[2], wanted[3], wanted[4]});
    for (std::size_t from = 0; from <= text.size(); ++from) {
      if (chance() % 30 == 0) scanner.skip_to(from = std::min(text.size(), from + chance() % 1500));
      from = std::min(text.find_first_of(wanted, from), text.size());
      REQUIRE(scanner.next() == from);
    }
  }
}

}  // namespace samovar::engine
