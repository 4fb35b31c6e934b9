"""What samovar-server does whatever its database: start-up, HTTP, limits, TLS and stopping."""
import http.client
import re
import signal
import socket
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from daemon import Daemon, Refused

RECORDS = "application/vnd.samovar.records"


class ServerTest(unittest.TestCase):
    def setUp(self):
        self.daemon = self.enterContext(Daemon())
        self.admin = self.daemon.login()

    def assert_refused(self, status, text, *request, **query):
        with self.assertRaisesRegex(Refused, f"^{status} .*{re.escape(text)}"):
            self.admin.send(*request, **query)

    def connect(self):
        host, port = self.daemon.url.removeprefix("http://").split(":")
        return self.enterContext(socket.create_connection((host, port)))

    def begin_commit(self, size):
        """Returns the connection once the server is waiting for the body."""
        connection = self.connect()
        connection.sendall(f"POST /api/v1/commits HTTP/1.1\r\nAuthorization: Bearer {self.admin.token}\r\n"
                           f"Content-Type: {RECORDS}\r\nContent-Length: {size}\r\nExpect: 100-continue\r\n\r\n".encode())
        while not connection.recv(1000, socket.MSG_PEEK).count(b"\r\n\r\n"):
            pass
        return connection

    def reply_on(self, connection):
        with http.client.HTTPResponse(connection) as response:
            response.begin()
            return response.status

    def test_bad_requests_are_named_and_leave_the_connection_usable(self):
        self.assert_refused(404, "nothing at", "GET", "nothing")
        self.assert_refused(405, "takes only POST", "PUT", "commits", b"x" * 3_000_000)
        self.assert_refused(400, "'revison' has no meaning", "GET", "entries", revison=1)
        self.assert_refused(400, "'limit' must be from 1", "GET", "entries", limit=0)
        self.assert_refused(400, "must be an integer", "GET", "entries", limit="9" * 30)
        self.assert_refused(400, "leads out", "GET", "entries", path="/../etc")
        self.assert_refused(400, "UTF-8", "GET", "/api/v1/entries?path=%ff")
        self.assert_refused(400, "hexadecimal", "GET", "/api/v1/entries?path=%f")
        self.assert_refused(400, "not a JSON object", "POST", "commits", b"[" * 100_000)
        self.assert_refused(400, "'message' must be a string", "POST", "commits", {"message": 1})
        self.assert_refused(400, "no NUL", "POST", "commits", {"message": "a\0b"})
        self.assert_refused(400, "'content' is missing", "POST", "commits",
                            {"message": "m", "changes": [{"action": "put", "path": "/a"}]})
        self.assert_refused(413, "over the limit", "POST", "login", b" " * 100_000)
        self.assert_refused(413, "over the limit", "POST", "login", iter([b" " * 100_000]))
        self.assertEqual(self.admin.get("head")["revision"], 0)
        self.admin.token = None
        self.assert_refused(401, "log in", "POST", "commits", b"x" * 3_000_000)

    def test_a_stream_counts_only_if_it_is_whole(self):
        stream = b'{"message":"m"}\n{"action":"put","path":"/a","size":2}\nab\n{"end":true}\n'
        for length in (10, 54, 57, len(stream) - 1):
            self.assert_refused(400, "cut short", "POST", "commits", stream[:length], RECORDS)
        self.assert_refused(400, "not of the size", "POST", "commits", stream.replace(b"ab", b"abc"), RECORDS)
        self.assert_refused(400, "goes on", "POST", "commits", stream + b"{}\n", RECORDS)
        self.assertEqual(self.reply_on(self.begin_commit(1 << 40)), 413)
        self.assertEqual(self.admin.send("POST", "commits", iter([stream[:30], stream[30:]]), RECORDS)["revision"], 1)

    def test_an_oversized_file_can_be_skipped(self):
        done = self.admin.commit(("/big", b"x" * (17 << 20)), ("/small", b"x"), skip_invalid=True)
        self.assertEqual([problem["message"] for problem in done["skipped"]], ["/big: larger than the limit of 16 MiB"])
        self.assertEqual([change["path"] for change in done["changes"]], ["/small"])

    def test_failed_logins_look_alike_and_are_throttled(self):
        self.assert_refused(401, "wrong user name or password", "POST", "login", {"user": "nobody", "password": "x"})
        statuses = []
        while 429 not in statuses and len(statuses) < 20:
            with self.assertRaises(Refused) as caught:
                self.daemon.login("Admin" if len(statuses) % 2 else "admin", "wrong")
            statuses.append(caught.exception.status)
        self.assertEqual((statuses[:5], statuses[-1]), ([401] * 5, 429))
        self.assertGreater(int(caught.exception.headers["Retry-After"]), 0)

    def test_idle_clients_do_not_stall_a_new_one(self):
        for _ in range(200):
            self.connect().sendall(b"GET /healthz HTTP/1.1\r\n")
        client = self.daemon.client()
        client.http.timeout = 20
        self.assertEqual(client.get("/healthz"), {"status": "ok"})
        self.assertEqual(self.daemon.stop(), 0)

    def test_sigterm_lets_a_running_commit_end(self):
        stream = b'{"message":"m"}\n{"action":"mkdir","path":"/a"}\n{"end":true}\n'
        connection = self.begin_commit(len(stream))
        self.daemon.process.send_signal(signal.SIGTERM)
        with self.assertRaises(ConnectionError):
            for _ in range(2000):
                with socket.create_connection(connection.getpeername()) as probe:
                    probe.sendall(b"GET /healthz HTTP/1.0\r\n\r\n")
                    probe.recv(1)
        connection.sendall(stream)
        self.assertEqual(self.reply_on(connection), 200)
        self.assertEqual(self.daemon.stop(), 0)
        self.assertEqual(self.daemon.start().login().get("head")["revision"], 1)

    def test_the_first_password_is_generated_and_shown_once(self):
        daemon = Daemon()
        daemon.password = ""
        with daemon:
            password = daemon.log[0].split()[-1]
            daemon.stop()
            daemon.start().login("admin", password)
            self.assertEqual("".join(daemon.log).count("password of admin"), 1)
            for file in [daemon.data, *daemon.data.iterdir()]:
                self.assertEqual(file.stat().st_mode & 0o077, 0, file)

    def test_a_lost_key_is_replaced_only_when_asked(self):
        self.daemon.stop()
        (self.daemon.data / "secrets.key").unlink()
        with self.assertRaisesRegex(RuntimeError, "secrets.key does not exist"):
            self.daemon.start()
        self.assertEqual(self.daemon.command("replace-key").returncode, 0)
        self.assertEqual(self.daemon.start().login().get("head")["user"], "admin")

    def test_mistakes_on_the_command_line_are_named(self):
        for words, message in [(["--lisen", "x"], "unknown option --lisen"), (["serve"], "no command"),
                               (["--tls-cert", "x"], "go together"), (["--database", "oracle://x"], "must be sqlite:"),
                               (["--database", "postgresql://me:hu%sh@/x"], "percent-encoded"),
                               (["--listen", self.daemon.url.removeprefix("http://")], "already in use")]:
            done = self.daemon.command(*words)
            self.assertEqual(done.returncode, 1)
            self.assertIn(message, done.stderr)
            self.assertNotIn("hu%sh", done.stderr)

    def test_tls(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key", "-out", "cert"],
                       cwd=folder, check=True, capture_output=True)
        with Daemon(None, "--tls-cert", folder / "cert", "--tls-key", folder / "key") as daemon:
            self.assertTrue(daemon.url.startswith("https://"))
            with self.assertRaises((OSError, http.client.HTTPException)):
                daemon.client().get("/healthz")
            client = daemon.login(tls=ssl.create_default_context(cafile=folder / "cert"))
            client.commit(("/a", b"x" * 100_000))
            self.assertEqual(client.get("content", path="/a"), b"x" * 100_000)
            self.assertEqual(daemon.stop(), 0)


if __name__ == "__main__":
    unittest.main()
