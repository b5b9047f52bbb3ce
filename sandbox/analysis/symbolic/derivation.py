"""Lagrange's equations for a scene: d/dt ∂L/∂q̇ − ∂L/∂q = Q + Σ λ·∂g/∂q."""

import re
from collections import Counter
from dataclasses import dataclass

import sympy
from sympy.core.parameters import distribute

from sandbox.analysis.smooth import smoothed
from sandbox.analysis.symbolic.algebra import Expr, factored, grouped, simplest
from sandbox.analysis.symbolic.balances import force_balances
from sandbox.analysis.symbolic.forces import DRIVING, RESISTING, SLANTING, TIME, Forces
from sandbox.analysis.symbolic.kinematics import Coordinate, Kinematics
from sandbox.analysis.symbolic.limits import NoEquationsError, check_size
from sandbox.analysis.symbolic.reader import Reader
from sandbox.analysis.symbolic.sheet import Equation, Moving, Sheet
from sandbox.world.build import Build

DEEPEST = {True: 8, False: 4}  # angles that place one body, in 2D and in 3D
_SPARE = {"theta": "phi", "phi": "psi", "psi": "chi", "x": "X", "y": "Y", "z": "Z", "s": "S"}


@dataclass(frozen=True)
class Derivation:
    sheet: Sheet
    kinematics: Kinematics
    names: dict[Expr, Expr]  # from the symbols of the kinematics to those of the sheet


def derive(build: Build) -> Derivation:
    check_size(build)
    smooth = smoothed(build)
    kinematics = Kinematics(reader := Reader(smooth.build.world))
    coordinates, angles = kinematics.coordinates, {c.symbols[0] for c in kinematics.coordinates if len(c.letter) > 1}
    placings = (
        kinematics.positions[row].free_symbols | each.turn.free_symbols for row, each in kinematics.attitudes.items()
    )
    if max(len(symbols & angles) for symbols in placings) > DEEPEST[kinematics.planar]:
        raise NoEquationsError(f"a body's place takes more than {DEEPEST[kinematics.planar]} angles")
    forces, legend = Forces(kinematics), dict[Expr, str]()
    places, rates, accelerations = ([each.symbols[order] for each in coordinates] for order in range(3))

    kinetic = grouped(_kinetic_energy(kinematics), [*rates, *places])
    potential = [term for term in (*grouped(forces.height_energy, places), *forces.energies) if term.has(*places)]
    whole, constraints = sympy.Add(*kinetic) - sympy.Add(*potential), list[tuple[Expr, Equation]]()
    lagrangian = Equation(
        [sympy.Symbol("Lcal")], [*kinetic, *(-term for term in (*potential, *forces.slanting_energies))]
    )
    for name, gap in kinematics.constraints:
        if (gap := simplest(gap)).has(*places):
            multiplier = sympy.Symbol(f"lambda_{len(constraints) + 1}", real=True)
            legend[multiplier] = f"a force of {name}, which closes a loop"
            constraints.append((multiplier, Equation(grouped(gap, places), [], name)))

    motion = []
    for index, (place, rate, _) in enumerate(each.symbols for each in coordinates):
        order = [symbols[index] for symbols in (accelerations, rates, places)] + accelerations + rates + places
        inner = (
            kinematics.rate(whole.diff(rate)) - whole.diff(place) - sum(_generalised(forces, RESISTING, place, rate))
        )
        pushes = [multiplier * gap.residual.diff(place) for multiplier, gap in constraints]
        left = grouped(inner, list(dict.fromkeys(order))) + [-t for t in _generalised(forces, SLANTING, place, rate)]
        motion.append(Equation(left, [*_generalised(forces, DRIVING, place, rate), *pushes]))
    if len(motion) == 1 and not constraints:
        motion = [_solved(motion[0], accelerations[0])]

    controllers = [Equation([left], [right]) for left, right in forces.controllers]
    balances = [equation for equation in force_balances(forces, legend) if equation.left or equation.right]
    groups = [[lagrangian], motion, [gap for _, gap in constraints], controllers, balances]
    roots = _long_roots([term for group in groups for equation in group for term in (*equation.left, *equation.right)])
    groups = [[equation.mapped(lambda term: _abbreviated(term, roots)) for equation in group] for group in groups]
    groups.append([Equation([symbol], [sympy.sqrt(square)]) for square, symbol in roots.items()])
    used = set().union(*(term.free_symbols for group in groups for e in group for term in (*e.left, *e.right)))
    names = _names(coordinates, {symbol.name for symbol in used} | {TIME.name})
    with distribute(False):
        groups = [[e.mapped(lambda term: term.xreplace(names | reader.stand_ins)) for e in group] for group in groups]
    legend = {names[each.symbols[0]]: each.meaning for each in coordinates} | {
        s: w for s, w in legend.items() if s in used
    }
    values = {symbol: value for symbol, value in reader.values.items() if symbol in used and symbol not in names}
    symbols = [(names[a], names[b], names[c]) for a, b, c in (each.symbols for each in coordinates)]
    (lagrangian,), motion, gaps, controllers, balances, lengths = groups
    sheet = Sheet(symbols, legend, values, lagrangian, motion, gaps, controllers, balances, lengths, smooth.notices)
    return Derivation(sheet, kinematics, names)


