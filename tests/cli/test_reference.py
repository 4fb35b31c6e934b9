"""The reference page follows the declarations."""
import unittest
from pathlib import Path

from workspace import Workspace

PAGE = Path(__file__).resolve().parents[2] / "docs/steps.md"


class Reference(Workspace):
    def test_the_page_is_up_to_date(self):
        self.assertTrue(self.samovar("types", "--reference").stdout == PAGE.read_text(), "run ./dev docs")

    def test_the_listing_names_steps_and_entries(self):
        self.samovar("types", says=["FilterRows", "Filter rows", "TRANS"])


if __name__ == "__main__":
    unittest.main()
