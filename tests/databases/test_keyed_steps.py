"""The steps that look up and write by key, and `samovar sql`, on all three databases."""
import json
import random
import re
import unittest

from daemon import Daemon
from documents import text_output, transformation, xml
from test_loading import Runs, WithDatabase, connection, load, query, typed_rows

FIELDS = {"id": "Integer", "code": "String", "day": "Date", "words": "String", "amount": "Number", "flag": "String"}


def random_rows(seed, count=150):
    """With keys that repeat, or that only a server takes to be the same, and values that it rounds or refuses."""
    chance = random.Random(seed)
    codes = ["", "é", "e", "E", "a ", "a", "A", "q'\"\\", *(f"k{number}" for number in range(40))]
    return [(chance.choice(["", *range(90)]), chance.choice(codes), f"2024/{chance.randint(1, 12):02}/01 00:00:00.000",
             chance.choice(["", "x", "y", "{a,\"b\"}\t\\", "NULL"] * 8 + ["far too long to fit"]),
             chance.choice(["", 1, 2.5, 0.125, 7]), chance.choice(["new", "changed", "changed", "deleted", "identical"]))
            for _ in range(count)]


def keys(*conditions):
    """Each is a column that is compared with the field of its name, or that with a comparator and maybe a field."""
    parts = [(each, "=", each) if isinstance(each, str) else (*each, each[0])[:3] for each in conditions]
    return [{"field": column, "condition": sign, "name": field} for column, sign, field in parts]


def keyed(kind, conditions, columns=("id", "code", "day", "words", "amount"), order="", **settings):
    return {"name": "step", "type": kind, "connection": "db", "commit": 17, **settings,
            "lookup": {"table": "t", "orderby": order, "key": keys(*conditions),
                       "value": [{"name": column} for column in columns]}}


def synchronize(conditions, **settings):
    return keyed("SynchronizeAfterMerge", conditions, operation_order_field="flag", order_insert="new",
                 order_update="changed", order_delete="deleted", **settings)


def dimension(creation="tablemax", **settings):
    attributes = [{"name": "words", "lookup": "words", "update": "Insert"},
                  {"name": "amount", "lookup": "amount", "update": "Update"},
                  {"name": "flag", "lookup": "flag", "update": "Punch through"}, {"lookup": "latest", "update": "LastVersion"}]
    return {"name": "step", "type": "DimensionLookup", "connection": "db", "table": "t", "commit": 17, "update": "Y",
            "sequence": "numbers", **settings,
            "fields": {"key": {"name": "code", "lookup": "code"}, "date": {"name": "day", "from": "since", "to": "until"},
                       "field": attributes, "return": {"name": "tk", "creation_method": creation, "version": "version"}}}


def combination(columns, creation="tablemax", **settings):
    return {"name": "step", "type": "CombinationLookup", "connection": "db", "table": "t", "commit": 17,
            "sequence": "numbers", **settings,
            "fields": {"key": [{"name": column, "lookup": column} for column in columns],
                       "return": {"name": "tk", "creation_method": creation}}}


