"""Tags, environments, and the runs that use them."""
from daemon import Refused
from documents import HERE, call, job, note
import databases
from team import Team, connection, kdb, query

NIGHTLY = ["-rep=team", "-dir=/sales", "-job=nightly"]


class Releasing(Team):
    def release(self, text):
        self.put({"/sales/nightly.kjb": job("nightly", call("part", "JOB", filename="/lib/part.kjb")),
                  "/lib/part.kjb": job("part", note("say", text))})

    def ran(self, *options, **checks):
        (self.folder / "path.txt").unlink(missing_ok=True)
        self.kitchen(*NIGHTLY, *options, **checks)
        return self.read("path.txt").strip()


class Tags(Releasing):
    def test_promote_and_roll_back(self):
        for text in ["one", "two", "three"]:
            self.release(text)
            self.samovar("tag", "set", "test", "/sales")
            self.samovar("tag", "promote", "test", "prod", "/sales", "-m", f"Release {text}")
        self.release("unreleased")
        self.assertEqual(self.ran("-rev=prod", says="revision 3 (tag prod)"), "three")
        self.samovar("tag", "rollback", "PROD", "/sales", says="/sales@prod is now revision 2")
        self.samovar("tag", "rollback", "prod", "/sales")
        self.samovar("tag", "rollback", "prod", "/sales", exits=1, says="nothing to go back to")
        self.assertEqual([self.ran("-rev=prod"), self.ran("-rev=2"), self.ran(says="Running revision 4.")],
                         ["one", "two", "unreleased"])
        self.samovar("tag", "remove", "prod", "/sales")
        self.assertEqual([(each["action"], each["revision"]) for each in self.listed("tag", "log", "prod", "/sales")],
                         [("removed", 1), ("rolled back", 1), ("rolled back", 2), ("set", 3), ("set", 2), ("set", 1)])
        self.assertEqual([each["name"] for each in self.listed("tag", "list")], ["test"])
        self.kitchen(*NIGHTLY, "-rev=prod", exits=7, says="no tag 'prod'")
        self.kitchen(*NIGHTLY, "-rev=99", exits=7, says="no revision 99")

    def test_a_tag_is_a_revision_everywhere_and_the_nearest_counts(self):
        self.put({"/a/x.sql": "old\n", "/b/y.sql": "old\n", "/b/me@home.sql": "mail"})
        self.samovar("tag", "set", "v1.0", "/")
        self.put({"/a/x.sql": "new\n", "/b/y.sql": "new\n", "/a/z.sql": ""})
        self.samovar("tag", "set", "v1.0", "/b")
        self.assertEqual([self.cat("/a/x.sql@v1.0"), self.cat("/b/y.sql@v1.0"), self.cat("/b/me@home.sql")],
                         ["old\n", "new\n", "mail"])
        self.assertEqual(self.samovar("ls", "/a@v1.0").stdout, "x.sql\n")
        self.assertEqual(len(self.listed("log", "/a@v1.0")), 1)
        self.samovar("export", "/a@v1.0", "out")
        self.assertEqual(self.files("out"), {"x.sql": "old\n"})
        self.samovar("checkout", "/a@v1.0", "work")
        self.assertEqual(self.read("work/a/x.sql"), "old\n")
        self.samovar("tag", "set", "next", "/a")
        self.assertRegex(self.samovar("diff", "/a@v1.0", "/a@next").stdout, r"(?s)x\.sql.*old.*new.*z\.sql")
        self.samovar("restore", "/a/x.sql@v1.0")
        self.assertEqual(self.cat("/a/x.sql"), "old\n")
        for name, place, text in [("12", "/a", "cannot name"), ("a.ktr", "/a", "cannot name"),
                                  ("ok", "/a/x.sql", "not a directory"), ("ok", "/a@9", "no revision 9")]:
            self.samovar("tag", "set", name, place, exits=1, says=text)

    def test_only_an_admin_moves_a_tag_that_an_environment_follows(self):
        self.release("one")
        self.samovar("env", "add", "prod", "--follow", "prod")
        self.samovar("tag", "set", "hidden", "/lib")
        ann = self.user("ann", sales="read,write")
        self.samovar("tag", "set", "test", "/sales", **ann)
        self.samovar("tag", "set", "test", "/lib", exits=1, **ann)
        self.samovar("tag", "promote", "test", "Prod", "/sales", exits=1, says="'admin'", **ann)
        self.assertEqual([each["name"] for each in self.listed("tag", "list", **ann)], ["test"])


