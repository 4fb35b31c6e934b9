"""purge and rotate-key."""
import random
import shutil
from pathlib import Path

import databases
from daemon import Daemon
from documents import say, transformation
from served import Served, connection


class PurgeTest(Served):
    def assert_gone(self, *pieces):
        if isinstance(self.database, databases.Sqlite):
            file = Path(self.url.removeprefix("sqlite:"))
            stored = b"".join(part.read_bytes() for part in file.parent.glob(f"{file.name}*"))
            self.assertEqual([piece for piece in pieces if piece in stored], [])
        self.server("verify")

    def counts(self):
        tables = "blob", "blob_chunk", "secrets", "outline", "node", "reference", "binding"
        return self.sql("select " + ", ".join(f"(select count(*) from sv_{table})" for table in tables))

    def test_one_version(self):
        self.put({"/a.ktr": transformation("a", say("first"))})
        self.put({"/a.ktr": transformation("a", {**say("identified by oopsword"), "name": "oopsname"})})
        self.samovar("mv", "/a.ktr", "/b.ktr")
        self.samovar("purge", "/a.ktr@2", "--yes", "-m", "Leak", exits=1, says="/b.ktr still has that content")
        self.put({"/b.ktr": transformation("a", say("clean"))})
        self.samovar("purge", "/a.ktr@2", exits=1, says=["would purge  /b.ktr@3", "nothing was purged"])
        self.samovar("purge", "/a.ktr@2", "--yes", exits=1, says="needs a reason")
        self.samovar("cat", "/a.ktr@2", says="oopsword")

        self.assertEqual(self.fields("path", "purge", "/a.ktr@2", "--yes", "-m", "Leak"), ["/a.ktr", "/b.ktr"])
        self.samovar("cat", "/a.ktr@2", exits=1, says="does not exist in revision 2")
        self.samovar("restore", "/b.ktr@3", exits=1, says="nothing was at")
        self.samovar("cat", "/a.ktr@1", says="first")
        self.samovar("log", "/b.ktr", says=["v2 purged", "v1 added"])
        self.assertEqual(self.lines("search", "oops", "/@2"), [])
        self.assertEqual(self.fields("subject detail", "audit", "--action", "purge"),
                         ["/b.ktr|version 3: Leak", "/a.ktr|version 2: Leak"])
        self.samovar("restore", "/a.ktr@1")
        self.assert_gone(b"oopsword", b"oopsname")

    def test_a_deleted_directory_leaves_no_row(self):
        self.put({"/keep/copy.txt": "shared", "/wrong2/a.txt": "beside"})
        self.samovar("rm", "/wrong2/a.txt")
        before, noise = self.counts(), random.Random(1).randbytes(1_200_000)
        self.put({"/wrong/db.kdb": connection("hush"), "/wrong/dump": noise, "/wrong/copy.txt": "shared",
                  "/wrong/t.ktr": transformation("t", {"name": "q", "type": "TableInput", "connection": "dwh"})})
        self.put({"/wrong/db.kdb": connection("second")})
        self.samovar("purge", "/wrong", "--yes", "-m", "Mistake", exits=1, says="delete it first")
        self.samovar("rm", "-r", "/wrong")
        maria = self.user("maria")
        self.samovar("grant", "maria", "read,write,secrets", "/")
        self.samovar("purge", "/wrong", "--yes", "-m", "Mistake", exits=1, says="'admin'", **maria)
        self.samovar("purge", "/wrong", "--yes", "-m", "Mistake",
                     says=["Purged 5 versions", "/keep/copy.txt@1 (version 1) has the same bytes"])
        self.assertEqual(self.counts(), before)
        self.assert_gone(noise[5000:5040], noise[-2000:-1960])
        self.samovar("cat", "/keep/copy.txt", says="shared")
        self.samovar("cat", "/wrong2/a.txt@1", says="beside")
        self.put({"/wrong/db.kdb": connection("third")})
        self.server("verify")


class RotationTest(Served):
    def setUp(self):
        super().setUp()
        self.put({f"/{number}.kdb": connection(f"hush{number}", str(number)) for number in range(210)})
        self.key = self.daemon.data / "secrets.key"

    def assert_readable(self, daemon=None):
        client = (daemon or self.daemon).client(self.admin.token)
        for number in (0, 99, 209):
            self.assertEqual(client.get("content", path=f"/{number}.kdb", secrets="true"),
                             connection(f"hush{number}", str(number)))

    def keys_in_use(self):
        return self.sql("select key_fingerprint from sv_secrets union select key_fingerprint from sv_repository")

    def test_a_running_server_follows_and_the_old_key_is_needed_no_more(self):
        old, = self.keys_in_use()
        self.server("rotate-key", says="sealed anew: 210")
        self.put({"/new.kdb": connection("later")})
        self.assert_readable()
        self.assertEqual(len(self.keys_in_use()), 1)
        self.assertEqual(self.fields("detail", "audit", "--action", "key.rotate"), [f"from {old}"])
        for other in self.daemon.data.glob("secrets.key.*"):
            other.unlink()
        self.daemon.stop()
        self.assert_readable(self.daemon.start())
        self.assertNotIn("not checked", self.server("verify").stderr)

    def test_one_that_stops_halfway_loses_nothing_and_can_be_finished(self):
        last = self.sql("select max(id) from sv_secrets")[0]
        self.sql(f"update sv_secrets set id = 999999 where id = {last}")
        self.server("rotate-key", exits=1, says="damaged")
        self.sql(f"update sv_secrets set id = {last} where id = 999999")
        self.assertEqual(len(self.keys_in_use()), 2)
        self.daemon.stop()
        self.assert_readable(self.daemon.start())
        self.server("verify")
        self.server("rotate-key", self.key, says="sealed anew: 10")
        self.assertEqual(len(self.keys_in_use()), 1)

    def test_a_server_on_another_host_is_given_the_key_first(self):
        shutil.copy(self.key, self.folder / "far.key")
        far = self.enterContext(Daemon(self.url, "--key-file", self.folder / "far.key"))
        self.write({"far.key.next": "5a" * 32 + "\r\n", "far.key.txt": "Not a key"})
        self.server("rotate-key", self.folder / "far.key.next")
        self.assert_readable(far)
        far.client(self.admin.token).commit(("/new.kdb", connection("later")))
        self.assertEqual(len(self.keys_in_use()), 1)

        self.server("rotate-key")
        self.samovar("cat", "/new.kdb", "--with-secrets", exits=1, says="does not have", SAMOVAR_URL=far.url)
        shutil.copy(self.key, self.folder / "far.key.late")
        self.assert_readable(far)
