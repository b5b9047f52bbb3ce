"""Finds the fewest natural coordinates, by the form of each law that is held and not by what element it is of.

A distance that is held brings in an angle, and a line that is held a travel along it. Coordinates that follow from
the others are then eliminated. What is left are the constraints.
"""

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import (
    Expr,
    exact,
    expanded,
    fraction,
    length,
    monomial,
    root,
    roots_in,
    simplest,
)
from sandbox.analysis.symbolic.folding import NUDGE
from sandbox.analysis.symbolic.kinematics import TIME, Coordinate
from sandbox.analysis.symbolic.paths import on_path
from sandbox.analysis.symbolic.shapes import Z
from sandbox.analysis.symbolic.straight import hanging_straight, rolling_straight
from sandbox.analysis.symbolic.translation import Translation
from sandbox.formula.laws import Term

FLAT = 1e-9  # of the steepest slope
LONGEST_RATIO, LONGEST_CONSTRAINT = 12, 200  # operations


@dataclass(eq=False)
class Row:
    """One copy of a law that is held."""

    term: Term
    copy: int
    law: Any
    bodies: list[int]
    name: str
    way: Any = None  # of its force on the outermost body, where its law has no formula
    form: "_Form | None" = field(default=None, repr=False)


class _Form:
    """A row in the present coordinates: Σ slope·rate + offset = 0."""

    def __init__(self, reduction: "Reduction", row: Row) -> None:
        self._reduction, kinematics = reduction, reduction.kinematics
        measure = getattr(row.law, "measure", None) or getattr(row.law, "gap", None)
        (formula,) = reduction.translate([measure or row.law.rate], int(row.term.entity[row.copy]), row.copy)
        self.measure: Any = formula if measure else None
        self.symbols, order = formula.free_symbols, int(not measure)
        slopes = {c: formula.diff(c.symbols[order]) for c in kinematics.coordinates if c.symbols[order] in self.symbols}
        self.rate = None if measure else formula
        self.offset = formula.diff(TIME) if measure else formula.xreplace({c.symbols[1]: 0 for c in slopes})
        sizes = {c: abs(self.samples(slope)).max() * c.scale for c, slope in slopes.items()}
        least = FLAT * max([*sizes.values(), 1e-2 * min(kinematics.world.size, 1)])
        self.slopes = {c: slope for c, slope in slopes.items() if not sizes[c] <= least}
        self.tried: set[Any] = set()

    def samples(self, expression: Expr) -> Any:
        reduction = self._reduction
        return np.array([reduction.reader.value(expression, reduction.kinematics.nearby(draw)) for draw in range(3)])

    def is_constant(self, expression: Expr) -> bool:
        values = self.samples(expression)
        return bool(np.ptp(values) <= FLAT * abs(values).max())


