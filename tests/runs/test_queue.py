"""Queueing, records, rights and restarts: all that rests on the database, so this runs on each."""
import json
import os
import signal
import unittest

from daemon import Refused
from documents import call, grid, job, say, transformation, xml
from running import Running, eventually, shell, workers_of


def by_name(name, directory):
    return call(name, specification_method="rep_name", transname=name, directory=directory)


class Records(Running):
    def test_a_password_that_starts_with_another_is_masked_whole(self):
        names = {"A_PASSWORD": "", "B_PASSWORD": ""}
        self.commit({"/greet.ktr": transformation("greet", grid("Oslo"), say("key ${B_PASSWORD}.")),
                     "/main.kjb": job("main", by_name("greet", "/"), parameters=names)})
        self.samovar("run", "/main.kjb", "A_PASSWORD=hunter", "B_PASSWORD=hunter22", says="key ***.")

    def test_a_run_keeps_what_it_was_given_used_and_did(self):
        greet = transformation("greet", grid("Oslo", "東京"), say("Day ${DAY}, key ${API_PASSWORD}"))
        first = self.commit({"/lib/greet.ktr": greet})
        second = self.commit({"/main.kjb": job("main", by_name("greet", "/lib"), parameters={"DAY": "", "API_PASSWORD": ""})})
        said = self.samovar("run", "/main.kjb", "DAY=Monday", "API_PASSWORD=hunter22", says=["Day Monday, key ***", "Run 1: succeeded"]).said
        shown = self.samovar("runs", "show", "1", "--json").stdout
        self.assertNotIn("hunter22", said + shown + "".join(self.daemon.log))

        run = json.loads(shown)
        self.assertEqual((run["user"], run["revision"], run["exit_status"]), ("admin", second, 0))
        self.assertEqual([(given["name"], given.get("value")) for given in run["inputs"]], [("DAY", "Monday"), ("API_PASSWORD", None)])
        self.assertEqual([(used["path"], used["revision"]) for used in run["uses"]], [("/lib/greet.ktr", first), ("/main.kjb", second)])
        self.assertEqual([(entry["name"], entry["success"]) for entry in run["entries"]], [("greet", True)])
        self.assertEqual({step["name"]: step["written"] for step in run["steps"]}, {"rows": 2, "say": 2})

        self.commit({"/lib/greet.ktr": greet.replace("Day", "Night")})
        self.samovar("runs", "again", "1", says="Day Monday, key ***")
        self.samovar("run", "/main.kjb", "DAYS=1", exits=1, says="/main.kjb has no parameter 'DAYS'")
        self.assertEqual([run["origin"] for run in self.admin.get("runs", path="/MAIN.kjb", limit=1)["runs"]], ["again 1"])
        self.assertEqual(self.admin.get("runs", path="/lib")["runs"], [])
        self.assertEqual(self.admin.get("runs", state="failed")["runs"], [])

    def test_a_failed_job_resumes_with_its_variables_and_rows(self):
        rows = transformation("rows", grid("Oslo", "Lima"), {"name": "keep", "type": "RowsToResult"})
        setting = {"name": "set", "type": "SET_VARIABLES", "fields": {"field": {
            "variable_name": "BATCH", "variable_value": "b7", "variable_type": "CURRENT_JOB"}}}
        load = {**shell(f'cd {self.folder}; [ -e fixed ] && echo "$BATCH $*" >> marks', "load"), "arg_from_previous": "Y"}
        entries = [self.mark("first"), setting, by_name("rows", "/"), load, self.mark("last"), self.mark("tell"), {"name": "end", "type": "ABORT"}]
        hops = [("START", "first", "always"), ("first", "set", True), ("set", "rows", True), ("rows", "load", True),
                ("load", "last", True), ("load", "tell", False), ("tell", "end", True)]
        self.commit({"/rows.ktr": rows, "/main.kjb": job("main", *entries, hops=hops)})
        self.samovar("run", "/main.kjb", exits=1, says="'samovar runs resume 1'")
        self.samovar("runs", "resume", "1", exits=1)
        self.write({"fixed": ""})
        self.samovar("runs", "resume", "2", says="Resuming at entry [load]")
        self.assertEqual(self.marks(), ["first", "tell", "tell", "b7 Oslo Lima", "last"])
        self.samovar("runs", "resume", "3", exits=1, says="cannot be resumed")

    def test_a_transformation_saved_as_a_job_is_kept_and_named(self):
        self.write({"in/odd.kjb": transformation("odd", grid("Oslo"))})
        self.samovar("import", "in", "/", says="is not the job that its ending says")
        self.assertEqual(self.samovar("cat", "/odd.kjb").stdout, self.read("in/odd.kjb"))
        self.samovar("run", "/odd.kjb", exits=7, says="is a transformation")

    def test_a_log_does_not_tell_of_what_cannot_be_read(self):
        self.commit({"/secret/pay.ktr": transformation("pay", grid("Oslo")), "/open/main.kjb": job("main", by_name("pay", "/secret"))})
        number, reader = self.ended(self.queue(path="/open/main.kjb"), "succeeded")["id"], self.user("reader", [])
        self.samovar("grant", "reader", "read", "/open")
        self.assertEqual([run["state"] for run in reader.get("runs")["runs"]], ["succeeded"])
        for route in (f"runs/{number}", f"runs/{number}/log"):
            with self.assertRaisesRegex(Refused, "something that reader may not read"):
                reader.get(route)

    def test_rights(self):
        database = {"name": "dwh", "type": "SQLITE", "database": str(self.folder / "dwh.db"), "password": "hush-hush"}
        self.commit({"/dwh.kdb": xml("connection", database)})
        sql = {"name": "sql", "type": "SQL", "connection": "dwh", "sql": "create table if not exists t (a)"}
        self.commit({"/sales/main.kjb": job("main", sql)})
        reader, operator, outsider = self.user("reader", ["read"]), self.user("operator", ["read", "run"]), self.user("outsider", [])

        run = self.ended(operator.post("runs", path="/sales/main.kjb")["id"], "succeeded")
        self.assertIn("/dwh.kdb", [used["path"] for used in run["uses"]])
        self.assertEqual(len(reader.get("runs")["runs"]), 1)
        self.assertEqual(outsider.get("runs")["runs"], [])
        for attempt, says in [(lambda: reader.post("runs", path="/sales/main.kjb"), "lacks the right 'run'"),
                              (lambda: reader.post("runs/1/again"), "lacks the right 'run'"),
                              (lambda: reader.post("runs/1/stop"), "lacks the right 'run'"),
                              (lambda: outsider.get("runs/1/log"), "there is no run 1"),
                              (lambda: operator.post("runs", path="/sales/main.kjb", variables=[{"name": "PATH", "value": "."}]), "'write'"),
                              (lambda: self.admin.post("worker/begin"), "no run which is under way")]:
            with self.assertRaisesRegex(Refused, says):
                attempt()


