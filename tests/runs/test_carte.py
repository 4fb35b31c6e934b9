"""Carte's protocol, as its clients speak it."""
import base64
import gzip
import http.client
import io
import re
import unittest
import urllib.parse
import zipfile
from xml.etree import ElementTree

from daemon import ADMIN_PASSWORD
from documents import HERE, call, fail, grid, job, say, transformation, xml
from running import Running, eventually

GREET = transformation("问候", grid("Oslo"), say("Hello ${WHO} from ${PLACE}"), parameters={"WHO": "nobody"})


class Carte(Running):
    def ask(self, service, body=None, login=f"admin:{ADMIN_PASSWORD}", status=200, headers=None, **query):
        connection = http.client.HTTPConnection(self.daemon.url.removeprefix("http://"))
        self.addCleanup(connection.close)
        headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode(), **(headers or {})}
        connection.request("GET" if body is None else "POST", f"/kettle/{service}?{urllib.parse.urlencode(query)}", body, headers)
        response = connection.getresponse()
        self.text = response.read().decode()
        self.assertEqual(response.status, status, self.text)
        return ElementTree.fromstring(self.text) if self.text else None

    def log_in(self, status):
        packed = re.fullmatch(r"<!\[CDATA\[([^]]+\n)]]>", status.findtext("logging_string"))[1]
        return gzip.decompress(base64.b64decode(packed)).decode()

    def until(self, state, service, **query):
        return eventually(lambda: [found for found in [self.ask(service, xml="Y", **query)] if found.findtext("status_desc") == state])[0]

    def test_execute_and_poll_by_name(self):
        self.commit({"/shared/问候.ktr": GREET, "/broken.ktr": transformation("broken", grid("a"), fail())})
        repository = {"rep": "team", "user": "admin", "pass": ADMIN_PASSWORD}
        for who in ("Ana", "Bo"):
            self.assertIsNone(self.ask("executeTrans/", trans="/shared/问候", WHO=who, PLACE="here", **repository))
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        status = self.ask("transStatus", urllib.parse.urlencode({"name": "问候", "xml": "Y", "from": 0}), headers=form)
        self.assertEqual([status.findtext(path) for path in ("status_desc", "stepstatuslist/stepstatus/linesWritten")], ["Finished", "1"])
        self.assertIn("Hello Bo from here", self.log_in(status))
        later = self.ask("transStatus/", id=status.findtext("id"), **{"from": status.findtext("last_log_line_nr")})
        self.assertEqual(self.log_in(later), "")
        self.assertIn("=\r\n]]&gt;</logging_string>", self.text)

        self.assertEqual(self.ask("executeTrans/", trans="/broken", status=500, **repository).findtext("result"), "ERROR")
        self.assertIn("Incorrect password", self.ask("executeTrans/", trans="/broken", status=500, **{**repository, "pass": "wrong"}).findtext("message"))
        self.assertEqual([each.findtext("status_desc") for each in self.ask("status/").iter("transstatus")], ["Finished (with errors)", "Finished", "Finished"])
        self.assertNotIn(ADMIN_PASSWORD, "".join(self.daemon.log))
        self.assertEqual(self.sql("select count(*) from sv_audit where action = 'login'").strip(), "2")

    def test_spoons_remote_job_calls_into_the_repository(self):
        self.commit({"/shared/greet.ktr": GREET})
        greet = call("greet", specification_method="rep_name", transname="greet", directory=HERE)
        document = job("posted", greet, self.gate(), parameters={"WHO": ""}).replace("<name>", "<directory>/shared</directory><name>", 1)
        settings = xml("job_execution_configuration", {"parameters": {"parameter": {"name": "WHO", "value": "Cy"}}, "log_level": "Basic"})
        number = self.ask("registerJob/", f"<job_configuration>{document}{settings}</job_configuration>".encode()).findtext("id")
        self.until("Waiting", "jobStatus/", id=number)
        self.assertEqual(self.ask("startJob/", id=number).findtext("message"), "Job [posted] was started.")
        self.reach()
        self.ask("stopJob/", id=number)
        self.assertIn("Hello Cy", self.log_in(self.until("Stopped", "jobStatus/", id=number)))
        self.write({"gate": ""})
        self.ask("startJob/", id=number)
        self.until("Finished", "jobStatus/", id=number)
        self.ask("removeJob/", id=number)
        self.assertEqual(self.ask("jobStatus/", name="posted").findtext("message"), "The specified job [posted] could not be found")

    def test_a_package_and_a_file(self):
        main = job("main", call("greet", specification_method="filename", filename=f"{HERE}/greet.ktr"))
        package = io.BytesIO()
        with zipfile.ZipFile(package, "w") as archive:
            for name, text in {"main.kjb": main, "greet.ktr": GREET, "__job_execution_configuration__.xml": "<job_execution_configuration/>"}.items():
                archive.writestr(name, text)
        self.ask("startJob/", id=self.ask("registerPackage/", package.getvalue(), type="job", load="main.kjb").findtext("id"))
        self.assertIn("Hello nobody", self.log_in(self.until("Finished", "jobStatus/", name="main")))
        self.write({"greet.ktr": GREET})
        self.ask("executeTrans/", trans=self.folder / "greet.ktr", WHO="Di")
        self.assertIn("Hello Di", self.log_in(self.ask("transStatus/", name="greet")))

    def test_refusals(self):
        self.commit({"/greet.ktr": GREET})
        self.user("operator", ["read", "run"])
        operator, posted = "operator:a long password", f"<transformation_configuration>{GREET}</transformation_configuration>".encode()
        self.assertEqual(self.ask("runTrans/", trans="/greet", WHO="Ed", login=operator).findtext("message"), "Transformation started")
        self.assertIn("'write'", self.ask("registerTrans/", posted, login=operator, status=403).findtext("message"))
        self.admin.send("PATCH", "users/operator", {"rights": ["read", "write", "run"]})
        self.assertIn("'admin'", self.ask("executeTrans/", trans="/etc/x.ktr", login=operator, status=403).findtext("message"))
        self.admin.send("PATCH", "users/operator", {"password": "another long password"})
        self.assertEqual(self.ask("status/", login=operator, status=401).tag, "webresult")
        for headers in [{"Sec-Fetch-Site": "cross-site"}, {"Origin": "https://example.com"}, {"User-Agent": "Mozilla/5.0"}]:
            self.ask("runTrans/", trans="/greet", headers=headers, status=403)
        self.ask("nothing/", status=404)
        self.assertEqual(len(self.admin.get("runs")["runs"]), 1)


if __name__ == "__main__":
    unittest.main()
