"""The API of a real samovar-server, on the database named by the first argument."""
import io
import json
import signal
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import databases
from daemon import Daemon, Refused

KIND = sys.argv.pop(1)
CONNECTION = b"<connection><server>db</server><password>hush</password></connection>"


def records(stream):
    reader = io.BytesIO(stream)
    for record in map(json.loads, reader):
        yield record, reader.read(record["size"] + 1)[:-1] if "size" in record else None


class ApiTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.database = cls.enterClassContext(databases.start(KIND))

    def setUp(self):
        self.url = self.database.fresh()
        self.daemon = self.enterContext(Daemon(self.url))
        self.admin = self.daemon.login()

    def refusal(self, status, call, *arguments, **options):
        with self.assertRaises(Refused) as caught:
            call(*arguments, **options)
        self.assertEqual(caught.exception.status, status, caught.exception)
        return caught.exception

    def user(self, name, *rights):
        self.admin.post("users", name=name, password="first", rights=rights)
        return self.daemon.login(name, "first")

    def test_commit_list_read_and_history(self):
        path = "/销售/a+b 100%.sql"
        done = self.admin.commit((path, b"\xff\x00\r\n"), {"action": "mkdir", "path": "/empty"}, message="Añadir \"x\"\n")
        self.assertEqual([(change["action"], change["path"]) for change in done["changes"]],
                         [("added", "/empty"), ("added", "/销售"), ("added", path)])
        self.admin.post("commits", message="Edit", base=1, changes=[{"action": "put", "path": path, "content": "é"}])
        self.assertEqual(self.admin.get("content", path=path.upper()), "é".encode())
        self.assertEqual(self.admin.headers["Samovar-Path"], "/%E9%94%80%E5%94%AE/a%2Bb%20100%25.sql")
        self.assertEqual(self.admin.get("content", path=path, revision=1), b"\xff\x00\r\n")
        self.assertEqual(self.admin.get("entries", revision=0),
                         {"revision": 0, "entry": {"path": "/", "kind": "directory"}, "entries": []})

        page = self.admin.get("entries", recursive="true", limit=2)
        last = self.admin.get("entries", recursive="true", limit=2, after=page["next"])
        self.assertEqual([entry["path"] for entry in page["entries"] + last["entries"]], ["/empty", "/销售", path])
        self.assertNotIn("next", last)
        self.assertLessEqual({"kind": "file", "version": 2, "revision": 2, "author": "admin", "size": 2}.items(),
                             last["entries"][0].items())

        moved = self.admin.commit({"action": "move", "path": path, "to": "/b.sql"})
        self.assertEqual(moved["changes"][0]["from"], path)
        page = self.admin.get("history", path="/b.sql", limit=2)
        oldest = self.admin.get("history", path="/b.sql", before=page["next"])["commits"]
        self.assertEqual([commit["change"]["action"] for commit in page["commits"] + oldest], ["moved", "changed", "added"])
        self.assertEqual(oldest[0]["message"], "Añadir \"x\"\n")

        self.refusal(404, self.admin.get, "content", path="/empty")
        self.refusal(404, self.admin.get, "history", path="/never")
        self.refusal(400, self.admin.get, "entries", revision=4)
        self.assertEqual(self.refusal(409, self.admin.commit, ("/b.sql", b""), base=2).problems[0]["code"], "stale")
        fault = self.refusal(422, self.admin.commit, ("/a.ktr", b"<transformation>\n<<<<<<< HEAD\n")).problems[0]
        self.assertIn("/a.ktr:2: a merge conflict marker", fault["message"])

    def test_a_listing_in_any_revision_agrees_with_the_tree(self):
        def move(path, to):
            return {"action": "move", "path": path, "to": to}

        for changes in ([("/a/x", b"1"), ("/a/b/y", b"22"), ("/a.txt", b""), {"action": "mkdir", "path": "/e"}], [("/a/x", b"333")],
                        [move("/a/x", "/t"), move("/a.txt", "/a/x"), move("/t", "/a.txt")], [move("/a", "/A")], [move("/A/b", "/e/b")],
                        [{"action": "delete", "path": "/e", "recursive": True}, ("/e", b"file")],
                        [{"action": "restore", "path": "/a/b", "revision": 2}]):
            head = self.admin.commit(*changes)["revision"]
            for revision in range(head + 1):
                whole = self.admin.get("entries", revision=revision, recursive="true")
                for top in [whole["entry"], *whole["entries"]]:
                    held = [entry for entry in whole["entries"] if (entry["path"].rpartition("/")[0] or "/") == top["path"]]
                    self.assertEqual(self.admin.get("entries", path=top["path"], revision=revision),
                                     {"revision": revision, "entry": top, "entries": held})
        page = self.admin.get("entries", limit=2)
        rest = self.admin.get("entries", after=page["next"])
        self.assertEqual([entry["path"] for entry in page["entries"] + rest["entries"]], ["/A", "/a.txt", "/e"])
        self.assertEqual(self.daemon.command("verify").returncode, 0)

    def test_a_change_through_one_server_holds_at_once_on_another(self):
        other = self.enterContext(Daemon(self.url, "--key-file", self.daemon.data / "secrets.key"))
        reader = other.client(self.user("reader", "read").token)
        for content in (b"1", b"22"):
            self.admin.commit(("/a/x", content))
            self.assertEqual([entry["size"] for entry in reader.get("entries", path="/a")["entries"]], [len(content)])
        self.admin.send("PATCH", "users/reader", {"rights": []})
        self.refusal(403, reader.get, "entries", path="/a")
        self.daemon.client(reader.token).send("DELETE", "session")
        self.refusal(401, reader.get, "entries", path="/a")

    def test_large_and_small_replies_share_a_connection(self):
        files = {f"/{index}": bytes([index]) * size for index, size in enumerate([0, 4095, 4096, 1, 3_000_000, 4000, 2])}
        self.admin.commit(*files.items())
        self.assertEqual({path: self.admin.get("content", path=path) for path in files}, files)
        self.assertEqual(self.admin.send("HEAD", "content", path="/4"), b"")
        _, _, *exported, _ = records(self.admin.get("export"))
        self.assertEqual({record["path"]: content for record, content in exported}, files)

    def test_export_spans_pages(self):
        files = {f"/many/{number:04}.txt": b"%d\n" % number for number in range(1100)}
        self.admin.commit(*files.items(), ("/many.txt", b"beside"))
        first, top, *rest, end = records(self.admin.get("export", path="/many"))
        self.assertEqual((first[0], top[0]["kind"], end[0]), ({"revision": 1}, "directory", {"end": True}))
        self.assertEqual([(record["path"], content) for record, content in rest], list(files.items()))

    def test_secrets_need_their_right(self):
        self.admin.commit(("/db.kdb", CONNECTION))
        reader = self.user("reader", "read")
        self.assertNotIn(b"hush", reader.get("content", path="/db.kdb") + self.admin.get("export"))
        self.refusal(403, reader.get, "content", path="/db.kdb", secrets="true")
        self.assertEqual(list(records(reader.get("export", secrets="true")))[-1][0]["error"]["code"], "forbidden")
        self.refusal(403, reader.commit, {"action": "delete", "path": "/db.kdb"})
        self.refusal(403, self.user("nobody").get, "entries")

        self.admin.send("PATCH", "users/READER", {"rights": ["read", "secrets"]})
        self.assertEqual(reader.get("content", path="/db.kdb", secrets="true"), CONNECTION)
        self.assertEqual(list(records(reader.get("export", secrets="true")))[2][1], CONNECTION)

    def test_users(self):
        maria = self.user("María", "read", "write")
        self.assertEqual([(user["name"], user["rights"], user["has_password"]) for user in self.admin.get("users")["users"]],
                         [("admin", ["admin"], True), ("guest", ["read"], False), ("María", ["read", "write"], True)])
        self.refusal(401, self.daemon.client().post, "login", user="guest", password="")
        self.refusal(409, self.admin.post, "users", name="MARÍA")
        self.refusal(400, self.admin.post, "users", name="a b")
        self.refusal(422, self.admin.send, "DELETE", "users/admin")
        self.refusal(422, self.admin.send, "PATCH", "users/guest", {"rights": ["write"]})
        self.refusal(403, maria.get, "users")
        self.refusal(403, maria.post, "users", name="friend")
        self.refusal(403, maria.send, "PATCH", "users/admin", {"password": "x", "current_password": "first"})

        herself = "users/mar%C3%ADa"
        for change in ({"password": "x"}, {"password": "x", "current_password": "wrong"},
                       {"rights": ["admin"], "current_password": "first"}):
            self.refusal(403, maria.send, "PATCH", herself, change)
        other_session = self.daemon.login("maría", "first")
        maria.send("PATCH", herself, {"password": "second", "current_password": "first"})
        self.refusal(401, other_session.get, "head")
        maria.commit(("/a", b""))
        self.admin.send("DELETE", herself)
        self.refusal(401, maria.get, "head")
        self.assertEqual(self.admin.get("history")["commits"][0]["author"], "María")

    def test_tokens(self):
        maria = self.user("maria", "read")
        token = maria.post("tokens", name="cron")
        self.assertNotIn("expires", token)
        cron = self.daemon.client(token["token"])
        self.assertEqual(cron.get("head"), {"revision": 0, "user": "maria"})
        self.assertEqual({one["name"] for one in self.admin.get("tokens", user="maria")["tokens"]}, {"", "cron"})
        self.refusal(403, maria.post, "tokens", name="sly", user="admin")
        self.refusal(403, maria.send, "DELETE", "tokens/" + self.admin.get("tokens")["tokens"][0]["id"])
        maria.send("DELETE", "tokens/" + token["id"])
        self.refusal(401, cron.get, "head")
        maria.post("logout")
        self.refusal(401, maria.get, "head")
        self.database.sql(self.url, "update sv_token set expires_at = created_at")
        self.refusal(401, self.admin.get, "head")

    def test_reset_password_while_the_server_runs(self):
        password = self.daemon.command("reset-password", "admin").stdout.strip()
        self.refusal(401, self.admin.get, "head")
        self.assertEqual(self.daemon.login("admin", password).get("head")["user"], "admin")
        self.assertIn("there is no user 'nobody'", self.daemon.command("reset-password", "nobody").stderr)

    def test_a_commit_outlives_a_killed_server(self):
        self.admin.commit(("/db.kdb", CONNECTION), id="once")
        self.daemon.stop(signal.SIGKILL)
        client = self.daemon.start().client(self.admin.token)
        self.assertEqual(client.get("content", path="/db.kdb", secrets="true"), CONNECTION)
        self.assertTrue(client.commit(("/db.kdb", CONNECTION), id="once")["repeated"])

    @unittest.skipIf(KIND == "sqlite", "SQLite has no server")
    def test_the_pool_recovers_when_the_database_restarts(self):
        def commit(number):
            return self.daemon.client(self.admin.token).commit((f"/{number}", b"x"))["revision"]

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(sorted(pool.map(commit, range(24))), list(range(1, 25)))
        self.database.stop()
        self.database.launch()
        self.assertGreater(commit("after"), 0)
        self.database.stop()
        self.refusal(503, self.admin.get, "/healthz")
        self.database.launch()
        self.assertEqual(self.admin.get("/healthz"), {"status": "ok"})
        self.assertNotIn(databases.PASSWORD, "".join(self.daemon.log))

    @unittest.skipIf(KIND == "sqlite", "SQLite has no server")
    def test_required_tls_is_never_clear_text(self):
        done = self.daemon.command("reset-password", "admin", SAMOVAR_NEW_PASSWORD="x")
        self.assertEqual(done.returncode, 0)
        self.daemon.options[-1] += "?sslmode=require"
        self.assertRegex(self.daemon.command("reset-password", "admin").stderr, "TLS|SSL")


if __name__ == "__main__":
    unittest.main()
