"""Table input and Table output on all three databases, and how connections are found."""
import random
import signal
import unittest
from urllib.parse import urlsplit

import databases
from documents import grid, job, text_output, transformation, xml
from workspace import Workspace


def connection(url, name="db", **attributes):
    parts = urlsplit(url)
    listed = [{"code": code, "attribute": value} for code, value in attributes.items()]
    return {"name": name, "type": parts.scheme.upper(), "server": parts.hostname or "", "port": parts.port or "",
            "database": parts.path if parts.scheme == "sqlite" else parts.path[1:], "username": parts.username or "",
            "password": parts.password or "", "attributes": {"attribute": listed}}


def query(sql, **settings):
    return {"name": "read", "type": "TableInput", "connection": "db", "sql": sql, **settings}


def load(table, **settings):
    return {"name": "load", "type": "TableOutput", "connection": "db", "table": table, "commit": 1000, **settings}


def by_batch(table, size, **settings):
    """A load that goes on after errors does not join the batches that queue up, so batches of one go in singly."""
    return load(table, ignore_errors="Y" if size == "1" else "N", **settings)


def typed_rows(fields, rows):
    return {"name": "rows", "type": "DataGrid",
            "fields": {"field": [{"name": name, "type": kind} for name, kind in fields.items()]},
            "data": {"line": [{"item": list(row)} for row in rows]}}


class Runs(Workspace):
    def run_steps(self, *steps, using=None, **checks):
        self.write({"main.ktr": transformation("main", *steps, connection=using or connection(self.url))})
        return self.pan("-file=main.ktr", **checks)


class WithDatabase:
    """Gives each test an empty database on a server of the class's `kind`."""
    offers_tls = False

    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(databases.start(cls.kind, tls=cls.offers_tls))

    def setUp(self):
        super().setUp()
        self.url = self.server.fresh()

    def sql(self, *statements):
        return [self.server.sql(self.url, text) for text in (statements if self.kind == "sqlite" else [";".join(statements)])][-1]


class OnEachDatabase(WithDatabase):
    def test_bulk_and_single_rows_leave_equal_tables(self):
        chance = random.Random(5)
        rows = [(chance.randrange(3000), "".join(chance.choices("ab'\"\\\t?;é😀N", k=chance.randrange(6))),
                 repr(chance.uniform(-9, 9))) for _ in range(300)]
        source = typed_rows({"id": "Integer", "words": "String", "amount": "Number"}, rows)
        kind = "decimal(30,20)" if self.kind != "sqlite" else "real"
        charset = "character set utf8mb4" if self.kind == "mysql" else ""
        for table, size in (("at_once", "4096"), ("singly", "1")):
            self.sql(f"create table {table} (id int primary key, words varchar(9), amount {kind}) {charset}")
            self.run_steps(source, load(table, ignore_errors="Y", commit=20), SAMOVAR_BATCH_ROWS=size)
        self.assertEqual(self.sql("select * from at_once order by id"), self.sql("select * from singly order by id"))
        self.assertEqual(int(self.sql("select count(*) from at_once")), len({row[0] for row in rows}))

    def test_a_failure_names_the_row_and_keeps_only_what_was_committed(self):
        source = typed_rows({"id": "Integer"}, [[1], [2], [3], [4], [5], [1], [7]])
        for size, kept in ((0, 5), (1, 5), (3, 3), (100, 0)):
            with self.subTest(commit=size):
                self.sql(f"create table t{size} (id int primary key)")
                self.run_steps(source, load(f"t{size}", commit=size, use_batch="Y"), exits=1,
                               says=["load.0", "row 6", f"table t{size}"], SAMOVAR_BATCH_ROWS="4")
                self.assertEqual(int(self.sql(f"select count(*) from t{size}")), kept)

    def test_a_limit_ends_a_long_query(self):
        self.sql("create table t (id int)")
        self.sql("insert into t values " + ",".join(f"({number})" for number in range(1000)))
        self.run_steps(query("select 7 as n from t a, t b, t c, t d", limit=2), text_output("out"))
        self.assertEqual(self.read("out.csv").split(), ["n", "7", "7"])

    def test_a_bad_query_leaves_the_target_as_it_was(self):
        self.sql("create table t (id int)")
        self.sql("insert into t values (1)")
        self.run_steps(query("select id from absent"), load("t", truncate="Y"), exits=1, says=["absent"])
        self.assertEqual(self.sql("select id from t"), "1\n")

    def test_a_name_from_a_row_stays_one_name(self):
        self.sql("create table t (id int)")
        exists = {"name": "look", "type": "TableExists", "connection": "db", "tablenamefield": "city",
                  "resultfieldname": "found"}
        self.run_steps(grid("t", 't "x"', "t `x`"), exists, text_output("out"))
        self.assertEqual([line[-1] for line in self.read("out.csv").splitlines()[1:]], ["Y", "N", "N"])


