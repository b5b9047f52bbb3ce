"""Solves the balances for normal forces, friction and tensions, and states the conditions that these must meet."""

import numpy as np
import sympy

from sandbox.analysis.mechanism.contacts import Bound
from sandbox.analysis.symbolic.algebra import Expr, expanded, factored, fraction, grouped, simplest, tidy
from sandbox.analysis.symbolic.balances import Balances
from sandbox.analysis.symbolic.kinematics import TIME
from sandbox.analysis.symbolic.lagrange import Lagrange, solved
from sandbox.analysis.symbolic.reduction import Reduction
from sandbox.analysis.symbolic.sheet import Equation

MOST_SOLVED_TOGETHER = 3  # coordinates
LONGEST = 400  # operations: a longer formula tells less than the balances do


class Reactions:
    """`motion` has the reactions that it reads put in, as sliding friction reads the normal force."""

    def __init__(self, reduction: Reduction, balances: Balances, lagrange: Lagrange) -> None:
        self._translate, self._reader, kinematics = reduction.translate, reduction.reader, reduction.kinematics
        coordinates, regime = kinematics.coordinates, kinematics.regime
        self._variables = [*(each.symbols[order] for order in (2, 1, 0) for each in coordinates), TIME]
        accelerations = self._variables[: len(coordinates)]
        bounds = [
            (
                self._translate([bound.limit, *bound.forces], int(term.entity[copy]), copy),
                bound,
                regime.name(term, copy),
            )
            for term, copies, bound in regime.bounds
            for copy in np.flatnonzero(copies).tolist()
        ]
        multipliers = {balances.unknowns[row] for row in reduction.left}
        unknowns = [each for each in balances.legend if each not in multipliers]
        read = sympy.Tuple(*(part for parts, *_ in bounds for part in parts), *(e.residual for e in lagrange.motion))
        wanted = [each for each in unknowns if read.has(each)]
        found = self._eliminated(list(balances.residuals), unknowns, wanted) if wanted else {}
        if balances.twins:
            loops = [twin - found.get(symbol, symbol) for twin, symbol in balances.twins.items()]
            closed = self._eliminated(loops, list(balances.twins), list(balances.twins))
            found = {symbol: formula.xreplace(balances.twins | closed) for symbol, formula in found.items()}

        self.motion = [self._with(found, equation) for equation in lagrange.motion]
        is_free = not lagrange.constraints and not any(e.residual.has(*wanted) for e in self.motion if wanted)
        if len(self.motion) == 1 and is_free:
            self.motion = [solved(self.motion[0], accelerations[0])]
        if found and is_free and (known := self._accelerations(accelerations)):
            found = {symbol: formula.xreplace(known) for symbol, formula in found.items()}
        terms = {symbol: self._terms(formula) for symbol, formula in found.items()}
        self.equations = [
            Equation([symbol], own) for symbol, own in sorted(terms.items(), key=lambda pair: pair[0].name)
        ]
        self.conditions = [self._condition(parts, bound, name, terms) for parts, bound, name in bounds]

    def _with(self, found: dict[Expr, Expr], equation: Equation) -> Equation:
        if not equation.residual.free_symbols & found.keys():
            return equation
        left = simplest(sympy.Add(*equation.left).xreplace(found))
        return Equation(grouped(left, self._variables), [term.xreplace(found) for term in equation.right])

    def _eliminated(self, residuals: list[Expr], unknowns: list[Expr], wanted: list[Expr]) -> dict[Expr, Expr]:
        """Those that the balances fix. The equation with the fewest unknowns goes first, and a constant pivot."""
        found: dict[Expr, Expr] = {}
        while not all(each in found and not found[each].has(*unknowns) for each in wanted):
            choices = [
                ((len(present), slope.has(sympy.Dummy), each not in wanted, -size), index, each, slope)
                for index, residual in enumerate(residuals)
                for present in [[each for each in unknowns if residual.has(each)]]
                for each in present
                if (size := abs(self._reader.value(slope := residual.diff(each))))
                > 1e-9 * min(self._reader.world.size, 1)
            ]
            if not choices:
                break
            _, index, unknown, slope = min(choices, key=lambda choice: choice[0])
            formula = -residuals.pop(index).xreplace({unknown: sympy.S.Zero}) / factored(simplest(slope))
            if sympy.count_ops(formula) > LONGEST:
                break
            residuals = [
                simplest(each.xreplace({unknown: formula})) if each.has(unknown) else each for each in residuals
            ]
            found = {symbol: each.xreplace({unknown: formula}) for symbol, each in found.items()} | {unknown: formula}
        return {each: found[each] for each in wanted if each in found and not found[each].has(*unknowns)}

    def _accelerations(self, accelerations: list[Expr]) -> dict[Expr, Expr]:
        """Where each has an equation of its own, or they are few and their inertia is constant."""
        residuals = sympy.Matrix([equation.residual for equation in self.motion])
        if not accelerations:
            return {}
        inertia, rest = (
            residuals.jacobian(accelerations),
            residuals.xreplace(dict.fromkeys(accelerations, sympy.S.Zero)),
        )
        if inertia.is_diagonal() and all(inertia.diagonal()):
            return {each: -rest[k] / inertia[k, k] for k, each in enumerate(accelerations)}
        if len(accelerations) > MOST_SOLVED_TOGETHER or inertia.has(sympy.Dummy):
            return {}
        determinant = factored(simplest(inertia.det(method="berkowitz")))
        pushes = inertia.adjugate() * -rest
        return dict(zip(accelerations, pushes / determinant, strict=True)) if determinant != 0 else {}

    def _terms(self, formula: Expr) -> list[Expr]:
        above, below = sympy.fraction(fraction(formula))
        return [
            fraction(term / below) if not below.has(sympy.Dummy) else term / below
            for term in grouped(simplest(above), self._variables)
        ]

    def _condition(self, parts: list[Expr], bound: Bound, name: str, solutions: dict[Expr, list[Expr]]) -> Equation:
        limit, *forces = map(tidy, parts)
        label, values = bound.otherwise.format(name) + " unless", {s: sympy.Add(*own) for s, own in solutions.items()}
        if not forces:
            number, rest = factored(simplest(limit)).as_coeff_Mul()
            rest = rest if limit.free_symbols.isdisjoint(self._legend(limit)) else self._legend(limit)[0]
            return Equation([rest], [], label, ">" if number > 0 else "<")
        size = sympy.Abs(forces[0]) if len(forces) == 1 else sympy.sqrt(sympy.Add(*(each**2 for each in forces)))
        share = fraction((forces[0] / limit).xreplace(values)) if len(forces) == 1 else size
        if not np.isfinite(value := self._reader.value(share)) or share.has(sympy.Dummy, TIME) or not value:
            return Equation([size], [tidy(limit)], label, "<")
        return Equation(*_sides(share * int(np.sign(value)), self._reader.value), label, "<")

    def _legend(self, expression: Expr) -> list[Expr]:
        reactions = sympy.Tuple(*self._translate.reactions.values()).free_symbols - self._reader.values.keys()
        return [each for each in expression.free_symbols & reactions if not isinstance(each, sympy.Dummy)]


def _sides(share: Expr, value_of: object) -> tuple[list[Expr], list[Expr]]:
    """Of share < 1, with a slope's tangent alone on the left where there is one."""
    for sine in share.atoms(sympy.sin):
        tangent = sympy.tan(sine.args[0])
        rest = fraction(share * sympy.cos(sine.args[0]) / sine)
        if not rest.has(sympy.sin, sympy.cos):
            sign = 1 if value_of(rest) > 0 else -1  # type: ignore[operator]
            return [sign * tangent], [sign / rest]
    above, below = sympy.fraction(share)
    sign = 1 if value_of(below) > 0 else -1  # type: ignore[operator]
    return [factored(expanded(sign * above))], [factored(expanded(sign * below))]
