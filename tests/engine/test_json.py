"""The JSON steps: paths, numbers, limits and faults."""
import json
import unittest

from flows import Flows, as_csv, read, step, write

BOOKS = json.dumps({"most": 10, "books": [
    {"t": "a", "price": 8.95, "tags": ["x", "y"], "by": {"name": "Rees"}},
    {"t": "b", "price": 12.99, "tags": [], "isbn": "0-5"},
    {"t": "c", "price": 9, "tags": ["y"], "isbn": None, "by": {"name": "Melville"}},
    {"t": "d", "price": 22, "tags": ["z"]}]})


def reader(*paths, field=None, **settings):
    declared = [{"name": f"f{n}", "path": path, "repeat": "N", **(field or {})} for n, path in enumerate(paths)]
    return step("read", "JsonInput", **{"file": {"name": "in.json"}, "ignoreMissingPath": "Y",
                                        "fields": {"field": declared}, **settings})


class Json(Flows):
    def found(self, document, *paths, **settings):
        self.write({"in.json": document})
        self.draw([reader(*paths, **settings), write(separator="|", enclosure="", format="UNIX")])
        self.run_flow()
        return self.read("out.csv").splitlines()

    def assert_refuses(self, document, *says, paths=("$.a",), exits=1, **settings):
        self.write({"in.json": document})
        self.draw([reader(*paths, **settings), write()])
        self.run_flow(exits=exits, says=says)

    def test_selections(self):
        for selection, titles in {
                "0": "a", "-1": "d", "2, 0": "ca", "1:3": "bc", ":2": "ab", "-2:": "cd", "2:99": "cd", "*": "abcd",
                "?(@.isbn)": "bc", "?(!@.isbn)": "ad", "?(@.price<$.most)": "ac", "?(@.price == 9.0)": "c",
                "?(@.price >= 9 && (@.t == 'b' || @.t != \"c\"))": "bd", "?(@.by.name =~ /.*REES/i)": "a",
                "?(@.t in ['a', 'd'])": "ad", "?(@.t nin ['a'])": "bcd", "?('y' in @.tags)": "ac",
                "?(@.tags contains 'z')": "d", "?(@.tags subsetof ['y'])": "bc", "?(@.tags anyof ['x', 'z'])": "ad",
                "?(@.tags size 2)": "a", "?(@.tags empty true)": "b", "?(@.tags.length() == 1)": "cd",
                "?(@.tags[?(@ == 'x')])": "a"}.items():
            with self.subTest(selection):
                self.assertEqual(self.found(BOOKS, f"$.books[{selection}].t"), list(titles))

    def test_other_paths(self):
        self.assertEqual(self.found(BOOKS, "books.length()", "$..books[0]['t','price']"), ['4|{"t":"a","price":8.95}'])
        self.assertEqual(self.found(BOOKS, "$..[?(@.price > 20)].t"), ["d"])
        self.assertEqual(self.found(BOOKS, "$..t", "$..isbn"), ["a|", "b|0-5", "c|", "d|"])
        self.assertEqual(self.found("[[1, 2], [3, 5]]", "$[0][1]", "$[1].avg()"), ["2|4.0"])

    def test_an_empty_first_list_keeps_the_others(self):
        self.assertEqual(self.found('{"a": [], "b": [1, 2]}', "$.a[*]", "$.b[*]"), ["|1", "|2"])

    def test_lists_that_would_not_line_up(self):
        self.assert_refuses('[{"a": {"v": 1}}, {"b": {"v": 2}}]', "miss different elements",
                            paths=["$[*].a.v", "$[*].b.v"])

    def test_numbers_keep_their_digits(self):
        numbers = ["123456789012345678901234567890.123456789", "9007199254740993.0", "1.5"]
        document = f'[{", ".join(numbers)}0]'
        self.assertEqual(self.found(document, "$[*]"), numbers)
        self.assertEqual(self.found(document, "$[*]", field={"type": "BigNumber"}), numbers)

    def test_a_format_applies_only_to_strings(self):
        field = {"type": "Number", "format": "#,##0.0", "decimal": ",", "group": "."}
        self.assertEqual(self.found('[1.5, "1.234,5", 2e2]', "$[*]", field=field), ["1,5", "1.234,5", "200,0"])

    def test_faults_are_placed(self):
        self.assert_refuses('{"a": [1, "x"]}', "in.json, record 2", "field 'f0'", "'x'", paths=["$.a[*]"],
                            field={"type": "Integer"})
        self.assert_refuses('{"a": 99999999999999999999}', "out of range", field={"type": "Integer"})
        self.assert_refuses('{"a": 1,\n"b" 2}', "in.json, line 2", "':'")
        self.assert_refuses('{"a": 1}\n{"a": 2}', "line 2", "only one value")
        self.assert_refuses(b'{\n"a": "S\xe3o"}', "line 2", "UTF-8")
        self.assert_refuses("{}", "field 'f0'", "$.a[?(@.b >", paths=["$.a[?(@.b >"], exits=3)

    def test_limits(self):
        self.assertEqual(self.found("[" * 1000 + "]" * 1000, "$.length()"), ["1"])
        self.assert_refuses("[" * 1001 + "]" * 1001, "nested more than 1000")
        self.assert_refuses("[" * 1000 + "]" * 1000, "too many times", paths=["$..*..*..*..a"])
        self.assert_refuses("{}", "more than 32 deep", paths=[f"$[?({'!' * 40}@.a)]"], exits=3)
        with open(self.folder / "in.json", "wb") as file:
            file.truncate(513 << 20)
        self.draw([reader("$.a"), write()])
        self.run_flow(exits=1, says="in.json: larger than the limit of 512 MiB")

    def test_bad_documents_go_down_the_error_hop(self):
        self.write({"in.csv": as_csv(enumerate(['{"a": 1}', "{oops", '{"a": "x"}', "", '{"a": 5}']))})
        parse = reader("$.a", field={"type": "Integer"}, IsInFields="Y", valueField="json", removeSourceField="Y")
        self.draw([read("in", {"id": "Integer", "json": "String"}), parse, write()], [parse, write("bad")],
                  step_error_handling={"error": {"source_step": "read", "target_step": "bad", "is_enabled": "Y"}})
        self.assert_gives([[0, 1], [3, None], [4, 5]])
        self.assertEqual(self.rows("bad"), [["1", "{oops"], ["2", '{"a": "x"}']])

    def test_written_text_stays_text(self):
        texts = ['"}, {"a": "\\', "</script>", "one\ttwo\r\n\x01", "東京 \u2028 😀"]
        self.write({"in.csv": as_csv([text] for text in texts)})
        self.draw([read("in", {"v": "String"}, newline_possible="Y"),
                   step("json", "JsonOutput", operation_type="both", outputValue="json", jsonBloc='a"b', nrRowsInBloc=0,
                        file={"name": "out", "extention": "json"}, fields={"field": {"name": "v", "element": "v"}}),
                   write()])
        self.run_flow()
        self.assertEqual(json.loads(self.read("out.json")), {'a"b': [{"v": text} for text in texts]})
        self.assertEqual(self.rows(), [["", self.read("out.json")]])


if __name__ == "__main__":
    unittest.main()
