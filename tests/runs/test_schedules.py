"""Schedules, on each database. A time is made to come by moving it into the past."""
import json
import signal
import time
import unittest
import urllib.request
from datetime import datetime

from daemon import Refused
from documents import job
from running import Running, eventually, shell
from servers import HttpServer, SmtpSink

YEARLY = "0 0 1 1 *"


class Scheduling(Running):
    def schedule(self, name, *entries, **settings):
        if entries:
            self.commit({f"/{name}.kjb": job(name, *entries)})
        trigger = {} if "after" in settings else {"cron": YEARLY}
        return self.admin.send("PUT", f"schedules/{name}", {"path": f"/{name}.kjb", **trigger, **settings})

    def make_due(self, seconds_ago=0, where="cron <> ''"):
        self.sql(f"update sv_schedule set next_at = {int(time.time() - seconds_ago) * 1000} where {where}")
        eventually(lambda: self.sql(f"select count(*) from sv_schedule where next_at <= {int(time.time() * 1000)}").strip() == "0")

    def settled(self):
        """The origin and state of each run, once nothing is left to do."""
        waiting = ("select (select count(*) from sv_firing) + (select count(*) from sv_run_ended) "
                   "+ (select count(*) from sv_run where ended_at = 0)")
        eventually(lambda: self.sql(waiting).strip() == "0")
        return [(run.get("origin"), run["state"]) for run in reversed(self.admin.get("runs", limit=1000)["runs"])]


class Times(Scheduling):
    def times(self, cron, after, count=3, zone="Europe/Berlin"):
        since = int(datetime.fromisoformat(after + "Z").timestamp())
        return [each["time"][5:16] for each in self.admin.get("cron", cron=cron, zone=zone, after=since, limit=count)["times"]]

    def test_cron_lines(self):
        # Berlin's clocks go from 2 to 3 on 29 March 2026, and from 3 back to 2 on 25 October. These times are UTC.
        self.assertEqual(self.times("30 2 * * *", "2026-03-28T00:00"), ["03-28T01:30", "03-29T01:00", "03-30T00:30"])
        self.assertEqual(self.times("30 2 * * *", "2026-10-24T00:00"), ["10-24T00:30", "10-25T00:30", "10-26T01:30"])
        self.assertEqual(self.times("30 * * * *", "2026-10-25T00:00"), ["10-25T00:30", "10-25T01:30", "10-25T02:30"])
        self.assertEqual(self.times("30 * * * *", "2026-03-29T00:00"), ["03-29T00:30", "03-29T01:30", "03-29T02:30"])
        self.assertEqual(self.times("@daily", "2026-09-05T05:00", 2, "America/Santiago"), ["09-06T04:00", "09-07T03:00"])
        self.assertEqual(self.times("0 9 13 * FRI", "2026-01-08T00:00"), ["01-09T08:00", "01-13T08:00", "01-16T08:00"])
        self.assertEqual(self.times("*/25 8-9 * jan sat-sun", "2026-01-03T07:30"), ["01-03T07:50", "01-03T08:00", "01-03T08:25"])
        self.assertEqual(self.times("0 12 29 2 *", "2026-01-01T00:00", 1), ["02-29T11:00"])
        for cron, says in [("0 0 30 2 *", "never comes"), ("0 24 * * *", "'24' is no hour"), ("0 0 0 * * ?", "five fields")]:
            with self.assertRaisesRegex(Refused, says):
                self.times(cron, "2026-01-01T00:00")

    def test_missed_times_run_once_or_are_skipped(self):
        self.schedule("once", self.mark("once"))
        self.schedule("never", self.mark("never"), missed="skip")
        self.make_due(3 * 366 * 86400)
        self.assertEqual(self.settled(), [("schedule once", "succeeded")])
        self.samovar("schedule", "list", says="were skipped")

    def test_overlap(self):
        for rule in ("skip", "wait", "allow"):
            self.schedule(rule, self.gate(), overlap=rule)
        for _ in range(3):
            self.make_due()
        eventually(lambda: len(self.admin.get("runs", state="running")["runs"]) == 5)
        self.write({"gate": ""})
        self.assertEqual(sorted(origin[9:] for origin, _ in self.settled()), ["allow"] * 3 + ["skip"] + ["wait"] * 2)

    def test_one_job_follows_another_through_a_move(self):
        self.commit({"/first.kjb": job("first", shell(f"test -e {self.folder}/good")), "/second.kjb": job("second", self.mark("second"))})
        self.samovar("schedule", "set", "then", "/second.kjb", "--after", "/first.kjb", says="then runs /second.kjb as admin, after /first.kjb")
        self.samovar("schedule", "set", "back", "/first.kjb", "--after", "/second.kjb", exits=1, says="in a circle")
        self.samovar("mv", "/second.kjb", "/moved.kjb", "-m", "Move")
        self.samovar("run", "/first.kjb", exits=1)
        self.write({"good": ""})
        self.samovar("run", "/first.kjb")
        self.assertEqual(self.settled(), [(None, "failed"), (None, "succeeded"), ("schedule then", "succeeded")])
        self.samovar("schedule", "pause", "then", says="It is paused")
        self.samovar("run", "/first.kjb")
        self.assertEqual(len(self.settled()), 4)
        self.samovar("schedule", "remove", "then")
        self.assertEqual(self.admin.get("schedules")["schedules"], [])

    def test_each_time_fires_once_though_a_daemon_is_killed(self):
        other = self.serve("--key-file", self.daemon.data / "secrets.key", "--worker-url", self.daemon.url)
        self.commit({"/main.kjb": job("main", {"name": "end", "type": "SUCCESS"})})
        names = [f"s{number}" for number in range(20)]
        for name in names:
            self.schedule(name, path="/main.kjb")
        self.sql(f"update sv_schedule set next_at = {int(time.time() * 1000)}")
        eventually(lambda: self.admin.get("runs")["runs"])
        other.stop(signal.SIGKILL)
        self.assertEqual(sorted(self.settled()), sorted((f"schedule {name}", "succeeded") for name in names))


