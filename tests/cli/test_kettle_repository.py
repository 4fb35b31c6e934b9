"""Running from Kettle's database repository, and importing it."""
import contextlib
import json
import lzma
import sqlite3
import unittest
import urllib.parse
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import databases
from daemon import Daemon, Refused
from workspace import Workspace

TEAM = Path(__file__).parent / "kettle_team"
EXPECTED = {path.name: path.read_text() for path in (TEAM / "expected").iterdir()}
MARIA = ["-rep=old", "-user=maria", "-pass=Sales-2024"]
CALENDAR = "/shared/calendar.ktr"


def unpacked(name):
    return lzma.decompress((TEAM / f"{name}.xz").read_bytes()).decode()


def settings_in(element, path=""):
    """The texts below an element, by their paths."""
    found = {}
    for child in element:
        for below, texts in settings_in(child, f"{path}/{child.tag}").items():
            found.setdefault(below, []).extend(texts)
    return found if len(element) else {path: [element.text] if (element.text or "").strip() else []}


class WithKettle(Workspace):
    def setUp(self):
        super().setUp()
        self.sql(unpacked("sqlite.sql"))
        self.name_repository("SQLITE", self.folder / "team.db")

    def name_repository(self, kind, database, port=-1, name="old"):
        self.write({".kettle/repositories.xml": f"""<repositories>
            <connection><name>tables</name><server>127.0.0.1</server><type>{kind}</type><access>Native</access>
              <database>{database}</database><port>{port}</port>
              <username>{databases.USER}</username><password>{databases.PASSWORD}</password></connection>
            <repository><id>KettleDatabaseRepository</id><name>{name}</name><connection>tables</connection></repository>
            </repositories>"""})

    def sql(self, script):
        with contextlib.closing(sqlite3.connect(self.folder / "team.db")) as database:
            database.executescript("pragma synchronous = off;" + script)

    def check_nightly(self, out, *login, directory="/sales"):
        (self.folder / out).mkdir()
        self.kitchen(*login, f"-dir={directory}", "-job=nightly", f"-param:OUT={self.folder / out}")
        self.assertEqual(self.files(out), EXPECTED)

    def serve(self):
        self.daemon = self.enterContext(Daemon())
        self.samovar("login", self.daemon.url, "--name", "new", "--user", "admin", stdin=self.daemon.password + "\n")
        self.server = self.daemon.login()

    def paths(self):
        entries = self.server.get("entries", path="/", recursive="true")["entries"]
        return {entry["path"] for entry in entries if entry["kind"] != "directory"}

    def content(self, path):
        return self.server.get("content", path=path, secrets="true").decode()


class OnEachDatabase(WithKettle):
    def check_both_ways(self, kind):
        self.check_nightly(f"{kind}-direct", *MARIA)
        self.samovar("import", "kettle:old", f"/{kind}")
        self.check_nightly(f"{kind}-imported", "-rep=new", directory=f"/{kind}/sales")
        self.samovar("import", "kettle:old", f"/{kind}", says="Nothing to commit")

    def test_nightly_runs_directly_and_after_an_import(self):
        self.serve()
        self.check_both_ways("sqlite")
        for kind in "postgresql", "mysql":
            with self.subTest(kind), databases.start(kind) as server:
                url = server.fresh()
                server.sql(url, unpacked(f"{kind}.sql"))
                self.name_repository(kind.upper(), urllib.parse.urlsplit(url).path[1:], server.port)
                self.check_both_ways(kind)


