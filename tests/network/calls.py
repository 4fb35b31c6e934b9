"""Runs one network step on given rows, or a few entries, and checks that no run shows the password."""
import csv
import signal

from documents import call, job, transformation, xml
from servers import PASSWORD
from workspace import Workspace

ENCRYPTED = "Encrypted 2be98afc86aa7f297f81abc75cadfbfcd"


def entry(kind, **settings):
    return {"name": kind.lower(), "type": kind, **settings}


def grid(rows):
    return {"name": "rows", "type": "DataGrid", "fields": {"field": [{"name": name, "type": "String"} for name in rows[0]]},
            "data": {"line": [{"item": list(row.values())} for row in rows]}}


def output(name):
    return {"name": name, "type": "TextFileOutput", "separator": ",", "enclosure": '"', "enclosure_forced": "Y",
            "header": "Y", "file": {"name": name, "extention": "csv"}}


class Calls(Workspace):
    def set_variables(self, **variables):
        self.write({".kettle/kettle.properties": "".join(f"{name}={value}\n" for name, value in variables.items())})

    def quietly(self, program, file, **checks):
        done = self.call(program, f"-file={file}", "-level=Rowlevel", **checks)
        self.assertNotIn(PASSWORD, done.said)
        return done

    def draw_step(self, kind, rows, error_hop=False, **settings):
        steps = [grid(rows), {"name": "call", "type": kind, **settings}, output("out"), *[output("bad")] * error_hop]
        hops = [("rows", "call"), ("call", "out"), *[("call", "bad")] * error_hop]
        errors = [{"source_step": "call", "target_step": "bad", "is_enabled": "Y", "descriptions_valuename": "why",
                   "codes_valuename": "code"}] * error_hop
        self.write({"main.ktr": xml("transformation", {"order": {"hop": [{"from": a, "to": b} for a, b in hops]},
                                                       "step": steps, "step_error_handling": {"error": errors}})})

    def run_step(self, kind, rows=({"n": 1},), exits=0, says=(), **settings):
        self.draw_step(kind, rows, **settings)
        self.quietly("pan", "main.ktr", exits=exits, says=says)
        return None if exits else self.table("out")

    def table(self, name):
        with open(self.folder / f"{name}.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def run_job(self, *entries, exits=0, says=(), **more):
        self.write({"main.kjb": job("main", *entries, **more)})
        return self.quietly("kitchen", "main.kjb", exits=exits, says=says)

    def result_rows(self, *rows):
        self.write({"rows.ktr": transformation("rows", grid(rows), {"name": "keep", "type": "RowsToResult"})})
        return call("rows", filename="rows.ktr")

    def assert_stops(self, program, file, server):
        """The server says nothing, so only the signal can end the run before the test gives up."""
        process = self.start(program, f"-file={file}")
        self.assertTrue(server.connected.wait(60))
        process.terminate()
        process.communicate(timeout=30)
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)
