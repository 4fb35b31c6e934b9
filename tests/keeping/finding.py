"""search and uses."""
from documents import HERE, assign, call, job, text_output, transformation
from served import Served, connection


def query(name, sql):
    return {"name": name, "type": "TableInput", "connection": "dwh", "sql": sql}


def table_output(table, schema=""):
    return {"name": "store", "type": "TableOutput", "connection": "dwh", "schema": schema, "table": table}


class SearchTest(Served):
    def setUp(self):
        super().setUp()
        self.report = transformation("report", query("读取订单", "SELECT id\nFROM\n  Orders WHERE a < 1"),
                                     notepads={"notepad": {"note": "每天汇总销售数据, Straße", "fontname": "Arial"}})
        self.put({"/销售/report.ktr": self.report, "/db.kdb": connection("hushword"), "/orders/a.txt": "",
                  "/my.properties": "host=hushhost\ndb.password=hushword\n"})

    def test_names_settings_sql_and_notes(self):
        line = self.report[:self.report.index("FROM")].count("\n") + 1
        self.assertEqual(self.lines("search", "from   ORDERS"), [f"/销售/report.ktr:{line}: '读取订单' sql: FROM"])
        self.assertEqual(self.fields("path setting", "search", "rder"), ["/orders|", "/销售/report.ktr|sql"])
        self.assertEqual(self.fields("path setting", "search", "销售"), ["/销售|", "/销售/report.ktr|notepads/notepad/note"])
        self.assertEqual(self.fields("node setting", "search", "单"), ["读取订单|name"])
        for text in ("a < 1", "STRASSE", "销售/rep", "TableInput"):
            self.assertEqual(self.lines("search", "-l", text), ["/销售/report.ktr"])
        for text in ("orders from", "销售汇总", "Arial", "notepad", "i_", "id%"):
            self.samovar("search", text, says="Nothing matches")
        self.assertEqual(self.lines("search", "-l", "orders", "/销售"), ["/销售/report.ktr"])
        self.samovar("search", "<", exits=1, says="a letter or a digit")

    def test_a_secret_is_neither_matched_nor_shown(self):
        self.assertEqual(self.lines("search", "hush"), ["/my.properties:1: host=hushhost"])
        self.assertNotIn("hushword", self.samovar("search", "password", says="db.password=${").stdout)

    def test_only_the_revision_that_is_asked_for(self):
        self.put({"/销售/report.ktr": transformation("report")})
        self.assertEqual(self.lines("search", "订单"), [])
        self.assertEqual(self.lines("search", "-l", "订单", "/@1"), ["/销售/report.ktr"])
        self.samovar("tag", "set", "prod", "/@1")
        self.assertEqual(self.lines("search", "-l", "订单", "/销售@prod"), ["/销售/report.ktr"])
        self.assertEqual(self.fields("node", "uses", "--table", "orders", "--revision", "prod"), ["读取订单"])

    def test_plain_files_as_people_save_them(self):
        text = "-- 客户\r\nselect * from clients\r\n"
        self.put({f"/sql/{encoding}.sql": text.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "gbk")})
        self.put({"/sql/binary": b"\0clients", "/sql/words": " ".join(f"w{n}" for n in range(200_000)) + " 末尾"})
        self.assertEqual(self.fields("line text", "search", "clients"), ["2|select * from clients"] * 4)
        self.assertEqual(self.fields("text", "search", "客户"), ["-- 客户"] * 3)
        self.assertRegex(self.fields("text", "search", "末尾")[0], "^….{50,70} 末尾$")
        self.assertEqual(len(self.fields("path", "uses", "--table", "clients")), 4)
        self.server("verify")

    def test_pages(self):
        files = {f"/many/{number:04}.txt": f"needle {number}" for number in range(1100)}
        self.put(files)
        self.assertEqual(self.lines("search", "-l", "needle", "-n", "5000"), list(files))
        self.assertEqual(len(self.samovar("search", "needle", says="Stopped after 200").stdout.splitlines()), 200)


SQL = [
    ("select * from a, s.b x left join \"C d\" on 1 = 1, `e` where f in (select 1 from [dbo].[g])", "C d,a,dbo.g,e,s.b", ""),
    ("select extract(year from d), 'from x' from /* from y */ a -- from z\nwhere p is distinct from q", "a", ""),
    ("with r as (select 1 from a), t (n) as (select 2 from r) insert into b (n) select * from t, f(1)", "a", "b"),
    ("select * from (select 1 from a) x, (b join c using (id)) order by m, n for update", "a,b,c", ""),
    ("update ${S}.a set n = 1, m = 2 from b; delete from c using d; truncate table e, f", "b,d", "${S}.a,c,e,f"),
    ("merge into a using b on (1 = 1) when matched then update set n = 1, m = 2", "b", "a"),
    ("insert into a values (1) on duplicate key update n = 2; select 1 from dual", "", "a"),
    ("drop table if exists a, b; create table if not exists 订单 (n int references c on delete cascade)", "", "a,b,订单"),
    ("create or replace view a as select n into b from c; copy d from stdin; copy e to stdout", "c,e", "a,b,d"),
]


