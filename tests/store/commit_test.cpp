#include <algorithm>
#include <random>

#include <catch2/catch.hpp>

#include "auth/digest.h"
#include "tests/store/fixture.h"

namespace samovar::store {
namespace {

using auth::Right;
using auth::Rights;
using Catch::Contains;

std::string connection(std::string_view host, std::string_view password, std::string_view database = "dwh") {
  return fmt::format("<connection><server>{}</server><database>{}</database><password>{}</password></connection>", host,
                     database, password);
}

constexpr const char* job = R"(<job><parameters><parameter><name>OUT</name><default_value>/tmp</default_value>
  </parameter></parameters><entries>
  <entry><name>开始</name><type>SPECIAL</type></entry>
  <entry><name>Load</name><type>TRANS</type><specification_method>rep_name</specification_method>
    <transname>load</transname><directory>/Sales</directory></entry>
  <entry><name>Check</name><type>X</type><connection>dwh</connection><tablename>ftp://me:hush@h</tablename></entry>
  </entries><hops><hop><from>开始</from><to>Load</to><evaluation>N</evaluation></hop></hops></job>)";

TEST_CASE("paths match in any case and form, and keep their first spelling") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/Straße/Caf\u00e9.txt", "1"), put("/STRASSE/cafe.txt", "2"), put("/strasse/cafe.txt ", "3"),
                put("/😀/it's 100%_?.txt", "")});
  const Committed second = store.commit({put("/strasse/CAFE\u0301.TXT", "4")});
  CHECK(second.versions.at(0).path == "/Straße/Caf\u00e9.txt");
  CHECK(store.read("/Straße/café.txt", 1) + store.read("/Straße/cafe.txt") + store.read("/Straße/cafe.txt ") == "123");
  CHECK(store.read("/😀/it's 100%_?.txt").empty());
  store.commit({move("/strasse", "/STRASSE")});
  CHECK(store.history("/straße/cafe.txt") == Lines{"3 moved /STRASSE/cafe.txt", "1 added /Straße/cafe.txt"});
}

TEST_CASE("a commit with faults names them all and changes nothing, unless told to skip them") {
  Fixture store(GENERATE(from_range(database_kinds())));
  const std::vector<Edit> edits{put("/a.txt", "1"),   put("/A.TXT", "2"),
                                put("/a.txt/b", "3"), put("/x/bad.ktr", "<tr"),
                                put("/job.kdb", job), put("/../up", "4"),
                                put("/", "5"),        put("/big", std::string(meta::max_document_bytes + 1, 'x'))};
  CHECK(store.faults(edits) == "collision collision malformed malformed malformed collision malformed");
  CHECK(store.repository.head() == 0);
  CHECK(store.select("select count(*) from sv_blob") == "0;");

  const Committed done = store.commit(edits, {.message = "Import", .skip_invalid = true});
  CHECK(done.skipped.size() == 7);
  CHECK(store.select("select path from samovar_history") == "/a.txt;");
  CHECK(store.faults({mkdir("/d/e"), remove("/d"), remove("/none"), move("/d", "/d/e/f"), move("/a.txt", "/a.ktr"),
                      remove("/", true), restore("/d", 1)}) ==
        "not_empty missing collision malformed malformed missing");
}

TEST_CASE("a stale base is refused") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/d/a", "1"), put("/d/b", "1"), put("/d/gone", "1")});
  store.commit({put("/d/a", "2", 1), remove("/d/gone")});
  Edit remove_all = remove("/d", true);
  remove_all.first.base = 1;
  CHECK(store.faults({put("/d/a", "3", 1), put("/d/b", "3", 0), put("/d/gone", "3", 1), remove_all}) ==
        "stale stale stale stale");
  CHECK(store.faults({put("/d/a", "3", 2), put("/d/b", "3", 1), put("/d/gone", "3", 0)}).empty());
  CHECK_THROWS_WITH(store.commit({put("/d/a", "4", 9)}), Contains("no revision 9"));
}

TEST_CASE("a commit that is sent again is made once") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/a", "1", 0)}, {"First", "id-1"});
  store.commit({put("/a", "2")});
  const Committed again = store.commit({put("/a", "1", 0)}, {"First", "id-1"});
  CHECK(again.repeated);
  CHECK(again.revision == 1);
  CHECK(again.versions.at(0).path == "/a");
  CHECK(store.read("/a") == "2");
}

TEST_CASE("history follows moves, deletion and restoring") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/d/a", "1"), put("/d/b", "1")});
  store.commit({put("/d/a", "2"), move("/d/a", "/e/a")});
  store.commit({remove("/d", true)});
  CHECK(store.history("/d/b") == Lines{"3 deleted /d/b", "1 added /d/b"});
  store.commit({restore("/d", 1)});
  CHECK(store.read("/e/a") + store.read("/d/b") == "11");
  CHECK(store.history("/e/a") == Lines{"4 restored /e/a", "2 moved /e/a", "1 added /d/a"});
  CHECK(store.history("/e") == Lines{"4", "2"});
  CHECK(store.history("/") == Lines{"4", "3", "2", "1"});
  CHECK(store.commit({restore("/d", 1)}).versions.empty());

  store.commit({remove("/d/b"), move("/e/a", "/d/b")});
  CHECK(store.faults({restore("/d", 1)}) == "collision");
}

