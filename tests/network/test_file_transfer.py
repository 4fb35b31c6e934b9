"""The entries FTP, FTP_PUT, FTP_DELETE, SFTP and SFTPPUT, and the step SFTPPut."""
import random
import re
import unittest

from calls import ENCRYPTED, Calls, entry
from documents import job
from servers import PASSWORD, USER, Certificate, FtpServer, Server, SftpServer, Tunnel, run

LARGE = random.Random(1).randbytes(150_000).hex() + "\0\r\n\n"
AWKWARD = {" größe 100% #1;type=a.csv": "a", "-it's \"b\".csv": "", "large.csv": LARGE}
LOGIN = {"servername": "127.0.0.1", "username": USER, "password": ENCRYPTED}
KEEP_RESULT = entry("COPY_MOVE_RESULT_FILENAMES", action="copy", destination_folder="listed", CreateDestinationFolder="Y")


class Transfers(Calls):
    def files(self, below):
        top = self.folder / below
        return {str(path.relative_to(top)): path.read_bytes().decode() for path in top.rglob("*") if path.is_file()}


class Ftp(Transfers):
    def setUp(self):
        super().setUp()
        for name in "remote", "out":
            (self.folder / name).mkdir()
        self.server = self.enterContext(FtpServer(self.folder / "remote"))

    def ftp(self, kind="FTP", **settings):
        return entry(kind, **{**LOGIN, "port": self.server.port, "serverport": self.server.port, "binary": "Y",
                              "targetdirectory": "out", "localDirectory": "in", "control_encoding": "UTF-8", **settings})

    def test_files_go_up_and_come_down_and_move_on(self):
        self.write({**AWKWARD, "other.txt": "x"}, "in")
        self.write({"remote/a b/sub.csv/deep": "d"})
        self.run_job(self.ftp("FTP_PUT", remoteDirectory="/a b", wildcard=r".*\.csv", remove="Y", active="Y"),
                     self.ftp(ftpdirectory="a b\\", movefiles="Y", movetodirectory="../done/today", createmovefolder="Y"), KEEP_RESULT)
        for folder in "out", "remote/done/today", "listed":
            self.assertEqual(self.files(folder), AWKWARD)
        self.assertEqual((self.files("in"), self.files("remote/a b")), ({"other.txt": "x"}, {"sub.csv/deep": "d"}))

    def test_text_mode_converts_line_ends_and_refuses_what_is_not_text(self):
        self.write({"in/a": "unix\nwindows\r\n" * 20_000})
        self.run_job(self.ftp("FTP_PUT", binary="N"), self.ftp(binary="N"))
        self.assertTrue(self.files("remote") == self.files("out") == {"a": "unix\nwindows\n" * 20_000})
        self.write({"in/b": LARGE, "remote/c": LARGE})
        self.run_job(self.ftp("FTP_PUT", binary="N", remove="Y", wildcard="b"), exits=1, says="turn on binary mode")
        self.run_job(self.ftp(binary="N", remove="Y", wildcard="c"), exits=1, says="turn on binary mode")
        self.assertEqual([sorted(self.files(name)) for name in ("in", "remote", "out")], [["a", "b"], ["a", "c"], ["a"]])

    def test_files_that_are_there_already(self):
        self.write({"remote/a.txt": "new", "out/a.txt": "old", "in/a.txt": "newer", "in/b": "b"})
        self.run_job(self.ftp(only_new="Y", remove="Y"), self.ftp("FTP_PUT", only_new="Y"))
        self.run_job(self.ftp(only_new="Y", ifFileExists="ifFileExistsFail"), exits=1, says="is there already")
        self.assertEqual((self.files("out"), self.files("remote")), ({"a.txt": "old"}, {"a.txt": "new", "b": "b"}))
        self.run_job(self.ftp(only_new="Y", ifFileExists="ifFileExistsCreateUniq", wildcard="a.*"),
                     self.ftp(name="dated", adddate="Y", AddDateBeforeExtension="Y", wildcard="a.*"))
        self.assertEqual({re.sub(r"\d", "0", name): text for name, text in self.files("out").items()},
                         {"a.txt": "old", "a00000000_000000000.txt": "new", "a_00000000.txt": "new"})

    def test_a_broken_download_leaves_the_good_file_and_the_source(self):
        self.write({"remote/broken": LARGE, "remote/whole": "w", "out/broken": "good"})
        self.run_job(self.ftp(remove="Y"), exits=1, says="cannot get broken")
        self.assertEqual(self.files("out"), {"broken": "good"})
        self.run_job(self.ftp(remove="Y", success_condition="success_when_at_least", nr_limit=1))
        self.assertEqual((self.files("out"), list(self.files("remote"))), ({"broken": "good", "whole": "w"}, ["broken"]))

    def test_a_listed_name_cannot_lead_out_of_the_folder(self):
        self.write({"remote/x/alias ..|escaped": "", "remote/escaped": "evil", "remote/x/..\\escaped": "evil"})
        done = self.run_job(self.ftp(ftpdirectory="x", wildcard=r"\.\..*", success_condition="success_when_at_least"), exits=1)
        self.assertEqual(done.said.count("is not the name of a file in the folder"), 2)
        self.assertEqual((self.files("out"), (self.folder / "escaped").exists()), ({}, False))

    def test_a_setting_cannot_add_a_command(self):
        self.write({"remote/a": "a"})
        for setting in "username", "password", "ftpdirectory", "movetodirectory":
            self.run_job(self.ftp(**{"movefiles": "Y", "movetodirectory": "/", setting: "x$[0D,0A]DELE a"}), exits=1, says="line break")
        self.assertEqual(self.files("remote"), {"a": "a"})

    def test_failures_name_their_cause(self):
        self.write({"in/a": "a"})
        self.run_job(self.ftp(username="other"), exits=1, says="530")
        self.run_job(self.ftp("FTP_PUT", remoteDirectory="absent"), exits=1, says="the remote folder absent does not exist")
        self.run_job(self.ftp(port=self.enterContext(Server()).port, timeout=1), exits=1, says="silent for the limit of 1 seconds")

    def test_deleting_by_wildcard_by_rows_and_over_tls(self):
        self.write({name: "" for name in ("a.tmp", "b", "c", "d")}, "remote")
        self.run_job(self.ftp("FTP_DELETE", name="none"), self.ftp("FTP_DELETE", name="some", wildcard=r".*\.tmp"),
                     self.result_rows({"name": "b"}, {"name": "absent"}), self.ftp("FTP_DELETE", copyprevious="Y"))
        self.assertEqual(sorted(self.files("remote")), ["c", "d"])
        certificate = Certificate(self.folder)
        self.server = self.enterContext(FtpServer(self.folder / "remote", certificate))
        secure = self.ftp("FTP_DELETE", protocol="FTPS", ftps_connection_type="AUTH_TLS_FTP_CONNECTION", wildcard="c")
        self.run_job(secure, exits=1, says="set SAMOVAR_CA_FILE")
        self.set_variables(SAMOVAR_CA_FILE=certificate.file)
        self.run_job(secure)
        self.assertEqual(list(self.files("remote")), ["d"])

    def test_proxies(self):
        self.write({"remote/a": "a"})
        tunnel = self.enterContext(Tunnel())
        self.run_job(self.ftp(socksproxy_host="127.0.0.1", socksproxy_port=tunnel.port, socksproxy_username="p", socksproxy_password=ENCRYPTED))
        self.assertEqual((self.files("out"), set(tunnel.logins)), ({"a": "a"}, {f"p:{PASSWORD}"}))
        gate = self.enterContext(FtpServer(self.folder / "remote", user=f"{USER}@localhost gate", password=f"{PASSWORD} word"))
        self.run_job(self.ftp(servername="localhost", proxy_host="127.0.0.1", proxy_port=gate.port, proxy_username="gate",
                              proxy_password="word", remove="Y"))
        self.assertEqual(self.files("remote"), {})


