"""Runs jobs of a few entries, and looks at the files that they leave."""
import subprocess
import zipfile

from documents import call, job, transformation
from workspace import BIN, Workspace


def entry(kind, lines=None, **settings):
    """`lines` are the items of its list."""
    return {"name": kind.lower(), "type": kind, **settings, "fields": {"field": lines or []}}


def route(source, destination, wildcard=""):
    return [{"source_filefolder": source, "destination_filefolder": destination, "wildcard": wildcard}]


def shell(script, **settings):
    return entry("SHELL", insertScript="Y", script=script, **settings)


def table(*rows, names="abcd", kind="String", mask=""):
    fields = [{"name": name, "type": kind, "format": mask} for name in names[:len(rows[0])]]
    return {"name": "rows", "type": "DataGrid", "fields": {"field": fields},
            "data": {"line": [{"item": list(row)} for row in rows]}}


TO_RESULT = {"name": "to result", "type": "RowsToResult"}


class Entries(Workspace):
    def draw(self, *entries, **more):
        numbered = [{**each, "name": f"{each['name']} {number}"} for number, each in enumerate(entries)]
        self.write({"main.kjb": job("main", *numbered, **more)})

    def run_job(self, *entries, exits=0, says=(), **more):
        self.draw(*entries, **more)
        return self.kitchen("-file=main.kjb", exits=exits, says=says)

    def verdict(self, *entries):
        """Whether the last entry is true. It must have no error."""
        return f" {len(entries) - 1}] (result=[true])" in self.run_job(*entries).said

    def run_on_a_full_disk(self, *entries):
        """No file can grow past 64 KiB."""
        self.draw(*entries)
        done = subprocess.run(["bash", "-c", 'trap "" XFSZ; ulimit -f 64; exec "$0" -file=main.kjb', BIN / "kitchen"],
                              cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertIn("File too large", done.stdout + done.stderr)

    def rows(self, *rows):
        """An entry that leaves these result rows."""
        self.write({"rows.ktr": transformation("rows", table(*rows), TO_RESULT)})
        return call("rows", filename="rows.ktr")

    def names(self, below):
        top = self.folder / below
        return sorted(str(path.relative_to(top)) for path in top.rglob("*"))

    def pack(self, name, members, method=zipfile.ZIP_STORED):
        with zipfile.ZipFile(self.folder / name, "w", method) as archive:
            for member, content in members.items():
                archive.writestr(member, content)

    def members(self, name):
        with zipfile.ZipFile(self.folder / name) as archive:
            return {member: archive.read(member).decode() for member in archive.namelist()}