class OnEachDatabase(WithDatabase):
    time, charset = "timestamp", ""

    def plain_table(self, *constraints):
        columns = ["id int", "code varchar(8)", f"day {self.time} null", "words varchar(12) check (length(words) < 12)",
                   "amount decimal(8,2)", *constraints]
        filled = ", ".join(f"({number}, 'k{number}', 1)" for number in range(0, 90, 3))
        return [f"create table t ({', '.join(columns)}) {self.charset}", f"insert into t (id, code, amount) values {filled}"]

    def outcome(self, step, tables, rows, has_hop, exits, batch_rows, using=None):
        """All that can be seen of a run: the table, the rows that leave the step, its counters and its error."""
        self.sql("drop table if exists t", *tables)
        steps = [typed_rows(FIELDS, rows), step, text_output("passed"), {**text_output("rejected"), "name": "rejected"}]
        hops = [("rows", "step"), ("step", "write"), *[("step", "rejected")] * has_hop]
        handling = {"source_step": "step", "target_step": "rejected", "is_enabled": "Y", "codes_valuename": "why"}
        self.write({"passed.csv": "", "rejected.csv": "", "main.ktr": xml("transformation", {
            "connection": using or connection(self.url), "step": steps[:3 + has_hop],
            "step_error_handling": {"error": handling},
            "order": {"hop": [{"from": left, "to": right} for left, right in hops]}})})
        said = self.pan("-file=main.ktr", exits=exits, SAMOVAR_BATCH_ROWS=batch_rows).said
        seen = re.findall(r"step\.0 - .*?(row \d+)" if exits else r"step\.0 - Finished processing (.*)", said)
        self.assertTrue(seen, said)
        return sorted(self.sql("select * from t").splitlines()), self.read("passed.csv"), self.read("rejected.csv"), seen

    def assert_same_in_bulk(self, step, tables, rows, has_hop=True, exits=0):
        with self.subTest(step=step, has_hop=has_hop):
            self.maxDiff = None
            singly = self.outcome(step, tables, rows, has_hop, exits, "1")
            self.assertEqual(self.outcome(step, tables, rows, has_hop, exits, "4096"), singly)
            return singly

    def test_bulk_and_single_rows_give_the_same(self):
        steps = [keyed("InsertUpdate", ["id"]), keyed("InsertUpdate", ["code"], commit=0),
                 keyed("InsertUpdate", ["amount", "day"]), keyed("InsertUpdate", [("id", "= ~NULL"), ("amount", "<=")]),
                 keyed("InsertUpdate", [("id", "=", "amount")]), keyed("Update", ["code"], ("id", "words")),
                 keyed("Update", ["id"], skip_lookup="Y"), keyed("Delete", ["id", ("amount", "<")]),
                 synchronize(["id"]), synchronize(["code"], perform_lookup="Y")]
        for seed, step in enumerate(steps):
            self.assert_same_in_bulk(step, self.plain_table(), random_rows(seed))

    def test_the_order_of_rows_counts_for_a_second_unique_column(self):
        tables = self.plain_table("unique (id)", "unique (code)")
        self.assert_same_in_bulk(synchronize(["id"]), tables, random_rows(20))
        rows = [(3, "k6", "", "", "", "changed"), (6, "free", "", "", "", "changed"), (1, "k9", "", "", "", "new"),
                (9, "", "", "", "", "deleted"), (12, "k6", "", "", "", "changed")]
        _, _, rejected, _ = self.assert_same_in_bulk(synchronize(["id"]), tables, rows)
        self.assertEqual([line.split(";")[0].strip() for line in rejected.splitlines()[1:]], ["3", "1"])

    def test_a_failure_names_the_row_and_keeps_only_what_was_committed(self):
        rows = [(100 + number, "", "", "far too long to fit" if number == 7 else "", "", "") for number in range(10)]
        for size, kept in ((0, 7), (3, 6), (100, 0)):
            table, _, _, named = self.assert_same_in_bulk(keyed("InsertUpdate", ["id"], commit=size), self.plain_table(),
                                                          rows, has_hop=False, exits=1)
            self.assertEqual((len(table) - 30, named), (kept, ["row 8"]))

    def test_dimensions_come_out_the_same(self):
        for seed, creation in enumerate(("tablemax", "autoinc", "sequence")):
            key = f"tk {self.generated if creation == 'autoinc' else 'bigint primary key'}"
            versions = (f"create table t ({key}, version int, since {self.time} null, until {self.time} null, code "
                        f"varchar(8), words varchar(20), amount decimal(8,3), flag varchar(9), latest char(1)) {self.charset}")
            self.assert_same_in_bulk(dimension(creation), [*self.sequence, versions], random_rows(seed), has_hop=False)
            junk = f"create table t ({key}, hash int, code varchar(8), words varchar(12) check (length(words) < 12)) {self.charset}"
            step = combination(["code", "words"], creation, cache_size=[-1, 0, 9999][seed], crc="YNN"[seed], crcfield="hash")
            self.assert_same_in_bulk(step, [*self.sequence, junk], random_rows(seed))

    def test_lookups_come_out_the_same(self):
        join = {"name": "step", "type": "DBJoin", "connection": "db", "outer_join": "Y", "rowlimit": 2,
                "sql": "select id as other from t where id > ? order by id desc; -- the last two",
                "parameter": {"field": {"name": "id"}}}
        for step in (keyed("DBLookup", ["code"], ["id"], cache="Y", cache_size=5), join,
                     keyed("DBLookup", [("id", "<")], ["code"], order="id desc")):
            self.assert_same_in_bulk(step, self.plain_table(), random_rows(30))

    def test_a_loaded_table_answers_as_the_server_does(self):
        chance = random.Random(7)
        bands = [(number, chance.randrange(4), low := chance.randrange(90), low + chance.randrange(9)) for number in range(300)]
        tables = ["create table t (nr int, amount int, low int, high int)", f"insert into t values {str(bands)[1:-1]}"]
        rows = [(chance.randrange(-5, 105), "", "", "", chance.randrange(5), "") for _ in range(200)]
        for conditions in ([("low", "<=", "id"), ("high", ">", "id")], ["amount", ("low", ">=", "id"), ("high", "<>", "id")]):
            asked, loaded = (self.outcome(keyed("DBLookup", conditions, ["nr"], order="nr", cache=cache, cache_load_all=cache),
                                          tables, rows, True, 0, "4096")[1:3] for cache in "NY")
            self.assertEqual(loaded, asked)

    def test_a_trigger_sees_each_change_in_turn_and_no_other(self):
        self.sql(*self.plain_table(), f"create table seen (nr {self.generated}, id int)")
        for event in ("insert", "update"):
            self.sql(self.trigger.format(event=event, action="insert into seen (id) values (new.id)"))
        rows = [(3, "new"), (1, "new"), (6, "k6"), (9, "new"), (2, "new")]
        self.run_steps(typed_rows({"id": "Integer", "code": "String"}, rows), keyed("InsertUpdate", ["id"], ["id", "code"]))
        self.assertEqual(self.sql("select id from seen order by nr").split(), ["3", "1", "9", "2"])

    def needed_sql(self, *steps, **checks):
        self.write({"main.ktr": transformation("main", *steps, connection=connection(self.url), parameters={"T": ""})})
        done = self.samovar("sql", "--json", "main.ktr", "T=t", **checks)
        return [json.loads(line)["sql"] for line in done.stdout.splitlines()]

    def test_the_printed_sql_makes_the_targets_and_is_then_not_needed(self):
        source = typed_rows(FIELDS, random_rows(1, 20))
        script = {"name": "script", "type": "ExecSQL", "connection": "db", "sql": "create table ran (id int)"}
        for step in (load("${T}"), keyed("InsertUpdate", ["id", "code"]), dimension("autoinc"), dimension("sequence"),
                     combination(["code", "id"], crc="Y", crcfield="hash")):
            with self.subTest(step=step):
                self.sql("drop table if exists t", *self.needed_sql(script, {"name": "end", "type": "Dummy"}))
                self.sql(*self.needed_sql(source, step))
                self.assertEqual(self.needed_sql(source, step), [])
                self.pan("-file=main.ktr", "-param:T=t")
                self.assertGreater(int(self.sql("select count(*) from t")), 10)
        self.sql(script["sql"])

    def test_the_printed_sql_adds_and_widens_and_never_drops(self):
        self.sql("create table t (code varchar(2) default 'zz' not null, other int)", "insert into t values ('a', 1)")
        source = typed_rows({"code": "String", "id": "Integer"}, [("abcdef", 2)])
        source["fields"]["field"][0]["length"] = 6
        self.sql(*self.needed_sql(source, load("t")))
        self.run_steps(source, load("t"))
        self.sql("insert into t (other) values (3)")
        self.assertEqual(self.sql("select code, coalesce(other, id) from t order by 1").split(), "a 1 abcdef 2 zz 3".split())
        self.assertEqual(self.needed_sql(query("select * from absent"), load("t"), exits=1, says=["'read'", "absent"]), [])


