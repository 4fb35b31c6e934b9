"""Excel input, on workbooks as programs save them and on damaged ones."""
import unittest

from flows import read, write
from spreadsheets import SAVED, Spreadsheets, excel_input, texts, unzipped, xlsx, zipped

FIELDS = {"id": "Number", "name": "String", "day": {"type": "Date", "format": "yyyy-MM-dd HH:mm:ss"}, "ok": "Boolean"}


class ExcelInput(Spreadsheets):
    def test_every_format_gives_the_same_rows_whatever_the_extension(self):
        for saved in sorted(SAVED.iterdir()):
            with self.subTest(saved.name):
                self.write({"book.xls": saved.read_bytes()})
                self.draw([excel_input("book.xls", FIELDS, "data", header="Y"), write()])
                self.assert_gives([["1.0", "Zoë   東京 😀", "2024-02-29 13:05:09", "Y"],
                                   ["2.25", "ab", "1999-12-31 00:00:00", "N"], ["", "two\nlines", "", ""]])
                self.assertEqual(self.cells("book.xls", 2, "Totals"), [["sum", "3.25"]])

    def test_an_error_cell_is_reported_and_fails_strict_types(self):
        for name in "saved.xls", "saved.xlsx", "saved.ods":
            self.draw([excel_input(SAVED / name, {"id": "Number"}, "Data", header="Y"), write()])
            self.run_flow(says="1 cells hold an error")
            self.draw([excel_input(SAVED / name, {"id": "Number"}, "Data", header="Y", strict_types="Y"), write()])
            self.run_flow(exits=1, says="row 4, field 'id': the cell holds #DIV/0!")

    def test_phonetic_guides_escapes_and_cells_without_references(self):
        self.write({"book.xlsx": xlsx(
            '<row><c t="s"><v>0</v></c><c t="d"><v>2024-02-29T06:00:00Z</v></c></row><row r="3"><c r="B3"><v>1</v></c></row>',
            "<si><r><t>a_x000D_</t></r><r><t>_x005F_x0041_ &amp;</t></r><rPh><t>guide</t></rPh></si>")})
        self.assertEqual(self.cells("book.xlsx", 2), [["a\r_x0041_ &", "2024/02/29 06:00:00.000"], ["", ""], ["", "1.0"]])

    def test_a_plain_number_in_a_date_field(self):
        self.write({"book.xlsx": xlsx("<row><c><v>45351</v></c><c><v>20240229</v></c></row>")})
        self.draw([excel_input("book.xlsx", {"serial": {"type": "Date", "format": "yyyy-MM-dd"},
                                             "digits": {"type": "Date", "format": "yyyyMMdd"}}), write()])
        self.assert_gives([["2024-02-29", "20240229"]])

    def test_the_first_cell_that_does_not_fit_is_named(self):
        self.write({"book.xlsx": xlsx(texts(["1", "2"], ["3", "many"], ["few", "4"]))})
        self.draw([excel_input("book.xlsx", {"a": "Integer", "b": "Integer"}), write()])
        self.assert_fails("book.xlsx, sheet 'Data', row 2, field 'b': 'many'")

    def test_a_title_above_the_header_is_noticed(self):
        self.write({"book.xlsx": xlsx(texts(["Report"], ["a", "b"], ["x", "y"]))})
        self.draw([excel_input("book.xlsx", {"a": "String", "b": "String"}, header="Y"), write()])
        self.assert_fails("row 2: the header is in this row")

    def test_the_limit_counts_rows_over_all_sheets(self):
        self.draw([excel_input(SAVED / "saved.ods", {"a": "String"}, header="Y", limit=2), write()])
        self.assert_gives([["1.0"], ["2.25"]])

    def test_files_named_by_a_field(self):
        self.write({"a.xlsx": xlsx(texts(["x"])), "b.xlsx": xlsx(texts(["y"])), "names.csv": "b.xlsx\na.xlsx\n"})
        self.draw([read("names", {"file": "String"}),
                   excel_input("", {"a": "String"}, accept_filenames="Y", accept_field="file"), write()])
        self.assert_gives([["y"], ["x"]])

    def test_what_is_refused(self):
        table = "<d><b><s><table><table-row {}><c {} value-type='string'><p>{}</p></c></table-row></table></s></b></d>"
        self.draw([excel_input("book", {"a": "String"}), write()])
        for content, cause in [
                (xlsx(texts(["&e;"]), prolog='<!DOCTYPE w [<!ENTITY e "text">]>'), "document type declaration"),
                (xlsx("<row>" + "<c>" * 300), "nested too deeply"),
                (xlsx('<row r="2"/><row r="1"/>'), "out of order"),
                (zipped({"notes.txt": ""}), "not a workbook"),
                ("", "not an xls, xlsx or ods workbook"),
                (zipped({"content.xml": table.format("number-rows-repeated='2000000000'", "", "x")}), "1048576 rows"),
                (zipped({"content.xml": table.format("", "number-columns-repeated='2000000000'", "x")}), "16384 columns"),
                (zipped({"content.xml": table.format("", "", "<s c='2000000000'/>")}), "more than 1 MiB")]:
            with self.subTest(cause):
                self.write({"book": content})
                self.run_flow(exits=1, says=cause)

    def test_damaged_files(self):
        for name, part in ("saved.xls", None), ("saved.xlsx", "xl/worksheets/sheet1.xml"), ("saved.ods", "content.xml"):
            self.draw([excel_input(name, FIELDS, header="Y"), write()])
            self.assert_survives_damage(name, (SAVED / name).read_bytes(), 20 if part else 100)
            if part:
                parts = unzipped(SAVED / name)
                self.assert_survives_damage(name, parts[part], 20, lambda data: zipped({**parts, part: bytes(data)}))


if __name__ == "__main__":
    unittest.main()
