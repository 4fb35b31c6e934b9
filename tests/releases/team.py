"""A test case that is logged in as `team` to a server of its own, on the database in SAMOVAR_TEST_DATABASE."""
import json
from xml.etree import ElementTree

import databases
from daemon import Daemon
from documents import transformation, xml
from workspace import Workspace


def connection(server, name="dwh", password="hush", **more):
    return {"name": name, "server": server, "type": "POSTGRESQL", "username": "etl", "password": password, **more}


def kdb(server, **settings):
    return xml("connection", connection(server, **settings))


def query(*copies, uses="dwh"):
    """A transformation with these copies of connections."""
    return transformation("load", {"name": "read", "type": "TableInput", "connection": uses}, connection=list(copies))


class Team(Workspace):
    def setUp(self):
        super().setUp()
        self.url = databases.shared().fresh()
        self.daemon = self.enterContext(Daemon(self.url))
        self.admin = self.daemon.login()
        self.samovar("login", self.daemon.url, "--name", "team", SAMOVAR_TOKEN=self.admin.token)
        self.imports = 0

    def tearDown(self):
        verified = self.daemon.command("verify")
        self.assertEqual(verified.returncode, 0, verified.stdout + verified.stderr)

    def put(self, files, *options, **checks):
        """Imports the files, by their paths, as one folder."""
        self.imports += 1
        self.write({path.lstrip("/"): content for path, content in files.items()}, f"in{self.imports}")
        return self.samovar("import", f"in{self.imports}", "/", *options, **checks)

    def cat(self, path, *options):
        return self.samovar("cat", path, *options).stdout

    def listed(self, *words, **variables):
        return [json.loads(line) for line in self.samovar(*words, "--json", **variables).stdout.splitlines()]

    def user(self, name, **grants):
        """A user with rights on top directories, or on `root`. Returns the variables that make a command theirs."""
        self.admin.post("users", name=name, rights=[])
        for directory, rights in grants.items():
            self.samovar("grant", name, rights, "/" if directory == "root" else f"/{directory}")
        return {"SAMOVAR_TOKEN": self.admin.post("tokens", name="test", user=name)["token"]}

    def handed(self, path, user=None, **choice):
        """The document as a run gets it."""
        client = self.daemon.client(user["SAMOVAR_TOKEN"]) if user else self.admin
        start = client.get("run/start", path=path, **choice)
        return client.get("run/content", path=path,
                          **{key: start[key] for key in ["revision", "connections", "environment_id"] if key in start})

    def reached(self, path, setting="server", **choice):
        """That setting of each connection that a run gets, by name."""
        root = ElementTree.fromstring(self.handed(path, **choice))
        return {each.findtext("name"): each.findtext(setting) for each in root.findall("connection")}
