"""XBase input, on tables made by hand."""
import struct
import unittest

from flows import read, step, write
from spreadsheets import Spreadsheets

COLUMNS = [("NAME", "C", 4), ("PRICE", "N", 6), ("DAY", "D", 8), ("NOTE", "M", 10)]
RECORDS = [b" Ana  12.5020240229         1", b"*Gone" + b" " * 24, b" Bo  ******00000000" + b" " * 10]
MEMOS = {"dbt": bytes(512) + b"a memo\x1a\x1a",
         "DBT": bytes(512) + b"\xff\xff\x08\x00" + struct.pack("<I", 14) + b"a memo, old",
         "fpt": struct.pack(">IHH504xII", 2, 0, 512, 1, 6) + b"a memo, old"}


def table(columns, records):
    header = struct.pack("<4BIHH20x", 3, 124, 1, 1, len(records), 33 + 32 * len(columns), len(records[0]))
    return header + b"".join(struct.pack("<11sc4xB15x", name.encode(), code.encode(), length)
                             for name, code, length in columns) + b"\r" + b"".join(records)


def xbase(**settings):
    return step("table", "XBaseInput", file_dbf="data.dbf", **settings)


class XBaseInput(Spreadsheets):
    def values(self):
        return [[value.strip() for value in row] for row in self.rows()]

    def test_memos_of_each_dialect(self):
        self.draw([xbase(), write()])
        self.write({"data.dbf": table(COLUMNS, RECORDS)})
        self.run_flow(says="its memos are null")
        for extension, memos in MEMOS.items():
            self.write({f"data.{extension}": memos})
            self.run_flow()
            self.assertEqual(self.values(), [["Ana", "12.5", "2024/02/29 00:00:00.000", "a memo"], ["Bo", "", "", ""]])
            (self.folder / f"data.{extension}").unlink()

    def test_binary_columns_of_foxpro(self):
        self.write({"data.dbf": table([("I", "I", 4), ("Y", "Y", 8), ("B", "B", 8), ("T", "T", 8)],
                                      [b" " + struct.pack("<iqdII", -7, 12500, 0.5, 2440589, 3_600_250)])})
        self.draw([xbase(), write()])
        self.assert_gives([["-7.0", "1.25", "0.5", "1970/01/02 01:00:00.250"]])

    def test_files_named_by_a_field_must_agree(self):
        self.write({"data.dbf": table(COLUMNS[:1], [b" Ana "]), "more.dbf": table(COLUMNS[:1], [b" Bo  ", b" Cy  "]),
                    "other.dbf": table(COLUMNS, RECORDS), "names.csv": "data.dbf\nmore.dbf\nother.dbf\n"})
        names = read("names", {"file": "String"})
        fed = {"accept_filenames": "Y", "accept_field": "file", "add_rownr": "Y", "field_rownr": "n"}
        self.draw([names, xbase(limit=2, **fed), write()])
        self.run_flow()
        self.assertEqual(self.values(), [["Ana", "1"], ["Bo", "2"]])
        self.draw([names, xbase(**fed), write()])
        self.assert_fails("other.dbf: its columns are not those of data.dbf")

    def test_bad_values_are_named(self):
        self.draw([xbase(charset_name="UTF-8"), write()])
        for content, cause in [(table(COLUMNS[1:2], [b"   1x.5"]), "record 1, field 'PRICE': '1x.5' is not a number"),
                               (table(COLUMNS[2:3], [b" 20230229"]), "'20230229' is not a date"),
                               (table(COLUMNS[:1], [b" K\xf6ln"]), r"'K\xF6ln' is not text in UTF-8"),
                               (table(COLUMNS, RECORDS)[:-5], "ends after 2 of its 3 records")]:
            self.write({"data.dbf": content})
            self.run_flow(exits=1, says=cause)

    def test_damaged_files(self):
        self.write({"data.fpt": MEMOS["fpt"]})
        self.draw([xbase(), write()])
        self.assert_survives_damage("data.dbf", table(COLUMNS, RECORDS))


if __name__ == "__main__":
    unittest.main()
