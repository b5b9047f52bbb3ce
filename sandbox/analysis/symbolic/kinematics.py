"""Places every body by natural coordinates, joint by joint outward from the ground.

A joint that closes a loop adds no coordinate, and becomes constraints instead.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, length, measured, simplest
from sandbox.analysis.symbolic.reader import Reader
from sandbox.analysis.symbolic.shapes import Shape, turn_about
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import perpendiculars
from sandbox.world.components import Pairing, Points
from sandbox.world.model import twisted_bodies

X, Y, Z = (sympy.ImmutableMatrix(sympy.eye(3)[:, axis]) for axis in range(3))
STILL = sympy.ImmutableMatrix(sympy.zeros(3, 1))


@dataclass(frozen=True)
class Coordinate:
    letter: str
    owner: str
    body: int
    meaning: str
    symbols: tuple[Expr, Expr, Expr]  # itself, its rate and its acceleration


@dataclass(frozen=True)
class Attitude:
    turn: Matrix  # from the body's own axes to the world's
    spin: Matrix
    angle: Expr  # 2D: as the quantity BODY.angle


@dataclass(frozen=True)
class End:
    body: int
    at: Matrix  # at the start


@dataclass(frozen=True)
class Joint:
    name: str
    kind: int
    ends: list[End]
    direction: Floats


class Kinematics:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.world = reader, reader.world
        world = self.world
        self.planar, self._twisted = world.settings.dimensions == 2, twisted_bodies(world)
        self.axes = (X, Y, Z)[: world.settings.dimensions]
        self.shapes = [Shape(reader, row) for row in range(len(world.bodies))]
        self.coordinates: list[Coordinate] = []
        self.constraints: list[tuple[str, Expr]] = []
        self.positions = {shape.row: shape.centre for shape in self.shapes if shape.fixed}
        self.attitudes = {row: self._unturned(row) for row in self.positions}
        self.rods: dict[str, Matrix] = {}  # the direction of each, away from its support
        self._upright = sympy.eye(3) if self.planar or not world.settings.gravity[2] else turn_about(X, sympy.pi / 2)
        self.joints = [self._joint(row) for row in range(len(world.joints))]

        waiting = list(self.joints)
        while waiting or len(self.positions) < len(self.shapes):
            ready = [joint for joint in waiting if any(end.body in self.positions for end in joint.ends)]
            if not ready:
                self._free(next(row for row in range(len(self.shapes)) if row not in self.positions))
                continue
            joint = min(
                ready, key=lambda joint: (joint.kind not in (Pairing.RIGID, Pairing.SLIDER), self._depth(joint))
            )
            waiting = [other for other in waiting if other is not joint]
            (self._rod if joint.kind == Pairing.STRUT else self._pair)(joint)
        self.coordinates.sort(key=lambda coordinate: coordinate.body)

    def rate(self, expression: Any) -> Any:
        """The derivative in time."""
        pairs = (pair for each in self.coordinates for pair in zip(each.symbols, each.symbols[1:], strict=False))
        return sum((expression.diff(symbol) * rate for symbol, rate in pairs if expression.has(symbol)), 0 * expression)

    def end(self, entity: int, given: Any, points: Points, index: int) -> End:
        body = int(points.body[index])
        return End(
            body, self.shapes[body].centre if given is None else self.reader.vector(entity, given, points.at[index])
        )

    def arm(self, end: End) -> Matrix:
        shape = self.shapes[end.body]
        if not self.attitudes[end.body].turn.has(*(each.symbols[0] for each in self.coordinates)):
            return end.at - shape.centre
        return (self.attitudes[end.body].turn * shape.arm(end.at)).applyfunc(simplest)

    def point(self, end: End) -> Matrix:
        return self.positions[end.body] + self.arm(end)

    def carried(self, body: int, direction: Floats) -> Matrix:
        """A direction given at the start, as the body has turned it."""
        return self.arm(End(body, self.shapes[body].centre + measured(direction)))

    def normals(self, joint: Joint) -> list[Matrix]:
        normals = perpendiculars(joint.direction[None])[: len(self.axes) - 1]
        return [self.carried(joint.ends[0].body, normal[0]) for normal in normals]

    def _joint(self, row: int) -> Joint:
        world, reader = self.world, self.reader
        entity, kind = int(world.joints.entity[row]), int(world.joints.kind[row])
        points, spec = world.joint_points[world.joint_start[row] : world.joint_start[row + 1]], reader.spec(entity)
        if kind == Pairing.STRUT:  # the World has put the outermost two first
            given = [end.at for end in spec.between if end.at is not None]
            ends = []
            for index, (body, at) in enumerate(zip(points.body.tolist(), points.at, strict=True)):
                written = (self.end(entity, trees, points, index) for trees in (None, *given))
                matching = (
                    end for end in written if np.allclose([reader.value(e) for e in end.at], at, 0, 1e-9 * world.size)
                )
                ends.append(next(matching, End(body, measured(at))))
        else:
            at = self.end(entity, spec.at if kind == Pairing.PIVOT else None, points, 1).at
            ends = [End(body, at) for body in points.body.tolist()]
        return Joint(world.names[entity], kind, ends, world.joints.direction[row])

    def _depth(self, joint: Joint) -> int:
        return min(len(self.positions[end.body].atoms(sympy.Dummy)) for end in joint.ends if end.body in self.positions)

    def _new(self, letter: str, owner: str, body: int, meaning: str, start: float) -> tuple[Expr, Expr]:
        symbols = sympy.Dummy(real=True), sympy.Dummy(real=True), sympy.Dummy(real=True)
        self.coordinates.append(Coordinate(letter, owner, body, meaning, symbols))
        self.reader.values |= dict(zip(symbols, (start, 0.0, 0.0), strict=True))
        return symbols[:2]

    def _numbers(self, vector: Matrix) -> Floats:
        return np.array([self.reader.value(entry) for entry in vector])

    def _unturned(self, row: int) -> Attitude:
        return Attitude(self.shapes[row].turn, STILL, exact(self.world.bodies.angle[row]))

    def _free(self, row: int) -> None:
        shape, links = self.shapes[row], self.world.links
        guided = links.direction[(links.first.body == row) | (links.second.body == row)].any()
        position = sympy.zeros(3, 1)
        for index, axis in enumerate("xyz"[: len(self.axes)]):
            origin = _constant(shape.centre[index]) * int(guided)
            meaning = f"{shape.name}.{axis}" + _offset(origin)
            position[index] = (
                origin + self._new(axis, shape.name, row, meaning, self.reader.value(shape.centre[index] - origin))[0]
            )
        self.positions[row], self.attitudes[row] = position, self._loose(row)

    def _loose(self, row: int) -> Attitude:
        """The attitude of a body that no joint guides."""
        shape = self.shapes[row]
        if not self._twisted[row]:
            return self._unturned(row)
        if self.planar:
            angle, rate = self._new("theta", shape.name, row, f"{shape.name}.angle", self.world.bodies.angle[row])
            return Attitude(turn_about(Z, angle), Z * rate, angle)
        turn, spin = self._pointing(shape.name, row, shape.axes[:, 0], f"{shape.name}'s own x axis", up=True)
        rolled = self._numbers(turn).reshape(3, 3).T @ shape.axes
        roll, rate = self._new(
            "psi", shape.name, row, f"{shape.name}'s roll about it", math.atan2(rolled[2, 1], rolled[1, 1])
        )
        return Attitude(turn * turn_about(X, roll), spin + turn[:, 0] * rate, sympy.S.Zero)

    def _pointing(self, owner: str, body: int, start: Floats, what: str, up: bool) -> tuple[Matrix, Matrix]:
        """A turn whose x axis lies along `start`, by its tilt and in 3D its heading; and its spin."""
        x, y, z = self._numbers(self._upright.T * measured(start)) * (-1 if up else 1)
        meaning = f"the angle of {what} from straight {'up' if up else 'down'}" + ", anticlockwise" * self.planar
        tilt, rate = self._new("theta", owner, body, meaning, math.atan2(x if self.planar else math.hypot(x, z), -y))
        turn, spin = turn_about(Z, tilt + sympy.pi / 2 * (1 if up else -1)), Z * rate
        if not self.planar:
            heading, rate = self._new(
                "phi", owner, body, f"the heading of {what} about the vertical", math.atan2(-z, x)
            )
            turn, spin = turn_about(Y, heading) * turn, turn_about(Y, heading) * spin + Y * rate
        return self._upright * turn, self._upright * spin

    def _stands_up(self, start: Floats) -> bool:
        """Whether to measure from the top: it starts there, or feedback may hold it there."""
        height = self._numbers(self._upright.T * measured(start))[1] / np.linalg.norm(start)
        return bool(height > (0.8 if len(self.world.drives) else 1 - 1e-12))

    def _rod(self, joint: Joint) -> None:
        support = next(end for end in joint.ends if end.body in self.positions)
        others = [end for end in joint.ends if end is not support]
        spans = [self._numbers(end.at - support.at) for end in others]
        longest = max(spans, key=lambda span: float(span @ span))
        reaches = [
            length(end.at - support.at, self.reader.value) * int(np.sign(span @ longest))
            for end, span in zip(others, spans, strict=True)
        ]
        if len(others) == 1 and others[0].body in self.positions:
            span = self.point(others[0]) - self.point(support)
            self.rods[joint.name] = span / reaches[0]
            self.constraints.append((joint.name, (span.dot(span) - reaches[0] ** 2) / (2 * reaches[0])))
            return
        body = max(end.body for end in others)
        along = self.rods[joint.name] = self._pointing(joint.name, body, longest, joint.name, self._stands_up(longest))[
            0
        ][:, 0]
        for end, reach in zip(others, reaches, strict=True):
            place = self.point(support) + along * reach
            if end.body in self.positions:
                self.constraints += [(joint.name, (self.point(end) - place).dot(axis)) for axis in self.axes]
            else:
                self.attitudes[end.body] = self._loose(end.body)
                self.positions[end.body] = place - self.arm(end)

    def _pair(self, joint: Joint) -> None:
        parent, child = sorted(joint.ends, key=lambda end: end.body not in self.positions)
        if child.body in self.positions:
            self._close(joint)
            return
        row, above = child.body, self.attitudes[parent.body]
        relative = measured(self.shapes[parent.body].axes.T @ self.shapes[row].axes)
        lead = exact(round(self.world.bodies.angle[row] - self.world.bodies.angle[parent.body], 13))
        attitude = (
            Attitude(above.turn * relative, above.spin, above.angle + lead) if any(above.spin) else self._unturned(row)
        )
        if joint.kind == Pairing.PIVOT and self.planar:
            attitude = self._swinging(child)
        elif joint.kind == Pairing.PIVOT and joint.direction.any():
            angle, rate = self._new("theta", joint.name, row, f"how far {joint.name} has turned", 0.0)
            axis = measured(self.shapes[parent.body].axes.T @ joint.direction)
            attitude = Attitude(
                above.turn * turn_about(axis, angle) * relative, above.spin + above.turn * axis * rate, angle
            )
        elif joint.kind == Pairing.PIVOT:
            attitude = self._loose(row)
        self.attitudes[row] = attitude
        self.positions[row] = self.point(parent) - self.arm(child)
        if joint.kind == Pairing.SLIDER:
            self.positions[row] += self._slide(joint, parent, child)

    def _swinging(self, hinge: End) -> Attitude:
        shape = self.shapes[hinge.body]
        start = self._numbers(shape.centre - hinge.at)
        if np.linalg.norm(start) < 1e-9 * self.world.size:
            return self._loose(hinge.body)
        turn, spin = self._pointing(shape.name, hinge.body, start, shape.name, self._stands_up(start))
        own = measured(self._numbers(turn).reshape(3, 3).T @ shape.axes)
        tilt = self.coordinates[-1].symbols[0]
        return Attitude(
            turn * own, spin, tilt + exact(round(self.world.bodies.angle[hinge.body] - self.reader.value(tilt), 13))
        )

    def _slide(self, joint: Joint, parent: End, child: End) -> Matrix:
        shape, direction = self.shapes[child.body], joint.direction
        square = np.count_nonzero(direction) == 1
        along = self.carried(parent.body, np.abs(direction) if square else direction)
        if any(self.attitudes[parent.body].spin):
            return along * self._new("s", shape.name, child.body, f"{shape.name}'s slide along {joint.name}", 0.0)[0]
        # Measured from the ground, and from where it starts unless a parameter moves that.
        start = sympy.expand(shape.centre.dot(along))
        letter = "xyz"[np.abs(direction).argmax()] if square else "s"
        meaning = (
            f"{shape.name}.{letter}{_offset(_constant(start))}"
            if square
            else f"{shape.name}'s travel along {joint.name}"
        )
        travel = self._new(letter, shape.name, child.body, meaning, self.reader.value(start - _constant(start)))[0]
        return along * (travel + _constant(start) - start - (self.point(parent) - parent.at).dot(along))

    def _close(self, joint: Joint) -> None:
        first, second = joint.ends
        gap = self.point(second) - self.point(first)
        rows = [gap.dot(axis) for axis in (self.normals(joint) if joint.kind == Pairing.SLIDER else self.axes)]
        if joint.kind == Pairing.PIVOT and joint.direction.any():
            rows += [normal.dot(self.carried(second.body, joint.direction)) for normal in self.normals(joint)]
        elif joint.kind != Pairing.PIVOT and self.planar:
            turned = self.attitudes[second.body].angle - self.attitudes[first.body].angle
            rows.append(turned - exact(round(self.reader.value(turned), 13)))
        elif joint.kind != Pairing.PIVOT:
            units = np.eye(3)
            rows += [self.carried(first.body, units[k]).dot(self.carried(second.body, units[k - 1])) for k in range(3)]
        self.constraints += [(joint.name, row) for row in rows]


def _constant(expression: Expr) -> Expr:
    return (
        expression.as_independent(*expression.free_symbols, as_Add=True)[0] if expression.free_symbols else expression
    )


def _offset(origin: Expr) -> str:
    return f" {'−' if origin > 0 else '+'} {abs(float(origin)):.6g}" if origin else ""
