"""The settings of the row and flow steps that no folder case has."""
import datetime
import hashlib
import re
import unittest
import zlib
import zoneinfo

from flows import step, write
from row_steps import RowSteps, error_hop, fields, names

TEXT = {"s": "String"}

# Pattern, text, and what Java 8 makes of it when each match is put in angle brackets.
JAVA_MATCHES = [
    (r"[a-z&&[^aeiou]]+", "abcde", "a<bcd>e"),
    (r"[a-c[x-z]]+", "abmxy", "<ab>m<xy>"),
    (r"[:alpha:]+", "x:al", "x<:al>"),
    (r"[]a-]+", "b]-a", "b<]-a>"),
    (r"\w+", "naïve", "<na>ï<ve>"),
    (r"(?U)\w+", "naïve", "<naïve>"),
    (r"\bve\b", "naïve ve", "naïve <ve>"),
    (r"[\W\d]+", "a1é_", "a<1é>_"),
    (r"\p{Punct}\P{Alpha}", "$1$a", "<$1>$a"),
    (r"\p{IsLatin}+\p{InCyrillic}\p{javaUpperCase}", "éaжÉ", "<éaжÉ>"),
    (r"\p{InCombiningDiacriticalMarks}", "e\u0301", "e<\u0301>"),
    (r"(?i)[a-cé]+", "ABÉé", "<AB>É<é>"),
    (r"(?iu)é(?-i)a", "ÉaÉA", "<Éa>ÉA"),
    (r"((?i)a)a", "AaAA", "<Aa>AA"),
    (r"(?i)(a)\1", "aA", "<aA>"),
    (r"(?<x>.)\k<x>", "abb", "a<bb>"),
    (r"\Qa.b\E+", "a.bb axb", "<a.bb> axb"),
    (r"\u00e9\x41\x{42}\0103\ud83d\ude00", "éABC😀", "<éABC😀>"),
    (r"(?x) a [b c] # comment", "a ac", "a <ac>"),
    (r".+", "a\u2028b", "<a>\u2028<b>"),
    (r"(?m)^.$", "a\nb", "<a>\n<b>"),
    (r"(?d).+", "a\u2028b", "<a\u2028b>"),
    (r"x*", "éxx", "<>é<xx><>"),
]


def replace(search, by, **more):
    rule = {"in_stream_name": "s", "use_regex": "yes", "case_sensitive": "yes", "replace_string": search,
            "replace_by_string": by, **more}
    return step("replace", "ReplaceString", fields=fields(rule))


