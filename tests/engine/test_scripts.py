"""The JavaScript step and entry: rows in and out, what lasts between rows, errors, limits and `samovar check`."""
import json
import random
import signal
import unittest

from documents import call, job, note, transformation
from flows import as_csv, read, sort, step, write
from scripts import ONE_ROW, Scripts, errors_to, given, script

IDS = given({"id": "Integer"}, [1], [2], [3])


def evaluate(text, name="check"):
    return {"name": name, "type": "EVAL", "script": text}


class Rows(Scripts):
    def test_many_rows_against_a_model(self):
        chance = random.Random(6)
        pieces = ["", "a", "é", "東", "😀", "'", '"', "\\", "});", "${X}", "\u2028", "same"]
        rows = [[number, "".join(chance.choices(pieces, k=chance.randrange(4)))] for number in range(9000)]
        self.write({"in.csv": as_csv(rows)})
        text = """trans_Status = id % 5 == 0 ? SKIP_TRANSFORMATION : CONTINUE_TRANSFORMATION;
                  var size = word == null ? 0 : [...word].length, before = last, last = word;
                  total += size;
                  for (var k = 0; k < id % 3; k++) putRow(Object.assign(createRowCopy(5), {1: k + "é", 4: k}));"""
        self.draw([read("in", {"id": "Integer", "word": "String"}),
                   script(text, {"size": "Integer", "before": "String", "total": "Integer"}, "var total = 0;",
                          "putRow([getProcessCount('r'), 'end', getProcessCount('w')])"), write()])
        expected, total = [], 0
        for number, word in rows:
            total += len(word)
            expected += [[number, f"{k}é", None, None, k] for k in range(number % 3)]
            if number % 5:
                expected.append([number, word, len(word), rows[number - 1][1], total])
        self.assert_gives([*expected, [9000, "end", len(expected), None, None]])

    def test_variables_are_global_and_last_however_they_are_declared(self):
        text = r"""
            var a, {b = 0} = {b}, [c = 0] = [c]
            if (id == 1) var a = 10; else a++
            for (var i = 0, d; i < 1; i++) { var d = (d || 0) + 1 }
            for each (var item in {x: 1, y: 2}) c += item;
            switch (id) { case 1: { var e = 0 } default: e++ }
            var own = {method(x) { var b = 99; return x }, text: "var b", slash: /[/'{]var/.source}
            var arrow = () => { var b = 98 }; arrow(); own.method(4 / 2 / 1); `${function () { var b = 97 }()}`
            function inner() { var b = 96; for each (var x in [1]) b++; } inner() // var b = 95
            let fresh; const same = outside() == b++;
            if (id == 1) fresh = own.text + own.slash"""
        fields = {**dict.fromkeys("abcde", "Integer"), "fresh": "String", "same": "Boolean"}
        self.draw([IDS, script(text, fields, "function outside() { return this.b; }", "println(typeof inner, a)"), write()])
        self.assert_gives([[1, 10, 1, 3, 1, 1, "var b[/'{]var", "Y"], [2, 11, 2, 6, 2, 2, None, "Y"],
                           [3, 12, 3, 9, 3, 3, None, "Y"]])
        self.run_flow(says="function12\n")

    def test_xml_literals_become_text(self):
        text = """var request = new XML(), inner = <i>x</i>;
            request = <s:E z="1" xmlns:s="u" b={word}>
              <s:H></s:H><!-- it's {not} --><t> {word} </t><m>hi {inner}{id < 2 ? <y/> : {a: 1}.a}</m>
              //<q k='">'>&#233;\\</q>
            </s:E>;
            var whole = request.toXMLString(), plain = "" + <a> x &amp; y</a>, direct = <a><b/></a>;"""
        self.draw([given({"id": "Integer", "word": "String"}, [1, "a<&b"]),
                   script(text, dict.fromkeys(["whole", "plain", "direct"], "String")), write()])
        lines = ['<s:E xmlns:s="u" b="a&lt;&amp;b" z="1">', "<s:H/>", "<!-- it's {not} -->", "<t>a&lt;&amp;b</t>", "<m>",
                 "  hi", "  <i>x</i>", "  <y/>", "</m>", "//", '<q k="&quot;&gt;">é\\</q>']
        self.assert_gives([[1, "a<&b", "\n  ".join(lines) + "\n</s:E>", "x & y", "<a>\n  <b/>\n</a>"]])
        self.draw([IDS, script("var x = [<a>\n<b/></a>];\nx[0].b")])
        self.run_flow(exits=1, says=["E4X's 'b' is not supported", "line 3"])

    def test_fields_may_have_any_name(self):
        names = ["String", "Date", "year", "class", "first name", "a=1;throw 1", "größe", "net"]
        text = """var all = [String, Date, year, this["class"], this["first name"], this["a=1;throw 1"], größe, net.length];
                  this["x;y"] = lpad(all.join(""), "-", 9) + date2str(str2date("2024", "yyyy"), "yy");"""
        self.draw([given(dict.fromkeys(names, "String"), "abcdefgh"), script(text, {"x;y": "String"}), write()])
        self.assert_gives([[*"abcdefgh", "-abcdefg124"]])

    def test_a_copied_value_loses_nothing(self):
        fields = {"i": "Integer", "g": "BigNumber", "t": "Timestamp", "b": "Binary"}
        row = ["9007199254740993", "12345678901234567890.123456789", "2024/02/29 01:02:03.123456789", "é"]
        copies = {f"{name}2": kind for name, kind in fields.items()}
        self.draw([given(fields, row), script("var i2 = i, g2 = g, t2 = t, b2 = b; putRow([...row, ...row]);", copies), write()])
        self.assert_gives([row * 2] * 2)

    def test_changes_to_the_row_reach_the_fields(self):
        self.write({"in.csv": "a,2024-1-5,yes\nb,2024-1-6,yes\n"})
        fields = [{"name": "s", "type": "String"}, {"name": "d", "type": "Date", "format": "yyyy-MM-dd"},
                  {"name": "flag", "type": "Boolean"}]
        source = {**read("in", {}, lazy_conversion="Y"), "fields": {"field": fields}}
        for compatible, text in (("N", 'if (s == "b") { row[0] = null; d.setMonth(1); row[2] = false; } s = "lost";'),
                                 ("Y", 'if (s == "b") { s.setNull(); d.add_months(1); row.getValue(2).setValue("N"); }')):
            self.draw([source, script(text, compatible=compatible), write()])
            self.assert_gives([["a", "2024-1-5", "yes"], [None, "2024-02-06", "N"]])

    def test_conversions(self):
        cases = [("-2.9", "Integer", "-2"), ("' 12 '", "Integer", "12"), ("NaN", "Integer", ""), ("undefined", "String", ""),
                 ("2 ** 62", "Integer", str(2 ** 62)), ("java.lang.Long.MAX_VALUE", "Integer", str(2 ** 63 - 1)),
                 ("'1.5'", "Number", "1.5"), ("0.1", "BigNumber", "0.1"), ("'0.10000000000000000001'", "BigNumber", "0.10000000000000000001"),
                 ("'Y'", "Boolean", "Y"), ("0", "Boolean", "N"), ("1000", "Date", "1970/01/01 00:00:01.000"),
                 ("new Date('no')", "Date", ""), ("new Date(1)", "Timestamp", "1970/01/01 00:00:00.001000000"),
                 ("'é'.getBytes()", "Binary", "é"), ("'😀'[0] + '\\0'.length", "String", "\ufffd1")]
        text = "".join(f"var v{number} = {code};" for number, (code, _, _) in enumerate(cases))
        self.draw([ONE_ROW, script(text, {f"v{number}": kind for number, (_, kind, _) in enumerate(cases)}), write()])
        self.assert_gives([[1, *(wanted for _, _, wanted in cases)]])

    def test_large_texts_go_in_and_out_in_parts(self):
        cut = script("if (id == 28) throw 1; text = text.slice(-3);", {"text": "String"}, replaces=["text"])
        self.draw([given({"id": "Integer"}, *([number] for number in range(30))),
                   script("var text = String(id % 10).repeat(1e6) + id;", {"text": "String"}, name="grow"),
                   sort("gather", "id"), cut, write()], [cut, step("bad", "Dummy")], step_error_handling=errors_to("bad"))
        self.run_flow()
        self.assertEqual(self.rows(), [[str(n), f"{n % 10}{n % 10}{n}"[-3:]] for n in range(30) if n != 28])

    def test_the_rows_before_an_abort_are_written(self):
        self.draw([IDS, script("trans_Status = id == 3 ? ABORT_TRANSFORMATION : CONTINUE_TRANSFORMATION"), write()])
        self.assert_gives([[1], [2]])

    def test_with_no_rows_no_script_runs(self):
        self.draw([given({"id": "Integer"}), script("throw 1", None, "throw 2", "throw 3"), write()])
        self.assert_gives([])


