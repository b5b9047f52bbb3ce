"""The expression graph. Arithmetic on Nodes records itself, and a Node stands for all copies of a formula at once."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any

import numpy as np

from sandbox.interrupt import drop_if_stopped
from sandbox.scene.expression import FUNCTIONS, OPERATORS

# What each operation gives on arrays. Those from `negate` on are for formulas alone, and users cannot type them.
OPERATIONS: dict[str, Callable[..., Any]] = {
    **OPERATORS,
    **FUNCTIONS,
    "negate": np.negative,
    "norm": np.sqrt,  # of a sum of squares: its slope at 0 is taken as 0
    "reciprocal": lambda a: np.where(a == 0, 0.0, np.reciprocal(np.asarray(a, float))),
    "two to": np.exp2,  # a whole power
    "gate": lambda a, b: np.where(a == 0, 0.0, a * b),  # a·b, but 0 where a is, even if b is no number
    "frozen": np.positive,  # its slope is taken as 0
}
READING = ("entry", "nearest")  # these read the scene's tables, and have no slope: see `search.py`


class Node:
    """An operation on operands; or a leaf, which is `part` of an `owner` that holds a value for each copy."""

    __slots__ = ("operands", "operation", "owner", "part")
    __array_ufunc__ = None

    def __init__(self, operation: str, operands: tuple["Node", ...] = (), owner: Any = None, part: Any = None) -> None:
        self.operation, self.operands, self.owner, self.part = operation, operands, owner, part

    def equals(self, number: float) -> bool:
        return self.operation == "number" and self.part == number

    def __add__(self, other: "Operand") -> "Node":
        return apply("+", self, other)

    def __sub__(self, other: "Operand") -> "Node":
        return apply("-", self, other)

    def __rsub__(self, other: "Operand") -> "Node":
        return apply("-", other, self)

    def __mul__(self, other: "Operand") -> "Node":
        return apply("*", self, other) if isinstance(other, Node | int | float) else NotImplemented

    def __truediv__(self, other: "Operand") -> "Node":
        return apply("/", self, other)

    def __rtruediv__(self, other: "Operand") -> "Node":
        return apply("/", other, self)

    def __pow__(self, other: "Operand") -> "Node":
        return apply("^", self, other)

    def __neg__(self) -> "Node":
        return apply("negate", self)

    def __lt__(self, other: "Operand") -> "Node":
        return apply("<", self, other)

    def __gt__(self, other: "Operand") -> "Node":
        return apply("<", other, self)

    __radd__, __rmul__ = __add__, __mul__


Operand = Node | float


def number(value: Operand) -> Node:
    return value if isinstance(value, Node) else Node("number", part=float(value))


ZERO, ONE = number(0), number(1)
TIME = Node("time")


def apply(operation: str, *given: Operand) -> Node:
    """Works out what is constant and drops what is zero, so that a formula in 2D has no trace of the third axis."""
    operands = tuple([each if type(each) is Node else number(each) for each in given])
    constant = [each.operation == "number" for each in operands]
    if operation in READING:
        return Node(operation, operands)
    if all(constant):
        with np.errstate(all="ignore"):
            return number(OPERATIONS[operation](*(each.part for each in operands)))
    if any(constant) and (simpler := _simplified(operation, *operands)) is not None:
        return simpler
    if operation == "negate" and operands[0].operation == "negate":
        return operands[0].operands[0]
    return Node(operation, operands)


def _simplified(operation: str, a: Node, b: Node = ZERO, c: Node = ZERO) -> Node | None:
    match operation:
        case "+" | "-" if b.equals(0):
            return a
        case "+" if a.equals(0):
            return b
        case "-" if a.equals(0):
            return -b
        case "*" | "gate":
            for factor, other in ((a, b), (b, a)):
                if factor.operation == "number" and factor.part in (0, 1, -1):
                    return ZERO if factor.part == 0 else other if factor.part == 1 else -other
        case "/" if a.equals(0):
            return ZERO
        case "/" if b.operation == "number" and b.part in (1, 2):
            return a * (1 / b.part)
        case "^" if b.operation == "number" and b.part in (0, 1):
            return a if b.part else ONE
        case "if" if a.operation == "number":
            return b if a.part else c
        case "if" if b.equals(0) and c.equals(0):
            return ZERO
    return None


def where(condition: Operand, chosen: Operand, otherwise: Operand) -> Node:
    return apply("if", condition, chosen, otherwise)


def total(terms: Iterable[Operand]) -> Node:
    return reduce(Node.__add__, terms, ZERO)


def ordered(results: Iterable[Node]) -> list[Node]:
    """Every node that the results need, each after its operands."""
    drop_if_stopped()
    found: dict[Node, None] = {}
    stack = [(node, False) for node in results][::-1]
    while stack:
        node, ready = stack.pop()
        if ready or not node.operands:
            found[node] = None
        elif node not in found:
            stack.append((node, True))
            stack += [(operand, False) for operand in reversed(node.operands) if operand not in found]
    return list(found)


def leaves(results: Iterable[Node]) -> Iterator[Node]:
    return (node for node in ordered(results) if not node.operands and node.operation != "number")


def rewritten(results: Iterable[Node], change: Callable[[Node], Node | None]) -> list[Node]:
    """`change` sees each node once its operands are rewritten, and gives its replacement or None."""
    results, new = list(results), dict[Node, Node]()
    for node in ordered(results):
        operands, fresh = [new[operand] for operand in node.operands], node
        if any(a is not b for a, b in zip(operands, node.operands, strict=True)):
            fresh = (
                Node(node.operation, tuple(operands), None, node.part)
                if node.part
                else apply(node.operation, *operands)
            )
        new[node] = change(fresh) or fresh
    return [new[node] for node in results]


def interpreted(results: Iterable[Node], leaf: Callable[[Node], Any], operations: Any = OPERATIONS) -> list[Any]:
    """The results as arrays; or, given other operations and leaves, as symbols."""
    results, values = list(results), dict[Node, Any]()
    with np.errstate(all="ignore"):
        for node in ordered(results):
            operands = [values[operand] for operand in node.operands]
            values[node] = operations[node.operation](*operands) * 1 if operands else leaf(node)
    return [values[node] for node in results]