class Strings(RowSteps):
    def test_regular_expressions_mean_what_they_do_in_java(self):
        for pattern, text, marked in JAVA_MATCHES:
            with self.subTest(pattern):
                self.draw([self.given(TEXT, [[text]]), replace(pattern, "<$0>"), write()])
                self.run_flow()
                self.assertEqual(self.rows(), [[marked]])

    def test_a_replacement_names_groups(self):
        self.check(TEXT, [["ab"]], [replace("(?<first>a)(x)?", r"${first}$2$10\$")], [["aa0$b"]])

    def test_a_bad_pattern_or_replacement_is_named(self):
        self.check_fails(TEXT, [["a"]], [replace("[a", "")], "'[a' is not a regular expression")
        self.check_fails(TEXT, [["b"], ["a"]], [replace("a", "$")], "row 2, field 's'", "for a dollar")

    def test_a_replacement_from_a_field(self):
        self.check_added({"s": "String", "by": "String"},
                         [replace("a", "", replace_field_by_string="by", out_stream_name="new")],
                         [["banana", "o", "bonono"], ["a", "", ""], ["ab", "", "ab"]])

    def test_string_operations(self):
        for settings, text, result in [
                ({"mask_xml": "escapexml"}, "<è>", "&lt;&#232;&gt;"),
                ({"mask_xml": "unescapehtml", "digits": "remove_digits"}, "&eacute;1", "é"),
                ({"digits": "digits_only"}, "+4 (0)7", "407"),
                ({"remove_special_characters": "espace"}, " a b", "ab"),
                ({"padding_type": "left", "pad_char": "xy", "pad_len": 4}, "a", "yxya"),
                ({"padding_type": "right", "pad_char": "xy", "pad_len": 4}, "a", "axyx"),
                ({"padding_type": "left", "pad_char": "0", "pad_len": 2}, "1234", "1234")]:
            rule = fields({"in_stream_name": "s", **settings})
            self.check(TEXT, [[text]], [step("edit", "StringOperations", fields=rule)], [[result]])

    def test_only_a_string_can_be_cut(self):
        cut = step("cut", "StringCut", fields=fields({"in_stream_name": "s", "cut_from": 0, "cut_to": 2}))
        self.check(TEXT, [["a😀b"]], [cut], [["a😀"]])
        self.check_fails({"s": "Integer"}, [[1]], [cut], "'s' is of the type Integer")

    def test_a_fast_dump_of_all_fields(self):
        concat = step("concat", "ConcatFields", separator="-", enclosure="'", enclosure_forced="Y",
                      file={"fast_dump": "Y"}, ConcatFields={"targetFieldName": "all", "removeSelectedFields": "Y"})
        self.check({"s": "String", "n": "Number"}, [["a", "2"], ["", ""]], [concat], [["'a'-'2.0'"], ["''-''"]])

    def test_split_keeps_an_unclosed_enclosure_and_can_remove_the_others(self):
        self.write({".kettle/kettle.properties": "KETTLE_SPLIT_FIELDS_REMOVE_ENCLOSURE=true\n"})
        split = step("split", "FieldSplitter", splitfield="s", delimiter=";", enclosure="'", fields=names("a", "b"))
        self.check(TEXT, [["'x;y';z"], ["x;'y;z"]], [split], [["x;y", "z"], ["x", "'y;z"]])

    def test_split_to_rows_at_a_pattern(self):
        split = step("split", "SplitFieldToRows3", splitfield="s", delimiter=r"\d+|(?=[A-Z])", delimiter_is_regex="Y",
                     newfield="part")
        self.check(TEXT, [["Ab12cDe"]], [split], [["Ab12cDe", part] for part in ["Ab", "c", "De"]])

    def test_regex_evaluation_has_options_and_defaults(self):
        match = step("match", "RegexEval", matcher="s", script=r"é (\d+)? # a count", resultfieldname="ok", comment="Y",
                     caseinsensitive="Y", unicode="Y", allowcapturegroups="Y",
                     fields=fields({"name": "n", "type": "Integer", "ifnull": "-1"}))
        self.check_added(TEXT, [match], [["É12", "Y", 12], ["é", "Y", -1], ["", "N", ""]])


