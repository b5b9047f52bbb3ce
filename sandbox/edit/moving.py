"""Moves and turns things in a scene's text. An expression is kept, and the change is added to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sandbox.edit.draft import Draft
from sandbox.edit.mentions import Role, Written, role_of, written_tables
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.rotations import composed, quaternions_of, rotated, rotations_of
from sandbox.scene.expression import Call, Number
from sandbox.scene.fields import listed, read_scalar
from sandbox.world.assemblies import assemblies
from sandbox.world.components import TRACK, Pairing
from sandbox.world.world import World

_PLACES = ("position", "from", "to", "path")

_POINTS, _LINES, _ENDS = ("position", "from", "to", "at", "path"), ("vertices", "points"), ("between", "on")
_DIRECTIONS = ("normal", "axis")


def tidy(number: float) -> float:
    return round(float(number), 12) + 0.0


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
    def orientation(self) -> Floats:
        return quaternions_of(self.rotation[None])

    def of(self, points: Floats) -> Floats:
        return rotated(self.orientation, points - self.pivot) + self.pivot + self.shift

    def of_entries(self, entries: list[Any]) -> list[Any]:
        offset = self.of(np.zeros((1, 3)))[0]
        if not self.rotation.any():
            return [_plus(entry, offset[axis]) for axis, entry in enumerate(entries)]
        matrix, trees, moved = rotated(self.orientation, np.eye(3)), [read_scalar(entry) for entry in entries], []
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


def linkage(world: World, *names: str) -> Ints:
    """The bodies that move with these: their tables', and those hinged, welded or threaded on, or on a longer rod."""
    joints = world.joints
    labels = assemblies(
        world, (joints.kind != Pairing.SLIDER) & ((joints.kind != Pairing.STRUT) | (joints.end_count > 2)), True
    )
    for track in (solid for solid in world.solids if solid.geometry.figure == TRACK):
        together = labels[np.concatenate([track.rows_in_table, track.carriers, getattr(track, "beads", [])])]
        labels[np.isin(labels, together)] = together[0]
    firsts = np.cumsum([1, *(block.count for block in world.blocks)])
    tables = np.searchsorted(firsts, world.bodies.entity, side="right")
    chosen = np.isin(world.bodies.entity, [world.ids.get(name, -1) for name in names])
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


def move(draft: Draft, world: World, names: str | list[str], motion: Motion) -> None:
    """Points on the moved bodies go with them, as do the fixed ends of a named link. Springs keep their length."""
    moved = {*listed(names), *world.names_in(world.bodies[linkage(world, *listed(names))])}
    for table in (table for table in written_tables(world) if table.names):
        keys, is_named = table.keys, not moved.isdisjoint(table.names)
        row = world.row(world.bodies, table.names[0])
        if (row is not None and is_named) or ("joins" in keys and table.mentioned("joins") <= moved):
            changed = moved_keys(table.kind, keys, motion, world.bodies.orientation[row or 0])
        else:
            changed = _moved_ends(table, moved, is_named, motion)
        for key, value in changed.items():
            draft.set(table.place, key, value)


def moved_keys(kind: str, keys: dict[str, Any], motion: Motion, orientation: Floats | None = None) -> dict[str, Any]:
    """Those that change as a whole table moves. `turn` is a body's at the start."""
    changed: dict[str, Any] = {key: motion.of_entries(keys[key]) for key in _POINTS if key in keys}
    changed |= {key: list(map(motion.of_entries, keys[key])) for key in _LINES if key in keys}
    changed |= _with_ends(kind, keys, motion, lambda _: True)
    if not motion.rotation.any():
        return changed
    if kind in ("wall", "hinge"):
        turning = Motion(rotation=motion.rotation)
        changed |= {key: turning.of_entries(keys[key]) for key in _DIRECTIONS if key in keys}
    elif "position" in keys and kind != "pole" and len(keys["position"]) == 2:
        changed["angle"] = _turned(listed(keys.get("angle", 0))[0], motion.rotation[2])
    elif "position" in keys and kind != "pole" and orientation is not None:
        changed["angle"] = list(map(tidy, rotations_of(composed(motion.orientation, orientation[None]))[0]))
        changed |= {"axis": None} if "axis" in keys else {}  # the angle now says it all
    return changed


def _turned(angle: Any, by: float) -> Any:
    tree = read_scalar(angle)
    if not isinstance(tree, Number):
        return _plus(angle, by)
    return f"{degrees:.12g} deg" if (degrees := round(float(np.degrees(tree.value + by)), 9)) else None


def _with_ends(kind: str, keys: dict[str, Any], motion: Motion, goes: Callable[[Any], bool]) -> dict[str, Any]:
    """The keys that hold ends, with those moved for which `goes` is true."""

    def end(entry: Any) -> Any:
        if isinstance(entry, dict) and "at" in entry and goes(entry):
            return entry | {"at": motion.of_entries(entry["at"])}
        return motion.of_entries(entry) if isinstance(entry, list) and goes(entry) else entry

    found = {"on": end(keys["on"])} if isinstance(keys.get("on"), dict) else {}
    has_ends = "between" in keys and role_of(kind, "between") is Role.ENDS
    return found | ({"between": list(map(end, keys["between"]))} if has_ends else {})


def _moved_ends(table: Written, moved: set[str], is_named: bool, motion: Motion) -> dict[str, Any]:
    world, keys = table.world, table.keys
    held = table.mentioned(*(key for key in _ENDS if key in keys)) if keys.keys() & _ENDS else set()
    if not (is_named or held & moved):
        return {}
    takes_fixed_ends = is_named or (table.kind == "rod" and len(keys["between"]) > 2)
    changed = _with_ends(
        table.kind,
        keys,
        motion,
        lambda end: table.meant(end["body"]) <= moved if isinstance(end, dict) else takes_fixed_ends,
    )
    if table.kind == "spring" and "length" not in keys and not (is_named and held <= moved):
        first = world.row(world.links, table.names[0]) or 0
        lengths = world.links.rest_length[first : first + len(table.names)]
        if np.ptp(lengths) <= 1e-9 * abs(lengths[0]):
            changed["length"] = tidy(lengths[0])
    return changed
