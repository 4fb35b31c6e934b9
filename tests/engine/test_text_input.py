"""Text file input's choice of lines and files, and the archives that any step can read from."""
import gzip
import io
import unittest
import zipfile

from flows import Flows, as_csv, read, step, write
from test_text_files import FIELDS, awkward_rows


def zipped(members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


class TextInput(Flows):
    def given(self, content, file=None, fields=None, **settings):
        self.write({"in.txt": content})
        declared = fields or [{"name": name, "type": kind} for name, kind in FIELDS.items()]
        self.draw([step("in", "TextFileInput", **{"separator": ",", "enclosure": '"', **settings},
                        file={"name": "in.txt", **(file or {})}, fields={"field": declared}), write()])

    def test_any_values_come_through_with_a_footer(self):
        rows = [(number, f"a{name}", f"b{note}") for number, name, note in awkward_rows(3, 5000)]
        self.given(as_csv(rows) + "total\nend\n\n", footer="Y", nr_footerlines=2)
        self.assert_gives(rows)

    def test_escapes(self):
        self.given('1,a\\,b,"c\\"d\\\\"\n2,C:\\dir,"e""f"\n', escapechar="\\")
        self.assert_gives([(1, "a,b", 'c"d\\'), (2, "C:\\dir", 'e"f')])

    def test_a_stray_enclosure_does_not_swallow_rows(self):
        self.given('1,a,b\n2,"open,b\n3,"c",d\n')
        self.assert_fails("in.txt:2: a value opens with")

    def test_pages(self):
        self.given("REPORT\nhead\n1,a,b\n2,c,d\npage 1\nhead\n3,e,f\npage 2\n", layout_paged="Y", nr_lines_per_page=2,
                   nr_lines_doc_header=1, header="Y", footer="Y")
        self.assert_gives([(1, "a", "b"), (2, "c", "d"), (3, "e", "f")])

    def test_repeats_and_defaults_reach_across_batches(self):
        fields = [{"name": "group", "type": "String", "repeat": "Y"}, {"name": "count", "type": "Integer", "ifnull": "0"}]
        self.given("".join(f"{'' if row % 50 else row},{row % 3 or ''}\n" for row in range(300)), fields=fields)
        self.assert_gives([(row // 50 * 50, row % 3) for row in range(300)])

    def test_positions_in_bytes(self):
        fields = [{"name": "city", "position": 0, "length": 4}, {"name": "code", "position": 4, "length": 2}]
        self.given("北京01\n".encode("gbk"), {"type": "Fixed"}, fields, encoding="GBK", length="Bytes")
        self.assert_gives([("北京  ", "01")])
        self.given("a北京1\n".encode("gbk"), {"type": "Fixed"}, fields, encoding="GBK", length="Bytes")
        self.assert_fails("field 'city", "in.txt:1")

    def test_an_undeclared_title_is_refused(self):
        self.given("Sales,,\nid,name,note\n1,a,b\n", header="Y")
        self.assert_fails("in.txt:2: the header is on this line")

    def test_damaged_archives_fail(self):
        text = as_csv(awkward_rows(4, 3000)).encode()
        self.given(gzip.compress(text)[:-9], {"compression": "GZip"})
        self.assert_fails("in.txt cannot be read as gzip")
        self.given(zipped({"a.csv": text})[:-30], {"compression": "Zip"})
        self.assert_fails("in.txt is not a zip file")

    def test_an_archive_that_expands_without_measure_is_refused(self):
        self.given(gzip.compress(b"\n" * (1 << 20)) * 300, {"compression": "GZip"})
        self.run_flow(exits=1, says="more than 250 times its size")

    def test_urls_of_archives(self):
        self.write({"a.zip": zipped({"d/2.csv": "2,c,d\n", "d/1.csv": "1,a,b\n", "d/x.txt": "?"}),
                    "b.gz": gzip.compress(b"1,a,b\n") + gzip.compress(b"2,c,d\n")})
        both = [(1, "a", "b"), (2, "c", "d")]
        self.given("", {"name": f"zip:file://{self.folder}/a.zip!/d", "filemask": r".*\.csv"})
        self.assert_gives(both)
        self.draw([read("in", FIELDS, filename="gz:b.gz"), write()])
        self.assert_gives(both)


if __name__ == "__main__":
    unittest.main()
