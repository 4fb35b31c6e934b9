"""samovar diff and samovar merge on plain files, and as Git's drivers."""
import copy
import json
import subprocess
import unittest

from documents import PASSWORD, grid, job, note, transformation, xml
from sketches import Sketch, big, field, query, select
from workspace import BIN, Workspace


def orders():
    return Sketch(query("read"), big("big", 100, "pick"), select("pick", "id", "qty", "price"),
                  {"name": "out", "type": "AcmeWriter", "server": "a", "password": PASSWORD})


def edited(*edits):
    sketch = orders()
    for edit in edits:
        edit(sketch)
    return sketch


def setting(step, **values):
    return lambda sketch: sketch.step(step).update(values)


def fields(*names):
    return setting("pick", fields={"field": [field(name) if isinstance(name, str) else name for name in names]})


def limit(number):
    return setting("big", compare=big("", number, "")["compare"])


class Files(Workspace):
    def diff(self, before, after, ending="ktr"):
        self.write({f"a.{ending}": before if isinstance(before, bytes) else str(before),
                    f"b.{ending}": after if isinstance(after, bytes) else str(after)})
        return [line.strip() for line in self.samovar("diff", f"a.{ending}", f"b.{ending}").stdout.splitlines()[1:]]

    def merge(self, ours, theirs, *options, base=None, ending="ktr", **checks):
        versions = {f"base.{ending}": base or orders(), f"ours.{ending}": ours, f"theirs.{ending}": theirs}
        self.write({name: text if isinstance(text, bytes) else str(text) for name, text in versions.items()})
        self.samovar("merge", *versions, *options, **checks)
        return (self.folder / f"ours.{ending}").read_bytes().decode()

    def assert_merges(self, ours, theirs, expected, *options):
        self.assertEqual(self.diff(expected, self.merge(ours, theirs, *options)), [])


class Diff(Files):
    def test_speaks_of_steps_and_settings(self):
        for edit, lines in [
            (limit(250), ["Filter rows 'big': amount > 100 → 250"]),
            (setting("out", server="b"), ["AcmeWriter 'out': server: a → b"]),
            (setting("out", copies=4), ["AcmeWriter 'out': Copies: 1 → 4"]),
            (setting("out", GUI={"xloc": 5, "yloc": 5}), ["AcmeWriter 'out': layout only"]),
            (lambda sketch: sketch.rename("pick", "choose"), ["Select values 'choose': renamed from 'pick'"]),
            (lambda sketch: sketch.hops[0].update(enabled="N"), ["Hop 'read' → 'big': enabled → disabled"]),
            (lambda sketch: sketch.parameters.update(DAY="1"), ["Parameter 'DAY': added (Default: 1)"]),
            (lambda sketch: sketch.notes.append("Ask Maria"), ["Note 'Ask Maria': added"]),
            (lambda sketch: sketch.remove("out"), ["Hop 'pick' → 'out': removed", "AcmeWriter 'out': removed"]),
        ]:
            with self.subTest(lines):
                self.assertEqual(self.diff(orders(), edited(edit)), lines)

    def test_order_counts_among_fields_and_outgoing_hops(self):
        self.assertRegex(self.diff(orders(), edited(fields("qty", "id", "price")))[0],
                         "reordered: id, qty, price → qty, id, price")
        forked = edited(lambda sketch: sketch.link("read", "out"))
        turned = copy.deepcopy(forked)
        turned.hops.reverse()
        self.assertEqual(self.diff(forked, turned), ["Hops from 'read': reordered: big, out → out, big"])

    def test_an_empty_cell_keeps_its_place(self):
        before, after = (transformation("t", {**grid(), "data": {"line": {"item": row}}}) for row in (["", "x"], ["x", ""]))
        self.assertEqual(len(self.diff(before, after)), 2)

    def test_nested_condition(self):
        terms = [big("", 1, "")["compare"]["condition"],
                 {"operator": "OR", "negated": "Y", "leftvalue": "city", "function": "IS NULL"}]
        after = edited(setting("big", compare={"condition": {"conditions": {"condition": terms}}}))
        self.assertEqual(self.diff(orders(), after),
                         ["Filter rows 'big': amount > 100 → amount > 1 OR NOT (city IS NULL)"])

    def test_lines_of_sql(self):
        lines = self.diff(orders(), edited(setting("read", sql="select *\r\nfrom sales\r\nwhere 1 = 1\r\norder by id")))
        self.assertEqual([line for line in lines if line[0] in "+-"], ["-from orders", "+from sales"])

    def test_job(self):
        before = job("j", note("a"), note("b"))
        after = job("j", note("a"), {**note("b"), "name": "c"}, hops=[("START", "a", "always"), ("a", "c", False)])
        renamed, hop = self.diff(before, after, "kjb")
        self.assertIn("'c': renamed from 'b'", renamed)
        self.assertEqual(hop, "Hop 'a' → 'c': on success → on failure")

    def test_shows_no_secret(self):
        def versions(secret):
            step = {"name": "s", "type": "Acme", "password": secret, "url": f"ftp://me:{secret}@host",
                    "script": f"one\nrun -pass={secret}\n", "pair": {"name": "api_key", "value": secret}}
            return {"ktr": transformation("t", step, parameters={"DB_PASS": secret}),
                    "kdb": xml("connection", {"name": "db", "password": secret}),
                    "properties": f"db.password={secret}\n", "sh": f"curl https://me:{secret}@host\n"}
        for ending, before in versions("hunter1").items():
            with self.subTest(ending):
                self.assertTrue(self.diff(before, versions("hunter2")[ending], ending))
                self.write({f"c.{ending}": versions("hunter3")[ending], f"none.{ending}": ""})
                for options in [], ["--json"]:
                    for older in "a", "none":
                        self.assertNotIn("hunter", self.samovar("diff", *options, f"{older}.{ending}", f"b.{ending}").said)
                    merge = self.samovar("merge", *options, *(f"{name}.{ending}" for name in "abc"), exits=1)
                    self.assertNotIn("hunter", merge.said)

    def test_structured(self):
        self.write({"a.ktr": str(orders()), "b.ktr": str(edited(limit(250)))})
        (change,) = json.loads(self.samovar("diff", "--json", "--exit-code", "a.ktr", "b.ktr", exits=1).stdout)["changes"]
        self.assertEqual([change[key] for key in ("subject", "name", "setting", "before", "after")],
                         ["step", "big", "Condition", "amount > 100", "amount > 250"])

    def test_malformed_file(self):
        self.write({"a.ktr": str(orders()), "b.ktr": "<transformation>\n<<<<<<< HEAD\n"})
        self.samovar("diff", "a.ktr", "b.ktr", exits=1, says="b.ktr:2")


