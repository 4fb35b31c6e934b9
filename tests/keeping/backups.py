"""backup, restore and verify."""
import random
import re
import subprocess

from daemon import Daemon
from documents import PROJECT, transformation
from served import Served, connection


class Filled(Served):
    def setUp(self):
        super().setUp()
        self.put({f"/{path}": text for path, text in PROJECT.items()}, message="导入 'all'\n\\ ")
        self.put({"/dwh.kdb": connection("hushword"), "/empty": "", "/noise": random.Random(1).randbytes(2_500_000),
                  "/t.ktr": transformation("t", {"name": "q", "type": "TableInput", "connection": "dwh"})})
        self.samovar("mv", "/shop", "/store")
        self.samovar("rm", "/empty")


class BackupTest(Filled):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "backup"

    def empty(self, url):
        daemon = Daemon(url, "--key-file", self.daemon.data / "secrets.key")
        self.addCleanup(daemon.__exit__)
        return daemon

    def rows_of(self, file):
        """Without the audit trail, which a restore adds to."""
        plain = subprocess.check_output(["zstd", "-dc", file])
        return [table for table in plain.rpartition(b"\nend ")[0].split(b"\ntable ") if not table.startswith(b"sv_audit")]

    def test_to_sqlite_and_back_again(self):
        self.put({f"/many/{number}": str(number) for number in range(2100)})
        maria = self.user("maria")
        for words in (["group", "add", "staff", "maria"], ["grant", "staff", "read", "/store"], ["lock", "/t.ktr"],
                      ["tag", "set", "prod", "/"], ["env", "add", "prod"], ["env", "set", "prod", "DB_PASSWORD=hushword"]):
            self.samovar(*words)
        self.server("backup", self.file, says="Backed up revision 5")
        original, events = self.rows_of(self.file), self.admin.get("audit")["events"]
        for secret in (b"hushword", (self.daemon.data / "secrets.key").read_bytes().strip()):
            self.assertNotIn(secret, b"".join(original))

        for url in (None, self.database.fresh()):
            copy = self.empty(url)
            self.server("restore", self.file, on=copy, says="Restored revision 5")
            self.server("backup", self.file, on=copy)
            self.assertTrue(self.rows_of(self.file) == original)
        self.server("verify", on=copy)
        client = copy.start().client(self.admin.token)
        self.assertEqual(client.get("audit")["events"][2:], events)
        self.assertEqual(client.get("content", path="/dwh.kdb", secrets="true"), connection("hushword"))
        self.assertEqual(client.commit(("/new", b"x"))["revision"], 6)
        self.assertEqual(self.lines("ls", SAMOVAR_URL=copy.url, **maria), ["store/"])
        self.server("restore", self.file, on=copy, exits=1, says="holds a repository already")

    def test_one_from_before_the_table_of_listings(self):
        self.server("backup", self.file)
        plain = subprocess.check_output(["zstd", "-dc", self.file])
        tables, rows = plain.rsplit(b"end ", 1)
        tables, listing = tables.split(b"table sv_listing ")
        older = b"%send %d\n" % (re.sub(rb"schema \d+", b"schema 10", tables, count=1), int(rows) - listing.count(b"\n+"))
        self.write({"older": subprocess.check_output(["zstd", "-c"], input=older)})
        copy = self.empty(self.database.fresh())
        self.server("restore", self.folder / "older", on=copy)
        self.server("verify", on=copy)
        self.assertEqual(copy.start().client(self.admin.token).get("entries"), self.admin.get("entries"))

    def test_a_damaged_backup_leaves_nothing(self):
        self.server("backup", self.file)
        whole, copy = self.file.read_bytes(), self.empty(self.database.fresh())
        plain = subprocess.check_output(["zstd", "-dc", self.file])

        def packed(text):
            return subprocess.check_output(["zstd", "-c"], input=text)

        def flipped(at):
            return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:]

        for damaged in (b"", b"text", whole[:len(whole) // 2], whole[:-1], whole + b"x", flipped(len(whole) // 2),
                        flipped(len(whole) - 1), packed(plain[:-20]), packed(plain.replace(b"\nend ", b"\nend 1"))):
            self.write({"damaged": damaged})
            self.server("restore", self.folder / "damaged", on=copy, exits=1, says="is damaged")
        self.write({"damaged": packed(plain.replace(b"schema ", b"schema 99", 1))})
        self.server("restore", self.folder / "damaged", on=copy, exits=1, says="newer Samovar")
        self.server("restore", self.file, on=copy)
        self.server("verify", on=copy)

    def test_only_a_backup_is_overwritten(self):
        self.server("backup", self.daemon.data / "secrets.key", exits=1, says="is not a backup")
        self.server("backup", self.folder / "no/folder", exits=1, says="cannot write")
        self.server("backup", self.file, on=self.empty(self.database.fresh()), exits=1, says="holds no repository")
        self.assertEqual(list(self.folder.iterdir()), [])


class VerifyTest(Filled):
    def test_each_kind_of_damage_is_named(self):
        self.server("verify", says="is sound")
        noise = "(select blob_id from sv_version where path = '/noise')"
        for table, change, undo, where, fault in [
            ("blob_chunk", "ordinal = 9", "ordinal = 0", f"blob_id = {noise} and ordinal in (0, 9)", "is damaged: /noise@2"),
            ("secrets", "id = -id", "id = -id", "1 = 1", "are damaged"),
            ("version", "size = size + 1", "size = size - 1", "path = '/noise'", "size is not its blob's: /noise"),
            ("version", "number = 5", "number = 1", "path = '/noise'", "does not follow on"),
            ("version", "until_revision = 3", "until_revision = 4", "path = '/empty' and number = 1", "does not end where"),
            ("version", "path = '/x'", "path = '/noise'", "size = 2500000", "another path's place: /x"),
            ("version", "revision = 2", "revision = 1", "path = '/shared'", "outside any directory: /shared/cities.ktr"),
            ("place", "changed_in = changed_in - 3", "changed_in = changed_in + 3", "id = 0", "does not know of a change"),
            ("listing", "number = 5", "number = 1", "path = '/noise'", "is not the newest version: /noise"),
            ("listing", "place_id = -1", "place_id = 0", "path = '/noise'", "missing from a listing: /noise"),
            ("repository", "head = 3", "head = 4", "id = 1", "revisions are missing"),
            ("repository", "last_id = last_id - 5", "last_id = last_id + 5", "id = 1", "the counter has not reached"),
            ("binding", "connection_id = -connection_id", "connection_id = -connection_id", "1 = 1", "sv_version lacks"),
        ]:
            self.sql(f"update sv_{table} set {change} where {where}")
            self.server("verify", exits=1, says=fault)
            self.sql(f"update sv_{table} set {undo} where {where}")
        (self.daemon.data / "secrets.key").unlink()
        self.server("verify", exits=1, says="key is not here")

    def test_derived_rows_are_rebuilt(self):
        self.sql("update sv_outline set derived_by = '0.0.1'")
        self.server("verify")
        for damage in ("delete from sv_outline", "update sv_node set name = 'x'", "delete from sv_reference"):
            self.sql(damage)
            self.server("verify", exits=1, says="--rebuild")
            self.server("verify", "--rebuild", says="were rebuilt")
        self.server("verify")
        self.assertEqual(self.lines("search", "-l", "Lima"), ["/store/daily/new orders.ktr"])
