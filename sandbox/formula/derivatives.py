"""Rates in time, and slopes with respect to velocities. All forces and Jacobians come from these two."""

from collections.abc import Iterable
from dataclasses import dataclass

from sandbox.formula.graph import ONE, ZERO, Node, apply, ordered, total, where
from sandbox.formula.leaves import MOTION, Body
from sandbox.formula.vector import Vector, compose


def _slope(node: Node, index: int) -> Node:
    """Of an operation with respect to one of its operands."""
    a, b, *_ = (*node.operands, ZERO)
    match node.operation, index:
        case ("+", _) | ("-" | "%", 0):
            return ONE
        case ("-" | "negate", _):
            return -ONE
        case ("*" | "gate", _):
            return a if index else b
        case "/", _:
            return -node / b if index else 1 / b
        case "%", _:
            return -apply("floor", a / b)
        case "^", _:
            return node * apply("log", a) if index else b * a ** (b - 1)
        case "atan2", _:
            return (-a if index else b) / (a * a + b * b)
        case "hypot", _:
            return (b if index else a) * apply("reciprocal", node)
        case "sin", _:
            return apply("cos", a)
        case ("cos", _):
            return -apply("sin", a)
        case "tan", _:
            return 1 + node * node
        case "asin", _:
            return 1 / apply("sqrt", 1 - a * a)
        case "acos", _:
            return -1 / apply("sqrt", 1 - a * a)
        case "atan", _:
            return 1 / (1 + a * a)
        case "sinh", _:
            return apply("cosh", a)
        case "cosh", _:
            return apply("sinh", a)
        case "tanh", _:
            return 1 - node * node
        case "exp", _:
            return node
        case "log", _:
            return 1 / a
        case "sqrt", _:
            return 0.5 / node
        case "norm", _:
            return 0.5 * apply("reciprocal", node)
        case "reciprocal", _:
            return -node * node
        case "abs", _:
            return apply("sign", a)
    return ZERO  # comparisons, sign and floor


def _choice(node: Node) -> tuple[Node, Node, Node] | None:
    """The condition and the two branches of an operation that picks one of its operands."""
    a, b, *rest = (*node.operands, ZERO)
    if node.operation == "if":
        return a, b, rest[0]
    if node.operation in ("min", "max"):
        return a < b if node.operation == "min" else b < a, a, b
    return None


def _leaf_rate(node: Node) -> Node:
    owner, part = node.owner, node.part
    match node.operation:
        case "time":
            return ONE
        case "position":
            return owner.velocity[part]
        case "angle":
            return owner.spin.z
        case "carried":
            return owner.body.spin.cross(owner.vector)[part]
        case "orientation":
            scalar, vector = compose((ZERO, owner.spin * 0.5), owner.orientation)
            return scalar if part == 3 else vector[part]
    return ZERO


def rates(results: Iterable[Node]) -> list[Node]:
    """The derivatives in time, with every velocity held steady."""
    results, found = list(results), dict[Node, Node]()
    for node in ordered(results):
        if not node.operands:
            found[node] = _leaf_rate(node)
        elif choice := _choice(node):
            found[node] = where(choice[0], found[choice[1]], found[choice[2]])
        elif node.operation == "*" and node.operands[0] is node.operands[1]:
            found[node] = 2 * (node.operands[0] * found[node.operands[0]])
        else:
            changing = [(index, found[each]) for index, each in enumerate(node.operands) if not found[each].equals(0)]
            found[node] = total(_slope(node, index) * change for index, change in changing)
    return [found[node] for node in results]


def rate(node: Node) -> Node:
    return rates([node])[0]


@dataclass(frozen=True)
class Load:
    """On one body: a force at its centre of mass, and a torque."""

    force: Vector
    torque: Vector


def loads(pairs: Iterable[tuple[Node, Node]]) -> dict[Body, Load]:
    """For pairs of a rate and a force along it: Σ force·∂rate/∂v, by reverse differentiation.

    With a force of 1 this is the rate's Jacobian.
    """
    pairs = list(pairs)
    nodes, moving = ordered(rate for rate, _ in pairs), set[Node]()
    for node in nodes:
        if node.operation in MOTION or any(operand in moving for operand in node.operands):
            moving.add(node)
    adjoint, branched = dict.fromkeys(moving, ZERO), set[Node]()
    for result, force in pairs:
        if result in moving:
            adjoint[result] += force
    for node in (node for node in reversed(nodes) if node in moving and node.operands):
        if choice := _choice(node):
            shares = [(choice[1], where(choice[0], adjoint[node], 0)), (choice[2], where(choice[0], 0, adjoint[node]))]
        else:
            # A branch that is not taken may be no number, and must not spoil the one that is.
            product = "gate" if node in branched else "*"
            shares = [
                (operand, apply(product, adjoint[node], _slope(node, index)))
                for index, operand in enumerate(node.operands)
                if operand in moving
            ]
        for operand, share in shares:
            if operand in moving:
                adjoint[operand] += share
                if choice or node in branched:
                    branched.add(operand)
    bodies = dict.fromkeys(node.owner for node in nodes if node.operation in MOTION)
    return {
        body: Load(*(Vector(*(adjoint.get(leaf, ZERO) for leaf in leaves)) for leaves in (body.velocity, body.spin)))
        for body in bodies
    }
