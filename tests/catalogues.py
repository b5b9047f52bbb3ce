"""Finds the texts to translate. Run, it brings each catalogue up to date, and starts one for each language named."""

import ast
import re
import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from sandbox.app.export_dialog import BACKGROUNDS
from sandbox.document.schema import table_class
from sandbox.elements import ELEMENTS
from sandbox.language import CATALOGUES, NAME, SCENE
from sandbox.resources import shipped, shipped_scenes
from sandbox.scene.file import shipped_texts
from sandbox.scene.presentation import OVERLAYS

PACKAGE = CATALOGUES.parent
MARKING_CALLS = {"tr": 1, "phrase": 1, "key": 1, "Tool": 3}  # and how many first arguments may be texts
MARKING_CALLS |= dict.fromkeys(("Controlled", "Tableau", "Kicks", "Backward"), 1)  # the methods, by their summaries
MARKING_KEYWORDS = ("help", "description")
FIELD = re.compile(r"\{[^{}]*\}|%[.\d]*[dfg]")  # of str.format, a note or ImGui


def _marked(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            yield from node.args[: MARKING_CALLS.get(node.func.id, 0)]
        elif isinstance(node, ast.keyword) and node.arg in MARKING_KEYWORDS:
            yield node.value
        elif isinstance(node, ast.FunctionDef) and path.parent.name == "cli" and _is_command(node):
            yield ast.Constant(ast.get_docstring(node), lineno=node.lineno)


def _is_command(function):
    return bool(function.decorator_list and "command(" in ast.unparse(function.decorator_list[0])) or (
        "typer." in ast.unparse(function.args)
    )


def _names():
    """Those that are shown as labels. Symbols, such as kp, are the same in every language."""
    tables = [
        table_class(kind) for kind in (*ELEMENTS, "params", "world", "run", "view", "pymunk", "lesson", "note", "shot")
    ]
    keys = [key for table in tables for key in table.attributes()]
    names = [*ELEMENTS, *keys, "title", "description", "try", "seed", *OVERLAYS, *BACKGROUNDS]
    return [name for name in dict.fromkeys(names) if len(name) > 2 or name in ("on", "at", "up")]


def template():
    found = Catalog()
    for path in sorted(PACKAGE.rglob("*.py")):
        if "physics" not in path.relative_to(PACKAGE).parts:
            for node in sorted(_marked(path), key=lambda node: node.lineno):
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value:
                    found.add(node.value, locations=[(path.relative_to(PACKAGE).as_posix(), None)])
    for text in re.findall(r'tr\("(.*?)"[,)]', (shipped("assets") / "report.html").read_text(encoding="utf-8")):
        found.add(text, locations=[("report.html", None)])
    for name in _names():
        found.add(name, context=NAME)
    for name in shipped_scenes():
        for text in shipped_texts(name):
            if re.search("[A-Za-z-]{3}", FIELD.sub("", text)):
                found.add(" ".join(text.split()), locations=[(name, None)], context=SCENE)
    return found


def read(path):
    with Path(path).open("rb") as stream:
        return read_po(stream, abort_invalid=True)


def write(path, catalogue):
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes "5 % off" for a format
    with path.open("wb") as stream:
        write_po(stream, catalogue, width=0, ignore_obsolete=True)


def update(path):
    catalogue = read(path) if path.exists() else Catalog(path.stem, project="physics-sandbox", fuzzy=False)
    catalogue.update(template(), no_fuzzy_matching=True, update_creation_date=False)
    write(path, catalogue)
    print(f"{path.name}: {sum(bool(entry.id and entry.string) for entry in catalogue)} of {len(catalogue)} translated")


if __name__ == "__main__":
    for each in sorted({*CATALOGUES.glob("*.po"), *(CATALOGUES / f"{name}.po" for name in sys.argv[1:])}):
        update(each)
