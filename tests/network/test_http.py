"""The steps Rest, HTTP and HTTPPOST, and the entry HTTP."""
import base64
import gzip
import itertools
import json
import re
import ssl
import struct
import time
import unittest
from pathlib import Path

from calls import ENCRYPTED, Calls, entry
from documents import job, transformation
from servers import PASSWORD, USER, Certificate, HttpServer, Server, Tunnel, run

BASIC = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
RESULT = {"name": "answer", "code": "status"}
LOGIN = {"httpLogin": USER, "httpPassword": ENCRYPTED}


def guarded(request):
    if request.headers["Authorization"] == BASIC:
        return 200, {}, b"in:" + request.body
    return 401, {"WWW-Authenticate": 'Basic realm="x"'}, b"who?"


class Web(Calls):
    def serve(self, *arguments, **options):
        return self.enterContext(HttpServer(*arguments, **options))

    def rest(self, url, rows=({"n": 1},), **settings):
        return self.run_step("Rest", rows, **{"url": url, "method": "GET", "result": RESULT, **settings})


class Steps(Web):
    def test_rest_sends_each_row_as_its_method_says_over_one_connection(self):
        web = self.serve(lambda request: (404, [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("X-Id", "7")], "né".encode()))
        methods = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
        rows = self.rest(f"{web.url}/köln?x=1", [{"how": how, "text": "a b&ü"} for how in methods], dynamicMethod="Y",
                         methodFieldName="how", bodyField="text", applicationType="JSON", **LOGIN,
                         headers={"header": {"field": "how", "name": "X-How"}},
                         parameters={"parameter": {"field": "text", "name": "q"}},
                         matrixParameters={"matrixParameter": {"field": "text", "name": "m"}},
                         result={**RESULT, "response_time": "ms", "response_header": "headers"})
        self.assertEqual([(row["answer"], row["status"]) for row in rows], [("" if how == "HEAD" else "né", "404") for how in methods])
        self.assertEqual(json.loads(rows[0]["headers"]), {"Set-Cookie": ["a=1", "b=2"], "X-Id": "7", "Content-Length": "3"})
        self.assertTrue(rows[0]["ms"].isdigit())
        self.assertEqual(web.connections, 1)
        for how, request in zip(methods, web.requests, strict=True):
            self.assertEqual((request.method, request.path), (how, "/k%C3%B6ln;m=a%20b%26%C3%BC?x=1&q=a+b%26%C3%BC"))
            self.assertEqual([request.headers[name] for name in ("X-How", "Authorization", "Cookie")], [how, BASIC, None])
            self.assertEqual((request.headers["Content-Type"], request.body),
                             ("application/json", "a b&ü".encode()) if how in methods[1:5] else (None, b""))

    def test_an_answer_is_unpacked_and_decoded(self):
        answers = {"/declared": ({"Content-Type": 'text/plain; Charset="ISO-8859-1"'}, "Köln".encode("latin-1")),
                   "/setting": ({}, "Жук".encode("cp1251")), "/marked": ({}, "\ufeffKöln".encode()),
                   "/packed": ({"Content-Encoding": "gzip"}, gzip.compress(b"Lima"))}
        web = self.serve(lambda request: (200, *answers[request.path]))
        rows = self.run_step("HTTP", [{"url": web.url + path} for path in answers], urlInField="Y", urlField="url",
                             encoding="windows-1251", result=RESULT)
        self.assertEqual([row["answer"] for row in rows], ["Köln", "Жук", "Köln", "Lima"])
        self.rest(f"{web.url}/setting", exits=1, says="is not text in UTF-8")

    def test_a_login_is_given_when_asked_for_and_a_refusal_rejects_the_row(self):
        web = self.serve(guarded)
        self.set_variables(SECRET=ENCRYPTED)
        rows = self.run_step("HTTPPOST", [{"text": "<a/>"}], url=web.url, requestEntity="text", result=RESULT,
                             httpLogin=USER, httpPassword="${SECRET}")
        self.assertEqual(rows[0]["answer"], "in:<a/>")
        self.run_step("HTTP", url=web.url, result=RESULT, error_hop=True)
        self.assertEqual([(row["code"], "401" in row["why"]) for row in self.table("bad")], [("HTTP001", True)])

    def test_what_httppost_sends(self):
        web = self.serve()
        self.write({"body.bin": b"\0\xff\r\n"})
        row = {"text": "é &", "file": "body.bin", "kind": "text/x-mine"}
        pair, kind = {"name": "text", "parameter": "t"}, {"name": "kind", "parameter": "content-type", "header": "Y"}
        for settings, expected in [
                ({"lookup": {"arg": pair, "query": pair}, "encoding": "ISO-8859-1"},
                 ("/?t=%C3%A9+%26", "application/x-www-form-urlencoded", b"t=%E9+%26")),
                ({"requestEntity": "text", "encoding": "ISO-8859-1"}, ("/", "text/xml; charset=ISO-8859-1", b"\xe9 &")),
                ({"requestEntity": "file", "postafile": "Y", "lookup": {"arg": kind}}, ("/", "text/x-mine", b"\0\xff\r\n")),
                ({"lookup": {"arg": kind, "query": pair}}, ("/", "text/x-mine", b"t=%C3%A9+%26"))]:
            self.run_step("HTTPPOST", [row], url=web.url, result=RESULT, **settings)
            request = web.requests.pop()
            self.assertEqual((request.path, request.headers["Content-Type"], request.body), expected)

    def test_a_field_cannot_add_a_header_or_choose_another_protocol(self):
        web = self.serve()
        self.write({"private": "private"})
        good = {"url": web.url, "how": "POST", "value": "fine", "length": "0"}
        bad = [{"value": "a\nX-Evil: 1"}, {"how": "GET / HTTP/1.1\nX-Evil: 1"}, {"url": f"{web.url}/\nX-Evil: 1"},
               {"url": f"file://{self.folder}/private"}, {"url": f"gopher://127.0.0.1:{web.port}/"}, {"url": ""}]
        rows = self.rest("", [{**good, **change} for change in [*bad, {}]], urlInField="Y", urlField="url", error_hop=True,
                         dynamicMethod="Y", methodFieldName="how", bodyField="value",
                         headers={"header": [{"field": "value", "name": "X"}, {"field": "length", "name": "Content-Length"}]})
        self.assertEqual((len(rows), len(self.table("bad")), web.connections), (1, len(bad), 1))
        self.assertEqual([request.body for request in web.requests], [b"fine"])

    def test_credentials_follow_a_redirect_only_to_the_same_server(self):
        other = self.serve()
        web = self.serve(lambda request: (302, {"Location": "/next" if request.path == "/" else f"//127.0.0.1:{other.port}"}, b"moved"))
        key = {"header": {"field": "n", "name": "X-Key"}}
        for url, login in (web.url, LOGIN), (web.url.replace("//", f"//{USER}:{PASSWORD}@"), {}):
            self.assertEqual(self.rest(url, headers=key, **login)[0]["answer"], "ok")
            self.assertEqual([(each.headers["Authorization"], each.headers["X-Key"]) for each in (web.requests[-1], other.requests[-1])],
                             [(BASIC, "1"), (None, None)])
        self.assertEqual(self.rest(web.url, method="POST")[0]["status"], "302")

    def test_a_cookie_lasts_through_a_redirect_and_no_longer(self):
        web = self.serve(lambda request: (302, {"Location": "/next", "Set-Cookie": "a=1"}, b"") if request.path == "/" else (200, {}, b""))
        self.rest(web.url, [{"n": 1}, {"n": 2}])
        self.assertEqual([request.headers["Cookie"] for request in web.requests], [None, "a=1"] * 2)

    def test_redirects_that_are_refused(self):
        self.write({"private": "private"})
        for location, message in (f"file://{self.folder}/private", "not an http"), ("/", "more than 20 times"):
            self.rest(self.serve(lambda request: (301, {"Location": location}, b"")).url, exits=1, says=message)

    def test_a_post_that_gets_no_answer_is_not_repeated(self):
        web = self.serve(lambda request: None if request.body == b"2" else (200, {}, b""))
        self.rest(web.url, [{"n": 1}, {"n": 2}], method="POST", bodyField="n", exits=1, says="127.0.0.1")
        self.assertEqual([request.body for request in web.requests], [b"1", b"2"])

    def test_a_proxy_gets_the_request_and_the_login(self):
        proxy, web = self.serve(), self.serve()
        self.rest(f"{web.url}/a", proxyHost="127.0.0.1", proxyPort=proxy.port, **LOGIN)
        self.assertEqual([(each.path, each.headers["Proxy-Authorization"], each.headers["Authorization"]) for each in proxy.requests],
                         [(f"{web.url}/a", BASIC, None)])
        self.environment["http_proxy"] = proxy.url
        self.rest(web.url)
        self.assertEqual((len(proxy.requests), len(web.requests)), (1, 1))