class Postgresql(OnEachDatabase, Runs):
    kind, generated = "postgresql", "bigserial primary key"
    sequence = ["drop sequence if exists numbers", "create sequence numbers start 50"]
    trigger = ("create function on_{event}() returns trigger language plpgsql as 'begin {action}; return new; end';"
               "create trigger on_{event} after {event} on t for each row execute function on_{event}()")

    def test_a_plain_table_is_written_in_few_statements(self):
        self.sql(*self.plain_table("primary key (id)"))
        rows = typed_rows({"id": "Integer", "code": "String"}, [(number, "new") for number in range(90)])
        self.run_steps(rows, keyed("InsertUpdate", ["id"], ["id", "code"], commit=1000))
        self.assertEqual(self.sql("select count(*), count(distinct cmin::text) from t"), "90\t2\n")

    def test_odbc_gives_the_same(self):
        native = connection(self.url)
        self.write({"odbcinst.ini": "[Postgres]\nDriver=psqlodbcw.so\n",
                    "odbc.ini": f"[dwh]\nDriver=Postgres\nServername=127.0.0.1\nPort={native['port']}\n"
                                f"Database={native['database']}\n"})
        self.environment.update(ODBCSYSINI=str(self.folder), ODBCINI=str(self.folder / "odbc.ini"))
        for step in (keyed("InsertUpdate", [("code", "= ~NULL")]), synchronize(["id"], perform_lookup="Y"),
                     keyed("DBLookup", ["code"], ["id"])):
            run = (step, self.plain_table(), random_rows(40), True, 0, "4096")
            self.assertEqual(self.outcome(*run, {**native, "access": "ODBC", "database": "dwh"}), self.outcome(*run))

    def test_a_join_whose_query_writes_runs_once_for_each_row(self):
        self.sql(*self.sequence)
        join = {"name": "step", "type": "DBJoin", "connection": "db", "sql": "select nextval('numbers') + ? as n",
                "parameter": {"field": {"name": "id"}}}
        self.run_steps(typed_rows({"id": "Integer"}, [[0], [0], [0]]), join, load("t"), exits=1)
        self.assertEqual(self.sql("select last_value from numbers"), "52\n")