class Values(RowSteps):
    def test_nulls_are_filled_by_type_and_a_misfit_counts_only_when_needed(self):
        types = {"s": "String", "n": "Integer"}
        by_type = step("fill", "IfNull", selectValuesType="Y", valuetypes={"valuetype": {"name": "Integer", "value": 7}})
        self.check(types, [["", ""]], [by_type], [["", 7]])
        everywhere = step("fill", "IfNull", replaceAllByValue="none")
        self.check(types, [["", 1]], [everywhere], [["none", 1]])
        self.check_fails(types, [["", 1], ["", ""]], [everywhere], "row 2, field 'n'", "'none'")

    def test_integers_are_mapped_in_place(self):
        mapper = step("map", "ValueMapper", field_to_use="n",
                      fields=fields({"source_value": 1, "target_value": 10}, {"source_value": 3, "target_value": "x"}))
        self.check({"n": "Integer"}, [[1], [2]], [mapper], [[10], [2]])
        self.check_fails({"n": "Integer"}, [[3]], [mapper], "'x'")

    def test_checksums_in_each_notation(self):
        def checksum(algorithm, **settings):
            return step(algorithm, "CheckSum", checksumtype=algorithm, resultfieldName=algorithm, fields=names("s", "n"),
                        **settings)

        def sums(text):
            old_hex = hashlib.sha1(text).digest().decode(errors="replace").encode("utf-16-le")[::2].hex().upper()
            return [zlib.crc32(text.replace(b"null", b"")), "-".join(map(str, hashlib.md5(text).digest())), old_hex]

        steps = [checksum("CRC32", oldChecksumBehaviour="N"), checksum("MD5"), checksum("SHA-1", resultType="hexadecimal")]
        self.check_added({"s": "String", "n": "Integer"}, steps,
                         [["", number, *sums(f"null{number}".encode())] for number in range(20)])

    def test_random_values_without_input_make_one_row(self):
        kinds = {"uuid": "[-0-9a-f]{36}", "machmacmd5": "[0-9a-f]{32} *", "machmacsha1": "[0-9a-f]{40} *"}
        listed = fields(*({"name": kind, "type": f"random {kind}"} for kind in kinds))
        self.draw([step("random", "RandomValue", fields=listed), write()])
        self.run_flow()
        [row] = self.rows()
        self.assertEqual([bool(re.fullmatch(*pair)) for pair in zip(kinds.values(), row)], [True] * 3, row)

    def test_periods_follow_the_local_calendar(self):
        kinds = ["today start", "this week start", "last week end us", "this week open end", "last month end",
                 "this quarter start", "next year start", "system date (fixed)", "jvm total memory", "IP address"]
        self.draw([step("info", "SystemInfo", fields=fields(*({"name": kind, "type": kind} for kind in kinds))), write()])
        self.run_flow(TZ="Pacific/Auckland")
        [[*dates, memory, address]] = self.rows()
        today, *others, now = (datetime.datetime.strptime(text, "%Y/%m/%d %H:%M:%S.%f") for text in dates)
        day, tick = datetime.timedelta(days=1), datetime.timedelta(milliseconds=1)
        sunday = today - day * (today.isoweekday() % 7)
        self.assertEqual(others, [sunday, sunday - tick, sunday + 6 * day - tick, today.replace(day=1) - tick,
                                  today.replace(month=today.month - (today.month - 1) % 3, day=1),
                                  datetime.datetime(today.year + 1, 1, 1)])
        there = datetime.datetime.now(zoneinfo.ZoneInfo("Pacific/Auckland")).replace(tzinfo=None)
        self.assertLess(abs(there - now), day / 12)
        self.assertEqual(today.time(), datetime.time())
        self.assertGreater(int(memory), 0)
        self.assertRegex(address, r"^\d+(\.\d+){3}$")

    def test_metadata_structure(self):
        self.check({"s": "String", "n": "Integer"}, [["a", 1], ["b", 2]],
                   [step("describe", "StepMetastructure", outputRowcount="Y", rowcountField="rows")],
                   [[1, "s", "", "String", -1, -1, "in", 2], [2, "n", "", "Integer", -1, 0, "in", 2]])


