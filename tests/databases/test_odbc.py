"""The ODBC driver: data through PostgreSQL's driver, and SQL Server's dialect through FreeTDS to a stand-in."""
import socketserver
import struct
import threading
import unittest
from urllib.parse import urlsplit

import databases
from documents import grid, text_output, transformation, xml
from test_loading import Runs, connection, load, query, typed_rows


def described(kind, options=None, **settings):
    attributes = {f"EXTRA_OPTION_{kind}.{name}": value for name, value in (options or {}).items()}
    attributes.update(settings.pop("attributes", {}))
    return {"name": "db", "type": kind, "server": "127.0.0.1", "username": "etl", "password": "sesame", **settings,
            "attributes": {"attribute": [{"code": code, "attribute": value} for code, value in attributes.items()]}}


def at_url(url):
    return described("GENERIC", attributes={"CUSTOM_URL": url})


class WithDrivers(Runs):
    def install(self, drivers):
        self.write({"odbcinst.ini": "".join(f"[{name}]\nDriver={library}\n" for name, library in drivers.items())})
        self.environment.update(ODBCSYSINI=str(self.folder), ODBCINI=str(self.folder / "odbc.ini"))


class ConnectionStrings(WithDrivers):
    """No listed driver can be loaded, and the error shows what it would have been told."""

    def setUp(self):
        super().setUp()
        names = ["ODBC Driver 17 for SQL Server", "ODBC Driver 18 for SQL Server", "FreeTDS", "Oracle 21 ODBC driver",
                 "Other"]
        self.install(dict.fromkeys(names, "/absent/driver.so"))

    def says(self, using, *texts, **variables):
        self.write({"db.kdb": xml("connection", using)})
        done = self.samovar("connection", "test", "db.kdb", exits=1, says=texts, **variables)
        self.assertNotIn("sesame", done.said)

    def test_sql_server(self):
        self.says(described("MSSQLNATIVE", database="a;", port=1500),
                  "(with Driver={ODBC Driver 18 for SQL Server};Server=127.0.0.1,1500;Database=a;APP=Samovar;"
                  "Encrypt=no;TrustServerCertificate=yes;UID=etl;PWD=***;)")
        self.says(described("MSSQL", {"instance": "DWH"}, port=1433), "Server=127.0.0.1\\DWH;")
        self.says(described("MSSQLNATIVE", {"instance": "DWH"}, port=1500), "Server=127.0.0.1,1500;")
        self.says(described("MSSQLNATIVE", attributes={"MSSQLUseIntegratedSecurity": "true"}),
                  "Trusted_Connection=yes;)")
        self.says(at_url("jdbc:sqlserver://localhost\\DWH;DatabaseName={a;b}}c};user=u;password=sesame"),
                  "Server=localhost\\DWH;Database={a;b}}c};", "UID=u;")
        self.says(at_url("jdbc:jtds:sqlserver://localhost:1500/shop;domain=HQ"), "Server=localhost,1500;Database=shop;",
                  "UID=HQ\\etl;", SAMOVAR_ODBC_DRIVER_MSSQL="FreeTDS")

    def test_tls_is_honoured_or_refused(self):
        verified, trusting = "Encrypt=yes;TrustServerCertificate=no;", "Encrypt=yes;TrustServerCertificate=yes;"
        self.says(described("MSSQLNATIVE", {"encrypt": "true"}), verified)
        self.says(described("MSSQLNATIVE", {"encrypt": "true", "trustServerCertificate": "true"}), trusting)
        self.says(described("MSSQL", {"ssl": "authenticate"}), verified)
        self.says(described("MSSQL", {"ssl": "require"}), trusting)
        self.says(described("MSSQL", {"ssl": "require", "odbcDriver": "FreeTDS"}), "Encryption=require;")
        self.says(described("MSSQL", {"ssl": "authenticate", "odbcDriver": "FreeTDS"}), "cannot be told so")
        self.says(described("MSSQL", {"ssl": "require", "odbcDriver": "Other"}), "cannot be told so")
        self.says(described("MSSQLNATIVE", {"trustStore": "a.jks"}), "'truststore' is not supported")
        self.says(described("ORACLE", {"oracle.net.encryption_client": "REQUIRED"}), "is not supported")
        self.says(described("POSTGRESQL", {"ssl": "true"}, access="ODBC", database="dwh"), "'ssl' is not supported")

    def test_oracle(self):
        by_sid = "DBQ=(DESCRIPTION=(ADDRESS=(PROTOCOL=TCP)(HOST=127.0.0.1)(PORT=1521))(CONNECT_DATA=(SID=XE)));"
        self.says(described("ORACLE", database="XE"), "Driver={Oracle 21 ODBC driver};" + by_sid)
        self.says(described("ORACLE", database="/shop", port=1600), "DBQ=//127.0.0.1:1600/shop;")
        self.says(described("ORACLE", server="", port=-1, database="DWH", access="OCI"), "DBQ=DWH;")
        self.says(at_url("jdbc:oracle:thin:scott/sesame@127.0.0.1:1521:XE"), by_sid, "UID=scott;")
        self.says(at_url("jdbc:oracle:thin:@tcps://localhost:2484/shop"), "DBQ=tcps://localhost:2484/shop;")
        self.says(described("ORACLE", database="/shop;UID=other"), "cannot be given a ';'")

    def test_a_missing_driver_is_named(self):
        self.says(described("ORACLE"), "no ODBC driver 'Absent'", SAMOVAR_ODBC_DRIVER_ORACLE="Absent")
        self.install({})
        self.says(described("MSSQL"), "SAMOVAR_ODBC_DRIVER_MSSQL")

    def test_keywords_in_the_place_of_a_source_are_not_shown(self):
        self.says(described("DB2", access="ODBC", database="Driver=Other;PWD=sesame"), "driver.so")


