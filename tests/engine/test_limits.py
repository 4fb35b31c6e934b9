"""Each stated limit from both sides, under a cap on memory and processor time: at it works, and past it is refused."""
import gzip
import json
import resource
import subprocess
import unittest
import zipfile
from pathlib import Path

from daemon import Daemon, Refused
from documents import grid, transformation
from flows import Flows, read, step, write
from workspace import BIN, IS_SANITIZED

KIB, MIB = 1 << 10, 1 << 20
DISCARD = step("discard", "Dummy")


def padded_document(size, **more):
    """Of exactly that many bytes."""
    text = transformation("big", grid("Oslo"), padding="", **more)
    return text.replace("<padding>", "<padding>" + "x" * (size - len(text)))


def nested_document(depth):
    return transformation("deep", grid("Oslo")).replace("<info>", "<a>" * (depth - 1) + "</a>" * (depth - 1) + "<info>")


class Engine(Flows):
    def run_capped(self, megabytes):
        def cap():
            # Thread stacks count too, so the cap has room for them.
            resource.setrlimit(resource.RLIMIT_DATA, ((megabytes + 100) * MIB,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

        return subprocess.run([BIN / "pan", "-file=main.ktr", "-level=Error"], cwd=self.folder, text=True,
                              preexec_fn=None if IS_SANITIZED else cap,
                              env={**self.environment, "SAMOVAR_CORES": "2"}, capture_output=True)

    def assert_limit(self, prepare, limit, says, megabytes=50):
        prepare(limit)
        done = self.run_capped(megabytes)
        self.assertEqual((done.returncode, done.stderr[:500]), (0, ""))
        prepare(limit + 1)
        done = self.run_capped(megabytes)
        self.assertIn(done.returncode, (1, 3), done.stderr[:500])
        self.assertIn(says, done.stderr[:500])

    def test_a_document(self):
        self.assert_limit(lambda size: self.write({"main.ktr": padded_document(size)}), 16 * MIB, "16 MiB", megabytes=100)

    def test_nesting_in_a_document(self):
        self.assert_limit(lambda depth: self.write({"main.ktr": nested_document(depth)}), 100, "100")

    def test_a_line(self):
        self.draw([read("in", {"text": "String"}), write()])
        self.assert_limit(lambda size: self.write({"in.csv": b"x" * size + b"\n"}), 64 * MIB, "64 M", megabytes=500)

    def test_an_enclosed_field_of_many_lines(self):
        self.draw([read("in", {"text": "String"}, newline_possible="Y"), write()])
        lines = b"0123456789abcd\"\"\n" * (4 * MIB)
        self.assert_limit(lambda size: self.write({"in.csv": b'"' + lines[:17 * 3_900_000].ljust(size - 2) + b'"\n'}),
                          64 * MIB, "64 M", megabytes=500)

    def test_the_digits_of_a_number(self):
        self.draw([read("in", {"number": "BigNumber"}), write()])
        self.assert_limit(lambda digits: self.write({"in.csv": "7" * digits}), 20_000, "out of range")

    def test_the_characters_of_a_cell(self):
        self.draw([read("in", {"text": "String"}),
                   step("out", "TypeExitExcelWriterStep", file={"name": "out", "extention": "xlsx", "sheetname": "A"})])
        self.assert_limit(lambda size: self.write({"in.csv": "é" * size}), 32_767, "32")

    def assert_archive_limit(self, name, pack):
        line = b"x" * (KIB - 1) + b"\n"
        self.draw([read("in", {"text": "String"}, filename=name), DISCARD])
        self.assert_limit(lambda size: pack((line * (size // KIB)).ljust(size, b"x")), 256 * MIB, "256 MiB")

    def test_a_gzip_file(self):
        self.assert_archive_limit("gz:in.gz", lambda content: self.write({"in.gz": gzip.compress(content, 6)}))

    def test_a_zip_file(self):
        def pack(content):
            with zipfile.ZipFile(self.folder / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("in.csv", content)

        self.assert_archive_limit("zip:in.zip!/in.csv", pack)

    def draw_json(self, path):
        fields = {"field": {"name": "value", "path": path, "type": "String"}}
        self.draw([step("in", "JsonInput", file={"name": "in.json"}, ignoreMissingPath="Y", fields=fields), DISCARD])

    def test_nesting_in_json(self):
        self.draw_json("$..a")
        self.assert_limit(lambda depth: self.write({"in.json": "[" * depth + "]" * depth}), 1000, "1000")

    def test_the_length_of_a_json_path(self):
        self.write({"in.json": "{}"})
        self.assert_limit(lambda size: self.draw_json("$." + "a" * (size - 2)), 4096, "4096")

    def test_nesting_in_xml(self):
        fields = {"field": {"name": "value", "xpath": ".", "type": "String"}}
        self.draw([step("in", "getXMLData", file={"name": "in.xml"}, loopxpath="//a", fields=fields), DISCARD])
        self.assert_limit(lambda depth: self.write({"in.xml": "<a>" * depth + "</a>" * depth}), 1000, "1000")


class Server(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon())
        cls.client = cls.daemon.login()
        if not IS_SANITIZED:
            resource.prlimit(cls.daemon.process.pid, resource.RLIMIT_CPU, (60, 60))

    def assert_limit(self, send, limit, says):
        send(limit)
        with self.assertRaises(Refused) as refusal:
            send(limit + 1)
        self.assertIn(refusal.exception.status, (400, 413, 422))
        self.assertIn(says, str(refusal.exception))
        status = Path(f"/proc/{self.daemon.process.pid}/status").read_text().split()
        if not IS_SANITIZED:
            self.assertLess(int(status[status.index("VmHWM:") + 1]) * KIB, 500 * MIB)

    def test_a_document(self):
        self.assert_limit(lambda size: self.client.commit(("/big.ktr", padded_document(size).encode())), 16 * MIB, "16 MiB")

    def test_nesting_in_a_document(self):
        self.assert_limit(lambda depth: self.client.commit(("/deep.ktr", nested_document(depth).encode())), 100, "100")

    def test_a_name(self):
        self.assert_limit(lambda size: self.client.commit(("/" + "n" * size, b"")), 255, "255")

    def test_a_path(self):
        self.assert_limit(lambda size: self.client.commit(((("/" + "d" * 199) * 5 + "/").ljust(size, "n"), b"")), 1024, "1024")

    def test_a_message(self):
        self.assert_limit(lambda size: self.client.commit(("/said", b"1"), message="m" * size), 64 * KIB, "message")

    def test_a_request(self):
        body = json.dumps({"name": "token"}).encode()
        self.assert_limit(lambda size: self.client.send("POST", "tokens", body.ljust(size)), 64 * KIB, "too_large")

    def test_a_commit_as_json(self):
        body = json.dumps({"message": "Blanks", "changes": []}).encode()
        self.assert_limit(lambda size: self.client.send("POST", "commits", body.ljust(size)), 64 * MIB, "too_large")


if __name__ == "__main__":
    unittest.main()
