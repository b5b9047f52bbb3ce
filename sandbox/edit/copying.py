"""Copies things as the text of a scene, so that they can be pasted into any scene, or into a file."""

from collections.abc import Collection
from typing import Any

from sandbox.document.load import parse_scene, read_tables
from sandbox.edit.draft import Draft, written
from sandbox.edit.mentions import Written, fold_table, renamed, written_tables
from sandbox.edit.moving import Motion, moved_keys
from sandbox.edit.pasted_names import PastedNames
from sandbox.edit.references import numbered_name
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
    names = PastedNames(world, tables)

    def change(name: str, is_bare: bool) -> str:
        is_parameter = is_bare and (name in world.parameters or name in found.get("params", {}))
        return name if is_parameter else names.respelt(name)

    for (kind, keys), new in zip(tables, names.new, strict=True):
        changed: dict[str, Any] = renamed(kind, keys, change)
        draft.add(kind, changed | moved_keys(kind, changed, Motion(shift)) | ({"name": new} if new else {}))
    return [new for new in names.new if new and "{" not in new]
