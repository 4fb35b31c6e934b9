"""What the runtime promises whatever the steps: order, the earliest failure, and no deadlock."""
import unittest

from flows import Flows, as_csv, read, step, write


def to_integer(name, field):
    return step(name, "SelectValues", fields={"meta": {"name": field, "type": "Integer", "length": -2, "precision": -2}})


def error_hop(source, target, **limits):
    return {"source_step": source, "target_step": target, "is_enabled": "Y", "fields_valuename": "bad", **limits}


class Runtime(Flows):
    def given(self, count, **bad_rows):
        """Two text fields that hold the row's number, but for the rows named."""
        rows = [["?" if row in bad_rows.get(field, []) else row for field in "ab"] for row in range(1, count + 1)]
        self.write({"in.csv": as_csv(rows)})
        return read("in", {"a": "String", "b": "String"})

    def test_the_earliest_bad_row_is_reported_whichever_fused_step_meets_it(self):
        self.draw([self.given(20_000, a=[9001, 15_000], b=[9000]), to_integer("first", "a"), to_integer("second", "b")])
        self.assert_fails("second.0 - ERROR: row 9000, field 'b'")

    def test_rejected_rows_leave_the_rest_in_order(self):
        bad, convert = range(5, 9000, 11), to_integer("convert", "a")
        self.draw([self.given(9000, a=bad), convert, write()], [convert, write("rejects")],
                  step_error_handling={"error": error_hop("convert", "rejects")})
        self.assert_gives([(row, row) for row in range(1, 9001) if row not in bad])
        self.assertEqual(self.rows("rejects"), [["?", str(row), "a"] for row in bad])

    def test_the_share_of_errors_is_judged_row_by_row(self):
        convert = to_integer("convert", "a")
        self.draw([self.given(5000, a=range(90, 110)), convert, write()], [convert, write("rejects")],
                  step_error_handling={"error": error_hop("convert", "rejects", max_pct_errors=10, min_pct_rows=50)})
        self.assert_fails("10 of 99 rows were rejected, and the limit is 10%")

    def test_an_error_hop_of_another_layout_fails_only_if_it_is_used(self):
        convert, out = to_integer("convert", "a"), write()
        self.draw([self.given(3), convert, step("on", "Dummy"), out], [convert, out],
                  step_error_handling={"error": error_hop("convert", "out")})
        self.assert_gives([(1, 1), (2, 2), (3, 3)])
        self.given(3, a=[2])
        self.assert_fails("the rows of 'on' and 'convert' cannot be merged")

    def test_lookups_that_wait_for_each_other_finish(self):
        source = {**self.given(40_000), "distribute": "N"}
        chains = [[source], [source, step("table 1", "Dummy")], [source, step("table 2", "Dummy")]]
        for number in (1, 2):
            lookup = step(f"lookup {number}", "StreamLookup", **{"from": f"table {number}"},
                          lookup={"key": {"name": "a", "field": "b"}, "value": {"name": "b"}})
            chains[0].append(lookup)
            chains[number].append(lookup)
        self.draw([*chains[0], write()], *chains[1:])
        self.assert_gives([(row,) * 4 for row in range(1, 40_001)])

    def test_an_interval_of_centuries_is_waited_for(self):
        self.draw([step("rare", "RowGenerator", never_ending="Y", interval_in_ms=10**13),
                   step("second", "Abort", row_threshold=1, message="a second row came")],
                  [step("one", "RowGenerator", limit=1), step("wait", "Delay", timeout=200, scaletime="milliseconds"),
                   step("end", "Abort", message="the time is up")])
        self.assertNotIn("a second row came", self.run_flow(exits=1, says="the time is up").said)

    def test_a_loop_of_hops_is_refused(self):
        one, other = step("one", "Dummy"), step("other", "Dummy")
        self.draw([self.given(1), one, other, one])
        self.run_flow(exits=3, says="form a loop")

    def test_a_bad_tuning_is_named(self):
        self.draw([self.given(1), write()])
        self.environment["SAMOVAR_CORES"] = "many"
        done = self.start("pan", "-file=main.ktr")
        self.assertIn("SAMOVAR_CORES is 'many'", done.communicate()[0])
        self.assertNotEqual(done.returncode, 0)


if __name__ == "__main__":
    unittest.main()
