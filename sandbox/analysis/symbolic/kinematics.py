"""Where every body is, in terms of coordinates. At first each has all that its joints' axes leave it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.mechanism.regime import Regime
from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, expanded, length, measured, simplest
from sandbox.analysis.symbolic.limits import NoEquationsError, too_large
from sandbox.analysis.symbolic.reader import Reader
from sandbox.analysis.symbolic.shapes import Shape, X, Y, Z, angle_of, rotation_about
from sandbox.analysis.symbolic.sheet import Moving
from sandbox.formula.laws import Holds, Term
from sandbox.formula.leaves import reads
from sandbox.language import phrase, tr
from sandbox.world.components import SLIDING, Pairing

DEEPEST = {True: 8, False: 4}  # angles that place one body, in 2D and in 3D
STILL = sympy.ImmutableMatrix(sympy.zeros(3, 1))
TIME = Moving("t", real=True)


@dataclass(frozen=True, eq=False)
class Coordinate:
    letter: str
    owner: str
    body: int
    meaning: str
    symbols: tuple[Expr, Expr, Expr]  # itself, its rate and its acceleration
    start: Expr
    scale: float  # of its changes

    @property
    def is_angle(self) -> bool:
        return len(self.letter) > 1


@dataclass(frozen=True)
class Attitude:
    frame: Matrix  # axes that turn with the body
    start: Matrix  # the same, as they start
    spin: Matrix
    angle: Expr  # 2D: as the quantity BODY.angle
    orientation: Matrix  # from the body's own axes to the world's
    is_loose: bool = False  # 3D: it has three angles of its own


class Kinematics:
    def __init__(self, reader: Reader, regime: Regime) -> None:
        self.reader, self.regime, self.world = reader, regime, reader.world
        world = self.world
        self.planar, self.axes = world.settings.dimensions == 2, (X, Y, Z)[: world.settings.dimensions]
        self.shapes = [Shape(reader, row) for row in range(len(world.bodies))]
        self.coordinates: list[Coordinate] = []
        self.square: dict[int, list[Coordinate]] = {}  # by body: those that still run along axes square to each other
        self.natural_axes: dict[int, list[tuple[str, Matrix]]] = {}  # by body: for its balance of forces
        self.positions: dict[int, Matrix] = {}
        self.attitudes: dict[int, Attitude] = {}
        self.upright = sympy.eye(3) if self.planar or not world.settings.gravity[2] else rotation_about(X, sympy.pi / 2)
        reader.values[TIME] = sympy.Float(0)
        self._can_turn = regime.twisted | world.bodies.spin.any(axis=1)
        self._can_turn &= regime.build.model.bodies.rotor >= 0
        self.order = self._outward()
        self.given: dict[int, Matrix] = {}  # the positions of the bodies whose motion is given
        self._nearby: dict[int, dict[Expr, Expr]] = {}

    def lay_out(self, translate: Callable[..., list[Expr]]) -> None:
        for motion in self.world.given_motions:
            for copy, row in enumerate(motion.rows(self.world.bodies).tolist()):
                parts = sympy.Matrix(translate([*motion.position, *motion.rotation], motion.entities[copy], copy))
                self.given[row] = parts[:3, :] if parts[:3, :].has(TIME) else self.shapes[row].centre
                if parts[3:, :].has(TIME):
                    self.attitudes[row] = self._given_attitude(self.shapes[row], parts[3:, :])
        for row in self.order:
            self._place(self.shapes[row])
            self.attitudes[row] = self._attitude(self.shapes[row])
            self._check_depth()

    def position(self, row: int) -> Matrix:
        return self.positions.get(row, self.given.get(row)) or self.shapes[row].centre

    def nearby(self, draw: int) -> dict[Expr, Expr]:
        """Values for every symbol, a little off the start."""
        if draw not in self._nearby:
            random, values, duration = np.random.default_rng(draw), self.reader.values, self.world.settings.duration
            scales = {TIME: duration} | {symbol: each.scale for each in self.coordinates for symbol in each.symbols[:2]}
            moved = {s: values.get(s, sympy.S.Zero) + by * random.uniform(0.005, 0.03) for s, by in scales.items()}
            self._nearby[draw] = values | moved
        return self._nearby[draw]

    def attitude(self, row: int) -> Attitude:
        shape = self.shapes[row]
        return self.attitudes.get(row) or Attitude(
            shape.orientation, shape.orientation, STILL, shape.angle, shape.orientation
        )

    def carried(self, row: int, vector: Matrix) -> Matrix:
        """One that is given at the start, as the body has turned it."""
        if row not in self.attitudes or not any((attitude := self.attitudes[row]).spin):
            return vector
        own = (attitude.start.T * vector).applyfunc(simplest)
        if attitude.is_loose and not attitude.start.free_symbols and attitude.start != sympy.eye(3):
            own = measured(self.reader.numbers(own))  # symbols in axes that are only numbers would not simplify
        return (attitude.frame * own).applyfunc(simplest)

    def rate(self, expression: Any) -> Any:
        """The derivative in time."""
        pairs = [
            (TIME, 1),
            *(p for each in self.coordinates for p in zip(each.symbols, each.symbols[1:], strict=False)),
        ]
        present = expression.free_symbols
        return sum((expression.diff(symbol) * rate for symbol, rate in pairs if symbol in present), 0 * expression)

    def at_start(self, expression: Expr) -> Expr:
        return expression.xreplace({each.symbols[0]: each.start for each in self.coordinates} | {TIME: 0})

    def new(self, letter: str, owner: str, body: int, meaning: str, start: Expr, scale: float = 0.0) -> Coordinate:
        symbols = sympy.Dummy(real=True), sympy.Dummy(real=True), sympy.Dummy(real=True)
        scale = scale or (1.0 if len(letter) > 1 else self.world.size)
        self.coordinates.append(coordinate := Coordinate(letter, owner, body, meaning, symbols, start, scale))
        self._nearby.clear()
        self.reader.values[symbols[0]] = sympy.Float(self.reader.value(start))
        return coordinate

    def eliminate(self, formulas: dict[Coordinate, Expr]) -> None:
        self.coordinates = [each for each in self.coordinates if each not in formulas]
        self.square = {row: [each for each in own if each not in formulas] for row, own in self.square.items()}
        changes = {each.symbols[0]: formula for each, formula in formulas.items()}
        changes |= {each.symbols[1]: self.rate(formula) for each, formula in formulas.items()}

        def changed(given: Any) -> Any:
            if not given.free_symbols & changes.keys():
                return given
            given = given.xreplace(changes)
            return given.applyfunc(expanded) if given.is_Matrix else expanded(given)

        self.positions = {row: changed(position) for row, position in self.positions.items()}
        self.natural_axes = {row: [(w, changed(a)) for w, a in own] for row, own in self.natural_axes.items()}
        for row, old in self.attitudes.items():
            parts = {name: changed(getattr(old, name)) for name in ("frame", "spin", "angle", "orientation")}
            self.attitudes[row] = replace(old, **parts)
        self._check_depth()

    def _check_depth(self) -> None:
        angles, most = {each.symbols[0] for each in self.coordinates if each.is_angle}, DEEPEST[self.planar]
        placings = (
            self.position(row).free_symbols | each.orientation.free_symbols for row, each in self.attitudes.items()
        )
        if max(len(symbols & angles) for symbols in placings) > most:
            raise _too_deep(most)

    def held_terms(self) -> Iterator[tuple[Term, int, Any, list[int]]]:
        """Each copy of each law that is held, with its bodies."""
        for term in self.regime.terms:
            for law in (law for law in term.laws if law in self.regime.held):
                for copy in np.flatnonzero(self.regime.held[law]).tolist():
                    yield term, copy, law, [int(np.broadcast_to(body.rows, len(term))[copy]) for body in term.loads]

    def _outward(self) -> list[int]:
        """The moving bodies, each after one that holds it."""
        ties, fixed = [set(rows) for *_, rows in self.held_terms()], self.world.bodies.fixed
        joints = np.split(self.world.joint_points.body, self.world.joint_start[1:-1])
        rods = [set(ends) for ends, kind in zip(joints, self.world.joints.kind, strict=False) if kind == Pairing.STRUT]
        near = set(np.flatnonzero(fixed))
        for _ in range(most := DEEPEST[self.planar]):  # a long chain is refused before any algebra
            near = near.union(*(rod for rod in rods if rod & near))
        if any(rod & near and rod - near for rod in rods):
            raise _too_deep(most)
        placed, order, waiting = set(np.flatnonzero(fixed).tolist()), list[int](), self.regime.moving.tolist()
        while waiting:
            tied = [row for row in waiting if any(row in tie and (tie & placed or len(tie) == 1) for tie in ties)]
            order += (step := tied or waiting[:1])
            placed |= set(step)
            waiting = [row for row in waiting if row not in placed]
        return order

    def _place(self, shape: Shape) -> None:
        """Along a guide, a coordinate is measured from where it starts, unless a parameter moves that."""
        world, links, row = self.world, self.world.links, shape.row
        railed = world.joint_points.body[np.repeat(np.isin(world.joints.kind, SLIDING), world.joints.end_count)]
        tied = links.entity[(links.first.body == row) | (links.second.body == row)]
        guided = row in railed or any(getattr(world.origin(each)[0].spec, "direction", None) for each in tied)
        position, self.square[row] = sympy.zeros(3, 1), []
        for index, axis in enumerate("xyz"[: len(self.axes)]):
            start = expanded(shape.centre[index])
            origin = start.as_coeff_Add()[0] * int(guided)
            offset = f" {'−' if origin > 0 else '+'} {abs(float(origin)):.6g}" if origin else ""
            self.square[row].append(self.new(axis, shape.name, row, f"{shape.name}.{axis}{offset}", start - origin))
            position[index] = origin + self.square[row][-1].symbols[0]
        self.positions[row] = position

    def _attitude(self, shape: Shape) -> Attitude:
        if not self._can_turn[shape.row]:
            return self.attitude(shape.row)
        joints = sorted(self._joints_of(shape.row), key=lambda joint: -joint[2])
        for joint, parent, locked in joints:
            world, entity = self.world, int(self.world.joints.entity[joint])
            at = world.joint_points.at[world.joint_start[joint]]
            arm = shape.centre - self.reader.vector_among(self.reader.vectors(entity), at, world.size)
            if self.planar and world.joints.kind[joint] == Pairing.PIVOT and self._is_long(arm):
                return self._swinging(shape, arm)
            if not self.planar and locked >= 2:
                axis = self.reader.direction(entity, world.joints.direction[joint] * (locked == 2))
                return self._guided(shape, self.attitude(parent), world.names[entity], axis, arm)
        return self._loose(shape)

    def _is_long(self, arm: Matrix) -> bool:
        return bool(np.linalg.norm(self.reader.numbers(arm)) > 1e-9 * self.world.size)

    def _joints_of(self, row: int) -> Iterator[tuple[int, int, int]]:
        """Those to bodies that are placed already: the joint, that body, and how many ways of turning it holds."""
        world = self.world
        for joint in np.flatnonzero(world.joints.end_count == 2).tolist():
            ends = world.joint_points.body[world.joint_start[joint] :][:2].tolist()
            if row in ends and (world.bodies.fixed[other := sum(ends) - row] or other in self.attitudes):
                laws = [
                    law for term in world.element(world.joints.entity[joint])[0].terms for law in term.of_kind(Holds)
                ]
                yield joint, other, sum(bool(law.measure) and "position" not in reads(law.measure) for law in laws)

    def _given_attitude(self, shape: Shape, rotation: Matrix) -> Attitude:
        if len(parts := [axis for axis in (X, Y, Z) if rotation.dot(axis) != 0]) > 1:
            raise OutOfReachError(tr("the given angle of {name} is about more than one axis", name=shape.name))
        angle = rotation.dot(parts[0]) - rotation.dot(parts[0]).xreplace({TIME: sympy.S.Zero})
        frame = rotation_about(parts[0], angle)
        return Attitude(
            frame, sympy.eye(3), parts[0] * angle.diff(TIME), shape.angle + angle, frame * shape.orientation
        )

    def _guided(self, shape: Shape, above: Attitude, name: str, axis: Matrix, arm: Matrix) -> Attitude:
        """3D: it turns with another body, and perhaps about an axis of that. If this stays level, it is a pendulum."""
        frame, spin, start = above.frame * above.start.T if any(above.spin) else sympy.eye(3), above.spin, sympy.eye(3)
        if any(axis):
            up = self.upright * Y
            flat = sympy.Matrix([arm.dot(up.cross(axis)), arm.dot(up), 0])
            if axis.dot(up) == 0 and not any(spin.cross(up)) and self._is_long(flat):
                flat = (flat / length(flat, self.reader.value)).applyfunc(simplest)
                angle = self.tilt(
                    name, shape.row, f"{shape.name} about {name}", flat[:2], self.stands_up(up * flat[1])
                )[0]
                start = rotation_about(axis, angle.start)
            else:
                angle = self.new("theta", name, shape.row, tr("how far {name} has turned", name=name), sympy.S.Zero)
            frame, spin = frame * rotation_about(axis, angle.symbols[0]), spin + frame * axis * angle.symbols[1]
        frame = frame.applyfunc(simplest)
        orientation = frame * (start.T * shape.orientation).applyfunc(simplest)
        return Attitude(frame, start, spin.applyfunc(simplest), sympy.S.Zero, orientation)

    def _swinging(self, shape: Shape, arm: Matrix) -> Attitude:
        along = (arm / length(arm, self.reader.value)).applyfunc(simplest)
        tilt, (x, y) = self.tilt(shape.name, shape.row, shape.name, along[:2], self.stands_up(along))
        frame, start = (sympy.Matrix([[a, -b, 0], [b, a, 0], [0, 0, 1]]) for a, b in ((x, y), along[:2]))
        angle, rate, _ = tilt.symbols
        orientation = frame * (start.T * shape.orientation).applyfunc(simplest)
        return Attitude(frame, start, Z * rate, angle + expanded(shape.angle - tilt.start), orientation)

    def _loose(self, shape: Shape) -> Attitude:
        name, row = shape.name, shape.row
        if self.planar:
            angle, rate, _ = self.new("theta", name, row, f"{name}.angle", shape.angle).symbols
            return Attitude(orientation := rotation_about(Z, angle), shape.orientation, Z * rate, angle, orientation)
        orientation, spin = self.pointing(
            name, row, shape.orientation[:, 0], tr("{name}'s own x axis", name=name), up=True
        )
        rolled = self.reader.numbers(orientation).reshape(3, 3).T @ shape.axes
        start = exact(math.atan2(rolled[2, 1], rolled[1, 1]))
        roll, rate, _ = self.new("psi", name, row, tr("{name}'s roll about it", name=name), start).symbols
        frame = orientation * rotation_about(X, roll)
        return Attitude(frame, shape.orientation, spin + orientation[:, 0] * rate, sympy.S.Zero, frame, True)

    def tilt(self, owner: str, body: int, what: str, start: Any, up: bool) -> tuple[Coordinate, list[Expr]]:
        """Of a unit vector that starts as `start`, across and up; and that vector."""
        (x, y), sign = start, -1 if up else 1
        angle = (
            phrase("the angle of {what} from straight up") if up else phrase("the angle of {what} from straight down")
        )
        meaning = tr(angle, what=what) + tr(", anticlockwise") * self.planar
        number = math.atan2(self.reader.value(sign * x), self.reader.value(-sign * y))
        tilt = self.new("theta", owner, body, meaning, angle_of(self.reader, -sign * y, sign * x, number))
        return tilt, [sign * sympy.sin(tilt.symbols[0]), -sign * sympy.cos(tilt.symbols[0])]

    def pointing(self, owner: str, body: int, start: Matrix, what: str, up: bool) -> tuple[Matrix, Matrix]:
        """3D: a turn whose x axis lies along `start`, by its tilt and its heading; and its spin."""
        sign = -1 if up else 1
        local = self.upright.T * start * sign
        x, _, z = self.reader.numbers(local)
        level = length(sympy.Matrix([local[0], local[2]]), self.reader.value)
        tilt, rate, _ = self.tilt(owner, body, what, [sign * level, sign * local[1]], up)[0].symbols
        orientation, spin = rotation_about(Z, tilt - sign * sympy.pi / 2), Z * rate
        meaning = tr("the heading of {what} about the vertical", what=what)
        heading, rate, _ = self.new("phi", owner, body, meaning, exact(math.atan2(-z, x))).symbols
        orientation, spin = rotation_about(Y, heading) * orientation, rotation_about(Y, heading) * spin + Y * rate
        return self.upright * orientation, self.upright * spin

    def stands_up(self, along: Matrix) -> bool:
        """Whether to measure from the top: it starts there, or feedback may hold it there."""
        return self.reader.value((self.upright.T * along)[1]) > (0.8 if len(self.world.drives) else 1 - 1e-12)


def _too_deep(most: int) -> NoEquationsError:
    return too_large(tr("a body's place takes more than {most} angles", most=most))