class Alerts(Scheduling):
    def setUp(self):
        self.post, self.hook = self.enterContext(SmtpSink()), self.enterContext(HttpServer())
        self.options = ["--mail-server", f"smtp://127.0.0.1:{self.post.port}", "--mail-from", "samovar@example.com"]
        super().setUp()

    def events(self, count):
        eventually(lambda: len(self.hook.requests) >= count)
        return [json.loads(request.body) for request in self.hook.requests]

    def test_a_failure_is_retried_and_then_told(self):
        shown = self.schedule("load", shell("false"), retries=2, retry_after=0, mail="ops@example.com", webhook=f"{self.hook.url}/t0ken")
        self.assertNotIn("t0ken", str(shown))
        self.make_due()
        self.assertEqual(self.settled(), [(f"schedule load{attempt}", "failed") for attempt in ("", ", attempt 2", ", attempt 3")])
        self.assertEqual([(event["event"], event["run"]) for event in self.events(1)], [("failed", 3)])
        self.assertIn("Run 3 of /load.kjb failed at attempt 3", str(eventually(lambda: self.post.mails)[0]))
        self.assertIn('samovar_runs_ended_total{state="failed"} 3\n', urllib.request.urlopen(f"{self.daemon.url}/metrics").read().decode())

    def test_lateness_and_a_refusal_are_told(self):
        self.schedule("slow", self.gate(), late_after=1, webhook=self.hook.url)
        self.make_due()
        self.assertEqual(self.events(1)[0]["event"], "late")
        self.write({"gate": ""})
        self.settled()
        self.samovar("rm", "/slow.kjb", "-m", "Remove")
        self.make_due()
        eventually(lambda: any("/slow.kjb does not exist" in event["text"] for event in self.events(2)))

    def test_only_an_author_who_may_run_sets_a_schedule(self):
        self.schedule("load", self.mark("a"))
        operator, outsider = self.user("operator", ["read", "run"]), self.user("outsider", [])
        self.assertTrue(operator.post("schedules/load/pause")["paused"])
        self.assertEqual(outsider.get("schedules")["schedules"], [])
        for method, body in [("PUT", {"path": "/load.kjb", "cron": YEARLY}), ("DELETE", None)]:
            with self.assertRaisesRegex(Refused, "lacks the right 'write'"):
                operator.send(method, "schedules/load", body)


if __name__ == "__main__":
    unittest.main()
