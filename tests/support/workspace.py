"""A test case with a folder that is both its working folder and its home, and no setting from outside."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ.get("SAMOVAR_BIN", Path(__file__).resolve().parents[2] / "build/bin"))
# A sanitizer maps terabytes and holds freed memory back, so memory cannot be capped or measured under one.
IS_SANITIZED = bool(os.environ.get("SANITIZE"))


class Workspace(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="samovar-cli-"))).resolve()
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "TZ": "UTC"}

    def write(self, files, below=""):
        for name, content in files.items():
            path = self.folder / below / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, name):
        return (self.folder / name).read_text()

    def files(self, below):
        top = self.folder / below
        return {str(path.relative_to(top)): path.read_text() for path in top.rglob("*") if path.is_file()}

    def start(self, program, *words, **options):
        process = subprocess.Popen([BIN / program, *words], cwd=self.folder, env=self.environment, text=True,
                                   **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def call(self, program, *words, exits=0, says=(), stdin="", **variables):
        """Checks the exit status, and that either stream holds each text of `says`."""
        done = subprocess.run([BIN / program, *words], cwd=self.folder, env={**self.environment, **variables},
                              input=stdin, capture_output=True, text=True, timeout=120)
        done.said = done.stdout + done.stderr
        self.assertEqual(done.returncode, exits, done.said)
        for text in [says] if isinstance(says, str) else says:
            self.assertIn(text, done.said)
        return done

    def pan(self, *words, **checks):
        return self.call("pan", *words, **checks)

    def kitchen(self, *words, **checks):
        return self.call("kitchen", *words, **checks)

    def samovar(self, *words, **checks):
        return self.call("samovar", *words, **checks)
