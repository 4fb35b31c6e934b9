"""How a job moves between entries, and what it gives to the transformations and jobs that it calls."""
import unittest

from documents import HERE, assign, call, fail, grid, job, note, say, transformation
from workspace import Workspace

BROKEN = call("broken", filename=f"{HERE}/broken.ktr")


class Jobs(Workspace):
    def setUp(self):
        super().setUp()
        self.write({"broken.ktr": transformation("broken", grid("Oslo"), fail()), "path.txt": "",
                    "show.ktr": transformation("show", grid("Oslo"), say("[${A}|${B}|${C}]"),
                                               parameters={"A": "own a", "B": "own b"})})

    def run_job(self, *entries, words=(), exits=0, says=(), **more):
        """Returns the lines that the job noted."""
        self.write({"main.kjb": job("main", *entries, **more), "path.txt": ""})
        self.kitchen("-file=main.kjb", *words, exits=exits, says=says)
        return self.read("path.txt").splitlines()

    def test_hops_are_followed_depth_first_by_the_result_of_the_entry_they_leave(self):
        hops = [("START", "broken", "always"), ("broken", "true", True), ("broken", "false", False),
                ("broken", "ALWAYS", "always"), ("false", "end", True), ("always", "end", True)]
        path = self.run_job(BROKEN, *map(note, ["true", "false", "always", "end"]), hops=hops)
        self.assertEqual(path, ["false", "end", "always", "end"])

    def test_a_branch_that_ends_in_failure_fails_the_job_after_the_others_ran(self):
        hops = [("START", "broken", "always"), ("START", "later", "always")]
        self.assertEqual(self.run_job(BROKEN, note("later"), hops=hops, exits=1, says="Finished with errors"), ["later"])

    def test_false_without_an_error_fails_a_caller_but_not_kitchen(self):
        self.run_job(BROKEN, {"name": "dummy", "type": "SPECIAL", "dummy": "Y"},
                     hops=[("START", "broken", "always"), ("broken", "dummy", False)], says="[dummy] (result=[false])")
        self.write({"child.kjb": self.read("main.kjb")})
        self.run_job(call("child", "JOB", filename="child.kjb"), exits=1, says="ended on an entry that was false")

    def test_abort_stops_its_own_job_only(self):
        self.write({"child.kjb": job("child", {"name": "abort", "type": "ABORT", "message": "no ${Internal.Job.Name}"},
                                     note("never"), hops=[("START", "abort", "always"), ("START", "never", "always")])})
        path = self.run_job(call("child", "JOB", filename="child.kjb"), note("handled"), says="ERROR: no child",
                            hops=[("START", "child", "always"), ("child", "handled", False)])
        self.assertEqual(path, ["handled"])

    def test_a_start_repeats_until_the_job_is_stopped(self):
        self.write({"xxxx.ktr": transformation("last")})
        path = self.run_job(assign("N", "x${N}"), note("round", "${N}"), call("last", filename="${N}.ktr"),
                            {"name": "abort", "type": "ABORT"}, parameters={"N": "x"}, start={"repeat": "Y"}, exits=1)
        self.assertEqual(path, ["xx", "xxx", "xxxx"])

    def test_a_transformations_parameter_takes_the_entrys_value_then_the_jobs_variable_then_its_default(self):
        for entry, shown in [({}, "[job a|own b|${C}]"), ({"pass_all": "N"}, "[own a|own b|${C}]"),
                             ({"parameters": {"A": "typed ${A}", "B": "${B}", "C": "c"}}, "[typed job a|own b|c]")]:
            with self.subTest(entry):
                self.run_job(call("show", filename="show", **entry), parameters={"A": "job a"}, says=shown)

    def test_a_jobs_parameter_takes_only_what_was_given(self):
        self.write({"child.kjb": job("child", note("show", "${A}|${B}|${C}"), parameters={"A": "own a", "B": "own b"})})
        for entry, shown in [({}, "given|own b|job c"), ({"pass_all": "N"}, "own a|own b|job c"),
                             ({"parameters": {"A": "typed"}}, "typed|own b|job c")]:
            with self.subTest(entry):
                self.assertEqual(self.run_job(call("child", "JOB", filename="child.kjb", **entry), words=["-param:A=given"],
                                              parameters={"A": "", "B": "job b", "C": "job c"}), [shown])

    def test_a_variable_is_seen_as_far_up_as_its_scope_says(self):
        show = note("show", "${A}${B}${C}")
        self.write({"two.kjb": job("two", assign("A", "a"), assign("B", "b", "PARENT_JOB"), assign("C", "c", "JVM"), show),
                    "one.kjb": job("one", call("two", "JOB", filename="two.kjb"), show)})
        self.assertEqual(self.run_job(call("one", "JOB", filename="one.kjb"), show), ["abc", "${A}bc", "${A}${B}c"])
        self.run_job(assign("B", "b", "PARENT_JOB"), exits=1, says="there is none")

    def test_an_entrys_own_log_file(self):
        own = {"set_logfile": "Y", "logfile": "logs/own", "logext": "log", "create_parent_folder": "Y"}
        self.run_job(call("show", filename="show.ktr", **own), words=["-level=Error"])
        self.assertIn("[own a|own b", self.read("logs/own.log"))
        self.run_job(call("gone", filename="gone.ktr", **own), exits=1)
        self.assertRegex(self.read("logs/own.log"), r"\A.*gone.ktr does not exist\n\Z")

    def test_what_cannot_run_is_named_with_its_line(self):
        for entry, text in [(call("a", filename="gone.ktr"), "gone.ktr does not exist"),
                            (call("a", filename="main.kjb"), "is a job, not a transformation"),
                            (call("a", "JOB", filename="main.kjb"), "calls itself"),
                            (call("a", transname="x", directory="/shared"), "this run has none"),
                            (call("a", filename="show.ktr", slave_server_name="node"), "there is no slave server 'node'")]:
            with self.subTest(text):
                self.run_job(entry, exits=1, says=[text, "main.kjb:"])
        self.run_job(note("a"), hops=[("START", "b", "always")], exits=1, says="'b', which is no entry")

    def test_an_unknown_type_that_no_hop_reaches_does_no_harm(self):
        self.assertEqual(self.run_job(note("a"), {"name": "b", "type": "ODD"}, hops=[("START", "a", "always")]), ["a"])


if __name__ == "__main__":
    unittest.main()
