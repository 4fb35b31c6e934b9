"""Entries that change files, and above all what they leave when they fail."""
import fcntl
import os
import random
import stat
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

from documents import note
from entries import Entries, entry, route

LARGE = random.Random(1).randbytes(100_000).hex()


def unzip(**settings):
    return entry("UNZIP", **{"zipfilename": "a.zip", "targetdirectory": "top/out", "createfolder": "Y",
                             "iffileexists": "OVERWRITE", **settings})


def zip_up(**settings):
    return entry("ZIP_FILE", **{"sourcedirectory": "in", "zipfilename": "out/a.zip", **settings})


class CopyingAndMoving(Entries):
    def test_a_copy_that_fails_part_way_leaves_the_old_file_and_the_source(self):
        self.write({"in/a": LARGE, "in/b": "new", "out/a": "good"})
        self.run_on_a_full_disk(entry("COPY_FILES", route("in", "out"), overwrite_files="Y", remove_source_files="Y"))
        self.assertEqual(self.files("out"), {"a": "good", "b": "new"})
        self.assertEqual(self.files("in"), {"a": LARGE})

    def test_a_move_to_another_file_system_is_whole_or_not_at_all(self):
        other = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm")))
        if other.stat().st_dev == self.folder.stat().st_dev:
            self.skipTest("there is no second file system")
        self.write({"in/a": LARGE, other / "a": "good"})
        (self.folder / "in/a").chmod(0o640)
        move = entry("MOVE_FILES", route("in", other), iffileexists="overwrite_file")
        self.run_on_a_full_disk(move)
        self.assertEqual((self.files("in"), self.files(other)), ({"a": LARGE}, {"a": "good"}))
        self.run_job(move)
        self.assertEqual((self.files("in"), self.files(other)), ({}, {"a": LARGE}))
        self.assertEqual(stat.S_IMODE((other / "a").stat().st_mode), 0o640)

    def test_a_file_that_is_its_own_destination_survives(self):
        self.write({"in/a": "only"})
        (self.folder / "link").symlink_to("in")
        for each in [entry("COPY_FILES", route("in", "link"), overwrite_files="Y", remove_source_files="Y"),
                     entry("MOVE_FILES", route("in", "link"), iffileexists="delete_file"),
                     entry("MOVE_FILES", route("in/a", "in"), iffileexists="overwrite_file")]:
            self.run_job(each, exits=1)
            self.assertEqual(self.files("in"), {"a": "only"})

    def test_a_pipe_is_refused_and_not_waited_for(self):
        self.write({"in/b": "b"})
        os.mkfifo(self.folder / "in/a")
        self.run_job(entry("COPY_FILES", route("in", "out"), create_destination_folder="Y"), exits=1, says="is a pipe")
        self.assertEqual(self.names("out"), ["b"])

    def test_a_tree_moves_with_dates_and_empty_folders_or_flat(self):
        self.write({"in/sub/a.csv": "a", "in/b": "b"})
        (self.folder / "in/empty").mkdir()
        common = {"include_subfolders": "Y", "create_destination_folder": "Y"}
        self.run_job(entry("MOVE_FILES", route("in", "out"), simulate="Y", **common))
        self.assertFalse((self.folder / "out").exists())
        self.run_job(entry("MOVE_FILES", route("in/", "out/"), move_empty_folders="Y", SpecifyFormat="Y",
                           date_time_format="'-'G", AddDateBeforeExtension="Y", **common))
        self.assertEqual((self.names("in"), self.names("out")), (["sub"], ["b-AD", "empty", "sub", "sub/a-AD.csv"]))
        self.run_job(entry("MOVE_FILES", route("out", "flat"), DoNotKeepFolderStructure="Y", **common))
        self.assertEqual(self.names("flat"), ["a-AD.csv", "b-AD"])

    def test_unique_names_never_collide(self):
        self.write({f"in/{number}/a": str(number) for number in range(30)})
        self.run_job(entry("MOVE_FILES", route("in", "out"), include_subfolders="Y", create_destination_folder="Y",
                           DoNotKeepFolderStructure="Y", iffileexists="unique_name"))
        self.assertEqual(sorted(map(int, self.files("out").values())), list(range(30)))

    def test_a_file_whose_place_is_taken_can_go_elsewhere(self):
        self.write({"in/a": "new", "in/b": "b", "out/a": "old"})
        self.run_job(entry("MOVE_FILES", route("in", "out"), iffileexists="move_file", destinationFolder="aside",
                           create_move_to_folder="Y"))
        self.assertEqual((self.files("out"), self.files("aside")), ({"a": "old", "b": "b"}, {"a": "new"}))

    def test_errors_are_tolerated_up_to_the_limit(self):
        for limit, exits, left in [(2, 1, ["a"]), (3, 0, [])]:
            self.write({"in/a": "a"})
            self.run_job(entry("MOVE_FILES", route("x", "out") + route("y", "out") + route("in", "out"),
                               create_destination_folder="Y", success_condition="success_if_errors_less",
                               nr_errors_less_than=limit), exits=exits)
            self.assertEqual(self.names("in"), left)

    def test_result_files_of_one_name_do_not_replace_each_other(self):
        self.write({"in/1/a": "one", "in/2/a": "two"})
        self.run_job(entry("ADD_RESULT_FILENAMES", [{"name": "in"}], include_subfolders="Y"),
                     entry("COPY_MOVE_RESULT_FILENAMES", action="move", destination_folder="out", OverwriteFile="Y",
                           CreateDestinationFolder="Y"), exits=1, says="would both become")
        self.assertEqual((self.files("in"), self.files("out")), ({"2/a": "two"}, {"a": "one"}))


