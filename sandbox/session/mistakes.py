"""Finds all of a scene's mistakes: each one found is set aside, and the rest is tried again."""

import re
import time
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from sandbox.document.load import read_tables, schema_mistakes
from sandbox.document.schema import Document, table_class
from sandbox.errors import SceneError
from sandbox.scene.fields import fold, fold_keys, listed
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides
from sandbox.scene.parser import normalise
from sandbox.scene.source import Location, Mistake, Source
from sandbox.session.story import read_story
from sandbox.solvers.lineup import lineup
from sandbox.world.build import Build, Setup

PATIENCE = 3.0  # seconds


def all_mistakes(source: Source, overrides: Overrides) -> list[str]:
    """In the order of the file. Those that only follow from another are left out."""
    search, deadline = _Search(source), time.monotonic() + PATIENCE
    while mistakes := search.attempt(overrides):
        if not search.set_aside(mistakes) or time.monotonic() > deadline:
            break
    return [str(mistake) for mistake in sorted(search.found, key=lambda mistake: source.line(mistake.location))]


class _Search:
    def __init__(self, source: Source) -> None:
        self.source, self.found = source, list[Mistake]()
        self.tables: dict[str, Any] = fold_keys(read_tables(source))
        self.numbers: dict[str, list[int]] = {}  # the place in the file of each table that is still in
        self.missed: list[str] = []  # patterns for the names of what has been taken out
        self.trimmed: set[Location] = set()
        for kind, value in self.tables.items():
            if Document.model_fields.get(kind) and Document.model_fields[kind].default == ():
                self.tables[kind], self.numbers[kind] = listed(value), list(range(len(listed(value))))

    def attempt(self, overrides: Overrides) -> list[Mistake]:
        try:
            build = Build(Setup(SceneFile("", self.source, Document.model_validate(self.tables)), overrides))
            lineup(build)
            read_story(build)
        except ValidationError as invalid:
            return schema_mistakes(self.source, invalid)
        except Mistake as mistake:
            return [mistake]
        except SceneError as error:
            return [self.source.error((), str(error).removeprefix(self.source.label).lstrip(": "))]
        return []

    def set_aside(self, mistakes: list[Mistake]) -> bool:
        """Returns whether there is any point in going on."""
        before, doomed = repr(self.tables), set[tuple[str, int]]()
        for mistake in mistakes:
            kind, rest = str([*mistake.location, ""][0]), [*mistake.location[1:], None]
            place, key = self._in_file(mistake.location), next((part for part in rest if isinstance(part, str)), "")
            if not self._follows(mistake, place):
                self.found.append(self.source.error(place, mistake.problem))
            if kind in self.numbers and isinstance(index := rest[0], int):
                table, field = self.tables[kind][index], table_class(kind).attributes().get(key)
                if (
                    isinstance(table, dict)
                    and key not in ("name", "repeat")
                    and (not field or not table_class(kind).model_fields[field].is_required())
                    and _drop(table, key)
                ):
                    self.trimmed.add(place[:2])
                else:
                    doomed.add((kind, index))
            elif kind == "params" and key and isinstance(self.tables[kind], dict):
                self.missed += [re.escape(normalise(key))] * _drop(self.tables[kind], key, exactly=True)
            elif not (isinstance(self.tables.get(kind), dict) and _drop(self.tables[kind], key)):
                self.tables.pop(kind, None)
        for kind, index in sorted(doomed, reverse=True):
            table = self.tables[kind].pop(index)
            del self.numbers[kind][index]
            with suppress(SceneError, AttributeError):
                name = normalise(str(fold_keys(table).get("name", f"{kind}{{}}")))
                self.missed.append(r"\d+".join(map(re.escape, re.split(r"\{.*?\}", name))))
        return repr(self.tables) != before

    def _in_file(self, location: Location) -> Location:
        if location[1:] and isinstance(index := location[1], int) and location[0] in self.numbers:
            return location[0], self.numbers[str(location[0])][index], *location[2:]
        return location

    def _follows(self, mistake: Mistake, place: Location) -> bool:
        subject = re.search(r"'([^'.]+)", mistake.problem)
        if subject and "twice" not in mistake.problem and any(re.fullmatch(name, subject[1]) for name in self.missed):
            return True
        return place[:2] in self.trimmed and "required" in mistake.problem


def _drop(table: dict[str, Any], key: str, exactly: bool = False) -> bool:
    keys = [name for name in table if (normalise(name) == normalise(key) if exactly else fold(name) == key)]
    for name in keys:
        del table[name]
    return bool(keys)
