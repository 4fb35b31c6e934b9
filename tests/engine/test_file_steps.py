"""The steps that move, recode, count and load files, and those for properties, cube and SQL files."""
import contextlib
import gzip
import os
import shutil
import sqlite3
import struct
import unittest

from flows import Flows, as_csv, read, step, write
from workspace import BIN

NAMES = read("in", {"source": "String", "target": "String"})


def cube_field(kind, name, mask="", stored_as=None):
    """A field's description, as Kettle writes it."""
    def text(value):
        return struct.pack(">i", len(value)) + value.encode()
    storage = struct.pack(">i?", 1, True) + stored_as if stored_as else struct.pack(">i", 0)
    return (struct.pack(">i", kind) + storage + text(name) + struct.pack(">ii", -1, -1) + text("origin") +
            struct.pack(">i", -1) + text(mask) + text(".") + text(",") + text("$") + struct.pack(">i?", 0, False) +
            text("en-US") + struct.pack(">?i???", True, 0, False, False, False) + text("en_US") + text("UTC") + b"\0")


class FileSteps(Flows):
    def test_moving(self):
        self.write({"a.txt": "A", "b.txt": "B", "taken.txt": "old", "in.csv": "a.txt,new/a.txt\nb.txt,taken.txt\n"})
        move = step("move", "ProcessFiles", operation_type="move", sourcefilenamefield="source",
                    targetfilenamefield="target", createparentfolder="Y")
        self.draw([NAMES, {**move, "simulate": "Y"}])
        self.run_flow()
        self.assertFalse((self.folder / "new").exists())
        self.draw([NAMES, move])
        self.run_flow()
        self.assertEqual([self.read(name) for name in ("new/a.txt", "b.txt", "taken.txt")], ["A", "B", "old"])
        self.assertFalse((self.folder / "a.txt").exists())
        self.write({"in.csv": "b.txt,b.txt\nb.txt,taken.txt\n"})
        self.draw([NAMES, {**move, "overwritetargetfile": "Y"}])
        self.run_flow()
        self.assertEqual(self.read("taken.txt"), "B")

    def recode(self, source, target):
        self.draw([NAMES, step("recode", "ChangeFileEncoding", filenamefield="source", targetfilenamefield="target",
                               sourceencoding=source, targetencoding=target, createparentfolder="Y")])

    def test_changing_the_encoding(self):
        text = "北京 a\r\n" * 100_000
        self.write({"a.txt": text.encode("utf-8-sig"), "in.csv": "a.txt,new/b.txt\na.txt,a.txt\n"})
        self.recode("UTF-8", "GBK")
        self.run_flow()
        for name in "a.txt", "new/b.txt":
            self.assertTrue((self.folder / name).read_bytes() == text.encode("gbk"))

    def test_what_does_not_fit_an_encoding_leaves_the_old_file(self):
        self.write({"b.txt": "old", "in.csv": "a.txt,b.txt\n"})
        self.recode("UTF-8", "ISO-8859-1")
        for content, fault in ("a\n北", "'北' cannot be written"), (b"a\n\xe5\x8c", "the bytes do not fit"):
            self.write({"a.txt": content})
            self.run_flow(exits=1, says=f"a.txt, line 2: {fault}")
            self.assertEqual(self.read("b.txt"), "old")

    def test_a_file_in_a_read_only_folder_is_not_emptied_to_recode_it(self):
        self.write({"kept/a.txt": "é", "in.csv": "kept/a.txt,kept/a.txt\n"})
        (self.folder / "kept").chmod(0o555)
        self.recode("UTF-8", "ISO-8859-1")
        # No folder is read-only to root, unless it gives up that right.
        prefix = [shutil.which("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self.call(*prefix, BIN / "pan", "-file=main.ktr", exits=1, says="its folder is read-only")
        self.assertEqual(self.read("kept/a.txt"), "é")

    def test_counting_separators_that_lie_across_pieces(self):
        self.write({"a.txt": "x\r\n" * 300_000 + "y\n", "b.txt": "", "in.csv": "a.txt,\nb.txt,\n"})
        self.draw([NAMES, step("count", "GetFilesRowsCount", filefield="Y", filename_Field="source", smartCount="Y",
                               rowseparator_format="CRLF", rows_count_fieldname="rows"), write()])
        self.assert_gives([["a.txt", "", 300_001], ["b.txt", "", 0]])

    def test_loading_text_that_does_not_fit(self):
        self.write({"a.txt": b"a\nS\xe3o"})
        self.draw([step("load", "LoadFileInput", file={"name": "a.txt"}, fields={"field": {"name": "text"}}), write()])
        self.run_flow(exits=1, says="a.txt, line 2: the bytes do not fit the encoding UTF-8")

    def test_properties_read_back(self):
        pairs = [["#a b=", " x\\"], ["😀", "one\r\ntwo"], ["empty", ""]]
        self.write({"in.csv": as_csv(pairs)})
        self.draw([NAMES, step("save", "PropertyOutput", keyfield="source", valuefield="target", comment="a\nb=c",
                               file={"name": "app.properties"})])
        self.run_flow()
        columns = [{"name": column, "column": column} for column in ("key", "value")]
        self.draw([step("load", "PropertyInput", file={"name": "app.properties"}, fields={"field": columns}), write()])
        self.assert_gives(pairs)

    def test_all_sections_of_an_ini_file(self):
        self.write({"a.ini": "top=1\r\n[a]\r\npath = c:\\temp\r\n[b]\r\nk: v\r\n[a]\r\nflag\r\n".encode("utf-16")})
        columns = [{"name": column, "column": column} for column in ("key", "value")]
        self.draw([step("load", "PropertyInput", file_type="ini", file={"name": "a.ini"}, fields={"field": columns},
                        rownum="Y", rownum_field="row", ini_section="Y", ini_section_field="section"),
                   write(file={"fast_dump": "Y"})])
        self.assert_gives([["top", 1, 1, "?"], ["path", "c:\\temp", 2, "a"], ["flag", "", 3, "a"], ["k", "v", 4, "b"]])

    def test_a_cube_file_with_a_lazy_field(self):
        day = cube_field(3, "day", "yyyy-MM-dd", stored_as=cube_field(2, "day", "dd/MM/yyyy"))
        content = struct.pack(">i", 2) + cube_field(5, "id", "000") + day + struct.pack(">?q?i", 0, 7, 0, 10)
        self.draw([step("load", "CubeInput", file={"name": "a.cube"}), write()])
        self.write({"a.cube": gzip.compress(content + b"29/02/2024\1\1")})
        self.assert_gives([["007", "2024-02-29"], ["", ""]])
        self.write({"a.cube": gzip.compress(content + b"29/02/2024\0\0")})
        self.assert_fails("a.cube, row 2: the file is cut short")
        self.write({"a.cube": gzip.compress(b"id;name\n")})
        self.run_flow(exits=3, says="a.cube is no cube file")

    def sql(self, kind, fields, rows):
        self.write({"in.csv": as_csv(rows)})
        self.draw([read("in", fields, newline_possible="Y"),
                   step("sql", "SQLFileOutput", connection="db", table="t", file={"name": "out.sql"})],
                  connection={"name": "DB", "type": kind})
        self.run_flow()
        return (self.folder / "out.sql").read_bytes().decode()

    def test_sql_text_stays_text(self):
        rows = [("'); DROP TABLE t; --\\", 1.5), ("one\r\ntwo", None)]
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            database.execute('CREATE TABLE t("a"") b", "order")')
            database.executescript(self.sql("SQLITE", {'a") b': "String", "order": "Number"}, rows))
            self.assertEqual(database.execute("SELECT * FROM t").fetchall(), rows)
        for kind, values in {"POSTGRESQL": r"E'\\''\n',decode('41','hex')", "MYSQL": r"'\\\'\n',X'41'"}.items():
            self.assertEqual(self.sql(kind, {"v": "String", "b": "Binary"}, [["\\'\n", "A"]]),
                             f"INSERT INTO t(v, b) VALUES ({values});")


if __name__ == "__main__":
    unittest.main()
