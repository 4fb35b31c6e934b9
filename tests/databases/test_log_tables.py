"""Kettle's log tables."""
import json
import unittest

from documents import HERE, call, fail, grid, job, say, text_output, transformation, xml
from test_loading import Runs, WithDatabase, connection, load

COUNTS = [f"LINES_{name}" for name in "READ WRITTEN UPDATED INPUT OUTPUT REJECTED".split()] + ["ERRORS"]
DATES = "STARTDATE ENDDATE LOGDATE DEPDATE REPLAYDATE".split()
TABLES = {
    "runs": ["ID_BATCH", "CHANNEL_ID", "TRANSNAME", "STATUS", *COUNTS, *DATES, "LOG_FIELD"],
    "jobs": ["ID_JOB", "CHANNEL_ID", "JOBNAME", "STATUS", *COUNTS, *DATES, "LOG_FIELD"],
    "steps": ["ID_BATCH", "CHANNEL_ID", "LOG_DATE", "TRANSNAME", "STEPNAME", "STEP_COPY", *COUNTS, "LOG_FIELD"],
    "entries": ["ID_BATCH", "CHANNEL_ID", "LOG_DATE", "TRANSNAME", "STEPNAME", *COUNTS, "RESULT", "NR_RESULT_ROWS",
                "NR_RESULT_FILES"],
    "speeds": ["ID_BATCH", "SEQ_NR", "LOGDATE", "TRANSNAME", "STEPNAME", "STEP_COPY", *COUNTS, "INPUT_BUFFER_ROWS",
               "OUTPUT_BUFFER_ROWS"],
    "channels": "ID_BATCH CHANNEL_ID LOG_DATE LOGGING_OBJECT_TYPE OBJECT_NAME OBJECT_COPY REPOSITORY_DIRECTORY FILENAME "
                "OBJECT_ID OBJECT_REVISION PARENT_CHANNEL_ID ROOT_CHANNEL_ID".split(),
    "metrics": "ID_BATCH CHANNEL_ID LOG_DATE METRICS_DATE METRICS_CODE METRICS_DESCRIPTION METRICS_SUBJECT METRICS_TYPE "
               "METRICS_VALUE".split(),
}


def table(name, **settings):
    return {"connection": "db", "table": name, **settings}


def facts(*kinds):
    fields = [{"name": f"f{number}", "type": kind} for number, kind in enumerate(kinds)]
    return {"name": "facts", "type": "SystemInfo", "fields": {"field": fields}}


class Logging(WithDatabase, Runs):
    kind = "sqlite"

    def rows(self, text):
        return [line.split("\t") for line in self.sql(text).splitlines()]

    def create(self, *names):
        def typed(column):
            if column.endswith("DATE"):
                return f"{column} {'timestamp' if self.kind == 'postgresql' else 'datetime'}"
            is_number = column in COUNTS or column.startswith(("ID_", "NR_", "SEQ_"))
            return '"RESULT" char(1)' if column == "RESULT" else f"{column} {'bigint' if is_number else 'text'}"
        for name in names:
            self.sql(f"create table {name} ({', '.join(map(typed, TABLES[name]))})")

    def write_main(self, *steps, log=None, **info):
        info = {"name": "main", "log": log or {}, **info}
        self.write({"main.ktr": transformation("main", *steps, info=info, connection=connection(self.url))})

    def logged(self, *steps, exits=0, says=(), **settings):
        self.write_main(*steps, **settings)
        return self.pan("-file=main.ktr", exits=exits, says=says)

    def write_job(self, *entries, hops=None, **settings):
        more = "".join(xml(*each) for each in {"connection": connection(self.url), **settings}.items())
        self.write({"main.kjb": job("nightly", *entries, hops=hops).replace("</job>", more + "</job>")})