class TdsStandIn(socketserver.StreamRequestHandler):
    """Has no TLS, lets anyone in, and answers each request with "done"."""

    def handle(self):
        message = b""
        while header := self.rfile.read(8):
            message += self.rfile.read(struct.unpack(">H", header[2:4])[0] - 8)
            if not header[1] & 1:
                continue
            self.server.heard.append((header[0], message))
            message, reply = b"", b"\xfd" + bytes(12)
            if header[0] == 0x12:
                reply = struct.pack(">BHHBHHB", 0, 11, 6, 1, 17, 1, 0xFF) + bytes([15, 0, 0, 0, 0, 0, 2])
            if header[0] == 0x10:
                accepted = b"\x01\x74\x00\x00\x04\x14" + "Microsoft SQL Server".encode("utf-16le") + bytes([15, 0, 0,
                                                                                                            0])
                reply = b"\xad" + struct.pack("<H", len(accepted)) + accepted + reply
            self.wfile.write(struct.pack(">BBH4x", 4, 1, len(reply) + 8) + reply)


class SqlServer(WithDrivers):
    def setUp(self):
        super().setUp()
        self.install({"FreeTDS": "libtdsodbc.so"})
        self.server = self.enterContext(socketserver.ThreadingTCPServer(("127.0.0.1", 0), TdsStandIn))
        self.server.heard = []
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)
        self.where = {"port": self.server.server_address[1], "database": "shop"}

    def password_heard(self, using):
        self.write({"db.kdb": xml("connection", using)})
        self.samovar("connection", "test", "db.kdb")
        login = [message for kind, message in self.server.heard if kind == 0x10][-1]
        start, size = struct.unpack("<HH", login[44:48])
        masked = [byte ^ 0xA5 for byte in login[start:start + 2 * size]]
        return bytes(byte >> 4 | byte << 4 & 0xFF for byte in masked).decode("utf-16le")

    def test_a_password_arrives_as_it_is(self):
        for password in ("a;Server=b", "{a", "a}b", " é "):
            self.assertEqual(self.password_heard(described("MSSQL", **self.where, password=password)), password)
        self.run_steps(query("select 1"), using=described("MSSQL", **self.where, password="a};b"), exits=3,
                       says="data source")
        self.write({"odbc.ini": f"[dwh]\nDriver=FreeTDS\nServer=127.0.0.1\nPort={self.where['port']}\n"})
        self.assertEqual(self.password_heard(described("MSSQL", access="ODBC", database="dwh", password="a};b")),
                         "a};b")

    def test_a_load_speaks_transact_sql(self):
        rows = typed_rows({"id": "Integer", "order": "String"}, [[1, "Zoë"], [2, "北京"]])
        self.run_steps(rows, load("my orders", schema="mart", truncate="Y"), using=described("MSSQL", **self.where))
        heard = b"".join(message for _, message in self.server.heard)
        for text in ("BEGIN TRANSACTION", "TRUNCATE TABLE mart.[my orders]", "SAVE TRANSACTION",
                     "INSERT INTO mart.[my orders] (id, [order])", "Zoë", "北京", "COMMIT TRANSACTION"):
            _, found, heard = heard.partition(text.encode("utf-16le"))
            self.assertTrue(found, text)

    def test_no_password_goes_to_a_server_without_the_tls_that_is_asked_for(self):
        self.run_steps(grid("a"), load("t"), using=described("MSSQL", {"ssl": "require"}, **self.where), exits=3)
        self.assertEqual({kind for kind, _ in self.server.heard}, {0x12})


