"""checkout, status, diff, update, commit, resolve, revert and blame, against a real server."""
import json
import os
import shutil
import subprocess
import unittest

import databases
from daemon import Daemon
from documents import HERE, PASSWORD, call, job, xml
from sketches import Sketch, big, query, select
from workspace import BIN, Workspace

ORDERS = "sales/orders.ktr"


def connection(name, server="localhost"):
    return xml("connection", {"name": name, "server": server, "type": "POSTGRESQL", "password": PASSWORD})


PROJECT = {
    "dwh.kdb": connection("dwh"),
    "sales/daily/erp.kdb": connection("erp"),
    ORDERS: str(Sketch(query("read"), big("big", 100, "pick"), select("pick", "id", "qty"))),
    "sales/nightly.kjb": job("nightly", call("orders", filename=f"{HERE}/orders.ktr")),
    "sales/daily/load.sql": "one\ntwo\nthree\n",
    "finance/erp.kdb": connection("erp", "elsewhere"),
}


class Team(Workspace):
    """Ann and Bob each have a working folder of /sales."""

    def begin(self, database=None):
        self.daemon = self.enterContext(Daemon(database))
        self.server = self.daemon.login()
        self.environment.update(SAMOVAR_URL=self.daemon.url, SAMOVAR_TOKEN=self.server.token)
        self.server.commit(*((f"/{name}", text.encode()) for name, text in PROJECT.items()))
        for user in "ann", "bob":
            shutil.rmtree(self.folder / user, ignore_errors=True)
            self.samovar("checkout", "/sales", user)

    def inside(self, user, *words, **checks):
        home, self.folder = self.folder, self.folder / user
        try:
            return self.samovar(*words, **checks).stdout
        finally:
            self.folder = home

    def ann(self, *words, **checks):
        return self.inside("ann", *words, **checks)

    def bob(self, *words, **checks):
        return self.inside("bob", *words, **checks)

    def status(self, user):
        return {file["name"]: file["state"] for file in map(json.loads, self.inside(user, "status", "--json").splitlines())}

    def edit(self, name, old, new):
        self.assertIn(old, self.read(name))
        self.write({name: self.read(name).replace(old, new)})

    def move(self, old, new):
        os.renames(self.folder / old, self.folder / new)

    def stored(self, name, *options):
        return self.samovar("cat", f"/{name}", *options).stdout

    def saved_copies(self, user):
        return list(self.files(f"{user}/.samovar/saved").values())


class OnEachDatabase(Team):
    def test_stale_commits(self):
        for kind in databases.KINDS:
            with self.subTest(kind), databases.start(kind) as server:
                self.begin(server.fresh())
                self.edit(f"ann/{ORDERS}", ">big<", ">large<")
                self.ann("commit", "-m", "Rename")
                self.edit(f"bob/{ORDERS}", "<text>100", "<text>250")
                self.bob("commit", "-m", "Raise", says=["merged", "Committed revision 3"])
                self.assertEqual(self.stored(ORDERS), self.read(f"bob/{ORDERS}"))
                self.samovar("diff", "/sales@2", "/sales@3", says="Filter rows 'large': amount > 100 → 250")

                self.edit(f"ann/{ORDERS}", "<text>100", "<text>7")
                self.write({"ann/sales/new.sql": "new"})
                mine = self.read(f"ann/{ORDERS}")
                self.ann("commit", "-m", "Lower", exits=1, says=["amount > 7", "amount > 250", "nothing was committed"])
                self.assertEqual(self.server.get("head")["revision"], 3)
                self.assertEqual(self.read(f"ann/{ORDERS}"), mine)
                self.assertEqual(self.status("ann"), {ORDERS: "conflict", "sales/new.sql": "added"})
                self.ann("resolve", exits=1, says="1. Filter rows 'large'")
                self.ann("resolve", ORDERS, "--choose", "1=ours")
                self.ann("commit", "-m", "Lower")
                self.assertIn("<text>7", self.stored(ORDERS))
                self.daemon.stop()


