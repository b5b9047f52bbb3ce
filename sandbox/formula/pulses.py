"""Where a formula could hide a brief pulse or a narrow hill between the stages of a step.

Waves and low powers show from afar. Anything narrower comes of an argument that nears a special value and leaves it
again: 0 for `exp`, `tanh` or a denominator, and the tie for `min` or `max`. Such an argument is itself gentle, so a few
samples of it show what they could not show of the pulse. `physics/steppers/pulses.py` takes them.
"""

from collections.abc import Iterable
from typing import NamedTuple

from sandbox.formula.graph import Node, apply, ordered, total, where
from sandbox.formula.leaves import CONSTANT, parameter

ROUNDING = 1e-13  # of each number that is read: a dip that is no deeper is noise
GENTLE_POWERS = range(6)


class Indicators(NamedTuple):
    dips: list[Node]  # a pulse lies where one of these dips towards 0, or through it and back
    phases: list[Node]  # of the waves within those, which must not turn far between two samples


def pulse_indicators(formulas: Iterable[Node], size: float, duration: float) -> Indicators:
    """The scene's size and duration tell what is only noise in a place or a velocity that is meant to be 0."""
    scales = {"position": size, "velocity": size / duration, "spin": 1 / duration, "angle": 1.0, "orientation": 1.0}
    changing, noises, dips = set[Node](), dict[Node, Node](), list[Node]()
    for node in ordered(formulas):
        noises[node] = _noise_in(node, noises)
        if node.operation in scales:
            noises[node] += parameter(ROUNDING * scales[node.operation])
        if not node.operands and node.operation not in (*CONSTANT, "number", "stored"):
            changing.add(node)
        elif changing.intersection(node.operands):
            changing.add(node)
            dips += _dips(node, changing, noises)
    waves = [node for node in ordered(dips) if node in changing and node.operation in ("sin", "cos")]
    return Indicators(dips, list(dict.fromkeys(wave.operands[0] for wave in waves)))


def _noise_in(node: Node, noises: dict[Node, Node]) -> Node:
    """A generous bound on its rounding error."""
    sizes = [apply("abs", operand) for operand in node.operands]
    match node.operation, [noises[operand] for operand in node.operands]:
        case "+" | "-" | "abs" | "negate" | "min" | "max" | "hypot" | "sin" | "cos", each:
            return total(each)
        case "*", [a, b]:
            return (sizes[0] + a) * b + sizes[1] * a
        case "/", [a, b]:
            return (a + apply("abs", node) * b) / sizes[1]
        case "^", [a, _] if any(map(node.operands[1].equals, GENTLE_POWERS)):
            return (sizes[0] + a) ** node.operands[1] - apply("abs", node)
        case "norm" | "sqrt", [a]:
            return apply("sqrt", sizes[0] + a) - node
    return ROUNDING * apply("abs", node)


def _dips(node: Node, changing: set[Node], noises: dict[Node, Node]) -> list[Node]:
    a, b = node.operands[0], node.operands[-1]

    def signed(argument: Node, noise: Node) -> Node:
        """For a kink or a pole, which has no scale. One plain crossing is left to the error estimate."""
        return argument + noise * apply("sign", argument)

    def smooth(argument: Node) -> Node:
        """For a function that does all its changing within a few units of 0."""
        return apply("abs", argument) + 1

    match node.operation:
        case "exp" | "tanh" | "atan" | "cosh" | "sinh":
            return [smooth(a)]
        case "min" | "max":
            return [signed(a - b, noises[a] + noises[b])]
        case "abs" if a.operands:
            return [signed(a, noises[a])]
        case "sqrt" | "log":
            return [signed(a, noises[a])]
        case "/" if b in changing:
            return [signed(b, noises[b])]
        case "tan":
            return [apply("cos", a)]
        case "asin" | "acos":
            return [1 + ROUNDING - a * a]
        case "atan2":
            return [apply("hypot", a, b) + noises[a] + noises[b]]
        case "^" if not any(map(b.equals, GENTLE_POWERS)):
            pole, steep = signed(a, noises[a]), smooth(b * apply("log", apply("abs", a) + noises[a]))
            if b not in changing:
                pole, steep = where(b > 1, 1, pole), where(apply("abs", b) < len(GENTLE_POWERS) ** 2, 1, steep)
            return [dip for dip in ([pole, steep] if a in changing else [steep]) if not dip.equals(1)]
    return []
