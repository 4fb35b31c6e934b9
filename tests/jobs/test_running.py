"""Scripts, stopping, long loops, conditions, and the steps that run other things."""
import os
import re
import signal
import subprocess
import time
import unittest
from pathlib import Path

from documents import HERE, assign, call, fail, job, note, text_output, transformation, xml
from entries import TO_RESULT, Entries, entry, route, shell, table
from workspace import IS_SANITIZED

FROM_RESULT = {"name": "from result", "type": "RowsFromResult"}


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def evaluate(variable, **settings):
    return entry("SIMPLE_EVAL", valuetype="variable", variablename=variable, **settings)


def executor(kind, file, **settings):
    return {"name": "run", "type": kind, "specification_method": "filename", "filename": f"{HERE}/{file}",
            "group_size": 1, **settings}


class Scripts(Entries):
    def test_arguments_stay_arguments(self):
        values = ["a b", "$(touch evil)", "; touch evil", "'\"", "", "*", "-n"]
        show = 'printf "[%s]" "$@" >> seen'
        self.run_job(self.rows(*([value] for value in values)), shell(show, arg_from_previous="Y"),
                     shell(show, arg_from_previous="Y", exec_per_row="Y"),
                     shell(show + '; printf "[%s]" "$X" >> seen', argument0="${X}"), parameters={"X": "`touch evil` x"})
        self.assertEqual(self.read("seen"), "".join(f"[{value}]" for value in values * 2 + ["`touch evil` x"] * 2))
        self.assertFalse((self.folder / "evil").exists())

    def test_a_script_from_windows_runs_with_its_interpreter_and_is_removed(self):
        self.environment["TMPDIR"] = str(self.folder / "tmp")
        self.write({"tmp/other": "", "main.kjb": job("main", shell("#!/usr/bin/env bashCR\necho $((2**5))CR\n"))
                    .replace("CR", "&#13;")})
        self.kitchen("-file=main.kjb", says="(stdout) 32\n")
        self.assertEqual(self.names("tmp"), ["other"])

    def test_a_file_needs_the_right_to_run_but_no_first_line(self):
        self.write({"plain": "echo $1 >&2; printf 'no end\\377'"})
        program = entry("SHELL", filename="plain", argument0="a  b", set_logfile="Y", logfile="own", logext="log")
        self.run_job(program, exits=1, says="Permission denied")
        (self.folder / "plain").chmod(0o755)
        self.run_job(program, says=["ERROR: (stderr) a b\n", "(stdout) no end\ufffd\n"])
        self.assertIn("(stderr) a b", self.read("own.log"))

    def test_a_repositorys_files_are_run_and_copied_but_not_changed(self):
        self.write({".kettle/repositories.xml": xml("repositories", {"repository": {
            "id": "KettleFileRepository", "name": "files", "base_directory": "repository"}})})
        self.write({"a.sh": "\ufeff#!/bin/sh\r\necho ran >> out/a.txt\r\n", "data/a.txt": "copied\n", "main.kjb": job(
            "main", entry("COPY_FILES", route(f"{HERE}/data", "out"), create_destination_folder="Y"),
            entry("SHELL", filename=f"{HERE}/a.sh"), entry("DELETE_FILE", filename=f"{HERE}/a.sh"))}, "repository/shop")
        self.kitchen("-rep=files", "-dir=/shop", "-job=main", exits=1, says="which a run cannot change")
        self.assertEqual(self.read("out/a.txt"), "copied\nran\n")

    def test_the_next_transformation_sees_the_status_and_the_log(self):
        facts = [{"name": name, "type": f"previous result {name}"} for name in ["exist status", "entry nr", "log text"]]
        self.write({"facts.ktr": transformation("facts", {"name": "facts", "type": "SystemInfo", "fields": {"field": facts}},
                                                text_output("facts"))})
        self.run_job(shell("echo sorry; exit 7"), call("facts", filename="facts.ktr"),
                     hops=[("START", "shell 0", "always"), ("shell 0", "facts 1", False)])
        self.assertRegex(self.read("facts.csv"), r"\n *0*7; *0*2;.*\(stdout\) sorry")

    def test_commands_from_rows(self):
        process = {"name": "exec", "type": "ExecProcess", "processfield": "a", "resultfieldname": "out",
                   "errorfieldname": "err", "exitvaluefieldname": "status", "outputlinedelimiter": "|"}
        self.write({"main.ktr": transformation("main", table([r"printf  %s\n $x y"], ["./gone"]), process, text_output("a"))})
        self.pan("-file=main.ktr")
        self.assertEqual(re.sub(" +;", ";", self.read("a.csv")).splitlines()[1:],
                         [r"printf  %s\n $x y;$x|y;;0", "./gone;;cannot run ./gone: No such file or directory;127"])
        process |= {"argumentsInFields": "Y", "failwhennotsuccess": "Y",
                    "argumentFields": {"argumentField": [{"argumentFieldName": name} for name in "bc"]}}
        self.write({"main.ktr": transformation("main", table(["sh", "-c", "seq 99999; echo bad >&2; exit 3"]), process)})
        self.pan("-file=main.ktr", exits=1, says="the exit status is 3: bad")


