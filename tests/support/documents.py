"""Writes small Kettle documents. A dictionary is an element's children, and a list repeats its tag."""
from xml.sax.saxutils import escape

HERE = "${Internal.Entry.Current.Directory}"


def xml(tag, value):
    if isinstance(value, list):
        return "".join(xml(tag, item) for item in value)
    if isinstance(value, dict):
        return f"<{tag}>\n{''.join(xml(*child) for child in value.items())}</{tag}>\n"
    return f"<{tag}>{escape(str(value))}</{tag}>\n"


def declared(parameters):
    return {"parameter": [{"name": name, "default_value": value, "description": f"About {name}"}
                          for name, value in (parameters or {}).items()]}


def transformation(name, *steps, parameters=None, **more):
    """The steps form a chain."""
    hops = [{"from": left["name"], "to": right["name"]} for left, right in zip(steps, steps[1:])]
    return xml("transformation", {"info": {"name": name, "parameters": declared(parameters)}, **more,
                                  "order": {"hop": hops}, "step": list(steps)})


def job(name, *entries, hops=None, parameters=None, start=None):
    """Without `hops` the entries form a chain, followed on success. A hop is (from, to, "always" | True | False)."""
    names = ["START", *(entry["name"] for entry in entries)]
    hops = hops or [(left, right, "always" if left == "START" else True) for left, right in zip(names, names[1:])]
    return xml("job", {
        "name": name, "parameters": declared(parameters),
        "entries": {"entry": [{"name": "START", "type": "SPECIAL", "start": "Y", **(start or {})}, *entries]},
        "hops": {"hop": [{"from": left, "to": right, "unconditional": when == "always", "evaluation": bool(when)}
                         for left, right, when in hops]}})


def grid(*values):
    return {"name": "rows", "type": "DataGrid", "fields": {"field": {"name": "city", "type": "String"}},
            "data": {"line": [{"item": value} for value in values]}}


def say(message):
    return {"name": "say", "type": "WriteToLog", "loglevel": "log_level_basic", "logmessage": message}


def fail():
    return {"name": "fail", "type": "Abort", "row_threshold": 0, "abort_option": "ABORT_WITH_ERROR"}


def text_output(file):
    return {"name": "write", "type": "TextFileOutput", "separator": ";", "header": "Y", "format": "UNIX",
            "file": {"name": file, "extention": "csv"}}


def call(name, kind="TRANS", parameters=None, pass_all="Y", **settings):
    given = [{"name": key, "value": value} for key, value in (parameters or {}).items()]
    return {"name": name, "type": kind, **settings, "parameters": {"pass_all_parameters": pass_all, "parameter": given}}


def note(name, text=None, file="path.txt"):
    """An entry that adds a line to a file."""
    return {"name": name, "type": "WRITE_TO_FILE", "filename": file, "appendFile": "Y", "content": f"{text or name}\n"}


def assign(name, value, reach="CURRENT_JOB"):
    return {"name": f"set {name}", "type": "SET_VARIABLES", "replacevars": "Y",
            "fields": {"field": {"variable_name": name, "variable_value": value, "variable_type": reach}}}


PASSWORD = "Encrypted 2be98afc86aa7f2e4cb79ce71da9fa6d4"

# Names its callees in each of the ways that Kettle has.
PROJECT = {
    "dwh.kdb": xml("connection", {"name": "dwh", "server": "localhost", "type": "POSTGRESQL", "password": PASSWORD}),
    "shop/nightly.kjb": job(
        "an older name",
        call("cities", specification_method="rep_ref", trans_object_id="/shared/cities.ktr", transname="", directory=""),
        call("daily", "JOB", specification_method="rep_name", jobname="load", directory=f"{HERE}/daily"),
        call("report", specification_method="rep_name", transname="报表", directory="/销售", parameters={"NAME": "north"}),
        parameters={"OUT": ""}),
    "shop/daily/load.kjb": job(
        "load",
        {"name": "settings", "type": "SET_VARIABLES", "filename": f"{HERE}/../settings.properties"},
        call("orders", specification_method="filename", filename=f"{HERE}/new orders.ktr"),
        note("where", "${Internal.Job.Name} in " + HERE, "${OUT}/where.txt")),
    "shop/daily/new orders.ktr": transformation("new orders", grid("Lima"), text_output("${OUT}/orders-${REGION}")),
    "shop/settings.properties": "REGION=south\n",
    "shared/cities.ktr": transformation("cities", grid("Oslo", "São Paulo"), text_output("${OUT}/cities")),
    "销售/报表.ktr": transformation("报表", grid("北京"), text_output("${OUT}/${NAME}"), parameters={"NAME": "all"}),
}
NIGHTLY_OUTPUT = {
    "cities.csv": "city\nOslo\nSão Paulo\n",
    "orders-south.csv": "city\nLima\n",
    "north.csv": "city\n北京\n",
    "where.txt": "load in repo:///shop/daily\n",
}