class Environments(Releasing):
    def test_an_unchanged_command_runs_what_was_released(self):
        self.release("${REGION} ${DB_PASSWORD}")
        self.write({".kettle/kettle.properties": "REGION=local\n"})
        self.samovar("env", "add", "prod", "--follow", "live")
        self.samovar("env", "set", "prod", "REGION=北", "DB_PASSWORD", "DB_URL=sftp://me:in-a-url@host", stdin="hunter2\n")
        self.samovar("login", "--env", "prud", exits=1, says="no environment 'prud'")
        self.samovar("login", "--env", "prod")
        self.kitchen(*NIGHTLY, exits=7, says="no tag 'live'")
        self.samovar("tag", "set", "live", "/sales")
        self.release("unreleased ${REGION}")
        self.samovar("login", self.daemon.url, "--name", "team", SAMOVAR_TOKEN=self.admin.token, says="environment prod")
        self.assertEqual(self.ran(says="revision 1 (tag live) in the environment prod (version 2)"), "北 hunter2")
        self.assertEqual(self.ran("-rev=2"), "unreleased 北")
        self.samovar("env", "add", "dev")
        self.assertEqual(self.ran("-env=dev"), "unreleased local")

        shown = [self.samovar("env", "show", "prod", says=["REGION", "sealed"]).said, self.samovar("audit").said,
                 databases.shared().sql(self.url, "select name, value from sv_environment_variable")]
        self.assertNotRegex(" ".join(shown), "hunter2|in-a-url")
        self.assertIn("environment.use", shown[1])
        ann = self.user("ann", root="read")
        self.kitchen(*NIGHTLY, exits=7, says="lacks the right 'secrets'", **ann)
        self.samovar("env", "set", "prod", "REGION=x", exits=1, says="'admin'", **ann)
        self.samovar("env", "unset", "prod", "DB_PASSWORD", "DB_URL")
        self.assertEqual(self.ran(**ann), "北 ${DB_PASSWORD}")
        self.samovar("env", "remove", "prod")
        self.kitchen(*NIGHTLY, exits=7, says="no environment 'prod'")

    def test_a_connection_is_overridden_allowed_or_refused(self):
        self.put({"/sales/dwh.kdb": kdb("production"), "/dev/db.kdb": kdb("sandbox"), "/sales/bound.ktr": query(),
                  "/hr/own.ktr": query(connection("payroll"), connection("unused", name="spare"))})
        self.samovar("env", "add", "dev")
        for path in ["/sales/bound.ktr", "/hr/own.ktr"]:
            with self.assertRaisesRegex(Refused, "neither overrides nor allows"):
                self.handed(path, environment="dev")
        self.samovar("env", "override", "dev", "/sales/dwh.kdb", "/dev/db.kdb")
        self.samovar("env", "allow", "dev", "/hr/own.ktr#DWH", says="allow")
        self.samovar("mv", "/sales/dwh.kdb", "/sales/warehouse.kdb")
        self.assertEqual(self.reached("/sales/bound.ktr", environment="dev"), {"dwh": "sandbox"})
        self.assertEqual(self.reached("/hr/own.ktr", environment="dev"), {"dwh": "payroll"})
        self.samovar("env", "override", "dev", "/hr/own.ktr#dwh", "/dev/db.kdb")
        self.samovar("env", "allow", "dev", "/")
        self.assertEqual(self.reached("/hr/own.ktr", environment="dev"), {"dwh": "sandbox", "spare": "unused"})
        self.samovar("rm", "/dev/db.kdb", exits=1, says="the environment 'dev' uses")
        self.samovar("env", "forget", "dev", "/sales/warehouse.kdb")
        self.assertEqual(self.reached("/sales/bound.ktr", environment="dev"), {"dwh": "production"})
        self.samovar("env", "override", "dev", "/sales", "/dev/db.kdb", exits=1, says="is a directory")
        self.samovar("env", "override", "dev", "/dev/db.kdb", "/hr/own.ktr", exits=1, says="not a connection")

    def test_a_run_that_would_be_refused_does_not_begin(self):
        self.put({"/sales/nightly.kjb": job("nightly", note("began"), call("load", filename="/hr/own.ktr")),
                  "/hr/own.ktr": query(connection("payroll"))})
        self.samovar("env", "add", "dev", "/sales")
        self.kitchen(*NIGHTLY, "-env=dev", exits=7, says="/hr/own.ktr uses its own connection 'dwh'")
        self.kitchen(*NIGHTLY, exits=7, says="lacks the right 'read'", **self.user("ann", sales="read"))
        self.kitchen(*NIGHTLY, exits=7, says="lacks the right 'secrets'", **self.user("bob", root="read"))
        self.pan("-rep=team", "-env=dev", "-dir=/hr", "-trans=own", exits=1, says="outside the directory")
        self.assertFalse((self.folder / "path.txt").exists())

    def test_no_other_way_of_calling_gets_past_an_environment(self):
        own = query(connection("payroll"))
        self.write({"local.ktr": own})
        self.put({"/main.kjb": job("main", call("load", filename="${FILE}"), parameters={"FILE": ""}),
                  "/own.ktr": own, "/own.xml": own})
        self.samovar("env", "add", "dev")
        for file, text in [("/own.ktr", "neither overrides"), (f"{HERE}/own.xml", "neither overrides"),
                           (self.folder / "local.ktr", "outside the repository")]:
            self.kitchen("-rep=team", "-env=dev", "-job=main", f"-param:FILE={file}", exits=1, says=text)
        self.pan("-rep=team", "-env=dev", "-file=local.ktr", exits=1, says="outside the repository")
        self.pan("-env=dev", "-file=local.ktr", exits=8, says="need a Samovar server")

    def test_a_connection_of_the_release_is_in_use(self):
        self.put({"/dwh.kdb": kdb("db"), "/sales/a.ktr": query()})
        self.samovar("tag", "set", "prod", "/sales")
        self.samovar("env", "add", "prod", "--follow", "prod")
        self.samovar("rm", "/sales/a.ktr")
        self.samovar("rm", "/dwh.kdb", exits=1, says="/sales/a.ktr@prod uses /dwh.kdb")
        self.samovar("tag", "set", "prod", "/sales")
        self.samovar("rm", "/dwh.kdb")
