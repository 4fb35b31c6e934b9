#!/usr/bin/env python3
"""Throwaway databases for tests: SQLite files, and PostgreSQL and MariaDB servers on loopback.

As a module:

    with databases.start("postgresql") as server:      # or "mysql", or "sqlite"
        url = server.fresh()                           # an empty database, as samovar-server's --database takes it

As a command, `databases.py COMMAND...` runs COMMAND with both servers up. SAMOVAR_TEST_POSTGRESQL and
SAMOVAR_TEST_MYSQL then hold the URL of a database whose user may create others.
"""
import atexit
import contextlib
import functools
import itertools
import os
import pwd
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

KINDS = ("sqlite", "postgresql", "mysql")
USER, PASSWORD = "samovar", "throwaway-pw"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout


def make_certificate(folder, address):
    """A self-signed one for an IP address. Its key is key.pem, beside it."""
    call("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2",
         "-subj", f"/CN={address}", "-addext", f"subjectAltName=IP:{address}", "-keyout", "key.pem",
         "-out", "certificate.pem", cwd=folder)
    return folder / "certificate.pem"


class Sqlite:
    def __init__(self, folder, _tls):
        self.folder, self.numbers = folder, itertools.count(1)

    def launch(self):
        pass

    def stop(self):
        pass

    def fresh(self):
        return f"sqlite:{self.folder}/test{next(self.numbers)}.db"

    def sql(self, url, text):
        """Runs one statement, and returns its rows as lines of tab-separated values."""
        with contextlib.closing(sqlite3.connect(url.removeprefix("sqlite:"), isolation_level=None)) as database:
            return "".join("\t".join(map(str, row)) + "\n" for row in database.execute(text))


class Server:
    """What the two servers share. stop() and launch() again restart one on the same port, with its data."""

    def __init__(self, folder, tls):
        self.folder, self.port, self.process, self.numbers = folder, free_port(), None, itertools.count(1)
        # Neither server runs as root.
        nobody = pwd.getpwnam("nobody")
        self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}
        self.certificate = make_certificate(folder, "127.0.0.1") if tls else None
        for path in [folder, *folder.iterdir()] if self.account else []:
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        self.install()

    def url(self, database):
        return f"{self.scheme}://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def launch(self):
        """Returns once the server says that it is ready."""
        self.process = subprocess.Popen(self.command(), stderr=subprocess.PIPE, text=True, cwd=self.folder,
                                        env={**os.environ, "LC_ALL": "C"}, **self.account)
        said = []
        for line in self.process.stderr:
            said.append(line)
            if self.ready in line:
                # The rest of its log must go somewhere, or the server would block.
                self.drain = subprocess.Popen(["cat"], stdin=self.process.stderr, stdout=subprocess.DEVNULL)
                return
        raise RuntimeError(f"{self.scheme} did not start:\n{''.join(said)}")

    def stop(self):
        """Ends the server at once, as a crash would."""
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
            self.process.stderr.close()
            self.drain.wait()
            self.process = None

    def sql(self, url, text):
        return call(*self.client(url), input=text)

    def fresh(self):
        name = f"test{next(self.numbers)}"
        self.sql(self.url(self.first_database), f"create database {name}")
        return self.url(name)


class Postgresql(Server):
    scheme, first_database, stop_signal = "postgresql", "postgres", signal.SIGQUIT
    ready = "ready to accept connections"

    def install(self):
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: float(path.parent.name))
        call(self.programs / "initdb", "-N", "-A", "trust", "-E", "UTF8", "--locale=C", "-U", USER, "data",
             cwd=self.folder, **self.account)

    def command(self):
        tls = ["--ssl=on", f"--ssl_cert_file={self.certificate}", f"--ssl_key_file={self.folder}/key.pem"]
        return [self.programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", "",
                *(tls if self.certificate else [])]

    def client(self, url):
        return [self.programs / "psql", "-XqAtF\t", "-vON_ERROR_STOP=1", url]


class Mysql(Server):
    scheme, first_database, stop_signal = "mysql", "mysql", signal.SIGKILL
    ready = "ready for connections"

    def install(self):
        self.options = ["--no-defaults", f"--datadir={self.folder}/data", f"--tmpdir={self.folder}",
                        "--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=2"]
        call("mariadb-install-db", *self.options, "--skip-test-db", cwd=self.folder, **self.account)
        (self.folder / "users.sql").write_text(
            f"grant all on *.* to {USER}@'127.0.0.1' identified by '{PASSWORD}';\n")
        (self.folder / "users.sql").chmod(0o644)

    def command(self):
        tls = [f"--ssl-cert={self.certificate}", f"--ssl-key={self.folder}/key.pem"]
        return [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *self.options, "--bind-address=127.0.0.1",
                f"--port={self.port}", f"--socket={self.folder}/socket", f"--init-file={self.folder}/users.sql",
                "--skip-name-resolve", *(tls if self.certificate else [])]

    def client(self, url):
        return ["mariadb", "--no-defaults", "-BNn", "--default-character-set=utf8mb4", "-h127.0.0.1",
                f"-P{self.port}", f"-u{USER}", f"-p{PASSWORD}", url.rpartition("/")[2]]


@contextlib.contextmanager
def start(kind, parent=None, tls=False):
    with tempfile.TemporaryDirectory(prefix=f"samovar-{kind}-", dir=parent) as folder:
        server = {"sqlite": Sqlite, "postgresql": Postgresql, "mysql": Mysql}[kind](Path(folder), tls)
        server.launch()
        try:
            yield server
        finally:
            server.stop()


def main(command):
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with start("postgresql") as postgresql, start("mysql") as mysql:
        urls = {"SAMOVAR_TEST_POSTGRESQL": postgresql.fresh(), "SAMOVAR_TEST_MYSQL": mysql.fresh()}
        return subprocess.call(command, env={**os.environ, **urls})


@functools.cache
def shared():
    """The one server of this process, of the kind in SAMOVAR_TEST_DATABASE."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(start(os.environ.get("SAMOVAR_TEST_DATABASE", "sqlite")))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
