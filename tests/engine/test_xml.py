"""The XML steps: limits, what is never read, and text that stays text."""
import unittest
import zipfile
from xml.etree import ElementTree

from flows import Flows, as_csv, read, step, write


def fields(paths, **types):
    return {"field": [{"name": name, "xpath": path, "type": types.get(name, "String"), "repeat": "N"}
                      for name, path in paths.items()]}


def get(paths=None, loop="/r/i", types=None, **settings):
    return step("read", "getXMLData", file={"name": "in.xml"}, loopxpath=loop,
                fields=fields(paths or {"v": "."}, **(types or {})), **settings)


def stream(**settings):
    return step("read", "XMLInputStream", **{"filename": "in.xml", "includeDataTypeDescriptionField": "Y",
                                             "includeXmlDataNameField": "Y", "includeXmlDataValueField": "Y", **settings})


class Reading(Flows):
    def assert_all_refuse(self, document, *says):
        self.write({"in.xml": document})
        for reader in get(), get(prunePath="/r/i"), stream():
            self.draw([reader, write()])
            self.run_flow(exits=1, says=("in.xml, line", *says))

    def test_external_entities_are_not_read(self):
        self.write({"other.txt": "private"})
        self.assert_all_refuse('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]><r><i>&e;</i></r>', "&e; is external")
        self.assert_all_refuse('<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt"><!ENTITY f "a&e;">]><r><i>&f;</i></r>',
                               "&e; is external")

    def test_a_dtd_is_not_read(self):
        self.write({"r.dtd": '<!ENTITY e "private">'})
        for doctype in '<!DOCTYPE r SYSTEM "r.dtd">', '<!DOCTYPE r [<!ENTITY % p SYSTEM "r.dtd"> %p;]>':
            self.assert_all_refuse(doctype + "<r><i>&e;</i></r>", "&e; is not declared")
            self.write({"in.xml": doctype + "<r><i>1</i></r>"})
            self.draw([get(), write()])
            self.assert_gives([["1"]])

    def test_own_entities_are_expanded(self):
        self.write({"in.xml": '<!DOCTYPE r [<!ENTITY a "Co"><!ENTITY b "X &amp; &a;">]>'
                              '<r><i n="&b;">&b;!</i><i n="&a;">a &b; &b;</i></r>'})
        for prune in "", "/r/i":
            self.draw([get({"n": "@n", "v": "."}, prunePath=prune), write()])
            self.assert_gives([["X & Co", "X & Co!"], ["Co", "a X & Co X & Co"]])

    def test_entity_limits(self):
        levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        self.assert_all_refuse(f'<!DOCTYPE r [<!ENTITY e0 "ha">{levels}]><r><i>&e9;</i></r>', "limit of 10 MiB")
        self.assert_all_refuse(f'<!DOCTYPE r [<!ENTITY e "{"x" * 50000}">]><r>{"<i>&e;</i>" * 500}</r>', "10 MiB")
        self.assert_all_refuse('<!DOCTYPE r [<!ENTITY e "&e;">]><r><i>&e;</i></r>', "nested more than 16")
        self.assert_all_refuse(f'<!DOCTYPE r [<!ENTITY e "x">]><r><i>{"&e;" * 1001}</i></r>', "more than 1000 times")

    def test_depth(self):
        self.assert_all_refuse("<r>" * 1001 + "</r>" * 1001, "nested more than 1000")
        self.write({"in.xml": "<r>" + "<i>" * 999 + "x" + "</i>" * 999 + "</r>"})
        self.draw([get(), write()])
        self.assert_gives([["x"]])

    def test_size(self):
        with open(self.folder / "in.xml", "wb") as file:
            file.truncate(513 << 20)
        self.draw([get(), write()])
        self.run_flow(exits=1, says="in.xml: larger than the limit of 512 MiB")

    def test_a_long_text(self):
        self.write({"in.xml": f"<r><i>{'x' * 11_000_000}</i></r>"})
        self.draw([get({"v": "string-length(.)"}), write()])
        self.assert_gives([["11000000"]])

    def test_encodings(self):
        for encoding in "GBK", "UTF-16":
            self.write({"in.xml": f'<?xml version="1.0" encoding="{encoding}"?><r><i>北京</i></r>'.encode(encoding)})
            self.draw([get(), write()])
            self.assert_gives([["北京"]])
        self.assert_all_refuse(b"<r><i>S\xe3o Paulo</i></r>", "UTF-8")
        self.assert_all_refuse(b'<?xml version="1.0" encoding="GBK"?><r><i>\xff\xff</i></r>', "do not fit")

    def test_a_bad_value_is_placed_or_rejected(self):
        self.write({"in.xml": "<r>\n<i>1</i>\n<i>two</i>\n<i>3</i>\n<i>4</i></r>"})
        reader = get(types={"v": "Integer"}, rownum="Y", rownum_field="row", limit=2)
        self.draw([reader, write()])
        self.assert_fails("field 'v'", "in.xml, line 3", "'two'")
        self.draw([reader, write()], [reader, write("bad")], step_error_handling={"error": {
            "source_step": "read", "target_step": "bad", "is_enabled": "Y", "codes_valuename": "code"}})
        self.assert_gives([[1, 1], [3, 2]])
        self.assertEqual(self.rows("bad"), [["", "", "GetXMLData001"]])

    def test_pruning_gives_the_same_rows(self):
        orders = "".join(f'text<o n="{n}">\n<i>{n}a</i> <!-- c --><i>{n}b</i></o>\n' for n in range(300))
        self.write({"in.xml": f'<r k="top">{orders}</r>'})
        expected = [["top", n, f"{n}{part}"] for n in range(300) for part in "ab"]
        for prune, limit in ("", 0), ("/r/o", 0), ("/r/o/i", 0), ("/r/absent", 0), ("/r/o", 5):
            self.draw([get({"k": "/r/@k", "n": "../@n", "v": "."}, "/r/o/i", prunePath=prune, limit=limit), write()])
            self.assert_gives(expected[:limit or None])

    def test_tokens_and_large_numbers(self):
        self.write({"in.xml": """<r><i k="O'N"/><p k="O'N">3000000000</p><p k="x">1</p></r>"""})
        self.draw([get({"k": "@k", "v": "sum(../p[@k=@_k-])"}, usetoken="Y"), write()])
        self.assert_gives([["O'N", "3000000000"]])

    def test_a_single_node_takes_its_namespaces_along(self):
        self.write({"in.xml": '<r xmlns="urn:a" xmlns:p="urn:b"><i><p:j>1</p:j></i></r>'})
        reader = get(namespaceaware="Y")
        reader["fields"]["field"][0]["result_type"] = "singlenode"
        self.draw([reader, write()])
        self.assert_gives([['<i xmlns="urn:a"><p:j xmlns:p="urn:b">1</p:j></i>']])

    def test_stream_from_a_field(self):
        document = '<?xml version="1.0" encoding="GBK"?><p:a xmlns:p="urn:p">é<b/><![CDATA[<]]></p:a>'
        self.write({"in.csv": as_csv([[document]])})
        self.draw([read("in", {"xml": "String"}),
                   stream(sourceFromInput="Y", sourceFieldName="xml", enableNamespaces="Y", rowLimit=7),
                   write(file={"fast_dump": "Y"})])
        self.assert_gives([[document, *row] for row in [
            ["START_DOCUMENT", "", ""], ["START_ELEMENT", "p:a", ""], ["NAMESPACE", "p", "urn:p"],
            ["CHARACTERS", "p:a", "é"], ["START_ELEMENT", "b", ""], ["END_ELEMENT", "b", ""], ["CDATA", "p:a", "<"]]])

    def test_the_older_step(self):
        self.write({"in.xml": '<r><h/><i n="0"/><i n="1">own<v>a</v><v u="kg">b</v></i><I n="2"><v>c</v></I><i/></r>'})
        ways = {"n": ["A=n/1"], "first": ["E=v/1"], "second": ["E=v/2"], "unit": ["E=v/2", "A=u/1"], "own": ["R=i/1"]}
        declared = [{"name": name, "repeat": "Y" if name == "unit" else "N", "positions": {"position": way}}
                    for name, way in ways.items()]
        self.draw([step("read", "XMLInput", file={"name": "in.xml"}, positions={"position": ["r", "i"]}, skip=1,
                        limit=2, rownum="Y", rownum_field="row", fields={"field": declared}), write()])
        self.assert_gives([[1, "a", "b", "kg", "own", 1], [2, "c", "", "kg", "", 2]])