class Directly(WithKettle):
    def test_listing_and_logging_in(self):
        before = (self.folder / "team.db").read_bytes()
        self.assertEqual(self.pan(*MARIA, "-listdir").stdout, "finance\nsales\nshared\n销售报表\n")
        self.assertEqual(self.pan(*MARIA, "-dir=/SALES/daily", "-listtrans").stdout, "extract orders\nsummary\n")
        admin = ["-rep=old", "-user=admin", "-pass=Encrypted 2be98afc86aa7f2e4cb79ce71da9fa6d4"]
        self.assertEqual(self.kitchen(*admin, "-dir=/sales", "-listjobs").stdout, "nightly\n")
        for login in ["-user=maria", "-pass=wrong"], ["-user=nobody", "-pass=admin"], []:
            self.pan("-rep=old", *login, "-listdir", exits=1, says="Incorrect password or login")
        self.kitchen("-rep=old", "-job=nightly", exits=7, says="Incorrect password or login")
        self.kitchen(*MARIA, "-job=nope", exits=7, says="Can't find job : nope")
        self.assertEqual((self.folder / "team.db").read_bytes(), before)

    def test_a_missing_database_is_not_made(self):
        self.name_repository("SQLITE", self.folder / "other.db")
        self.pan(*MARIA, "-listdir", exits=1, says="Error connecting to the repository!")
        self.assertFalse((self.folder / "other.db").exists())

    def test_a_mapping(self):
        self.pan(*MARIA, "-dir=/sales", "-trans=customers", f"-param:OUT={self.folder}")
        self.assertEqual(self.read("customers.csv"), (TEAM / "customers.csv").read_text())

    def test_steps_and_entries_are_what_kettle_exports(self):
        def nodes(text):
            documents = ElementTree.fromstring(text).findall("*/*")
            return {(each.findtext(".//directory"), each.findtext(".//name"), node.findtext("name")): settings_in(node)
                    for each in documents for node in each.findall("step") + each.findall("entries/entry")}

        self.assertNotIn("WARNING", self.pan(*MARIA, "-exprep=all.xml").said)
        ours, kettles = nodes(self.read("all.xml")), nodes(unpacked("export.xml"))
        self.assertEqual(ours.keys(), kettles.keys())
        # A call by id becomes one by name, and the others are what Kettle makes up on loading.
        other = ("specification_method", "_object_id", "value/mask", "value/precision", "conversion_mask", "_symbol",
                 "collator_strength")
        for node, settings in kettles.items():
            for path, texts in settings.items():
                if texts and not path.endswith(other):
                    with self.subTest(node=node, path=path):
                        self.assertEqual(ours[node].get(path), texts)


