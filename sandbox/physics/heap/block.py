"""A block of points that share no body, as the sweeps see it: its columns, and the motion of its bodies.

A point is a few rows: its normal, its tangents and, with rolling friction, the axes that it can turn about.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sandbox.physics.heap import store
from sandbox.physics.internals.lanes import Loop
from sandbox.physics.vectors import add, dot, scale, subtract

_OWN = "first_inverse", "second_inverse", "gap", "friction", "static_friction", "restitution", "thickness", "blows"
_OF_A_ROW = "mass", "impulse", "rate", "total"
ANGULAR = "first_lever", "second_lever", "first_response", "second_response"


@dataclass(frozen=True)
class Kind:
    """What a scene's points need."""

    planar: bool
    turns: bool  # some body can
    rubs: bool
    rolls: bool  # there is rolling friction, or a pair that sticks
    driven: bool  # there is a belt, or a body whose motion is given

    @cached_property
    def slides(self) -> range:
        return range(1, (2 if self.planar else 3) if self.rubs else 1)

    @cached_property
    def pivots(self) -> range:
        """In 3D the last is about the normal."""
        return range(self.slides.stop, self.slides.stop + (1 if self.planar else 3) * self.rolls)

    @cached_property
    def rows(self) -> range:
        return range(self.pivots.stop)

    @cached_property
    def axes(self) -> tuple[range, range]:
        """Of velocities, and of spins."""
        return range(2 if self.planar else 3), range(3 if not self.turns else 2 if self.planar else 0, 3)

    @cached_property
    def columns(self) -> dict[Any, int]:
        """Whatever is not here is 0."""
        names: list[Any] = [*_OWN, *(("rolling", "sticks", "stuck") if self.rolls else ())]
        for row in self.rows:
            names += [(name, row) for name in (*_OF_A_ROW, *["belt", "booked"] * self.driven)]
            names += [("direction", row, axis) for axis in self.axes[0] if row not in self.pivots]
            names += [(name, row, axis) for name in ANGULAR for axis in self.axes[1]]
        return {name: column for column, name in enumerate(names)}


class Block:
    def __init__(self, kind: Kind, loop: Loop, points: Any, motion: Any, other: Any, terms: Any) -> None:
        self.kind, self.loop, self.other = kind, loop, other
        self._points, self._motion, self._terms = points, motion, terms
        self.moving: list[Any] = []  # the first body's velocity and spin, and the second's

    def __getitem__(self, name: Any) -> Any:
        return self.loop.load(self.kind.columns[name]) if name in self.kind.columns else 0.0

    def __setitem__(self, name: Any, value: Any) -> None:
        if name in self.kind.columns:
            self.loop.store(self.kind.columns[name], value)

    def vector(self, name: str, row: int) -> Any:
        return tuple(self[name, row, axis] for axis in range(3))

    def term(self, place: int) -> Any:
        return self.loop.shared(self._terms, place)

    def gathered(self, rows: list[Any], column: int, axes: range) -> Any:
        found = dict(zip(axes, self.loop.gather(rows, column + axes.start, len(axes)), strict=True))
        return tuple(found.get(axis, 0.0) for axis in range(3))

    @cached_property
    def points(self) -> list[Any]:
        return self.loop.rows(self._points, store.POINT)

    def read(self, array: Any = None) -> None:
        rows = [self.loop.rows(array or self._motion, store.FIRST_VELOCITY + part) for part in range(4)]
        self.moving = [self.gathered(rows[part], 0, self.kind.axes[part % 2]) for part in range(4)]

    def write(self) -> None:
        for part, vector in enumerate(self.moving):
            rows, axes = self.loop.rows(self._motion, store.FIRST_VELOCITY + part), self.kind.axes[part % 2]
            self.loop.scatter(rows, axes.start, [vector[axis] for axis in axes])

    def rate(self, row: int) -> Any:
        first, first_spin, second, second_spin = self.moving
        turning = dot(self.vector("second_lever", row), second_spin) - dot(self.vector("first_lever", row), first_spin)
        return dot(self.vector("direction", row), subtract(second, first)) + (turning + self["belt", row])

    def push(self, row: int, impulse: Any) -> None:
        (first, first_spin, second, second_spin), direction = self.moving, self.vector("direction", row)
        self.moving = [
            subtract(first, scale(direction, impulse * self["first_inverse"])),
            subtract(first_spin, scale(self.vector("first_response", row), impulse)),
            add(second, scale(direction, impulse * self["second_inverse"])),
            add(second_spin, scale(self.vector("second_response", row), impulse)),
        ]

    def change(self, row: int, impulse: Any) -> None:
        self.push(row, impulse - self["impulse", row])
        self["impulse", row] = impulse