class Writing(Flows):
    TEXTS = ["<a href='x'>&amp;\"", "]]>", "one\ttwo\r\nthree", "東京 é 😀"]

    def output(self, **file):
        listed = [{"name": "v", "content_type": "Attribute"}, {"name": "v"}]
        return step("xml", "XMLOutput", encoding="ISO-8859-1", xml_main_element="r", xml_repeat_element="i",
                    file={"name": "out", "extention": "xml", **file}, fields={"field": listed})

    def test_text_stays_text(self):
        self.write({"in.csv": as_csv([text] for text in self.TEXTS)})
        add = step("add", "AddXML", valueName="xml", xml_repeat_element="i", file={"omitXMLheader": "Y"},
                   fields={"field": [{"name": "v", "attribute": "Y"}, {"name": "v"}]})
        self.draw([read("in", {"v": "String"}, newline_possible="Y"), self.output(zipped="Y"), add, write()])
        self.run_flow()
        with zipfile.ZipFile(self.folder / "out.zip") as archive:
            in_file = ElementTree.fromstring(archive.read("out.xml"))
        for items in in_file, [ElementTree.fromstring(row[1]) for row in self.rows()]:
            self.assertEqual([(item.get("v"), item[0].text) for item in items], list(zip(self.TEXTS, self.TEXTS)))

    def test_a_forbidden_character_leaves_the_old_file(self):
        self.write({"in.csv": "a\nb\x01\n", "out_00001.xml": "old"})
        self.draw([read("in", {"v": "String"}), self.output(splitevery=1)])
        self.assert_fails("row 2, field 'v'", "XML forbids")
        self.assertEqual(self.read("out_00001.xml"), "old")

    def test_a_field_name_that_xml_forbids(self):
        self.write({"in.csv": "a\n"})
        self.draw([read("in", {"a b": "String"}), {**self.output(), "fields": {}}])
        self.run_flow(exits=1, says="'a b' cannot be the name")

    def test_a_join_value_stays_text(self):
        self.write({"top.csv": as_csv([['<r xmlns="urn:a"><o id="x"/><o id="n-O\'N"/><e/></r>']]),
                    "parts.csv": "O'N,<i>1</i>\n"})
        join = step("join", "XMLJoin", valueXMLField="all", targetXMLstep="top", targetXMLfield="xml",
                    sourceXMLstep="parts", sourceXMLfield="part", complexJoin="Y", joinCompareField="key",
                    targetXPath="//o[@id='n-?']", omitXMLHeader="Y", omitNullValues="Y")
        self.draw([read("top", {"xml": "String"}), join, write()],
                  [read("parts", {"key": "String", "part": "String"}), join])
        self.run_flow()
        self.assertEqual(self.rows()[0][1], '<r xmlns="urn:a"><o id="x"/><o id="n-O\'N"><i>1</i></o></r>')
        self.write({"parts.csv": "' or '1'='1,<i/>\n"})
        self.run_flow(exits=1, says="finds no element for the value")


if __name__ == "__main__":
    unittest.main()
