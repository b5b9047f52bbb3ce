"""Newton's and Euler's laws for each body, as read off its free-body diagram: a term for each arrow."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, grouped, length, simplest, tidy
from sandbox.analysis.symbolic.kinematics import STILL, TIME
from sandbox.analysis.symbolic.reduction import Reduction
from sandbox.analysis.symbolic.rows import Row
from sandbox.analysis.symbolic.shapes import Shape, Z
from sandbox.analysis.symbolic.sheet import Equation, Moving
from sandbox.formula.derivatives import loads
from sandbox.formula.graph import ONE, leaves
from sandbox.formula.laws import Limits, Reacts, Term
from sandbox.language import tr
from sandbox.world.components import Pairing


@dataclass(frozen=True)
class Arrow:
    body: int
    size: Expr
    force: Matrix  # for a size of 1
    torque: Matrix  # about the centre of mass


class Balances:
    """The force of each law that is held is an unknown, which this names and adds to the legend."""

    def __init__(self, reduction: Reduction) -> None:
        self.translate, self.kinematics, self.reader = reduction.translate, reduction.kinematics, reduction.reader
        self.legend: dict[Expr, str] = {}
        self.unknowns: dict[Row, Expr] = {}
        self.spins: list[Equation] = []
        self.spin_formulas: dict[Expr, Expr] = {}  # of each ω and its rate
        self._arrows, self._rods = list[Arrow](), list[Equation]()
        self._names = Counter[str]()
        for _, rows in groupby(sorted(reduction.rows, key=self._owner), self._owner):
            self._name(list(rows))
        # Sliding friction reads a reaction, which is kept apart from that reaction's own arrow.
        twins = {symbol: sympy.Dummy(real=True) for symbol in self.legend}
        for term in self.kinematics.regime.terms:
            for law in (law for law in term.laws if not isinstance(law, Reacts)):
                for copy, entity in enumerate(term.entity.tolist()):
                    (size,) = self.translate([law.force], entity, copy)
                    self._arrows += self._of_law(term, law, copy, size.xreplace(twins)) if size != 0 else []
        shapes = (self.kinematics.shapes[row] for row in self.kinematics.regime.moving)
        found = [*(equation for shape in shapes for equation in self._of_body(shape)), *self._rods]
        self.residuals = [equation.residual.xreplace(self.spin_formulas) for equation in found]
        self.twins = {twin: symbol for symbol, twin in twins.items() if sympy.Tuple(*self.residuals).has(twin)}
        self.equations = [e.mapped(lambda term: term.xreplace(self.twins)) for e in found if e.left or e.right]

    def _owner(self, row: Row) -> tuple[int, int]:
        return self.kinematics.regime.terms.index(row.term), row.copy

    def _of_law(self, term: Term, law: object, copy: int, size: Expr) -> list[Arrow]:
        found: dict[int, Matrix] = {}
        for role, load in loads([(law.rate, ONE)]).items():  # type: ignore[attr-defined]
            body = int(np.broadcast_to(role.rows, len(term))[copy])
            if not role.is_controller and body in self.kinematics.positions:
                parts = self.translate([*load.force, *load.torque], int(term.entity[copy]), copy)
                found[body] = found.get(body, sympy.zeros(6, 1)) + sympy.Matrix(parts)
        return [Arrow(body, size, parts[:3, :], parts[3:, :]) for body, parts in found.items()]

    def _across(self, row: Row) -> list[Arrow]:
        """A force at the centre of the outermost body, and against the other."""
        kinematics, rows = self.kinematics, [body for body in set(row.bodies) if body in self.kinematics.positions]
        bead = next(each.body for each in kinematics.coordinates if each.owner == row.name and each.body in rows)
        arms = {body: kinematics.positions[bead] - kinematics.positions[body] for body in rows}
        ways = {body: row.way * (1 if body == bead else -1) for body in rows}
        return [Arrow(body, sympy.S.One, way, arms[body].cross(way)) for body, way in ways.items()]

    def _unknown(self, name: str, meaning: str) -> Expr:
        self._names[name] += 1
        head, bar, tail = name.partition("_")
        taken = self._names[name] + (name in self.reader.parameters)
        symbol = Moving(f"{head}{taken}{bar}{tail}" if taken > 1 else name, real=True)
        self.legend[symbol] = meaning
        return symbol

    def _name(self, rows: list[Row]) -> None:
        """Of one joint or contact. Each unknown is scaled to be a force or a torque on the outermost body."""
        kinematics, world = self.kinematics, self.kinematics.world
        joint = world.row(world.joints, rows[0].name)
        is_long = joint is not None and world.joints.kind[joint] == Pairing.STRUT and world.joints.end_count[joint] > 2
        for row in rows:
            arrows = self._of_law(row.term, row.law, row.copy, sympy.S.One) if row.way is None else self._across(row)
            if not arrows:
                continue
            outer = max(
                arrows,
                key=lambda a: (self._size(a.force) > 0, self._size(a.torque) > 0, kinematics.order.index(a.body)),
            )
            is_force = self._size(outer.force) > 0
            way = (outer.force if is_force else outer.torque).applyfunc(tidy)
            lead = min((abs(part.as_coeff_Mul()[0]) for part in way if part != 0), default=1)
            scale = lead * length(way / lead, self.reader.value) if self._size(way) else sympy.S.One
            name, meaning, sign = self._label(row, rows, outer, way / scale, is_force)
            self.unknowns[row] = symbol = self._unknown(name, meaning)
            self.translate.reactions[row.law, row.copy] = sign * symbol / scale
            if row.term in kinematics.regime.rubbing:  # its friction reads the size of this force
                load = kinematics.regime.reactions_soon(row.term, row.law)[row.copy]
                self.translate.loads[symbol] = sympy.Float(load * sign * self.reader.value(scale))
            if not is_long:
                self._arrows += [Arrow(a.body, symbol, a.force * sign / scale, a.torque * sign / scale) for a in arrows]
        if joint is not None and is_long:
            self._long_rod(joint, rows[0].name)

    def _size(self, vector: Matrix) -> float:
        return float(np.abs(self.reader.numbers(vector)).max().round(11))

    def _label(self, row: Row, rows: list[Row], outer: Arrow, way: Matrix, is_force: bool) -> tuple[str, str, int]:
        kinematics, body, name = self.kinematics, self.kinematics.shapes[outer.body].name, row.name
        numbers = self.reader.numbers(way)
        sign = int(np.sign(numbers[np.abs(numbers).argmax()])) or 1
        if contact := kinematics.regime.contacts.get(row.term):
            other = next(each for each in contact.names if each != body)
            pairs = [each.names for each in kinematics.regime.contacts.values()]
            shared = sum(other in pair for pair in pairs) > 1
            tag = (
                ""
                if len(pairs) == 1
                else f"_{body}_{other}"
                if shared and sum(body in p for p in pairs) > 1
                else f"_{body if shared else other}"
            )
            if row.law is contact.pressing:
                return f"N{tag}", tr("the normal force of {other} on {body}", other=other, body=body), 1
            if not is_force:
                return (
                    f"tau{tag}",
                    tr("the moment of {other} on {body}, about the middle of their contact", other=other, body=body),
                    sign,
                )
            natural = kinematics.natural_axes.get(outer.body)
            along = natural and self.reader.value(natural[0][1].dot(way))
            return (
                f"f{tag}",
                tr("the friction of {other} on {body}", other=other, body=body),
                int(np.sign(along)) if along else sign,
            )
        if not is_force:
            return (
                f"M_{name}",
                tr("{name}'s torque on {body}", name=name, body=body),
                1 if isinstance(row.law, Limits) else sign,
            )
        if "tension" in (element := kinematics.world.element(kinematics.world.ids[name])[0]).quantities:
            parts = [
                each
                for each in element.quantities
                if each.startswith("tension") and isinstance(row.law, Limits) and len(rows) > 1
            ]
            part = max((each for each in parts if row.law.force in leaves([getattr(element, each)])), default="tension")
            meaning = tr("the tension of {name}", name=name) if part == "tension" else f"{name}.{part}"
            return f"T{part.removeprefix('tension')}_{name}", meaning, 1 if isinstance(row.law, Limits) else -1
        if isinstance(row.law, Limits):
            return f"N_{name}", tr("{name}'s force on {body}", name=name, body=body), 1
        joint = kinematics.world.row(kinematics.world.joints, name)
        kind = None if joint is None else kinematics.world.joints.kind[joint]
        if kind in (Pairing.PIVOT, Pairing.RIGID):
            axis = "xyz"[np.abs(numbers).argmax()]
            return (
                f"R_{axis}_{name}",
                tr("{name}'s force on {body}, along {axis}", name=name, body=body, axis=axis),
                sign,
            )
        if getattr(row.law, "measure", None) is None:
            return f"F_{name}", tr("{name}'s force on {body}, along it", name=name, body=body), sign
        return (
            f"N_{name}",
            tr("{name}'s force on {body}, square to it", name=name, body=body),
            int(np.sign(numbers[1].round(6))) or sign,
        )

    def _long_rod(self, joint: int, name: str) -> None:
        """It has no mass, so what it does to its bodies has no sum, and no moment about any of them."""
        kinematics, world = self.kinematics, self.kinematics.world
        points = world.joint_points[world.joint_start[joint] : world.joint_start[joint + 1]]
        shapes, written = [kinematics.shapes[body] for body in points.body], self.reader.vectors(world.ids[name])
        starts = [
            self.reader.vector_among([s.centre, *written], at, world.size)
            for s, at in zip(shapes, points.at, strict=True)
        ]
        arms = [kinematics.carried(shape.row, at - shape.centre) for shape, at in zip(shapes, starts, strict=True)]
        places = [kinematics.position(shape.row) + arm for shape, arm in zip(shapes, arms, strict=True)]
        support = min(range(len(shapes)), key=lambda end: not shapes[end].fixed)
        farthest = int(np.linalg.norm(points.at - points.at[support], axis=1).argmax())
        along = (
            (places[farthest] - places[support]) / length(starts[farthest] - starts[support], self.reader.value)
        ).applyfunc(tidy)
        parts = [("T", -along, tr("pull along it")), ("f", Z.cross(along), tr("push across it, anticlockwise"))]
        if not kinematics.planar:
            parts = [
                (f"R_{letter}", axis, tr("force along {letter}", letter=letter))
                for letter, axis in zip("xyz", kinematics.axes, strict=True)
            ]
        own = []
        for shape, arm, place in zip(shapes, arms, places, strict=True):
            for letter, way, label in parts:
                size = self._unknown(f"{letter}_{shape.name}", f"{name}'s {label}, on {shape.name}")
                self._arrows.append(Arrow(shape.row, size, way, arm.cross(way)))
                own.append(Arrow(shape.row, size, way, (place - places[support]).cross(way)))
        for axis in (Z,) if kinematics.planar else kinematics.axes:
            terms = [arrow.size * tidy(arrow.torque.dot(axis)) for arrow in own]
            self._rods.append(
                Equation(terms, [], tr("{name}, moments about {other}", name=name, other=shapes[support].name))
            )
        for _, way, label in () if shapes[support].fixed else parts:
            self._rods.append(Equation([a.size * tidy(a.force.dot(way)) for a in own], [], f"{name}, {label}"))

    def _of_body(self, shape: Shape) -> Iterator[Equation]:
        kinematics, row = self.kinematics, shape.row
        variables = [*(each.symbols[order] for order in (2, 1, 0) for each in kinematics.coordinates), TIME]
        own = [arrow for arrow in self._arrows if arrow.body == row]
        acceleration = kinematics.rate(kinematics.rate(kinematics.positions[row]))
        square = [(tr("along {name}", name=name), axis) for name, axis in zip("xyz", kinematics.axes, strict=False)]
        for label, axis in kinematics.natural_axes.get(row, square):
            terms = [_times(arrow.size, arrow.force.dot(axis)) for arrow in own]
            yield Equation(
                grouped(shape.mass * simplest(acceleration.dot(axis)), variables), terms, f"{shape.name}, {label}"
            )
        attitude = kinematics.attitudes[row]
        if kinematics.planar:
            terms = [_times(arrow.size, arrow.torque[2]) for arrow in own]
            yield Equation(
                grouped(shape.inertia[2] * kinematics.rate(attitude.spin[2]), variables),
                terms,
                tr("{name}, moments about its centre", name=shape.name),
            )
            return
        orientation = attitude.orientation
        spins = [simplest(part) for part in (orientation.T * attitude.spin + STILL)]
        rates = [simplest(kinematics.rate(part)) for part in spins]
        if attitude.is_loose and len(attitude.spin.atoms(sympy.Dummy)) > 2:
            spins, rates = self._named_spins(shape, spins, rates)
        for k, letter in enumerate("xyz"):
            moments = shape.inertia
            left = [moments[k] * rates[k], tidy(moments[k - 1] - moments[k - 2]) * spins[k - 2] * spins[k - 1]]
            terms = [_times(arrow.size, arrow.torque.dot(orientation[:, k])) for arrow in own]
            yield Equation(left, terms, tr("{name}, moments about its own {letter}", name=shape.name, letter=letter))

    def _named_spins(self, shape: Shape, spins: list[Expr], rates: list[Expr]) -> list[list[Expr]]:
        several = sum(attitude.is_loose for attitude in self.kinematics.attitudes.values()) > 1
        tags = [f"_{axis}" + f"_{shape.name}" * several for axis in "xyz"]
        names = [[Moving(f"omega{accent}{tag}", real=True) for tag in tags] for accent in ("", "dot")]
        self.spin_formulas |= dict(zip([*names[0], *names[1]], [*spins, *rates], strict=True))
        for symbol, formula, axis in zip(names[0], spins, "xyz", strict=True):
            self.spins.append(
                Equation(
                    [symbol],
                    list(sympy.Add.make_args(formula)),
                    tr("{name}, about its own {axis}", name=shape.name, axis=axis),
                )
            )
        return names


def _times(size: Expr, share: Expr) -> Expr:
    share = tidy(share)
    return sympy.Mul(*sympy.Mul.make_args(size), *sympy.Mul.make_args(share))
