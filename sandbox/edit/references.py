"""Naming, renaming and deleting entities, with everything that refers to them."""

import re
from collections.abc import Callable, Collection, Iterable
from fnmatch import fnmatchcase
from itertools import count
from typing import Any

from sandbox.document.schema import table_class
from sandbox.edit.draft import Draft
from sandbox.edit.mentions import HOLE, Role, Written, is_by_body, is_pattern, renamed, role_of, written_tables
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.scene.block import Block
from sandbox.scene.fields import listed
from sandbox.scene.parser import normalise
from sandbox.scene.presentation import INSTRUMENTS
from sandbox.world.world import World

# A table can do without these. Any other key that has lost what it names takes its table with it.
_DISPENSABLE = ("beads", "kick", "remove", "add", "follow", "frame", "select", *(f"{kind}s" for kind in INSTRUMENTS))


def block_of(world: World, name: str) -> Block[Any]:
    if not world.ids.get(name):
        raise SceneError(tr("'{name}' is no longer in the scene", name=name))
    return world.origin(world.ids[name])[0]


def fresh_name(world: World, stem: str, others: Collection[str] = ()) -> str:
    taken = world.ids.keys() | world.parameters.keys() | set(others)
    return next(name for number in count(1) if (name := f"{stem}{number}") not in taken)


def delete(draft: Draft, world: World, *names: str) -> None:
    """Their whole tables go, and so does whatever cannot do without them."""
    tables, doomed, gone = written_tables(world), {block_of(world, name).location for name in names}, set[str]()
    changes: dict[Any, dict[str, Any] | None] = {}
    while not gone >= (lost := {name for table in tables if table.place in doomed for name in table.names}):
        gone = lost
        changes = {table.place: _without(table, gone) for table in tables if table.place not in doomed}
        doomed |= {place for place, keys in changes.items() if keys is None}
    for table in (table for table in tables if table.place not in doomed):
        for key, value in (changes.get(table.place) or {}).items():
            draft.set(table.place, key, value)
        if table.block and any(place[0] == table.kind and place < table.place for place in doomed):
            keep_numbers(draft, world, table.block)
    for place in sorted(doomed, reverse=True):
        draft.remove(place)


def _without(table: Written, gone: set[str]) -> dict[str, Any] | None:
    """The keys that change; None if the table cannot stay."""
    changed = {key: _pruned(table, key, gone) for key in table.keys if table.mentioned(key) & gone}
    if any(value is None and key not in _DISPENSABLE for key, value in changed.items()):
        return None
    return changed | ({"turning": None} if "frame" in changed else {})


def _pruned(table: Written, key: str, gone: set[str]) -> Any:
    """What is left of a key's value, or None."""
    value, role = table.keys[key], role_of(table.kind, key)

    def is_lost(entry: Any) -> bool:
        meant = Written(table.world, table.place, {key: entry}, table.block).mentioned()
        survives = role is Role.NAMES and isinstance(entry, str) and is_pattern(entry) and meant - gone
        return bool(meant & gone) and not survives

    def left_of_set(entry: Any) -> Any:
        if not isinstance(entry, list):
            return None if is_lost(entry) else entry
        return [kept for each in entry if (kept := left_of_set(each))] or None

    if is_by_body(key, value):
        return {name: entry for name, entry in value.items() if not is_lost({name: entry})} or None
    schema = table_class(table.kind)
    bounds = schema.model_fields[schema.attributes()[key]].metadata
    if role is Role.NAMES:
        kept = left_of_set(value)
        is_pair = isinstance(value, list) and any(getattr(bound, "max_length", 0) == 2 for bound in bounds)
        return None if is_pair and len(kept or ()) < len(value) else kept
    fewest = max((getattr(bound, "min_length", 0) for bound in bounds), default=0)
    kept = [entry for entry in listed(value) if not is_lost([entry])]
    dangles = any(isinstance(end, dict) and "over" in end for end in kept[:1] + kept[-1:])
    if role is Role.END_LISTS:
        return kept or None
    return kept if 0 < fewest <= len(kept) and not dangles else None


def numbered_name(world: World, block: Block[Any]) -> str:
    """What an unnamed table's `name` would be, written out."""
    first, index = world.names_from(block)[0], "i"
    for letter, size in zip("jk", block.shape[1:], strict=False):
        index = f"({index})*{size} + {letter}"
    return f"{block.kind}{{{index} + {first.removeprefix(block.kind)}}}" if block.shape else first


def keep_numbers(draft: Draft, world: World, block: Block[Any]) -> None:
    """Writes out the name of an unnamed table, whose number would otherwise go down."""
    if block.spec.name is None and block.count:
        draft.set(block.location, "name", numbered_name(world, block))


def respelling(old: str, new: str) -> Callable[[str], str]:
    """With `repeat`, a name's letters change wherever the same pieces stand round any braces or numbers."""
    pieces, new_pieces = (re.split(HOLE, each) for each in (old, new))
    pattern = re.compile(rf"({HOLE}|\d+|\*)".join(map(re.escape, pieces)))

    def respelt(name: str) -> str:
        found = pattern.fullmatch(name)
        return "".join(map("".join, zip(new_pieces, [*found.groups(), ""], strict=False))) if found else name

    return respelt


def rename(draft: Draft, world: World, name: str, new: str) -> str:
    """Returns the name of its first copy, as far as that can be told."""
    block = block_of(world, name)
    old = normalise(draft.read(block.location).get("name") or numbered_name(world, block))
    new = normalise(new) or fresh_name(world, block.kind)
    names, respelt = set(world.names_from(block)), respelling(old, new)
    for table in written_tables(world):

        def change(text: str, is_bare: bool, table: Written = table) -> str:
            meant = table.meant(text, is_bare)
            return respelt(text) if meant and meant <= names else text

        keys = {key: value for key, value in table.keys.items() if table.mentioned(key) & names}
        for key, value in renamed(table.kind, keys, change).items():
            is_set = role_of(table.kind, key) is Role.NAMES
            draft.set(table.place, key, _kept_in_sets(table, key, value, names, new) if is_set else value)
        if block.spec.name is None and table.block and table.kind == block.kind:
            keep_numbers(draft, world, table.block)
    draft.set(block.location, "name", new)
    return respelt(name)


def _kept_in_sets(table: Written, key: str, value: Any, names: set[str], new: str) -> Any:
    """A body whose new name no longer fits a pattern is listed beside it."""
    member = re.sub(HOLE, "*", new)

    def widened(entries: Iterable[Any]) -> list[Any]:
        found = []
        for entry in entries:
            meant = table.meant(entry) if isinstance(entry, str) and is_pattern(entry) else set()
            leaves = bool(meant & names) and not fnmatchcase(member, entry)
            found += [entry] * (not leaves or bool(meant - names)) + [member] * leaves
        return found

    def one_set(entry: Any) -> Any:
        found = widened(listed(entry))
        return found if isinstance(entry, list) or len(found) > 1 else found[0]

    return [one_set(entry) for entry in value] if key == "between" and isinstance(value, list) else one_set(value)
