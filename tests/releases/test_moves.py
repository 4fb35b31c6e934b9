"""Moving and deleting what is called, and locks."""
from documents import HERE, NIGHTLY_OUTPUT, PROJECT, call, grid, job, transformation
from team import Team

LOAD = transformation("load", grid("Oslo"))


def caller(target):
    return job("caller", call("go", filename=target))


class Moves(Team):
    def test_a_project_runs_after_all_of_it_has_moved(self):
        self.put(PROJECT)
        self.samovar("mv", "/shared/cities.ktr", "/lib/towns & cities.ktr", says="changed  /shop/nightly.kjb")
        self.assertEqual(self.cat("/shop/nightly.kjb"),
                         PROJECT["shop/nightly.kjb"].replace("/shared/cities", "/lib/towns &amp; cities"))
        self.samovar("mv", "/销售", "/报告/销售")
        self.samovar("mv", "/shop/daily/new orders.ktr", "/lib/orders.ktr")
        self.assertIn(f"{HERE}/../../lib/orders.ktr", self.cat("/shop/daily/load.kjb"))
        self.samovar("mv", "/shop", "/stores/shop")
        self.assertIn(f"<directory>{HERE}/daily<", self.cat("/stores/shop/nightly.kjb"))
        self.samovar("mv", "/stores/shop/nightly.kjb", "/jobs/")
        self.samovar("mv", "/lib", "/Lib", says="changed  /jobs/nightly.kjb")
        (self.folder / "out").mkdir()
        self.kitchen("-rep=team", "-dir=/jobs", "-job=nightly", "-param:OUT=out")
        self.assertEqual(self.files("out"), {**NIGHTLY_OUTPUT, "where.txt": "load in repo:///stores/shop/daily\n"})

    def test_a_rewritten_caller_keeps_its_passwords_and_encoding(self):
        def saved(target):
            text = job("é", call("go", filename=target), {"name": "ftp", "type": "FTP", "password": "s&cret"})
            return ('<?xml version="1.0" encoding="ISO-8859-1"?>\n' + text).replace("\n", "\r\n").encode("latin-1")
        self.put({"/j.kjb": saved("/a.ktr"), "/a.ktr": LOAD})
        self.samovar("mv", "/a.ktr", "/表.ktr", exits=1, says="/j.kjb cannot be rewritten")
        self.samovar("mv", "/a.ktr", "/à.ktr")
        self.assertEqual(self.admin.get("content", path="/j.kjb", secrets="true"), saved("/à.ktr"))

    def test_calls_built_from_variables_are_listed(self):
        self.put({"/etl/load_eu.ktr": LOAD, "/etl/name.kjb": caller(HERE + "/load_${REGION}.ktr"),
                  "/folder.kjb": caller("${HOME}/load_eu"), "/etl/other.kjb": caller(HERE + "/send_${REGION}.ktr"),
                  "/hr/other.kjb": caller(HERE + "/${ANY}.ktr")})
        said = self.samovar("mv", "/etl/load_eu.ktr", "/etl/eu.ktr", says=["/etl/name.kjb: 'go'", "/folder.kjb"]).said
        self.assertNotIn("other.kjb", said)
        self.samovar("mv", "/hr/other.kjb", "/", says="/other.kjb: 'go' calls")

    def test_callers_keep_to_a_path_that_is_filled_again(self):
        self.put({"/a.ktr": LOAD, "/j.kjb": caller("/a.ktr")})
        self.admin.commit({"action": "move", "path": "/a.ktr", "to": "/old.ktr"}, ("/a.ktr", LOAD.encode()))
        self.assertEqual(self.cat("/j.kjb"), caller("/a.ktr"))

    def test_nothing_is_left_dangling_unless_forced(self):
        self.put({"/a.ktr": LOAD, "/j.kjb": caller("/a.ktr"), "/never.kjb": caller("/b.ktr")}, says="warning: ")
        self.samovar("rm", "/a.ktr", exits=1, says=["/j.kjb:", "'go' calls /a.ktr", "--force"])
        self.samovar("mv", "/a.ktr", "/c.ktr")
        self.samovar("restore", "/j.kjb@1", exits=1, says="has been moved or deleted")
        self.put({"/j.kjb": caller("/a.ktr")}, exits=1, says=["has been moved or deleted", "--force"])
        self.put({"/j.kjb": caller("/a.ktr")}, "--force", says="warning: ")
        self.put({"/j.kjb": caller("/a.ktr") + "<!-- no worse -->"}, says="warning: ")
        self.put({"/j.kjb": caller("/c.ktr")})
        self.samovar("rm", "/c.ktr", "/j.kjb")

    def test_what_cannot_be_read_is_neither_rewritten_nor_named(self):
        self.put({"/lib/a.ktr": LOAD, "/layoffs/plan.kjb": caller("/lib/a.ktr"), "/layoffs/any.kjb": caller("${ANY}"),
                  "/docs/seen.kjb": caller("/lib/a.ktr")})
        ann = self.user("ann", lib="read,write", docs="read")
        for words, exits in [(["rm", "/lib/a.ktr"], 1), (["mv", "/lib/a.ktr", "/lib/b.ktr"], 1),
                             (["mv", "/lib/a.ktr", "/lib/b.ktr", "--force", "--json"], 0)]:
            done = self.samovar(*words, exits=exits, says=["where you cannot read", "/docs/seen.kjb"], **ann)
            self.assertNotIn("layoffs", done.said)
        self.assertEqual(self.cat("/docs/seen.kjb"), caller("/lib/a.ktr"))
        self.samovar("rm", "-r", "/layoffs")
        self.assertNotIn("layoffs", self.samovar("ls", "--deleted", **ann).said)

    def test_deleted_things_are_listed_and_restored(self):
        self.put({"/a/x.sql": "1", "/a/b/y.sql": "2", "/a b.sql": "3"})
        self.samovar("rm", "-r", "/a/b", "/a b.sql")
        self.samovar("rm", "/a/x.sql")
        self.assertEqual([(each["path"], each["revision"]) for each in self.listed("ls", "--deleted", "/a")],
                         [("/a/b", 2), ("/a/b/y.sql", 2), ("/a/x.sql", 3)])
        self.samovar("restore", "--deleted", "/A/B")
        self.samovar("restore", "--deleted", "/a/b", exits=1, says="not among what is deleted")
        self.assertEqual(self.cat("/a/b/y.sql"), "2")
        self.assertEqual([each["path"] for each in self.listed("ls", "--deleted")], ["/a b.sql", "/a/x.sql"])


