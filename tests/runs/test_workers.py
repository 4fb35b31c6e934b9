"""Steering a worker, its limits, and what it can reach."""
import signal
import time
import unittest

from daemon import BIN, Daemon, Refused
from documents import job, transformation
from running import Running, can_isolate, eventually, shell, workers_of

ENDLESS = transformation("endless", {"name": "rows", "type": "RowGenerator", "never_ending": "Y", "interval_in_ms": 5,
                                     "row_time_field": "now", "last_time_field": "before"}, {"name": "end", "type": "Dummy"})


class Steering(Running):
    def test_a_paused_transformation_moves_no_rows(self):
        self.commit({"/endless.ktr": ENDLESS})
        number = self.queue(path="/endless.ktr")

        def written_over_a_while():
            counts = [sum(step["written"] for step in self.run_of(number)["steps"]) for _ in "12" if not time.sleep(0.6)]
            return counts[1] - counts[0]

        eventually(written_over_a_while)
        self.samovar("runs", "pause", str(number), says="paused by admin")
        eventually(lambda: not written_over_a_while())
        self.samovar("runs", "continue", str(number))
        eventually(written_over_a_while)
        self.samovar("runs", "stop", str(number))
        self.samovar("runs", "log", "-f", str(number), exits=1, says="stopped by admin")

    def test_a_stopped_job_resumes_where_it_was(self):
        hops = [("START", "first", "always"), ("first", "gate", True), ("gate", "after", True), ("first", "beside", True)]
        self.commit({"/main.kjb": job("main", self.mark("first"), self.gate(), self.mark("after"), self.mark("beside"), hops=hops)})
        number = self.queue()
        self.reach()
        self.admin.post(f"runs/{number}/stop")
        self.ended(number, "stopped")
        self.write({"gate": ""})
        self.samovar("runs", "resume", str(number))
        self.assertEqual(self.marks(), ["first", "after", "beside"])

    def test_each_parallel_branch_that_failed_is_resumed(self):
        branches = [shell(f"cd {self.folder}; [ -e {name} ] && echo {name} >> marks", name) for name in "abc"]
        self.commit({"/main.kjb": job("main", *branches, hops=[("START", name, "always") for name in "abc"], start={"parallel": "Y"})})
        self.write({"b": ""})
        self.samovar("run", "/main.kjb", exits=1)
        self.write({"a": "", "c": ""})
        self.samovar("runs", "resume", "1")
        self.assertEqual(sorted(self.marks()), ["a", "b", "c"])


class Limits(Running):
    options = ["--log-limit", "1", "--time-limit", "100", "--patience", "1"]

    def test_time(self):
        self.assertIn("limit of 1 seconds", self.ended(self.queue(shell("sleep 100"), time_limit=1), "failed")["cause"])
        with self.assertRaisesRegex(Refused, "up to 100 seconds"):
            self.queue(time_limit=101)

    def test_memory_counts_what_a_run_starts(self):
        number = self.queue(shell("python3 -c 'import time; held = b\"x\" * (300 << 20); time.sleep(100)'"), memory_limit=200)
        self.assertIn("limit of 200 MB", self.ended(number, "failed")["cause"])

    def test_a_long_log_keeps_its_start_and_its_end(self):
        log = self.ended(self.queue(shell("printf 'bad \\377 \\0 bytes\\n'; seq 50000")), "succeeded")["log"]
        for text in ["bad \ufffd   bytes", "(stdout) 1\n", "messages are left out", "(stdout) 50000\n"]:
            self.assertIn(text, log)
        self.assertLess(len(log), 1.5 * 2**20)

    def test_a_worker_without_a_server_gives_up(self):
        number = self.queue(self.gate(), self.mark("went on"))
        self.reach()
        self.daemon.stop(signal.SIGKILL)
        eventually(lambda: not workers_of(self.daemon))
        self.restart(signal.SIGKILL)
        self.ended(number, "lost")
        self.assertEqual(self.marks(), [])


@unittest.skipUnless(can_isolate(), "bubblewrap does not work here")
class Isolation(Running):
    def test_a_run_cannot_reach_the_daemons_secrets(self):
        data, database = self.daemon.data, self.database.removeprefix("sqlite:")
        attempts = [f"cat {data}/secrets.key", f"cat {database}", f"cat {database}-wal", f"umount {data}", f"mv {data.parent} {data.parent}x",
                    f"touch {data}/planted", f"touch {BIN}/planted", f"kill -0 {self.daemon.process.pid}",
                    f"grep -qs -e {self.daemon.password} /proc/*/environ", "grep -qs 'samovar[-]server' /proc/*/cmdline",
                    "head -c1 /proc/$PPID/fd/0"]
        script = "".join(f"{attempt} >/dev/null 2>&1 && echo reached {index}\n" for index, attempt in enumerate(attempts))
        log = self.ended(self.queue(shell(script + "echo tried"), self.mark("own files")), "succeeded")["log"]
        self.assertIn("tried", log)
        self.assertNotIn("reached", log)
        self.assertEqual(self.marks(), ["own files"])

    def test_what_a_run_leaves_behind_ends_with_it(self):
        self.ended(self.queue(shell(f"cd {self.folder}; (flock held sleep 100 >/dev/null 2>&1 &); sleep 0.1")), "succeeded")
        self.call("/usr/bin/flock", "--timeout", "30", "held", "true")

    def test_a_daemon_that_cannot_isolate_refuses(self):
        with Daemon(None, "--hide", "/usr/bin") as daemon:
            self.assertIn("takes no runs", "".join(daemon.log))
            with self.assertRaisesRegex(Refused, "--isolation none"):
                daemon.login().post("runs", path="/main.kjb")


if __name__ == "__main__":
    unittest.main()
