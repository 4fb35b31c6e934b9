#include "meta/references.h"

#include <catch2/catch.hpp>

namespace samovar::meta {
namespace {

struct Loader {
  void declare(Form& form) {
    form.text(text, {"db", "", Role::connection});
    form.text(text, {"into", "", Role::table});
    form.text(text, {"files/source", "", Role::file_read});
    form.text(text, {"then", "", Role::callee_file});
  }

  std::string text;
};

class OneType : public NodeTypes {
 public:
  const NodeType* find(Kind /*document*/, std::string_view id) const override {
    return id == type_.id ? &type_ : nullptr;
  }

 private:
  NodeType type_{.id = "LOADER", .calls = Kind::job, .settings = &describe<Loader>};
};

constexpr std::string_view job = R"(<job><entries>
  <entry><name>a</name><type>LOADER</type><db>dwh</db><into>orders</into><files><source>in.csv</source></files>
    <then>/next.kjb</then><connection>not declared</connection></entry>
  <entry><name>b</name><type>OTHER</type><connection>erp</connection><tablename>ledger</tablename></entry>
  <entry><name>c</name><type>OTHER</type><specification_method>rep_name</specification_method>
    <filename>stale.ktr</filename><trans_name>clean</trans_name><directory_path>/shared</directory_path></entry>
  <entry><name>d</name><type>OTHER</type><filename>data.csv</filename><connection> </connection></entry>
</entries></job>)";

TEST_CASE("calls are found by declaration, and in unknown types by Kettle's usual tags") {
  const Document document(job, "job");
  const std::vector<Call> calls = find_calls(document, OneType());
  REQUIRE(calls.size() == 2);
  CHECK(calls[0].callee.kind == Kind::job);
  CHECK(calls[0].elements.file->text == "/next.kjb");
  CHECK(calls[1].node->name == "c");
  CHECK(calls[1].callee.written() == "/shared/clean.ktr");
}

TEST_CASE("connections, tables and files are found") {
  const Document document(job, "job");
  std::string found;
  for (const Reference& reference : find_references(document, OneType())) {
    found.append(reference.node->name).append(":" + reference.element->text + "@").append(reference.connection) += " ";
  }
  CHECK(found == "a:dwh@ a:orders@dwh a:in.csv@ b:erp@ b:ledger@erp ");
}

TEST_CASE("a callee is named the way its method says, or else the way that is filled in") {
  CHECK(Callee{.method = "filename", .file = "f.ktr", .name = "n"}.written() == "f.ktr");
  CHECK(Callee{.method = "filename", .name = "n", .directory = "/d/"}.written() == "/d/n.ktr");
  CHECK(Callee{.method = "rep_ref", .name = "n", .id = "/by/id.ktr"}.written() == "/by/id.ktr");
  CHECK(Callee{.method = "rep_ref", .name = "n", .id = "6"}.written() == "/n.ktr");
  CHECK(Callee{.method = "rep_ref", .id = "6"}.by() == Callee::By::nothing);
}

TEST_CASE("a callee resolves from its caller's directory, and no further") {
  const auto where = [](const Callee& callee) { return resolve(callee, Path("/sales/nightly.kjb")); };
  CHECK(where({.file = "${Internal.Entry.Current.Directory}/../a"}).path->text() == "/a.ktr");
  CHECK(where({.name = "a", .directory = "%%Internal.Job.Filename.Directory%%"}).path->text() == "/sales/a.ktr");
  CHECK(where({.file = "${Internal.Transformation.Filename.Directory}/a.ktr"}).outcome ==
        Resolution::Outcome::variable);
  CHECK(where({}).outcome == Resolution::Outcome::unnamed);
  for (const char* file : {"C:\\etl\\a.ktr", "file:///a.ktr", "a.ktr", "/../a.ktr"}) {
    CHECK(where({.file = file}).outcome == Resolution::Outcome::outside);
  }
}

}  // namespace
}  // namespace samovar::meta