class OnEachDatabase:
    def test_runs_side_by_side_get_batch_ids_of_their_own(self):
        self.create("runs")
        self.write_main(grid("a"), log={"trans-log-table": table("runs")})
        for process in [self.start("pan", "-file=main.ktr") for _ in range(6)]:
            self.assertEqual(process.wait(timeout=60), 0)
        self.assertEqual(self.rows("select id_batch, status from runs order by 1"), [[str(n), "end"] for n in range(6)])

    def test_a_date_range_begins_where_that_of_the_last_success_ended(self):
        self.create("runs")
        log, seen = {"trans-log-table": table("runs")}, []
        for _ in range(2):
            self.logged(facts("start date range", "end date range", "batch ID"), text_output("out"), log=log)
            seen.append([value.strip() for value in self.read("out.csv").splitlines()[1].split(";")])
            self.logged(grid("a"), fail(), log=log, exits=1)
        self.assertRegex(seen[0][0], "^1899/12/31")
        self.assertEqual([seen[1][0], seen[1][2]], [seen[0][1], "2"])
        self.assertEqual(self.sql("select status from runs order by id_batch").split(), ["end", "stop"] * 2)

    def test_samovar_sql_makes_the_tables(self):
        tags = {"trans-log-table": "a", "step-log-table": "b", "perf-log-table": "c", "channel-log-table": "d",
                "metrics-log-table": "e"}
        self.write_main(grid("a"), log={tag: table(name) for tag, name in tags.items()}, capture_step_performance="Y")
        self.write_job(call("work", specification_method="filename", filename=f"{HERE}/main.ktr"),
                       **{"job-log-table": table("f"), "jobentry-log-table": table("h")})
        for file in ("main.ktr", "main.kjb"):
            for line in self.samovar("sql", "--json", file).stdout.splitlines():
                self.sql(json.loads(line)["sql"])
            self.assertEqual(self.samovar("sql", file).stdout, "")
        self.assertNotIn("ERROR", self.kitchen("-file=main.kjb").said)
        self.assertEqual([int(self.sql(f"select count(*) from {name}")) for name in "abcdefh"], [1, 1, 1, 2, 4, 1, 2])

    def test_a_failed_transaction_is_still_logged(self):
        self.create("runs")
        self.sql("create table t (city text)")
        self.logged(grid("a"), load("t"), fail(), log={"trans-log-table": table("runs")}, unique_connections="Y",
                    exits=1)
        self.assertEqual(self.rows("select status, errors, (select count(*) from t) from runs"), [["stop", "1", "0"]])


class Postgresql(OnEachDatabase, Logging):
    kind = "postgresql"

    def test_a_sequence_may_give_the_batch_id(self):
        self.create("runs")
        self.sql("create sequence ids start 70")
        using = connection(self.url, **{"EXTRA_OPTION_POSTGRESQL.SEQUENCE_FOR_BATCH_ID": "ids"})
        info = {"name": "main", "log": {"trans-log-table": table("runs")}}
        self.write({"main.ktr": transformation("main", grid("a"), info=info, connection=using)})
        self.pan("-file=main.ktr")
        self.assertEqual(self.rows("select id_batch, status from runs"), [["70", "end"]])


class Mysql(OnEachDatabase, Logging):
    kind = "mysql"