class Mysql(OnEachDatabase, Runs):
    kind, generated, sequence = "mysql", "bigint auto_increment primary key", []
    time, charset = "datetime", "character set utf8mb4"
    trigger = "create trigger on_{event} after {event} on t for each row {action}"


class Sqlite(OnEachDatabase, Runs):
    kind, generated, sequence = "sqlite", "integer primary key", []
    trigger = "create trigger on_{event} after {event} on t begin {action}; end"

    def test_hash_codes_are_those_that_kettle_has_stored(self):
        fields = {"words": "String", "id": "Integer", "amount": "Number", "exact": "BigNumber", "yes": "Boolean"}
        self.sql(f"create table t (tk int, hash int, {', '.join(fields)})")
        rows = [("Köln 😀", -5_000_000_000, 2.5, "-12345678901234567890123.45", "Y"), ("", "", "", "", "")]
        self.run_steps(typed_rows(fields, rows), combination(fields, crc="Y", crcfield="hash"))
        self.assertEqual(self.sql("select hash from t order by tk").split(), ["-1376587806", "61"])

    def test_the_sql_of_a_transformation_on_a_server(self):
        daemon = self.enterContext(Daemon(self.server.fresh()))
        self.samovar("login", daemon.url, SAMOVAR_TOKEN=daemon.login().token)
        for table in ("older", "newer"):
            self.write({"main.ktr": transformation("main", typed_rows(FIELDS, []), load(table), connection=connection(self.url))})
            self.samovar("import", "main.ktr", "/sales", "-m", table)
        self.samovar("sql", "/sales/main.ktr", says="-- For load, on db\nCREATE TABLE newer\n(\n  id NUMERIC\n")
        self.samovar("sql", "/sales/main.ktr@1", says="CREATE TABLE older")
        self.samovar("sql", "/sales/absent.ktr", exits=1, says="does not exist")

    def test_a_file_of_sql_may_begin_by_creating_its_table(self):
        step = {"name": "step", "type": "SQLFileOutput", "connection": "db", "table": "t", "create": "Y",
                "startnewline": "Y", "file": {"name": "rows", "extention": "sql"}}
        self.run_steps(typed_rows({"id": "Integer", "order": "String"}, [(1, "a")]), step)
        self.assertEqual(self.read("rows.sql"), 'CREATE TABLE t\n(\n  id NUMERIC\n, "order" TEXT\n)\n;\n\n'
                                                'INSERT INTO t(id, "order") VALUES (1,\'a\');\n')


if __name__ == "__main__":
    unittest.main()
