"""The samovar command, and pan and kitchen, against a real server."""
import contextlib
import json
import os
import select
import socket
import socketserver
import subprocess
import threading
import unittest
import urllib.parse

import databases
from daemon import Daemon
from documents import HERE, NIGHTLY_OUTPUT, PASSWORD, PROJECT, call, grid, job, note, transformation
from workspace import Workspace


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextlib.contextmanager
def faulty_relay(url, cue, passed_bytes):
    """A URL for the same server. The first reply to a request that holds `cue` is cut after so many bytes."""
    address, has_cut = urllib.parse.urlsplit(url), threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection((address.hostname, address.port)) as server:
                room = float("inf")
                while room >= 0:
                    source = select.select([self.request, server], [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    if source is server:
                        self.request.sendall(data[:min(room, len(data))])
                        room -= len(data)
                        continue
                    server.sendall(data)
                    if cue in data and not has_cut.is_set():
                        has_cut.set()
                        room = passed_bytes

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()
    assert has_cut.is_set()


class OnEachDatabase(Workspace):
    def test_import_list_and_run(self):
        self.write(PROJECT, "project")
        for kind in databases.KINDS:
            with self.subTest(kind), databases.start(kind) as server, Daemon(server.fresh()) as daemon:
                self.samovar("import", "project", "/", "-m", "First import", **daemon.environment())
                login = [f"-rep={daemon.url}", "-user=admin", f"-pass={daemon.password}", "-dir=/shop"]
                self.assertEqual(self.kitchen(*login, "-listjobs").stdout, "nightly\n")
                (self.folder / kind).mkdir()
                self.kitchen(*login, "-job=nightly", f"-param:OUT={kind}")
                self.assertEqual(self.files(kind), NIGHTLY_OUTPUT)
                self.samovar("export", "/", f"{kind}-back", "--with-secrets", **daemon.environment())
                self.assertEqual(self.files(f"{kind}-back"), PROJECT)


class LoggedIn(Workspace):
    def setUp(self):
        super().setUp()
        self.daemon = self.enterContext(Daemon())
        self.samovar("login", self.daemon.url, "--name", "team", "--user", "admin", stdin=self.daemon.password + "\n")
        self.write(PROJECT, "project")
        self.samovar("import", "project", "/", "-m", "First import", says="Committed revision 1")

    def test_a_login_keeps_a_private_token_until_logout(self):
        file = self.folder / ".config/samovar/logins.xml"
        saved = file.read_text()
        self.assertEqual(file.stat().st_mode & 0o777, 0o600)
        self.assertNotIn(self.daemon.password, saved)
        self.assertEqual(self.pan("-rep=TEAM", "-listdir").stdout, "shared\nshop\n销售\n")
        self.pan("-listrep", says=f"team [admin at {self.daemon.url}]")
        self.pan("-rep=team", "-user=guest", "-listdir", exits=1, says="Incorrect password or login")
        self.kitchen("-rep=team", "-pass=wrong", "-job=x", exits=7, says="Incorrect password or login")
        self.samovar("logout")
        self.samovar("ls", exits=1, says="no server is chosen")
        file.write_text(saved)
        self.samovar("ls", exits=1, says="does not accept the token")

    def test_a_run_with_a_password_leaves_no_token(self):
        hidden = self.call("encr", "-kettle", self.daemon.password).stdout.strip()
        self.pan(f"-rep={self.daemon.url}", "-user=admin", f"-pass={hidden}", "-listdir", says="shop")
        self.assertEqual(len(objects(self.samovar("token", "list", "--json"))), 1)

    def test_browsing_and_history(self):
        path = "/shop/settings.properties"
        self.write({"settings.properties": "REGION=west\n"})
        self.samovar("import", "settings.properties", "/shop", "-m", "Go west", says=f"changed  {path}")
        self.samovar("import", "settings.properties", path, says="Nothing to commit")
        self.assertEqual(self.samovar("ls", "/shop").stdout, "daily/\nnightly.kjb\nsettings.properties\n")
        self.assertEqual(self.samovar("ls", "-R", "/销售").stdout, "/销售/报表.ktr\n")
        self.assertRegex(self.samovar("ls", "-lR", path).stdout, r"\n2 +2 +admin .* 12 +/shop/settings.properties\n")
        self.assertEqual(self.samovar("cat", f"{path}@1").stdout, "REGION=south\n")

        self.samovar("mkdir", "/old")
        self.samovar("mv", path, "/old", says=f"{path} -> /old/settings.properties")
        self.samovar("rm", "/old", exits=1, says="With -r")
        self.samovar("rm", "-r", "/old")
        self.samovar("cat", "/old/settings.properties", exits=1)
        self.samovar("restore", "/old@4")
        history = objects(self.samovar("log", "--json", "/old/settings.properties"))
        self.assertEqual([commit["change"]["action"] for commit in history],
                         ["restored", "deleted", "moved", "changed", "added"])
        self.assertRegex(self.samovar("log", "-n", "1", "/shop@2").stdout, r"\AREVISION.*\n2 .* admin +Go west\n\Z")

    def test_secrets_come_out_only_when_asked_for(self):
        self.assertNotIn(PASSWORD, self.samovar("cat", "/dwh.kdb").stdout)
        self.assertIn(PASSWORD, self.samovar("cat", "/dwh.kdb", "--with-secrets").stdout)
        self.samovar("export", "/dwh.kdb", "back", "--with-secrets")
        self.assertEqual((self.folder / "back/dwh.kdb").stat().st_mode & 0o777, 0o600)

    def test_an_export_overwrites_no_local_edit(self):
        self.write({"back/nightly.kjb": "mine"})
        self.samovar("export", "/SHOP", "back", exits=1, says="back/nightly.kjb is there already")
        self.assertEqual(self.read("back/nightly.kjb"), "mine")
        self.samovar("export", "/SHOP", "back", "--force")
        self.assertEqual(self.files("back"), self.files("project/shop"))

    def test_an_export_file_comes_back_and_runs(self):
        self.samovar("export", "/", "all.xml", says="left out: /dwh.kdb")
        self.samovar("rm", "-r", "/shared", "/销售", "/shop/daily", "/shop/nightly.kjb")
        self.samovar("import", "all.xml", "/")
        (self.folder / "out").mkdir()
        self.kitchen("-rep=team", "-dir=/shop", "-job=nightly", "-param:OUT=out")
        self.assertEqual(self.files("out"), NIGHTLY_OUTPUT)

    def test_an_import_is_all_or_nothing(self):
        self.write({"good.kjb": job("good", call("a", filename=f"{HERE}/gone.ktr"), {"name": "b", "type": "ODD"}),
                    "merge.ktr": "<transformation>\n<<<<<<< HEAD\n", "twice.sql": "1", "TWICE.sql": "2",
                    ".git/config": "", "big.jar": "x" * (2 << 20)}, "more")
        (self.folder / "more/link").symlink_to(self.folder / "project")
        self.samovar("import", "more", "/more", exits=1, says=["more/merge.ktr:2", "twice.sql", "--skip-invalid"])
        self.samovar("ls", "/more", exits=1)
        self.samovar("import", "more", "/more", "--skip-invalid",
                     says=["more/merge.ktr:2", "gone.ktr", "ODD", "more/.git: hidden", "more/big.jar", "more/link"])
        self.samovar("ls", "/more", says="good.kjb")
        os.truncate(self.folder / "more/merge.ktr", 17 << 20)
        self.samovar("import", "more", "/other", exits=1, says="merge.ktr: larger than the limit of 16 MiB")

    def test_users_and_tokens(self):
        self.samovar("user", "add", "maría", "--rights", "read,write", stdin="first password\n")
        maria = {"SAMOVAR_USER": "maría", "SAMOVAR_PASSWORD": "first password"}
        self.samovar("mkdir", "/hers", **maria)
        self.samovar("cat", "/dwh.kdb", "--with-secrets", exits=1, **maria)
        self.samovar("user", "password", stdin="first password\nsecond password\n", **maria)
        self.samovar("ls", exits=1, says="Incorrect password", **maria)
        self.samovar("user", "rights", "maría", "read")
        self.assertRegex(self.samovar("user", "list").stdout, r"maría +read +set")

        token = self.samovar("token", "create", "cron", "--user", "maría", "--days", "2").stdout.strip()
        self.samovar("ls", says="hers/", SAMOVAR_TOKEN=token)
        self.samovar("mkdir", "/again", exits=1, SAMOVAR_TOKEN=token)
        [listed] = objects(self.samovar("token", "list", "--user", "maría", "--json"))
        self.samovar("token", "revoke", listed["id"])
        self.samovar("ls", exits=1, SAMOVAR_TOKEN=token)
        self.samovar("user", "remove", "maría")
        self.assertNotIn("maría", self.samovar("user", "list").stdout)

    def test_a_run_reads_one_revision_and_outlasts_the_idle_timeout(self):
        self.write({"main.kjb": job("main", call("child", "JOB", filename=f"{HERE}/child.kjb"),
                                    start={"schedulerType": 1, "intervalSeconds": 4}),
                    "child.kjb": job("child", note("old"))}, "slow")
        self.samovar("import", "slow", "/")
        process = self.start("kitchen", "-rep=team", "-job=main")
        next(line for line in process.stdout if "Sleeping" in line)
        self.write({"slow/child.kjb": job("child", note("new"))})
        self.samovar("import", "slow", "/")
        self.assertEqual(process.wait(), 0)
        self.assertEqual(self.read("path.txt"), "old\n")

    def test_a_lost_reply_makes_no_second_commit_and_a_cut_one_is_not_taken_for_whole(self):
        self.write({"long.sql": "select 1;\n" * 1000})
        self.samovar("import", "long.sql", "/")
        for cue, passed, words, code, text in [(b"/commits", 0, ["mv", "/shared", "/lib"], 0, "Committed revision 3"),
                                               (b"/content", 2000, ["cat", "/long.sql"], 1, "cut short"),
                                               (b"/export", 2000, ["export", "/", "back"], 1, "cut short")]:
            with self.subTest(cue), faulty_relay(self.daemon.url, cue, passed) as url:
                self.samovar(*words, exits=code, says=text, **{**self.daemon.environment(), "SAMOVAR_URL": url})

    def test_a_server_that_is_gone_is_named(self):
        self.daemon.stop()
        self.kitchen("-rep=team", "-listdir", exits=7, says=f"cannot reach the server at {self.daemon.url}")


class OverTls(Workspace):
    def certificate(self, name, subject):
        files = [self.folder / f"{name}.pem", self.folder / f"{name}.key"]
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}", "-out", files[0],
                        "-keyout", files[1]], check=True, capture_output=True)
        return ["--tls-cert", files[0], "--tls-key", files[1]]

    def test_the_chain_and_the_name_are_verified(self):
        with Daemon(None, *self.certificate("other", "DNS:other.invalid")) as daemon:
            self.samovar("ls", exits=1, says="not trusted", SAMOVAR_CA_FILE="other.pem", **daemon.environment())
        with Daemon(None, *self.certificate("ours", "IP:127.0.0.1")) as daemon:
            self.samovar("ls", exits=1, says="not trusted", **daemon.environment())
            self.samovar("ls", exits=1, says="not trusted", SAMOVAR_CA_FILE="other.pem", **daemon.environment())
            self.samovar("login", daemon.url, "--ca", "ours.pem", **daemon.environment())
            self.samovar("mkdir", "/safe")
            self.pan("-rep=default", "-listdir", says="safe")


