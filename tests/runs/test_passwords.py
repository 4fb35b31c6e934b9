"""What a run on the server lets a user without the right `secrets` learn of passwords."""
import unittest

from daemon import Refused
from documents import HERE, PASSWORD, say, transformation, xml
from running import Running

SHOW = transformation("show", {"name": "load", "type": "LoadFileInput", "file": {"name": f"{HERE}/${{FILE}}"},
                               "fields": {"field": {"name": "content", "element_type": "content", "type": "String"}}},
                      say("Loaded"), parameters={"FILE": ""})


class Passwords(Running):
    def setUp(self):
        super().setUp()
        self.commit({"/sales/dwh.kdb": xml("connection", {"name": "dwh", "type": "SQLITE", "database": "dwh.db", "password": "hush<&>shared"})})
        self.commit({"/sales/load.ktr": transformation("load", {"name": "query", "type": "TableInput", "connection": "dwh"},
                                                       {"name": "call", "type": "Rest", "httpPassword": PASSWORD}),
                     "/sales/site.properties": "REGION=south\nFTP_PASSWORD=hush\nAPI_PASSWORD=hush-longer\n",
                     "/sales/rates.csv": "EUR;1\n", "/tools/show.ktr": SHOW})

    def show(self, user, file, state="succeeded"):
        request = {"path": "/tools/show.ktr", "parameters": [{"name": "FILE", "value": f"..{file}"}]}
        return self.ended(user.post("runs", **request)["id"], state)["log"]

    def test_those_of_a_file_that_is_read_as_data_are_masked(self):
        operator = self.user("operator", ["read", "run"])
        self.assertRegex(self.show(operator, "/sales/site.properties"), r"REGION=south\n.*FTP_PASSWORD=\*\*\*\n.*API_PASSWORD=\*\*\*\n")

    def test_a_document_that_is_read_as_data_has_none(self):
        operator = self.user("operator", ["read", "run"])
        document = self.show(operator, "/sales/load.ktr")
        self.assertRegex(document, r"<httpPassword>[^*<]+</httpPassword>")
        for text in [PASSWORD, "dwh.db", "***"]:
            self.assertNotIn(text, document)
        self.assertIn("cannot read /sales/dwh.kdb as a file", self.show(operator, "/sales/dwh.kdb", "failed"))

    def test_without_the_right_to_run_with_them_they_can_be_neither_read_nor_fetched(self):
        author = self.user("author", ["read", "write"])
        self.samovar("grant", "author", "run", "/tools")
        self.assertIn("EUR;1", self.show(author, "/sales/rates.csv"))
        self.assertIn("lacks the right 'run' on /sales/site.properties", self.show(author, "/sales/site.properties", "failed"))
        for path in ["/sales/site.properties", "/sales/dwh.kdb", "/sales"]:
            with self.assertRaisesRegex(Refused, "lacks the right 'run' on /sales/"):
                author.commit({"action": "move", "path": path, "to": path.replace("/sales", "/tools/mine")})
        author.commit({"action": "move", "path": "/sales/rates.csv", "to": "/tools/rates.csv"})
        self.samovar("grant", "author", "run", "/sales")
        author.commit({"action": "move", "path": "/sales", "to": "/tools/mine"})


if __name__ == "__main__":
    unittest.main()
