"""The entry MAIL and the step Mail."""
import io
import unittest
import zipfile

from calls import ENCRYPTED, Calls, entry
from documents import call, fail, grid, job, transformation
from servers import PASSWORD, USER, Certificate, Server, SmtpSink

PICTURE = b"\x89PNG\r\n\0\xff" * 40
LONG_NAME = "Отчёт за сентябрь, " * 3 + '"итог".csv'


def attachments(mail):
    return {part.get_filename(): part.get_payload(decode=True) for part in mail.message.iter_attachments()}


def members(packed):
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def text_of(mail):
    return mail.message.get_body().get_content().replace("\r\n", "\n")


def add_files(*names):
    return entry("ADD_RESULT_FILENAMES", fields={"field": [{"name": name} for name in names]})


class Mailing(Calls):
    def setUp(self):
        super().setUp()
        self.smtp = self.enterContext(SmtpSink())

    def mail(self, **settings):
        return entry("MAIL", **{"server": "127.0.0.1", "port": self.smtp.port, "destination": "to@example.com",
                                "replyto": "etl@example.com", "only_comment": "Y", **settings})

    def sent(self, *before, **settings):
        self.run_job(*before, self.mail(**settings))
        return self.smtp.mails.pop()


class Entry(Mailing):
    def test_addresses_and_headers_in_any_script(self):
        subject = "Umsätze 北京 😀 " * 9 + "=?x?="
        mail = self.sent(destination='a@example.com  b@example.com, "Ruiz, Ana" <c@example.com>;root', subject=subject,
                         destinationCc="José Ñu <d@example.com>", destinationBCc="hidden@example.com", replytoname="Büro",
                         replyToAddresses="help@example.com", comment="Grüße\n.\nend", use_Priority="Y", priority="high",
                         importance="high", sensitivity="private")
        self.assertEqual((mail.sender, mail.recipients),
                         ("etl@example.com", ["a@example.com", "b@example.com", "c@example.com", "root", "d@example.com", "hidden@example.com"]))
        self.assertEqual([mail.message[name] for name in ("Subject", "From", "Cc", "Reply-To", "X-Priority", "Importance", "Sensitivity")],
                         [subject, "Büro <etl@example.com>", "José Ñu <d@example.com>", "help@example.com", "1", "high", "private"])
        self.assertEqual(mail.message["To"].addresses[2].display_name, "Ruiz, Ana")
        self.assertIsNotNone(mail.message["Date"].datetime)
        self.assertEqual(text_of(mail), "Grüße\n.\nend\n\n")
        self.assertTrue(mail.raw.isascii() and b"hidden" not in mail.raw and max(map(len, mail.raw.split(b"\r\n"))) <= 78)

    def test_the_text_tells_the_result_and_the_path(self):
        self.write({"bad.ktr": transformation("bad", grid("a"), fail()), "inner.kjb": job("inner", call("load", filename="bad.ktr"))})
        self.run_job(call("nested", "JOB", filename="inner.kjb"),
                     self.mail(only_comment="N", include_date="Y", comment="It failed", contact_person="Ana", contact_phone="12"),
                     hops=[("START", "nested", "always"), ("nested", "mail", False)])
        text = text_of(self.smtp.mails[0])
        self.assertTrue(text.startswith("It failed\n\nJob:\n-----\nJobName    : main\nDirectory  : /\nJobEntry   : mail\n\n\nMessage date: 2"), text)
        for line in ["Errors               : 1\n", "Result               : false\n", "Person to contact : Ana\nTelephone number  : 12\n",
                     "------------------------\nmain\n  main :  : START : start : Start of job execution (",
                     "\n  inner\n    inner :  : START", "\n    inner :  : load : Followed unconditional link : Start of job execution (",
                     "errors=1, exit_status=0, result=false] : Job execution finished (",
                     "\n  main :  : mail : Followed link after failure : Start of job execution ("]:
            self.assertIn(line, text)

    def test_result_files_of_the_chosen_types_are_attached_or_zipped(self):
        self.write({LONG_NAME: "a;b\n", "x/p.png": PICTURE, "y/p.png": "", "ok.ktr": transformation("ok", grid("a"))})
        before = call("logs", filename="ok.ktr", set_logfile="Y", logfile="run", logext="log", loglevel="Basic"), add_files(LONG_NAME, "x/p.png")
        general = {"include_files": "Y", "filetypes": {"filetype": "GENERAL"}}
        self.assertEqual(attachments(self.sent(*before, **general)), {LONG_NAME: b"a;b\n", "p.png": PICTURE})
        self.assertEqual(list(attachments(self.sent(*before, include_files="Y", filetypes={"filetype": ["LOG", "ERROR"]}))), ["run.log"])
        self.assertEqual(attachments(self.sent(*before, filetypes={"filetype": "GENERAL"})), {})
        packed = attachments(self.sent(add_files(LONG_NAME, "x/p.png", "y/p.png"), zip_files="Y", zip_name="für dich.zip", **general))
        self.assertEqual(members(packed["für dich.zip"]), {LONG_NAME: b"a;b\n", "p.png": PICTURE, "2_p.png": b""})

    def test_attachments_have_a_limit(self):
        with open(self.folder / "huge", "wb") as file:
            file.truncate(129 << 20)
        self.run_job(add_files("huge"), self.mail(include_files="Y", filetypes={"filetype": "GENERAL"}), exits=1, says="limit of 128 MiB")

    def test_html_with_an_image_and_an_attachment(self):
        self.write({"logo.png": PICTURE, "a.txt": "a"})
        images = {"embeddedimage": [{"image_name": "logo.png", "content_id": name} for name in ("logo", "unused")]}
        mail = self.sent(add_files("a.txt"), use_HTML="Y", encoding="windows-1250", comment='<img src="cid:logo">Łódź', name="<b>",
                         only_comment="N", embeddedimages=images, include_files="Y", filetypes={"filetype": "GENERAL"})
        self.assertEqual([(part.get_content_type(), part["Content-ID"]) for part in mail.message.walk()],
                         [("multipart/mixed", None), ("multipart/related", None), ("text/html", None), ("image/png", "<logo>"), ("text/plain", None)])
        self.assertEqual(mail.message.get_body(["html"]).get_content_charset(), "windows-1250")
        html = mail.message.get_body(["html"]).get_content()
        self.assertTrue(html.startswith('<img src="cid:logo">Łódź<br>') and "JobEntry   : &lt;b&gt;<br>" in html, html)
        self.assertEqual(text_of(self.sent(use_HTML="Y", encoding="ISO-8859-1", comment="北京")), "北京\n\n")

    def test_tls_is_insisted_on_and_checked(self):
        certificate = Certificate(self.folder)
        secure = {"use_secure_auth": "Y", "use_auth": "Y", "auth_user": USER, "auth_password": ENCRYPTED}
        self.run_job(self.mail(secureconnectiontype="TLS", **secure), exits=1, says="STARTTLS")
        self.assertEqual([command for command in self.smtp.commands if command.startswith(("AUTH", "MAIL"))], [])
        for kind in "TLS", "SSL":
            self.smtp = self.enterContext(SmtpSink(certificate.context, kind == "SSL", (USER, PASSWORD)))
            self.set_variables()
            self.run_job(self.mail(secureconnectiontype=kind, **secure), exits=1, says="set SAMOVAR_CA_FILE")
            self.set_variables(SAMOVAR_CA_FILE=certificate.file)
            self.assertTrue(self.sent(secureconnectiontype=kind, **secure).secure)
        self.run_job(self.mail(secureconnectiontype="SSL", **{**secure, "auth_user": "other"}), exits=1, says="535 wrong login")

    def test_one_refused_recipient_fails_the_whole_mail(self):
        self.run_job(self.mail(destination="a@example.com nobody@example.com"), exits=1, says="550 nobody@example.com is unknown")
        self.assertEqual(self.smtp.mails, [])

    def test_a_signal_ends_the_wait_for_a_server(self):
        silent = self.enterContext(Server())
        self.write({"main.kjb": job("main", self.mail(port=silent.port))})
        self.assert_stops("kitchen", "main.kjb", silent)


