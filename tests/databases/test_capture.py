"""Incremental capture on all three databases."""
import hashlib
import random
import unittest

from documents import fail, text_output, transformation
from test_loading import Runs, WithDatabase, connection


def at(minute):
    return f"'2024-03-01 {minute // 60:02}:{minute % 60:02}:00'"


def digest(*values):
    return hashlib.sha256("".join(f"{len(value)}:{value}" for value in values).encode()).hexdigest()


def capture(**settings):
    return {"name": "capture", "type": "IncrementalCapture", "connection": "db", "table": "source", "state_table": "state",
            "keys": {"key": {"column": "code"}}, "updated_column": "changed", "overlap_seconds": 600, **settings}


SYNCHRONIZE = {"name": "apply", "type": "SynchronizeAfterMerge", "connection": "db", "commit": 100, "perform_lookup": "Y",
               "operation_order_field": "operation", "order_insert": "insert", "order_update": "update",
               "order_delete": "delete", "lookup": {"table": "target", "key": {"name": "code", "field": "code"},
                                                    "value": [{"name": "code"}, {"name": "words"}]}}


class OnEachDatabase(WithDatabase):
    time = "timestamp"

    def setUp(self):
        super().setUp()
        self.sql(f"create table source (id int, code varchar(9), words varchar(9), made {self.time} null, "
                 f"changed {self.time} null, gone char(1))", "create table target (code varchar(9) primary key, words varchar(9))")

    def add(self, number, code, minute):
        self.sql(f"insert into source values ({number}, '{code}', 'first', {at(minute)}, {at(minute)}, 'N')")

    def change(self, number, minute, what):
        self.sql(f"update source set {what}, changed = {at(minute)} where id = {number}")

    def changes(self, zone="UTC", **settings):
        self.write({"out.csv": ""})
        self.run_steps(capture(**settings), text_output("out"), TZ=zone)
        rows = [line.split(";") for line in self.read("out.csv").splitlines()[1:]]
        return [f"{row[-1].strip()} {row[1].strip()}" for row in rows]

    def test_each_change_comes_once_even_with_equal_timestamps(self):
        settings = {"inserted_column": "made", "overlap_seconds": 0}
        self.assertEqual(self.changes(**settings), [])
        self.add(1, "a", 100)
        self.assertEqual(self.changes(**settings), ["insert a"])
        self.add(2, "b", 100)
        self.change(1, 100, "words = 'second'")
        self.assertEqual(self.changes(**settings), ["update a", "insert b"])
        self.assertEqual(self.changes(**settings), [])

    def test_a_late_commit_is_seen_within_the_overlap_in_any_zone(self):
        self.add(1, "a", 100)
        self.assertEqual(self.changes("Asia/Tokyo", inserted_column="made"), ["insert a"])
        self.add(2, "b", 90)
        self.add(3, "c", 89)
        self.assertEqual(self.changes("America/Lima", inserted_column="made"), ["insert b"])

    def test_a_timestamp_in_the_future_or_none_hides_nothing(self):
        self.sql("insert into source (code, changed) values ('a', '2999-01-01 00:00:00')")
        self.assertEqual(self.changes(), ["insert a"])
        self.sql("insert into source (code, changed) values ('b', '2998-01-01 00:00:00'), ('c', null)")
        self.assertEqual(self.changes(), ["insert b", "insert c"])
        self.assertEqual(self.changes(), [])

    def test_a_changed_key_is_a_delete_and_an_insert_with_deletes_first(self):
        self.add(1, "a", 0)
        self.add(2, "b", 0)
        self.changes(identity_column="id")
        self.change(1, 100, "code = 'b'")
        self.change(2, 100, "code = 'a'")
        self.assertEqual(self.changes(identity_column="id"), ["delete a", "delete b", "insert b", "insert a"])

    def test_a_failed_run_does_not_advance_the_mark(self):
        self.add(1, "a", 0)
        self.changes()
        self.add(2, "b", 100)
        self.run_steps(capture(), {"name": "wait", "type": "BlockingStep"}, fail(), exits=1)
        self.assertEqual(self.changes(), ["insert b"])

    def test_it_keeps_a_copy_in_step(self):
        for name, settings in enumerate([{}, {"inserted_column": "made"}, {"identity_column": "id"}]):
            with self.subTest(**settings):
                self.sql("delete from source", "delete from target")
                chance, step = random.Random(name), capture(capture_name=name, deleted_column="gone", **settings)
                info = {"name": "main", "unique_connections": "YN"[name % 2]}
                self.write({"main.ktr": transformation("main", step, SYNCHRONIZE, connection=connection(self.url), info=info)})
                for run in range(6):
                    statements = []
                    for number in range(run * 5, run * 5 + 5):
                        late = at(run * 8 + chance.randrange(8))
                        statements.append(f"insert into source values ({number}, 'k{number}', 'first', {late}, {late}, null)")
                        what = [f"words = 'w{number}'", "gone = 'Y'", "gone = 'N'", *[f"code = id + {1000 * (number + 1)}"] * (name == 2)]
                        statements.append(f"update source set {chance.choice(what)}, changed = {at(run * 8 + 8)} "
                                          f"where id % 7 = {chance.randrange(7)}")
                    self.sql(*statements)
                    self.pan("-file=main.ktr", SAMOVAR_BATCH_ROWS="4" if run % 2 else "4096")
                    self.assertEqual(self.sql("select code, words from target order by code"), self.sql(
                        "select code, words from source where gone is null or gone = 'N' order by code"))

    def test_with_an_insert_timestamp_only_the_overlap_is_remembered(self):
        for number in range(3):
            self.add(number, f"k{number}", number * 100)
        self.changes(inserted_column="made")
        self.change(0, 300, "words = 'second'")
        self.assertEqual(self.changes(inserted_column="made"), ["update k0"])
        self.assertEqual(self.sql("select count(*) from state where row_id <> 'mark'"), "1\n")


