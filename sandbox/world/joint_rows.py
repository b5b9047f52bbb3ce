"""Spells each joint out as scalar rows.

rod    the distance between its outermost ends; each end between them keeps its fraction of the way
hinge  two points coincide; in 3D, an axis of one body stays square to two of the other
rail   a point stays on a line of the first body; no relative turning
weld   two points coincide; no relative turning
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.model import DISTANCE, GROUND, HINGE, OFFSET, RAIL, ROD, SQUARE, WELD, Rows
from sandbox.physics.rotations import inverted, perpendiculars, rotated
from sandbox.world.world import World

X, Y, Z = np.eye(3)


def joint_rows(world: World, turns: Floats, turning: Flags) -> Rows:
    """`turns` is the starting orientation of each body's own axes."""
    rows = Rows.concatenate(list(_RowWriter(world, turns).rows()))
    return replace(rows, plain=(rows.kind == DISTANCE) & ~turning[world.joint_points.body[rows.ends]].any(axis=1))


class _RowWriter:
    def __init__(self, world: World, turns: Floats) -> None:
        self.world, self.turns = world, turns
        self.points = world.joint_points

    def rows(self) -> Iterator[Rows]:
        world = self.world
        kind, direction, dimensions = world.joints.kind, world.joints.direction, world.settings.dimensions
        axes = (X, Y, Z)[:dimensions]

        rods = np.flatnonzero(kind == ROD)
        first = world.joint_start[rods]
        yield self._rows(DISTANCE, rods, length=np.linalg.norm(self._from(first, first + 1), axis=1))
        yield from (self._inner_ends(axis) for axis in axes)

        pinned = np.flatnonzero((kind == HINGE) | (kind == WELD))
        yield from (self._rows(OFFSET, pinned, along=axis) for axis in axes)

        rails = np.flatnonzero(kind == RAIL)
        for normal in perpendiculars(direction[rails])[: dimensions - 1]:
            yield self._rows(OFFSET, rails, frame=self._body(rails, 0), along=normal)

        unturning = np.flatnonzero((kind == RAIL) | (kind == WELD))
        for along, across in ((X, Y), (Y, Z), (Z, X))[: 1 if dimensions == 2 else 3]:
            yield self._square(unturning, along, across)

        axled = np.flatnonzero((kind == HINGE) & direction.any(axis=1))
        yield from (self._square(axled, direction[axled], normal) for normal in perpendiculars(direction[axled]))

    def _body(self, joints: Ints, end: int) -> Ints:
        return self.points.body[self.world.joint_start[joints] + end]

    def _from(self, start: Ints, end: Ints) -> Floats:
        return self.points.at[end] - self.points.at[start]

    def _square(self, joints: Ints, along: Floats, across: Floats) -> Rows:
        # Scaled by the scene's size, so that one tolerance in metres serves every row.
        across = rotated(inverted(self.turns[self._body(joints, 1)]), across * self.world.size)
        return self._rows(SQUARE, joints, frame=self._body(joints, 0), along=along, across=across)

    def _inner_ends(self, axis: Floats) -> Rows:
        owner = np.repeat(np.arange(len(self.world.joints)), self.world.joints.end_count)
        inner = np.flatnonzero(np.arange(len(owner)) - self.world.joint_start[owner] >= 2)
        first = self.world.joint_start[owner[inner]]
        span = self._from(first, first + 1)
        fraction = (self._from(first, inner) * span).sum(axis=1) / (span**2).sum(axis=1)
        return replace(
            self._rows(OFFSET, owner[inner], along=axis),
            ends=np.column_stack([first, first + 1, inner]),
            weights=np.column_stack([fraction - 1, -fraction, np.ones(len(inner))]),
        )

    def _rows(
        self,
        kind: int,
        joints: Ints,
        frame: Ints | int = GROUND,
        along: Floats = X,
        across: Floats = X,
        length: Floats | float = 0.0,
    ) -> Rows:
        count, first = len(joints), self.world.joint_start[joints]
        frames = np.full(count, frame)
        return Rows(
            kind=np.full(count, kind),
            joint=joints,
            ends=np.column_stack([first, first + 1, first]),
            weights=np.full((count, 3), [-1.0, 1.0, 0.0]),
            frame=frames,
            along=rotated(inverted(self.turns[frames]), along),
            across=np.full((count, 3), across),
            length=np.full(count, length),
            plain=np.zeros(count),
        )