class WorkingFolders(Team):
    def setUp(self):
        super().setUp()
        self.begin()

    def test_layout_of_the_folder(self):
        names = {name for name in self.files("ann") if not name.startswith(".samovar")}
        self.assertEqual(names, {"dwh.kdb", "erp.kdb", ORDERS, "sales/nightly.kjb", "sales/daily/load.sql"})
        self.assertNotIn(PASSWORD, "".join(self.files("ann").values()))
        self.write({"repository.log": "saved", ".meta/metastore/x": "", "other/x.ktr": PROJECT[ORDERS]}, "ann")
        self.assertEqual(self.status("ann"), {"other/": "ignored"})
        self.ann("commit", "-m", "Nothing", says=["Nothing to commit", "left out: other"])
        self.samovar("checkout", "/sales", "ann", exits=1, says="not an empty folder")
        self.samovar("checkout", "/sales", "secret", "--with-secrets")
        self.assertEqual(self.read("secret/dwh.kdb"), PROJECT["dwh.kdb"])

    def test_connections(self):
        self.samovar("checkout", "/", "all", exits=1, says="/finance/erp.kdb and /sales/daily/erp.kdb")
        self.assertFalse((self.folder / "all").exists())
        self.edit("ann/erp.kdb", "POSTGRESQL", "MYSQL")
        self.write({"ann/crm.kdb": connection("crm"), "ann/sales/daily/hr.kdb": connection("hr")})
        self.ann("commit", "-m", "Connections", says=["/sales/daily/erp.kdb", "/sales/crm.kdb", "/sales/daily/hr.kdb"])
        self.assertEqual(self.stored("sales/daily/erp.kdb", "--with-secrets"),
                         connection("erp").replace("POSTGRESQL", "MYSQL"))
        self.assertEqual((self.status("ann"), self.read("ann/hr.kdb")), ({}, connection("hr")))
        self.write({"ann/sales/daily/dwh.kdb": connection("dwh")})
        self.ann("commit", "-m", "Clash", exits=1, says="name of another connection")

    def test_saving_again_is_no_change(self):
        self.edit(f"ann/{ORDERS}", "<name>t</name>", "<name>orders</name><modified_date>2025/01/01</modified_date>")
        self.edit(f"ann/{ORDERS}", "<order>", self.read("ann/dwh.kdb") + "<order>")
        self.assertEqual((self.status("ann"), self.ann("diff")), ({}, ""))
        self.edit("ann/dwh.kdb", "POSTGRESQL", "MYSQL")
        self.assertEqual(self.status("ann"), {"dwh.kdb": "modified"})
        self.ann("revert", "dwh.kdb")
        self.edit(f"ann/{ORDERS}", "<xloc>100", "<xloc>120")
        self.assertEqual(self.status("ann"), {ORDERS: "layout"})
        self.ann("commit", "-m", "With a copy of the connection", says="Committed")
        self.assertEqual(self.status("ann"), {})

    def test_moves_keep_history_and_local_edits(self):
        self.move(f"ann/{ORDERS}", "ann/sales/new/all orders.ktr")
        self.edit("ann/sales/new/all orders.ktr", "<text>100", "<text>250")
        self.assertEqual(self.status("ann"), {"sales/new/all orders.ktr": "moved"})
        self.ann("commit", "-m", "Move")
        self.assertEqual(self.status("ann"), {})
        self.assertEqual(self.read("ann/sales/nightly.kjb"), self.stored("sales/nightly.kjb"))
        self.assertEqual(len(self.server.get("history", path="/sales/new/all orders.ktr")["commits"]), 2)
        self.samovar("diff", "/sales/new/all orders.ktr@1", says=["moved", "100 → 250"])
        self.edit(f"bob/{ORDERS}", "from orders", "from sales")
        self.bob("update")
        self.assertEqual(self.status("bob"), {"sales/new/all orders.ktr": "modified"})
        self.bob("diff", says="+from sales")

    def test_directories(self):
        (self.folder / "ann/sales/empty").mkdir()
        self.ann("commit", "-m", "Add", says="/sales/empty/")
        self.bob("update")
        (self.folder / "bob/sales/empty").rmdir()
        shutil.rmtree(self.folder / "bob/sales/daily")
        self.bob("commit", "-m", "Remove", says=["/sales/empty/", "load.sql"])
        self.assertEqual(self.status("bob"), {})
        self.ann("update")
        self.assertEqual(sorted(os.listdir(self.folder / "ann/sales")), ["daily", "nightly.kjb", "orders.ktr"])

    def test_deletion_on_the_server_loses_no_work(self):
        self.samovar("rm", "/sales/daily/load.sql")
        self.write({"bob/sales/daily/load.sql": "mine"})
        self.bob("update", exits=1, says="removed")
        self.bob("resolve", "--ours")
        self.assertEqual(self.status("bob"), {"sales/daily/load.sql": "added"})
        self.write({"ann/sales/daily/load.sql": "mine"})
        self.ann("update", exits=1)
        self.ann("resolve", "--theirs")
        self.assertEqual((self.status("ann"), self.saved_copies("ann")), ({}, ["mine"]))

    def test_a_new_file_is_not_overwritten(self):
        self.write({"ann/sales/new.sql": "ann's", "bob/sales/new.sql": "bob's", "bob/sales/moved.sql": "in the way"})
        self.move("ann/sales/daily/load.sql", "ann/sales/moved.sql")
        self.ann("commit", "-m", "Add")
        self.bob("update", exits=1, says=["other content", "in the way"])
        self.assertEqual([self.read(f"bob/sales/{name}.sql") for name in ("new", "moved")], ["bob's", "in the way"])
        self.bob("resolve", "sales/new.sql", "--ours")
        self.move("bob/sales/moved.sql", "bob/sales/aside.sql")
        self.bob("update")
        self.assertEqual(self.status("bob"), {"sales/new.sql": "modified", "sales/aside.sql": "added"})

    def test_a_malformed_file_is_kept(self):
        self.edit(f"ann/{ORDERS}", "<text>100", "<text>250")
        self.ann("commit", "-m", "Raise")
        self.write({f"bob/{ORDERS}": "<transformation>"})
        self.bob("update", exits=1)
        self.assertEqual(self.read(f"bob/{ORDERS}"), "<transformation>")

    def test_commands_cut_short_can_be_run_again(self):
        self.move("ann/sales/daily/load.sql", "ann/sales/load.sql")
        self.edit(f"ann/{ORDERS}", "<text>100", "<text>250")
        self.write({"ann/sales/new.sql": "new"})
        self.edit(f"bob/{ORDERS}", "from orders", "from sales")
        for user, words, status in ("ann", ["commit", "-m", "All"], {}), ("bob", ["update"], {ORDERS: "modified"}):
            state = self.files(f"{user}/.samovar")
            self.inside(user, *words)
            done = self.read(f"{user}/{ORDERS}")
            self.write(state, f"{user}/.samovar")
            self.inside(user, *words)
            self.assertEqual((self.read(f"{user}/{ORDERS}"), self.status(user)), (done, status))
        self.assertEqual(self.server.get("head")["revision"], 2)

    def test_commits_at_the_same_time_all_arrive(self):
        users = [f"user{number}" for number in range(6)]
        for user in users:
            self.samovar("checkout", "/sales", user)
            self.edit(f"{user}/{ORDERS}", "</parameters>", xml("parameter", {"name": user}) + "</parameters>")
        commits = [subprocess.Popen([BIN / "samovar", "commit", "-m", user], cwd=self.folder / user, env=self.environment,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for user in users]
        self.assertEqual([commit.wait() for commit in commits], [0] * len(users))
        for user in users:
            self.assertEqual(self.stored(ORDERS).count(user), 1)

    def test_part_of_a_folder_and_revert(self):
        self.edit(f"ann/{ORDERS}", "<text>100", "<text>250")
        self.write({"ann/sales/daily/load.sql": "changed", "ann/sales/new.sql": "new"})
        (self.folder / "ann/dwh.kdb").unlink()
        self.inside("ann/sales", "commit", "-m", "One", "orders.ktr", says="1 change")
        self.ann("revert", ".")
        self.assertEqual((self.status("ann"), self.saved_copies("ann")), ({"sales/new.sql": "added"}, ["changed"]))
        self.ann("update", "--to", "1")
        self.assertEqual(self.read(f"ann/{ORDERS}"), PROJECT[ORDERS])

    def test_tags_and_the_options_of_commit(self):
        self.server.post("tags/live", path="/sales", action="set")
        self.edit(f"ann/{ORDERS}", "<order>", connection("dwh", "another host") + "<order>")
        self.edit(f"ann/{ORDERS}", "<sql>", "<connection>dwh</connection><sql>")
        self.ann("commit", "-m", "Differs", exits=1, says="--connections")
        self.ann("commit", "-m", "Differs", "--connections", "update")
        self.assertIn("another host", self.read("ann/dwh.kdb"))
        (self.folder / "ann" / ORDERS).unlink()
        self.ann("commit", "-m", "Still called", exits=1, says="nightly.kjb")
        self.ann("commit", "-m", "Still called", "--force")
        self.samovar("checkout", "/sales@live", "live")
        self.ann("update", "--to", "live")
        self.assertEqual([self.read(f"{user}/{ORDERS}") for user in ("ann", "live")], [PROJECT[ORDERS]] * 2)

    def test_a_server_that_has_lost_commits_is_refused(self):
        with Daemon() as other:
            self.edit(f"ann/{ORDERS}", "<text>100", "<text>250")
            self.ann("commit", "-m", "Raise")
            self.samovar("mkdir", "/sales", SAMOVAR_TOKEN="", **other.environment())
            self.ann("update", "--repo", other.url, SAMOVAR_TOKEN="", **other.environment(), exits=1, says="backup")
        self.assertIn("<text>250", self.read(f"ann/{ORDERS}"))

    def test_blame_and_log_follow_moves_and_renames(self):
        for old, new in ("<text>100", "<text>250"), (">big<", ">large<"), ("<xloc>100", "<xloc>120"), ("qty", "count"):
            self.edit(f"ann/{ORDERS}", old, new)
            self.ann("commit", "-m", new)
        self.samovar("mv", f"/{ORDERS}", "/sales/all.ktr")
        nodes = map(json.loads, self.samovar("blame", "--json", "/sales/all.ktr").stdout.splitlines())
        self.assertEqual({node["name"]: node["revision"] for node in nodes}, {"read": 1, "large": 2, "pick": 5})
        commits = map(json.loads, self.samovar("log", "--json", "--step", "large", "/sales/all.ktr").stdout.splitlines())
        self.assertEqual([(commit["revision"], commit["changes"][0]["action"]) for commit in commits],
                         [(4, "layout"), (3, "renamed"), (2, "changed"), (1, "added")])
        self.ann("update")
        self.inside("ann/sales", "blame", "all.ktr", says="admin")


if __name__ == "__main__":
    unittest.main()
