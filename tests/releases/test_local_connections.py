"""What this machine knows of connections does not reach a run in an environment."""
from documents import transformation, xml
from team import Team

READ = {"name": "read", "type": "TableInput", "connection": "dwh", "sql": "select 1"}
RUN = ("-rep=team", "-trans=load")


def sqlite(file, **more):
    return {"name": "dwh", "type": "SQLITE", "database": file, **more}


class LocalConnections(Team):
    def prepare(self, **copies):
        self.write({".kettle/shared.xml": xml("sharedobjects", {"connection": sqlite("local.db")}),
                    "simple-jndi/jdbc.properties": "source/url=jdbc:sqlite:local.db\n"})
        self.put({"/load.ktr": transformation("load", READ, **copies)})
        self.samovar("env", "add", "dev")
        self.samovar("env", "allow", "dev", "/")

    def assert_only_a_plain_run_connects(self, **refusal):
        self.pan(*RUN, "-env=dev", **refusal)
        self.assertFalse((self.folder / "local.db").exists())
        self.pan(*RUN)
        self.assertTrue((self.folder / "local.db").exists())

    def test_shared_xml(self):
        self.prepare()
        self.assert_only_a_plain_run_connects(exits=3, says="no connection 'dwh'")

    def test_a_shared_connection_is_tried_with_the_right_to_its_secrets(self):
        self.put({"/dwh.kdb": xml("connection", sqlite("shared.db", password="hush")),
                  "/load.ktr": transformation("load", READ)})
        reader = self.user("ann", root="read")
        for path in ("/dwh.kdb", "/load.ktr"):
            self.samovar("connection", "test", path, exits=1, says="secrets", **reader)
            self.samovar("connection", "test", path, says="'dwh' opens")
            (self.folder / "shared.db").unlink()

    def test_jndi(self):
        self.prepare(connection=sqlite("source", access="JNDI"))
        self.assert_only_a_plain_run_connects(exits=3, says="cannot use a JNDI name")
