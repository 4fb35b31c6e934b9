"""Delimited files in and out, against Python's csv module."""
import csv
import gzip
import os
import random
import threading
import unittest
import zipfile

from flows import Flows, as_csv, read, step, write

FIELDS = {"id": "Integer", "name": "String", "note": "String"}


def awkward_rows(seed, count):
    rng = random.Random(seed)
    pieces = ["a", "é", "東", " ", ",", ";", "|", '"', '""', "\n", "\r\n", "\r", "x" * 70]
    return [(row, *("".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in "12")) for row in range(count)]


class Reading(Flows):
    def given(self, content, **settings):
        self.write({"in.csv": content})
        self.draw([read("in", FIELDS, **settings), write()])

    def test_any_values_survive_reading_and_writing(self):
        rows = awkward_rows(1, 12_000)
        for line_end, quoting in [("\r\n", csv.QUOTE_MINIMAL), ("\n", csv.QUOTE_ALL), ("\r", csv.QUOTE_NONNUMERIC)]:
            self.given(as_csv(rows, lineterminator=line_end, quoting=quoting))
            self.assert_gives(rows)

    def test_separators_and_enclosures_of_several_characters(self):
        self.given("1||<>a||b<>||c|\n2||<>x<><>y<>||\n", separator="||", enclosure="<>")
        self.assert_gives([(1, "a||b", "c|"), (2, "x<>y", None)])

    def test_line_breaks_in_bare_values(self):
        self.given("1,two\nlines,end\n\n2,b,c\n", newline_possible="Y")
        self.assert_gives([(1, "two\nlines", "end"), (2, "b", "c")])

    def test_a_line_of_spaces_is_empty_and_one_of_separators_is_a_row(self):
        self.given("1,a,b\n   \n,,\n2,c,d\n ")
        self.assert_gives([(1, "a", "b"), (None, None, None), (2, "c", "d")])

    def test_a_byte_order_mark_names_the_encoding(self):
        rows = awkward_rows(2, 6000)
        self.given(as_csv(rows).encode("utf-16"), encoding="windows-1252")
        self.assert_gives(rows)

    def test_the_default_encoding_can_be_set(self):
        self.given("1,北京,x\n".encode("gbk"))
        self.write({".kettle/kettle.properties": "SAMOVAR_DEFAULT_ENCODING=GBK\n"})
        self.run_flow()
        self.assertEqual((self.folder / "out.csv").read_bytes(), "1,北京,x\n".encode("gbk"))

    def test_errors_name_the_line_after_values_that_span_lines(self):
        good = '1,"two\nlines",x\r\n\n' * 30_000
        self.given(good + "oops,a,b\n")
        self.assert_fails("field 'id'", "'oops'", "in.csv:90001")
        self.given(good + '2,"never closed\n3,a,b\n')
        self.assert_fails("in.csv:90001: a value opens with")
        self.given(good.encode() + b"4,caf\xe9,b\n")
        self.assert_fails("in.csv:90001", "not UTF-8")
        self.given(good.encode() + b"4,\x81\x20,b\n", encoding="GBK")
        self.assert_fails("in.csv:90001", "not GBK")

    def test_a_title_above_the_header_is_refused(self):
        for title in ["Sales of March", "Sales of March,,"]:
            self.given(f"{title}\nid,name,note\n1,a,b\n", header="Y")
            self.assert_fails("in.csv:")

    def test_the_header_matches_in_any_case(self):
        self.given("sep=,\nNote, Name ,ID\nc,b,1\n", header="Y")
        self.assert_gives([(1, "b", "c")])

    def test_the_limit_on_a_row(self):
        self.given(b'1,a,"' + b"x" * ((64 << 20) - 7) + b'"\n')
        self.run_flow()
        self.assertEqual((self.folder / "out.csv").stat().st_size, (64 << 20) - 2)
        self.given(b'1,a,"' + b"x" * (65 << 20) + b'"\n')
        self.run_flow(exits=1, says="in.csv:1: the row is longer than the limit of 64 MB")

    def test_rows_from_a_pipe_move_on_before_it_ends(self):
        os.mkfifo(self.folder / "in.csv")
        self.draw([read("in", FIELDS), step("say", "WriteToLog", loglevel="log_level_basic", displayHeader="Y")])
        pan = self.start("pan", "-file=main.ktr")
        watchdog = threading.Timer(60, pan.kill)
        watchdog.start()
        with open(self.folder / "in.csv", "w", encoding="utf-8") as pipe:
            print("1,early bird,x", file=pipe, flush=True)
            self.assertTrue(any("early bird" in line for line in pan.stdout))
        watchdog.cancel()
        self.assertEqual(pan.wait(), 0)

    def test_file_names_from_a_field(self):
        self.write({"names.csv": "a.csv\nb.csv\n", "a.csv": "1,x,y\n2,x,y\n", "b.csv": "3,x,y\n"})
        files = read("in", {"id": "Integer"}, filename_field="file", include_filename="Y", rownum_field="row")
        self.draw([read("names", {"file": "String"}), files, write()])
        self.assert_gives([(1, "a.csv", 1), (2, "a.csv", 2), (3, "b.csv", 1)])