class ThroughSqlite(WithDrivers):
    def test_a_driver_that_takes_only_bytes_gets_utf8(self):
        self.install({"Lite": "libsqlite3odbc.so"})
        self.write({"odbc.ini": f"[dwh]\nDriver=Lite\nDatabase={self.folder}/dwh.db\n"})
        using = described("SQLITE", access="ODBC", database="dwh")
        self.run_steps(query("select '北京é' || char(128512) as \"Größe\""), text_output("out"), using=using)
        self.assertEqual(self.read("out.csv").split(), ["Größe", "北京é😀"])
        self.run_steps(query("select '😀'"), using=using, exits=1, says="beyond U+FFFF")


class ThroughPostgresql(WithDrivers):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(databases.start("postgresql"))

    def setUp(self):
        super().setUp()
        self.url = self.server.fresh()
        self.database = urlsplit(self.url).path[1:]
        self.install({"Postgres": "psqlodbcw.so"})
        self.write({"odbc.ini": f"[dwh]\nDriver=Postgres\nServername=127.0.0.1\nPort={self.server.port}\n"
                                f"Database={self.database}\nBoolsAsChar=0\n"})
        self.flags = {"SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y"}
        self.source = described("POSTGRESQL", access="ODBC", database="dwh", username=databases.USER,
                                attributes=self.flags)

    def sql(self, text):
        return self.server.sql(self.url, text)

    def test_every_type_is_copied_exactly(self):
        self.sql("""create table a (i bigint, d decimal(30,10), f float8, b bool, day date, at timestamp, s text, x bytea,
                                    "Größe é" varchar(9));
                    create table at_once (like a); create table singly (like a);
                    insert into a values (-9223372036854775807, -0.0000000001, 0.1, true, '1899-12-31',
                      '2024-02-29 23:59:59.123456', 'x' || repeat('😀''é', 5000), decode(repeat('00ff', 3000), 'hex'), '北京'),
                      (1, 12345678901234567890.5, 1e300, false, '2024-01-01', '2024-01-01', '{call ?}', '\\x00', 'a');
                    insert into a default values""")
        for table, size in (("at_once", "4096"), ("singly", "1")):
            self.run_steps(query("select * from a"), load(table), using=self.source, SAMOVAR_BATCH_ROWS=size)
            self.assertEqual(self.sql(f"select * from {table} order by i"), self.sql("select * from a order by i"))

    def test_a_refused_row_is_named_and_the_rest_rolled_back(self):
        self.sql("create table t (id int primary key)")
        rows = typed_rows({"id": "Integer"}, [[1], [2], [3], [4], [1], [6]])
        self.run_steps(rows, load("t", commit=3), using=self.source, exits=1,
                       says=["row 5", "table t", "duplicate key"])
        self.assertEqual(self.sql("select id from t order by id").split(), ["1", "2", "3"])
        self.run_steps(rows, load("t", ignore_errors="Y"), using=self.source)
        self.assertEqual(self.sql("select id from t order by id").split(), ["1", "2", "3", "4", "6"])

    def test_a_lost_connection_is_no_bad_row(self):
        self.sql("create table t (id int check (id < 2 or pg_terminate_backend(pg_backend_pid())))")
        rows = typed_rows({"id": "Integer"}, [[1], [2], [3]])
        self.run_steps(rows, load("t", ignore_errors="Y"), using=self.source, exits=1)
        self.assertEqual(self.sql("select id from t"), "")

    def test_a_signal_cancels_the_running_statement(self):
        self.write({"main.ktr": transformation("main", query("select pg_sleep(600)"), connection=self.source)})
        process = self.start("pan", "-file=main.ktr")
        while self.sql("select 1 from pg_stat_activity where wait_event = 'PgSleep'") == "":
            self.assertIsNone(process.poll())
        process.terminate()
        self.assertEqual(process.wait(timeout=60), 143)

    def test_sql_may_hold_any_character(self):
        self.run_steps(query("select '😀'::text as face"), text_output("out"), using=self.source)
        self.assertEqual(self.read("out.csv"), "face\n😀\n")

    def test_a_function_is_called(self):
        self.sql("create function shout(s text) returns text language sql as $$ select s || '!' $$")
        call = {"name": "call", "type": "DBProc", "connection": "db", "procedure": "shout",
                "lookup": {"arg": {"name": "city", "direction": "IN"}}, "result": {"name": "loud", "type": "String"}}
        self.run_steps(grid("Köln", ""), call, text_output("out"), using=self.source)
        self.assertEqual(self.read("out.csv"), "city;loud\nKöln;Köln!\n;\n")

    def test_the_sql_for_oracle(self):
        """PostgreSQL's driver takes the place of Oracle's, and finds its server in the environment."""
        self.environment.update(PGHOST="127.0.0.1", PGPORT=str(self.server.port), PGDATABASE=self.database)
        oracle = described("ORACLE", {"odbcDriver": "Postgres"}, database="XE", username=databases.USER)
        self.sql('create table t (id bigint, "LEVEL" text)')
        rows = typed_rows({"id": "Integer", "LEVEL": "String"}, [[2 ** 62, "a"], [-1, ""]])
        self.run_steps(rows, load("t"), using=oracle)
        self.assertEqual(self.sql("select * from t order by id"), f"-1\t\n{2 ** 62}\ta\n")
        number = {"name": "number", "type": "Sequence", "valuename": "n", "use_database": "Y", "connection": "db",
                  "seqname": "ids"}
        self.run_steps(rows, number, using=oracle, exits=1, says=['near "BY"'])

    def test_redshift_is_loaded_without_copy_or_savepoints(self):
        self.sql("create table t (id int primary key, city text, query text default current_query())")
        redshift = {**connection(self.url, **{"EXTRA_OPTION_REDSHIFT.ssl": "false"}), "type": "REDSHIFT"}
        rows = typed_rows({"id": "Integer", "city": "String"}, [[1, "a'\\"], [2, ""]])
        self.run_steps(rows, load("t"), using=redshift)
        self.assertEqual(self.sql("select id, city, query like 'INSERT%), (%' from t order by id"),
                         "1\ta'\\\tt\n2\t\tt\n")
        self.run_steps(rows, load("t", ignore_errors="Y"), using=redshift, exits=1, says=["rows 1 to 2"])
        self.run_steps(rows, load("t"), using={**connection(self.url), "type": "REDSHIFT"}, exits=3, says=["SSL"])


if __name__ == "__main__":
    unittest.main()
