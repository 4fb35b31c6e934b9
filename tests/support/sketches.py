"""A transformation that a test edits as a user would in Spoon."""
from documents import xml

REFERENCES = ("send_true_to", "send_false_to", "lookup")


def query(name):
    return {"name": name, "type": "AcmeReader", "sql": "select *\nfrom orders\nwhere 1 = 1\norder by id"}


def big(name, limit, target):
    condition = {"leftvalue": "amount", "function": ">", "value": {"type": "Integer", "text": limit}}
    return {"name": name, "type": "FilterRows", "send_true_to": target, "compare": {"condition": condition}}


def field(name):
    return {"name": name, "rename": ""}


def select(name, *names):
    return {"name": name, "type": "SelectValues", "fields": {"field": [field(each) for each in names]}}


class Sketch:
    def __init__(self, *steps):
        """The steps form a chain."""
        self.steps = [{**step, "GUI": {"xloc": 100 * place, "yloc": 50}} for place, step in enumerate(steps)]
        self.hops, self.notes, self.parameters = [], [], {}
        for left, right in zip(steps, steps[1:]):
            self.link(left["name"], right["name"])

    def step(self, name):
        return next(step for step in self.steps if step["name"] == name)

    def link(self, source, target):
        self.hops.append({"from": source, "to": target})

    def insert(self, step, source, target):
        self.steps.append(step)
        next(hop for hop in self.hops if (hop["from"], hop["to"]) == (source, target))["to"] = step["name"]
        self.link(step["name"], target)

    def rename(self, old, new):
        for holder in self.steps + self.hops:
            holder.update({tag: new for tag in ("name", "from", "to", *REFERENCES) if holder.get(tag) == old})

    def remove(self, name):
        self.steps.remove(self.step(name))
        self.hops = [hop for hop in self.hops if name not in (hop["from"], hop["to"])]
        self.rename(name, "")

    def __str__(self):
        parameters = [{"name": name, "default_value": value} for name, value in self.parameters.items()]
        return xml("transformation", {"info": {"name": "t", "parameters": {"parameter": parameters}},
                                      "notepads": {"notepad": [{"note": text} for text in self.notes]},
                                      "order": {"hop": self.hops}, "step": self.steps})