class Sqlite(OnEachDatabase, Logging):
    def test_columns_are_renamed_and_switched_off_and_the_log_is_cut(self):
        self.create("runs")
        self.sql("alter table runs rename column STATUS to state")
        self.sql("alter table runs drop column DEPDATE")
        fields = [{"id": "STATUS", "enabled": "Y", "name": "state"},
                  {"id": "DEPDATE", "enabled": "N", "name": "DEPDATE"},
                  {"id": "LINES_READ", "enabled": "Y", "name": "LINES_READ", "subject": "say"}]
        self.logged(grid("a", "b"), say("hello"),
                    log={"trans-log-table": table("runs", size_limit_lines=2, field=fields)})
        self.assertEqual(self.rows("select state, lines_read from runs"), [["end", "2"]])
        self.assertRegex(self.sql("select log_field from runs"), r"^(\d{4}/.*\n){2}\nEND\n\n$")

    def test_the_older_layout(self):
        self.create("runs", "jobs")
        self.logged(grid("a"), say("hi"), log=table("runs", read="say", use_batchid="Y", use_logfield="N"))
        self.assertEqual(self.rows("select id_batch, status, lines_read, channel_id, log_field from runs"),
                         [["0", "end", "1", "None", "None"]])
        self.write_job({"name": "done", "type": "SUCCESS"}, logconnection="db", logtable="jobs", use_batchid="N")
        self.kitchen("-file=main.kjb")
        self.assertEqual(self.rows("select id_job, status from jobs"), [["None", "start"], ["None", "end"]])

    def test_old_rows_expire(self):
        self.create("runs")
        self.sql("insert into runs (id_batch, logdate) values (1, 0), (2, strftime('%s') * 1000 - 3600000)")
        self.logged(grid("a"), log={"trans-log-table": table("runs", timeout_days="0.5")})
        self.assertEqual(self.sql("select id_batch from runs").split(), ["2", "3"])

    def test_a_maximum_date_a_longest_range_and_a_dependency(self):
        self.create("runs")
        self.sql("create table source as select 100000 as changed, 5 as loaded")
        settings = {"log": {"trans-log-table": table("runs")},
                    "maxdate": table("source", field="changed", offset=1, maxdiff=60),
                    "dependencies": {"dependency": table("source", field="loaded")}}
        for change in ("changed = changed", "changed = 900000", "loaded = 6"):
            self.sql(f"update source set {change}")
            self.logged(grid("a"), **settings)
        self.assertEqual(self.rows("select max(startdate, 0), enddate, depdate from runs"),
                         [["0", "101000", "5"], ["101000", "161000", "5"], ["0", "901000", "6"]])

    def test_intervals_and_a_signal(self):
        self.create("runs", "speeds")
        wait = {"name": "wait", "type": "Delay", "timeout": 1, "scaletime": "hours"}
        self.write_main(grid("a"), wait, capture_step_performance="Y", step_performance_capturing_delay=100,
                        log={"trans-log-table": table("runs", interval=1),
                             "perf-log-table": table("speeds", interval=1)})
        process = self.start("pan", "-file=main.ktr")
        while self.sql("select 1 from runs, speeds where status = 'running'") == "":
            self.assertIsNone(process.poll())
        process.terminate()
        self.assertEqual(process.wait(timeout=60), 143)
        self.assertEqual(self.sql("select status from runs"), "stop\n")
        self.assertEqual(self.rows("select sum(lines_written), count(*) = max(seq_nr) from speeds where stepname = 'rows'"),
                         [["1", "1"]])

    def test_an_interval_that_never_comes(self):
        self.create("speeds")
        wait = {"name": "wait", "type": "Delay", "timeout": 200, "scaletime": "milliseconds"}
        self.logged(grid("a"), wait, capture_step_performance="Y", step_performance_capturing_delay=10**13,
                    log={"perf-log-table": table("speeds", interval=10**18)})
        self.assertEqual(self.sql("select max(seq_nr) from speeds"), "1\n")

    def test_a_table_that_cannot_be_written(self):
        self.logged(grid("a"), text_output("out"), log={"trans-log-table": table("absent")}, exits=3,
                    says="log table absent")
        self.assertFalse((self.folder / "out.csv").exists())
        self.logged(grid("a"), log={"step-log-table": table("absent")}, says="log table absent")
        self.write({".kettle/kettle.properties": "KETTLE_FAIL_ON_LOGGING_ERROR=Y"})
        self.logged(grid("a"), log={"step-log-table": table("absent")}, exits=1)

    def test_a_sub_transformation_has_rows_of_its_own(self):
        self.create("steps")
        inner = [{"name": "in", "type": "MappingInput"}, say("inside"), {"name": "out", "type": "MappingOutput"}]
        info = {"name": "inner", "log": {"step-log-table": table("steps")}}
        self.write({"inner.ktr": transformation("inner", *inner, info=info, connection=connection(self.url))})
        mapping = {"name": "map", "type": "SimpleMapping", "specification_method": "filename",
                   "filename": f"{HERE}/inner.ktr"}
        with_log = table("steps", field={"id": "LOG_FIELD", "enabled": "Y", "name": "LOG_FIELD"})
        self.logged(grid("a"), mapping, log={"step-log-table": with_log})
        self.assertEqual(self.rows("select transname, stepname, log_field like '%rows.0%' from steps order by 1, 2"),
                         [["inner", "in", "None"], ["inner", "out", "None"], ["inner", "say", "None"],
                          ["main", "rows", "1"]])

    def test_variables_log_a_whole_job(self):
        names = {"TRANS": "runs", "JOB": "jobs", "STEP": "steps", "JOBENTRY": "entries", "CHANNEL": "channels",
                 "METRICS": "metrics"}
        self.create(*names.values())
        self.sql("insert into jobs (id_job) values (40)")
        self.write({".kettle/kettle.properties": "".join(
            f"KETTLE_{kind}_LOG_DB=db\nKETTLE_{kind}_LOG_TABLE={name}\n" for kind, name in names.items())})
        self.write_main(facts("job batch ID", "job start date range"), text_output("out"))
        entries = [call("work", specification_method="filename", filename=f"{HERE}/main.ktr"),
                   {"name": "never", "type": "ABORT"}]
        self.write_job(*entries, hops=[("START", "work", "always"), ("work", "never", False)], pass_batchid="Y",
                       **{"job-log-table": ""})
        self.kitchen("-file=main.kjb")
        self.assertRegex(self.read("out.csv"), "41;1899/12/31")
        self.assertEqual(self.rows("select status, errors, log_field like '%write.0%' from jobs where id_job = 41"),
                         [["end", "0", "1"]])
        self.assertEqual(self.rows("select id_batch, stepname, result from entries"),
                         [["41", "START", "Y"], ["41", "work", "Y"], ["41", "never", "N"]])
        self.assertEqual(self.rows("""select c.logging_object_type, c.object_name, p.object_name from channels c
                                      left join channels p on p.channel_id = c.parent_channel_id
                                      join jobs j on j.channel_id = c.root_channel_id and j.id_job = c.id_batch order by 1, 2"""),
                         [["JOB", "nightly", "None"], ["JOBENTRY", "START", "nightly"], ["JOBENTRY", "work", "nightly"],
                          ["STEP", "facts", "main"], ["STEP", "write", "main"], ["TRANS", "main", "work"]])
        self.assertEqual(self.sql("select count(*) from metrics join steps using (channel_id)"), "4\n")

        self.write_job({"name": "stop", "type": "ABORT"}, **{"job-log-table": ""})
        self.kitchen("-file=main.kjb", exits=1)
        self.assertEqual(self.rows("select status, errors from jobs where id_job = 42"), [["stop", "1"]])


if __name__ == "__main__":
    unittest.main()
