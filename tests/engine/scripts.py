"""Builds JavaScript steps, and runs expressions through one."""
from flows import Flows, step, write


def script(text, fields=None, start=None, end=None, tabs=None, replaces=(), name="script", **settings):
    """`fields` maps variables to types, and `tabs` the names of scripts that never run to their text."""
    texts = [(0, "Row", text), (1, "Start", start), (2, "End", end), *((-1, *tab) for tab in (tabs or {}).items())]
    scripts = [{"jsScript_type": moment, "jsScript_name": title, "jsScript_script": body}
               for moment, title, body in texts if body is not None]
    results = [{"name": variable, "type": kind, "replace": variable in replaces} for variable, kind in (fields or {}).items()]
    return step(name, "ScriptValueMod",
                **{"compatible": "N", "jsScripts": {"jsScript": scripts}, "fields": {"field": results}, **settings})


def given(fields, *rows):
    """A field is its type, or its settings."""
    declared = [{"name": name, **(kind if isinstance(kind, dict) else {"type": kind})} for name, kind in fields.items()]
    return step("rows", "DataGrid", fields={"field": declared}, data={"line": [{"item": list(row)} for row in rows]})


def errors_to(target, **settings):
    return {"error": {"source_step": "script", "target_step": target, "is_enabled": "Y", **settings}}


ONE_ROW = given({"one": "Integer"}, [1])


class Scripts(Flows):
    def assert_values(self, table, source=ONE_ROW, start=None, **settings):
        """Each line of the table is an expression, ` → `, and its value as text, or `!` and a part of its error."""
        cases = [line.strip().split(" →", 1) for line in table.strip().splitlines()]
        lines = [f"try {{ var v{number} = String({code}); }} catch (error) {{ v{number} = '!' + error.message; }}"
                 for number, (code, _) in enumerate(cases)]
        fields = {f"v{number}": "String" for number in range(len(cases))}
        self.draw([source, script("\n".join(lines), fields, start, **settings), write()])
        self.run_flow()
        for (code, wanted), found in zip(cases, self.rows()[0][-len(cases):], strict=True):
            with self.subTest(code):
                if wanted.startswith(" !"):
                    self.assertTrue(found.startswith("!") and wanted[2:] in found, found)
                else:
                    self.assertEqual(found, wanted[1:])
