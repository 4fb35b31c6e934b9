"""What must hold of diff and merge for seeded random documents and edits."""
import copy
import graphlib
import os
import random
import re
import unittest
import xml.etree.ElementTree as ElementTree

from sketches import REFERENCES, Sketch, big, field, query, select
from workspace import Workspace

SEEDS = range(int(os.environ.get("SAMOVAR_SEEDS", 40)))


def random_sketch(dice):
    kinds = [query, lambda name: big(name, dice.randrange(100), ""), lambda name: select(name, *"abcde")]
    sketch = Sketch(*(dice.choice(kinds)(f"step {number}") for number in range(dice.randint(4, 9))))
    for left, right in zip(sketch.steps, sketch.steps[1:]):
        if "send_true_to" in left:
            left["send_true_to"] = right["name"]
    return sketch


def local_edit(dice, name, word):
    """An edit that touches only this step, or nothing that there is."""
    place = dice.randrange(5)

    def edit_step(sketch):
        step = sketch.step(name)
        if "sql" in step:
            step["sql"] += f"\n-- {word} <&>"
        elif "compare" in step:
            step["compare"]["condition"]["leftvalue"] = word
        elif place % 2:
            step["fields"]["field"].insert(place, field(word))
        else:
            del step["fields"]["field"][place]

    def append(sketch):
        sketch.steps.append({"name": word, "type": "Dummy"})
        sketch.link(name, word)

    return dice.choice([edit_step, edit_step, append, lambda sketch: sketch.rename(name, f"名 {word}"),
                        lambda sketch: sketch.step(name).update(description=word),
                        lambda sketch: sketch.step(name).update(GUI={"xloc": place, "yloc": 7}),
                        lambda sketch: sketch.parameters.update({word: name}), lambda sketch: sketch.notes.append(word)])


def edit_wildly(dice, sketch):
    """With few names to draw on, so that two sides collide."""
    for _ in range(dice.randint(1, 5)):
        names = [step["name"] for step in sketch.steps]
        name, other, word = dice.choice(names), dice.choice(names), dice.choice("xyz")
        is_free, action = word not in names, dice.randrange(6)
        if action == 0 and len(names) > 2:
            sketch.remove(name)
        elif action == 1 and is_free:
            sketch.rename(name, word)
        elif action == 2 and is_free and sketch.hops:
            hop = dice.choice(sketch.hops)
            sketch.insert(select(word, dice.choice("ab")), hop["from"], hop["to"])
        elif action == 3 and {"from": name, "to": other} not in sketch.hops:
            sketch.link(name, other)
            if has_loop((hop["from"], hop["to"]) for hop in sketch.hops):
                sketch.hops.pop()
        elif action == 4 and "fields" in sketch.step(name):
            dice.shuffle(sketch.step(name)["fields"]["field"])
        else:
            sketch.step(name).update(lookup=other)
    return sketch


def has_loop(hops):
    sorter = graphlib.TopologicalSorter()
    for source, target in hops:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return True
    return False


def saved_again(dice, sketch):
    """The same document, as another version of Spoon on another machine might write it."""
    root = ElementTree.fromstring(str(sketch))
    ElementTree.SubElement(root.find("info"), "modified_date").text = f"2024/03/{dice.randint(10, 28)} 09:00:00.000"
    for step in root.findall("step"):
        ElementTree.SubElement(step, "copies").text = "1"
        ElementTree.SubElement(ElementTree.SubElement(step, "remotesteps"), "input").text = "\n  "
    for element in list(root.iter()):
        element[:] = [child for child in element if len(child) or child.text or dice.random() < 0.5]
        if element.tag == "order":
            element[:] = sorted(element, key=lambda hop: hop.findtext("from"), reverse=True)
        elif element.tag != "fields":
            element[:] = dice.sample(list(element), len(element))
    ElementTree.indent(root)
    encoding = dice.choice(["UTF-8", "ISO-8859-1", "GBK", "UTF-16"])
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n{ElementTree.tostring(root, encoding="unicode")}'
    text = re.sub(r"\nfrom", "&#xd;&#xa;from", text).replace("*", "&#x2a;").replace("\n", dice.choice(["\n", "\r\n"]))
    return text.encode(encoding, "xmlcharrefreplace")


