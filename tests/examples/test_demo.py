"""The tour that the README opens with."""
import unittest
from pathlib import Path

from workspace import BIN, Workspace

DEMO = Path(__file__).resolve().parents[2] / "examples/demo"


class Demo(Workspace):
    def test_the_tour_commits_a_change_and_runs_it(self):
        self.call(DEMO, self.folder / "demo", says=["Wholesale starts at six packs", "nightly"], SAMOVAR_BIN=str(BIN))
        self.assertEqual(self.read("demo/out/rejects.csv"), "order,bad_field\n5018,packs\n")
        self.assertEqual(self.read("demo/out/revenue.csv").splitlines()[:2], ["country,orders,revenue", "Germany,8,1024.50"])


if __name__ == "__main__":
    unittest.main()
