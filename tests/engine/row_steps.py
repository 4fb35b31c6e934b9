"""Runs one step, or a few, on rows that a test spells out."""
from flows import Flows, as_csv, read, write


def fields(*items):
    return {"field": list(items)}


def names(*listed):
    return fields(*({"name": name} for name in listed))


def error_hop(source, target, **columns):
    return {"error": {"source_step": source, "target_step": target, "is_enabled": "Y", **columns}}


class RowSteps(Flows):
    def given(self, types, rows, name="in"):
        self.write({f"{name}.csv": as_csv(rows, quoting=1)})
        return read(name, types, newline_possible="Y")

    def check(self, types, rows, steps, expected):
        self.draw([self.given(types, rows), *steps, write()])
        self.assert_gives(expected)

    def check_added(self, types, steps, rows):
        """Each row starts with the values that come in, and goes on with those that are added."""
        self.check(types, [row[:len(types)] for row in rows], steps, rows)

    def check_fails(self, types, rows, steps, *says):
        self.draw([self.given(types, rows), *steps, write()])
        self.assert_fails(*says)
