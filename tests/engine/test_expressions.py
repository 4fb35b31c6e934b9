"""Formulas and Java expressions, one row each. The expected texts are what Kettle's formula library and Java give."""
import json
import unittest

from flows import read, step, write
from row_steps import RowSteps, error_hop

FIELDS = {"z": "String", "none": "Integer", "i": "Integer", "n": "Number", "big": "BigNumber", "s": "String",
          "d": "Date", "e": "Date", "b": "Boolean"}
ROW = (None, None, 7, "2.0", "1.50", "a😀é-c", "2024/02/29 13:05:09.000", "2021/08/31 20:00:00.000", "Y")

FORMULAS = {
    '6/2': "3", '1.50+1.50': "3.00", '[n]*2': "4.0", '2^3^2': "64.0", '-2^2': "4.0", '1+2&3': "33",
    '50%': "0.5", '1--1': "2", '"01"=1': "true", '"01"="1"': "false", '"10"<"9"': "true", '"a">1': "true", '[b]+1': "2",
    '"1,000"+1': "1001", 'DATE(2024;1;2)+0': "45291", 'DAY([d]+1)': "1", 'HOUR([d]+0.5)': "1", 'DAY(45000)': "17",
    'YEAR("2020-03-04")': "2020", 'DAY("03/04/2020")': "4", '[d]>"2024-01-01"': "true",
    '[d]': "Thu Feb 29 13:05:09 UTC 2024", 'TEXT([d];"yyyy")': "2024", 'TEXT(1234.5;"0.00")': "1234.50",
    'FIXED(1234.567;2)': "1,234.57", 'IF([z];1;2)': "", 'IF(FALSE();1)': "false", 'AND(FALSE();[z])': "false",
    'AND([z];FALSE())': "", 'OR(TRUE();1/0)': "true", 'XOR(TRUE();TRUE();TRUE())': "true", 'IFNA([z]+1;1)': "1",
    'ISERR(1/0)': "true", 'ISERROR(FIND("x";[s]))': "true", 'ISERR([z])': "false", 'ISBLANK("")': "false",
    'COUNT([z];1;"a";"2")': "2", 'LEN([s])': "6", 'MID([s];2;3)': "😀é", 'MID("abc";5;1)': "",
    'FIND("c";"abcabc";4)': "6", 'SEARCH("B";"abc")': "2", 'REPLACE("abc";5;1;"x")': "abcx",
    'SUBSTITUTE("aaa";"a";"x";2)': "axa", 'PROPER("cd1e o\'x")': "Cd1E O'X", 'STRINGCOUNT("aaaa";"aa")': "2",
    'URLENCODE("a b+c/d~é")': "a%20b%2Bc%2Fd~%C3%A9", 'LIKE("abc";"a?c")': "true", 'IN(1;2;1)': "true",
    'EVEN(-1.2)': "-2", 'ODD(0)': "1", 'MOD(7;-3)': "-2", 'INT(-0.5)': "-1", 'MONTH(DATE(2024;14;1))': "2",
    'DAYS([e];[d])': "912", 'WEEKDAY([d];3)': "3", 'DAY(MONTHEND([e]))': "31", 'DATEDIF([e];[d];"m")': "30",
    'DATEDIF([d];[e];"y")': "-2", 'DATEDIF([e];[d];"yd")': "182", 'DATEDIF(DATE(1990;2;15);DATE(1993;9;10);"m")': "42",
    'MONTH(PARSEDATE("04.03.2020";"dd.MM.yyyy"))': "3",
}