class Deleting(Entries):
    def test_links_are_not_followed(self):
        self.write({"keep/a": "a", "work/b": "b"})
        (self.folder / "work/link").symlink_to("../keep")
        (self.folder / "link").symlink_to("keep")
        self.run_job(entry("DELETE_FILES", [{"name": "work"}], include_subfolders="Y"),
                     entry("DELETE_FOLDERS", [{"name": "work"}, {"name": "link/"}]))
        self.assertEqual(self.names(""), ["keep", "keep/a", "main.kjb"])

    def test_an_empty_name_or_a_row_without_a_wildcard_deletes_nothing(self):
        self.write({"in/a": "a"})
        self.run_job(entry("DELETE_FILES", [{"name": "${X}"}]), entry("DELETE_FOLDERS", [{"name": "${X}"}]),
                     parameters={"X": ""})
        self.run_job(self.rows(["in"]), entry("DELETE_FILES", arg_from_previous="Y"), exits=1, says="need 2 fields")
        self.assertEqual(self.files("in"), {"a": "a"})


class Unzipping(Entries):
    def test_an_archive_with_a_name_that_leads_out_is_refused_whole(self):
        for name in ["../evil", "a/../../evil", "..\\evil", "/../evil", "../evil/"]:
            with self.subTest(name):
                self.pack("a.zip", {"good": "x", name: "x"})
                self.run_job(unzip(afterunzip=1), exits=1, says="could lead out of")
                self.assertEqual(self.names(""), ["a.zip", "main.kjb", "top", "top/out"])

    def test_the_archives_own_name_cannot_lead_out(self):
        self.pack("...zip", {"evil": "x"})
        self.run_job(unzip(zipfilename="...zip", rootzip="Y"), exits=1, says="could lead out of")
        self.assertEqual(self.names("top"), ["out"])

    def test_an_absolute_name_lands_inside(self):
        self.pack("a.zip", {f"{self.folder}/evil": "x"})
        self.run_job(unzip())
        self.assertEqual(self.files("top/out"), {f"{self.folder}/evil".lstrip("/"): "x"})
        self.assertFalse((self.folder / "evil").exists())

    def test_a_link_in_the_archive_becomes_a_file(self):
        link = zipfile.ZipInfo("link")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        self.pack("a.zip", {link: "..", "link/evil": "x"})
        self.run_job(unzip(), exits=1)
        self.assertEqual(self.files("top"), {"out/link": ".."})

    def test_a_link_in_the_target_is_not_followed_out(self):
        self.write({"top/secret": "good", "top/out/other": ""})
        (self.folder / "top/out/up").symlink_to("..")
        (self.folder / "top/out/file").symlink_to("../secret")
        (self.folder / "top/out/dangling").symlink_to("../new")
        for name, exits in [("up/secret", 1), ("up/new/a", 1), ("file", 1), ("dangling/a", 1), ("dangling", 0)]:
            with self.subTest(name):
                self.pack("a.zip", {name: "evil"})
                self.run_job(unzip(), exits=exits)
                self.assertEqual((sorted(os.listdir(self.folder / "top")), self.read("top/secret")),
                                 (["out", "secret"], "good"))

    def test_a_bomb_is_refused_before_anything_is_written(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("zeros", bytes(1 << 20))
            archive.filelist *= 300  # Each is listed as a member, and all share the same bytes.
            archive.filelist[0].file_size = 16 << 20
        self.run_job(unzip(), exits=1, says="which is the limit")
        self.assertEqual(self.names("top/out"), [])

    def test_a_damaged_member_replaces_nothing_and_the_archive_stays(self):
        self.pack("a.zip", {"a": "hello world"})
        self.write({"a.zip": (self.folder / "a.zip").read_bytes().replace(b"world", b"wyrld"), "top/out/a": "good"})
        self.run_job(unzip(afterunzip=1), exits=1, says="is damaged")
        self.assertEqual(self.files("top/out"), {"a": "good"})
        self.assertTrue((self.folder / "a.zip").exists())

    def test_what_becomes_of_files_that_exist(self):
        self.pack("a.zip", {"less": "new", "same": "new", "more": "new"})
        for choice, replaced in [("OVERWRITE_DIFF_SIZE", ["less", "more"]), ("OVERWRITE_EQUAL_SIZE", ["same"]),
                                 ("OVERWRITE_ZIP_BIG", ["less"]), ("OVERWRITE_ZIP_BIG_SMALL_EQUAL", ["more", "same"])]:
            self.write({"less": "o", "same": "old", "more": "older"}, "top/out")
            self.run_job(unzip(iffileexists=choice))
            self.assertEqual(sorted(name for name, text in self.files("top/out").items() if text == "new"), replaced)
        self.run_job(unzip(iffileexists="UNIQ", wildcard="less"))
        self.assertEqual((len(self.files("top/out")), self.read("top/out/less")), (4, "o"))

    def test_a_folder_of_archives_with_their_own_dates(self):
        (self.folder / "in").mkdir()
        self.pack("in/one.zip", {zipfile.ZipInfo("a.csv", (2020, 2, 3, 4, 5, 6)): "a"})
        self.pack("in/two.zip", {"b": "b"})
        self.run_job(unzip(zipfilename="in", wildcardSource=r"one\..*", adddate="Y", addOriginalTimestamp="Y",
                           setOriginalModificationDate="Y", afterunzip=2, movetodirectory="done",
                           create_move_to_directory="Y"))
        self.assertEqual(time.gmtime((self.folder / "top/out/a_20200203.csv").stat().st_mtime)[:6], (2020, 2, 3, 4, 5, 6))
        self.assertEqual((self.names("in"), self.names("done")), (["two.zip"], ["one.zip"]))


class Zipping(Entries):
    def test_a_failed_addition_leaves_the_old_archive_and_the_sources(self):
        self.write({"in/large": LARGE, "out/other": ""})
        self.pack("out/a.zip", {"old": "good"})
        self.run_on_a_full_disk(zip_up(ifzipfileexists=1, afterzip=1))
        self.write({"in/old": "new"})
        self.run_job(zip_up(ifzipfileexists=1, afterzip=1), exits=1, says="'old' twice")
        self.assertEqual((self.members("out/a.zip"), self.names("in")), ({"old": "good"}, ["large", "old"]))
        self.assertEqual(self.names("out"), ["a.zip", "other"])

    def test_an_archive_in_its_source_folder_is_neither_packed_nor_deleted(self):
        for name in "aé":
            self.write({f"in/{name}": name})
            self.run_job(zip_up(zipfilename="in/all.zip", ifzipfileexists=1, afterzip=1))
        self.assertEqual((self.names("in"), self.members("in/all.zip")), (["all.zip"], {"a": "a", "é": "é"}))

    def test_rows_name_the_files_and_part_of_their_path_is_kept(self):
        self.write({"in/x/a": "1", "in/y/a": "2"})
        self.run_job(self.rows(["in/x/a", "", "", "a.zip"], ["in/y/a", "", "", "a.zip"], ["in/y", "a", "", "b.zip"]),
                     zip_up(isfromprevious="Y", ifzipfileexists=1, stored_source_path_depth=2))
        self.assertEqual((self.members("a.zip"), self.members("b.zip")), ({"x/a": "1", "y/a": "2"}, {"a": "2"}))

    def test_another_name_and_no_compression(self):
        self.write({"in/a": "a" * 9999})
        self.run_job(zip_up(ifzipfileexists=0), zip_up(ifzipfileexists=0, compressionrate=0))
        self.assertEqual([(self.folder / "out" / name).stat().st_size > 9999 for name in self.names("out")], [False, True])


class Others(Entries):
    def test_line_ends_are_converted_and_binary_files_refused(self):
        for conversion, before, after in [("guess", b"a\r\nb\r\n", b"a\nb\n"), ("guess", b"a\r\nb\n", b"a\r\nb\r\n"),
                                          ("dostounix", b"a\r\r\nb\rc\r", b"a\r\nb\rc\r"),
                                          ("unixtodos", "a\n".encode("utf-16"), None)]:
            self.write({"a": before})
            self.run_job(entry("DOS_UNIX_CONVERTER", [{"source_filefolder": "a", "ConversionType": conversion}]),
                         exits=0 if after else 1)
            self.assertEqual((self.folder / "a").read_bytes(), after or before)

    def test_folders_are_compared_by_path_then_size_then_content(self):
        self.write({"one/sub/a": "ab", "two/sub/a": "xy", "three/a": "ab", "three/sub/b": "ab"})
        for other, more, expected in [("two", {"compare_filesize": "Y"}, True), ("two", {"compare_filecontent": "Y"}, False),
                                      ("three", {"compareonly": "only_folders"}, True),
                                      ("three", {"compareonly": "specify", "wildcard": "a"}, False)]:
            self.assertEqual(self.verdict(entry("FOLDERS_COMPARE", filename1="one", filename2=other,
                                                include_subfolders="Y", **more)), expected)

    def test_a_lock_of_either_kind_is_seen(self):
        self.write({"in/a": "a"})
        check = entry("CHECK_FILES_LOCKED", [{"name": "in"}])
        for lock in [fcntl.flock, fcntl.lockf]:
            with open(self.folder / "in/a", "a") as file:
                lock(file, fcntl.LOCK_EX)
                self.run_job(check, exits=1, says="in/a is locked")
        self.assertTrue(self.verdict(check))

    def test_a_wait_ends_when_the_file_appears(self):
        self.draw(entry("WAIT_FOR_FILE", filename="flag", check_cycle_time=1, maximum_timeout=100), note("seen"))
        kitchen = self.start("kitchen", "-file=main.kjb")
        next(line for line in kitchen.stdout if "Starting entry" in line)
        self.write({"flag": ""})
        self.assertEqual((kitchen.wait(60), self.read("path.txt")), (0, "seen\n"))


if __name__ == "__main__":
    unittest.main()