class Stopping(Entries):
    def stop_when(self, is_ready):
        kitchen = self.start("kitchen", "-file=main.kjb")
        while not is_ready(kitchen):
            self.assertIsNone(kitchen.poll())
            time.sleep(0.01)
        kitchen.terminate()
        self.assertEqual(kitchen.wait(60), 128 + signal.SIGTERM)

    def assert_all_end(self, count):
        self.write({"ids": ""})
        self.stop_when(lambda _: self.read("ids").count("\n") == count)
        for process in map(int, self.read("ids").split()):
            for _ in range(1000):
                if is_running(process):
                    time.sleep(0.01)
            self.assertFalse(is_running(process))

    def test_a_script_may_tidy_up_and_all_that_it_started_ends(self):
        self.write({"child.kjb": job("child", shell("""
            trap 'echo tidy > tidied; exit' TERM
            sh -c 'sleep 600 & echo $! >> ids; wait' &
            timeout 600 sh -c 'echo $$ >> ids; exec sleep 600' &
            echo $$ >> ids
            wait"""))})
        self.draw(call("child", "JOB", filename="child.kjb"), note("never"),
                  hops=[("START", "child 0", "always"), ("child 0", "never 1", "always")])
        self.assert_all_end(3)
        self.assertEqual(self.read("tidied"), "tidy\n")
        self.assertFalse((self.folder / "path.txt").exists())

    def test_a_program_that_ignores_the_signal_is_killed_even_below_executors(self):
        self.write({"deaf.sh": "trap '' TERM; sleep 600 & echo $! >> ids; echo $$ >> ids; wait",
                    "inner.ktr": transformation("inner", table(["sh deaf.sh"]), {
                        "name": "exec", "type": "ExecProcess", "processfield": "a", "resultfieldname": "out"}),
                    "outer.ktr": transformation("outer", table(["1"], ["2"]), executor("TransExecutor", "inner.ktr"))})
        self.draw(call("outer", filename="outer.ktr"))
        self.assert_all_end(2)

    def test_waits_end(self):
        for waiting in [entry("DELAY", maximumTimeout=2_000_000_000, scaletime=2), entry("WAIT_FOR_FILE", filename="no")]:
            self.draw(waiting)
            self.stop_when(lambda kitchen: "Starting entry" in kitchen.stdout.readline())


class Loops(Entries):
    def peak_kib(self, turns):
        self.write({"turns": ""})
        self.draw(note("turn", "x", "turns"), entry("WRITE_TO_LOG", logmessage="round and round"),
                  entry("ADD_RESULT_FILENAMES", [{"name": "turns"}]),
                  entry("EVAL_FILES_METRICS", source_files="filenamesresult", comparevalue=2 * turns,
                        successnumbercondition="smaller"),
                  shell("grep VmHWM /proc/$PPID/status > peak"),
                  hops=[("START", "turn 0", "always"), ("turn 0", "write_to_log 1", True),
                        ("write_to_log 1", "add_result_filenames 2", True),
                        ("add_result_filenames 2", "eval_files_metrics 3", True), ("eval_files_metrics 3", "turn 0", True),
                        ("eval_files_metrics 3", "shell 4", False)])
        self.assertEqual(self.start("kitchen", "-file=main.kjb", stdout=subprocess.DEVNULL).wait(600), 0)
        self.assertEqual(os.path.getsize(self.folder / "turns"), 2 * turns)
        return int(self.read("peak").split()[1])

    @unittest.skipIf(IS_SANITIZED, "it measures memory")
    def test_a_hundred_thousand_turns_take_no_more_memory_than_a_few(self):
        self.assertLess(self.peak_kib(100_000), self.peak_kib(100) + 3000)


class Conditions(Entries):
    def test_values(self):
        number, date = {"fieldtype": "number"}, {"fieldtype": "datetime", "mask": "d/M/yyyy"}
        for value, settings, expected in [
                ("", {}, True), ("x", {}, False), ("", {"successcondition": "different"}, True),
                (" +1e1", {**number, "successnumbercondition": "inlist", "comparevalue": "3, 10.0,"}, True),
                ("9007199254740993", {**number, "comparevalue": "9007199254740992"}, False),
                ("2/1/2024", {**date, "successnumbercondition": "notinlist", "comparevalue": "1/1/2024,02/01/2024"}, False)]:
            with self.subTest(value=value, **settings):
                self.assertEqual(self.verdict(assign("X", value), evaluate("X", **settings)), expected)
        self.run_job(evaluate("X", comparevalue=1, **number), exits=1, says="'${X}' is not a number")

    def test_files_that_rows_name_are_measured(self):
        self.write({"in/a": "1", "in/sub/a": "22", "in/sub/b": "4444"})
        self.assertTrue(self.verdict(self.rows(["Y", "a", "in"]), entry(
            "EVAL_FILES_METRICS", source_files="previousresult", Result_field_file="c", Result_field_wildcard="b",
            Result_field_includesubfolders="a", comparevalue=3)))

    def test_to_log_a_failure_is_not_to_handle_it(self):
        self.run_job(shell("false"), entry("MSGBOX_INFO", titremessage="Oh", bodymessage="it ${Internal.Job.Name}"),
                     exits=1, says="Oh - it main", hops=[("START", "shell 0", "always"), ("shell 0", "msgbox_info 1", False)])

    def test_a_delay_needs_a_number(self):
        self.run_job(entry("DELAY", maximumTimeout="${GONE}"), exits=1, says="'${GONE}', is not a whole number")


