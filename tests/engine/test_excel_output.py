"""The two steps that write workbooks. What they write is read back, or looked at as XML."""
import random
import unittest

from flows import as_csv, read, step, write
from spreadsheets import SAVED, Spreadsheets, excel_input, texts, unzipped, xlsx

FORMATS = "xls", "xlsx"


def output(extension, file=None, **settings):
    return step("save", "ExcelOutput", file={"name": "book", "extention": extension, **(file or {})}, **settings)


def writer(extension, file=None, name="save", **settings):
    return step(name, "TypeExitExcelWriterStep",
                file={"name": "book", "extention": extension, "sheetname": "Data", **(file or {})}, **settings)


class ExcelOutput(Spreadsheets):
    def save(self, saver, rows, fields=None, **checks):
        self.write({"in.csv": as_csv(rows)})
        self.draw([read("in", fields or {f"c{column}": "String" for column in range(len(rows[0]))}), saver])
        self.run_flow(**checks)

    def test_any_text_comes_back_and_is_no_formula(self):
        chance = random.Random(1)
        rows = [[text, "x"] for text in ["=1+1", " pad ", "a\r\nb\t\x01\uffff", "_x0041_", "<&>", "é" * 32767]]
        rows += [["".join(chance.choices(chance.choice(["abé", "a東😀"]), k=chance.randrange(1, 3000))), "y"]
                 for _ in range(60)]
        for extension in FORMATS:
            for saver in output, writer:
                self.save(saver(extension, {"if_file_exists": "new"}), rows)
                self.assertEqual(self.cells(f"book.{extension}", 2), rows)
        self.assertNotIn(b"<f>", unzipped(self.folder / "book.xlsx")["xl/worksheets/sheet1.xml"])

    def test_what_excel_has_no_number_for_is_text(self):
        rows = [["9007199254740993", "0001/01/01 00:00:00.000"], ["7", "1900/01/05 10:00:00.123"]]
        for extension in FORMATS:
            self.save(output(extension), rows, {"id": "Integer", "day": "Date"})
            self.assertEqual(self.cells(f"book.{extension}", 2), [rows[0], ["7.0", rows[1][1]]])

    def test_formulas_are_written_where_declared(self):
        fields = {"field": {"name": "c0", "formula": "Y"}}
        self.save(writer("xlsx", fields=fields), [["=1<2"]])
        self.assertIn(b"<f>1&lt;2</f>", unzipped(self.folder / "book.xlsx")["xl/worksheets/sheet1.xml"])
        self.save(writer("xls", fields=fields), [["=1<2"]], exits=1, says="formulas only to xlsx")

    def test_recalculation_removes_stale_results(self):
        template = {"enabled": "Y", "filename": SAVED / "saved.xlsx"}
        self.save(writer("xlsx", template=template, startingCell="A2", forceFormulaRecalculation="Y"), [["9"]])
        self.assertEqual(self.cells("book.xlsx", 2, "Totals"), [["sum", ""]])
        self.assertEqual(self.cells("book.xlsx", 1, "Data")[:3], [["id"], ["9"], []])
        self.assertIn(b"SUM(Data!A2:A3)", unzipped(self.folder / "book.xlsx")["xl/worksheets/sheet2.xml"])

    def test_appending_keeps_the_workbook_and_its_epoch(self):
        for extension in FORMATS:
            name = f"book.{extension}"
            self.write({name: (SAVED / f"saved-1904.{extension}").read_bytes()})
            before = self.cells(name, 4, "Data")
            for _ in range(2):
                self.save(output(extension, {"sheetname": "Data", "autosizecolums": "Y"}, append="Y", header="Y"),
                          [["2020/05/06 07:08:09.000"]], {"day": "Date"})
            after = self.cells(name, 4, "Data")
            self.assertEqual([row for row in after if any(row)], before + [["2020/05/06 07:08:09.000", "", "", ""]] * 2)
            self.assertEqual(self.cells(name, 2, "Totals"), [["sum", "3.25"]])
        old, new = unzipped(SAVED / "saved-1904.xlsx"), unzipped(self.folder / "book.xlsx")
        self.assertEqual(old.keys(), new.keys())
        self.assertEqual(old["xl/worksheets/sheet2.xml"], new["xl/worksheets/sheet2.xml"])
        self.assertIn("SummaryInformation".encode("utf-16-le"), (self.folder / "book.xls").read_bytes())

    def test_a_sheet_is_copied_replaced_or_overwritten(self):
        for extension in FORMATS:
            name = f"book.{extension}"
            template = {"enabled": "Y", "filename": SAVED / f"saved.{extension}", "sheet_enabled": "Y",
                        "sheetname": "Totals", "hidden": "Y"}
            self.save(writer(extension, {"sheetname": "May"}, template=template, startingCell="B2"), [["new"]])
            self.assertEqual(self.cells(name, 2, "May"), [["sum", "3.25"], ["", "new"]])
            self.save(writer(extension, {"sheetname": "May"}), [["all"]])
            self.assertEqual(self.cells(name, 2, "May"), [["all", "3.25"], ["", "new"]])
            self.save(writer(extension, {"if_sheet_exists": "new"}), [["only"]])
            self.assertEqual(self.cells(name, 2), [["only", ""], ["sum", "3.25"], ["all", "3.25"], ["", "new"]])

    def test_rows_are_pushed_down_unless_something_refers_to_them(self):
        for extension in FORMATS:
            pushing = writer(extension, rowWritingMethod="push", startingCell="A2")
            self.save(writer(extension), [["top"], ["bottom"]])
            self.save(pushing, [["a"], ["b"]])
            self.assertEqual(self.cells(f"book.{extension}", 1), [["top"], ["a"], ["b"], ["bottom"]])
            self.write({f"book.{extension}": (SAVED / f"saved.{extension}").read_bytes()})
            self.save(pushing, [["a"]], exits=1, says="cannot be pushed down")

    def test_a_shared_formula_is_not_broken(self):
        self.write({"book.xlsx": xlsx('<row><c><f t="shared" ref="A1:A2" si="0">B1</f></c></row>')})
        self.save(writer("xlsx"), [["a"]], exits=1, says="cell A1 cannot be overwritten")

    def test_protection_and_the_rest_of_a_sheet(self):
        self.write({"book.xlsx": xlsx(texts(["old"]), after='<mergeCells><mergeCell ref="C1:D1"/></mergeCells>')})
        self.save(writer("xlsx", {"protect_sheet": "Y", "password": "password"}, appendLines="Y"), [["new"]])
        sheet = unzipped(self.folder / "book.xlsx")["xl/sheet.xml"].decode()
        self.assertRegex(sheet, '</sheetData><sheetProtection [^>]*password="83AF"/><mergeCells><mergeCell ref="C1:D1"/>')
        self.assertEqual(self.cells("book.xlsx", 1), [["old"], ["new"]])

    def test_past_a_limit_the_last_good_file_stays(self):
        self.write({"book.xls": "good", "book.xlsx": "good"})
        new = {"if_file_exists": "new"}
        for saver, rows, cause in [(output("xls"), [["a"]] * 65537, "at most 65536 rows"),
                                   (output("xls"), [["a"] * 257], "at most 256 columns"),
                                   (output("xlsx"), [["a" * 32768]], "row 1, field 'c0': a cell holds at most 32767"),
                                   (writer("xlsx", new, startingCell="A1048576"), [["a"]] * 2, "at most 1048576 rows"),
                                   (output("xls", {"sheetname": "a/b"}), [["a"]], "which Excel refuses"),
                                   (output("xls", append="Y"), [["a"]], "not an xls, xlsx or ods workbook")]:
            with self.subTest(cause):
                self.save(saver, rows, exits=1, says=cause)
                self.assertEqual([self.read("book.xls"), self.read("book.xlsx")], ["good"] * 2)
                self.assertEqual(list(self.folder.glob(".samovar*")), [])

    def test_a_large_xls_file_and_splitting(self):
        rows = [[f"{row:0300}"] for row in range(30000)]
        self.save(output("xls", {"splitevery": 29999}, header="Y"), rows)
        self.assertEqual(self.cells("book_1.xls", 1), [["c0"], rows[-1]])
        self.draw([excel_input("book_0.xls", {"a": "String"}, header="Y"), write()])
        self.run_flow()
        self.assertTrue(self.rows() == rows[:-1])

    def test_two_steps_cannot_write_one_file_at_once(self):
        self.draw([read("in", {"a": "String"}), writer("xlsx"), writer("xlsx", {"sheetname": "More"}, "again")])
        self.write({"in.csv": "a\n" * 100})
        self.run_flow(exits=1, says="is being written by the step 'save'", SAMOVAR_BATCH_ROWS="1")

    def test_damaged_templates(self):
        self.save(writer("xls", {"if_file_exists": "new"}, template={"enabled": "Y", "filename": "model.xls"}), [["a"]],
                  exits=1, says="model.xls")
        self.assert_survives_damage("model.xls", (SAVED / "saved.xls").read_bytes())


if __name__ == "__main__":
    unittest.main()