class Locks(Team):
    def setUp(self):
        super().setUp()
        self.put({"/etl/a.ktr": LOAD, "/etl/j.kjb": caller("/etl/a.ktr"), "/other.sql": "1"})
        self.ann, self.bob = (self.user(name, root="read,write") for name in ["ann", "bob"])

    def test_a_lock_stops_all_but_its_owner_until_it_is_broken(self):
        self.samovar("lock", "/etl/j.kjb", "-m", "Until Friday", **self.ann)
        held = {"exits": 1, "says": "/etl/j.kjb is locked by ann: Until Friday"}
        self.put({"/etl/j.kjb": job("mine")}, **held)
        for words in [["rm", "-rf", "/etl"], ["mv", "/etl", "/x"], ["mv", "/etl/a.ktr", "/"], ["lock", "/etl"],
                      ["unlock", "/etl/j.kjb"]]:
            self.samovar(*words, **held, **self.bob)
        self.samovar("unlock", "/etl/j.kjb", "--break", exits=1, says="admin", **self.bob)
        self.samovar("mv", "/etl/j.kjb", "/j.kjb", **self.ann)
        self.assertEqual([(each["path"], each["owner"]) for each in self.listed("lock")], [("/j.kjb", "ann")])
        self.assertEqual(self.listed("lock", **self.user("eve", etl="read")), [])
        self.samovar("unlock", "/j.kjb", "--break")
        self.samovar("rm", "/j.kjb", **self.bob)

    def test_a_lock_on_a_directory_covers_what_enters_and_leaves(self):
        self.samovar("lock", "/etl", **self.ann)
        for words in [["mkdir", "/etl/new/deep"], ["mv", "/other.sql", "/etl"], ["mv", "/etl/j.kjb", "/"]]:
            self.samovar(*words, exits=1, says="/etl is locked by ann", **self.bob)
        self.samovar("rm", "/other.sql", **self.bob)
        self.samovar("rm", "-r", "/etl", **self.ann)
        self.samovar("restore", "/etl@1", **self.bob)
        self.assertEqual(self.listed("lock"), [])