TEST_CASE("content is stored once, whatever its bytes and size, and damage is noticed") {
  Fixture store(GENERATE(from_range(database_kinds())));
  // Seeded: noise that happens to spell a password would pass the limit with its placeholder.
  std::mt19937 chance(1);
  std::string noise(meta::max_document_bytes, '\0');
  std::generate(noise.begin() + 2, noise.end(), [&] { return static_cast<char>(chance()); });
  store.commit({put("/a", noise), put("/b", noise), put("/small", "small")});
  CHECK(store.commit({put("/a", noise)}).unchanged == 1);
  CHECK(store.repository.head() == 1);
  CHECK(auth::sha256(store.read("/b")) == auth::sha256(noise));
  CHECK(store.select("select count(*) from sv_blob") == "2;");

  store.repository.database().query("update sv_blob_chunk set data = ? where ordinal = 0",
                                    {Bytes{PackedBlob("smell").compressed}});
  CHECK_THROWS_WITH(store.read("/small"), Contains("damaged"));
  CHECK_THROWS_WITH(store.commit({put("/c", "small")}), Contains("damaged"));
}

TEST_CASE("the views describe the newest documents, without their secrets") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/copy.txt", job), put("/n.kjb", "<job><entries><entry><name>Old</name></entry></entries></job>")});
  const Committed done = store.commit({put("/n.kjb", job)});
  CHECK(done.warnings.at(0).message == "/n.kjb:4: 'Load' calls /Sales/load.ktr, which is not in the repository");
  CHECK(done.warnings.at(1).code == "unknown_type");
  CHECK(store.select("select name from samovar_entries order by type") == "开始;Load;Check;");
  CHECK(store.select("select from_name, to_name, followed from samovar_hops") == "开始|Load|on false;");
  CHECK(store.select("select path, name, default_value from samovar_parameters") == "/n.kjb|OUT|/tmp;");
  CHECK_THAT(store.select("select node, role, target from samovar_references order by role"),
             Catch::StartsWith("Check|connection|dwh;Check|table written|ftp://me:${SAMOVAR_SECRET_") &&
                 Catch::EndsWith("Load|transformation|/Sales/load.ktr;"));
  const Committed both = store.commit({put("/m.kjb", job), put("/sales/LOAD.ktr", "<transformation/>")});
  CHECK(both.warnings.size() == 1);
  CHECK(store.select("select count(*) from samovar_entries") == "6;");
}

TEST_CASE("secrets are sealed, versioned, and kept by their placeholders") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/a.kdb", connection("host", "first-hush"))});
  const std::string concealed = store.read("/a.kdb", 1, false);
  const std::string placeholder = concealed.substr(concealed.find('$'), concealed.find('}') + 1 - concealed.find('$'));
  CHECK_THAT(concealed + store.select("select sealed from sv_secrets"), !Contains("hush"));
  CHECK(store.commit({put("/a.kdb", concealed)}).unchanged == 1);
  CHECK(store.commit({put("/a.kdb", connection("host", "first-hush"))}).unchanged == 1);

  store.commit({move("/a.kdb", "/b.kdb"), put("/b.kdb", connection("host", placeholder, "other"))});
  CHECK(store.read("/b.kdb") == connection("host", "first-hush", "other"));
  store.commit({put("/b.kdb", connection("host", "second", "other"))});
  CHECK(store.read("/b.kdb") == connection("host", "second", "other"));
  CHECK(store.read("/a.kdb", 1) == connection("host", "first-hush"));
  CHECK(store.faults({put("/b.kdb", connection("elsewhere", placeholder)), put("/new.kdb", concealed)}) ==
        "placeholder placeholder");
}

TEST_CASE("another key is refused, and replacing the key loses only passwords") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/a.kdb", connection("host", "hush"))});
  const std::filesystem::path other = store.scratch.path() / "other";
  Repository second(store.url);
  CHECK_THROWS_WITH(second.load_key(other), Contains("does not exist"));
  CHECK_FALSE(std::filesystem::exists(other));

  second.load_key(other, true);
  CHECK_THROWS_AS(store.commit({put("/a.kdb", connection("host", "new"))}), Unavailable);
  CHECK_THROWS_WITH(store.repository.load_key(store.scratch.path() / "key"), Contains("holds the key"));
  store.repository.load_key(other);
  CHECK_THAT(store.read("/a.kdb", 1, false), Contains("<server>host"));
  CHECK_THROWS_WITH(store.read("/a.kdb"), Contains("a key that this server does not have"));
  store.commit({put("/a.kdb", connection("host", "hush"))});
  CHECK(store.read("/a.kdb") == connection("host", "hush"));
}

TEST_CASE("rights hold for each directory") {
  Fixture store(GENERATE(from_range(database_kinds())));
  store.commit({put("/hr/pay", "1"), put("/team/a.kdb", connection("host", "hush")), mkdir("/mine")});
  store.commit({move("/hr/pay", "/team/pay")});
  store.grants = {{"/team", Rights::of({Right::read, Right::write})}, {"/mine", Rights::of({Right::admin})}};
  CHECK(store.history("/team/pay") == Lines{"2 moved /team/pay"});
  CHECK_THROWS_AS(store.read("/hr/pay", 1), auth::Forbidden);
  CHECK_THROWS_AS(store.read("/hr/never"), auth::Forbidden);
  CHECK_THROWS_AS(store.read("/team/a.kdb"), auth::Forbidden);
  CHECK_THROWS_AS(store.commit({move("/team/pay", "/hr/pay")}), auth::Forbidden);
  CHECK_THROWS_AS(store.commit({move("/team/a.kdb", "/mine/a.kdb")}), auth::Forbidden);
  // A right guess at the password looks like a wrong one.
  CHECK(store.commit({put("/team/a.kdb", connection("host", "hush"))}).unchanged == 0);
}

}  // namespace
}  // namespace samovar::store
