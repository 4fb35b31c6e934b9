"""The job that mails a workbook to finance, or its failure to operations."""
import contextlib
import io
import sqlite3
import unittest
import zipfile
from pathlib import Path

from servers import SmtpSink
from workspace import Workspace

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/finance"


class Finance(Workspace):
    def report(self, *words, exits):
        """The one mail that a run sends, and its one attachment."""
        with contextlib.closing(sqlite3.connect(self.folder / "shop.db")) as database:
            database.executescript((EXAMPLE / "shop.sql").read_text(encoding="utf-8"))
        with SmtpSink() as smtp:
            self.kitchen(f"-file={EXAMPLE}/weekly_report.kjb", "-param:SMTP_HOST=127.0.0.1",
                         f"-param:SMTP_PORT={smtp.port}", *words, exits=exits)
        [mail] = smtp.mails
        [attachment] = mail.message.iter_attachments()
        return mail, attachment

    def test_finance_gets_the_workbook(self):
        mail, workbook = self.report(exits=0)
        self.assertEqual((mail.recipients, workbook.get_filename()), (["finance@example.com"], "open_invoices.xlsx"))
        with zipfile.ZipFile(io.BytesIO(workbook.get_content())) as parts:
            content = "".join(parts.read(name).decode() for name in parts.namelist())
        for value in "Teehaus Köln", ">681.5<", ">74.25<":
            self.assertIn(value, content)
        self.samovar("check", EXAMPLE, says="no problems")

    def test_operations_gets_the_log_of_a_failed_query(self):
        mail, log = self.report("-param:DATABASE=empty.db", exits=1)
        self.assertEqual((mail.recipients, mail.message["Subject"]), (["operations@example.com"], "FAILED: weekly_report"))
        self.assertIn("Mail operations : Followed link after failure", mail.message.get_body().get_content())
        self.assertIn("no such table: invoices", log.get_content())

    def test_operations_hears_when_finance_is_refused(self):
        mail, _ = self.report("-param:FINANCE=nobody@example.com", exits=1)
        self.assertEqual(mail.recipients, ["operations@example.com"])


if __name__ == "__main__":
    unittest.main()
