"""Groups, grants and the audit trail."""
from daemon import Refused
from documents import call, job, transformation
from served import Served, connection


class RightsTest(Served):
    def setUp(self):
        super().setUp()
        self.put({"/eu/sales/load.ktr": transformation("load"), "/eu/sales/db.kdb": connection("hush"),
                  "/eu/sales 2/a.txt": "", "/eu/top.txt": "payroll"}, message="First")
        self.put({"/hr/pay.kjb": job("payroll", call("run", filename="/eu/sales/load.ktr"))}, message="Layoffs")
        self.maria = self.user("maria")

    def test_only_the_way_to_what_is_granted_shows(self):
        self.samovar("ls", exits=1, says="lacks the right 'read' on /", **self.maria)
        self.samovar("group", "add", "analysts", "maria", says="In the group analysts: maria.")
        self.samovar("grant", "analysts", "read", "/EU/sales")
        everything = ["/eu/", "/eu/sales/", "/eu/sales/db.kdb", "/eu/sales/load.ktr"]
        self.assertEqual(self.lines("ls", **self.maria), ["eu/"])
        self.assertEqual(self.lines("ls", "/eu", **self.maria), ["sales/"])
        self.assertEqual(self.lines("ls", "-R", **self.maria), everything)
        client, paged = self.daemon.client(self.maria["SAMOVAR_TOKEN"]), ["/"]
        while entries := client.get("entries", recursive="true", limit=1, after=paged[-1])["entries"]:
            paged.append(entries[0]["path"])
        self.assertEqual(paged[1:], [path.rstrip("/") for path in everything])
        self.samovar("export", "/", "out", **self.maria)
        self.assertEqual(sorted(self.files("out")), ["eu/sales/db.kdb", "eu/sales/load.ktr"])
        self.assertEqual(self.fields("message", "log", **self.maria), ["First"])
        self.assertEqual(self.lines("search", "payroll", **self.maria), [])
        self.assertEqual(self.lines("uses", "/eu/sales/load.ktr", **self.maria), [])
        self.assertEqual(self.fields("path", "uses", "/eu/sales/load.ktr"), ["/hr/pay.kjb"])
        for command in (["cat"], ["ls"], ["log"], ["uses"], ["search", "x"]):
            there, absent = (self.samovar(*command, path, exits=1, **self.maria).stderr.replace(path, "")
                             for path in ("/hr/pay.kjb", "/hr/no.kjb"))
            self.assertEqual(there, absent)
        self.samovar("cat", "/eu/sales/db.kdb", "--with-secrets", exits=1, says="'secrets'", **self.maria)
        self.samovar("mkdir", "/eu/sales/new", exits=1, says="'write'", **self.maria)

        self.samovar("group", "leave", "analysts", "maria", says="nobody")
        self.samovar("ls", "/eu/sales", exits=1, **self.maria)
        self.samovar("group", "join", "analysts", "maria")
        self.samovar("ls", "/eu/sales", **self.maria)
        self.samovar("group", "remove", "analysts")
        self.samovar("ls", "/eu/sales", exits=1, **self.maria)

    def test_a_grant_stays_with_its_directory_and_not_with_the_name(self):
        self.samovar("grant", "maria", "read,write", "/eu/sales")
        self.samovar("rm", "-r", "/hr")
        self.samovar("mv", "/eu/sales", "/hr")
        self.assertEqual(self.lines("ls", "/hr", **self.maria), ["db.kdb", "load.ktr"])
        self.samovar("cat", "/eu/sales/load.ktr@1", **self.maria)
        self.assertEqual(self.fields("revision", "log", "/hr/load.ktr", **self.maria), ["4", "1"])
        self.assertEqual(self.fields("revision", "log", "/hr", **self.maria), ["4"])
        self.samovar("cat", "/hr/pay.kjb@2", exits=1, says="lacks the right", **self.maria)
        self.samovar("restore", "/hr/pay.kjb@2", exits=1, says="lacks the right", **self.maria)
        self.samovar("log", "/hr/pay.kjb", exits=1, says="nothing has been", **self.maria)
        self.assertEqual(self.lines("search", "payroll", "/@2", **self.maria), [])

    def test_granting_revoking_and_who_may_do_what(self):
        omar = self.user("omar")
        self.samovar("group", "add", "staff", "omar")
        self.samovar("grant", "staff", "read", "/eu")
        self.samovar("grant", "maria", "admin", "/eu/sales")
        self.samovar("grant", "omar", "read,write", "/eu/sales", **self.maria)
        self.samovar("grant", "omar", "read", "/eu", exits=1, says="'admin' on /eu", **self.maria)
        self.assertEqual(self.fields("who path", "rights", "/eu/sales/load.ktr", **self.maria),
                         ["admin|/", "guest|/", "staff|/eu", "maria|/eu/sales", "omar|/eu/sales"])
        self.assertEqual(self.fields("who", "rights", **omar), ["staff", "omar"])
        self.assertEqual(self.fields("rights path", "revoke", "omar", "read", "/eu/sales"),
                         ["['read']|/eu", "['write']|/eu/sales"])
        self.assertEqual(self.fields("name", "group", "list", **self.maria), [])
        for words, reason in [(["revoke", "omar", "read", "/eu/sales"], "revoked there"),
                              (["grant", "nobody", "read", "/"], "no user or group"),
                              (["grant", "omar", "fly", "/"], "not a right"),
                              (["grant", "omar", "read", "/eu/top.txt"], "given on directories"),
                              (["grant", "guest", "write", "/eu"], "guest can only read"),
                              (["group", "join", "staff", "guest"], "guest only reads"),
                              (["group", "join", "staff", "staff"], "there is no user"),
                              (["revoke", "admin", "all", "/"], "always has every right"),
                              (["group", "add", "OMAR"], "the user 'omar' exists"),
                              (["user", "add", "staff", "--no-password"], "the group 'staff' exists")]:
            self.samovar(*words, exits=1, says=reason)
        self.samovar("group", "join", "staff", "maria", exits=1, says="'admin' on /", **self.maria)


