"""Reads a scene's keys as SymPy expressions of its parameters."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, measured
from sandbox.analysis.symbolic.limits import NoEquationsError
from sandbox.physics.bundle import Floats
from sandbox.scene.expression import FUNCTIONS, Call, Expression, Name, Number, size_of
from sandbox.scene.parser import normalise
from sandbox.world.world import World

MOST_TERMS = 50_000


def _power(base: Expr, exponent: Expr) -> Expr:
    """SymPy would work 9^9^9 out to the last digit."""
    if exponent.is_number and abs(exponent) > 64:
        raise NoEquationsError("an expression has a power above 64")
    return (sympy.Float(base, 15) if base.is_Rational and max(abs(base.p), base.q) > 10**30 else base) ** exponent


_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, "==": sympy.Eq, "!=": sympy.Ne}
_OPERATIONS: dict[str, Callable[..., Expr]] = {
    **{name: getattr(sympy, name) for name in FUNCTIONS if hasattr(sympy, name)},
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": _power},
    **{"%": sympy.Mod, "abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max},
    "hypot": lambda a, b: sympy.sqrt(a**2 + b**2),
    "if": lambda test, a, b: sympy.Piecewise((a, sympy.piecewise_fold(sympy.Ne(test, 0))), (b, True)),
}


def converted(tree: Expression, named: Callable[[Name], Expr]) -> Expr:
    match tree:
        case Number(value):
            return exact(value)
        case Name():
            return named(tree)
        case Call("if", (Call(sign, sides), chosen, otherwise)) if sign in _RELATIONS:
            test = _RELATIONS[sign](*(converted(side, named) for side in sides))
            return sympy.Piecewise((converted(chosen, named), test), (converted(otherwise, named), True))
        case Call(sign) if sign in _RELATIONS:
            return converted(Call("if", (tree, Number(1.0), Number(0.0))), named)
    return _OPERATIONS[tree.operation](*(converted(argument, named) for argument in tree.arguments))


def _is_random(tree: Expression) -> bool:
    return isinstance(tree, Call) and (tree.operation == "random" or any(map(_is_random, tree.arguments)))


class Reader:
    """What cannot be a symbol, such as a random number or a polygon's centre, comes from the World as a number."""

    def __init__(self, world: World) -> None:
        self.world, self.values = world, dict[Expr, float]()
        self._terms = 0
        self.stand_ins: dict[Expr, Expr] = {}
        self.parameters = {name: self.symbol(name, value) for name, value in world.parameters.items()}
        # A parameter defined by a sine is written out in geometry, so that lengths can simplify.
        defined = {normalise(name): spec.value for name, spec in world.file.document.params.items()}
        formulas = {
            self.parameters[n]: self.scalar(None, defined[n], v)
            for n, v in world.parameters.items()
            if n not in world.overrides
        }
        self._angular = {symbol: formula for symbol, formula in formulas.items() if formula.has(sympy.sin, sympy.cos)}

    def symbol(self, name: str, value: float) -> Expr:
        self.values[symbol := sympy.Symbol(name, **{"positive" if value > 0 else "real": True})] = value
        return symbol

    def value(self, expression: Expr) -> float:
        """At the start."""
        return float(sympy.sympify(expression).xreplace(self.values))

    def spec(self, entity: int) -> Any:
        return self.world.origin(entity)[0].spec

    def kind(self, entity: int) -> str:
        return self.world.origin(entity)[0].kind

    def formula(self, entity: int | None, tree: Expression, bound: Expression, quantity: Callable[[str], Expr]) -> Expr:
        """`bound` is the same tree with its numbers filled in."""
        self._terms += size_of(tree)
        if self._terms > MOST_TERMS:
            raise NoEquationsError(f"written out, its expressions have more than {MOST_TERMS:,} terms")
        block, copy = self.world.origin(entity) if entity else (None, 0)
        indices = dict(zip("ijk", np.unravel_index(copy, block.shape), strict=False)) if block and block.shape else {}

        def named(name: Name) -> Expr:
            text = block.names("name", name)[copy] if block and name.holes else name.text
            return sympy.Integer(indices[text]) if text in indices else self.parameters.get(text) or quantity(text)

        return converted(bound if _is_random(tree) else tree, named)

    def scalar(self, entity: int | None, tree: Expression | None, number: float) -> Expr:
        if tree is None:
            return exact(number)
        value = self.formula(entity, tree, Number(float(number)), sympy.Symbol)
        return (
            value if value.free_symbols or value.is_Rational or (value / sympy.pi).is_Rational else measured([value])[0]
        )

    def factor(self, entity: int, tree: Expression | None, number: float) -> Expr:
        """A stand-in for a plain number, which SymPy would multiply into a bracket."""
        if (value := self.scalar(entity, tree, number)).is_Number and value != 0:
            self.stand_ins[value := sympy.Symbol(f"#{len(self.stand_ins)}", positive=True)] = exact(number)
        return value

    def vector(self, entity: int | None, trees: Any, numbers: Floats) -> Matrix:
        if trees is None:
            return measured(numbers)
        entries = [self.scalar(entity, tree, number) for tree, number in zip(trees, numbers, strict=False)]
        vector = sympy.Matrix(entries + [0] * (3 - len(entries)))
        while self._angular.keys() & vector.free_symbols:
            vector = vector.xreplace(self._angular)
        return vector

    def gravity(self) -> Matrix:
        """Where it is a plain number along one axis, it is called g."""
        gravity = self.vector(None, self.world.file.document.world.gravity, numbers := self.world.settings.gravity)
        if gravity.free_symbols or np.count_nonzero(numbers) != 1 or "g" in self.parameters:
            return gravity
        return measured(np.sign(numbers)) * self.symbol("g", float(np.abs(numbers).max()))