class UsesTest(Served):
    def setUp(self):
        super().setUp()
        self.put({
            "/shop/dwh.kdb": connection("hush"),
            "/other/dwh.kdb": connection("hush"),
            "/other/load.ktr": transformation("load", query("read", "select * from archive.orders")),
            "/shop/load.ktr": transformation("load", table_output("orders", "sales")),
            "/shop/sum.ktr": transformation("sum", query("read", "select * from ORDERS where d = '${DAY}'"),
                                            text_output("${OUT}/sums")),
            "/shop/send.ktr": transformation("send", {"name": "csv", "type": "CsvInput", "filename": "/data/sums.csv"},
                                             table_output("orders", "sales"), {**table_output('a"b'), "name": "also"}),
            "/shop/night.kjb": job("night", assign("DAY", "1"), call("near", filename=f"{HERE}/load.ktr"),
                                   {"name": "set", "type": "SET_VARIABLES", "filename": f"{HERE}/../my.properties"}),
            "/other/night.kjb": job("night", call("own", filename=f"{HERE}/load.ktr"), call("any", filename="${DIR}/load"),
                                    call("far", specification_method="rep_name", transname="LOAD", directory="/shop")),
            "/my.properties": "# select one from orders\nfile=%%DAY%%.txt\n",
        })

    def uses(self, *words):
        return self.fields("path node role", "uses", *words)

    def test_callers(self):
        self.assertEqual(self.fields("path node", "uses", "/shop/load.ktr"),
                         ["/other/night.kjb|any", "/other/night.kjb|far", "/shop/night.kjb|near"])
        self.samovar("uses", "/shop/none.ktr", exits=1, says="does not exist")
        self.samovar("uses", "/shop", exits=1, says="is a directory")
        self.samovar("uses", "/shop/load.ktr", "--table", "x", exits=2, says="exactly one")

    def test_connections(self):
        self.assertEqual(self.uses("/other/dwh.kdb"), ["/other/load.ktr|read|connection"])
        self.assertEqual(len(self.uses("--connection", "DWH")), 5)

    def test_tables_files_and_variables(self):
        self.assertEqual(self.uses("--table", "sales.orders"), [
            "/shop/load.ktr|store|table written", "/shop/send.ktr|store|table written", "/shop/sum.ktr|read|table read"])
        self.assertEqual(len(self.uses("--table", "orders")), 4)
        self.assertEqual(self.uses("--file", "sums.csv"), ["/shop/send.ktr|csv|file read", "/shop/sum.ktr|write|file written"])
        self.assertEqual(self.uses("--file", "/elsewhere/sums.csv"), ["/shop/sum.ktr|write|file written"])
        self.assertEqual(self.uses("/my.properties"), ["/shop/night.kjb|set|file read"])
        self.assertEqual(self.uses("--variable", "DAY"),
                         ["/my.properties||variable", "/shop/night.kjb|set DAY|variable set", "/shop/sum.ktr|read|variable"])
        self.assertEqual(self.uses("--variable", "day"), [])

    def test_downstream_ends_though_it_has_a_ring(self):
        self.assertEqual(self.fields("depth path thing", "uses", "/shop/night.kjb", "--downstream"), [
            "1|/shop/night.kjb|/shop/load.ktr", "2|/shop/load.ktr|sales.orders", "3|/shop/sum.ktr|sales.orders",
            "4|/shop/sum.ktr|${OUT}/sums.csv", "5|/shop/send.ktr|${OUT}/sums.csv", '6|/shop/send.ktr|a"b',
            "6|/shop/send.ktr|sales.orders"])
        self.samovar("uses", "--table", "sales.orders", "-d", "--dot", says=[
            '"cylinder sales.orders" -> "box /shop/sum.ktr" [label="read"]', '"box /shop/send.ktr" -> "cylinder a\\"b"'])

    def test_tables_inside_sql(self):
        self.put({f"/sql/{number}.ktr": transformation("t", query("q", sql)) for number, (sql, _, _) in enumerate(SQL)})
        rows = self.sql("select path, role, target from samovar_references")
        for number, (sql, *expected) in enumerate(SQL):
            found = [sorted(row.split("\t")[2] for row in rows if row.startswith(f"/sql/{number}.ktr\ttable {role}"))
                     for role in ("read", "written")]
            self.assertEqual([",".join(names) for names in found], expected, sql)