class Shapes(RowSteps):
    def test_normaliser_goes_by_name(self):
        listed = [("a", "1", "x"), ("b", "1", "y"), ("c", "2", "y")]
        normalise = step("rows", "Normaliser", typefield="type",
                         fields=fields(*(dict(zip(["name", "value", "norm"], item)) for item in listed)))
        self.check(dict.fromkeys("abc", "String"), [["A", "B", "C"]], [normalise], [[1, "A", "B"], [2, "", "C"]])

    def test_denormaliser_reads_numbers_with_the_given_symbols(self):
        pivot = step("pivot", "Denormaliser", key_field="key", fields=fields(
            {"field_name": "s", "key_value": 1, "target_name": "most", "target_type": "Number",
             "target_decimal_symbol": ",", "target_grouping_symbol": ".", "target_aggregation_type": "MAX"}))
        self.check({"key": "Integer", **TEXT}, [[1, "9,5"], [1, "10,5"], [2, "other"]], [pivot], [["10.5"]])

    def test_a_deep_tree_is_closed_and_a_ring_is_refused(self):
        types = {"parent": "Integer", "child": "Integer"}
        closure = step("close", "ClosureGenerator", parent_id_field="parent", child_id_field="child", distance_field="d")
        self.check(types, [[node, node + 1] for node in range(60)], [closure],
                   [[child - up, child, up] for child in range(1, 61) for up in range(child + 1)])
        self.check_fails(types, [[2, 1], [3, 2], [2, 3]], [closure], "is its own ancestor")

    def test_samples(self):
        numbers = [[number] for number in range(1, 1001)]

        def sample(size):
            return [step("sample", "ReservoirSampling", reservoir_sampling={"sample_size": size, "seed": 42})]

        self.check({"n": "Integer"}, numbers, sample(5), [[n] for n in [277, 2, 661, 686, 463]])
        self.check({"n": "Integer"}, numbers[:3], sample(5), numbers[:3])
        self.check({"n": "Integer"}, numbers, sample(0), numbers)
        self.check({"n": "Integer"}, numbers, sample(-1), [])
        self.check({"n": "Integer"}, numbers, [step("rows", "SampleRows", linesrange="2..4, 3, 0,999")], [[2], [3], [4], [999]])
        self.check_fails({"n": "Integer"}, numbers, [step("rows", "SampleRows", linesrange="1-5")], "'1-5'")

    def test_fuzzy_match(self):
        known = self.given({"word": "String"}, [["Martha"], ["Marhta"], ["France"]], "known")
        for settings, text, found in [
                ({"algorithm": "dameraulevenshtein", "maximalValue": 1, "separator": "+"}, "MARTHA", ["Martha+Marhta"]),
                ({"algorithm": "jarowinkler", "closervalue": "Y", "maximalValue": "0.99"}, "MARTHA", ["Marhta", "0.9611111111"]),
                ({"algorithm": "pairsimilarity", "closervalue": "Y"}, "french", ["France", "0.4"]),
                ({"algorithm": "metaphone", "closervalue": "Y"}, "Franse", ["France", "FRNS"])]:
            match = step("match", "FuzzyMatch", lookupfield="word", mainstreamfield="s", outputmatchfield="match",
                         outputvaluefield="measure", **settings, **{"from": "known"})
            self.draw([self.given(TEXT, [[text]]), match, write()], [known, match])
            self.assert_gives([[text, *found]])


class Validation(RowSteps):
    def check_faults(self, rule, rows, expected):
        check = step("check", "Validator", validate_all="Y", validator_field={"name": "s", "null_allowed": "Y", **rule})
        self.draw([self.given(TEXT, [[text] for text in rows]), check, write()],
                  step_error_handling=error_hop("check", "out", codes_valuename="code"))
        self.assert_gives([[text, f"KVD{code:03}"] for text, code in expected])

    def test_each_fault_of_a_row_is_a_row(self):
        rule = {"max_length": 3, "min_length": 2, "only_numeric_allowed": "Y", "start_string": "1", "end_string": "2",
                "start_string_not_allowed": "x", "end_string_not_allowed": "y", "regular_expression": r"\d+",
                "regular_expression_not_allowed": ".*-.*"}
        self.check_faults(rule, ["12", "x--y", "", "1"],
                          [("x--y", code) for code in [2, *range(8, 15)]] + [("1", 3), ("1", 10)])

    def test_nulls_and_types(self):
        self.check_faults({"only_null_allowed": "Y", "data_type": "Date", "data_type_verified": "Y"}, ["", "a"],
                          [("", 4), ("a", 15), ("a", 4)])

    def test_text_is_compared_in_the_type_of_its_bounds(self):
        self.check_faults({"data_type": "Integer", "max_value": 20}, ["9", "100", "x"], [("100", 6), ("x", 6)])


if __name__ == "__main__":
    unittest.main()
