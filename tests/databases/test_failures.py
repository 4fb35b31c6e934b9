"""What can go wrong with a real server, and TLS that goes right."""
import contextlib
import subprocess
import unittest

import databases
from documents import fail, grid, text_output, transformation
from test_loading import Runs, WithDatabase, connection, load, query, typed_rows


def numbers(*values):
    return typed_rows({"id": "Integer"}, [[value] for value in values])


class OnEachServer(WithDatabase):
    offers_tls = True

    def setUp(self):
        super().setUp()
        self.sql("create table t (id int primary key)")

    @contextlib.contextmanager
    def holding(self, key):
        """Another session, which has inserted the key and not committed."""
        with subprocess.Popen(self.server.client(self.url), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              bufsize=1) as rival:
            rival.stdin.write(f"{self.outlast}; begin; {self.weigh}; insert into t values ({key}); select 'held';\n")
            self.assertEqual(rival.stdout.readline(), "held\n")
            yield rival

    def start_waiting(self, *steps, **more):
        self.write({"main.ktr": transformation("main", *steps, connection=connection(self.url), **more)})
        process = self.start("pan", "-file=main.ktr", "-level=Rowlevel")
        while self.sql(self.waiters) == "":
            self.assertIsNone(process.poll())
        return process

    def ends(self, process, *texts, exits=1):
        said = process.communicate(timeout=60)[0]
        self.assertEqual(process.returncode, exits, said)
        for text in texts:
            self.assertRegex(said, text)
        self.assertNotIn(databases.PASSWORD, said)

    def test_tls_verifies_the_server(self):
        def using(authority):
            return connection(self.url, **self.verifying, **{self.authority: str(authority)})
        self.run_steps(query(self.cipher), text_output("out"), using=using(self.server.certificate))
        self.assertRegex(self.read("out.csv"), "TLS_|AES")
        stranger = databases.make_certificate(self.folder, "127.0.0.1")
        done = self.run_steps(query(self.cipher), using=using(stranger), exits=3, says=["certificate"])
        self.assertNotIn(databases.PASSWORD, done.said)
        self.run_steps(query(self.cipher), using={**using(self.server.certificate), "server": "localhost"}, exits=3)

    def test_a_lost_connection_is_no_bad_row(self):
        for ignores in "NY":
            with self.subTest(ignores=ignores), self.holding(4):
                self.sql("delete from t where id = 1; delete from t where id = 2")
                process = self.start_waiting(numbers(1, 2, 3, 4), load("t", commit=2, ignore_errors=ignores))
                self.sql(self.kill.format(self.sql(self.waiters).strip()))
                self.ends(process, "load.0 - ERROR: rows 3 to 4: table t: .*[cC]onnection")
            self.assertEqual(self.sql("select id from t order by id").split(), ["1", "2"])

    def test_a_deadlock_is_no_bad_row(self):
        with self.holding(2) as rival:
            process = self.start_waiting(numbers(1, 2), load("t", ignore_errors="Y"))
            rival.stdin.write("insert into t values (1);\n")
            self.ends(process, "load.0 - ERROR: rows 1 to 2: table t: [dD]eadlock")
        self.assertEqual(self.sql("select id from t"), "")

    def test_a_signal_cancels_and_rolls_back(self):
        with self.holding(4):
            process = self.start_waiting(numbers(1, 2, 3, 4), load("t", commit=2))
            process.terminate()
            self.ends(process, exits=143)
        self.assertEqual(self.sql("select id from t order by id").split(), ["1", "2"])

    def test_a_failing_neighbour_cancels_and_rolls_back(self):
        late = query("select id from gate for update", name="late")
        self.sql("create table gate (id int); insert into gate values (1)")
        steps = [numbers(1, 2), load("t"), late, fail()]
        hops = [{"from": "rows", "to": "load"}, {"from": "late", "to": "fail"}]
        document = transformation("main", *steps, connection=connection(self.url))
        document = document[:document.index("<order>")] + "<order>" + "".join(
            f"<hop><from>{hop['from']}</from><to>{hop['to']}</to></hop>" for hop in hops) + document[document.index("</order>"):]
        with self.holding(2):
            with self.holding(9) as gate:
                gate.stdin.write("select id from gate for update;\n")
                gate.stdout.readline()
                self.write({"main.ktr": document})
                process = self.start("pan", "-file=main.ktr")
                while len(self.sql(self.waiters).split()) < 2:
                    self.assertIsNone(process.poll())
            self.ends(process, "fail.0 - ERROR")
        self.assertEqual(self.sql("select id from t"), "")

    def test_a_password_reaches_no_log(self):
        where = f"127.0.0.1:{self.server.port}"
        for url in (f"//{where}/absent?password=sesame", f"//etl:sesame@{where}/x",
                    f"//{where}/x?password=sesame&odd=1"):
            using = {**connection(self.url, CUSTOM_URL=f"jdbc:{self.kind}:{url}"), "type": "GENERIC"}
            self.write({"main.ktr": transformation("main", grid("a"), load("t"), connection=using)})
            self.assertNotIn("sesame", self.pan("-file=main.ktr", "-level=Rowlevel", exits=3).said)


class Postgresql(OnEachServer, Runs):
    kind, authority = "postgresql", "EXTRA_OPTION_POSTGRESQL.sslrootcert"
    verifying = {"EXTRA_OPTION_POSTGRESQL.ssl": "true"}
    cipher = "select cipher from pg_stat_ssl where pid = pg_backend_pid()"
    waiters = "select pid from pg_stat_activity where wait_event_type = 'Lock'"
    kill = "select pg_terminate_backend({})"
    # Of two in a deadlock, the first to look for it gives way. It looks once, so the run looks late.
    outlast, weigh = "set deadlock_timeout = '1h'", "set constraints all immediate"

    def test_a_deadlock_is_no_bad_row(self):
        self.sql(f"alter database {self.url.rpartition('/')[2]} set deadlock_timeout = '3s'")
        super().test_a_deadlock_is_no_bad_row()

    def test_a_refused_commit_names_the_table(self):
        self.sql("create table later (id int unique deferrable initially deferred)")
        self.run_steps(numbers(1, 1), load("later"), exits=1, says=["load.0", "table later", "duplicate key"])


class Mysql(OnEachServer, Runs):
    kind, authority = "mysql", "EXTRA_OPTION_MYSQL.serverSslCert"
    verifying = {"EXTRA_OPTION_MYSQL.sslMode": "VERIFY_IDENTITY"}
    cipher = "select variable_value from information_schema.session_status where variable_name = 'Ssl_cipher'"
    waiters = ("select id from information_schema.processlist where db = database() and id <> connection_id() "
               "and time_ms > 200 and (info like 'INSERT%4)' or info like 'INSERT%2)' or info like '%for update')")
    kill = "kill {}"
    # Of two in a deadlock, the one that has written less gives way.
    outlast = "create temporary table ballast (id int)"
    weigh = "insert into t select seq + 1000 * connection_id() from seq_1_to_50"


if __name__ == "__main__":
    unittest.main()