class OnEachServer(OnEachDatabase):
    def test_commits_that_go_in_together_leave_what_single_ones_would(self):
        self.write({"ids.csv": "id\n" + "".join(f"{number if number != 47_777 else 1}\n" for number in range(1, 60_000))})
        source = {"name": "ids", "type": "CsvInput", "filename": "ids.csv", "separator": ",", "header": "Y",
                  "fields": {"field": {"name": "id", "type": "Integer"}}}
        mapped = {"specify_fields": "Y", "fields": {"field": {"column_name": "id", "stream_name": "id"}}}
        for table, more, top in (("plain", "", "id"), ("numbered", ", number serial", "number")):
            for size, kept in ((10, 47_770), (1000, 47_000), (30_000, 30_000)):
                with self.subTest(table=table, commit=size):
                    self.sql(f"drop table if exists {table}", f"create table {table} (id int primary key{more})")
                    self.run_steps(source, load(table, commit=size, use_batch="Y", **mapped), exits=1, says="row 47777")
                    self.assertEqual(self.sql(f"select concat(count(*), ' ', max({top})) from {table}"), f"{kept} {kept}\n")

    def test_tls_is_not_dropped(self):
        done = self.run_steps(query("select 1"), using=connection(self.url, **self.tls), exits=3)
        self.assertRegex(done.said, "SSL|TLS")
        self.assertNotIn(databases.PASSWORD, done.said)

    def test_a_signal_cancels_the_running_statement(self):
        self.write({"main.ktr": transformation("main", query(self.sleep), connection=connection(self.url))})
        process = self.start("pan", "-file=main.ktr")
        while int(self.sql(self.sleepers)) == 0:
            self.assertIsNone(process.poll())
        process.send_signal(signal.SIGTERM)
        self.assertNotEqual(process.wait(timeout=60), 0)