class Merge(Files):
    def test_independent_edits(self):
        for ours, theirs in [
            (setting("out", server="b"), setting("out", table="t")),
            (limit(250), lambda sketch: sketch.rename("big", "large")),
            (setting("big", send_false_to="out"), lambda sketch: sketch.rename("out", "write")),
            (lambda sketch: sketch.link("read", "out"), lambda sketch: sketch.rename("out", "write")),
            (setting("out", GUI={"xloc": 1, "yloc": 1}), lambda sketch: sketch.remove("out")),
        ]:
            with self.subTest(str(edited(ours, theirs))):
                self.assert_merges(edited(ours), edited(theirs), edited(ours, theirs))
                self.assert_merges(edited(theirs), edited(ours), edited(ours, theirs))

    def test_items_of_a_list(self):
        wide = {**field("qty"), "rename": "count"}
        self.assert_merges(edited(fields("new", "id", wide, "price")), edited(fields("price", "id", "qty", "last")),
                           edited(fields("new", "price", "id", wide, "last")))

    def test_lines_of_sql(self):
        ours, theirs, both = (edited(setting("read", sql=f"select {what}\nfrom orders\nwhere 1 = 1\norder by {key}"))
                              for what, key in [("id", "id"), ("*", "qty"), ("id", "qty")])
        self.assert_merges(ours, theirs, both)

    def test_keeps_other_bytes(self):
        def styled(sketch):
            return "\ufeff<!-- ours -->\n".replace("\n", "\r\n") + str(sketch).replace("\n", "\r\n  ").replace("*", "&#42;")
        merged = self.merge(styled(edited(limit(250))), edited(setting("out", server="b")))
        self.assertEqual(merged, styled(edited(limit(250), setting("out", server="b"))))

    def test_character_that_our_encoding_lacks(self):
        ours = f'<?xml version="1.0" encoding="ISO-8859-1"?>{edited(setting("out", table="é"))}'.encode("latin-1")
        self.assert_merges(ours, edited(setting("out", server="北京")), edited(setting("out", table="é", server="北京")))

    def test_choosing_by_setting(self):
        ours, theirs = edited(limit(1), setting("out", server="o")), edited(limit(2), setting("out", server="t", a="b"))
        self.merge(ours, theirs, exits=1, says=["1. Filter rows 'big': Condition", "amount > 2", "2. AcmeWriter 'out': server"])
        mixed = edited(limit(2), setting("out", server="o", a="b"))
        self.assert_merges(ours, theirs, mixed, "--choose", "1=theirs", "--ours")
        self.assertEqual(self.diff(mixed, self.merge(ours, theirs, "--ask", stdin="t\no\n")), [])
        self.merge(ours, theirs, "--choose", "3=ours", exits=1, says="no conflict 3")

    def test_conflicts_in_the_flow(self):
        def bypass(sketch):
            sketch.remove("pick")
            sketch.link("big", "out")

        for ours, theirs in [
            (bypass, fields("id")),
            (bypass, lambda sketch: sketch.rename("pick", "choose")),
            (lambda sketch: sketch.remove("out"), lambda sketch: sketch.link("read", "out")),
            (lambda sketch: sketch.rename("pick", "a"), lambda sketch: sketch.rename("pick", "b")),
            (fields("id", "count", "price"), fields("id", "number", "price")),
            (fields("qty", "id", "price"), fields("id", "price", "qty")),
        ]:
            with self.subTest(str(edited(theirs))):
                self.merge(edited(ours), edited(theirs), exits=1)
                self.assert_merges(edited(ours), edited(theirs), edited(ours), "--ours")
                self.assert_merges(edited(ours), edited(theirs), edited(theirs), "--theirs")

    def test_two_steps_put_into_one_hop(self):
        ours, theirs = (edited(lambda sketch: sketch.insert(query(name), "pick", "out")) for name in "xy")
        self.merge(ours, theirs, exits=1, says="Hops from 'pick'")
        self.assertEqual(self.merge(ours, theirs, "--theirs").count("<from>pick</from>"), 1)

    def test_one_name_for_two_steps(self):
        ours, theirs = (edited(lambda sketch: sketch.rename(name, "x")) for name in ("read", "out"))
        self.merge(ours, theirs, exits=1, says="x 2")
        self.assert_merges(ours, theirs, edited(lambda sketch: sketch.rename("read", "x 2"),
                                                lambda sketch: sketch.rename("out", "x")), "--theirs")

    def test_hops_that_form_a_loop(self):
        base = edited(lambda sketch: sketch.steps.append(query("x")))
        ours, theirs = copy.deepcopy(base), copy.deepcopy(base)
        ours.link("out", "x")
        theirs.link("x", "read")
        self.merge(ours, theirs, base=base, exits=1, says="loop")
        self.assertEqual(self.diff(theirs, self.merge(ours, theirs, "--theirs", base=base)), [])

    def test_new_rows_do_not_fit_new_columns(self):
        def rows(names, *lines):
            return transformation("t", {**grid(), "fields": {"field": [field(name) for name in names]},
                                        "data": {"line": [{"item": list(line)} for line in lines]}})
        self.merge(rows("ab", "12"), rows("b", "2", "3"), base=rows("b", "2"), exits=1)

    def test_files_listed_without_an_element_each(self):
        def files(*rows):
            listed = "".join(xml("name", name) + xml("filemask", mask) for name, mask in rows)
            return transformation("t", {"name": "s", "type": "Acme", "file": "@"}).replace("@", listed)
        merged = self.merge(files(("new", ""), ("a", "x")), files(("a", "y")), base=files(("a", "x")))
        self.assertEqual(self.diff(files(("new", ""), ("a", "y")), merged), [])

    def test_plain_files(self):
        base = "a\nb\nc\nd\ne"
        self.assertEqual(self.merge("A\r\nb\r\nc\r\nd\r\ne", base + "\nf\n", base=base, ending="sql"),
                         "A\r\nb\r\nc\r\nd\r\ne\r\nf\r\n")
        self.merge("1\nb\nc\nd\ne", "2\nb\nc\nd\nE", base=base, ending="sql", exits=1, says="Line 1")
        self.assertEqual(self.merge("1\nb\nc\nd\ne", "2\nb\nc\nd\nE", "--ours", base=base, ending="sql"), "1\nb\nc\nd\nE")


