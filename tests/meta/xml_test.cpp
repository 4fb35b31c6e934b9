#include "meta/xml.h"

#include <catch2/catch.hpp>

#include "meta/recoder.h"

namespace samovar::meta {
namespace {

using Catch::Contains;

std::string encoded(std::string_view text, std::string_view encoding) {
  std::string bytes;
  REQUIRE(Recoder("UTF-8", encoding).recode(text, bytes) == Recoder::Outcome::done);
  return bytes;
}

std::string nested(std::size_t depth) {
  std::string text;
  for (std::size_t level = 0; level < depth; ++level) text.insert(0, "<a>").append("</a>");
  return text;
}

TEST_CASE("text keeps blanks and resolves entities and CDATA") {
  const XmlDocument document("<a><sep> </sep><B k='1&amp;2'>x&#x2f;<![CDATA[<y>]]></B><B/></a>", "f");
  CHECK(document.root().text_at("sep") == " ");
  CHECK(document.root().text_at("b") == "x/<y>");
  CHECK(document.root().find("b")->attributes.front().second == "1&2");
  CHECK(document.root().find_all("b").size() == 2);
  CHECK(document.root().find("b/c") == nullptr);
}

TEST_CASE("an edit changes nothing else, in any encoding") {
  const auto [declared, encoding, mark] = GENERATE(table<std::string, std::string, std::string>({
      {"UTF-8", "UTF-8", ""},
      {"UTF-8", "UTF-8", "\uFEFF"},
      {"GBK", "GBK", ""},
      {"windows-1252", "windows-1252", ""},
      {"UTF-16", "UTF-16LE", "\uFEFF"},
      {"UTF-16", "UTF-16BE", "\uFEFF"},
  }));
  const std::string front = mark + "<?xml version='1.0' encoding='" + declared + "'?>\r\n<a>\r\n<!-- <x> -->" +
                            std::string(9000, ' ') + "<n>é</n><p q='>' >";
  const XmlDocument document(encoded(front + "old</p ><e /></a>", encoding), "f");
  CHECK(document.root().text_at("n") == "é");
  CHECK(document.text(document.root().find("e")->outer) == "<e />");
  CHECK(document.root().find("p")->line == 3);
  CHECK(document.edited({{document.root().find("p")->inner, "né"}}) == encoded(front + "né</p ><e /></a>", encoding));
}

TEST_CASE("bad XML is named with its line") {
  CHECK_THROWS_WITH(XmlDocument("<a>\n<b>\n</a>", "f.ktr"), Contains("f.ktr:3:") && Contains("mismatch"));
  CHECK_THROWS_WITH(XmlDocument("<a>\n<<<<<<< HEAD\n</a>", "f"), Contains("f:2:") && Contains("merge conflict"));
  CHECK_THROWS_WITH(XmlDocument("<a>\n\xE9</a>", "f"), Contains("f:2:") && Contains("UTF-8"));
  CHECK_THROWS_WITH(XmlDocument("<?xml version='1.0' encoding='nope'?><a/>", "f"), Contains("nope"));
  CHECK_THROWS_WITH(XmlDocument("", "f"), Contains("empty"));
  CHECK_THROWS_WITH(XmlDocument("<a>", "f"), Contains("f:1:"));
}

TEST_CASE("entities and oversized documents are refused") {
  CHECK_THROWS_WITH(XmlDocument("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a>&e;</a>", "f"), Contains("DOCTYPE"));
  CHECK_NOTHROW(XmlDocument(nested(max_document_depth), "f"));
  CHECK_THROWS_WITH(XmlDocument(nested(max_document_depth + 1), "f"), Contains("nested"));
  CHECK_THROWS_WITH(XmlDocument(std::string(max_document_bytes + 1, ' '), "f"), Contains("16 MiB"));
}

}  // namespace
}  // namespace samovar::meta