class Limits(Web):
    def test_silence_is_given_up_without_showing_the_url(self):
        silent = self.enterContext(Server())
        self.run_step("HTTP", url=f"http://{USER}:{PASSWORD}@127.0.0.1:{silent.port}/?key={PASSWORD}", socketTimeout=100,
                      exits=1, says="127.0.0.1 has been silent for the limit of 0.1 seconds")

    def test_an_answer_that_trickles_for_ever_is_given_up(self):
        self.set_variables(SAMOVAR_NETWORK_CALL_SECONDS=1)
        web = self.serve(lambda request: (200, {}, (time.sleep(0.02) or b"." for _ in itertools.count())))
        self.rest(web.url, exits=1, says="timed out")

    def test_an_answer_that_unpacks_without_end_is_refused(self):
        web = self.serve(lambda request: (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(257 << 20), 1)))
        self.rest(web.url, exits=1, says="more than the limit of 256 MiB")

    def test_a_signal_ends_a_call(self):
        silent = self.enterContext(Server())
        self.draw_step("Rest", [{"n": 1}], url=f"http://127.0.0.1:{silent.port}", method="GET")
        self.assert_stops("pan", "main.ktr", silent)


class Certificates(Web):
    def setUp(self):
        super().setUp()
        self.certificate = Certificate(self.folder)
        self.web = self.serve(tls=self.certificate.context)

    def test_an_unknown_one_is_refused_until_it_is_trusted(self):
        self.rest(self.web.url, exits=1, says="set SAMOVAR_CA_FILE")
        self.set_variables(SAMOVAR_CA_FILE=self.certificate.file)
        self.rest(self.web.url.replace("127.0.0.1", "localhost"), exits=1, says="must name this host")
        self.assertEqual(self.web.requests, [])
        tunnel, before = self.enterContext(Tunnel()), self.web.connections
        self.rest(self.web.url, [{"n": 1}, {"n": 2}], proxyHost="127.0.0.1", proxyPort=tunnel.port, **LOGIN)
        self.assertEqual((len(self.web.requests), self.web.connections - before, tunnel.logins), (2, 1, [f"{USER}:{PASSWORD}"]))

    def test_a_redirect_cannot_leave_tls(self):
        plain = self.serve()
        self.set_variables(SAMOVAR_CA_FILE=self.certificate.file)
        self.web.answer = lambda request: (302, {"Location": plain.url}, b"")
        self.rest(self.web.url, exits=1, says="from https: to http:")
        self.assertEqual(plain.connections, 0)

    def test_trust_stores(self):
        encoded = ssl.PEM_cert_to_DER_cert(Path(self.certificate.file).read_text())
        store = struct.pack(">IIIIH2sQH5sI", 0xFEEDFEED, 2, 1, 2, 2, b"ca", 0, 5, b"X.509", len(encoded)) + encoded + bytes(20)
        self.write({"trust.jks": store, "short.jks": store[:60]})
        run("openssl", "pkcs12", "-export", "-nokeys", "-in", self.certificate.file, "-passout", f"pass:{PASSWORD}",
            "-out", self.folder / "trust.p12")
        for file in "trust.jks", "trust.p12", "server.pem":
            self.assertEqual(self.rest(self.web.url, trustStoreFile=file, trustStorePassword=ENCRYPTED)[0]["answer"], "ok")
        for file, message in [("trust.p12", "password is wrong"), ("short.jks", "cut short"), ("absent", "does not exist"),
                              (Certificate(self.folder, "other").file, "trusted authority")]:
            self.rest(self.web.url, trustStoreFile=file, exits=1, says=message)
        self.environment["PENTAHO_DI_JAVA_OPTIONS"] = "-Djavax.net.ssl.trustStore=trust.jks"
        self.assertEqual(self.run_step("HTTP", url=self.web.url, result=RESULT)[0]["answer"], "ok")


