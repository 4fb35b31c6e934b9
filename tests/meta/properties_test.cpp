#include "meta/properties.h"

#include <catch2/catch.hpp>

#include "meta/error.h"

namespace samovar::meta {
namespace {

/// `key=value;` for each.
std::string read(std::string_view bytes) {
  std::string text;
  for (const Property& property : parse_properties(bytes)) text += property.key + "=" + property.value + ";";
  return text;
}

TEST_CASE("a key ends at an equals sign, a colon or a blank") {
  CHECK(read("a=1\nb : 2\n  c 3 \nd\ne==5\nf\\ g\\:h=6") == "a=1;b=2;c=3 ;d=;e==5;f g:h=6;");
  CHECK(read("# a=1\n  ! b=2\\\nc=x#y\nc=again") == "c=x#y;c=again;");
}

TEST_CASE("escapes and continued lines are resolved") {
  CHECK(read(R"(dir=C:\\in\tout\q)") == "dir=C:\\in\toutq;");
  CHECK(read("list=one, \\\r\n    two\\\\\nnext=1\\") == "list=one, two\\;next=1;");
  CHECK(read(R"(a=\u00e9\uD83D\uDE00 C:\users)") == "a=é😀 C:\\users;");
}

TEST_CASE("properties read the same however they were saved") {
  for (const std::string_view bytes : {"a=é\nb=2",
                                       "\xEF\xBB\xBF"
                                       "a=é\r\nb=2\r\n",
                                       "a=\xE9\rb=2\r"}) {
    CHECK(read(bytes) == "a=é;b=2;");
  }
  CHECK_THROWS_WITH(parse_properties(std::string_view("\xFF\xFEz\0=\0", 6), "x"),
                    "x looks like UTF-16: save it as UTF-8");
}

TEST_CASE("a property knows its line and the bytes of its value") {
  const std::string_view bytes = "# note\r\n\r\npassword = se\\\r\n  cret\r\nb=2";
  const std::vector<Property> properties = parse_properties(bytes);
  const Span span = properties.at(0).span;
  CHECK(bytes.substr(span.begin, span.end - span.begin) == "se\\\r\n  cret");
  CHECK(properties.at(0).line == 3);
  CHECK(properties.at(1).line == 5);
}

}  // namespace
}  // namespace samovar::meta