class Writing(Flows):
    def given(self, *outputs, content="1,a,b\n"):
        self.write({"in.csv": content})
        self.draw([read("in", FIELDS), *outputs])

    def test_a_failed_run_leaves_the_last_good_file(self):
        self.write({"out.csv": "good\n"})
        self.given(write(), content="1,a,b\n" * 100_000 + "bad,a,b\n")
        self.assert_fails("'bad'")
        self.assertEqual(self.read("out.csv"), "good\n")
        self.assertEqual(sorted(self.files("")), ["in.csv", "main.ktr", "out.csv"])

    def test_a_replaced_file_keeps_its_mode_and_its_links(self):
        self.write({"real.csv": "old\n"})
        (self.folder / "real.csv").chmod(0o640)
        (self.folder / "out.csv").symlink_to("real.csv")
        self.given(write())
        self.run_flow()
        self.assertEqual(self.read("real.csv"), "1,a,b\n")
        self.assertEqual((self.folder / "real.csv").stat().st_mode & 0o777, 0o640)

    def test_a_full_disk_fails_the_run(self):
        self.given(write(file={"name": "/dev/full", "extention": ""}))
        self.assert_fails("cannot write /dev/full")

    def test_json_for_a_servlet_goes_to_standard_output(self):
        self.draw([step("now", "SystemInfo", fields={"field": {"name": "built", "type": "kettle build date"}}),
                   step("json", "JsonOutput", operation_type="writetofile", jsonBloc="data", nrRowsInBloc=1,
                        file={"servlet_output": "Y"}, fields={"field": {"name": "built"}})])
        self.run_flow(says='{"data":[{"built":"2018')

    def test_servlet_output_goes_to_standard_output(self):
        self.given(write(header="Y", file={"servlet_output": "Y", "append": "Y"}))
        self.assertEqual(self.pan("-file=main.ktr", "-level=Error").stdout, "id,name,note\n1,a,b\n")
        self.assertNotIn("out.csv", self.files(""))

    def test_two_steps_cannot_replace_one_file(self):
        self.given(write(), write("again", file={"name": "out"}))
        self.assert_fails("out.csv is also written by the step 'out.0'")

    def test_compressed_files(self):
        self.given(write(compression="GZip"), write("packed", compression="Zip"))
        self.run_flow()
        self.assertEqual(gzip.decompress((self.folder / "out.csv.gz").read_bytes()), b"1,a,b\n")
        with zipfile.ZipFile(self.folder / "packed.zip") as archive:
            self.assertEqual(archive.read("packed.csv"), b"1,a,b\n")

    def test_a_field_may_name_more_files_than_can_be_open(self):
        self.given(write(fileNameInField="Y", fileNameField="name", header="Y"),
                   content="".join(f"{row},part/{row % 1500},x\n" for row in range(6000)))
        self.run_flow(SAMOVAR_BATCH_ROWS="500")
        self.assertEqual(len(self.files("part")), 1500)
        self.assertEqual([row[0] for row in self.rows("part/7")], ["id", "7", "1507", "3007", "4507"])


class Commands(Flows):
    def given(self, content, command):
        self.write({"in.csv": content})
        self.draw([read("in", FIELDS), write(file={"name": command, "is_command": "Y"}, header="Y")])

    def test_the_command_reads_the_lines(self):
        self.given("1,a,b\n", "dd  of=fed;.csv status=none")
        self.run_flow(TMPDIR=str(self.folder))
        self.assertEqual(self.rows("fed;"), [["id", "name", "note"], ["1", "a", "b"]])
        self.assertEqual(list(self.folder.glob("*samovar*")), [])

    def test_a_command_that_fails_fails_the_run(self):
        self.given("1,a,b\n", "grep nothing")
        self.assert_fails("the command grep ended with status 1")

    def test_a_run_that_fails_starts_no_command(self):
        self.given("1,a,b\nx,c,d\n", "touch started")
        self.assert_fails("'x'")
        self.assertFalse((self.folder / "started").exists())


if __name__ == "__main__":
    unittest.main()
