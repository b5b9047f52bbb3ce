"""Where a formula could hide a brief pulse or a narrow hill between the stages of a step.

Waves and low powers show from afar. Anything narrower comes of an argument that nears a special value and leaves it
again: 0 for `exp`, `tanh` or a denominator, and the tie for `min` or `max`. Such an argument is itself gentle, so a few
samples of it show what they could not show of the pulse. `physics/steppers/pulses.py` takes them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.formula.graph import Node, apply, ordered
from sandbox.formula.leaves import CONSTANT

ROUNDING = 1e-13  # of the terms of a sum: a dip that is no deeper is noise
GENTLE_POWERS = range(6)


class Indicators(NamedTuple):
    dips: list[Node]  # a pulse lies where one of these dips towards 0, or through it and back
    phases: list[Node]  # of the waves within those, which must not turn far between two samples


def pulse_indicators(formulas: Iterable[Node]) -> Indicators:
    changing, sizes, dips = set[Node](), dict[Node, Node](), list[Node]()
    for node in ordered(formulas):
        sizes[node] = _size_of_terms(node, sizes)
        if not node.operands and node.operation not in (*CONSTANT, "number", "stored"):
            changing.add(node)
        elif changing.intersection(node.operands):
            changing.add(node)
            dips += _dips(node, changing, sizes)
    waves = [node for node in ordered(dips) if node in changing and node.operation in ("sin", "cos", "wave")]
    return Indicators(dips, list(dict.fromkeys(wave.operands[0] for wave in waves)))


def _size_of_terms(node: Node, sizes: dict[Node, Node]) -> Node:
    """What its rounding error is in proportion to."""
    match node.operation, [sizes[operand] for operand in node.operands]:
        case "+" | "-", [a, b]:
            return a + b
        case "*", [a, b]:
            return a * b
        case "abs" | "negate", [a]:
            return a
    return apply("abs", node)


def _dips(node: Node, changing: set[Node], sizes: dict[Node, Node]) -> list[Node]:
    a, b = node.operands[0], node.operands[-1]

    def signed(argument: Node, size: Node) -> Node:
        """For a kink or a pole, which has no scale. One plain crossing is left to the error estimate."""
        return argument + ROUNDING * size * apply("sign", argument)

    def smooth(argument: Node) -> Node:
        """For a function that does all its changing within a few units of 0."""
        return apply("abs", argument) + 1

    match node.operation:
        case "exp" | "tanh" | "atan" | "cosh" | "sinh":
            return [smooth(a)]
        case "min" | "max":
            return [signed(a - b, sizes[a] + sizes[b])]
        case "abs" if a.operands:
            return [signed(a, sizes[a])]
        case "sqrt" | "log":
            return [signed(a, sizes[a])]
        case "/" if b in changing:
            return [signed(b, sizes[b])]
        case "tan":
            return [apply("cos", a)]
        case "asin" | "acos":
            return [1 + ROUNDING - a * a]
        case "atan2":
            return [apply("hypot", a, b)]
        case "^" if not any(map(b.equals, GENTLE_POWERS)):
            is_known = b.operation == "number"
            has_pole = a in changing and not (is_known and b.part >= len(GENTLE_POWERS))
            is_steep = not is_known or abs(b.part) >= len(GENTLE_POWERS) ** 2
            return [signed(a, sizes[a])] * has_pole + [smooth(b * apply("log", apply("abs", a)))] * is_steep
    return []
