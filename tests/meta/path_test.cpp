#include "meta/path.h"

#include <catch2/catch.hpp>

#include "meta/error.h"

namespace samovar::meta {
namespace {

TEST_CASE("paths are normalised and keep their spelling") {
  CHECK(Path("sales//./Daily\\x/../").text() == "/sales/Daily");
  CHECK(Path("").is_root());
  CHECK(Path("/a/b").parent().parent().is_root());
  CHECK(Path("/a/extract orders.KTR").stem() == "extract orders");
  CHECK(Path("/a/b.kjb").kind() == Kind::job);
  CHECK(Path("/a.ktr/b").kind() == Kind::file);
}

TEST_CASE("paths match whatever their case and composition") {
  CHECK(Path("/CAF\u00C9") == Path("/cafe\u0301"));
  CHECK(Path("/Sales/x").is_within(Path("/sales")));
  CHECK_FALSE(Path("/sales2").is_within(Path("/sales")));
}

TEST_CASE("impossible paths are refused") {
  const std::string text = GENERATE(as<std::string>(), "/a/../..", "/a\nb", "/\xFF", std::string(256, 'x'));
  CHECK_THROWS_AS(Path(text), UserError);
}

}  // namespace
}  // namespace samovar::meta
