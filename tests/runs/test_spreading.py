"""Work that leaves its worker: shards of one transformation, and entries on a slave server."""
import unittest

from daemon import ADMIN_PASSWORD
from documents import HERE, call, fail, grid, job, say, transformation, xml
from running import Running, eventually

NUMBER = "${Internal.Slave.Transformation.Number}"
ROWS = [str(number) for number in range(5000)]


class Shards(Running):
    options = ["--max-runs", "1"]

    def read_rows(self, kind="CsvInput", **settings):
        self.write({"in.csv": "n\n" + "".join(f"{row:4}\n" for row in ROWS)})
        field = {"name": "n", "type": "Integer", "width": 4, "trim_type": "both", "format": "0"}
        return {"name": "read", "type": kind, "filename": self.folder / "in.csv", "separator": ",", "header": "Y",
                "line_feed": "Y", "parallel": "Y", "fields": {"field": field}, **settings}

    def write_rows(self, name=f"{NUMBER}-of-${{Internal.Cluster.Size}}"):
        return {"name": "write", "type": "TextFileOutput", "format": "UNIX", "file": {"name": self.folder / "out" / name}}

    def assert_split_in(self, count):
        parts = {name: text.split() for name, text in self.files("out").items() if name.endswith(f"-of-{count}")}
        self.assertEqual(sorted(parts), [f"{number}-of-{count}" for number in range(count)])
        self.assertTrue(all(parts.values()))
        self.assertEqual(sorted(sum(parts.values(), []), key=int), ROWS)

    def test_each_row_goes_to_one_shard(self):
        for count, kind in [(2, "FixedInput"), (3, "CsvInput")]:
            self.commit({"/split.ktr": transformation("split", self.read_rows(kind), self.write_rows())})
            self.samovar("run", "/split.ktr", "--shards", str(count), says="Shard 1 is run")
            self.assert_split_in(count)

    def test_a_cluster_schema_gives_a_shard_to_each_slave(self):
        servers = [{"name": name, "master": name == "a"} for name in "abc"]
        cluster = (xml("slaveservers", {"slaveserver": servers})
                   + xml("clusterschemas", {"clusterschema": {"name": "three", "slaveservers": {"name": list("abc")}}}))
        document = transformation("split", self.read_rows(cluster_schema="three"), self.write_rows())
        self.commit({"/split.ktr": document.replace("</info>", cluster + "</info>")})
        self.samovar("run", "/split.ktr")
        self.assert_split_in(2)

    def test_what_shards_would_make_wrong_is_refused(self):
        for steps, says in [([self.read_rows(), {"name": "order", "type": "SortRows"}], "'order' (SortRows) may need all the rows"),
                            ([self.read_rows(parallel="N"), self.write_rows()], "would give each shard all its rows"),
                            ([self.read_rows(), self.write_rows("one")], "in its file's name"),
                            ([self.read_rows(), {"name": "load", "type": "TableOutput", "truncate": "Y"}], "would empty the table")]:
            self.commit({"/split.ktr": transformation("split", *steps)})
            self.samovar("run", "/split.ktr", "--shards", "2", exits=7, says=says)

    def test_shards_stop_with_their_run(self):
        slow = {"name": "slow", "type": "Delay", "timeout": 100, "scaletime": "seconds"}
        self.commit({"/split.ktr": transformation("split", self.read_rows(), slow)})
        whole = self.queue(path="/split.ktr", shards=2)
        eventually(lambda: len(self.admin.get("runs", state="running")["runs"]) == 2)
        self.admin.post(f"runs/{whole}/stop")
        for number in (whole, whole + 1, whole + 2):
            self.ended(number, "stopped")


class SlaveServers(Running):
    def run_remotely(self, callee, kind, **checks):
        server = {"name": "node", "hostname": "127.0.0.1", "port": self.daemon.url.rpartition(":")[2], "username": "admin",
                  "password": ADMIN_PASSWORD}
        entry = call("remote", kind, {"WHO": "Ana"}, specification_method="filename", filename=f"{HERE}/{callee}", slave_server_name="node")
        self.write({"main.kjb": job("main", entry).replace("</job>", xml("slaveservers", {"slaveserver": server}) + "</job>")})
        self.kitchen("-file=main.kjb", OPT="-DPLACE=Oslo", **checks)

    def test_an_entry_runs_there_and_its_log_and_result_come_back(self):
        self.write({"greet.ktr": transformation("greet", grid("a"), say("${WHO} in ${PLACE}"), parameters={"WHO": ""}),
                    "broken.ktr": transformation("broken", grid("a"), fail()),
                    "mark.kjb": job("mark", self.mark("note", "${WHO}"), parameters={"WHO": ""})})
        self.run_remotely("greet.ktr", "TRANS", says="Ana in Oslo")
        self.run_remotely("broken.ktr", "TRANS", exits=1, says="ended as 'Finished (with errors)'")
        self.run_remotely("mark.kjb", "JOB")
        self.assertEqual(self.marks(), ["Ana"])
        self.assertEqual([run["state"] for run in self.admin.get("runs")["runs"]], ["succeeded", "failed", "succeeded"])


if __name__ == "__main__":
    unittest.main()