class Errors(Scripts):
    def test_the_error_hop_gets_the_row_the_field_and_the_line(self):
        check = script('var n = id;\nif (id == 1) helper();\nif (id == 2) n = "x";', {"id": "Integer", "n": "Integer"},
                       "function helper() {\n\n  substr('', 1);\n}", replaces=["id"])
        self.draw([IDS, check, write()], [check, write("bad")],
                  step_error_handling=errors_to("bad", descriptions_valuename="why", fields_valuename="where", codes_valuename="code"))
        self.assert_gives([[3, 3]])
        self.assertEqual(self.rows("bad"), [["1", "substr: the text '' has no part from 1 to 1 (line 3 of 'Start')", "", "SCR-001"],
                                            ["2", "'x' is not a whole number", "n", "SCR-001"]])

    def test_messages(self):
        for says, failing in (
                ("row 2: ReferenceError: Can't find variable: nothing (line 2 of 'Row')", script("\nif (id > 1) nothing;")),
                ("(line 3 of 'Row')", script("\n\n}); (function () {")),
                ("(line 2 of 'End')", script("", end="\nnull.x")),
                ("(line 1 of 'Lib')", script("LoadScriptFromTab('Lib')", tabs={"Lib": "null.x"})),
                ("no script sets the variable 'Total'", script("var total = 1", {"Total": "Integer"})),
                ("field 'x': 1e+30 is out of range for the type Integer", script("var x = 1e30", {"x": "Integer"})),
                ("field 'x': 'true' cannot be converted to Date", script("var x = true", {"x": "Date"})),
                ("RangeError", script("function again() { return 1 + again(); } again()")),
                ("ends the run with an error", script("_step_.setErrors(1); _step_.stopAll()"))):
            with self.subTest(says):
                self.draw([IDS, failing, write()])
                self.run_flow(exits=1, says=says)

    def test_check_names_java_classes_and_e4x(self):
        harmless = r"""// new java.io.File()
            var net = {Total: 1}, text = "java.io.File" + '<a/>' + /java.io.File|<b/.source + `${1 < 2}org.x.Y`; /* <x/> */
            net.Total++ < 3 << 1; text.java?.io.File; new java.util.Date(); new Date(); new ArrayList();"""
        needy = "importPackage(java.util);\nvar v = new Vector();\n`${new Packages.java.io.File('x')}`;\nvar x = <a>b</a>; x.b;"
        needy += "\n(async () => { for (;;) await 1; })()"
        self.draw([IDS, script(harmless, start="importPackage(java.util)", tabs={"Unused": "java.io.File"})])
        self.run_flow()
        self.assertTrue(json.loads(self.samovar("check", "--json", "main.ktr").stdout)["supported"])
        self.draw([IDS, script(needy)])
        says = ["an async function is not supported",
                "the Java class java.util.Vector is not supported (line 2 of 'Row')",
                "the Java class java.io.File is not supported (line 3 of 'Row')", "E4X (XML in JavaScript) is not supported (line 4"]
        self.assertNotIn("javascript", self.samovar("check", "main.ktr", exits=1, says=says, LD_DEBUG="files").stderr)
        self.run_flow(exits=3, says=says)
        self.write({"main.kjb": job("main", evaluate("\norg.h2.tools.Server.createTcpServer()"))})
        self.samovar("check", "main.kjb", exits=1, says="org.h2.tools.Server is not supported (line 2 of the script)")