class Git(Files):
    def git(self, *words, exits=0):
        done = subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.invalid", *words], cwd=self.folder,
                              env={**self.environment, "PATH": f"{BIN}:{self.environment['PATH']}"},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertEqual(done.returncode, exits, done.stdout + done.stderr)
        return done.stdout

    def branch(self, name, sketch):
        self.git("checkout", "-qb", name, "main")
        self.write({"t.ktr": str(sketch)})
        self.git("commit", "-qam", name)

    def test_drivers(self):
        self.git("init", "-qb", "main")
        self.git("config", "diff.samovar.command", "samovar diff --git --")
        self.git("config", "merge.samovar.driver", "samovar merge --path %P %O %A %B")
        self.git("config", "mergetool.samovar.cmd", 'samovar merge --theirs -o "$MERGED" "$BASE" "$LOCAL" "$REMOTE"')
        self.git("config", "mergetool.samovar.trustExitCode", "true")
        self.write({".gitattributes": "*.ktr diff=samovar merge=samovar\n", "t.ktr": str(orders())})
        self.git("add", ".")
        self.assertIn("Filter rows 'big': added", self.git("diff", "--cached"))
        self.git("commit", "-qm", "First")
        self.branch("renamed", edited(lambda sketch: sketch.rename("big", "large")))
        self.branch("other", edited(limit(7)))
        self.branch("raised", edited(limit(250)))
        self.assertIn("Filter rows 'big': amount > 100 → 250", self.git("diff", "main"))

        self.git("merge", "--no-edit", "renamed")
        self.assertIn("Filter rows 'large': amount > 100 → 250", self.git("diff", "main"))
        self.assertIn("Filter rows 'large': Condition", self.git("merge", "other", exits=1))
        self.git("mergetool", "--tool=samovar")
        self.git("commit", "-qm", "Merged")
        self.git("mv", "t.ktr", "u.ktr")
        self.assertIn("t.ktr -> u.ktr", self.git("diff", "--cached"))
        self.assertIn("<text>7</text>", self.read("u.ktr"))


if __name__ == "__main__":
    unittest.main()
