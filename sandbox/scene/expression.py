"""Expression trees, and their value on arrays."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.language import tr
from sandbox.scene.units import Unit


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Switch(Number):
    """Written as true or false."""


@dataclass(frozen=True)
class Quantity(Number):
    """Written with a unit. Its value is in SI."""

    unit: Unit

    @classmethod
    def of(cls, number: float, unit: Unit) -> "Quantity":
        return cls(unit.to_si(number), unit)


@dataclass(frozen=True)
class Name:
    """A name whose `{...}` holes, if any, are filled from the indices of a `repeat`."""

    pieces: tuple[str, ...]
    holes: tuple["Expression", ...] = ()

    @property
    def text(self) -> str:
        return "{…}".join(self.pieces)


@dataclass(frozen=True)
class Call:
    operation: str
    arguments: tuple["Expression", ...]


Expression = Number | Name | Call
Scope = Mapping[str, Any]

CONSTANTS = {"pi": math.pi, "deg": math.pi / 180}

OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "^": np.power,
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "if": np.where,
}
FUNCTIONS: dict[str, np.ufunc] = {
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "atan2": np.arctan2,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sign": np.sign,
    "floor": np.floor,
    "min": np.minimum,
    "max": np.maximum,
    "hypot": np.hypot,
}


def evaluate(expression: Expression, scope: Scope, random: Callable[[], Any]) -> Any:
    """The value as a float or an array of them; `random` supplies each call of random()."""
    match expression:
        case Number(value):
            return value
        case Name(text=text):
            if text in scope:
                return scope[text]
            if text == "t" or "." in text:
                raise SceneError(
                    tr(
                        "'{text}' changes with time: only forces, torques, controllers, probes and plots may use it",
                        text=text,
                    )
                )
            raise SceneError(tr("'{text}' is not a parameter{hint}", text=text, hint=suggest(text, scope)))
        case Call("random"):
            return random()
    operation = OPERATORS.get(expression.operation) or FUNCTIONS[expression.operation]
    with np.errstate(all="ignore"):
        return operation(*(evaluate(argument, scope, random) for argument in expression.arguments)) * 1.0


def fill(name: Name, scope: Scope, count: int, random: Callable[[], Any]) -> list[str]:
    """The `count` names that a template stands for."""
    if not name.holes:
        return [name.text] * count
    numbers = np.column_stack([np.broadcast_to(evaluate(hole, scope, random), count) for hole in name.holes])
    if not np.all(np.abs(numbers) < 1e15) or np.any(np.abs(numbers - numbers.round()) > 1e-9):
        raise SceneError(tr("the braces in '{text}' must hold a whole number", text=name.text))
    spelling = "%d".join(name.pieces) + "\n"  # all at once, which takes a third of the time
    return (spelling * count % tuple(numbers.round().astype(np.int64).ravel().tolist())).splitlines()


def names_in(expression: Expression) -> Iterator[str]:
    """Every name that the expression reads, those inside braces included."""
    if isinstance(expression, Number):
        return
    if isinstance(expression, Name) and not expression.holes:
        yield expression.text
    for child in expression.holes if isinstance(expression, Name) else expression.arguments:
        yield from names_in(child)


def nodes(expression: Expression) -> Iterator[Expression]:
    """The expression and all its parts, but not what is inside braces."""
    waiting = [expression]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Call):
            waiting += node.arguments


def is_arithmetic(expression: Expression) -> bool:
    """Whether it is made of plain numbers alone: no name, unit or random()."""
    return not any(
        isinstance(node, Name | Quantity) or (isinstance(node, Call) and not _is_function(node))
        for node in nodes(expression)
    )


def _is_function(call: Call) -> bool:
    """Unlike random(), and a reduction over time such as max(x)."""
    return call.operation in OPERATORS or getattr(FUNCTIONS.get(call.operation), "nin", None) == len(call.arguments)


def size_of(expression: Expression) -> int:
    return 1 + sum(map(size_of, expression.arguments)) if isinstance(expression, Call) else 1
