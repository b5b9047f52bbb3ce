"""A scene's equations, from its laws to a sheet that the solver has confirmed."""

import re
from collections import Counter
from dataclasses import dataclass, fields, replace
from typing import Any

import sympy
from sympy.core.parameters import distribute

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.mechanism.regime import Regime
from sandbox.analysis.symbolic.algebra import Expr, roots_in
from sandbox.analysis.symbolic.balances import Balances
from sandbox.analysis.symbolic.controllers import controller_equations
from sandbox.analysis.symbolic.kinematics import TIME, Coordinate, Kinematics
from sandbox.analysis.symbolic.lagrange import Lagrange
from sandbox.analysis.symbolic.limits import NoEquationsError, check_size
from sandbox.analysis.symbolic.reactions import Reactions
from sandbox.analysis.symbolic.reader import Reader
from sandbox.analysis.symbolic.reduction import Reduction
from sandbox.analysis.symbolic.sheet import Equation, Moving, Sheet
from sandbox.analysis.symbolic.translation import Translation
from sandbox.analysis.symbolic.witness import Witness
from sandbox.language import tr
from sandbox.world.build import Build

_SPARE = {"theta": "phi", "phi": "psi", "psi": "chi", "x": "X", "y": "Y", "z": "Z", "s": "S"}


@dataclass(frozen=True)
class Derivation:
    sheet: Sheet
    kinematics: Kinematics
    names: dict[Expr, Expr]  # from the symbols of the kinematics to those of the sheet


def derive(build: Build) -> Derivation:
    check_size(build)
    try:
        regime = Regime(build)
        reduction = _reduced(regime, freezes=True)
        try:
            return _confirmed(reduction)
        except OutOfReachError:
            if not reduction.frozen:
                raise
            return _confirmed(_reduced(regime, freezes=False))
    except OutOfReachError as error:
        raise NoEquationsError(tr("This scene has no equations: {error}.", error=error)) from None


def _reduced(regime: Regime, freezes: bool) -> Reduction:
    kinematics = Kinematics(Reader(regime.build.world), regime)
    kinematics.lay_out(translate := Translation(kinematics))
    return Reduction(translate, freezes)


def _confirmed(reduction: Reduction) -> Derivation:
    kinematics, reader, world = reduction.kinematics, reduction.reader, reduction.kinematics.world
    controllers = controller_equations(reduction.translate)
    balances, coordinates = Balances(reduction), kinematics.coordinates
    reactions = Reactions(reduction, balances, lagrange := Lagrange(reduction))
    notices = list(dict.fromkeys(kinematics.regime.notices))
    if reduction.frozen:
        straight = ", ".join(dict.fromkeys(kinematics.shapes[each.body].name for each in reduction.frozen))
        notices.append(
            tr(
                "This holds while nothing takes {straight} out of the line or plane of the starting motion.",
                straight=straight,
            )
        )
    held = {int(row.term.entity[row.copy]) for row in reduction.rows}  # their `min` and `max` only guard a root
    for entity in (e for e, cases in reduction.translate.cases.items() if "if" in cases or (cases and e not in held)):
        notices.append(
            tr("The law of {name} has several cases, and this is the one that it starts in.", name=world.names[entity])
        )
    if any("limit" in controller.keys for controller in world.controllers.values()):
        notices.append(tr("This holds while the controller is within its limit."))
    legend = {each.symbols[0]: each.meaning for each in coordinates} | balances.legend
    sheet = Sheet(
        [each.symbols for each in coordinates], legend, {}, lagrange.definition, reactions.motion, [], controllers,
        balances.equations, [], balances.spins, reactions.equations, reactions.conditions, notices,
    )  # fmt: skip
    roots = _long_roots(_terms(sheet))
    sheet = _mapped(sheet, lambda term: _abbreviated(term, roots))
    sheet.constraints = lagrange.constraints
    sheet.lengths = [Equation([symbol], [sympy.sqrt(square)]) for square, symbol in roots.items()]
    Witness(sheet, reduction.translate, balances.spin_formulas).confirm()

    used = sympy.Tuple(*_terms(sheet)).free_symbols
    names = _names(coordinates, {symbol.name for symbol in used} | {TIME.name})
    with distribute(False):
        sheet = _mapped(sheet, lambda term: term.xreplace(names | reader.stand_ins))
    sheet.coordinates = [(names[a], names[b], names[c]) for a, b, c in sheet.coordinates]
    sheet.legend = {names.get(symbol, symbol): text for symbol, text in legend.items() if symbol in {*used, *names}}
    sheet.values = {
        each: float(reader.values[each]) for each in reader.values if each in used & set(reader.parameters.values())
    }
    return Derivation(sheet, kinematics, names)


def _groups(sheet: Sheet) -> dict[str, list[Equation]]:
    groups = {each.name: getattr(sheet, each.name) for each in fields(sheet)}
    return {name: own for name, own in groups.items() if isinstance(own, list) and own and isinstance(own[0], Equation)}


def _terms(sheet: Sheet) -> list[Expr]:
    equations = [sheet.definition, *(equation for group in _groups(sheet).values() for equation in group)]
    return [term for equation in equations for term in (*equation.left, *equation.right)]


def _mapped(sheet: Sheet, change: Any) -> Sheet:
    groups: dict[str, Any] = {name: [each.mapped(change) for each in own] for name, own in _groups(sheet).items()}
    return replace(sheet, definition=sheet.definition.mapped(change), **groups)


def _long_roots(terms: list[Expr]) -> dict[Expr, Expr]:
    """A short name for each distance, by its square."""
    found = (square for term in terms for square in roots_in(term) if square.has(sympy.Dummy) and not roots_in(square))
    squares = list(dict.fromkeys(found))
    return {
        square: Moving(f"ell{str(number) * (len(squares) > 1)}", positive=True)
        for number, square in enumerate(squares, 1)
    }


def _abbreviated(term: Expr, roots: dict[Expr, Expr]) -> Expr:
    return term.xreplace({p: roots[p.base] ** (2 * p.exp) for p in term.atoms(sympy.Pow) if p.base in roots})


def _names(coordinates: list[Coordinate], taken: set[str]) -> dict[Expr, Expr]:
    """A lone θ has no subscript; several take their owners' numbers where those differ."""
    names, counts = {}, Counter(each.letter for each in coordinates)
    for letter in counts:
        own = [each for each in coordinates if each.letter == letter]
        numbers = [re.sub(r".*?(\d*)$", r"\1", each.owner) for each in own]
        if not all(numbers) or len(set(numbers)) < len(own) or len(own) == 1:
            numbers = [str(number + 1) * (len(own) > 1) for number in range(len(own))]
        choices = (letter, _SPARE[letter], f"q{letter}")
        stem = next(
            (c for c in choices if c == letter or c not in counts if not {c + n for n in numbers} & taken), choices[-1]
        )
        for each, number in zip(own, numbers, strict=True):
            for symbol, accent in zip(each.symbols, ("", "dot", "ddot"), strict=True):
                names[symbol] = Moving(stem + accent + number, real=True)
    return names
