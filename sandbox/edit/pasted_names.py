"""Finds free names for pasted tables, and respells what they say of each other."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count, product
from string import ascii_lowercase, digits
from typing import Any

from sandbox.edit.mentions import HOLE, renamed
from sandbox.edit.references import respelling
from sandbox.scene.parser import normalise
from sandbox.world.world import World


class PastedNames:
    """Most take the next free number. Those that braces could stand for, as bead{i} for bead0, all gain a letter."""

    def __init__(self, world: World, tables: list[tuple[str, dict[str, Any]]]) -> None:
        self._taken, self._parameters = set(world.ids), world.parameters
        self._numbers = defaultdict[str, Iterator[int]](lambda: count(1))
        old_names = [normalise(keys.get("name", "")) for _, keys in tables]
        self._letters = _letters_by_form(world, old_names, _mentions(tables))
        self.new = [self._free(name, kind) for name, (kind, _) in zip(old_names, tables, strict=True)]
        self._spellings = defaultdict[str, list[Callable[[str], str]]](list)
        for old, new in zip(old_names, self.new, strict=True):
            self._spellings[_form(old)].append(respelling(old, new))

    def respelt(self, name: str) -> str:
        if "{" in name:
            return _lettered(name, self._letters.get(_form(name), ""))
        return next((new for respell in self._spellings[_form(name)] if (new := respell(name)) != name), name)

    def _free(self, name: str, kind: str) -> str:
        if _form(name) in self._letters:
            return _lettered(name, self._letters[_form(name)])
        if name in self._taken:
            stem = name.rstrip(digits) or kind
            numbered = (f"{stem}{number}" for number in self._numbers[stem])
            name = next(each for each in numbered if each not in self._taken and each not in self._parameters)
        if name:
            self._taken.add(name)
        return name


def _mentions(tables: list[tuple[str, dict[str, Any]]]) -> list[str]:
    found: list[str] = []

    def note(name: str, _: bool) -> str:
        found.append(name)
        return name

    for kind, keys in tables:
        renamed(kind, keys, note)
    return found


def _letters_by_form(world: World, names: list[str], mentions: list[str]) -> dict[str, str]:
    taken, own, chosen = set(_form("\n".join(world.ids)).split("\n")), set(map(_form, names)), dict[str, str]()
    for form in (_form(name) for name in (*names, *mentions) if "{" in name):
        if form in own and form not in chosen:
            runs = ("".join(run) for length in count(1) for run in product(ascii_lowercase[1:], repeat=length))
            free = (run for run in runs if (new := _lettered(form, run)) not in taken and new not in own)
            chosen[form] = next(free) if form in taken else ""
            taken.add(_lettered(form, chosen[form]))
    return chosen


def _form(name: str) -> str:
    """What a name has in common with those of other copies."""
    return re.sub(rf"(?:{HOLE}|[\d*])+", "#", name)


def _lettered(name: str, letters: str) -> str:
    """With the letter b, ball{i} is ballb_{i}."""
    return re.sub(r"(?=[{\d#])", f"{letters}_", name, count=1) if letters else name
