"""Sorting, grouping and joining of seeded random rows, against the same done in Python."""
import itertools
import random
import unittest

from flows import Flows, as_csv, read, sort, step, write

FIELDS = {"word": "String", "number": "Integer", "position": "Integer"}
LETTERS = "aAbB zé\uff5e\U0001f600"


def random_rows(seed, count, numbers):
    rng = random.Random(seed)
    pool = [None, 0, -1, 255, 256, -256, -257, 2**40, -2**40] + [rng.randint(-10**6, 10**6) for _ in range(numbers)]
    return [("".join(rng.choices(LETTERS, k=rng.choice([0, 1, 2, 2, 12]))) or None, rng.choice(pool), position)
            for position in range(count)]


def order_of(value):
    """Null is least, and text goes by UTF-16 code unit."""
    return (0,) if value is None else (1, value.encode("utf-16-be") if isinstance(value, str) else value)


def aggregates(**kinds):
    return {"field": [{"aggregate": kind.lower(), "subject": subject, "type": kind} for kind, subject in kinds.items()]}


def grouped(rows, column):
    groups = {}
    for row in rows:
        groups.setdefault(row[column], []).append(row)
    return groups


class Relational(Flows):
    def given(self, name, rows):
        self.write({f"{name}.csv": as_csv(rows)})
        return read(name, FIELDS)

    def test_sort_is_stable_in_memory_and_over_hundreds_of_spilled_runs(self):
        rows = random_rows(1, 150_000, 20)
        self.draw([self.given("in", rows), sort("sort", "word", "-number"), write()])
        by_number = sorted(rows, key=lambda row: order_of(row[1]), reverse=True)
        self.assert_gives(sorted(by_number, key=lambda row: order_of(row[0])))

    def test_sort_keeps_the_first_row_of_each_key(self):
        rows = random_rows(2, 30_000, 500)
        self.draw([self.given("in", rows), sort("sort", "number", unique_rows="Y"), write()])
        self.assert_gives(sorted((group[0] for group in grouped(rows, 1).values()), key=lambda row: order_of(row[1])))

    def test_unique_counts_runs(self):
        rows = random_rows(3, 3000, 0)
        unique = step("unique", "Unique", count_rows="Y", count_field="count", fields={"field": {"name": "number"}})
        self.draw([self.given("in", rows), unique, write()])
        runs = [list(run) for _, run in itertools.groupby(rows, lambda row: row[1])]
        self.assert_gives([(*run[0], len(run)) for run in runs])

    def test_memory_group_by_gives_the_same_groups_when_it_spills(self):
        rows = random_rows(4, 60_000, 40_000)
        group = step("group", "MemoryGroupBy", group={"field": {"name": "number"}},
                     fields=aggregates(COUNT_ANY="", MAX="word", LAST_INCL_NULL="word", CONCAT_STRING="word"))
        self.draw([self.given("in", rows), group, write()])
        expected = []
        for number, members in grouped(rows, 1).items():
            words = [row[0] for row in members]
            expected.append((number, len(members), max(words, key=order_of), words[-1], "".join(filter(None, words))))
        self.assert_gives(expected, sorted)

    def test_group_by_puts_results_beside_all_rows(self):
        rows = sorted(random_rows(5, 40_000, 0), key=lambda row: order_of(row[1]))
        group = step("group", "GroupBy", all_rows="Y", add_linenr="Y", linenr_fieldname="line",
                     group={"field": {"name": "number"}}, fields=aggregates(CUM_SUM="position", SUM="position"))
        self.draw([self.given("in", rows), group, write()])
        expected = []
        for members in grouped(rows, 1).values():
            sums = list(itertools.accumulate(row[2] for row in members))
            expected += [(*row, so_far, sums[-1], line) for line, (row, so_far) in enumerate(zip(members, sums), 1)]
        self.assert_gives(expected)

    def test_a_sum_that_overflows_fails(self):
        group = step("group", "GroupBy", fields=aggregates(SUM="number"))
        self.draw([self.given("in", [("a", 2**62, 0), ("b", 2**62, 1)]), group, write()])
        self.assert_fails("the sum of 'number' is too large")

    def test_every_copy_of_a_lookup_has_the_whole_table(self):
        rows, table = random_rows(6, 5000, 0), random_rows(7, 300, 0)
        lookup = step("lookup", "StreamLookup", copies=3, **{"from": "table"},
                      lookup={"key": {"name": "word", "field": "word"}, "value": {"name": "position", "default": -1}})
        self.draw([self.given("in", rows), lookup, write()], [self.given("table", table), lookup])
        last = {row[0]: row[2] for row in table}
        self.assert_gives([(*row, last.get(row[0], -1)) for row in rows], sorted)

    def test_a_lookup_table_larger_than_memory(self):
        rows, table = random_rows(10, 3000, 30_000), random_rows(10, 80_000, 30_000)
        lookup = step("lookup", "StreamLookup", **{"from": "table"},
                      lookup={"key": {"name": "number", "field": "number"}, "value": {"name": "position", "default": -1}})
        self.draw([self.given("in", rows), lookup, write()], [self.given("table", table[3000:]), lookup])
        last = {row[1]: row[2] for row in table[3000:]}
        self.assert_gives([(*row, last.get(row[1], -1)) for row in rows])

    def join(self, kind):
        return step("join", "MergeJoin", join_type=kind, step1="left", step2="right",
                    keys_1={"key": "number"}, keys_2={"key": "number"})

    def test_full_outer_join_of_inputs_that_descend(self):
        left, right, join = random_rows(8, 900, 60), random_rows(9, 700, 60), self.join("FULL OUTER")
        self.draw([self.given("a", left), sort("left", "-number"), join, write()],
                  [self.given("b", right), sort("right", "-number"), join])
        lefts, rights, absent = grouped(left, 1), grouped(right, 1), [(None,) * 3]
        self.assert_gives([one + other for key in sorted(lefts | rights, key=order_of, reverse=True)
                           for one in lefts.get(key, absent) for other in rights.get(key, absent)])

    def test_a_join_fails_only_if_disorder_could_lose_matches(self):
        rows, join = [("a", 2, 0), ("b", 1, 1)], self.join("INNER")
        self.draw([self.given("left", rows), join, write()], [self.given("right", rows), join])
        self.assert_gives([row + row for row in rows])
        self.given("right", rows[:1])
        self.assert_gives([row + row for row in rows[:1]])
        self.given("right", rows[::-1])
        self.assert_fails("row 2 of 'left' is out of order")


if __name__ == "__main__":
    unittest.main()
