"""Taking a project off its author's machine: samovar check, the path and connection maps, and rewritten calls."""
import contextlib
import json
import re
import sqlite3
import subprocess
import sys
import unittest
from pathlib import Path

from daemon import Daemon
from documents import HERE, PROJECT, call, grid, job, text_output, transformation, xml
from workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]
ANA = r"C:\Users\ana"
DB2 = {"name": "dwh", "type": "DB2", "server": "127.0.0.1", "password": "old-secret"}
LOAD = {"name": "load", "type": "TableOutput", "connection": "dwh", "table": "t"}
WINDOWS = {
    "etl/main.kjb": job("main", call("write", filename=ANA + r"\ETL\sub\Write.ktr")),
    "etl/sub/Write.ktr": transformation("write", grid("Köln"), text_output(ANA + r"\out\cities")),
}


class Moving(Workspace):
    def database(self, name):
        connection = self.enterContext(contextlib.closing(sqlite3.connect(self.folder / name)))
        connection.execute("create table t (city text)")
        return lambda: connection.execute("select count(*) from t").fetchone()[0]

    def verdicts(self, *words, **checks):
        lines = self.samovar("check", "--json", *words, **checks).stdout.splitlines()
        return {each["path"]: each for each in map(json.loads, lines)}


class Check(Moving):
    def test_the_summary_counts_by_subject(self):
        odd = {"name": "odd", "type": "Odd"}
        query = {"name": "query", "type": "TableInput", "connection": "dwh", "sql": "select 1"}
        strict = {"name": "strict", "type": "getXMLData", "validating": "Y"}
        self.write({"a.ktr": transformation("a", grid("x"), odd, {**odd, "name": "again"}),
                    "b.ktr": transformation("b", query, strict, odd, connection=DB2),
                    "c.ktr": transformation("c", grid("x"), LOAD), "cut.ktr": "<transformation>",
                    "d.ktr": transformation("d", grid("x"), text_output("/srv/reports/daily/d")),
                    "e.kjb": job("e", {"name": "wait", "type": "DELAY", "maximumTimeout": 0})}, "p")
        said = re.sub(" +", " ", self.samovar("check", "p", exits=1).stdout)
        for line in ["3 in 2 files step type Odd", "1 in 1 file getXMLData: validating", "1 in 1 file database DB2",
                     "1 in 1 file missing connection", "1 in 1 file /srv/reports/daily", "DELAY: a wait of 0",
                     "Checked 6 files: 4 with problems", "2 33% ready to run", "1 16% supported, with",
                     "2 33% in need of", "1 16% malformed"]:
            self.assertIn(line, said)
        verdict = self.verdicts("p/d.ktr")["p/d.ktr"]
        self.assertEqual((verdict["problems"], verdict["absolute_paths"][0]["path"]), ([], "/srv/reports/daily/d"))

    def test_differences_go_by_setting_and_point_to_sections_that_exist(self):
        for ignores in "YN":
            self.write({"a.ktr": transformation("a", grid("x"), {**LOAD, "ignore_errors": ignores},
                                                connection={"name": "dwh", "type": "POSTGRESQL"})})
            self.assertEqual("differs from Kettle" in self.samovar("check", "a.ktr").stdout, ignores == "Y")
        headings = re.findall("^## (.*)", (ROOT / "docs/kettle-differences.md").read_text(), re.MULTILINE)
        rows = re.findall(r'\{"(\w+)",\s+"[^"]*",\s+"[^"]*",\s+"([^"]*)"',
                          (ROOT / "cli/program/known_differences.h").read_text())
        self.assertLessEqual({section for _, section in rows},
                             {each.lower().replace(",", "").replace(" ", "-") for each in headings})
        self.assertLessEqual({kind for kind, _ in rows}, set(self.samovar("types").stdout.split()))

    def test_the_maps_settle_windows_paths_and_databases(self):
        self.write({**WINDOWS, "etl/load.ktr": transformation("load", grid("x"), LOAD, connection=DB2)})
        self.samovar("check", "etl", exits=1, says=["C:/Users/ana", "Windows path", "3 with problems"])
        others = ["--connection", "dwh=jdbc:sqlite:x.db", "--path-map"]
        self.samovar("check", "etl", *others, rf"{ANA}=.;{ANA}\etl=etl", says="no problems")
        self.samovar("check", "etl", *others, f"{ANA}=elsewhere", exits=1, says="missing callee")

    def test_a_file_name_that_is_not_used_is_not_reported(self):
        by_field = {**text_output(ANA + r"\old"), "fileNameInField": "Y", "fileNameField": "city"}
        self.write({"a.ktr": transformation("a", grid("x"), by_field)})
        self.assertEqual(self.verdicts("a.ktr")["a.ktr"]["absolute_paths"], [])

    def test_calls_by_name_are_judged_in_a_repository(self):
        self.write({name: text for name, text in PROJECT.items() if name != "shared/cities.ktr"}, "p")
        self.samovar("check", "p", says="no problems")
        with Daemon() as daemon:
            self.environment.update(daemon.environment())
            self.samovar("import", "p", "/")
            self.write({"p/repository.log": ""})
            for place, path in [("p", "p/shop/nightly.kjb"), ("/shop", "/shop/nightly.kjb"),
                                ("/shop/nightly.kjb@1", "/shop/nightly.kjb")]:
                found = {name: [problem["subject"] for problem in each["problems"]]
                         for name, each in self.verdicts(place, exits=1).items() if each["problems"]}
                self.assertEqual(found, {path: ["missing callee"]})

    def test_the_measure_of_projects(self):
        self.write({"one/a.ktr": transformation("a", grid("x")), "two/a.ktr": transformation("a", grid("x")),
                    "two/cut.ktr": "<transformation>"}, "all")
        for measure, figure in [("supported", "75.00% supported"), ("round-trip", "2 identical, 1 malformed")]:
            command = [sys.executable, ROOT / "bench/projects", measure, self.folder / "all"]
            self.assertIn(figure, subprocess.check_output(command, text=True))


