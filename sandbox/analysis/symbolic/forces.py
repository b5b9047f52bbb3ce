"""Every applied force in symbols: its potential where it has one, and its vector and point on each body."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, factored, length, measured, simplest
from sandbox.analysis.symbolic.kinematics import STILL, End, Kinematics, Z
from sandbox.analysis.symbolic.limits import NoEquationsError
from sandbox.analysis.symbolic.reader import converted
from sandbox.analysis.symbolic.sheet import Moving
from sandbox.physics.forces.links import linear_energy, linear_force
from sandbox.scene.expression import Name
from sandbox.world.components import ROPE, Pairing
from sandbox.world.controllers import LAWS

# The terms of a STORED force come from the Lagrangian, and are gathered; the rest are written force by force.
STORED, RESISTING, SLANTING, DRIVING = range(4)
TIME = Moving("t", real=True)
_LETTERS = {"output": "u", "error": "e", "integral": "I", "lagged": "z"}


@dataclass(frozen=True)
class Action:
    """A force of `size` along `direction` at a point of a body; or with no point, a torque."""

    role: int
    body: int
    size: Expr
    direction: Matrix
    end: End | None


class Forces:
    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.reader, self.world = kinematics, kinematics.reader, kinematics.world
        self.actions: list[Action] = []
        self.height_energy, self.energies = sympy.S.Zero, list[Expr]()
        self.slanting_energies: list[Expr] = []  # those with a root in them
        self.controllers: list[tuple[Expr, Expr]] = []  # each side of an equation
        self._links: dict[str, dict[str, Expr]] = {}
        self._fields()
        for row in range(len(self.world.links)):
            if self.world.links.kind[row] != ROPE:
                self._link(row)
        for row, joint in enumerate(kinematics.joints):
            if joint.kind == Pairing.PIVOT:
                self._torsion(row)
        for row in range(len(self.world.drives)):
            self._drive(row)
        for name in self.world.controllers:
            self._controller(name)

    def _fields(self) -> None:
        kinematics, gravity = self.kinematics, self.reader.gravity()
        massive = [shape for shape in kinematics.shapes if shape.mass != 0]
        for shape in (shape for shape in massive if not shape.fixed):
            position, centre = kinematics.positions[shape.row], End(shape.row, shape.centre)
            self.height_energy -= shape.mass * gravity.dot(position)
            self.actions.append(Action(STORED, shape.row, shape.mass, gravity, centre))
            self.actions.append(Action(RESISTING, shape.row, -shape.drag, kinematics.rate(position), centre))
        if self.world.settings.gravitation:
            constant = self.reader.scalar(
                None, self.world.file.document.world.gravitation, self.world.settings.gravitation
            )
            for pair in combinations(massive, 2):
                span = kinematics.positions[pair[1].row] - kinematics.positions[pair[0].row]
                distance, strength = length(span, self.reader.value), constant * pair[0].mass * pair[1].mass
                self.slanting_energies.append(-strength / distance)
                self._pull(SLANTING, [End(shape.row, shape.centre) for shape in pair], strength / distance**3, span)

    def _pull(self, role: int, ends: list[End], size: Expr, direction: Matrix) -> None:
        self.actions += [
            Action(role, end.body, sign * size, direction, end) for end, sign in zip(ends, (1, -1), strict=True)
        ]

    def _link(self, row: int) -> None:
        kinematics, reader, links = self.kinematics, self.reader, self.world.links
        entity = int(links.entity[row])
        spec = reader.spec(entity)
        ends = [
            kinematics.end(entity, given.at, points, row)
            for given, points in zip(spec.between, (links.first, links.second), strict=True)
        ]
        span, start = kinematics.point(ends[1]) - kinematics.point(ends[0]), ends[1].at - ends[0].at
        if spec.direction is None:
            now, natural = length(span, reader.value), length(start, reader.value)
            slanting = any(not power.exp.is_Integer for power in now.atoms(sympy.Pow))
            direction = span.applyfunc(lambda part: simplest(part) if slanting else sympy.cancel(part / now))
        else:
            direction, slanting = measured(links.direction[row]), False
            now, natural = simplest(span.dot(direction)), start.dot(direction)
        if getattr(spec, "length", None) is not None:
            natural = reader.scalar(entity, spec.length, links.rest_length[row])
        stretch, share = now - natural, 1 / now if slanting else 1
        rate = factored(simplest(kinematics.rate(span).dot(direction))) * share
        viscous = linear_force(reader.factor(entity, spec.damping, links.damping[row]), rate)
        if links.law[row] >= 0:
            known = {"stretch": stretch, "rate": rate}
            elastic = reader.formula(
                entity, spec.tension, self.world.laws[links.law[row]].tree, lambda name: known[name.lower()]
            )
            self._pull(SLANTING, ends, elastic * share, direction)
        else:
            stiffness = reader.factor(entity, getattr(spec, "stiffness", None), links.stiffness[row])
            elastic = linear_force(stiffness, stretch)
            (self.slanting_energies if slanting else self.energies).append(linear_energy(stiffness, stretch))
            self._pull(SLANTING if slanting else STORED, ends, elastic * share, direction)
        self._pull(SLANTING if slanting else RESISTING, ends, viscous * share, direction)
        self._links[self.world.names[entity]] = {"length": now, "stretch": stretch, "tension": elastic + viscous}

    def _torsion(self, row: int) -> None:
        kinematics, reader, table = self.kinematics, self.reader, self.world.joints
        entity, joint = int(table.entity[row]), kinematics.joints[row]
        stiffness, damping = (
            reader.factor(entity, getattr(reader.spec(entity), key), getattr(table, key)[row])
            for key in ("stiffness", "damping")
        )
        first, second = (kinematics.attitudes[end.body] for end in joint.ends)
        torques = [(RESISTING, damping, (second.spin - first.spin).applyfunc(simplest))]
        if stiffness != 0:
            if kinematics.planar:
                twist, axis = second.angle - first.angle, Z
                twist -= exact(round(reader.value(twist), 13))
            else:
                twist = next((each.symbols[0] for each in kinematics.coordinates if each.owner == joint.name), None)
                if twist is None:
                    raise NoEquationsError(f"This scene has no equations: the spring of {joint.name} has no one angle.")
                axis = kinematics.carried(joint.ends[0].body, joint.direction)
            self.energies.append(linear_energy(stiffness, twist))
            torques.append((STORED, linear_force(stiffness, twist), axis))
        for role, size, direction in torques:
            self.actions += [
                Action(role, end.body, sign * size, direction, None)
                for end, sign in zip(joint.ends, (1, -1), strict=True)
            ]

    def _drive(self, row: int) -> None:
        drives = self.world.drives
        entity, bound = (
            int(drives.entity[row]),
            [formula.tree for formula in self.world.drive_values[3 * row : 3 * row + 3]],
        )
        spec = self.reader.spec(entity)
        end = None if drives.is_torque[row] else self.kinematics.end(entity, spec.on.at, drives.on, row)
        if getattr(spec, "direction", None) is not None:
            parts = [(spec.value[0], bound[0].arguments[0], measured(drives.direction[row]))]  # type: ignore[union-attr]
        elif len(spec.value) == 1:
            parts = [(spec.value[0], bound[2], Z)]
        else:
            parts = list(zip(spec.value, bound, self.kinematics.axes, strict=False))
        for tree, numbers, direction in parts:
            size = self.reader.formula(entity, tree, numbers, self.quantity)
            self.actions.append(Action(DRIVING, int(drives.on.body[row]), size, direction, end))

    def _controller(self, name: str) -> None:
        known = {key: self._key(name, key) for key in self.world.controllers[name].keys}
        known |= {part: self.quantity(f"{name}.{part}") for part in _LETTERS}
        laws: dict[str, Expr] = {}

        def named(part: Name) -> Expr:
            return known[part.text]

        for law in ("error", "demand", "integral_rate"):
            laws[law] = converted(LAWS[law], named)
        self.controllers += [(known["error"], laws["error"]), (known["output"], laws["demand"])]
        self.controllers.append((self._signal(name, "integral", "dot"), laws["integral_rate"]))
        if known["kd"] != 0:
            self.controllers.append(
                (self._signal(name, "lagged", "dot"), (known["error"] - known["lagged"]) / known["filter"])
            )

    def _key(self, name: str, key: str) -> Expr:
        entity = self.world.ids[name]
        return self.reader.formula(
            entity, getattr(self.reader.spec(entity), key), self.world.controllers[name].keys[key].tree, self.quantity
        )

    def _signal(self, controller: str, part: str, accent: str = "") -> Expr:
        return Moving(f"{_LETTERS[part]}{accent}_{controller}", real=True)

    def quantity(self, name: str) -> Expr:
        """One that has no short formula, such as an energy, stays as its own name."""
        kinematics, world = self.kinematics, self.world
        owner, _, part = name.rpartition(".")
        part = part.lower()
        if name in world.probes:
            entity = world.ids[name]
            return self.reader.formula(
                entity, self.reader.spec(entity).value, world.probes[name].value.tree, self.quantity
            )
        if owner in world.controllers:
            return self._signal(owner, part) if part in _LETTERS else self._key(owner, part)
        known: dict[str, Any] = self._links.get(owner, {}) if owner else {"t": TIME}
        if (body := world.row(world.bodies, owner)) is not None:
            position, attitude = kinematics.positions[body], kinematics.attitudes[body]
            velocity = kinematics.rate(position) + STILL
            known = {"angle": attitude.angle, "spin": attitude.spin[2], "speed": sympy.sqrt(velocity.dot(velocity))}
            for prefix, vector in (("", position), ("v", velocity), ("w", attitude.spin)):
                known |= {prefix + axis: entry for axis, entry in zip("xyz", vector, strict=True)}
        return known.get(part, sympy.Symbol(name, real=True))