class Reduction:
    def __init__(self, translate: Translation, freezes: bool) -> None:
        """If it `freezes`, bodies that hang or roll straight are taken to go on so, where that saves a constraint."""
        self.translate, self.kinematics, self.reader = translate, translate.kinematics, translate.reader
        regime = self.kinematics.regime
        self.rows = [
            Row(term, copy, law, bodies, regime.name(term, copy))
            for term, copy, law, bodies in self.kinematics.held_terms()
        ]
        self.left, self.frozen = list(self.rows), list[Coordinate]()
        self._thread()
        if freezes and not self.kinematics.planar:
            self._freeze(rolling_straight(self.kinematics))
        self._reduce()
        if self.left and freezes:
            self._freeze(hanging_straight(self.kinematics, [self.form(row).slopes for row in self.left]))
            self._reduce()
        self.left = self._independent()
        self.kinematics.coordinates.sort(key=lambda each: (each.body, each.is_angle))

    def form(self, row: Row) -> _Form:
        row.form = row.form or _Form(self, row)
        return row.form

    def _thread(self) -> None:
        """A law that has no formula, but whose table has a `path`, keeps a body on that."""
        kinematics = self.kinematics
        numeric = [row for row in self.rows if not self.translate.can_write([row.law.rate])]
        for _, group in groupby(numeric, lambda row: (row.term, row.copy)):
            rows = list(group)
            if found := on_path(kinematics, int(rows[0].term.entity[rows[0].copy]), rows[0].bodies):
                formulas, ways = found
                self._eliminate(formulas)
                for row, way in zip(rows, ways, strict=False):
                    row.way = way
                    self.left.remove(row)

    def _reduce(self) -> None:
        rules = (self._locks, self._line, self._sphere, self._explicit, self._proportional)
        while any(self._try(rule, row) for rule in rules for row in list(self.left)):
            pass

    def _try(self, rule: Any, row: Row) -> bool:
        form = self.form(row)
        if not form.slopes:
            self.left.remove(row)
        if not form.slopes or rule in form.tried:
            return False
        form.tried.add(rule)
        if formulas := rule(row, form):
            self._eliminate(formulas)
        return bool(formulas)

    def _eliminate(self, formulas: dict[Coordinate, Expr]) -> None:
        self.kinematics.eliminate(formulas)
        gone = {symbol for each in formulas for symbol in each.symbols}
        for row in self.left:
            row.form = None if row.form is None or row.form.symbols & gone else row.form

    def _outermost(self, coordinates: Any) -> list[Coordinate]:
        order = self.kinematics.order
        return sorted(coordinates, key=lambda c: (-order.index(c.body), -self.kinematics.coordinates.index(c)))

    def _square(self, form: _Form) -> list[Coordinate]:
        """Those of the outermost body's square coordinates that the row reads."""
        own = [c for c in self._outermost(form.slopes) if c in self.kinematics.square[c.body]]
        return [c for c in own[::-1] if c.body == own[0].body]

    def _is_geared(self, form: _Form) -> bool:
        return (
            any(each.is_angle for each in form.slopes)
            and all(map(form.is_constant, form.slopes.values()))
            and not form.offset
        )

    def _locks(self, row: Row, form: _Form) -> dict[Coordinate, Expr]:
        return self._proportional(row, form) if all(each.is_angle for each in form.slopes) else {}

    def _line(self, row: Row, form: _Form) -> dict[Coordinate, Expr]:
        own = self._square(form)
        places = [each.symbols[0] for each in own]
        if form.measure is None or not own or any(form.slopes[each].has(*places) for each in own):
            return {}
        normal = sympy.Matrix([simplest(form.slopes[each]) for each in own])
        rest = form.measure.xreplace(dict.fromkeys(places, sympy.S.Zero))
        if not form.is_constant(normal.dot(normal)):
            return {}
        if len(own) == 1 and self._is_geared(form):
            return {}  # a wheel's angle should go, and the travel stay
        if len(own) != 2:
            pivot = int(np.abs(self.reader.numbers(normal)).argmax())
            if len(own) == 3:
                self.kinematics.square[own[0].body] = []
            others = normal.dot(places) - normal[pivot] * places[pivot]
            self.left.remove(row)
            return {own[pivot]: simplest(-(rest + others) / normal[pivot])}
        size = length(normal, self.reader.value)
        normal = (normal / size).applyfunc(simplest)
        along, travel = self._travel(row, form, own, normal)
        self.left.remove(row)
        formulas = (-rest / size * normal + along * travel).applyfunc(simplest)
        return dict(zip(own, formulas, strict=True))

    def _travel(self, row: Row, form: _Form, own: list[Coordinate], normal: Any) -> tuple[Any, Expr]:
        """The direction of a line, and the distance along it. A slope's runs downhill from the start."""
        kinematics, reader, body = self.kinematics, self.reader, own[0].body
        along, places = sympy.Matrix([-normal[1], normal[0]]), [each.symbols[0] for each in own]
        frame, start = kinematics.positions[body].jacobian(places), sympy.Matrix([each.start for each in own])
        origin = kinematics.positions[body].xreplace(dict.fromkeys(places, sympy.S.Zero))
        parent = min(
            (each for each in row.bodies if each != body), default=0, key=lambda b: b not in kinematics.positions
        )
        name, moving = kinematics.shapes[body].name, normal.free_symbols & {TIME, *normal.atoms(sympy.Dummy)}
        if moving:
            hub = kinematics.position(parent).applyfunc(lambda e: expanded(e).as_independent(*moving, as_Add=True)[0])
            base, meaning = frame.T * (hub - origin), f"{name}'s distance along {row.name}, from where that turns"
        else:
            shift = kinematics.position(parent) - kinematics.shapes[parent].centre
            base, meaning = start + frame.T * shift, f"{name}'s travel along {row.name}"
        begun = simplest(self._at_start((start - base).dot(along)))
        lead = reader.value(begun) if moving else reader.numbers(frame * along) @ [1e-6, -1, 1e-9]
        along, begun = (-along, -begun) if lead < 0 else (along, begun)
        travel = kinematics.new("s", name, body, meaning, begun)
        kinematics.square[body].insert(0, travel)
        if kinematics.planar:
            axis = frame * along
            across = Z.cross(axis) * (1 if reader.value(axis[0]) >= 0 else -1)
            kinematics.natural_axes[body] = [(f"along {row.name}", axis), (f"across {row.name}", across)]
        elif not moving:
            axis, across = frame * along, frame * normal
            ways = (
                (f"along {row.name}", axis),
                (f"across {row.name}", across),
                ("sideways", axis.cross(across).applyfunc(simplest)),
            )
            kinematics.natural_axes[body] = list(ways)
        return along, travel.symbols[0] + base.dot(along)

    def _at_start(self, expression: Expr) -> Expr:
        return expression.xreplace({each.symbols[0]: each.start for each in self.kinematics.coordinates} | {TIME: 0})

    def _sphere(self, row: Row, form: _Form) -> dict[Coordinate, Expr]:
        own = self._square(form)
        places = [each.symbols[0] for each in own]
        if form.measure is None or len(own) < 2:
            return {}
        squares = [each for each in roots_in(form.measure) if each.has(*places)] or [form.measure]
        stand_in = sympy.Dummy(positive=True)
        outer = form.measure.xreplace({squares[0]: stand_in})
        curvature = sympy.hessian(squares[0], places).applyfunc(simplest)
        if outer.has(*places) or curvature != curvature[0] * sympy.eye(len(own)) or curvature.has(sympy.Dummy, TIME):
            return {}
        zero = dict.fromkeys(places, sympy.S.Zero)
        centre = sympy.Matrix([simplest(-squares[0].diff(place).xreplace(zero) / curvature[0]) for place in places])
        least = simplest(squares[0].xreplace(dict(zip(places, centre, strict=True))))
        roots = sympy.solve(outer, stand_in) if squares[0] != form.measure else [sympy.S.Zero]
        if len(roots) != 1:
            return {}
        radius = root(
            fraction(2 * (roots[0] - least) / curvature[0])
            if least or not roots[0].is_Pow
            else roots[0] * 2 / curvature[0],
            self.reader.value,
        )
        arm = self._arm(own, centre)
        along = self._direction(row, own, (arm / length(arm, self.reader.value)).applyfunc(simplest))
        self.left.remove(row)
        return dict(zip(own, centre + radius * along, strict=True))

    def _arm(self, own: list[Coordinate], centre: Any) -> Any:
        """From the centre, at the start. That is quicker found from a body that moves with the centre."""
        kinematics, start = self.kinematics, sympy.Matrix([each.start for each in own])
        for row, position in kinematics.positions.items() if len(own) == len(kinematics.axes) else ():
            if not (offset := centre - position[: len(own), :]).has(sympy.Dummy):
                centre = offset + kinematics.shapes[row].centre[: len(own), :]
                break
        return (start - self._at_start(centre)).applyfunc(simplest)

    def _direction(self, row: Row, own: list[Coordinate], start: Any) -> Any:
        kinematics, body = self.kinematics, own[0].body
        frame = kinematics.positions[body].jacobian([each.symbols[0] for each in own])
        is_contact = row.term in kinematics.regime.contacts
        what = f"{kinematics.shapes[body].name} on {row.name}" if is_contact else row.name
        height = self.reader.value((kinematics.upright.T * frame * start)[1])
        up = height > 0 if is_contact else kinematics.stands_up(frame * start)
        if len(own) == 3:
            return kinematics.pointing(row.name, body, start, what, up)[0][:, 0]
        rises = np.abs(self.reader.numbers((kinematics.upright.T * frame)[1, :]))
        order = slice(None, None, -1 if rises[0] > rises[1] else 1)
        along = sympy.Matrix(kinematics.tilt(row.name, body, what, start[order], up)[1][order])
        for each in (each for each in row.bodies if kinematics.planar and (each == body or len(row.bodies) > 2)):
            axis = frame * along
            kinematics.natural_axes[each] = [(f"across {row.name}", Z.cross(axis)), (f"along {row.name}", axis)]
        return along

    def _explicit(self, row: Row, form: _Form) -> dict[Coordinate, Expr]:
        """As y is in y = x²."""
        is_short = form.measure is not None and sympy.count_ops(form.measure) <= LONGEST_CONSTRAINT / 4
        for each in self._outermost(form.slopes) if is_short and not roots_in(form.measure) else ():
            slope = form.slopes[each]
            if not slope.has(sympy.Dummy, TIME):
                if all(map(form.is_constant, form.slopes.values())) and not form.offset:
                    return {}  # `_proportional` chooses better
                self.kinematics.square[each.body] = []
                self.left.remove(row)
                return {each: simplest(-form.measure.xreplace({each.symbols[0]: sympy.S.Zero}) / slope)}
        return {}

    def _proportional(self, row: Row, form: _Form) -> dict[Coordinate, Expr]:
        """Rates in fixed ratios, as in rolling, a gear or a motor. A body's own angle is the first to go."""
        pivot = min(
            self._outermost(form.slopes), key=lambda c: (not c.is_angle, c.owner != self.kinematics.shapes[c.body].name)
        )
        ratios = {each: slope / form.slopes[pivot] for each, slope in form.slopes.items() if each is not pivot}
        if not all(map(form.is_constant, ratios.values())):
            return {}
        drift = sympy.S.Zero
        if np.abs(form.samples(form.offset)).max() > 0:
            speed = simplest(form.offset) / simplest(form.slopes[pivot])
            speed = self._ratio(speed) if form.is_constant(speed) else speed
            if speed.has(sympy.Dummy) or (drift := _integral(speed)) is None:
                return {}
        if not pivot.is_angle:
            self.kinematics.square[pivot.body] = []
        self.left.remove(row)
        shifts = (self._ratio(ratio) * (each.symbols[0] - each.start) for each, ratio in ratios.items())
        return {pivot: expanded(pivot.start - sympy.Add(*shifts) - drift)}

    def _ratio(self, constant: Expr) -> Expr:
        """Where its formula is long, as tangents make it, the powers of the parameters in it are found by trial."""
        reader, formula = self.reader, self._at_start(constant)
        value = reader.value(constant, self.kinematics.nearby(0))
        is_modest = sympy.count_ops(formula) < 40 * LONGEST_RATIO and reader.is_worth(formula, value)
        if is_modest and sympy.count_ops(short := fraction(formula)) <= LONGEST_RATIO:
            return short
        nudged = {s: reader.values | {s: reader.values[s] * (1 + NUDGE)} for s in formula.free_symbols}
        powers = {symbol: (reader.value(formula, values) / value - 1) / NUDGE for symbol, values in nudged.items()}
        return monomial(value, powers, reader.value) or exact(value)

    def _freeze(self, coordinates: list[Coordinate]) -> None:
        self.frozen += coordinates
        self._eliminate({each: each.start for each in coordinates})

    def _independent(self) -> list[Row]:
        kept, slopes = list[Row](), list[Any]()
        for row in self.left:
            form = self.form(row)
            if sympy.count_ops(form.rate if form.measure is None else form.measure) > LONGEST_CONSTRAINT:
                raise OutOfReachError(f"the law of {row.name} has no short formula")
            own = form.slopes
            numbers = [self.reader.value(own.get(c, 0)) * c.scale for c in self.kinematics.coordinates]
            if np.linalg.matrix_rank(np.array([*slopes, numbers]), 1e-7 * np.abs(numbers).max()) > len(slopes):
                kept.append(row)
                slopes.append(numbers)
        return kept


def _integral(speed: Expr) -> Expr | None:
    """From time 0. Only sums of simple terms are tried, as SymPy can search for minutes."""
    total = sympy.S.Zero
    for term in sympy.Add.make_args(expanded(speed)):
        factor, varying = term.as_independent(TIME, as_Add=False)
        is_wave = isinstance(varying, sympy.sin | sympy.cos | sympy.exp) and not varying.args[0].diff(TIME).has(TIME)
        if not (is_wave or varying.is_polynomial(TIME)):
            return None
        whole = sympy.integrate(varying, TIME, conds="none")
        total += factor * (whole - whole.subs(TIME, 0))
    return total
