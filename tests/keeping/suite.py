"""Runs this folder's tests on the database that the first argument names, with one server for all."""
import sys
import unittest

import databases
from backups import BackupTest, VerifyTest  # noqa: F401
from erasing import PurgeTest, RotationTest  # noqa: F401
from finding import SearchTest, UsesTest  # noqa: F401
from rights import AuditTest, RightsTest  # noqa: F401
from served import Served

if __name__ == "__main__":
    with databases.start(sys.argv.pop(1)) as Served.database:
        unittest.main()
