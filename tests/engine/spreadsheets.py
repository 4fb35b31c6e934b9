"""Steps that read and write workbooks, and small xlsx files made by hand."""
import io
import random
import subprocess
import zipfile
from pathlib import Path

from flows import Flows, step, write
from workspace import BIN

# LibreOffice 7.4 saved these.
SAVED = Path(__file__).parent / "workbooks"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def relations(**targets):
    items = "".join(f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
                    for kind, target in targets.items())
    return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{items}</Relationships>'


def xlsx(rows, strings="", after="", prolog=""):
    """One sheet, called Data."""
    return zipped({
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
        "_rels/.rels": relations(officeDocument="/xl/workbook.xml"),
        "xl/workbook.xml": f'<x:workbook xmlns:x="{MAIN}" xmlns:r="{RELATIONS}"><x:sheets>'
                           '<x:sheet name="Data" sheetId="1" r:id="worksheet"/></x:sheets></x:workbook>',
        "xl/_rels/workbook.xml.rels": relations(worksheet="sheet.xml", sharedStrings="../xl/strings.xml"),
        "xl/strings.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        "xl/theme/theme1.xml": "<theme/>",
        "xl/sheet.xml": f'{prolog}<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData>{after}</worksheet>'})


def texts(*rows):
    return "".join("<row>" + "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in row) + "</row>"
                   for row in rows)


def excel_input(file, fields, sheet=None, **settings):
    """`fields` maps names to a type, or to all of a field's settings."""
    declared = [{"name": name, **({"type": kind} if isinstance(kind, str) else kind)} for name, kind in fields.items()]
    return step("book", "ExcelInput", **{"file": {"name": file}, "noempty": "N", "fields": {"field": declared},
                                         "sheets": {"sheet": {"name": sheet}} if sheet else {}, **settings})


class Spreadsheets(Flows):
    def cells(self, file, width, sheet=None):
        self.draw([excel_input(file, {f"c{column}": "String" for column in range(width)}, sheet), write()])
        self.run_flow()
        return self.rows()

    def assert_survives_damage(self, name, intact, rounds=60, pack=bytes):
        """Runs the flow that is drawn on seeded mutations of a file: each gives rows, or an error that names it."""
        chance = random.Random(4)
        telling = [at for at, byte in enumerate(intact) if byte not in (0, 255)]
        refusals = 0
        for attempt in range(rounds):
            data = bytearray(intact[:chance.randrange(len(intact))] if attempt % 6 == 0 else intact)
            for at in chance.sample(telling, chance.choice([1, 3, 12])):
                if at < len(data):
                    data[at] = chance.choice([0, 1, 57, 127, 255, chance.randrange(256)])
            self.write({name: pack(data)})
            done = subprocess.run([BIN / "pan", "-file=main.ktr"], cwd=self.folder, env=self.environment, timeout=60,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
            self.assertIn(done.returncode, (0, 1, 3), f"attempt {attempt}: {done.stdout}")
            if done.returncode != 0:
                refusals += 1
                self.assertIn(name, done.stdout, f"attempt {attempt}")
        self.assertGreater(refusals, 0)