class Executors(Entries):
    def test_result_rows_keep_their_fields_and_formats_and_each_target_gets_its_own(self):
        self.write({"sub.ktr": transformation("sub", FROM_RESULT, text_output("part"), TO_RESULT)
                    .replace("<extention>", "<add_to_result_filenames>Y</add_to_result_filenames><extention>")})
        targets = {"result_rows_target_step": "made", "result_files_target_step": "files",
                   "executors_output_step": "given", "execution_result_target_step": "runs"}
        steps = [table(["1.1.2020"], ["2.1.2020"], ["3.1.2020"], kind="Date", mask="d.M.yyyy"),
                 executor("TransExecutor", "sub.ktr", group_size=2, execution_result_field="ok", **targets,
                          result_files_file_name_field="file"),
                 *({**text_output(name), "name": name} for name in targets.values())]
        hops = [{"from": "rows", "to": "run"}, *({"from": "run", "to": name} for name in targets.values())]
        self.write({"main.ktr": xml("transformation", {"order": {"hop": hops}, "step": steps})})
        self.pan("-file=main.ktr")
        self.assertEqual([self.read(f"{name}.csv") for name in ["made", "given", "runs", "files"]],
                         ["a\n1.1.2020\n2.1.2020\n3.1.2020\n"] * 2 +
                         ["ok\nY\nY\n", "file\n" + f"file://{self.folder}/part.csv\n" * 2])

    def test_a_group_time_of_centuries_makes_one_group(self):
        self.write({"sub.ktr": transformation("sub", FROM_RESULT, text_output("part"))})
        self.write({"main.ktr": transformation("main", table(["1"], ["2"], ["3"]),
                                               executor("TransExecutor", "sub.ktr", group_size="", group_time=10**13))})
        self.pan("-file=main.ktr")
        self.assertEqual(self.read("part.csv"), "a\n1\n2\n3\n")

    def test_a_jobs_result_rows_are_taken_by_place_and_must_have_the_listed_types(self):
        self.write({"child.kjb": job("child", note("a"))})
        for kind, exits in [("String", 0), ("Integer", 1)]:
            run = executor("JobExecutor", "child.kjb", result_rows_target_step="write",
                           result_rows_field={"name": "first", "type": kind})
            self.write({"main.ktr": transformation("main", table(["x", "y"]), run, text_output("out"))})
            self.pan("-file=main.ktr", exits=exits)
            self.assertEqual(self.read("out.csv"), "first\nx\n")

    def test_a_failure_that_no_step_is_told_of_fails_the_caller(self):
        self.write({"sub.ktr": transformation("sub", table(["x"]), fail()),
                    "main.ktr": transformation("main", table(["x"]), executor("TransExecutor", "sub.ktr"))})
        self.pan("-file=main.ktr", exits=1, says="no step takes the execution results")

    def test_endless_recursion_is_refused(self):
        self.write({"main.ktr": transformation("main", table(["x"]), executor("TransExecutor", "main.ktr"))})
        self.pan("-file=main.ktr", exits=1, says="does 'main' call itself?")

    def test_a_variables_scope_counts_jobs_and_not_transformations(self):
        fields = [{"field_name": "a", "variable_name": name, "variable_type": name} for name in ["PARENT_JOB", "GP_JOB"]]
        show = note("show", "${PARENT_JOB} ${GP_JOB}")
        self.write({"inner.ktr": transformation("inner", table(["set"]),
                                                {"name": "set", "type": "SetVariable", "fields": {"field": fields}}),
                    "outer.ktr": transformation("outer", table(["x"]), executor("TransExecutor", "inner.ktr")),
                    "child.kjb": job("child", call("outer", filename="outer.ktr"), show)})
        self.run_job(call("child", "JOB", filename="child.kjb"), show)
        self.assertEqual(self.read("path.txt"), "set set\n${PARENT_JOB} set\n")

    def test_line_counts_come_from_the_steps_that_the_logging_settings_name(self):
        subject = xml("log", {"trans-log-table": {"field": {"id": "LINES_WRITTEN", "subject": "rows"}}})
        fact = {"name": "n", "type": "previous result nr lines written"}
        self.write({"two.ktr": transformation("two", table(["a"], ["b"]), TO_RESULT).replace("</info>", subject + "</info>"),
                    "facts.ktr": transformation("facts", {"name": "facts", "type": "SystemInfo", "fields": {"field": fact}},
                                                text_output("facts"))})
        self.run_job(call("two", filename="two.ktr"), call("facts", filename="facts.ktr"))
        self.assertEqual(self.read("facts.csv"), "n\n2\n")


if __name__ == "__main__":
    unittest.main()
