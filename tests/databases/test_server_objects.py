"""Procedures, sequences, catalogs and bulk loaders; the entries on tables; and the commands about connections."""
import json
import unittest

from documents import grid, job, text_output, transformation, xml
from test_loading import Runs, WithDatabase, connection, load, query, typed_rows


def procedure(name, *arguments, **settings):
    listed = [dict(zip(("name", "direction", "type"), argument.split())) for argument in arguments]
    return {"name": "call", "type": "DBProc", "connection": "db", "procedure": name, "lookup": {"arg": listed},
            **settings}


def loader(kind, mappings, **settings):
    return {"name": "load", "type": kind, "connection": "db", "table": "t", "mapping": mappings, **settings}


class OnEachDatabase(WithDatabase):
    def output_of(self, *steps):
        self.run_steps(*steps, {**text_output("out"), "file": {"name": "out", "extention": "csv", "fast_dump": "Y"}})
        return self.read("out.csv").splitlines()[1:]

    def test_tables_and_views_are_listed(self):
        self.sql("create table b (x int, y int, primary key (y, x))")
        self.sql("create view a as select x from b")
        names = {"name": "names", "type": "GetTableNames", "connection": "db", "tablenamefieldname": "name",
                 "objecttypefieldname": "kind", "includeTable": "Y", "includeView": "Y"}
        self.assertEqual(self.output_of(names), ["b;TABLE", "a;VIEW"])
        self.assertRegex("".join(self.output_of({**names, "sqlcreationfieldname": "sql"})),
                         r"CREATE TABLE b\( +x INT.*, y INT.*, PRIMARY KEY \(y, x\)\);")
        self.run_steps({**names, "includeCatalog": "Y", "includeSchema": "Y", "includeProcedure": "Y",
                        "includeSynonym": "Y"})

    def test_only_a_column_is_a_column(self):
        self.sql("create table t (id int)")
        exists = {"name": "look", "type": "ColumnExists", "connection": "db", "tablename": "t",
                  "columnnamefield": "city",
                  "resultfieldname": "found"}
        found = self.output_of(grid("ID", "no such", "current_date", "*", "id, id"), exists)
        self.assertEqual([line.endswith("true") for line in found], [True, False, False, False, False])


class OnEachServer(OnEachDatabase):
    def test_a_sequence_numbers_rows(self):
        self.sql("create sequence ids start with 5 increment by 2")
        number = {"name": "number", "type": "Sequence", "valuename": "n", "use_database": "Y", "connection": "db",
                  "seqname": "ids"}
        self.assertEqual(self.output_of(grid(*"abc"), number), ["a;5", "b;7", "c;9"])

    def test_arguments_go_in_and_come_out(self):
        self.sql(self.twice)
        rows = typed_rows({"n": "Integer", "s": "String"}, [[4, "a'"], ["", ""]])
        self.assertEqual(self.output_of(rows, procedure("twice", "n INOUT Integer", "loud OUT String", "s IN String")),
                         ["8;a';a'!", ";;"])

    def test_calls_that_do_not_commit_each_are_all_or_nothing(self):
        self.sql(f"create table t (id int primary key); {self.keep}")
        rows = typed_rows({"n": "Integer"}, [[1], [2], [1]])
        for commits, kept in (("N", []), ("Y", ["1", "2"])):
            self.run_steps(rows, procedure("keep", "n IN Integer", auto_commit=commits), exits=1,
                           says=["row 3: procedure keep"])
            self.assertEqual(self.sql("select id from t order by id").split(), kept)


class Postgresql(OnEachServer, Runs):
    kind = "postgresql"
    twice = "create procedure twice(inout n bigint, out loud text, s text) language sql as $$ select n * 2, s || '!' $$"
    keep = "create function keep(n bigint) returns void language sql as $$ insert into t values (n) $$"

    def test_a_likely_name_keeps_its_case_as_in_the_tables_that_kettle_made(self):
        self.sql('create table t ("NAME" text, version text, "Order" text)')
        self.run_steps(typed_rows(dict.fromkeys(["NAME", "VERSION", "Order"], "String"), ["abc"]), load("t"))
        self.assertEqual(self.sql("select * from t"), "a\tb\tc\n")

    def test_the_bulk_loader_loads_all_or_nothing(self):
        self.sql("create table t (id int primary key, at timestamp, yes bool, digit int); insert into t values (9)")
        fields = {"n": "Integer", "at": "Date", "yes": "Boolean"}
        mappings = [{"stream_name": "id", "field_name": "n"}, {"stream_name": "at", "date_mask": "DATE"},
                    {"stream_name": "yes"}, {"stream_name": "digit", "field_name": "yes"}]
        step = loader("PGBulkLoader", mappings, load_action="TRUNCATE", dbname_override=self.url.rpartition("/")[2])
        rows, using = [[1, "2024/05/06 07:08:09.000", "Y"], [2, "", "N"]], {**connection(self.url),
                                                                            "database": "postgres"}
        self.run_steps(typed_rows(fields, rows * 2), step, using=using, exits=1, says=["row 3"], SAMOVAR_BATCH_ROWS="2")
        self.assertEqual(self.sql("select id from t"), "9\n")
        self.run_steps(typed_rows(fields, rows), step, using=using)
        self.assertEqual(self.sql("select * from t order by id"), "1\t2024-05-06 00:00:00\tt\t1\n2\t\tf\t0\n")