def independent_edits(dice, base):
    """Two versions, and one with the edits of both."""
    names = [step["name"] for step in base.steps]
    dice.shuffle(names)
    versions = [copy.deepcopy(base) for _ in range(3)]
    for number, name in enumerate(names):
        edit = local_edit(dice, name, f"word{number}")
        edit(versions[number % 2])
        edit(versions[2])
    return versions


class Properties(Workspace):
    def put(self, **versions):
        self.write({f"{name}.ktr": text if isinstance(text, bytes) else str(text) for name, text in versions.items()})

    def merge(self, ours, theirs, *options):
        self.samovar("merge", "base.ktr", f"{ours}.ktr", f"{theirs}.ktr", "-o", "merged.ktr", *options)
        return (self.folder / "merged.ktr").read_bytes()

    def assert_same(self, left, right):
        self.assertEqual(self.samovar("diff", f"{left}.ktr", f"{right}.ktr").stdout, "")

    def cases(self, check):
        for seed in SEEDS:
            with self.subTest(seed=seed):
                dice = random.Random(seed)
                check(dice, random_sketch(dice))

    def test_noise_is_no_change(self):
        def check(dice, base):
            self.put(base=edit_wildly(dice, base), noisy=saved_again(dice, base))
            self.assert_same("base", "noisy")
        self.cases(check)

    def test_merging_with_no_change_is_the_identity(self):
        def check(dice, base):
            changed = edit_wildly(dice, copy.deepcopy(base))
            changed.notes.append("In case the edits undid each other")
            self.put(base=base, noisy=saved_again(dice, base), changed=changed, twin=saved_again(dice, changed))
            self.assertEqual(self.merge("changed", "noisy"), str(changed).encode())
            for ours in "noisy", "twin":
                self.merge(ours, "changed")
                self.assert_same("changed", "merged")
        self.cases(check)

    def test_independent_edits_commute(self):
        def check(dice, base):
            left, right, both = independent_edits(dice, base)
            self.put(base=base, left=saved_again(dice, left), right=right, both=both)
            for sides in ("left", "right"), ("right", "left"):
                self.merge(*sides)
                self.assert_same("both", "merged")
        self.cases(check)

    def test_any_choice_gives_a_valid_document(self):
        def check(dice, base):
            self.put(base=base, ours=edit_wildly(dice, copy.deepcopy(base)), theirs=edit_wildly(dice, copy.deepcopy(base)))
            for _ in range(3):
                self.samovar("merge", "base.ktr", "ours.ktr", "theirs.ktr", "-o", "merged.ktr", "--ask",
                             stdin="".join(dice.choices(["o\n", "t\n"], k=50)))
                root = ElementTree.parse(self.folder / "merged.ktr").getroot()
                names = [step.findtext("name") for step in root.findall("step")]
                hops = [(hop.findtext("from"), hop.findtext("to")) for hop in root.findall("order/hop")]
                used = {name for hop in hops for name in hop}
                used |= {element.text for tag in REFERENCES for element in root.iter(tag) if element.text}
                self.assertEqual(len(names), len(set(names)))
                self.assertEqual(len(hops), len(set(hops)))
                self.assertLessEqual(used, set(names))
                self.assertFalse(has_loop(hops))
        self.cases(check)

    def test_a_line_diff_leads_from_one_text_to_the_other(self):
        def check(dice, _):
            before, after = ([dice.choice("abcdefgh") for _ in range(dice.randint(1, 40))] for _ in range(2))
            self.write({"a.txt": "\n".join(before), "b.txt": "\n".join(after)})
            patched, done = [], 0
            for line in self.samovar("diff", "a.txt", "b.txt").stdout.splitlines()[1:]:
                if start := re.match(r"  @@ -(\d+)", line):
                    patched += before[done:int(start[1]) - 1]
                    done = int(start[1]) - 1
                    continue
                done += line[2] != "+"
                patched += [] if line[2] == "-" else [line[3:]]
            self.assertEqual(patched + before[done:], after)
        self.cases(check)


if __name__ == "__main__":
    unittest.main()