class Postgresql(OnEachServer, Runs):
    kind, tls = "postgresql", {"EXTRA_OPTION_POSTGRESQL.sslmode": "require"}
    sleep = "select pg_sleep(600)"
    sleepers = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"

    def test_awkward_values_survive_both_ways_of_reading(self):
        self.sql(r"create table given as select words, convert_to(words, 'UTF8') || '\x00ff' as bytes from "
                 r"unnest(array[E'\\N', E'a\tb\nc\rd\\', E'\b\f\x0b\x01', E'\\.', 'é😀', null]) words")
        for limit in (0, 99):
            self.sql(f"create table t{limit} (like given)")
            self.run_steps(query("select * from given; -- all", limit=limit), load(f"t{limit}"))
            self.assertEqual(self.sql(f"select count(*) from (table given intersect table t{limit}) same"), "6\n")

    def test_each_form_of_copy_stores_what_inserts_do(self):
        chance = random.Random(9)
        def number():
            return chance.choice([0.0, round(chance.uniform(-2e4, 2e4), chance.randrange(6)), chance.uniform(-9, 9)])
        rows = [(chance.randrange(-999, 999), f"{number() * 10.0 ** chance.choice([0, 0, -9, 17]):.30f}", f"{number():.9f}",
                 f"{chance.choice([1, 1600, 1890, 1999, 2024, 9999]):04}/{chance.randint(1, 12):02}/28 23:59:59."
                 f"{chance.choice([0, 499, 999]):03}", chance.choice(["Y", "N", ""]), chance.choice(["é ", ""]))
                for _ in range(300)]
        fields = {"i": "Integer", "n": "Number", "b": "BigNumber", "d": "Date", "y": "Boolean", "s": "String"}
        columns = {"i": ["smallint", "bigint", "numeric", "text"], "n": ["numeric", "numeric(30,2)", "float8"],
                   "b": ["numeric", "float8"], "d": ["date", "timestamp", "timestamp(0)", "timestamptz"], "y": ["bool"],
                   "s": ["char(3)", "text"]}
        pairs = [(field, kind) for field, kinds in columns.items() for kind in kinds]
        using = connection(self.url, SUPPORTS_BOOLEAN_DATA_TYPE="Y")
        # A `name` column has no binary form.
        for table, size, last in (("singly", "1", "text"), ("as_bytes", "4096", "text"), ("as_text", "4096", "name")):
            kinds = [*pairs, ("s", last)]
            self.sql(f"create table {table} ({', '.join(f'c{at} {kind}' for at, (_, kind) in enumerate(kinds))})")
            mapped = [{"column_name": f"c{at}", "stream_name": field} for at, (field, _) in enumerate(kinds)]
            self.run_steps(typed_rows(fields, rows), by_batch(table, size, specify_fields="Y", fields={"field": mapped}),
                           using=using, SAMOVAR_BATCH_ROWS=size, TZ="America/St_Johns")
            self.assertEqual(*(sorted(self.sql(f"table {each}").splitlines()) for each in (table, "singly")))
            self.assertEqual(self.sql(f"select count(distinct cmin::text) from {table}"), "300\n" if size == "1" else "1\n")

    def test_only_rows_that_may_wait_share_a_commit(self):
        for may_wait, commits in (("Y", 1), ("N", 5)):
            self.sql(f"create table t{may_wait} (id int, writer bigint default txid_current())")
            self.run_steps(typed_rows({"id": "Integer"}, [[row] for row in range(50)]),
                           load(f"t{may_wait}", commit=10, use_batch=may_wait))
            self.assertEqual(self.sql(f"select count(distinct writer) from t{may_wait}"), f"{commits}\n")

    def test_an_error_after_the_first_rows_fails_the_run(self):
        self.run_steps(query("select 1 / (9000 - n) from generate_series(1, 9999) n"), exits=1, says="division by zero")