JAVA = {
    '2147483647 + 1': "-2147483648", 'i / -2': "-3", '-i % 4': "-3", '1 / 0.0': "Infinity", 'i << 61': "-2305843009213693952",
    '-8 >>> 28': "15", '-8 >> 1': "-4", '~i & 0xFF': "248", '010 + 1L': "9", "'a' + 1": "98", "(char) ('a' + 1)": "b",
    '(int) 1e20': "2147483647", '(long) -2.9': "-2", 'b ? 1 : 2.0': "1.0", 'z + z': "nullnull", 'b ^ true': "false",
    'none == null /* why */ || none > 1': "true", 's.length()': "6", 's.substring(1, 4)': "😀é", 's.indexOf(\'-\')': "4",
    's.hashCode()': "-240887685", '"\\ud83d\\ude00\\101"': "😀A", '"a,b,,".split(",").length': "2",
    '"a,b,c".split(",", 2)[1]': "b,c", '"abc".split("")[2]': "c", '"ab".replace("", "-")': "-a-b-",
    '"a1b22".replaceAll("(\\\\d+)", "<$1>")': "a<1>b<22>", '"b".compareTo("d")': "-2", 'i.equals(7)': "false",
    'i.equals(7L)': "true", 'Integer.MAX_VALUE': "2147483647", 'Math.round(-2.5)': "-2", 'Math.max(i, 1.5)': "7.0",
    'Math.max(1.0, 0 / 0.0)': "NaN", 'Math.min(0 / 0.0, 1.0)': "NaN", 'big.min(new java.math.BigDecimal("1.5"))': "1.50",
    'String.format("%05d|%-3s|%,.1f%%", -i, "x", 1234.25)': "-0007|x  |1,234.3%",
    'big.multiply(new java.math.BigDecimal("3"))': "4.50", 'java.math.BigDecimal.ONE.negate()': "-1",
    'big.divide(new java.math.BigDecimal(7), 3, java.math.RoundingMode.HALF_UP)': "0.214",
    'big.setScale(0, java.math.BigDecimal.ROUND_HALF_DOWN)': "1", 'd.getYear() + "/" + d.getMonth()': "124/1",
    'new java.text.SimpleDateFormat("yyyy-MM").format(new java.util.Date(d.getTime() + 86400000L))': "2024-03",
    'new java.text.DecimalFormat("000.0").format(n)': "002.0", 'new StringBuffer().append(i).append(z)': "7null",
}


def results(*expressions, kind="String"):
    return [{"field_name": f"f{index}", "formula_string": text, "value_type": kind} for index, text in enumerate(expressions)]


class Expressions(RowSteps):
    def compute(self, language, formulas):
        self.draw([self.given(FIELDS, [ROW]), step("compute", language, formula=formulas), write()])

    def check_texts(self, language, expected, as_text):
        self.compute(language, results(*map(as_text.format, expected)))
        self.run_flow()
        self.assertEqual(dict(zip(expected, self.rows()[0][len(FIELDS):])), expected)

    def test_formulas(self):
        self.check_texts("Formula", FORMULAS, '({}) & ""')

    def test_java(self):
        self.check_texts("Janino", JAVA, '"" + ({})')

    def test_results_take_the_chosen_type(self):
        self.compute("Formula", results("1/3*3", 'IF([b]; "12"; 1)', kind="Integer") + results("[d] + 1.5", kind="Date"))
        self.run_flow()
        self.assertEqual(self.rows()[0][len(FIELDS):], ["1", "12", "2024/03/02 01:05:09.000"])

    def test_each_row_takes_its_own_branch(self):
        rows = [(number,) for number in range(-300, 300)]
        self.check_added({"i": "Integer"}, [step("compute", "Janino", formula=results('i == 0 ? null : i < 0 ? "-" : "" + 600 / i'))],
                         [(i, None if i == 0 else "-" if i < 0 else 600 // i) for i, in rows])

    def test_a_row_that_fails_takes_the_error_hop_with_its_first_cause(self):
        compute = step("compute", "Janino", formula=results("6 / i", "f0 + 1", kind="Integer"))
        self.draw([self.given({"i": "Integer"}, [(1,), (0,), (2,)]), compute, write()],
                  step_error_handling=error_hop("compute", "out", descriptions_valuename="why"))
        self.assert_gives([(0, "division by zero")])

    def test_mistakes_are_named(self):
        for language, text, says in [("Formula", "SUM(1, 2)", "';' or ')' is expected at character 6"),
                                     ("Formula", '"1,5" + 1', "'1,5' is not a number"),
                                     ("Formula", "MID([s]; 1)", "MID takes at least 3 arguments"),
                                     ("Formula", "(" * 5000, "more than 500 deep"),
                                     ("Formula", "1" + "+1" * 5000, "more than 500 deep"),
                                     ("Janino", "none + 1", "a null is used as a number"),
                                     ("Janino", "z.trim()", ".trim() is used with a null"),
                                     ("Janino", "s * 2", "the operator * is not supported for (String, int)"),
                                     ("Janino", "missing.trim()", "missing")]:
            with self.subTest(text[:20]):
                self.compute(language, results(text))
                self.run_flow(exits=1, says=says)

    def test_check_names_what_is_not_supported(self):
        self.draw([read("in", FIELDS), step("formula", "Formula", formula=results("HASCHANGED([s])")),
                   step("java", "Janino", formula=results("org.example.Tool.run(s.intern())"))])
        report = json.loads(self.samovar("check", "main.ktr", "--json", exits=1).stdout)
        self.assertFalse(report["supported"])
        for name in ["HASCHANGED", "org.example.Tool", ".intern"]:
            self.assertIn(f"{name} is not supported", str(report["problems"]))


if __name__ == "__main__":
    unittest.main()