class AuditTest(Served):
    def fail_to_log_in(self, user):
        with self.assertRaises(Refused):
            self.daemon.login(user, "wrong-password")

    def test_acts_are_recorded_and_refusals_are_not(self):
        self.put({"/a/db.kdb": connection("hush"), "/a/x.txt": "", "/b/y.txt": ""})
        self.put({"/b/y.txt": "2"})
        maria = self.user("maria")
        self.samovar("grant", "maria", "read,secrets", "/a")
        self.samovar("cat", "/a/db.kdb", **maria)
        self.samovar("export", "/a", "out", "--with-secrets", **maria)
        self.samovar("rm", "/a/x.txt", exits=1, **maria)
        self.fail_to_log_in("MARIA")
        self.fail_to_log_in("typed-my-password")
        self.server("reset-password", "guest")
        trail = self.fields("user action subject revision", "audit")
        self.assertEqual(trail[::-1], [
            "admin|login|admin|", "admin|commit|/|1", "admin|commit|/b/y.txt|2", "admin|user.add|maria|",
            "admin|token.create|maria|", "admin|grant.add|/a|", "maria|secrets.read|/a/db.kdb|2",
            "maria|login.failed|maria|", "?|login.failed|?|", "|user.password|guest|"])
        self.assertNotRegex(self.samovar("audit", says="127.0.0.1").stdout, "hush|wrong-password|typed|samovar_")

        self.assertEqual(self.fields("action", "audit", "/A"), ["secrets.read", "grant.add", "commit"])
        self.assertEqual(self.fields("revision", "audit", "/b/y.txt"), ["2", "1"])
        self.assertEqual(self.fields("action", "audit", "--user", "Maria"), ["login.failed", "secrets.read"])
        self.assertEqual(self.fields("user", "audit", "--action", "login", "-n", "2"), ["?", "maria"])
        self.assertEqual(self.lines("audit", "--until", "2001-01-01"), [])
        self.assertEqual(self.lines("audit", "--since", "2200-01-01 09:30"), [])
        self.samovar("audit", "--since", "yesterday", exits=2, says="not a time")
        self.samovar("audit", "/a", exits=1, says="'admin'", **maria)
        first = self.admin.get("audit", limit=4)
        self.assertEqual(first["events"] + self.admin.get("audit", before=first["next"])["events"],
                         self.admin.get("audit")["events"])

    def test_what_cannot_be_recorded_does_not_happen(self):
        self.put({"/db.kdb": connection("hush")})
        self.sql("alter table sv_audit rename to away")
        self.assertNotIn("hush", self.samovar("cat", "/db.kdb", "--with-secrets", exits=1).said)
        self.samovar("mkdir", "/new", exits=1)
        self.samovar("group", "add", "staff", exits=1)
        self.assertEqual(self.lines("ls") + self.lines("group", "list"), ["db.kdb"])

    def test_only_the_newest_failed_logins_are_kept(self):
        rows = ",".join(f"({number},0,'?','','login.failed','?','')" for number in range(1, 10_001))
        self.sql(f"insert into sv_audit (microsecond, writer, actor, address, action, subject, detail) values {rows}")
        self.fail_to_log_in("admin")
        self.assertEqual(self.sql("select count(*), min(microsecond) from sv_audit where action = 'login.failed'"),
                         ["10000\t2"])
        self.assertEqual(self.sql("select count(*) from sv_audit where action = 'login'"), ["1"])

    def test_a_listing_goes_on_past_a_page(self):
        rows = ",".join(f"({number},0,'?','','login.failed','{number}','')" for number in range(1, 1201))
        self.sql(f"insert into sv_audit (microsecond, writer, actor, address, action, subject, detail) values {rows}")
        self.assertEqual(self.fields("subject", "audit", "--action", "login.failed", "-n", "1100"),
                         [str(number) for number in range(1200, 100, -1)])