class Sftp(Transfers):
    def setUp(self):
        super().setUp()
        self.serve()

    def serve(self, options=""):
        self.server = self.enterContext(SftpServer(options))
        self.write({".ssh/known_hosts": self.server.known_host})

    def settings(self, **more):
        return {**LOGIN, "serverport": self.server.port, **more}

    def sftp(self, kind="SFTP", **settings):
        return entry(kind, **self.settings(**{"targetdirectory": "out", "createtargetfolder": "Y", "localdirectory": "in", **settings}))

    def test_files_go_up_over_one_connection_and_come_down(self):
        self.write({**AWKWARD, "other.txt": "x"}, "in")
        self.run_job(self.sftp("SFTPPUT", sftpdirectory="a b/c", createRemoteFolder="Y", wildcard=r".*\.csv", compression="zlib",
                               aftersftpput="move", destinationfolder="sent", createdestinationfolder="Y"))
        self.assertEqual(self.server.connections, 1)
        self.write({"a b/c/folder/deep": "d"}, self.server.home)
        self.run_job(self.sftp(sftpdirectory=self.server.home / "a b/c", remove="Y"), KEEP_RESULT)
        for folder in "sent", "out", "listed":
            self.assertEqual(self.files(folder), AWKWARD)
        self.assertEqual((self.files("in"), self.files(self.server.home)), ({"other.txt": "x"}, {"a b/c/folder/deep": "d"}))

    def test_an_unknown_host_is_refused_with_the_line_that_trusts_it(self):
        self.write({".ssh/known_hosts": ""})
        fingerprint = run("ssh-keygen", "-lf", self.server.top / "ecdsa.pub").split()[1]
        said = self.run_job(self.sftp(), exits=1, says=["host key is not known", fingerprint]).said
        file, line = re.search(r"add this line to (\S+): (.*)", said).groups()
        self.write({file: line})
        self.run_job(self.sftp())

    def test_known_hosts_may_be_hashed_and_hold_other_types_first(self):
        other_key = (self.server.top / "ecdsa.pub").read_text()
        self.write({"hosts": f"other.example.com {other_key}{self.server.known_host}"})
        run("ssh-keygen", "-H", "-f", self.folder / "hosts")
        self.write({"hosts": "\ufeff# saved on Windows\r\n" + self.read("hosts").replace("\n", "\r\n"), ".ssh/known_hosts": ""})
        self.set_variables(SAMOVAR_KNOWN_HOSTS="hosts")
        self.run_job(self.sftp())
        self.write({"hosts": f"[127.0.0.1]:{self.server.port} {self.server.key.with_suffix('.pub').read_text()}"})
        self.run_job(self.sftp(), exits=1, says="host key has CHANGED")
        self.write({"hosts": f"{self.server.known_host}@revoked {self.server.known_host}"})
        self.run_job(self.sftp(), exits=1, says="host key")

    def test_key_files_and_proxies(self):
        self.write({"a": "a", "b": "b"}, self.server.home)
        tunnel = self.enterContext(Tunnel())
        key = {"password": "", "usekeyfilename": "Y", "keyfilename": self.server.key}
        proxy = {"proxyHost": "127.0.0.1", "proxyPort": tunnel.port, "proxyUsername": "p", "proxyPassword": ENCRYPTED}
        self.run_job(*(self.sftp(name=kind, proxyType=kind, wildcard=name, keyfilepass=ENCRYPTED, **key, **proxy)
                       for kind, name in [("HTTP", "a"), ("SOCKS5", "b")]))
        self.assertEqual((self.files("out"), tunnel.logins), ({"a": "a", "b": "b"}, [f"p:{PASSWORD}"] * 2))
        self.run_job(self.sftp(keyfilepass="wrong", **key), exits=1, says="passphrase")
        self.run_job(self.sftp(password="wrong"), exits=1, says="Authentication failure")
        self.run_job(self.sftp("FTP_DELETE", protocol="SSH", port=self.server.port, publicpublickey="Y", keyfilepass=PASSWORD, wildcard="a", **key))
        self.assertEqual(self.files(self.server.home), {"b": "b"})

    def test_files_that_the_result_names(self):
        self.write({"a": "a", "b": "b"}, self.server.home)
        self.run_job(self.result_rows({"name": "b"}), self.sftp(copyprevious="Y"),
                     self.sftp("SFTPPUT", copypreviousfiles="Y", sftpdirectory="back", createRemoteFolder="Y", remove="Y"))
        self.assertEqual((self.files("out"), self.files(self.server.home / "back")), ({}, {"b": "b"}))
        self.run_job(self.sftp("SFTPPUT", localdirectory="out"), exits=1, says="no file to send")
        self.run_job(self.sftp("SFTPPUT", localdirectory="out", successWhenNoFile="Y"))

    def test_namesakes_are_not_sent_over_each_other_and_then_removed(self):
        self.write({"in/north/a": "north", "in/south/a": "south"})
        rows = self.result_rows({"name": "in/north/a"}, {"name": "in/south/a"})
        for fate in "delete", "move":
            self.run_job(rows, self.sftp("SFTPPUT", copyprevious="Y", aftersftpput=fate, destinationfolder="sent",
                                         createdestinationfolder="Y"), exits=1, says="both be sent as a")
            self.assertEqual((self.files("in"), self.files(self.server.home)), ({"north/a": "north", "south/a": "south"}, {}))

    def test_a_source_stays_unless_its_copy_is_confirmed(self):
        for refused, message in ("write", "cannot put a"), ("close", "did not confirm"):
            self.serve(f"-P {refused}")
            self.write({"in/a": "a"})
            self.run_job(self.sftp("SFTPPUT", aftersftpput="delete"), exits=1, says=message)
            self.assertEqual(self.files("in"), {"a": "a"})
        self.serve("-P read")
        self.write({self.server.home / "a": "new", "out/a": "good"})
        self.run_job(self.sftp(remove="Y"), exits=1, says="cannot get a")
        self.assertEqual((self.files("out"), self.files(self.server.home)), ({"a": "good"}, {"a": "new"}))

    def test_the_step_sends_files_and_fields(self):
        self.write({"in/a": "a", "in/b": "b"})
        fields = self.settings(sourceFileFieldName="source", remoteDirectoryFieldName="folder", remoteFilenameFieldName="name",
                               createRemoteFolder="Y", aftersftpput="delete", error_hop=True)
        rows = [dict(zip(["source", "folder", "name"], row)) for row in
                [("in/a", "x", ""), ("in/b", "x", "../up"), ("in/absent", "x", ""), ("in/b", "y", "c")]]
        self.assertEqual(len(self.run_step("SFTPPut", rows, **fields)), 2)
        self.assertEqual([row["code"] for row in self.table("bad")], ["SFTPPUT001"] * 2)
        self.run_step("SFTPPut", [{"source": "né", "folder": "", "name": "d"}], inputIsStream="Y", **fields)
        self.assertEqual((self.files(self.server.home), self.files("in")), ({"x/a": "a", "y/c": "b", "d": "né"}, {}))

    def test_the_step_does_not_send_namesakes_over_each_other_and_remove_both(self):
        self.write({"in/north/a": "north", "in/south/a": "south"})
        rows = [{"source": f"in/{folder}/a", "folder": "x"} for folder in ("north", "south")]
        fields = self.settings(sourceFileFieldName="source", remoteDirectoryFieldName="folder", createRemoteFolder="Y",
                               aftersftpput="delete", error_hop=True)
        self.assertEqual(len(self.run_step("SFTPPut", rows, **fields)), 1)
        self.assertEqual((self.files(self.server.home), self.files("in")), ({"x/a": "north"}, {"south/a": "south"}))

    def test_a_signal_ends_the_wait_for_a_server(self):
        silent = self.enterContext(Server())
        self.write({"main.kjb": job("main", self.sftp(serverport=silent.port))})
        self.assert_stops("kitchen", "main.kjb", silent)


if __name__ == "__main__":
    unittest.main()