class OneAtATime(Running):
    options = ["--max-runs", "1", "--patience", "2"]

    def test_a_restart_loses_neither_the_queue_nor_the_run(self):
        first, second, third = self.queue(self.gate(), self.mark("done")), self.queue(), self.queue()
        self.reach()
        self.admin.post(f"runs/{third}/stop")
        self.assertEqual(self.run_of(second)["state"], "queued")
        self.restart(signal.SIGKILL)
        self.write({"gate": ""})
        for number, state in [(first, "succeeded"), (second, "succeeded"), (third, "stopped")]:
            self.ended(number, state)
        self.assertEqual(self.marks(), ["done", "done"])

    def test_a_run_whose_worker_vanishes_is_lost_and_not_repeated(self):
        for with_its_daemon in (False, True):
            number = self.queue(self.mark("begun"), self.gate(f"gate{with_its_daemon}"))
            self.reach(f"gate{with_its_daemon}")
            if with_its_daemon:
                self.restart(signal.SIGKILL)
            os.kill(*workers_of(self.daemon), signal.SIGKILL)
            self.assertIn("its worker", self.ended(number, "lost")["cause"])
            self.write({f"gate{with_its_daemon}": ""})
        self.assertEqual(self.marks(), ["begun", "begun"])

    def test_two_daemons_share_the_queue_and_its_limit(self):
        other = self.serve("--key-file", self.daemon.data / "secrets.key", *self.options).client(self.admin.token)
        alone = shell(f"cd {self.folder}; mkdir busy && echo ran >> marks && sleep 0.02 && rmdir busy")
        numbers = [self.queue(alone)] + [client.post("runs", path="/main.kjb")["id"] for client in [other, self.admin] * 5]
        for number in numbers:
            self.ended(number, "succeeded")
        self.assertEqual(len(self.marks()), len(numbers))

    def test_old_runs_are_forgotten(self):
        old, recent = (self.ended(self.queue(self.mark("a")), "succeeded")["id"] for _ in "12")
        eventually(lambda: self.sql("select count(*) from sv_run_ended").strip() == "0")
        self.sql(f"update sv_run set ended_at = 1 where id = {old}")
        self.restart(signal.SIGTERM)
        eventually(lambda: [run["id"] for run in self.admin.get("runs")["runs"]] == [recent])
        self.assertEqual(self.sql(f"select count(*) from sv_run_log where run_id = {old}").strip(), "0")


if __name__ == "__main__":
    unittest.main()
