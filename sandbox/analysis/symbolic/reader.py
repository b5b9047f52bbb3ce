"""Reads a scene's keys as SymPy expressions of its parameters."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations
from types import MappingProxyType
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, length, measured, simplest
from sandbox.analysis.symbolic.limits import too_large
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import FUNCTIONS, Call, Expression, Name, Number, names_in, nodes, size_of
from sandbox.scene.fields import Attachment
from sandbox.scene.parameters import EARTH_GRAVITY
from sandbox.scene.parser import normalise
from sandbox.world.world import World

SAME = 1e-9  # relative
MOST_TERMS = 50_000


def _power(base: Expr, exponent: Expr) -> Expr:
    """SymPy would work 9^9^9 out to the last digit."""
    if exponent.is_number and abs(exponent) > 64:
        raise too_large(tr("an expression has a power above 64"))
    return (sympy.Float(base, 15) if base.is_Rational and max(abs(base.p), base.q) > 10**30 else base) ** exponent


def _choice(test: Expr, chosen: Expr, otherwise: Expr) -> Expr:
    is_relation = isinstance(test, sympy.Piecewise) and [piece.expr for piece in test.args] == [1, 0]
    condition = test.args[0].cond if is_relation else sympy.piecewise_fold(sympy.Ne(test, 0))
    return sympy.Piecewise((chosen, condition), (otherwise, True))


def _relation(kind: Any) -> Callable[..., Expr]:
    return lambda a, b: sympy.Piecewise((1, kind(a, b)), (0, True))


OPERATIONS: dict[str, Callable[..., Expr]] = {
    **{name: getattr(sympy, name) for name in FUNCTIONS if hasattr(sympy, name)},
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": _power},
    **{"%": sympy.Mod, "abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max, "if": _choice},
    **{"<": _relation(sympy.Lt), "<=": _relation(sympy.Le), "==": _relation(sympy.Eq), "!=": _relation(sympy.Ne)},
    "hypot": lambda a, b: sympy.sqrt(a**2 + b**2),
}


def _converted(tree: Expression, named: Callable[[str], Expr]) -> Expr:
    if isinstance(tree, Number | Name):
        return exact(tree.value) if isinstance(tree, Number) else named(tree.text)
    return OPERATIONS[tree.operation](*(_converted(argument, named) for argument in tree.arguments))


def _vectors_in(given: Any) -> Iterator[tuple[Expression, ...]]:
    if isinstance(given, Attachment):
        yield from _vectors_in(given.at)
    elif isinstance(given, tuple | list) and all(isinstance(entry, Expression) for entry in given):
        yield tuple(given)
    elif isinstance(given, tuple | list):
        yield from (vector for entry in given for vector in _vectors_in(entry))


class Reader:
    """A symbol stands for a number only if it has that value. The rest, such as a random number, stay numbers."""

    def __init__(self, world: World) -> None:
        self.world, self.values = world, dict[Expr, Expr]()
        self._terms, self.stand_ins = 0, dict[Expr, Expr]()
        self.parameters = {name: self.symbol(name, value) for name, value in world.parameters.items()}
        self.gravity, self.vectors = self._gravity(), cache(self._vectors)
        # A parameter defined by a sine is written out in geometry, so that lengths can simplify.
        defined = {normalise(name): spec.value for name, spec in world.file.document.params.items()}
        formulas = {self.parameters[name]: self.written(None, 0, tree) for name, tree in defined.items()}
        self._angular = {
            symbol: formula
            for symbol, formula in formulas.items()
            if formula is not None and formula.has(sympy.sin, sympy.cos) and self.is_worth(formula, self.value(symbol))
        }

    def symbol(self, name: str, value: float) -> Expr:
        self.values[symbol := sympy.Symbol(name, **{"positive" if value > 0 else "real": True})] = sympy.Float(value)
        return symbol

    def value(self, expression: Expr, at: Mapping[Expr, Expr] | None = None) -> float:
        """By default at the start. NaN where it has none."""
        try:
            return float(sympy.sympify(expression).xreplace(at or self.values))
        except (TypeError, ValueError):
            return math.nan

    def numbers(self, vector: Iterable[Expr], at: Mapping[Expr, Expr] | None = None) -> Floats:
        return np.array([self.value(entry, at) for entry in vector])

    def is_worth(self, formula: Expr, number: float, scale: float = 0.0) -> bool:
        return abs(self.value(formula) - number) <= SAME * max(abs(number), scale)

    def written(self, block: Any, copy: int, tree: Any, more: Mapping[str, Expr] = MappingProxyType({})) -> Expr | None:
        """At the start. None unless it is a formula of parameters."""
        if not isinstance(tree, Expression) or Call("random", ()) in nodes(tree):
            return None
        self._terms += size_of(tree)
        if self._terms > MOST_TERMS:
            raise too_large(
                tr("written out, its expressions have more than {most_terms:,} terms", most_terms=MOST_TERMS)
            )
        indices = zip("ijk", np.unravel_index(copy, block.shape), strict=False) if block and block.shape else ()
        known = {"t": sympy.S.Zero, **more} | self.parameters | {name: sympy.Integer(index) for name, index in indices}
        names = {node.text for node in nodes(tree) if isinstance(node, Name)}
        return _converted(tree, known.__getitem__) if names <= known.keys() else None

    def among(self, formulas: Iterable[Expr | None], number: float) -> Expr:
        """The first that has this value; or else the number itself."""
        found = next((each for each in formulas if each is not None and self.is_worth(each, number)), None)
        is_plain = found is None or not (found.free_symbols or found.is_Rational or (found / sympy.pi).is_Rational)
        return exact(number) if is_plain else found

    def keys(self, entity: int, ending: str = "") -> Iterator[Expr | None]:
        """The single values of an entity's keys whose names end so."""
        block, copy = self.world.origin(entity)
        for key in (key for key in block.spec.attributes() if key.endswith(ending)) if entity else ():
            given = block.given(key)
            yield self.written(block, copy, given[0] if isinstance(given, tuple) and len(given) == 1 else given)

    def stand_in(self, number: Expr) -> Expr:
        """For a plain number, which SymPy would multiply into a bracket."""
        self.stand_ins[symbol := sympy.Symbol(f"#{len(self.stand_ins)}", positive=True)] = number
        self.values[symbol] = sympy.Float(number)
        return symbol

    def vector(self, block: Any, copy: int, trees: Any) -> Matrix | None:
        entries = [self.written(block, copy, tree) for tree in trees] if isinstance(trees, tuple | list) else []
        if None in entries or len(entries) != self.world.settings.dimensions:
            return None
        return self.spelt_out(sympy.Matrix([*entries, 0][:3]))

    def spelt_out(self, vector: Matrix) -> Matrix:
        while self._angular.keys() & vector.free_symbols:
            vector = vector.xreplace(self._angular)
        return vector

    def vector_among(self, vectors: Iterable[Matrix | None], numbers: Floats, scale: float) -> Matrix:
        for vector in vectors:
            if vector is not None and np.abs(self.numbers(vector) - numbers).max() <= SAME * scale:
                return sympy.Matrix(vector).applyfunc(lambda e: e if e.free_symbols or e.is_Rational else exact(e))
        return measured(numbers * (np.abs(numbers) > 1e-13 * scale))

    def _vectors(self, entity: int) -> list[Matrix]:
        """All that an entity's table has."""
        block, copy = self.world.origin(entity)
        given = [block.given(key) for key in block.spec.attributes()] if entity > 0 else []
        return [
            v for each in given for trees in _vectors_in(each) if (v := self.vector(block, copy, trees)) is not None
        ]

    def direction(self, entity: int, numbers: Floats) -> Matrix:
        """In symbols, if it lies along a vector of the entity's table or the span of two, or in 2D across one."""
        own, size = self.vectors(entity), float(np.linalg.norm(numbers))
        found = [*own, *(a - b for a, b in combinations(own[:6], 2))]
        found += [sympy.Matrix([-v[1], v[0], 0]) for v in own if self.world.settings.dimensions == 2]
        for vector in (vector for vector in found if vector.free_symbols and size):
            along = self.numbers(vector)
            if abs(along @ numbers) > (1 - 1e-14) * size * np.linalg.norm(along):
                unit = (vector / length(vector, self.value)).applyfunc(simplest)
                return unit * exact(size * np.sign(along @ numbers))
        return measured(numbers)

    def _gravity(self) -> Matrix:
        """Where it is a plain number along one axis, it is called g."""
        world, numbers, self._angular = self.world, self.world.settings.gravity, {}
        trees, size = world.file.document.world.gravity, float(np.linalg.norm(numbers))
        if "g" not in self.parameters:
            names_earths = any("g" in names_in(tree) for tree in trees or ())
            self.parameters["g"] = self.symbol("g", EARTH_GRAVITY if names_earths else size)
        gravity = self.vector_among([self.vector(None, 0, trees)], numbers, size)
        if "g" in world.parameters.built_in and not self.is_worth(self.parameters["g"], size):
            self.parameters["g"] = length(gravity, self.value)
        elif not gravity.free_symbols and np.count_nonzero(numbers) == 1 and self.is_worth(self.parameters["g"], size):
            gravity = measured(np.sign(numbers)) * self.parameters["g"]
        return gravity
