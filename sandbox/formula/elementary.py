"""The commonest functions as plain arithmetic, to a few units in the last place.

The C library's take one number at a time, and differ between systems. These have no branch, so they suit vector lanes.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from sandbox.formula.graph import Node, Operand, apply, number, where

# Each in parts, of which all but the last end in twenty zero bits, so that their whole multiples are exact.
QUARTER_TURN = (1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21)
LOG_OF_2 = (0.6931471803691238, 1.9082149292705877e-10)
WAVE_TERMS, EXP_TERMS = 8, 12  # of Taylor's series: what they leave out is below rounding
EXP_LIMIT, TANH_LIMIT = 750, 20  # beyond which they round to 0, infinity or 1


def _polynomial(coefficients: Sequence[Operand], x: Node) -> Node:
    """By Estrin's scheme, whose products need not wait for each other."""
    if len(coefficients) == 1:
        return number(coefficients[0])
    pairs = zip(coefficients[::2], [*coefficients[1::2], 0], strict=False)
    return _polynomial([low + high * x for low, high in pairs], x * x)


def _within(x: Node, limit: float) -> Node:
    return where(x > limit, limit, where(x < -limit, -limit, x))


def _reduced(x: Node, period: Sequence[float]) -> tuple[Node, Node]:
    """The nearest whole number of periods, and what is left. Past a million, that is as blurred as x's last digit."""
    whole = apply("floor", x * (1 / sum(period)) + 0.5)
    for part in period:
        x -= whole * part
    return whole, x


def _sine(x: Node, quarters_ahead: int) -> Node:
    quarters, rest = _reduced(x, QUARTER_TURN)
    rest, quarters = _within(rest, 1), quarters + quarters_ahead
    square, quadrant = rest * rest, quarters - 4 * apply("floor", quarters * 0.25)
    odd, even = ([(-1) ** n / math.factorial(2 * n + first) for n in range(1, WAVE_TERMS + 1)] for first in (1, 0))
    sine, cosine = rest + rest * square * _polynomial(odd, square), 1 + square * _polynomial(even, square)
    size = where(apply("==", apply("abs", quadrant - 2), 1), cosine, sine)
    return where(quadrant > 1, -size, size)


def _exponential(x: Node) -> tuple[Node, Node]:
    """n and e, where it is 2ⁿ·(1 + e)."""
    doublings, rest = _reduced(x, LOG_OF_2)
    series = _polynomial([1 / math.factorial(n + 2) for n in range(EXP_TERMS)], rest)
    return doublings, rest + rest * rest * series


def _exp(x: Node) -> Node:
    doublings, excess = _exponential(_within(x, EXP_LIMIT))
    half = apply("floor", doublings / 2)  # as 2ⁿ itself may be out of range
    return (1 + excess) * apply("two to", half) * apply("two to", doublings - half)


def _tanh(x: Node) -> Node:
    doublings, excess = _exponential(2 * _within(x, TANH_LIMIT))
    power = apply("two to", doublings)
    less_one = power * excess + (power - 1)
    return less_one / (less_one + 2)


ELEMENTARY: dict[str, Callable[[Node], Node]] = {
    "sin": partial(_sine, quarters_ahead=0),
    "cos": partial(_sine, quarters_ahead=1),
    "exp": _exp,
    "tanh": _tanh,
}