class WithoutAServer(Workspace):
    def test_help_and_usage(self):
        for command in ["import", "user add", "token"]:
            self.samovar("--help", says=f"\n  {command} ")
            self.samovar(*command.split(), "--help", says=f"usage: samovar {command}")
        for words, text in [([], "usage"), (["lst"], "'lst' is not a command"), (["cat"], "PATH[@REV] is missing"),
                            (["ls", "--jsn"], "--jsn is not an option"), (["rm", "-r", ""], "an argument is empty"),
                            (["restore", "/a"], "which revision"), (["log", "-n", "x"], "whole number")]:
            self.samovar(*words, exits=2, says=text)
        self.assertNotIn("hunter2", self.samovar("login", "http://me:hunter2@localhost", exits=1).said)

    def test_check(self):
        self.write(PROJECT, "project")
        self.samovar("check", "project", says="Checked 5 files: no problems")
        sort = {"name": "sort", "type": "SortRows", "fields": {"field": {"name": "town"}}}
        self.write({"callee.kjb": job("callee", call("a", filename=f"{HERE}/gone.ktr")), "cut.ktr": "<transformation>",
                    "field.ktr": transformation("field", grid("Oslo"), sort),
                    "type.kjb": job("type", {"name": "b", "type": "ODD"})}, "bad")
        verdicts = objects(self.samovar("check", "bad", "--json", exits=1, says=["gone.ktr", "town", "ODD"]))
        self.assertEqual([(each["path"], each["supported"], len(each["problems"])) for each in verdicts],
                         [("bad/callee.kjb", True, 1), ("bad/cut.ktr", False, 1), ("bad/field.ktr", True, 1),
                          ("bad/type.kjb", False, 1)])


if __name__ == "__main__":
    unittest.main()
