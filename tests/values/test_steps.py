"""The steps that make, select and calculate values, run through pan."""
import hashlib
import unittest
import zlib

from documents import text_output, transformation
from workspace import Workspace

TIME = "yyyy-MM-dd HH:mm"


def grid(types, *rows):
    """The fields are a, b and c. Dates are given to the minute."""
    fields = [{"name": name, "type": kind, "format": TIME if kind == "Date" else ""} for name, kind in zip("abc", types)]
    return {"name": "rows", "type": "DataGrid", "fields": {"field": fields},
            "data": {"line": [{"item": list(row)} for row in rows]}}


def generate(limit, **settings):
    return {"name": "generate", "type": "RowGenerator", "limit": limit, **settings}


def sequence(name, start, increment, maximum, **settings):
    return {"name": name, "type": "Sequence", "valuename": name, "use_counter": "Y", "start_at": start,
            "increment_by": increment, "max_value": maximum, **settings}


def calculator(function, kind, count, **settings):
    operands = {f"field_{name}": name for name in "abc"[:count]}
    return {"name": "calculate", "type": "Calculator", **settings, "calculation": {
        "field_name": "result", "calc_type": function, **operands, "value_type": kind,
        "conversion_mask": TIME if kind == "Date" else ""}}


class Steps(Workspace):
    def lines(self, *steps, **checks):
        self.write({"main.ktr": transformation("main", *steps, {**text_output("out"), "header": "N"})})
        self.pan("-file=main.ktr", **checks)
        return self.read("out.csv").splitlines() if "exits" not in checks else None

    def calculate(self, function, kind, types, *operands, **checks):
        keep = {"name": "keep", "type": "SelectValues", "fields": {"field": {"name": "result"}}}
        lines = self.lines(grid(types.split(), operands), calculator(function, kind, len(operands)), keep, **checks)
        return lines and lines[0]

    def check(self, *cases, **checks):
        for *call, expected in cases:
            with self.subTest(call):
                self.assertEqual(self.calculate(*call, **checks), expected)

    def test_arithmetic(self):
        self.check(
            ("PERCENT_2", "Number", "Number Number", 200, 12.5, "175.0"),
            ("PERCENT_3", "Integer", "Integer Integer", 150, 5, "157"),
            ("COMBINATION_2", "Integer", "Integer Integer", 3, 4, "5"),
            ("SQUARE_ROOT", "BigNumber", "BigNumber", 6.25, "2.5"),
            ("MULTIPLY", "Integer", "Integer Number", 100, 0.25, "25"),
            ("DIVIDE", "Integer", "Integer Number", 7, 2, "3"),
            ("ADD", "Integer", "Integer Number", 2**60 + 1, 1, str(2**60 + 2)),
            ("ADD", "String", "String Integer", "no. ", 7, "no. 7"),
            ("ADD3", "Boolean", "Boolean Boolean Boolean", "N", "N", "Y", "Y"),
            ("MULTIPLY", "String", "Integer String", 3, "ab", "ababab"),
            ("SUBTRACT", "Integer", "Date Date", "2024-01-01 00:01", "2024-01-01 00:00", "60000"),
            ("ROUND_2", "Number", "Number Integer", 2.675, 2, "2.68"),
            ("ROUND_2", "Integer", "Integer Integer", -1250, -2, "-1200"),
            ("ROUND_CUSTOM_1", "Number", "Number Integer", 2.1, 0, "3.0"),
            ("ROUND_1", "BigNumber", "BigNumber", "12345678901234567890.5", "12345678901234567891.0"),
            ("NVL", "None", "Integer String", 1, "no number", "1"),
            ("NVL", "None", "Integer String", "", "2", "2"),
            ("COPY_FIELD", "Number", "Integer", 3, "3.0"))

    def test_dates(self):
        self.check(
            ("WEEK_OF_YEAR_ISO8601", "None", "Date", "2021-01-03 00:00", "53"),
            ("YEAR_OF_DATE_ISO8601", "None", "Date", "2024-12-30 00:00", "2025"),
            ("QUARTER_OF_DATE", "None", "Date", "2024-10-01 00:00", "4"),
            ("HOUR_OF_DAY", "None", "Date", "1969-07-20 23:17", "23"),
            ("MINUTE_OF_HOUR", "None", "Date", "1969-07-20 23:17", "17"),
            ("ADD_MONTHS", "Date", "Date Integer", "2024-01-31 10:00", -14, "2022-11-30 10:00"),
            ("ADD_DAYS", "Date", "Date Integer", "", 1, ""),
            ("ADD_DAYS", "Date", "Date Integer", "2024-03-30 12:00", 1, "2024-03-31 12:00"),
            ("ADD_HOURS", "Date", "Date Integer", "2024-03-30 12:00", 24, "2024-03-31 13:00"),
            ("ADD_TIME_TO_DATE", "Date", "Date String String", "2024-01-01 00:00", "9.30", "H.mm", "2024-01-01 09:30"),
            ("ADD_TIME_TO_DATE", "Date", "Date String", "2024-01-01 00:00", "", "2024-01-01 00:00"),
            ("DATE_DIFF_HR", "None", "Date Date", "2024-03-31 12:00", "2024-03-30 12:00", "24"),
            ("DATE_WORKING_DIFF", "None", "Date Date", "2024-01-15 00:00", "2024-01-05 00:00", "7"),
            ("DATE_WORKING_DIFF", "None", "Date Date", "1969-12-27 00:00", "1970-01-02 00:00", "-5"),
            TZ="Europe/Berlin")

    def test_text(self):
        self.check(
            ("LOWER_CASE", "None", "String", "ΟΔΟΣ", "οδος"),
            ("STRING_LEN", "None", "Integer", -42, "3"),
            ("USE_CDATA", "None", "String", "a]]>b", "<![CDATA[a]]]]><![CDATA[>b]]>"),
            ("ESCAPE_SQL", "None", "String", "o'clock", "o''clock"),
            ("UNESCAPE_HTML", "None", "String", "&eacute;&#x41;&#55357;&#56832; & co", "éA😀 & co"),
            ("BYTE_TO_HEX_ENCODE", "None", "String", "Aé", "41E9"),
            ("HEX_TO_BYTE_DECODE", "None", "String", "41e9", "Aé"),
            ("CHAR_TO_HEX_ENCODE", "None", "String", "A€", "004120AC"),
            ("SOUNDEX", "None", "String", "Müller", "M460"),
            ("NEEDLEMAN_WUNSH", "None", "String String", "Martha", "mARHTA", "-2"),
            ("SUBSTITUTE_VARIABLE", "None", "String", "in ${Internal.Transformation.Name}", "in main"),
            ("CHECK_XML_WELL_FORMED", "None", "String", "<a><b></a>", "N"))

    def test_files(self):
        content = ("<!DOCTYPE a><a>" + "é" * 100_000 + "</a>").encode()
        self.write({"a.xml": content, "marked": "\ufeffa".encode(), "wide": "a".encode("utf-16"), "old": b"\xe9t\xe9"})
        self.check(
            ("CRC32", "None", "String", "a.xml", str(zlib.crc32(content))),
            ("ADLER32", "None", "String", "a.xml", str(zlib.adler32(content))),
            ("MD5", "None", "String", "a.xml", hashlib.md5(content).hexdigest()),
            ("SHA1", "None", "String", "a.xml", hashlib.sha1(content).hexdigest()),
            ("SHA1", "None", "String", "missing", ""),
            ("LOAD_FILE_CONTENT_BINARY", "String", "String", "a.xml", content.decode()),
            ("CHECK_XML_FILE_WELL_FORMED", "None", "String", "a.xml", "Y"),
            ("CHECK_XML_FILE_WELL_FORMED", "None", "String", "old", "N"),
            ("GET_FILE_ENCODING", "None", "String", "a.xml", "UTF-8"),
            ("GET_FILE_ENCODING", "None", "String", "marked", "UTF-8"),
            ("GET_FILE_ENCODING", "None", "String", "wide", "UTF-16LE"),
            ("GET_FILE_ENCODING", "None", "String", "old", "ISO-8859-1"))
        self.lines(grid(["String"], ["missing"]), calculator("MD5", "None", 1, failIfNoFile="Y"), exits=1, says="missing")

    def test_a_failed_calculation_names_its_field_and_values(self):
        for *call, said in [
                ("ABS", "Integer", "Integer", -2**63, "out of range"),
                ("REMAINDER", "Integer", "Integer Integer", 1, 0, "division by zero (A is '1', B is '0')"),
                ("ADD_DAYS", "Date", "Date Integer", "2024-01-01 00:00", 2**62, "out of range"),
                ("MULTIPLY", "String", "String Integer", "ab", 2**40, "64 MiB"),
                ("HEX_TO_CHAR_DECODE", "None", "String", "D800", "not UTF-16"),
                ("DIVIDE", "None", "String Integer", "a", 1, "takes numbers"),
                ("DIVIDE", "None", "Integer", 1, "needs a field B")]:
            with self.subTest(call):
                self.calculate(*call, exits=1, says=["'result'", said])

    def test_a_sequence_starts_over_and_never_wraps_round(self):
        self.assertEqual(self.lines(generate(4), sequence("up", 1, 2, 5), sequence("down", 0, -1, -1)),
                         ["1;0", "3;-1", "5;0", "1;-1"])
        self.lines(generate(3), sequence("n", 2**63 - 2, 1, 0), exits=1, says="range of an Integer")
        self.lines(generate(1), sequence("a", 1, 1, 9, counter_name="c"), sequence("b", 2, 1, 9, counter_name="c"),
                   exits=3, says="counter 'c'")

    def test_a_safe_stop_ends_an_endless_generator_and_keeps_its_rows(self):
        endless = generate("", never_ending="Y", interval_in_ms=1, row_time_field="now", last_time_field="before")
        stop = {"name": "stop", "type": "Abort", "row_threshold": 2, "abort_option": "SAFE_STOP"}
        rows = [line.split(";") for line in self.lines(endless, stop, says="Row nr 3 causing abort")]
        self.assertGreaterEqual(len(rows), 3)
        self.assertEqual([before for _, before in rows], ["", *(now for now, _ in rows[:-1])])


if __name__ == "__main__":
    unittest.main()