class Mysql(OnEachServer, Runs):
    kind = "mysql"
    twice = "create procedure twice(inout n bigint, out loud text, s text) set n = n * 2, loud = concat(s, '!')"
    keep = "create procedure keep(n bigint) insert into t values (n)"

    def test_the_bulk_loader_refuses_skips_or_replaces_duplicates(self):
        self.sql("create table t (id int primary key, s varchar(3))")
        fields, mappings = {"id": "Integer", "s": "String"}, [{"stream_name": "id"}, {"stream_name": "s"}]
        rows = typed_rows(fields, [[1, "a\\\t"], [2, "b"], [2, "c"]])
        for flag, exits, kept in (("none", 1, ""), ("local", 0, "b"), ("ignore", 0, "b"), ("replace", 0, "c")):
            self.run_steps(rows, loader("MySQLBulkLoader", mappings, **{flag: "Y"}), exits=exits)
            self.assertEqual(self.sql("select s from t where id = 2").strip(), kept)
        self.assertEqual(self.sql("select hex(s) from t where id = 1"), "615C09\n")
        self.run_steps(typed_rows(fields, [[3, "long"]]), loader("MySQLBulkLoader", mappings, local="Y"), exits=1,
                       says="too long")


class Sqlite(OnEachDatabase, Runs):
    kind = "sqlite"

    def write_job(self, *entries):
        self.write({"main.kjb": job("main", *entries).replace("</job>",
                                                              xml("connection", connection(self.url)) + "</job>")})

    def test_result_rows_name_the_tables_to_empty(self):
        for name in "ab":
            self.sql(f"create table {name} as select 1 as id")
        find = {"name": "find", "type": "EVAL_TABLE_CONTENT", "connection": "db", "is_custom_sql": "Y", "limit": 1,
                "custom_sql": "select 'a' as name", "add_rows_result": "Y"}
        self.write_job(find, {"name": "empty", "type": "TRUNCATE_TABLES", "connection": "db", "arg_from_previous": "Y"})
        self.kitchen("-file=main.kjb")
        self.assertEqual(self.sql("select (select count(*) from a), (select count(*) from b)"), "0\t1\n")

    def test_a_table_that_is_yet_to_be_made_is_waited_for(self):
        self.write_job({"name": "wait", "type": "WAIT_FOR_SQL", "connection": "db", "tablename": "t",
                        "rows_count_value": 1,
                        "check_cycle_time": 1})
        process = self.start("kitchen", "-file=main.kjb")
        self.assertTrue(any("no such table" in line for line in process.stdout))
        self.sql("create table t as select 1 as id")
        self.assertEqual(process.wait(timeout=60), 0)

    def test_connections_are_tried(self):
        bad = connection("sqlite:/absent/x.db", name="bad")
        self.write({"db.kdb": xml("connection", connection(self.url)),
                    "main.ktr": transformation("main", query("select 1"), connection=[connection(self.url), bad])})
        self.samovar("connection", "test", "db.kdb", says="'db' opens")
        self.assertNotIn("bad", self.samovar("connection", "test", "main.ktr").said)
        lines = self.samovar("connection", "test", "main.ktr", "DB", "bad", "absent", "--json",
                             exits=1).stdout.splitlines()
        self.assertEqual([json.loads(line)["opens"] for line in lines], [True, False, False])

    def test_check_reports_a_database_that_would_be_used_and_is_lacking(self):
        def supported(step, **using):
            self.write({"main.ktr": transformation("main", grid("a"), step, connection={"name": "db", **using})})
            process = self.start("samovar", "check", "--json", "main.ktr")
            return json.loads(process.communicate()[0])["supported"]
        counter = {"name": "n", "type": "Sequence", "valuename": "n", "use_database": "N", "use_counter": "Y",
                   "connection": "db", "start_at": 1, "increment_by": 1, "max_value": 9}
        url = {"attribute": {"code": "CUSTOM_URL", "attribute": "jdbc:h2:x"}}
        self.assertFalse(supported(load("t"), type="DB2"))
        self.assertFalse(supported(load("t"), type="GENERIC", attributes=url))
        self.assertFalse(supported(load("t"), type="CACHE", access="JNDI"))
        self.assertTrue(supported(load("t"), type="DB2", access="ODBC"))
        self.assertTrue(supported(load("t"), type="ORACLE", access="JNDI"))
        self.assertTrue(supported(counter, type="DB2"))


if __name__ == "__main__":
    unittest.main()