def _kinetic_energy(kinematics: Kinematics) -> Expr:
    """Each entry of the mass matrix is simplified alone, which is what keeps this quick."""
    total, symbols = sympy.S.Zero, [each.symbols for each in kinematics.coordinates]
    for shape in (shape for shape in kinematics.shapes if not shape.fixed):
        position, attitude = kinematics.positions[shape.row], kinematics.attitudes[shape.row]
        own_spin = attitude.spin if kinematics.planar else (attitude.turn.T * attitude.spin).applyfunc(simplest)
        moved = [
            (position.diff(q), own_spin.diff(rate), rate)
            for q, rate, _ in symbols
            if position.has(q) or own_spin.has(rate)
        ]
        for index, (slide, turn, rate) in enumerate(moved):
            for other_slide, other_turn, other_rate in moved[index:]:
                entry = shape.mass * simplest(slide.dot(other_slide))
                entry += simplest(shape.inertia.dot(turn.multiply_elementwise(other_turn)))
                total += entry * rate * other_rate / (2 if rate == other_rate else 1)
    return total


def _generalised(forces: Forces, role: int, place: Expr, rate: Expr) -> list[Expr]:
    kinematics, shares = forces.kinematics, dict[Expr, Expr]()
    for action in forces.actions:
        if action.role == role and action.size != 0:
            moved = (
                kinematics.point(action.end).diff(place)
                if action.end
                else kinematics.attitudes[action.body].spin.diff(rate)
            )
            sign = -1 if -action.size in shares else 1  # a link's two ends make one term
            shares[sign * action.size] = shares.get(sign * action.size, 0) + sign * action.direction.dot(moved)
    return [size * factored(simplest(share)) for size, share in shares.items()]


def _long_roots(terms: list[Expr]) -> dict[Expr, Expr]:
    """A short name for each distance, by its square."""
    powers = (power for term in terms for power in sorted(term.atoms(sympy.Pow), key=sympy.default_sort_key))
    squares = list(
        dict.fromkeys(p.base for p in powers if getattr(p.exp, "q", 1) == 2 and p.base.is_Add and p.has(sympy.Dummy))
    )
    return {
        square: Moving(f"ell{str(number) * (len(squares) > 1)}", positive=True)
        for number, square in enumerate(squares, 1)
    }


def _abbreviated(term: Expr, roots: dict[Expr, Expr]) -> Expr:
    return term.xreplace({p: roots[p.base] ** (2 * p.exp) for p in term.atoms(sympy.Pow) if p.base in roots})


def _solved(equation: Equation, acceleration: Expr) -> Equation:
    inertia = equation.residual.diff(acceleration)
    rest = [*equation.right, *(-term for term in equation.left if not term.has(acceleration))]
    return Equation([acceleration], [term / factored(inertia) for term in rest])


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
