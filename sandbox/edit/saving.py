"""The text of a scene's file, from a dict or with its parameters' present values written in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.document.load import parse_scene
from sandbox.edit.draft import Draft, written
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.expression import Switch, names_in
from sandbox.scene.fields import read_flag
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides, declared, resolve
from sandbox.scene.parser import MAX_DEPTH, normalise
from sandbox.scene.settings import FORMAT
from sandbox.scene.source import Location, Source
from sandbox.scene.units import as_typed


class _UnseenSource(Source):
    def line(self, location: Location) -> int:
        """None is given, as the user has never seen this text."""
        return 0


def scene_from_tables(tables: Mapping[str, Any]) -> SceneFile:
    """`tables` is shaped like the file. It may hold tuples and arrays, and a key that is None is left out."""
    top, sections = {}, []
    for name, value in _plain(tables, ()).items():
        if isinstance(value, dict) and name.isidentifier():
            sections.append(f"[{_key(name)}]\n{_lines(value)}")
        elif isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
            sections += [f"[[{_key(name)}]]\n{_lines(entry)}" for entry in value]
        else:
            top[name] = value
    return parse_scene(_UnseenSource(tr("the scene"), "\n".join(filter(None, [_lines(top), *sections]))), "scene")


def text_with_values(file: SceneFile, overrides: Overrides) -> str:
    """Comments and layout are kept, and each parameter keeps its unit."""
    draft, specs, values = Draft(file.source.text), declared(file), resolve(file, overrides)
    for name, typed in ((normalise(name), typed) for name, typed in overrides.items()):
        value: Any = values.shown(name)
        if any(names_in(read_flag(typed))):
            value = typed
        elif name in values.units:
            value = f"{written(value)} {values.units[name].text}"
        elif isinstance(specs[name].value, Switch) and value in (0, 1):
            value = bool(value)
        draft.set(("params", name), "value", value)
    return draft.text if "format" in draft.read(()) else _with_format(draft.text)


def _with_format(text: str) -> str:
    """After any opening comments, as an editor looks for #:schema on the first line."""
    lines = text.splitlines(keepends=True)
    at = next((number for number, line in enumerate(lines) if not line.startswith("#")), len(lines))
    return "".join([*lines[:at], f"format = {FORMAT}\n", *lines[at:]])


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else written(name)


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{_key(key)} = {written(value)}\n" for key, value in table.items())


def _plain(value: Any, place: Location) -> Any:
    """In the types that TOML has."""
    value = as_typed(value)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if len(place) > MAX_DEPTH:
        raise SceneError(tr("the scene's '{value}' nests too deeply, or holds itself", value=place[0]))
    if isinstance(value, Mapping):
        return {str(key): _plain(entry, (*place, key)) for key, entry in value.items() if entry is not None}
    if isinstance(value, list | tuple | range):
        return [_plain(entry, (*place, index)) for index, entry in enumerate(value)]
    if isinstance(value, str | int | float):
        return value
    where = "".join(f"[{part!r}]" for part in place)
    raise SceneError(
        tr(
            "scene{where} is a {name}; a scene holds numbers, text, lists and dicts",
            where=where,
            name=type(value).__name__,
        )
    )
