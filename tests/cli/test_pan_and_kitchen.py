"""Options, listings, exit codes and signals, on files and on a Kettle file repository."""
import os
import pty
import signal
import subprocess
import unittest
import zipfile
from xml.etree import ElementTree

from documents import NIGHTLY_OUTPUT, PASSWORD, PROJECT, fail, grid, job, say, transformation, xml
from workspace import Workspace

ENDLESS = transformation("endless", {"name": "tick", "type": "RowGenerator", "never_ending": "Y", "interval_in_ms": 10,
                                     "row_time_field": "now", "last_time_field": "before"})


class OnFiles(Workspace):
    def setUp(self):
        super().setUp()
        self.write({"ok.ktr": transformation("ok", grid("Oslo"), say("A=${A} B=${B}"), parameters={"A": "default"}),
                    "bad.ktr": transformation("bad", grid("Oslo"), fail()),
                    "ok.kjb": job("ok", {"name": "end", "type": "SUCCESS"})})

    def test_log_of_a_run(self):
        lines = [line[22:] for line in self.pan("-file=ok.ktr").stdout.splitlines()]
        self.assertEqual(lines[:2], ["Pan - Start of run.", "ok - Dispatching started for transformation [ok]"])
        self.assertIn("Pan - Finished!", lines)
        self.assertIn("ok - Step rows.0 ended successfully, processed 1 lines. ( - lines/s)", lines)
        self.kitchen("-file=ok.kjb", says=["ok - Start of job execution", "ok - Starting entry [end]",
                                           "Finished job entry [end] (result=[true])", "Kitchen - Finished!"])

    def test_spellings(self):
        for words, value in [(["-file:ok.ktr", "-param:A=b"], "b"), (["/file", "ok.ktr", "-param=A=b"], "b"),
                             (["/file=ok.ktr", "", "/param:A=x y"], "x y"), (["-file", "ok.ktr", "-param", "A=b=c"], "b=c"),
                             (["-file=ok.ktr", "-param:A="], "default"), (["-file=ok.ktr", "-param:a=x"], "default"),
                             (["-file=ok.ktr", "-param:A=1", "-param:A=2", "-param:B=x"], "1")]:
            with self.subTest(words):
                self.pan(*words, says=f"A={value} B=${{B}}")

    def test_an_unknown_option_is_named_without_its_value(self):
        done = self.pan("-file=ok.ktr", "--pass=hunter2", "/data/in.csv", "-5", says="did you mean -pass?")
        self.assertEqual(done.stderr.count("WARNING"), 1)
        self.assertNotIn("hunter2", done.said)
        self.pan("--rep=team", "-listtrans", exits=7, says="--rep is not an option")

    def test_debug_shows_no_password(self):
        done = self.pan("-file=ok.ktr", "-level=Debug", "-pass=hunter2", "-param:KEY=hunter2", says="Arguments:")
        self.assertNotIn("hunter2", done.said)

    def test_variables_from_outside(self):
        self.write({".kettle/kettle.properties": "A=hidden by the default\nB=from ${C}\nC=the file\n",
                    "other/.kettle/kettle.properties": "B=elsewhere\n"})
        self.pan("-file=ok.ktr", says="A=default B=from the file", B="not a variable")
        self.pan("-file=ok.ktr", says="B=elsewhere", KETTLE_HOME="other")
        self.pan("-file=ok.ktr", says="B=java", PENTAHO_DI_JAVA_OPTIONS="-Xmx2g -DB=java")

    def test_levels(self):
        for level in ["Nothing", "Error"]:
            self.assertEqual(self.pan("-file=ok.ktr", f"-level={level}").said, "")
        self.assertNotIn("rows.0", self.pan("-file=ok.ktr", "-level=Minimal", says="level : Minimal").said)
        self.pan("-file=ok.ktr", "-level=minimal", says=["level : Basic", "not a log level"])

    def test_log_file(self):
        first = self.pan("-file=ok.ktr", "-logfile=run.log").stdout
        self.assertEqual(self.read("run.log"), first)
        self.pan("-file=gone.ktr", "-log=run.log", exits=1)
        self.assertRegex(self.read("run.log"), "(?s)Start of run.*gone.ktr")
        self.assertEqual(self.pan("-file=ok.ktr", "-logfile=no/run.log", exits=1, says="no/run.log").stdout, "")
        self.pan("-file=ok.ktr", "-logfile=/dev/full", exits=1, says="No space left")

    def test_exit_codes(self):
        self.write({"broken.ktr": "<transformation>\n<info>\n</transformation>",
                    "merge.kjb": "<job>\n<<<<<<< HEAD\n</job>",
                    "entity.ktr": '<!DOCTYPE t [<!ENTITY e SYSTEM "ok.ktr">]><transformation>&e;</transformation>',
                    "plugin.ktr": transformation("plugin", {"name": "odd", "type": "NoSuchStep"}),
                    "plugin.kjb": job("plugin", {"name": "odd", "type": "NO_SUCH_ENTRY"}),
                    "empty.ktr": transformation("empty"), "empty.kjb": "<job/>"})
        for program, words, code, text in [
                ("pan", [], 9, "Options:"), ("kitchen", [], 9, "-listjobs"), ("encr", [], 9, "usage"),
                ("pan", ["-version"], 0, "Kettle version"), ("pan", ["-version", "-file=ok.ktr"], 0, "Finished!"),
                ("pan", ["-file=ok.ktr", "-level"], 8, "not understood"), ("kitchen", ["-param:A"], 1, "NAME=VALUE"),
                ("pan", ["-file=ok.ktr", "-maxloglines=abc"], 1, "not a number"),
                ("pan", ["ok.ktr"], 7, "No repository provided"),
                ("pan", ["-file=gone"], 1, "[gone]"), ("kitchen", ["-file=gone"], 7, "couldn't be loaded"),
                ("pan", ["-file=broken.ktr"], 1, "broken.ktr:3:"), ("pan", ["-file=entity.ktr"], 1, "DOCTYPE"),
                ("kitchen", ["-file=merge.kjb"], 7, "merge.kjb:2: a merge conflict marker"),
                ("pan", ["-file=ok.kjb"], 1, "is a job"), ("kitchen", ["-file=ok.ktr"], 1, "is a transformation"),
                ("pan", ["-file=bad.ktr"], 1, "E=1"), ("pan", ["-file=empty.ktr"], 0, "Finished!"),
                ("pan", ["-file=plugin.ktr"], 3, "NoSuchStep"), ("kitchen", ["-file=plugin.kjb"], 1, "NO_SUCH_ENTRY"),
                ("kitchen", ["-file=empty.kjb"], 1, "starting point"),
                ("pan", ["-rep=nope", "-listdir"], 1, "nope"), ("kitchen", ["-rep=nope", "-job=x"], 2, "nope"),
                ("encr.sh", ["-kettle", "admin"], 0, PASSWORD)]:
            with self.subTest(program=program, words=words):
                self.call(program, *words, exits=code, says=text)
        self.write({".kettle/kettle.properties": "KETTLE_TRANS_PAN_JVM_EXIT_CODE=42\n"})
        self.pan("-file=bad.ktr", exits=42)

    def test_the_sh_names_merge_the_streams(self):
        self.assertIn("ERROR", self.pan("-file=bad.ktr", exits=1).stderr)
        self.assertIn("ERROR", self.call("pan.sh", "-file=bad.ktr", exits=1).stdout)

    def test_a_run_from_files_loads_no_network_library(self):
        loaded = self.pan("-file=ok.ktr", LD_DEBUG="files").stderr
        self.assertIn("libsamovar_engine", loaded)
        self.assertNotRegex(loaded, "libPoco|libssl|libcrypto")

    def test_signals_stop_a_run(self):
        self.write({"endless.ktr": ENDLESS,
                    "endless.kjb": job("endless", {"name": "t", "type": "TRANS", "filename": "endless.ktr"}),
                    "waits.kjb": job("waits", start={"schedulerType": 1, "intervalMinutes": 60, "repeat": "Y"})})
        for program, file, cue, how in [("pan", "endless.ktr", "Dispatching", signal.SIGTERM),
                                        ("kitchen", "endless.kjb", "Dispatching", signal.SIGINT),
                                        ("kitchen", "waits.kjb", "Sleeping", signal.SIGTERM)]:
            with self.subTest(file):
                process = self.start(program, f"-file={file}")
                next(line for line in process.stdout if cue in line)
                process.send_signal(how)
                self.assertIn("Finished!", process.stdout.read())
                self.assertEqual(process.wait(), 128 + how)

    def test_a_long_run_shows_progress_on_a_terminal(self):
        self.write({"endless.ktr": ENDLESS})
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process = self.start("pan", "-file=endless.ktr", stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        shown = b""
        while shown.count(b"tick.0") < 2:
            shown += os.read(screen, 4096)
        process.terminate()
        self.assertRegex(shown.decode(), r"(?s)rows/s.*tick\.0 +0 +[1-9].*\x1b\[2F\x1b\[J")


class OnAFileRepository(Workspace):
    def setUp(self):
        super().setUp()
        self.write(PROJECT, "repository")
        self.write({"out/.keep": "", ".kettle/repositories.xml": xml("repositories", {"repository": {
            "id": "KettleFileRepository", "name": "files", "description": "Ours", "base_directory": "repository"}})})

    def test_listings(self):
        for program, words, text in [
                ("pan", ["-listrep"], "#1 : files [Ours]\n"),
                ("kitchen", ["-listrep"], "List of repositories:\n#1 : files [Ours]  id=KettleFileRepository\n"),
                ("kitchen", ["-rep=FILES", "-listdir"], "shared\nshop\n销售\n"),
                ("kitchen", ["-rep=files", "-dir=SHOP/", "-listjobs", "-listdir"], "nightly\n"),
                ("pan", ["-rep=files", "-dir=/shop", "-dir=/daily", "-listtrans=Y"], "new orders\n"),
                ("pan", ["-rep=files", "-listtrans"], ""),
                ("pan", ["-rep=files", "-trans=/销售/报表", "-listparam", "-param:NAME=x"],
                 "Parameter: NAME=x, default=all : About NAME\n")]:
            with self.subTest(program=program, words=words):
                self.assertEqual(self.call(program, *words).stdout, text)

    def test_failures(self):
        self.pan("-rep=files", "-dir=/nope", "-listtrans", exits=7, says="Can't find the specified directory [/nope]")
        self.kitchen("-rep=files", "-dir=/nope", "-job=x", exits=7, says="Can't find the supplied directory [/nope]")
        self.kitchen("-rep=files", "-dir=/shop", "-job=nope", exits=7, says="Can't find job : nope")
        self.pan("-rep=files", "-dir=/shared", "-listtrans=N", exits=7, says="No transformation name supplied")
        self.pan("-rep=files", "-norep", "-dir=/shared", "-trans=cities", exits=7, says="No repository provided")
        self.pan("-rep=files", "-dir=/..", "-listdir", exits=1, says="leads out of the repository")
        self.write({"repositories.xml": "<repositories>"})
        self.pan("-listrep", exits=1, says="repositories.xml:1")

    def test_the_options_of_airflows_plugin(self):
        self.write({"ok.ktr": transformation("ok", grid("Oslo")), "ok.kjb": job("ok", {"name": "end", "type": "SUCCESS"})})
        usual = "-rep=files -user=u -pass=p -level=Basic -logfile=/dev/stdout -safemode=false -maxloglines=0 -maxlogtimeout=0"
        for program, words in [("pan", "-dir=None -trans=None -file=ok.ktr -norep=true"),
                               ("kitchen", "-dir=None -job=None -file=ok.kjb -norep=true"),
                               ("pan", "-dir=/销售 -trans=报表")]:
            with self.subTest(program=program, words=words):
                done = self.call(program, *usual.split(), *words.split(), says=f"{program.title()} - Finished!")
                self.assertNotIn("ERROR", done.said)

    def test_a_job_runs_by_name(self):
        self.kitchen("-rep=ignored", "-dir=/shop", "-job=nightly", "-param:OUT=out", KETTLE_REPOSITORY="files")
        self.assertEqual(self.files("out"), {".keep": "", **NIGHTLY_OUTPUT})

    def test_a_repository_directory_is_not_this_machines(self):
        self.kitchen("-rep=files", "-dir=/shop", "-job=nightly", "-param:OUT=${Internal.Job.Filename.Directory}",
                     exits=1, says="repo:///shop")

    def test_exprep(self):
        self.pan("-rep=files", "-dir=/shop", "-exprep=all.xml", says="Finished exporting")
        export = ElementTree.parse(self.folder / "all.xml")
        self.assertEqual([(each.findtext("directory"), each.findtext("name")) for each in export.findall("jobs/job")],
                         [("/shop/daily", "load"), ("/shop", "nightly")])
        by_id = export.find(".//entry[name='cities']")
        self.assertEqual([by_id.findtext(tag) for tag in ["specification_method", "directory", "transname"]],
                         ["rep_name", "/shared", "cities"])
        self.pan("-rep=files", "-exprep=no/all.xml", exits=1, says=["cannot create", "no/all.xml"])
        self.pan("-rep=files", "-dir=/nope", "-exprep=all.xml", exits=7)

    def test_an_exported_job_runs_from_its_files(self):
        self.kitchen("-rep=files", "-dir=/shop", "-job=nightly", "-export=nightly.zip", says="Parameter: OUT=")
        with zipfile.ZipFile(self.folder / "nightly.zip") as bundle:
            bundle.extractall(self.folder / "bundle")
        self.write({"settings.properties": PROJECT["shop/settings.properties"]})
        self.kitchen("-file=nightly.kjb", "-initialDir=bundle", "-param:OUT=out")
        self.assertEqual(self.files("out").keys(), {".keep", *NIGHTLY_OUTPUT})


if __name__ == "__main__":
    unittest.main()