class Step(Mailing):
    def send(self, *rows, **settings):
        usual = {"host": "127.0.0.1", "port": self.smtp.port, "to": "to@example.com", "from": "etl@example.com", "title": "t", "text": "x"}
        return self.run_step("Mail", [{**usual, **row} for row in rows], server="host", port="port", destination="to", replyto="from",
                             subject="title", comment="text", **settings)

    def test_a_field_cannot_add_a_header_or_a_command(self):
        bad = [{"to": "a@example.com>\nRCPT TO:<evil@example.com"}, {"from": "a@example.com> SIZE=1"}, {"to": ""},
               {"host": f"{USER}:{PASSWORD}@127.0.0.1"}]
        self.send(*bad, {"title": "hi\nBcc: evil@example.com", "text": "a\n.\nMAIL FROM:<evil@example.com>"}, error_hop=True, replytoname="title")
        self.assertEqual([row["code"] for row in self.table("bad")], ["MAIL001"] * len(bad))
        [mail] = self.smtp.mails
        self.assertEqual((mail.recipients, mail.message["Bcc"], mail.message["Subject"]), (["to@example.com"], None, "hi Bcc: evil@example.com"))
        self.assertEqual(text_of(mail), "a\n.\nMAIL FROM:<evil@example.com>\n\n")
        self.assertNotIn("evil", "".join(self.smtp.commands))

    def test_each_row_has_its_own_files(self):
        self.write({"in/a.csv": "a", "in/b.txt": "b", "in/sub/c.csv": "c"})
        dynamic = {"isFilenameDynamic": "Y", "dynamicFieldname": "file", "dynamicWildcard": "mask", "include_subfolders": "Y"}
        rows = {"file": "in", "mask": r".*\.csv"}, {"file": "in/b.txt", "mask": ""}
        self.assertEqual(len(self.send(*rows, zip_files="Y", zip_name="a.zip", zip_limit_size=1, **dynamic)), 2)
        self.assertEqual([attachments(mail) for mail in self.smtp.mails], [{"a.csv": b"a", "c.csv": b"c"}, {"b.txt": b"b"}])
        self.send({"zip": "all.zip"}, sourcefilefoldername="in", zip_files="Y", zipFilenameDynamic="Y", dynamicZipFilename="zip")
        self.assertEqual(members(attachments(self.smtp.mails[-1])["all.zip"]), {"a.csv": b"a", "b.txt": b"b"})
        self.send({}, sourcefilefoldername="absent", exits=1, says="does not exist")
        self.assertEqual(len(self.smtp.mails), 3)

    def test_a_login_and_an_attachment_from_fields(self):
        self.smtp = self.enterContext(SmtpSink(login=(USER, PASSWORD)))
        row = {"user": USER, "word": ENCRYPTED, "name": "é.txt"}
        self.send(row, use_auth="Y", auth_user="user", auth_password="word", attachContentFromField="Y", attachContentField="text",
                  attachContentFileNameField="name")
        self.assertEqual(attachments(self.smtp.mails[0]), {"é.txt": b"x"})
        self.send(row, use_auth="Y", auth_user="user", auth_password=ENCRYPTED, exits=1, says="must name a field")


if __name__ == "__main__":
    unittest.main()