class Postgresql(OnEachDatabase, Runs):
    kind = "postgresql"

    def test_a_commit_that_fails_last_of_all_does_not_advance_the_mark(self):
        self.add(1, "a", 0)
        self.add(2, "b", 0)
        self.sql("alter table target add unique (words) deferrable initially deferred")
        info = {"name": "main", "unique_connections": "Y"}
        self.write({"main.ktr": transformation("main", capture(), SYNCHRONIZE, connection=connection(self.url), info=info)})
        self.pan("-file=main.ktr", exits=1, says="duplicate key")
        self.assertEqual(self.changes(), ["insert a", "insert b"])


class Mysql(OnEachDatabase, Runs):
    kind, time = "mysql", "datetime"


class Sqlite(OnEachDatabase, Runs):
    kind = "sqlite"

    def test_timestamps_may_be_milliseconds(self):
        self.sql("insert into source (code, changed) values ('a', 1700000000000)")
        self.assertEqual(self.changes(), ["insert a"])
        self.sql("insert into source (code, changed) values ('b', 1699999400000), ('c', 1699999399999)")
        self.assertEqual(self.changes(), ["insert b"])

    def test_a_state_of_the_first_format_is_read(self):
        self.add(1, "a", 100)
        self.add(2, "b", 100)
        self.sql("create table state (capture_name, row_id, changed_at, digest, key_values, format_version, run_count, clock)",
                 f"insert into state values ('main/capture/source', 'mark', 1709256600000000, "
                 f"'{digest('source', 'changed', '', 'id', 'code')}', null, 1, 1, 'time')",
                 *(f"insert into state values ('main/capture/source', '{digest(number)}', null, "
                   f"'{digest(number, code, 'first', at(100)[1:-1], at(100)[1:-1], 'N')}', '{code.encode().hex()},', null, null, null)"
                   for number, code in (("1", "a"), ("2", "b"))))
        self.change(2, 100, "code = 'c'")
        self.assertEqual(self.changes(identity_column="id"), ["delete b", "insert c"])

    def test_what_would_go_wrong_is_refused(self):
        self.add(1, "a", 0)
        self.changes()
        self.run_steps(capture(identity_column="id"), exits=3, says="other columns")
        self.run_steps(capture(updated_column="absent"), exits=3, says="no column 'absent'")
        self.add(2, "a", 0)
        self.run_steps(capture(), exits=1, says="the same key")
        self.sql("update state set format_version = 2")
        self.run_steps(capture(), exits=3, says="later version")


if __name__ == "__main__":
    unittest.main()