class Importing(WithKettle):
    def setUp(self):
        super().setUp()
        self.serve()

    def take(self, *words, **checks):
        """Returns the changes, as actions and paths."""
        self.done = self.samovar("import", "kettle:old", "/", "--json", *words, **checks)
        commits = [json.loads(line) for line in self.done.stdout.splitlines()]
        return [(change["action"], change["path"]) for commit in commits for change in commit["changes"]]

    def edit(self, path, old, new):
        self.assertIn(old, self.content(path))
        self.server.commit((path, self.content(path).replace(old, new, 1).encode()))

    def delete_in_kettle(self, kind, name):
        parts = {"TRANSFORMATION": "STEP", "JOB": "JOBENTRY"}[kind]
        for table in parts, f"{parts}_ATTRIBUTE", kind:
            self.sql(f"delete from R_{table} where ID_{kind} = (select ID_{kind} from R_{kind} where NAME = '{name}')")

    def describe_calendar(self, text):
        self.sql(f"update R_TRANSFORMATION set DESCRIPTION = '{text}' where NAME = 'calendar'")

    def test_shared_objects_and_users(self):
        self.sql("""insert into R_USER select 4, 'left', PASSWORD, NAME, '', 0 from R_USER where ID_USER = 3;
                    insert into R_USER select 5, 'lazy', PASSWORD, NAME, '', 1 from R_USER where ID_USER = 1""")
        self.take(says=["new user: maria", "lazy, with no password", "left, with no password"])
        self.assertLessEqual({"/dwh.kdb", "/erp.kdb", "/etl-node-1.ksl", "/by-account.kps"}, self.paths())
        self.assertIn("Stands in for the shop's export.", self.content("/sales/daily/extract orders.ktr"))
        self.assertIn("<name>etl-node-1</name>", self.content("/finance/month_end.kjb"))
        self.check_nightly("out", "-rep=new", "-user=maria", "-pass=Sales-2024")
        self.samovar("rm", "/erp.kdb", exits=1, says="load_ledger")
        for user, password in ("admin", "admin"), ("guest", "guest"), ("lazy", "admin"), ("left", "Sales-2024"):
            self.assertRaises(Refused, self.daemon.login, user, password)
        self.samovar("user", "remove", "lazy")
        self.take()
        self.assertNotIn("lazy", self.samovar("user", "list").stdout)

    def test_wreckage_and_twins_are_reported_and_the_rest_comes_in(self):
        self.sql("""delete from R_STEP where NAME = 'spread';
                    delete from R_TRANSFORMATION where NAME = 'customers';
                    update R_TRANSFORMATION set ID_DIRECTORY = 99 where NAME = 'clean_name';
                    update R_TRANSFORMATION set ID_DIRECTORY = 4, NAME = 'Calendar' where ID_TRANSFORMATION = 8""")
        self.take(says=["load_ledger.ktr (id 1) cannot be loaded", "parts of a transformation", "its directory is gone",
                        "'Calendar' (id 8) is a twin"])
        self.assertLessEqual({CALENDAR, "/shared/Calendar (id 8).ktr", "/sales/nightly.kjb"}, self.paths())
        self.assertNotIn("/finance/load_ledger.ktr", self.paths())

    def test_unknown_attributes_are_kept(self):
        self.sql("""update R_STEP_TYPE set CODE = 'InHouse' where CODE = 'TableOutput';
                    insert into R_STEP_ATTRIBUTE values (9001, 1, 1, 2, 'novelty', 7, null)""")
        self.take(says=["'read ledger' (TableInput) has attributes", "novelty", "'write ledger' (InHouse) has"])
        text = self.content("/finance/load_ledger.ktr")
        document = ElementTree.fromstring(text)
        kept = {each.findtext("key"): each.findtext("value")
                for each in document.findall("step/attributes/*/attribute")}
        self.assertLessEqual({"novelty[2] (number)": "7", "table": "ledger", "column_name[1]": "booked"}.items(),
                             kept.items())
        self.assertEqual(document.findtext("step[type='InHouse']/connection"), "dwh")
        self.write({"later.ktr": text.replace("InHouse", "Dummy")})
        self.samovar("check", "later.ktr", exits=1, says="imported before Samovar had its type")

    def test_edits_on_both_sides_are_merged_again_and_again(self):
        self.take()
        self.edit(CALENDAR, "<trans_version/>", "<trans_version>ours</trans_version>")
        self.assertEqual(self.take(), [])
        for text in "first", "second":
            self.describe_calendar(text)
            self.assertEqual({path for _, path in self.take()}, {CALENDAR, CALENDAR + ".imported.xml"})
            self.assertIn(f"<description>{text}<", self.content(CALENDAR))
            self.assertIn(">ours<", self.content(CALENDAR))
        self.name_repository("SQLITE", self.folder / "team.db", name="elsewhere")
        self.samovar("import", "kettle:elsewhere", "/", says="Nothing to commit")

    def test_a_password_and_a_layout_of_our_own_survive(self):
        self.take()
        self.edit("/dwh.kdb", "Encrypted 2be98afc86aa79693a354bd75dd80aace", "rotated")
        self.edit("/finance/load_ledger.ktr", "<xloc>576<", "<xloc>600<")
        self.sql("""update R_DATABASE_ATTRIBUTE set VALUE_STR = 'ledgers' where CODE = 'PREFERRED_SCHEMA_NAME';
                    update R_DATABASE set PASSWORD = 'renewed' where NAME = 'erp'""")
        self.take()
        self.assertRegex(self.content("/dwh.kdb"), "(?s)>rotated<.*>ledgers<")
        self.assertIn(">renewed<", self.content("/erp.kdb"))
        self.assertIn("<xloc>600<", self.content("/finance/load_ledger.ktr"))
        self.assertNotRegex(self.samovar("cat", "/finance/load_ledger.ktr.imported.xml").stdout, "Encrypted|renewed")
        self.assertEqual(self.take(), [])

    def test_a_conflict_is_left_until_a_side_is_chosen(self):
        self.describe_calendar("base")
        self.take()
        self.edit(CALENDAR, ">base<", ">ours<")
        self.describe_calendar("theirs")
        self.sql("update R_JOB set DESCRIPTION = 'new' where NAME = 'nightly'")
        self.assertEqual(self.take(exits=1, says=f"conflict: {CALENDAR}"), [("changed", "/sales/nightly.kjb")])
        self.assertEqual(self.take(exits=1), [])
        self.take("--ours")
        self.assertEqual(self.take(), [])
        self.assertIn(">ours<", self.content(CALENDAR))
        self.describe_calendar("again")
        self.take("--theirs")
        self.assertIn(">again<", self.content(CALENDAR))
        self.assertNotIn(CALENDAR + ".imported.xml", self.paths())

    def test_moves_on_either_side(self):
        self.take()
        self.samovar("mv", "/finance/summary.ktr", "/finance/vat.ktr")
        self.sql("""update R_TRANSFORMATION set NAME = 'days', ID_DIRECTORY = 2 where NAME = 'calendar';
                    update R_TRANSFORMATION set DESCRIPTION = 'anew' where ID_TRANSFORMATION = 2""")
        self.assertIn(("moved", "/sales/days.ktr"), self.take())
        self.assertFalse({CALENDAR, "/finance/summary.ktr"} & self.paths())
        self.assertIn(">anew<", self.content("/finance/vat.ktr"))
        self.check_nightly("out", "-rep=new")
        self.assertEqual(self.take(), [])

    def test_deletions_on_either_side(self):
        self.take()
        self.server.commit(("/sales/own.kjb", self.content("/sales/nightly.kjb").encode()))
        self.samovar("rm", "/sales/customers.ktr")
        self.edit("/shared/clean_name.ktr", "<trans_version/>", "<trans_version>ours</trans_version>")
        self.delete_in_kettle("JOB", "month_end")
        self.delete_in_kettle("TRANSFORMATION", "clean_name")
        # As a failed save leaves it.
        self.sql("delete from R_TRANSFORMATION where NAME = 'load_ledger'")
        self.assertEqual(self.take(says="kept: /shared/clean_name.ktr"), [("deleted", "/finance/month_end.kjb")])
        self.sql("update R_TRANSFORMATION set DESCRIPTION = 'anew' where NAME = 'customers'")
        self.assertEqual(self.take(exits=1, says="it was deleted here"), [])
        self.take("--ours")
        self.delete_in_kettle("TRANSFORMATION", "calendar")
        self.take("--ours", says="still needed here")
        self.assertIn(CALENDAR, self.paths())
        self.assertNotIn("/sales/customers.ktr", self.paths())

    def test_an_export_file_runs_from_any_directory_and_goes_back(self):
        self.write({"export.xml": unpacked("export.xml")})
        self.samovar("import", "export.xml", "/old/team", says=["/old/team/dwh.kdb", "/old/team/etl-node-1.ksl"])
        self.check_nightly("first", "-rep=new", directory="/old/team/sales")
        self.samovar("export", "/old", "back.xml", "--with-secrets")
        self.samovar("import", "back.xml", "/again")
        self.samovar("rm", "-r", "/old")
        self.check_nightly("second", "-rep=new", directory="/again/old/team/sales")

    def test_a_file_repository_runs_from_another_directory(self):
        self.take()
        self.samovar("export", "/", "files", "--with-secrets")
        self.samovar("rm", "-r", "/sales", "/shared", "/finance")
        self.write({".kettle/repositories.xml": f"""<repositories><repository><id>KettleFileRepository</id>
            <name>files</name><base_directory>{self.folder}/files</base_directory></repository></repositories>"""})
        self.samovar("import", "kettle:files", "/team")
        self.check_nightly("out", "-rep=new", directory="/team/sales")

    def test_shared_xml(self):
        self.samovar("import", TEAM / "shared.xml", "/team")
        self.assertEqual(self.paths(),
                         {"/team/dwh.kdb", "/team/erp.kdb", "/team/etl-node-1.ksl", "/team/by-account.kps"})


if __name__ == "__main__":
    unittest.main()
