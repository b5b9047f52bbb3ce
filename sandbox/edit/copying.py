"""Copies things as the text of a scene, so that they can be pasted into any scene, or into a file."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import count, product
from string import ascii_lowercase
from typing import Any

from sandbox.document.load import parse_scene, read_tables
from sandbox.edit.draft import Draft, written
from sandbox.edit.mentions import HOLE, Written, fold_table, renamed, written_tables
from sandbox.edit.moving import Motion, moved_keys
from sandbox.edit.references import numbered_name, respelling
from sandbox.elements import ELEMENTS
from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import names_in
from sandbox.scene.fields import fold_keys, listed
from sandbox.scene.kinds import expressions_in
from sandbox.scene.parser import normalise
from sandbox.scene.source import Source
from sandbox.world.world import World

MOST_PASTED = 1_000_000  # characters


def copied(world: World, names: Collection[str]) -> str:
    """Their tables, with the links and joints that hold nothing else, and the values of the parameters in use."""
    tables = [table for table in written_tables(world) if table.names]
    wanted = set(names)
    chosen = {name for table in tables if not wanted.isdisjoint(table.names) for name in table.names}
    for table in [table for table in tables if table.keys.keys() & {"between", "joins"}] * 2:  # gears join joints
        if (held := table.mentioned()) and held <= chosen:
            chosen.update(table.names)
    tables = [table for table in tables if table.names[0] in chosen]
    used = {name for table in tables for name in _names_used(table)}
    values = "".join(
        f"{written(name)} = {written(world.parameters[name])}\n" for name in world.parameters if name in used
    )
    draft = Draft(f"[params]\n{values}" if values else "")
    for table in tables:
        assert table.block
        draft.add(table.kind, {"name": table.keys.get("name") or numbered_name(world, table.block), **table.keys})
    return draft.text


def _names_used(table: Written) -> set[str]:
    given = [value for _, value in table.block.spec] if table.block else []
    return {name for tree in expressions_in(given) for name in names_in(tree)}


def paste(draft: Draft, world: World, text: str, shift: Floats) -> list[str]:
    """Each thing gets a name that is free. Returns those of the first copies."""
    if len(text) > MOST_PASTED:
        raise SceneError(tr("At most {most_pasted:,} characters can be pasted.", most_pasted=MOST_PASTED))
    try:
        parse_scene(source := Source("clipboard", text), "")
        found = fold_keys(read_tables(source))
    except SceneError:
        found = {}
    tables = [(kind, fold_table(keys)) for kind in found if kind in ELEMENTS for keys in listed(found[kind])]
    if not tables:
        raise SceneError(tr("There is nothing to paste. Select things and copy them first."))
    for name, value in found.get("params", {}).items():
        if normalise(name) not in dict(world.parameters):
            for key, entry in (value if isinstance(value, dict) else {"value": value}).items():
                draft.set(("params", normalise(name)), key, entry)
    old_names, free = [normalise(keys.get("name", "")) for _, keys in tables], _FreeNames(world)
    new_names = [free.like(name, kind) for name, (kind, _) in zip(old_names, tables, strict=True)]
    spellings = defaultdict[str, list[Callable[[str], str]]](list)
    for old, new in zip(old_names, new_names, strict=True):
        spellings[_form(old)].append(respelling(old, new))

    def change(name: str, is_bare: bool) -> str:
        is_parameter = is_bare and (name in world.parameters or name in found.get("params", {}))
        respelt = (respell(name) for respell in spellings[_form(name)])
        return name if is_parameter else next((new for new in respelt if new != name), name)

    for (kind, keys), new in zip(tables, new_names, strict=True):
        changed: dict[str, Any] = renamed(kind, keys, change)
        draft.add(kind, changed | moved_keys(kind, changed, Motion(shift)) | ({"name": new} if new else {}))
    return [new for new in new_names if new and "{" not in new]


def _form(name: str) -> str:
    """What a name has in common with those of other copies."""
    return re.sub(rf"(?:{HOLE}|[\d*])+", "#", name)


class _FreeNames:
    """Gives out names that neither the scene nor an earlier call has taken."""

    def __init__(self, world: World) -> None:
        self._taken, self._forms = set(world.ids), set(_form("\n".join(world.ids)).split("\n"))
        self._parameters, self._numbers = world.parameters, defaultdict[str, Iterator[int]](lambda: count(1))

    def like(self, name: str, kind: str) -> str:
        if "{" in name:
            name = next(each for each in _lettered(name) if _form(each) not in self._forms)
        elif name in self._taken:
            stem = name.rstrip("0123456789") or kind
            numbered = (f"{stem}{number}" for number in self._numbers[stem])
            name = next(each for each in numbered if each not in self._taken and each not in self._parameters)
        if name:
            self._taken.add(name)
            self._forms.add(_form(name))
        return name


def _lettered(name: str) -> Iterator[str]:
    """ "ball{i}", then "ballb_{i}", "ballc_{i}" and so on."""
    yield name
    head, brace, tail = name.partition("{")
    for length in count(1):
        for letters in product(ascii_lowercase[1:], repeat=length):
            yield f"{head}{''.join(letters)}{'_' * bool(head)}{brace}{tail}"
