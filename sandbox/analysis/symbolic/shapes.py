"""Each body as it starts, in symbols: its centre, its axes, its mass and inertia, and its outline."""

from functools import cached_property
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, measured, simplest
from sandbox.analysis.symbolic.reader import Reader
from sandbox.analysis.symbolic.tracing import traced
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import rotated

X, Y, Z = (sympy.ImmutableMatrix(sympy.eye(3)[:, axis]) for axis in range(3))


class Shape:
    def __init__(self, reader: Reader, row: int) -> None:
        self.reader, self.row, self.numbers = reader, row, reader.world.bodies[[row]]
        self.entity, self.fixed = int(self.numbers.entity[0]), bool(self.numbers.fixed[0])
        self.name, self.planar = reader.world.names[self.entity], reader.world.settings.dimensions == 2
        self.axes: Floats = rotated(self.numbers.orientation, np.eye(3)).T  # columns: its own axes in the world

    @cached_property
    def _traced(self) -> Any:
        return traced(self.reader, self.entity) if self.entity else (None, list)

    def _geometry(self, name: str) -> list[Matrix]:
        return [sympy.Matrix(list(getattr(self._traced[0], name)[0]))] if self._traced[0] else []

    @cached_property
    def centre(self) -> Matrix:
        found = [*self._geometry("position"), *self.reader.vectors(self.entity)]
        return self.reader.vector_among(found, self.numbers.position[0], self.reader.world.size)

    @cached_property
    def orientation(self) -> Matrix:
        """In symbols where it is about one of the world's axes."""
        found = [
            rotation_about(axis, rotation.dot(axis))
            for rotation in self._geometry("rotation")
            for axis in (X, Y, Z)
            if rotation.dot(axis).free_symbols
        ]
        if self.entity and not hasattr(self._spec, "angle"):  # it takes its axes from its ends, or its normal
            along = self.reader.direction(self.entity, self.axes[:, 0])
            found += [along.row_join(Z.cross(along)).row_join(Z), along.row_join(Y).row_join(along.cross(Y))]
        return self.reader.vector_among(found, self.axes.ravel(), 1.0).reshape(3, 3)

    @property
    def _spec(self) -> Any:
        return self.reader.world.origin(self.entity)[0].spec

    @cached_property
    def angle(self) -> Expr:
        return angle_of(self.reader, self.orientation[0, 0], self.orientation[1, 0], self.numbers.angle[0])

    def attribute(self, name: str) -> Expr:
        if name.startswith("inertia"):
            return self.inertia["xyz".index(name[-1])]
        number = self.reader.world.attribute(name)[self.row]
        return self.angle if name == "angle" else self.reader.among(self.reader.keys(self.entity, name), number)

    @cached_property
    def mass(self) -> Expr:
        return self.attribute("mass")

    @cached_property
    def inertia(self) -> Matrix:
        (block, copy), numbers = self.reader.world.origin(self.entity), self.numbers.inertia[0]
        if given := self.entity and getattr(block.spec, "inertia", None):
            written = [self.reader.written(block, copy, tree) for tree in (given * 3)[:3]]
            return measured(numbers) if None in written else sympy.Matrix(written)
        if not self.numbers.mass[0]:
            return measured(numbers)
        shapes = self._geometry("gyration")
        shares = [self.reader.among((each[k] for each in shapes), numbers[k] / self.numbers.mass[0]) for k in range(3)]
        return self.mass * sympy.Matrix(shares).applyfunc(simplest)

    @cached_property
    def _parts(self) -> list[Any]:
        return self._traced[1]()

    def outline_vector(self, name: str, numbers: Floats) -> Matrix:
        """In its own axes, of one that is given in the world's."""
        found = (sympy.Matrix(list(np.broadcast_to(np.asarray(getattr(e, name)), (1, 3))[0])) for e in self._parts)
        own = self.reader.vector_among(found, numbers @ self.axes, self.reader.world.size if name == "origin" else 1)
        return own.applyfunc(simplest)

    def outline_length(self, number: float) -> Expr:
        found = (each for part in self._parts for name in (part.radius, part.size) for each in np.asarray(name).flat)
        return self.reader.among(map(sympy.sympify, found), number)


def angle_of(reader: Reader, cosine: Expr, sine: Expr, number: float) -> Expr:
    """The angle with this value, from its cosine and sine in symbols."""
    pair = sympy.Matrix([cosine, sine])
    if not pair.free_symbols:
        return exact(round(number, 13))
    for inner in (function.args[0] for function in pair.atoms(sympy.sin, sympy.cos)):
        for angle in (inner, -inner):
            angle += sympy.pi / 2 * round((number - reader.value(angle)) / (np.pi / 2))
            if (sympy.cos(angle), sympy.sin(angle)) == (cosine, sine):
                return angle
    angle = sympy.atan2(sine, cosine)
    return angle + 2 * sympy.pi * round((number - reader.value(angle)) / (2 * np.pi))


def rotation_about(axis: Matrix, angle: Expr) -> Matrix:
    x, y, z = axis
    across = sympy.Matrix([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return axis * axis.T + sympy.cos(angle) * (sympy.eye(3) - axis * axis.T) + sympy.sin(angle) * across