class Entry(Web):
    def test_it_posts_a_file_and_saves_the_answer_under_a_dated_name(self):
        web = self.serve(guarded)
        self.write({"up": "sent", "out/.keep": ""})
        self.run_job(entry("HTTP", url=web.url, uploadfilename="up", targetfilename="out/a", date_time_added="Y",
                           targetfilename_extention="txt", username=USER, password=ENCRYPTED,
                           headers={"header": {"header_name": "X-Job", "header_value": "${Internal.Job.Name}"}}))
        self.assertEqual([text for name, text in self.files("out").items() if re.fullmatch(r"a_\d{8}_\d{6}\.txt", name)], ["in:sent"])
        self.assertEqual(web.requests[-1].headers["X-Job"], "main")

    def test_it_appends_for_every_row(self):
        web = self.serve(lambda request: (200, {}, request.path.encode()))
        self.write({"all": "old"})
        self.run_job(self.result_rows(*({"URL": f"{web.url}/{name}", "DESTINATION": "all"} for name in "ab")),
                     entry("HTTP", run_every_row="Y", file_appended="Y"))
        self.assertEqual(self.read("all"), "old/a/b")

    def test_a_failed_download_leaves_the_good_file(self):
        answers = {"/short": (200, {"Content-Length": "99"}, [b"half"]), "/gone": (404, {}, b"gone"), "/huge": (200, {}, bytes(2 << 20))}
        web = self.serve(lambda request: answers[request.path])
        self.write({"out/a": "good"})
        self.set_variables(SAMOVAR_DOWNLOAD_MB=1)
        for (path, message), appends in itertools.product(zip(answers, ["remaining", "status 404", "limit of 1 MiB"]), "YN"):
            self.run_job(entry("HTTP", url=web.url + path, targetfilename="out/a", file_appended=appends), exits=1, says=message)
            self.assertEqual(self.files("out"), {"a": "good"})

    def test_its_proxy_has_exceptions(self):
        proxy, web = self.serve(lambda request: (200, {}, b"proxied")), self.serve()
        for exceptions, expected in ("localhost", "proxied"), ("localhost|127.*", "ok"):
            self.run_job(entry("HTTP", url=web.url, targetfilename="a", proxy_host="127.0.0.1", proxy_port=proxy.port,
                               non_proxy_hosts=exceptions))
            self.assertEqual(self.read("a"), expected)


class Checking(Calls):
    def test_check_and_a_run_name_the_way_round_a_missing_type(self):
        for kind, advice in ("WebServiceLookup", ["HTTPPOST"]), ("UserDefinedJavaClass", ["cannot run", "Janino", "Formula", "JavaScript"]):
            self.write({"main.ktr": transformation("main", {"name": "old", "type": kind})})
            self.samovar("check", "main.ktr", exits=1, says=advice)
            self.assertIn(advice[-1], self.start("pan", "-file=main.ktr").communicate()[0])

    def test_check_opens_no_connection(self):
        silent = self.enterContext(Server())
        self.draw_step("Rest", [{"n": 1}], url=f"http://127.0.0.1:{silent.port}", method="GET", trustStoreFile="absent")
        self.write({"main.kjb": job("main", entry("SFTP", servername="127.0.0.1", serverport=silent.port))})
        self.samovar("check", ".", says="no problems")
        self.assertEqual(silent.connections, 0)


if __name__ == "__main__":
    unittest.main()