class Mysql(OnEachServer, Runs):
    kind, tls = "mysql", {"EXTRA_OPTION_MYSQL.sslMode": "REQUIRED"}
    sleep = "select sleep(600)"
    sleepers = "select count(*) from information_schema.processlist where state = 'User sleep'"

    def test_prepared_inserts_store_what_single_ones_do(self):
        chance = random.Random(4)
        rows = [(chance.choice([1, 2, ""]), f"{chance.uniform(-2e4, 2e4):.{chance.randrange(9)}f}" if row != 200 else f"{3e-9:.9f}",
                 f"{chance.uniform(-9, 9):.20f}", f"{chance.choice([1000, 1999, 9999])}/02/28 23:59:59.{chance.choice([0, 999]):03}",
                 "".join(chance.choices("a'\\?é😀", k=chance.randrange(4)))) for row in range(400)]
        fields = {"i": "Integer", "n": "Number", "b": "BigNumber", "d": "Date", "s": "String"}
        columns = {"i": ["bigint", "bit(2)", "enum('2', '1')", "year", "text"], "n": ["int", "decimal(9,2)", "double", "text"],
                   "b": ["decimal(30,18)", "float", "text"], "d": ["date", "datetime", "datetime(3)"], "s": ["text", "blob"]}
        pairs = [(field, kind) for field, kinds in columns.items() for kind in kinds]
        mapped = [{"column_name": f"c{at}", "stream_name": field} for at, (field, _) in enumerate(pairs)]
        executions = "select variable_value from information_schema.global_status where variable_name = 'Com_stmt_execute'"
        self.addCleanup(self.sql, "set global max_prepared_stmt_count = default")
        # A generated key rules out arrays. Row 200 has no parameter, so its packet or group is spelled out.
        for table, size, allowed, key, prepared in (("singly", "1", 9, "", 0), ("arrays", "4096", 9, "", 1),
                                                    ("groups", "4096", 9, "id serial,", 5), ("refused", "4096", 0, "", 0),
                                                    ("refused_groups", "4096", 0, "id serial,", 0)):
            self.sql(f"create table {table} ({key} {', '.join(f'c{at} {kind}' for at, (_, kind) in enumerate(pairs))})"
                     " character set utf8mb4", f"set global max_prepared_stmt_count = {allowed}")
            before = int(self.sql(executions))
            self.run_steps(typed_rows(fields, rows), by_batch(table, size, commit=256, specify_fields="Y", fields={"field": mapped}),
                           SAMOVAR_BATCH_ROWS=size)
            self.assertEqual(int(self.sql(executions)) - before, prepared)
            names = ", ".join(column["column_name"] for column in mapped)
            self.assertEqual(*(self.sql(f"select {names} from {each}") for each in (table, "singly")))
            if key:
                self.assertEqual(self.sql(f"select id from {table} order by id").split(), [str(row + 1) for row in range(400)])

    def test_a_table_without_transactions_gets_no_row_twice(self):
        self.sql("create table t (id int not null) engine = MyISAM")
        self.run_steps(typed_rows({"id": "Integer"}, [[1], [""], [3]]), load("t", ignore_errors="Y"))
        self.assertEqual(self.sql("select id from t"), "1\n3\n")


class Sqlite(OnEachDatabase, Runs):
    kind = "sqlite"

    def test_a_script_file_may_have_a_byte_order_mark(self):
        script = "create table t (city text);\r\ninsert into t values ('Köln;');\r\n"
        entry = {"name": "sql", "type": "SQL", "connection": "db", "sqlfromfile": "T", "sqlfilename": "fill.sql"}
        embedded = xml("connection", connection(self.url)) + "</job>"
        self.write({"main.kjb": job("main", entry).replace("</job>", embedded), "fill.sql": script.encode("utf-16")})
        self.kitchen("-file=main.kjb", exits=1, says=["UTF-8"])
        self.write({"fill.sql": script.encode("utf-8-sig")})
        self.kitchen("-file=main.kjb")
        self.assertEqual(self.sql("select city from t"), "Köln;\n")


class Connections(Runs):
    def setUp(self):
        super().setUp()
        self.url = f"sqlite:{self.folder}/own.db"

    def test_shared_xml_goes_before_the_copy(self):
        shared = connection(f"sqlite:{self.folder}/shared.db", name="DB")
        self.write({".kettle/shared.xml": xml("sharedobjects", {"connection": shared})})
        self.run_steps(query("select 1"))
        self.assertEqual([path.name for path in self.folder.glob("*.db")], ["shared.db"])

    def test_a_jndi_name_is_found_in_jdbc_properties(self):
        using = {"name": "db", "type": "ORACLE", "access": "JNDI", "database": "dwh"}
        self.run_steps(query("select 1"), using=using, exits=3, says=["'dwh' is not in"])
        self.write({"simple-jndi/jdbc.properties": "dwh/url=jdbc:sqlite:named.db\r\n"})
        self.run_steps(query("select 1"), using=using)
        self.assertTrue((self.folder / "named.db").exists())

    def test_what_is_not_supported_is_named(self):
        self.run_steps(query("select 1"), using={"name": "db", "type": "DB2"}, exits=3, says=["type DB2"])
        using = connection(self.url, **{"EXTRA_OPTION_SQLITE.date_class": "text"})
        self.run_steps(query("select 1"), using=using, exits=3, says=["'date_class' is not supported"])


if __name__ == "__main__":
    unittest.main()
