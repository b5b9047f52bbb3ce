"""A scene's text, open for changes that leave the rest of it, comments and all, as it was.

Only the tables that are touched go through tomlkit, which is slow, and regroups a whole file's tables.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, Table

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.fields import fold
from sandbox.scene.parser import normalise
from sandbox.scene.source import Location, Source

_HEADER = re.compile(r"""^[ \t]*(\[\[?)[ \t]*["']?([^\W\d]\w*)["']?[ \t]*(\.[^\]\n]+)?\]\]?[ \t]*(?:#.*)?$""", re.M)
_LAST_KEY = re.compile(r"(?s:.*)^[ \t]*[^#\s].*\n", re.M)


@dataclass
class _Section:
    name: str  # as it is spelt; "" before the first header
    opening: str
    body: str
    gap: str  # the blank lines and comments that follow
    parsed: Any = None

    @property
    def keys(self) -> Any:
        if self.parsed is None:
            self.parsed = tomlkit.parse(self.body)
        return self.parsed

    @property
    def text(self) -> str:
        return (self.body if self.parsed is None else self.parsed.as_string()) + self.gap


class Draft:
    """A place is () for the top level, ("run",), ("params", "k") or ("ball", 2). Values are plain Python."""

    def __init__(self, text: str) -> None:
        text += "\n" * (text[-1:] not in ("", "\n"))
        bare = Source("", text).bare_text
        heads = [(0, "", "")]
        for found in _HEADER.finditer(bare):
            if not (found[3] and found[2] == heads[-1][1]):  # a sub-table stays with its table
                heads.append((found.start(), found[2], found[1]))
        self._sections = []
        for (start, name, opening), end in zip(heads, [head[0] for head in heads[1:]] + [len(text)], strict=True):
            keyed = _LAST_KEY.match(bare[start:end])
            middle = start + (keyed.end() if keyed else 0)
            self._sections.append(_Section(name, opening, text[start:middle], text[middle:end]))

    @property
    def text(self) -> str:
        return "".join(section.text for section in self._sections)

    def read(self, place: Location) -> dict[str, Any]:
        """The keys that are written there."""
        table = self._table(place, make=False)
        plain = table.unwrap() if hasattr(table, "unwrap") else table
        return {} if plain is None else _folded(plain) if isinstance(plain, dict) else {"value": plain}

    def set(self, place: Location, key: str, value: Any) -> None:
        """None takes the key away."""
        if self.read(place).get(key) == value and isinstance(value, bool) == isinstance(
            self.read(place).get(key), bool
        ):
            return
        table = self._table(place, make=True)
        if place[:1] == ("params",) and not isinstance(table, Table):
            keys = {name: entry for name, entry in (self.read(place) | {key: value}).items() if entry is not None}
            holder, name = self._parameter(str(place[1]))
            holder[name] = _item(keys["value"] if list(keys) == ["value"] else keys)
        elif value is None:
            del table[_spelling(table, key)]
        else:
            table[_spelling(table, key)] = _item(value)

    def add(self, kind: str, keys: Mapping[str, Any]) -> Location:
        entries = self._entries(kind)
        holder, name = (entries[-1][0], entries[-1][1]) if entries else (None, kind)
        top = self._sections[0]
        if holder is top or (holder is None and _spelling(top.keys, kind) in top.keys):
            name = _spelling(top.keys, name)
            if not isinstance(top.keys[name], Array):
                top.keys[name] = _item([top.keys[name].unwrap()])
            top.keys[name].append(_item(keys))
        else:
            if holder and holder.opening == "[":
                holder.body = re.sub(r"\[([^\]]*)\]", r"[[\1]]", holder.text.removesuffix(holder.gap), count=1)
                holder.opening, holder.parsed = "[[", None
            body = f"[[{name}]]\n" + "".join(f"{key} = {written(value)}\n" for key, value in keys.items())
            self._insert(len(self._sections), _Section(name, "[[", body, ""))
        return kind, len(entries)

    def remove(self, place: Location) -> None:
        if place[0] == "params":
            holder, name = self._parameter(str(place[1]))
            if holder.pop(name, None) is None:
                raise SceneError(tr("the parameter '{name}' is no longer in the scene", name=name))
            return
        self._table(place, make=False)  # refuses one that has gone
        section, name, index = self._entries(str(place[0]))[int(place[1])]
        if section.name:
            at = self._sections.index(section)
            before = self._sections[at - 1]
            before.gap = (
                before.gap + section.gap.lstrip("\n")
                if section.gap
                else before.gap.rstrip("\n") + "\n" * bool(before.gap.strip())
            )
            del self._sections[at]
        elif index is None or len(section.keys[name]) == 1:
            del section.keys[name]
        else:
            del section.keys[name][index]

    def _insert(self, at: int, section: _Section) -> None:
        before = self._sections[at - 1]
        if at < len(self._sections):  # the comments that follow introduce the next table
            section.gap, before.gap = before.gap or "\n", ""
        if before.text and not before.text.endswith("\n\n"):
            before.gap += "\n"
        self._sections.insert(at, section)

    def _entries(self, kind: str) -> list[tuple[_Section, str, int | None]]:
        """Each table of a kind, in the order that loading gives: spelling by spelling."""
        top = self._sections[0]
        groups: dict[str, list[tuple[_Section, str, int | None]]] = {}
        for name, value in top.keys.items():
            if fold(name) == kind:
                groups[name] = [(top, name, i) for i in (range(len(value)) if isinstance(value, Array) else [None])]
        for section in self._sections[1:]:
            if section.name.lower() == kind:
                groups.setdefault(section.name, []).append((section, section.name, None))
        return [entry for group in groups.values() for entry in group]

    def _tables(self, kind: str, only: slice = slice(None)) -> Iterator[Any]:
        for section, name, index in self._entries(kind)[only]:
            value = section.keys[name]
            yield value[0] if isinstance(value, AoT) else value if index is None else value[index]

    def _table(self, place: Location, make: bool) -> Any:
        if not place:
            return self._sections[0].keys
        kind = str(place[0])
        if place[1:] and isinstance(index := place[1], int):
            for table in self._tables(kind, slice(index, index + 1)):
                return table
            raise SceneError(tr("that [[{kind}]] is no longer in the scene", kind=kind))
        if make and not self._entries(kind):
            at = next((at for at, section in enumerate(self._sections) if section.opening == "[["), len(self._sections))
            self._insert(at, _Section(kind, "[", f"[{kind}]\n", ""))
        if kind != "params":
            return next(self._tables(kind), None)
        holder, name = self._parameter(str(place[1]))
        return holder.get(name)

    def _parameter(self, name: str) -> tuple[Any, str]:
        tables = list(self._tables("params"))
        found = ((table, key) for table in tables for key in table if normalise(key) == name)
        return next(found, (tables[0] if tables else {}, name))


def written(value: Any) -> str:
    """As TOML, the way a person would write it."""
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{tomlkit.key(key).as_string()} = {written(v)}" for key, v in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(written, value)) + "]"
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return tomlkit.item(int(value) if whole else value).as_string()


def _item(value: Any) -> Any:
    return tomlkit.value(written(value))


def _spelling(table: Mapping[str, Any], key: str) -> str:
    return next((name for name in table if fold(name) == key), key)


def _folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {fold(key): _folded(entry) for key, entry in value.items()}
    return [_folded(entry) for entry in value] if isinstance(value, list) else value
