"""Which connection a document is bound to, and what a run is then given."""
import codecs

from daemon import Refused
from documents import job, xml
from team import Team, connection, kdb, query


class Binding(Team):
    def test_an_equal_or_absent_copy_is_bound_to_the_nearest(self):
        equal = query(connection("sales", name="DWH", password="stale", port=1, servername="",
                                 attributes={"attribute": {"code": "PORT_NUMBER", "attribute": 5432}}))
        self.put({"/dwh.kdb": kdb("root"), "/sales/a/equal.ktr": equal, "/sales/absent.ktr": query(),
                  "/sales/dwh.kdb": kdb("sales", port=5432), "/hr/absent.ktr": query(),
                  "/hr/own.ktr": query(connection("mine", name="erp"), uses="erp")})
        self.put({"/sales/dwh.kdb": kdb("sales2", password="new\nline")})
        self.assertEqual(self.reached("/sales/a/equal.ktr"), {"DWH": "sales2"})
        self.assertEqual(self.reached("/sales/a/equal.ktr", "password", revision=1), {"DWH": "new\nline"})
        self.assertEqual(self.reached("/sales/absent.ktr"), {"dwh": "sales2"})
        self.assertEqual(self.reached("/hr/absent.ktr"), {"dwh": "root"})
        self.assertEqual(self.reached("/hr/own.ktr", "password"), {"erp": "hush"})
        self.assertEqual(self.cat("/sales/a/equal.ktr", "--with-secrets"), equal)
        handed = self.handed("/sales/a/equal.ktr").decode()
        self.assertEqual(handed.splitlines().index("<step>"), equal.splitlines().index("<step>"))

    def test_a_log_table_uses_its_connection(self):
        log = xml("job-log-table", {"connection": "dwh", "table": "runs"})
        self.put({"/dwh.kdb": kdb("root"), "/j.kjb": job("j").replace("<entries>", log + "<entries>")})
        self.assertEqual(self.reached("/j.kjb"), {"dwh": "root"})

    def test_a_copy_that_differs_needs_a_choice(self):
        self.put({"/dwh.kdb": kdb("shared")})
        mine = query(connection("mine", password="my own"))
        self.put({"/a.ktr": mine}, exits=1, says=["a.ktr:", "'dwh' differs from /dwh.kdb in server", "--connections"])
        self.put({"/a.ktr": mine}, "--connections=both", exits=2)
        self.put({"/a.ktr": mine}, "--connections=own")
        self.put({"/a.ktr": mine + "<!-- edited -->"})
        self.put({"/a.ktr": mine, "/b.ktr": mine}, "--connections=shared")
        self.assertEqual([self.reached("/a.ktr"), self.reached("/b.ktr")], [{"dwh": "mine"}, {"dwh": "shared"}])
        self.put({"/a.ktr": mine}, "--connections=shared", says="changed  /a.ktr")
        self.assertEqual(self.reached("/a.ktr"), {"dwh": "shared"})

        self.put({"/c.ktr": mine, "/d.ktr": query(connection("third"))}, "--connections=update", exits=1,
                 says="in different ways")
        self.put({"/c.ktr": mine, "/d.ktr": query(connection("shared"))}, "--connections=update",
                 says="changed  /dwh.kdb")
        self.assertEqual(self.reached("/d.ktr", "password"), {"dwh": "my own"})
        self.assertNotIn("my own", self.cat("/dwh.kdb"))

    def test_an_untouched_copy_stays_bound_and_never_reverts_the_shared_one(self):
        self.put({"/dwh.kdb": kdb("old"), "/a.ktr": query(connection("old"))})
        self.put({"/dwh.kdb": kdb("new")})
        self.put({"/a.ktr": self.cat("/a.ktr") + "<!-- edited -->"}, "--connections=update")
        self.assertEqual(self.reached("/a.ktr"), {"dwh": "new"})
        self.put({"/a.ktr": query(connection("edited"))}, exits=1, says="differs")

    def test_moves_and_new_connections_rebind_nothing(self):
        self.put({"/a/dwh.kdb": kdb("a"), "/a/in/x.ktr": query(connection("a")), "/b/dwh.kdb": kdb("b"),
                  "/c/own.ktr": query(connection("c"))})
        self.put({"/a/in/dwh.kdb": kdb("nearer"), "/c/dwh.kdb": kdb("c", password="other")})
        self.assertEqual(self.reached("/a/in/x.ktr"), {"dwh": "a"})
        self.assertEqual(self.reached("/c/own.ktr", "password"), {"dwh": "hush"})
        self.samovar("mv", "/a/in/x.ktr", "/b")
        self.samovar("mv", "/a/dwh.kdb", "/elsewhere/renamed.kdb")
        self.put({"/elsewhere/renamed.kdb": kdb("a2"), "/b/x.ktr": query(connection("a")) + "<!-- edited -->"})
        self.assertEqual(self.reached("/b/x.ktr"), {"dwh": "a2"})

    def test_a_kettle_repository_binds_by_name(self):
        files = {"the file.kdb": kdb("repository"), "etl/a.ktr": query(connection("stale"))}
        self.write({**files, "repository.log": ""}, "kettle")
        self.samovar("import", "kettle", "/team", says="'dwh' differs from /team/the file.kdb in server")
        self.assertEqual(self.reached("/team/etl/a.ktr"), {"dwh": "repository"})

    def test_spoon_may_copy_the_placeholder_of_a_shared_connection(self):
        self.put({"/dwh.kdb": kdb("db")})
        saved = query().replace("<order>", self.cat("/dwh.kdb") + "<order>")
        self.put({"/new.ktr": saved})
        self.assertEqual(self.cat("/new.ktr", "--with-secrets"), saved)
        self.put({"/new.ktr": saved.replace("<type>POSTGRESQL", "<port>1</port><type>POSTGRESQL")}, "--connections=update")
        self.assertEqual([self.reached("/new.ktr", tag) for tag in ["port", "password"]], [{"dwh": "1"}, {"dwh": "hush"}])
        for choice in ["own", "update"]:
            self.put({"/new.ktr": saved.replace(">db<", ">another<")}, f"--connections={choice}", exits=1,
                     says="enter the password")

    def test_files_as_they_are_really_saved(self):
        self.put({"/dwh.kdb": kdb("db", database="é")})
        text = query(connection("db", database="é"))
        declared = '<?xml version="1.0" encoding="{}"?>\n'.format
        files = {"/bom.ktr": codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
                 "/latin.ktr": (declared("ISO-8859-1") + text).encode("latin-1"),
                 "/wide.ktr": (declared("UTF-16") + text).encode("utf-16")}
        self.put(files)
        self.put({"/dwh.kdb": kdb("db", database="仓库")})
        for path in files:
            self.assertEqual(self.reached(path, "database"), {"dwh": "仓库"})

    def test_a_run_keeps_the_connections_of_its_start(self):
        self.put({"/dwh.kdb": kdb("first"), "/a.ktr": query()})
        start = self.admin.get("run/start", path="/a.ktr")
        self.put({"/dwh.kdb": kdb("second")})
        self.assertIn(b">first<", self.admin.get("run/content", path="/a.ktr", connections=start["connections"]))

    def test_a_connection_in_use_is_not_deleted_unless_forced(self):
        self.put({"/dwh.kdb": kdb("db"), "/a.ktr": query(connection("db")), "/b.ktr": query()})
        self.samovar("rm", "/b.ktr")
        self.samovar("rm", "/dwh.kdb", exits=1, says=["/a.ktr uses /dwh.kdb", "--force"])
        self.samovar("rm", "/dwh.kdb", "--force", says="warning: /a.ktr uses")
        self.samovar("restore", "--deleted", "/b.ktr", exits=1, says="has been deleted")
        self.put({"/a.ktr": query(connection("db")) + "<!-- edited -->"})
        self.pan("-rep=team", "-trans=a", exits=1, says="(/dwh.kdb), which has been deleted")
        self.samovar("restore", "--deleted", "/dwh.kdb")
        self.assertEqual(self.reached("/a.ktr"), {"dwh": "db"})
        self.samovar("rm", "/dwh.kdb", "/a.ktr")

    def test_a_run_needs_secrets_on_each_connection_that_it_uses(self):
        erp = connection("erp", name="erp")
        self.put({"/db/dwh.kdb": kdb("db"), "/db/erp.kdb": xml("connection", erp),
                  "/db/a.ktr": query(connection("db"), erp)})
        self.samovar("mv", "/db/a.ktr", "/etl/")
        self.samovar("mv", "/db/erp.kdb", "/vault/")
        self.assertEqual(self.reached("/etl/a.ktr", user=self.user("ann", etl="read", db="read,secrets")), {"dwh": "db"})
        with self.assertRaises(Refused) as refused:
            self.handed("/etl/a.ktr", self.user("bob", etl="read,secrets"))
        self.assertEqual(refused.exception.status, 403)
        self.assertNotIn("/db", refused.exception.message)
