"""Finds the fewest natural coordinates, by the form of each law that is held and not by what element it is of.

Coordinates that follow from the others are eliminated. What is left are the constraints.
"""

from itertools import groupby
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr, exact, expanded, fraction, monomial, roots_in, simplest
from sandbox.analysis.symbolic.folding import NUDGE
from sandbox.analysis.symbolic.guides import Guides
from sandbox.analysis.symbolic.kinematics import TIME, Coordinate
from sandbox.analysis.symbolic.paths import on_path
from sandbox.analysis.symbolic.rows import Form, Row
from sandbox.analysis.symbolic.straight import hanging_straight, rolling_straight
from sandbox.analysis.symbolic.translation import Translation
from sandbox.formula.graph import ordered
from sandbox.formula.laws import Limits, Term
from sandbox.language import tr

LONGEST_RATIO, LONGEST_CONSTRAINT = 12, 200  # operations


class Reduction:
    def __init__(self, translate: Translation, freezes: bool) -> None:
        """If it `freezes`, bodies that hang or roll straight are taken to go on so, where that saves a constraint."""
        self.translate, self.kinematics, self.reader = translate, translate.kinematics, translate.reader
        self._guides = Guides(self.kinematics)
        self.rows = [
            Row(term, copy, law, bodies, self._name(term, copy))
            for term, copy, law, bodies in self.kinematics.held_terms()
        ]
        self.left, self.frozen = list(self.rows), list[Coordinate]()
        self._thread()
        if freezes and not self.kinematics.planar:
            self._freeze(rolling_straight(self.kinematics))
        # A rope over pulleys has a long formula, which waits until the other coordinates are known.
        waiting = [row for row in self.left if _is_rope(row) and len(ordered([row.law.gap])) > LONGEST_CONSTRAINT / 2]
        self.left = [row for row in self.left if row not in waiting]
        self._reduce()
        self.left += waiting
        if freezes:
            self._freeze(hanging_straight(self.kinematics, list(filter(_is_rope, self.left))))
        self._reduce()
        self.left = self._independent()
        self.kinematics.coordinates.sort(key=lambda each: (each.body, each.is_angle))

    def _name(self, term: Term, copy: int) -> str:
        """A contact has that of the body that bears the other."""
        kinematics, contact = self.kinematics, self.kinematics.regime.contacts.get(term)
        if contact is None:
            return kinematics.regime.name(term, copy)
        places = {row: place for place, row in enumerate(kinematics.order)}
        return kinematics.shapes[min(contact.rows, key=lambda row: places.get(row, -1))].name

    def form(self, row: Row) -> Form:
        row.form = row.form or Form(self.translate, row)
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
        rules = (self._locks, self._guides.line, self._guides.sphere, self._explicit, self._proportional)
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
            self.left.remove(row)
            self._eliminate(formulas)
        return bool(formulas)

    def _eliminate(self, formulas: dict[Coordinate, Expr]) -> None:
        self.kinematics.eliminate(formulas)
        gone = {symbol for each in formulas for symbol in each.symbols}
        for row in self.left:
            row.form = None if row.form is None or row.form.symbols & gone else row.form

    def _locks(self, row: Row, form: Form) -> dict[Coordinate, Expr]:
        return self._proportional(row, form) if all(each.is_angle for each in form.slopes) else {}

    def _explicit(self, row: Row, form: Form) -> dict[Coordinate, Expr]:
        """As y is in y = x²."""
        is_short = form.measure is not None and sympy.count_ops(form.measure) <= LONGEST_CONSTRAINT / 4
        for each in self._guides.outermost(form.slopes) if is_short and not roots_in(form.measure) else ():
            slope = form.slopes[each]
            if not slope.has(sympy.Dummy, TIME):
                if all(map(form.is_constant, form.slopes.values())) and not form.offset:
                    return {}  # `_proportional` chooses better
                self.kinematics.square[each.body] = []
                return {each: simplest(-form.measure.xreplace({each.symbols[0]: sympy.S.Zero}) / slope)}
        return {}

    def _proportional(self, row: Row, form: Form) -> dict[Coordinate, Expr]:
        """Rates in fixed ratios, as in rolling, a gear or a motor. A body's own angle is the first to go."""
        pivot = min(
            self._guides.outermost(form.slopes),
            key=lambda c: (not c.is_angle, c.owner != self.kinematics.shapes[c.body].name),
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
        shifts = (self._ratio(ratio) * (each.symbols[0] - each.start) for each, ratio in ratios.items())
        return {pivot: expanded(pivot.start - sympy.Add(*shifts) - drift)}

    def _ratio(self, constant: Expr) -> Expr:
        """Where its formula is long, as tangents make it, the powers of the parameters in it are found by trial."""
        reader, formula = self.reader, self.kinematics.at_start(constant)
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
            form, contact = self.form(row), self.kinematics.regime.contacts.get(row.term)
            if contact and not contact.is_of_balls and form.measure is None and not self.kinematics.planar:
                raise OutOfReachError(tr("the rolling of {name} has no short formula", name=contact.names[1]))
            if sympy.count_ops(form.rate if form.measure is None else form.measure) > LONGEST_CONSTRAINT:
                raise OutOfReachError(tr("the law of {name} has no short formula", name=row.name))
            own = form.slopes
            numbers = [self.reader.value(own.get(c, 0)) * c.scale for c in self.kinematics.coordinates]
            if np.linalg.matrix_rank(np.array([*slopes, numbers]), 1e-7 * np.abs(numbers).max()) > len(slopes):
                kept.append(row)
                slopes.append(numbers)
        return kept


def _is_rope(row: Row) -> bool:
    return isinstance(row.law, Limits)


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
