"""A samovar-server on loopback, for end-to-end tests.

    with Daemon() as daemon:                 # on SQLite; or Daemon(url), with a URL from databases.py
        subprocess.run(["samovar", "ls", "/"], env={**os.environ, **daemon.environment()})
        daemon.login().get("entries", path="/")

The program is taken from the folder in SAMOVAR_BIN, or else from build/bin.
"""
import http.client
import json
import os
import signal
import subprocess
import tempfile
import threading
import urllib.parse
from pathlib import Path

BIN = Path(os.environ.get("SAMOVAR_BIN", Path(__file__).resolve().parents[2] / "build/bin"))
ADMIN_PASSWORD = "admin-test-pw"


class Refused(Exception):
    def __init__(self, response, error):
        super().__init__(f"{response.status} {error}")
        self.status, self.headers = response.status, response.headers
        self.code, self.message, self.problems = error["code"], error["message"], error.get("problems", [])


class Client:
    """One kept-alive connection to the API. A reply other than 200 raises Refused."""

    def __init__(self, url, token=None, tls=None):
        address = urllib.parse.urlsplit(url).netloc
        self.http = http.client.HTTPSConnection(address, context=tls) if tls else http.client.HTTPConnection(address)
        self.token, self.headers = token, None

    def send(self, method, route, body=None, content_type="application/json", **query):
        """Returns JSON parsed, and anything else as bytes."""
        target = route if route.startswith("/") else f"/api/v1/{route}"
        if query:
            target += "?" + urllib.parse.urlencode(query)
        headers = {"Content-Type": content_type, **({"Authorization": f"Bearer {self.token}"} if self.token else {})}
        body = json.dumps(body).encode() if isinstance(body, dict) else body
        was_open = self.http.sock is not None
        try:
            self.http.request(method, target, body, headers)
            response = self.http.getresponse()
        except ConnectionError:
            # The server closes idle connections.
            self.http.close()
            if not was_open:
                raise
            self.http.request(method, target, body, headers)
            response = self.http.getresponse()
        reply, self.headers = response.read(), response.headers
        if response.headers["Content-Type"] == "application/json":
            reply = json.loads(reply)
        if response.status != 200:
            raise Refused(response, reply["error"])
        return reply

    def get(self, route, **query):
        return self.send("GET", route, **query)

    def post(self, route, **members):
        return self.send("POST", route, members)

    def commit(self, *changes, message="A change", **members):
        """Sends a record stream. A change is a dictionary, or the path and the bytes of a put."""
        lines = [json.dumps({"message": message, **members}).encode()]
        for change in changes:
            if isinstance(change, dict):
                lines.append(json.dumps(change).encode())
            else:
                path, content = change
                lines += [json.dumps({"action": "put", "path": path, "size": len(content)}).encode(), content]
        return self.send("POST", "commits", b"\n".join([*lines, b'{"end":true}\n']), "application/vnd.samovar.records")


class Daemon:
    """stop() and start() again restart it with its data, on another port unless one is asked for."""

    def __init__(self, database=None, *options):
        self.scratch = tempfile.TemporaryDirectory(prefix="samovar-daemon-")
        self.data = Path(self.scratch.name, "data")
        self.options = ["--data", self.data, *(["--database", database] if database else []), *options]
        self.password, self.process, self.url, self.log, self.clients = ADMIN_PASSWORD, None, None, [], []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)
        self.scratch.cleanup()

    def start(self, address="127.0.0.1:0"):
        """Returns once it listens. What it says is collected in `log`."""
        self.process = subprocess.Popen([BIN / "samovar-server", *self.options, "--listen", address],
                                        env={**os.environ, "SAMOVAR_ADMIN_PASSWORD": self.password},
                                        stderr=subprocess.PIPE, text=True)
        self.reader = threading.Thread(target=self.log.extend, args=[self.process.stderr])
        for line in self.process.stderr:
            self.log.append(line)
            if line.startswith("Listening on "):
                self.url = line.split()[-1]
                self.reader.start()
                return self
        self.reader.start()
        self.stop()
        raise RuntimeError(f"samovar-server did not start:\n{''.join(self.log)}")

    def stop(self, how=signal.SIGTERM):
        """Returns its exit status."""
        if not self.process:
            return None
        process, self.process = self.process, None
        process.send_signal(how)
        process.wait()
        self.reader.join()
        process.stderr.close()
        for client in self.clients:
            client.http.close()
        return process.returncode

    def command(self, *words, **variables):
        """Runs another of samovar-server's commands on the same repository."""
        return subprocess.run([BIN / "samovar-server", *words, *self.options], env={**os.environ, **variables},
                              capture_output=True, text=True)

    def environment(self):
        return {"SAMOVAR_URL": self.url, "SAMOVAR_USER": "admin", "SAMOVAR_PASSWORD": self.password}

    def client(self, token=None, tls=None):
        self.clients.append(Client(self.url, token, tls))
        return self.clients[-1]

    def login(self, user="admin", password=None, tls=None):
        client = self.client(tls=tls)
        client.token = client.post("login", user=user, password=password or self.password)["token"]
        return client
