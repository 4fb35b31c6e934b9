"""A test case with a daemon on a database of its own, and admin logged in."""
import json

from daemon import Daemon
from documents import xml
from workspace import Workspace


def connection(password, name="dwh"):
    return xml("connection", {"name": name, "server": "db", "type": "POSTGRESQL", "password": password}).encode()


class Served(Workspace):
    database = None

    def setUp(self):
        super().setUp()
        self.url = self.database.fresh()
        self.daemon = self.enterContext(Daemon(self.url))
        self.admin = self.daemon.login()
        self.environment.update(SAMOVAR_URL=self.daemon.url, SAMOVAR_TOKEN=self.admin.token)

    def put(self, files, **members):
        changes = [(path, text if isinstance(text, bytes) else text.encode()) for path, text in files.items()]
        return self.admin.commit(*changes, **members)["revision"]

    def user(self, name):
        """Has no right yet. Returns the variables that make a command theirs."""
        self.admin.post("users", name=name, rights=[])
        return {"SAMOVAR_TOKEN": self.admin.post("tokens", user=name, name="test")["token"]}

    def lines(self, *words, **options):
        return self.samovar(*words, **options).stdout.splitlines()

    def fields(self, names, *words, **options):
        """Some members of each object that a command prints, joined by bars."""
        objects = map(json.loads, self.lines(*words, "--json", **options))
        return ["|".join(str(one.get(name, "")) for name in names.split()) for one in objects]

    def sql(self, text):
        return self.database.sql(self.url, text).splitlines()

    def server(self, *words, exits=0, says="", on=None):
        done = (on or self.daemon).command(*words)
        self.assertEqual(done.returncode, exits, done.stdout + done.stderr)
        self.assertIn(says, done.stdout + done.stderr)
        return done
