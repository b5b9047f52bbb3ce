"""Moves, turns and copies things in a scene's text. An expression is kept, and the change is added to it."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sandbox.edit.draft import Draft
from sandbox.edit.references import block_of, fresh_name
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import GROUND
from sandbox.physics.rotations import composed, rotated, rotations_of, turns_by
from sandbox.scene.block import Block
from sandbox.scene.expression import Call, Number
from sandbox.scene.fields import Attachment, listed, read_scalar
from sandbox.world.components import SLIDING, Pairing
from sandbox.world.world import World

_PLACES = ("position", "from", "to", "path")


def tidy(number: float) -> float:
    return round(float(number), 9) + 0.0


def coordinates(world: World, point: Floats) -> list[float]:
    return [tidy(entry) for entry in point[: world.settings.dimensions]]


def _plus(entry: Any, offset: float) -> Any:
    tree = read_scalar(entry)
    if isinstance(tree, Number):
        return tidy(tree.value + offset) if offset else entry
    if not tidy(offset):
        return entry
    if re.search(r"\bif\b|[<>=]", entry, re.I) and not re.match(r"\(.*\) [-+] [\d.]+$", entry):
        entry = f"({entry})"
    elif isinstance(tree, Call) and tree.operation in "+-" and (last := re.fullmatch(r"(.+) ([-+]) ([\d.]+)", entry)):
        entry, offset = last[1], offset + float(last[2] + last[3])
    return f"{entry} {'-' if offset < 0 else '+'} {abs(tidy(offset)):.12g}" if tidy(offset) else entry


@dataclass(frozen=True)
class Motion:
    """A turn about `pivot`, and then a shift."""

    shift: Floats = field(default_factory=lambda: np.zeros(3))
    rotation: Floats = field(default_factory=lambda: np.zeros(3))
    pivot: Floats = field(default_factory=lambda: np.zeros(3))

    @property
    def turn(self) -> Floats:
        return turns_by(self.rotation[None])

    def of(self, points: Floats) -> Floats:
        return rotated(self.turn, points - self.pivot) + self.pivot + self.shift

    def of_entries(self, entries: list[Any]) -> list[Any]:
        offset = self.of(np.zeros((1, 3)))[0]
        if not self.rotation.any():
            return [_plus(entry, offset[axis]) for axis, entry in enumerate(entries)]
        matrix, trees, moved = rotated(self.turn, np.eye(3)), [read_scalar(entry) for entry in entries], []
        for axis in range(len(entries)):
            factors = matrix[: len(entries), axis]
            known = sum(f * tree.value for f, tree in zip(factors, trees, strict=True) if isinstance(tree, Number))
            terms = [
                f"{factor:.9g}*({entry})"
                for factor, entry, tree in zip(factors, entries, trees, strict=True)
                if tidy(factor) and not isinstance(tree, Number)
            ]
            moved.append(_plus(" + ".join(terms).replace("+ -", "- ") or 0.0, known + offset[axis]))
        return moved


def linkage(world: World, name: str) -> Ints:
    """The bodies that move with this one: its table's, and those hinged or welded to them, or on a longer rod."""
    joints, row = world.joints, world.row(world.bodies, name)
    labels = world.assemblies(
        ~np.isin(joints.kind, SLIDING) & ((joints.kind != Pairing.STRUT) | (joints.end_count > 2)), True
    )
    firsts = np.cumsum([1, *(block.count for block in world.blocks)])
    tables, chosen = np.searchsorted(firsts, world.bodies.entity, side="right"), np.arange(len(labels)) == row
    while (wider := np.isin(labels, labels[np.isin(tables, tables[chosen])])).sum() > chosen.sum():
        chosen = wider
    return np.flatnonzero(chosen)


def pivot_of(world: World, bodies: Ints) -> Floats | None:
    """The one fixed point that these bodies swing about, if there is one."""
    points, joints = world.joint_points, world.joints
    owners = np.repeat(np.arange(len(joints)), joints.end_count)
    swinging = (joints.kind == Pairing.PIVOT) | ((joints.kind == Pairing.STRUT) & (joints.end_count > 2))
    theirs = np.isin(owners, owners[np.isin(points.body, bodies)]) & swinging[owners]
    pivots = np.unique(points.at[theirs & world.bodies.fixed[points.body]], axis=0)
    return pivots[0] if len(pivots) == 1 else None


