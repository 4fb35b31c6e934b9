"""Steps that reach beyond their own rows: sub-transformations, injection, and waiting for other steps."""
import unittest

from documents import transformation
from flows import Flows, as_csv, read, sort, step, write


class Composition(Flows):
    def numbers(self, count):
        self.write({"in.csv": as_csv([row] for row in range(count))})
        return read("in", {"n": "Integer"})

    def test_a_mapping_that_calls_itself_is_refused(self):
        self.draw([step("call", "Mapping", filename="main.ktr")])
        self.run_flow(exits=3, says="does 'call' call itself?")

    def test_a_stray_step_and_a_dead_branch_harm_nothing(self):
        keep = step("keep", "FilterRows", send_true_to="out", send_false_to="stale",
                    compare={"condition": {"leftvalue": "n", "function": "IS NOT NULL"}})
        self.draw([self.numbers(3), keep, write()], [keep, sort("stale", "gone"), sort("staler", "lost")],
                  [sort("stray", "nothing")])
        self.assert_gives([[0], [1], [2]])
        self.write({"in.csv": '1\n""\n'})
        self.assert_fails("stale.0 - ERROR: there is no field 'gone'")

    def test_waiting_for_the_step_that_feeds_the_waiting_one(self):
        wait = step("wait", "BlockUntilStepsFinish", steps={"step": {"name": "in", "CopyNr": 0}})
        self.draw([self.numbers(30_000), wait, write()])
        self.assert_gives([[row] for row in range(30_000)])

    def test_waiting_for_a_later_step_fails(self):
        wait = step("wait", "BlockUntilStepsFinish", steps={"step": {"name": "sort", "CopyNr": 0}})
        self.draw([self.numbers(3), wait, sort("sort", "n")])
        self.assert_fails("waits for the end of another")

    def test_metrics(self):
        metrics = step("metrics", "StepsMetrics", steps={"step": [{"name": "in"}, {"name": "absent"}, {"name": "sort"}]},
                       stepnamefield="name", stepidfield="type", steplinesinputfield="input", steplinesreadfield="read")
        self.draw([self.numbers(500), sort("sort", "n")], [metrics, write()])
        self.assert_gives([("in", "CsvInput", 500, 0), ("sort", "SortRows", 0, 500)])

    def injection(self, *mappings, **settings):
        listed = [dict(zip(["target_step_name", "target_attribute_key", "source_step", "source_field"], mapping))
                  for mapping in mappings]
        return step("inject", "MetaInject", filename="template.ktr", mappings={"mapping": listed}, **settings)

    def test_injection_fills_in_a_template_and_gives_its_rows(self):
        self.write({"template.ktr": transformation("template", read("read", {}), sort("sort")),
                    "spec.csv": "city,String\ncount,Integer\n", "data.txt": "Oslo;9\nLima;10\n"})
        fields = [{"source_output_field_name": name, "source_output_field_type": kind}
                  for name, kind in [("count", "Integer"), ("city", "String")]]
        inject = self.injection(("read", "FIELD_NAME", "spec", "name"), ("read", "FIELD_TYPE", "spec", "type"),
                                ("read", "FILENAME", "", "data.txt"), ("read", "DELIMITER", "", ";"),
                                ("sort", "fields/field/name", "", "count"), source_step="sort", target_file="filled.ktr",
                                source_output_fields={"source_output_field": fields})
        self.draw([read("spec", {"name": "String", "type": "String"}), inject, write()])
        self.assert_gives([(10, "Lima"), (9, "Oslo")])
        self.pan("-file=filled.ktr", says="sort.0 - Finished processing (I=0, O=0, R=2, W=2")

    def test_injection_streams_rows_in_and_names_an_unknown_key(self):
        self.write({"template.ktr": transformation("template", step("rows", "Injector"), write())})
        streaming = {"stream_source_step": "in", "stream_target_step": "rows"}
        self.draw([self.numbers(2), self.injection(("out", "HEADER", "", "Y"), **streaming)])
        self.assert_gives([["n"], [0], [1]])
        self.draw([self.numbers(2), self.injection(("out", "COLOUR", "", "red"), **streaming)])
        self.assert_fails("'COLOUR' cannot be injected into the TextFileOutput step 'out'")


if __name__ == "__main__":
    unittest.main()
