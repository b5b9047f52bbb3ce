"""Each body as it starts, in symbols: its mass, its centre, its inertia, and the arms of points on it."""

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, length, measured, simplest
from sandbox.analysis.symbolic.reader import Reader
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import rotated
from sandbox.world.components import BAR


class Shape:
    def __init__(self, reader: Reader, row: int) -> None:
        self.reader, self.row, self.numbers = reader, row, reader.world.bodies[[row]]
        numbers, entity = self.numbers, int(self.numbers.entity[0])
        self.name, self.fixed = reader.world.names[entity], bool(numbers.fixed[0])
        self.axes: Floats = rotated(numbers.turn, np.eye(3)).T  # columns: its own axes in the world
        self.turn, self.centre = measured(self.axes), measured(numbers.position[0])
        self.mass, self.drag, self.inertia = sympy.S.Zero, sympy.S.Zero, measured(numbers.inertia[0])
        if not entity:
            return
        spec, kind, extent = reader.spec(entity), reader.kind(entity), numbers.extent[0]
        planar, gyration = reader.world.settings.dimensions == 2, None
        if hasattr(spec, "position"):
            self.centre = reader.vector(entity, spec.position, numbers.position[0])
        if kind == "ball":
            gyration = sympy.ones(3, 1) * 2 * reader.scalar(entity, spec.radius, extent[0]) ** 2 / 5
        elif kind == "box":
            x, y, z = (side**2 for side in reader.vector(entity, spec.size, 2 * extent))
            gyration = sympy.Matrix([y + z, x + z, x + y]) / 12
        elif kind == "bar":
            half = self.axes[:, 0] * extent[0]
            start, end = (
                reader.vector(entity, tree, numbers.position[0] + sign * half)
                for tree, sign in ((spec.start, -1), (spec.to, 1))
            )
            span, radius = length(end - start, reader.value), reader.scalar(entity, spec.radius, extent[1])
            self.centre, gyration = (start + end) / 2, sympy.Matrix([radius**2 / 2, span**2 / 12, span**2 / 12])
            along = (end - start) / span
            self.turn[:, 0] = along
            if planar:
                self.turn[:, 1] = sympy.Matrix([-along[1], along[0], 0])
        if planar and getattr(spec, "angle", None):
            self.turn = turn_about(sympy.Matrix([0, 0, 1]), reader.scalar(entity, spec.angle[0], numbers.angle[0]))
        if hasattr(spec, "mass"):
            self.mass = reader.scalar(entity, spec.mass, numbers.mass[0])
            self.drag = reader.scalar(entity, spec.drag, numbers.drag[0])
            self.inertia = self.mass * (
                measured(numbers.inertia[0] / numbers.mass[0]) if gyration is None else gyration
            )
            if spec.inertia is not None:
                self.inertia = reader.vector(entity, (spec.inertia * 3)[:3], numbers.inertia[0])

    def arm(self, point: Matrix) -> Matrix:
        """To a point given at the start, in the body's own axes."""
        return self.own(point - self.centre)

    def own(self, vector: Matrix) -> Matrix:
        own = (self.turn.T * vector).applyfunc(self._plain)
        if self.reader.world.settings.dimensions == 3:  # there, only a bar's own x axis is known in symbols
            first = int(self.numbers.shape[0] == BAR)
            own[first:, 0] = (
                own[first:, 0]
                if np.allclose(self.axes, np.eye(3))
                else measured([self.reader.value(e) for e in own[first:]])
            )
        return own

    def _plain(self, entry: Expr) -> Expr:
        if abs(self.reader.value(entry)) < 1e-10 * self.reader.world.size and not entry.is_polynomial():
            return sympy.S.Zero
        return simplest(entry) if entry.free_symbols else exact(round(float(entry), 11))


def turn_about(axis: Matrix, angle: Expr) -> Matrix:
    x, y, z = axis
    across = sympy.Matrix([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return axis * axis.T + sympy.cos(angle) * (sympy.eye(3) - axis * axis.T) + sympy.sin(angle) * across