class Maps(Moving):
    def test_the_longest_rule_wins_and_options_go_before_the_environment(self):
        self.write(WINDOWS)
        self.kitchen("-file=etl/main.kjb", exits=1, says="path map")
        self.kitchen("-file=etl/main.kjb", "-pathmap:c:/users/ANA=all", rf"-pathmap={ANA}\etl=etl", "-encoding=latin1",
                     SAMOVAR_PATH_MAP=f"{ANA}=hidden")
        self.assertEqual((self.folder / "all/out/cities.csv").read_bytes(), b"city\nK\xf6ln\n")
        self.pan("-file=etl/sub/Write.ktr", SAMOVAR_PATH_MAP=r"C:\Users\an=no;C:\=c", SAMOVAR_DEFAULT_ENCODING="cp850")
        self.assertEqual((self.folder / "c/Users/ana/out/cities.csv").read_bytes(), b"city\nK\x94ln\n")
        self.pan("-file=etl/sub/Write.ktr", "-pathmap=C:", exits=1, says="is not FROM=TO")

    def test_programs_and_sqlite_files_are_redirected(self):
        count = self.database("dwh.db")
        local = {"name": "dwh", "type": "SQLITE", "database": ANA + r"\dwh.db"}
        shell = {"name": "shell", "type": "SHELL", "filename": ANA + r"\hello.sh"}
        self.write({"load.ktr": transformation("load", grid("x"), LOAD, connection=local),
                    "hello.sh": "#!/bin/sh\necho greetings\n",
                    "main.kjb": job("main", call("load", filename=f"{HERE}/load.ktr"), shell)})
        (self.folder / "hello.sh").chmod(0o755)
        self.kitchen("-file=main.kjb", exits=1, says="Windows drive")
        self.kitchen("-file=main.kjb", f"-pathmap={ANA}=.", says="greetings")
        self.assertEqual(count(), 1)

    def test_a_connection_is_replaced_by_a_url_or_a_file(self):
        count = self.database("dwh.db")
        self.write({"load.ktr": transformation("load", grid("x"), LOAD, connection=DB2),
                    "test.kdb": xml("connection", {"name": "test", "type": "SQLITE", "database": "dwh.db"})})
        self.assertNotIn("dwh.db", self.pan("-file=load.ktr", "-connection:DWH=jdbc:sqlite:file:dwh.db", "-level=Debug")
                         .said.split("Start of run")[0])
        self.pan("-file=load.ktr", SAMOVAR_CONNECTION_MAP="dwh=test.kdb")
        self.assertEqual(count(), 2)
        self.pan("-file=load.ktr", "-connection:dwh=gone.kdb", exits=3, says="gone.kdb does not exist")
        self.assertNotIn("hunter2", self.pan("-file=load.ktr", "-connection:hunter2", exits=1, says="NAME=jdbc").said)

    def test_imported_calls_and_an_environment_need_no_option(self):
        count = self.database("dwh.db")
        local = {"name": "dwh", "type": "SQLITE", "database": str(self.folder / "dwh.db")}
        outside = job("other", call("a", filename=r"D:\elsewhere\Write.ktr"), call("b", filename=f"{self.folder}/beside.ktr"))
        self.write({**WINDOWS, "etl/beside.ktr": transformation("beside", grid("x"), text_output(f"{HERE}/out/beside")),
                    "beside.ktr": "", "etl/other.kjb": outside,
                    "etl/load.ktr": transformation("load", grid("x"), LOAD, connection=local)})
        with Daemon() as daemon:
            self.environment.update(daemon.environment())
            self.samovar("import", "etl", "/sales", "--rewrite-calls", says="is now /sales/sub/Write.ktr")
            self.assertEqual(self.samovar("cat", "/sales/other.kjb").stdout, outside)
            self.samovar("env", "add", "prod")
            self.samovar("env", "allow", "prod", "/sales")
            self.samovar("env", "set", "prod", f"SAMOVAR_PATH_MAP={ANA}=home;repo:///sales/out=written",
                         "SAMOVAR_DEFAULT_ENCODING=latin1")
            where = [f"-rep={daemon.url}", "-env=prod", "-dir=/sales"]
            self.kitchen(*where, "-job=main")
            self.assertEqual((self.folder / "home/out/cities.csv").read_bytes(), b"city\nK\xf6ln\n")
            self.pan(*where, "-trans=beside")
            self.assertEqual(self.files("written"), {"beside.csv": "city\nx\n"})
            self.pan(*where, "-trans=load", "-connection:dwh=jdbc:sqlite:dwh.db", exits=3, says="cannot use a connection map")
            self.assertEqual(count(), 0)


if __name__ == "__main__":
    unittest.main()