class Limits(Scripts):
    ENDLESS = ["for (;;) try { for (;;); } catch (error) {} finally { continue; }",
               "for (;;) try { java.lang.Thread.sleep(1e6); } catch (error) {}",
               "for (;;) try { LoadScriptFromTab('Loop'); } catch (error) {}"]

    def stop(self, program, file):
        process = self.start(program, f"-file={file}")
        self.assertIn("going\n", iter(process.stdout.readline, ""))
        process.send_signal(signal.SIGTERM)
        self.assertNotIn("went on", process.communicate(timeout=60)[0])
        self.assertNotEqual(process.returncode, 0)

    def test_sigterm_ends_a_script_whatever_it_catches(self):
        for text in self.ENDLESS:
            with self.subTest(text):
                self.draw([IDS, script(f"println('going'); {text}", end="println('went on')", tabs={"Loop": "for (;;);"})])
                self.stop("pan", "main.ktr")
        self.write({"main.kjb": job("main", evaluate(f"println('going'); {self.ENDLESS[0]}"))})
        self.stop("kitchen", "main.kjb")

    def test_a_failing_neighbour_ends_a_script(self):
        self.draw([IDS, script(f"setVariable('GOING', 'Y', 'r'); {self.ENDLESS[0]}")],
                  [{**IDS, "name": "others"}, script("while (!getVariable('GOING', '')); throw 'enough'", name="neighbour")])
        self.run_flow(exits=1, says="enough")

    def test_a_script_that_grows_ends_at_the_limit(self):
        many = step("rows", "RowGenerator", limit=10 ** 9)
        for source, text in ((IDS, "for (;;) try { kept.push({n: kept.length}); } catch (error) {}"),
                             (IDS, "for (;;) kept.push(new Uint8Array(1e5).fill(1));"),
                             (many, "kept.push([kept.length]);")):
            with self.subTest(text):
                self.draw([source, script(text, start="var kept = [];")])
                self.run_flow(exits=1, says="holds more than the limit of 64 MB", SAMOVAR_MEMORY_MB="64")

    def test_garbage_does_not_count(self):
        self.draw([IDS, script("for (var i = 0; i < 100; i++) var size = new Uint8Array(1e7).fill(1).length;")])
        self.run_flow(SAMOVAR_MEMORY_MB="64")


