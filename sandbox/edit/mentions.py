"""Finds where a scene's tables name its things. Which keys can do so follows from how each table declares them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any, get_args, get_origin

from sandbox.document.load import read_tables
from sandbox.document.schema import table_class
from sandbox.scene.block import Block
from sandbox.scene.fields import End, Identifier, fold_keys, listed
from sandbox.scene.keys import Members, Target
from sandbox.scene.parser import normalise, parse_name
from sandbox.scene.rope_ends import RopeEntry
from sandbox.scene.source import Location
from sandbox.world.world import World

BODY_KEYS = ("body", "over", "wound")  # of an end
HOLE = r"\{[^{}]*\}"
_DOTTED = re.compile(rf"(?<![\w.])[^\W\d](?:\w|{HOLE})*(?:\.(?:\w|{HOLE})+)*(?![\w{{]|\s*\()")
_LIVE = re.compile(r"\{\{|\}\}|\{([^{}:]+)")  # in a note's text


class Role(Enum):
    """What the text in a key is."""

    WORDS = auto()
    NAMES = auto()
    ENDS = auto()  # names, but a list within is a point
    END_LISTS = auto()
    FORMULA = auto()
    CAPTION = auto()  # words with formulas in braces


@cache
def role_of(kind: str, key: str) -> Role:
    table = table_class(kind)
    declared = table.model_fields[table.attributes()[key]].rebuild_annotation()
    parts = list(_parts(declared))
    if key == "name":
        return Role.WORDS
    if any(part in (End, RopeEntry) for part in parts):
        return Role.END_LISTS if sum(get_origin(part) is list for part in parts) > 1 else Role.ENDS
    if any(part in (Identifier, Members, Target) for part in parts) or declared == str | None:
        return Role.NAMES
    if str in parts:
        return Role.CAPTION if (kind, key) == ("note", "text") else Role.WORDS
    return Role.FORMULA


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for inner in get_args(annotation):
        yield from _parts(inner)


def inner_role(role: Role, entry: Any, key: str | None = None) -> Role:
    """Of an entry of a list, or of an inline table's `key`."""
    if key is not None:
        return Role.NAMES if key in BODY_KEYS else Role.WORDS if key == "winds" else Role.FORMULA
    if role is Role.END_LISTS:
        return Role.ENDS
    return Role.FORMULA if role is Role.ENDS and isinstance(entry, list) else role


def is_by_body(key: str, value: Any) -> bool:
    """Whether it is a table whose own keys are names."""
    return key == "kick" and isinstance(value, dict)


def substituted(value: Any, role: Role, change: Callable[[str, bool], str]) -> Any:
    """`change` takes each name, and whether that stands alone in a formula, where only a probe's means a thing."""
    if isinstance(value, list):
        return [substituted(entry, inner_role(role, entry), change) for entry in value]
    if isinstance(value, dict):
        return {key: substituted(entry, inner_role(role, entry, key), change) for key, entry in value.items()}
    if not isinstance(value, str) or role is Role.WORDS:
        return value
    if role is Role.CAPTION:
        return _LIVE.sub(
            lambda found: "{" + substituted(found[1], Role.FORMULA, change) if found[1] else found[0], value
        )

    def in_formula(found: re.Match[str]) -> str:
        *owners, last = re.split(r"\.(?![^{]*\})", found[0])
        return ".".join([*(change(owner, False) for owner in owners), last]) if owners else change(last, True)

    text = normalise(value)
    changed = _DOTTED.sub(in_formula, text) if role is Role.FORMULA else change(text, False)
    return value if changed == text else changed


def renamed(kind: str, keys: dict[str, Any], change: Callable[[str, bool], str]) -> dict[str, Any]:
    found = {key: substituted(value, role_of(kind, key), change) for key, value in keys.items()}
    for key, value in keys.items():
        if is_by_body(key, value):
            found[key] = {
                change(normalise(name), False): substituted(value[name], Role.FORMULA, change) for name in value
            }
    return found


@dataclass(frozen=True)
class Written:
    """One table, with its keys as they are in the file."""

    world: World
    place: Location
    keys: dict[str, Any]
    block: Block[Any] | None  # if it makes things

    @property
    def kind(self) -> str:
        return str(self.place[0])

    @property
    def names(self) -> Sequence[str]:
        return self.world.names_from(self.block) if self.block else []

    def meant(self, name: str, is_bare: bool = False) -> set[str]:
        """The things that a name or a pattern stands for, in any copy."""
        world, filled = self.world, [name := normalise(name)]
        if self.block and "{" in name:
            template = parse_name(re.sub(r"\*(?![^{]*\})", "_any_", name))
            filled = [each.replace("_any_", "*") for each in self.block.names("name", template)]
        if is_pattern(name):
            fitting = {world.names[entity] for pattern in set(filled) for entity in world.fitting(pattern).tolist()}
            return fitting if self.kind == "event" else fitting & world.body_rows.keys()
        return {each for each in filled if (each in world.probes if is_bare else world.ids.get(each))}

    def mentioned(self, *keys: str) -> set[str]:
        """In these keys, or in all."""
        found: set[str] = set()

        def note(name: str, is_bare: bool) -> str:
            found.update(self.meant(name, is_bare))
            return name

        renamed(self.kind, {key: self.keys[key] for key in keys or self.keys}, note)
        return found


def is_pattern(name: str) -> bool:
    return "*" in re.sub(HOLE, "", name)


def fold_table(table: dict[str, Any]) -> dict[str, Any]:
    """With its keys in lower case, and those of its ends."""

    def folded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(folded, value))
        return fold_keys(value) if isinstance(value, dict) else value

    return {key: value if is_by_body(key, value) else folded(value) for key, value in fold_keys(table).items()}


def written_tables(world: World) -> list[Written]:
    """Those that make things, in the order of the file, and then those that only show them."""
    tables = fold_keys(read_tables(world.file.source))

    def keys(kind: Any, index: Any = 0) -> dict[str, Any]:
        return fold_table(listed(tables.get(kind, {}))[index])

    shown = [(kind, index) for kind in ("note", "shot") for index in range(len(listed(tables.get(kind, []))))]
    return [
        *(Written(world, block.location, keys(*block.location), block) for block in world.blocks),
        *(Written(world, place, keys(*place), None) for place in [("view",), *shown]),
    ]