def move(draft: Draft, world: World, name: str, motion: Motion) -> None:
    """Points on the moved bodies go with them, and springs and ropes keep their natural length."""
    moved = set(world.names_in(world.bodies[linkage(world, name)]))
    for block in (block for block in world.blocks if block.count):
        place = block.location
        is_carried = block.kind == "track" and block.spec.body and _named(block, "body") <= moved
        if world.names_from(block)[0] in moved or is_carried:
            for key, value in _moved_body(world, block, draft.read(place), motion).items():
                draft.set(place, key, value)
        elif block.kind in ("hinge", "rail") and block.spec.at and _named(block, "joins") <= moved:
            draft.set(place, "at", motion.of_entries(draft.read(place)["at"]))
            if getattr(block.spec, "axis", None) is not None:
                draft.set(place, "axis", Motion(rotation=motion.rotation).of_entries(draft.read(place)["axis"]))
        elif any(
            isinstance(end, Attachment)
            for end in listed(getattr(block.spec, "between", getattr(block.spec, "on", None)))
        ):
            _move_ends(draft, world, block, moved, motion)


def _named(block: Block[Any], key: str) -> set[str]:
    return {text for name in listed(block.given(key)) for text in block.names(key, name)}


def _moved_body(world: World, block: Block[Any], keys: dict[str, Any], motion: Motion) -> dict[str, Any]:
    changed: dict[str, Any] = {key: motion.of_entries(keys[key]) for key in _PLACES if key in keys}
    changed |= {key: list(map(motion.of_entries, keys[key])) for key in ("vertices", "points") if key in keys}
    if motion.rotation.any():
        if "normal" in keys:
            changed["normal"] = Motion(rotation=motion.rotation).of_entries(keys["normal"])
        elif "angle" in block.spec.attributes() and block.dimensions == 2:
            changed["angle"] = _plus(listed(keys.get("angle", 0))[0], motion.rotation[2]) or None
        elif "angle" in block.spec.attributes():
            turn = composed(motion.turn, world.bodies.turn[[world.row(world.bodies, world.names_from(block)[0]) or 0]])
            changed["angle"] = coordinates(world, rotations_of(turn)[0])
    return changed


def _move_ends(draft: Draft, world: World, block: Block[Any], moved: set[str], motion: Motion) -> None:
    key = "on" if block.kind == "force" else "between"
    ends = listed(block.given(key))
    carried = [end.body is not None and set(block.names(key, end.body)) <= moved for end in ends]
    if not any(carried):
        return
    entries = [draft.read(block.location)[key]] if key == "on" else draft.read(block.location)[key]
    for index, end in enumerate(ends):
        if carried[index] and end.at is not None:
            entries[index] = entries[index] | {"at": motion.of_entries(entries[index]["at"])}
        elif end.body is None and block.kind == "rod" and len(ends) > 2:
            entries[index] = motion.of_entries(entries[index])
    draft.set(block.location, key, entries[0] if key == "on" else entries)
    if block.kind in ("spring", "rope") and block.spec.length is None and not all(carried):
        first = world.row(world.links, world.names_from(block)[0])  # none for a rope over pulleys, which stays taut
        lengths = world.links.rest_length[first or 0 :][: block.count]
        if first is not None and np.ptp(lengths) <= 1e-9 * abs(lengths[0]):
            draft.set(block.location, "length", tidy(lengths[0]))


def duplicate(draft: Draft, world: World, name: str, shift: Floats) -> str:
    """Copies its table, beside it if it is a body. Returns the name of the first copy."""
    block = block_of(world, name)
    keys, new = draft.read(block.location), fresh_name(world, block.kind)
    if world.row(world.bodies, name) not in (None, GROUND):
        keys |= _moved_body(world, block, keys, Motion(shift))
    while block.shape and any(other.startswith(f"{new}_") for other in world.ids):
        new += "b"
    indices = "ijk"[: len(block.shape)]
    keys.pop("name", None)
    draft.add(block.kind, {"name": new + "".join(f"_{{{index}}}" for index in indices), **keys})
    return new + "_0" * len(indices)
