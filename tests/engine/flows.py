"""Builds transformations of any shape around CSV files, and runs them under several tunings."""
import csv
import io

from documents import xml
from workspace import Workspace

TUNINGS = [{}, {"SAMOVAR_BATCH_ROWS": "7", "SAMOVAR_CORES": "1"},
           {"SAMOVAR_BATCH_ROWS": "100", "SAMOVAR_CORES": "4", "SAMOVAR_MEMORY_MB": "1"}]


def step(name, kind, **settings):
    return {"name": name, "type": kind, **settings}


def read(name, fields, **settings):
    """Reads NAME.csv. `fields` maps names to types."""
    declared = [{"name": field, "type": kind} for field, kind in fields.items()]
    return step(name, "CsvInput", **{"filename": f"{name}.csv", "separator": ",", "enclosure": '"', "header": "N",
                                     "fields": {"field": declared}, **settings})


def write(name="out", file=None, **settings):
    return step(name, "TextFileOutput", **{"separator": ",", "enclosure": '"', "enclosure_fix_disabled": "N",
                                           "file": {"name": name, "extention": "csv", **(file or {})}, **settings})


def sort(name, *keys, **settings):
    """A key that starts with a minus sign descends."""
    fields = [{"name": key.lstrip("-"), "ascending": not key.startswith("-")} for key in keys]
    return step(name, "SortRows", fields={"field": fields}, **settings)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_texts(rows):
    return [["" if value is None else str(value) for value in row] for row in rows]


class Flows(Workspace):
    def draw(self, *chains, **more):
        """Each chain is a list of steps with a hop from each to the next."""
        steps = {link["name"]: link for chain in chains for link in chain}
        hops = [{"from": left["name"], "to": right["name"]} for chain in chains for left, right in zip(chain, chain[1:])]
        self.write({"main.ktr": xml("transformation", {"order": {"hop": hops}, "step": list(steps.values()), **more})})

    def run_flow(self, **checks):
        return self.pan("-file=main.ktr", **checks)

    def rows(self, name="out"):
        with open(self.folder / f"{name}.csv", newline="", encoding="utf-8") as file:
            return list(csv.reader(file))

    def assert_gives(self, expected, arrange=list):
        for tuning in TUNINGS:
            with self.subTest(**tuning):
                self.run_flow(**tuning)
                found, wanted = arrange(self.rows()), arrange(as_texts(expected))
                self.assertEqual(next((pair for pair in zip(found, wanted) if pair[0] != pair[1]), None), None)
                self.assertEqual(len(found), len(wanted))

    def assert_fails(self, *says):
        for tuning in TUNINGS:
            with self.subTest(**tuning):
                self.run_flow(exits=1, says=says, **tuning)
