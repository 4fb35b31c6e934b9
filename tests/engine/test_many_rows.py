"""The steps that hold rows or look across batches, on seeded random rows, against the same done in Python."""
import itertools
import random
import statistics
import unittest

from flows import step, write
from row_steps import RowSteps, error_hop, fields, names

TYPES = {"key": "Integer", "text": "String"}


def random_rows(seed, count, keys, width=1):
    """With a width of 100, ten thousand rows pass the smallest memory budget."""
    rng = random.Random(seed)
    return [(rng.randrange(keys), rng.choice("abé") * width) for _ in range(count)]


def by_key(rows):
    return sorted(rows, key=lambda row: row[0])


def with_key(rows, key):
    return [row for row in rows if row[0] == key]


class Spilling(RowSteps):
    def test_unique_rows_and_their_repeats_keep_their_order(self):
        rows = random_rows(1, 30_000, 8_000, 100)
        seen, firsts, repeats = set(), [], []
        for row in rows:
            (repeats if row in seen else firsts).append(row)
            seen.add(row)
        unique = step("unique", "UniqueRowsByHashSet", reject_duplicate_row="Y")
        self.check(TYPES, rows, [unique], firsts)
        self.draw([self.given(TYPES, rows), unique, write()], step_error_handling=error_hop("unique", "out"))
        self.assert_gives(repeats)

    def test_groups_with_more_values_than_memory_holds(self):
        rng = random.Random(9)
        rows = by_key((rng.choice([0, 0, 0, 1, 2, 2]), rng.randrange(20_000) * 2) for _ in range(30_000))
        results = fields(*({"aggregate": how, "subject": "value", "type": how, "valuefield": "+"}
                           for how in ("MEDIAN", "COUNT_DISTINCT", "CONCAT_STRING")))
        groups = [[value for _, value in with_key(rows, key)] for key in range(3)]
        expected = [(key, int(statistics.median(values)), len(set(values)), "+".join(map(str, values)))
                    for key, values in enumerate(groups)]
        plain = [{"name": name, "type": kind, "format": "0"} for name, kind in
                 [("key", "Integer"), ("MEDIAN", "Number"), ("COUNT_DISTINCT", "Integer"), ("CONCAT_STRING", "String")]]
        for kind, given in [("GroupBy", rows), ("MemoryGroupBy", sorted(rows, key=lambda row: row[0] == 1))]:
            group = step("group", kind, group=names("key"), fields=results)
            self.draw([self.given({"key": "Integer", "value": "Integer"}, given), group, write(fields={"field": plain})])
            self.assert_gives(expected, sorted)

    def test_blocked_rows_keep_their_order(self):
        rows = random_rows(2, 20_000, 10**9, 100)
        self.check(TYPES, rows, [step("block", "BlockingStep", pass_all_rows="Y")], rows)

    def test_a_product_keeps_its_order(self):
        few, many, pair = random_rows(3, 4, 9), random_rows(4, 15_000, 9, 100), random_rows(5, 2, 9)
        join = step("join", "JoinRows", main="few",
                    compare={"condition": {"leftvalue": "key", "function": "=", "rightvalue": "key_1"}})
        self.draw([self.given(TYPES, many, "many"), join, write()], [self.given(TYPES, few, "few"), join],
                  [self.given(TYPES, pair, "pair"), join])
        self.assert_gives([a + b + c for a in few for b in many if a[0] == b[0] for c in pair])


class SortedInputs(RowSteps):
    def feed(self, joining, *inputs):
        self.draw(*([self.given(TYPES, rows, f"in{index}"), joining] for index, rows in enumerate(inputs)), [joining, write()])

    def multiway(self, kind):
        return step("join", "MultiwayMergeJoin", join_type=kind, number_input=3, step0="in0", step1="in1", step2="in2",
                    keys={"key": ["key"] * 3})

    def test_multiway_joins(self):
        inputs = [by_key(random_rows(seed, 300, 150)) for seed in range(3)]
        for kind, missing in [("INNER", []), ("FULL OUTER", [(None, None)])]:
            self.feed(self.multiway(kind), *inputs)
            runs = [[with_key(rows, key) for rows in reversed(inputs)] for key in range(150)]
            self.assert_gives([a + b + c for run in runs if any(run)
                               for c, b, a in itertools.product(*(rows or missing for rows in run))])

    def test_sorted_merge(self):
        inputs = [by_key(random_rows(seed, count, 150, 0)) for seed, count in enumerate([500, 0, 30, 200])]
        self.feed(step("merge", "SortedMerge", fields=fields({"name": "key", "ascending": "Y"})), *inputs)
        self.assert_gives(by_key(itertools.chain(*inputs)))

    def diff(self):
        return step("diff", "MergeRows", reference="in0", compare="in1", keys={"key": "key"}, values={"value": "text"},
                    flag_field="flag")

    def test_merge_rows(self):
        old, new = (by_key(random_rows(seed, 400, 300)) for seed in (6, 7))
        self.feed(self.diff(), old, new)
        pairs = [pair for key in range(300) for pair in itertools.zip_longest(with_key(old, key), with_key(new, key))]
        self.assert_gives([(*(b or a), "new" if not a else "deleted" if not b else "identical" if a == b else "changed")
                           for a, b in pairs])

    def test_disorder_fails_only_where_it_can_lose_a_match(self):
        ordered, unordered = [(1, "a"), (2, "b")], [(2, "b"), (1, "a")]
        self.feed(self.diff(), [], unordered)
        self.assert_gives([(*row, "new") for row in unordered])
        self.feed(self.diff(), ordered, unordered)
        self.assert_fails("row 2 of 'in1' is out of order")
        self.feed(self.multiway("INNER"), ordered, ordered, unordered)
        self.assert_fails("row 2 of 'in2' is out of order")


class Runs(RowSteps):
    rows_in = by_key(random_rows(8, 1000, 40))
    runs = [list(run) for _, run in itertools.groupby(rows_in, lambda row: row[0])]

    def test_lead_and_lag(self):
        looks = fields({"aggregate": "ahead", "subject": "text", "type": "LEAD", "valuefield": 9},
                       {"aggregate": "back", "subject": "text", "type": "LAG", "valuefield": 20})
        self.check_added(TYPES, [step("window", "AnalyticQuery", group=names("key"), fields=looks)],
                         [(*row, run[at + 9][1] if at + 9 < len(run) else None, run[at - 20][1] if at >= 20 else None)
                          for run in self.runs for at, row in enumerate(run)])

    def test_denormaliser(self):
        counts = fields(*({"field_name": "text", "key_value": letter, "target_name": letter, "target_type": "Integer",
                           "target_aggregation_type": "COUNT_ALL"} for letter in "aé"))
        self.check(TYPES, self.rows_in, [step("pivot", "Denormaliser", key_field="text", group=names("key"), fields=counts)],
                   [(run[0][0], *(run.count((run[0][0], letter)) for letter in "aé")) for run in self.runs])


if __name__ == "__main__":
    unittest.main()
