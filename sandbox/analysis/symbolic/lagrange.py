"""Lagrange's equations: d/dt ∂L/∂q̇ − ∂L/∂q = Q, where Q has the forces of the constraints that are left."""

from collections import defaultdict
from collections.abc import Iterator

import sympy

from sandbox.analysis.symbolic.algebra import Expr, expanded, factored, grouped, roots_in, simplest, tidy
from sandbox.analysis.symbolic.kinematics import TIME, Kinematics
from sandbox.analysis.symbolic.reduction import Reduction
from sandbox.analysis.symbolic.rows import Row
from sandbox.analysis.symbolic.sheet import Equation
from sandbox.formula.laws import Account, Reacts, Restores, Stores
from sandbox.world.fields import GRAVITY


class Lagrange:
    def __init__(self, reduction: Reduction) -> None:
        self._reduction, self._translate, self._kinematics = reduction, reduction.translate, reduction.kinematics
        kinematics = self._kinematics
        places, rates, accelerations = ([each.symbols[order] for each in kinematics.coordinates] for order in range(3))
        self._places, self._rates = places, rates
        self._height, self._plain, self._slanting = sympy.S.Zero, list[Expr](), list[Expr]()
        self._resisting, self._others, self._driving = ([list[Expr]() for _ in places] for _ in range(3))
        self._gather()

        kinetic = [
            term for term in grouped(_kinetic_energy(kinematics), [*rates, *places, TIME]) if term.has(*places, *rates)
        ]
        potential = [term for term in (*grouped(self._height, places), *self._plain) if term.has(*places)]
        self.definition = Equation(
            [sympy.Symbol("Lcal")], [*kinetic, *(-term for term in (*potential, *self._slanting))]
        )
        whole, self.motion = sympy.Add(*kinetic) - sympy.Add(*potential), list[Equation]()
        for index, (place, rate) in enumerate(zip(places, rates, strict=True)):
            order = [each[index] for each in (accelerations, rates, places)] + accelerations + rates + places + [TIME]
            inner = kinematics.rate(whole.diff(rate)) - whole.diff(place) - sympy.Add(*self._resisting[index])
            left = grouped(simplest(inner) if inner.has(TIME) else inner, list(dict.fromkeys(order)))
            left += [*(tidy(energy.diff(place)) for energy in self._slanting), *(-e for e in self._others[index])]
            self.motion.append(Equation(left, self._driving[index]))
        self.constraints = [self._constraint(row) for row in reduction.left]

    def _gather(self) -> None:
        """Terms that are polynomials are gathered with their like; the rest are written force by force."""
        for term in self._kinematics.regime.terms:
            for copy, entity in enumerate(term.entity.tolist()):
                for law in (law for law in term.laws if not isinstance(law, Reacts)):
                    if isinstance(law, Stores):
                        self._store(self._translate([law.energy], entity, copy)[0], entity)
                    elif (force := self._translate([law.force], entity, copy)[0]) != 0:
                        pushes = self._along(force, law, entity, copy)
                        is_plain = not (term.key or roots_in(sympy.Add(*pushes)) or isinstance(law, Restores))
                        side = self._resisting if is_plain else self._others
                        for terms, push in zip(
                            self._driving if law.account == Account.INPUT else side, pushes, strict=True
                        ):
                            terms.append(push)
        for row in self._reduction.left:
            force = self._translate.reactions[row.law, row.copy]
            for terms, push in zip(
                self._driving, self._along(force, row.law, int(row.term.entity[row.copy]), row.copy), strict=True
            ):
                terms.append(push)

    def _store(self, energy: Expr, entity: int) -> None:
        if not energy.has(*self._places):
            return
        if roots_in(energy) or not energy.xreplace(
            dict.fromkeys(energy.atoms(sympy.sin, sympy.cos), TIME)
        ).is_polynomial(*self._places):
            self._slanting.append(energy)
        elif entity == GRAVITY:
            self._height += energy
        else:
            self._plain.append(energy)

    def _along(self, force: Expr, law: object, entity: int, copy: int) -> list[Expr]:
        (rate,) = self._translate([law.rate], entity, copy)  # type: ignore[attr-defined]
        return [force * tidy(rate.diff(each)) for each in self._rates]

    def _constraint(self, row: Row) -> Equation:
        form = self._reduction.form(row)
        if form.measure is None:
            return Equation(grouped(simplest(form.rate), [*self._rates, TIME]), [], row.name)
        gap = form.measure
        if len(squares := roots_in(gap)) == 1:  # a distance reads better squared
            rest, distance = expanded(gap).as_independent(sympy.sqrt(squares[0]), as_Add=True)
            if not rest.has(sympy.Dummy) and rest and not (share := distance / sympy.sqrt(squares[0])).has(sympy.Dummy):
                gap = (rest**2 - share**2 * squares[0]) / (2 * rest)
        return Equation(grouped(simplest(gap), [*self._places, TIME]), [], row.name)


def _kinetic_energy(kinematics: Kinematics) -> Expr:
    """Each entry of the mass matrix is simplified alone, which keeps this quick. Time counts as a coordinate."""
    entries = defaultdict[Expr, Expr](int)
    for shape in (kinematics.shapes[row] for row in kinematics.positions):
        moved, orientation = (
            list(_partial_velocities(kinematics, shape.row)),
            kinematics.attitudes[shape.row].orientation,
        )
        first, second, third = shape.inertia
        axes = [] if kinematics.planar else [(first - third, orientation[:, 0]), (second - third, orientation[:, 1])]
        shares = [(moment, [simplest(spin.dot(axis)) for _, spin, _ in moved]) for moment, axis in axes if moment != 0]
        for index, (slide, spin, rate) in enumerate(moved):
            for other, (other_slide, other_spin, other_rate) in enumerate(moved[index:], index):
                turning = third * simplest(spin.dot(other_spin)) + sum(m * own[index] * own[other] for m, own in shares)
                entry = shape.mass * simplest(slide.dot(other_slide)) + turning
                entries[rate * other_rate / (2 if index == other else 1)] += entry
    return sympy.Add(*(simplest(entry) * rates for rates, entry in entries.items()))


def _partial_velocities(kinematics: Kinematics, body: int) -> Iterator[tuple[Expr, Expr, Expr]]:
    position, spin = kinematics.positions[body], kinematics.attitudes[body].spin
    for place, rate, _ in (each.symbols for each in kinematics.coordinates):
        if position.has(place) or spin.has(rate):
            yield position.diff(place), spin.diff(rate), rate
    driven = spin.xreplace({each.symbols[1]: 0 for each in kinematics.coordinates})
    if position.has(TIME) or any(driven):
        yield position.diff(TIME), driven, sympy.S.One


def solved(equation: Equation, acceleration: Expr) -> Equation:
    inertia = factored(simplest(equation.residual.diff(acceleration)))
    if inertia == 0:
        return equation
    rest = [*equation.right, *(-term for term in equation.left if not term.has(acceleration))]
    return Equation([acceleration], [term / inertia for term in rest])