class Jobs(Scripts):
    def test_a_step_sees_its_callers(self):
        text = """var trans = _step_.getTrans(), parent = trans.getParentJob();
                  parent.setVariable("SEEN", [_step_.getStepname(), getVariable("Internal.Step.Name", ""), trans.getName(),
                    trans.getParentTrans(), parent.getJobMeta().getName(), parent.getParentJob()]);"""
        self.write({"inner.ktr": transformation("inner", ONE_ROW, script(text)),
                    "main.kjb": job("outer", call("inner", filename="inner.ktr"), note("note", "${SEEN}"))})
        self.kitchen("-file=main.kjb")
        self.assertEqual(self.read("path.txt"), "script,script,inner,,outer,\n")

    def test_an_entry_takes_result_rows_one_by_one(self):
        rows = given({"id": "String", "day": {"type": "Date", "format": "d.M.yyyy"}}, ["7", "1.2.2024"], ["8", ""])
        take = """var left = previous_result.getRows(), first = left.isEmpty() ? null : left.remove(0);
                  if (first) parent_job.setVariable("ROW", [first.getInteger("id", 0) + 1, first.getString(1, "none")]);
                  first != null"""
        hops = [("START", "make", "always"), ("make", "check", True), ("check", "note", True), ("note", "check", True),
                ("check", "done", False)]
        self.write({"make.ktr": transformation("make", rows, step("keep", "RowsToResult")),
                    "main.kjb": job("main", call("make", filename="make.ktr"), evaluate(take), note("note", "${ROW}"),
                                    note("done"), hops=hops)})
        self.kitchen("-file=main.kjb")
        self.assertEqual(self.read("path.txt"), "8,1.2.2024\n9,none\ndone\n")


if __name__ == "__main__":
    unittest.main()
