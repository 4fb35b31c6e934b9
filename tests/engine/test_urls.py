"""Documents that a field names by URL, from a server on loopback."""
import functools
import http.server
import threading
import unittest

from flows import Flows, read, step, write


class Urls(Flows):
    def given(self, name, kind="JsonInput", **settings):
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=self.folder)
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.shutdown)
        self.write({"in.csv": f"http://127.0.0.1:{server.server_port}/{name}?key=hush\n"})
        field = {"name": "city", "type": "String", "path": "$[*].city", "xpath": "."}
        fetch = step("fetch", kind, IsInFields="Y", readurl="Y", valueField="url", XmlField="url",
                     fields={"field": field}, **settings)
        self.draw([read("in", {"url": "String"}), fetch, write(fields={"field": {"name": "city"}})])

    def test_json(self):
        self.write({"a.json": '[{"city": "Köln"}, {"city": "Lima"}]'})
        self.given("a.json")
        self.assert_gives([["Köln"], ["Lima"]])

    def test_xml_in_the_encoding_that_it_declares(self):
        self.write({"a.xml": '<?xml version="1.0" encoding="ISO-8859-1"?><a><b>Köln</b></a>'.encode("latin-1")})
        self.given("a.xml", "getXMLData", loopxpath="/a/b")
        self.assert_gives([["Köln"]])

    def test_a_refusal_is_named_without_the_rest_of_the_url(self):
        self.given("absent.json")
        self.assertNotIn("hush", self.run_flow(exits=1, says="127.0.0.1 answers with the status 404").said)


if __name__ == "__main__":
    unittest.main()
