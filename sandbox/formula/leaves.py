"""What formulas read. Each owner holds a column with a row for every copy, or one row for them all."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sandbox.formula.graph import ZERO, Node, leaves, rewritten
from sandbox.formula.vector import Quaternion, Vector

Column = NDArray[Any]
ATTRIBUTES = (
    "mass",
    "drag",
    "inertia_x",
    "inertia_y",
    "inertia_z",
    "angle",
    "qw",
    "qx",
    "qy",
    "qz",
    "quadratic_drag",
    "charge",
    "entity",
)
POSE = frozenset({"position", "carried", "angle", "orientation"})
MOTION = frozenset({"velocity", "spin"})
CONSTANT = frozenset({"parameter", "attribute"})
EACH = np.zeros(0, int)  # as an index: each copy's own entry, however many there are


def chosen(column: Column, copies: Column) -> Column:
    return copies if column is EACH else column if len(column) == 1 else column[copies]


@dataclass(frozen=True, eq=False)
class Written:
    """Where a value stands in the scene file, so that equations can keep the user's symbols."""

    block: Any
    expression: Any  # a tree, or a tuple of them for a vector
    copies: Column | None = None  # of the block, where they are not the formula's own

    def take(self, copies: Column) -> "Written":
        if self.block is None or isinstance(self.block, str):
            return self  # a setting, which has no copies
        own = np.arange(self.block.count) if self.copies is None else self.copies
        return replace(self, copies=chosen(own, copies))


@dataclass(frozen=True, eq=False)
class Parameter:
    """A number that is data, so that a slider compiles nothing."""

    values: Column
    written: Written | None = None
    initial: Node | None = None  # the formula whose value at the start this is
    often_zero: bool = False  # copies where it is 0 get code without it

    def take(self, copies: Column, taken: "Taken") -> Self:
        initial = self.initial and taken.nodes([self.initial])[0]
        return type(self)(
            chosen(self.values, copies), self.written and self.written.take(copies), initial, self.often_zero
        )


def parameter(values: Any, written: Written | None = None, often_zero: bool = False) -> Node:
    return Node("parameter", (), Parameter(np.atleast_1d(np.asarray(values, float)), written, None, often_zero))


@dataclass(frozen=True, eq=False)
class Body:
    """One body of each copy. A controller's states change as velocities do, so it is a Body with nothing else."""

    rows: Column
    dimensions: int
    is_controller: bool = False
    _leaves: dict[tuple[str, Any], Node] = field(default_factory=dict)

    def leaf(self, operation: str, part: Any = None) -> Node:
        if (operation, part) not in self._leaves:
            self._leaves[operation, part] = Node(operation, (), self, part)
        return self._leaves[operation, part]

    def _linear(self, operation: str) -> Vector:
        return Vector(*(self.leaf(operation, axis) for axis in range(self.dimensions)))

    def _angular(self, operation: str) -> Vector:
        return Vector(*(self.leaf(operation, axis) if axis == 2 or self.dimensions == 3 else ZERO for axis in range(3)))

    position = cached_property(lambda self: self._linear("position"))
    velocity = cached_property(lambda self: self._linear("velocity"))
    acceleration = cached_property(lambda self: self._linear("acceleration"))
    spin = cached_property(lambda self: self._angular("spin"))
    angular_acceleration = cached_property(lambda self: self._angular("angular_acceleration"))
    angle = property(lambda self: self.leaf("angle"))  # 2D, not wrapped
    mass = property(lambda self: self.attribute("mass"))

    @property
    def orientation(self) -> Quaternion:
        return self.leaf("orientation", 3), self._angular("orientation")

    def attribute(self, name: str) -> Node:
        """One of the ATTRIBUTES. Those of its pose are as it starts."""
        return self.leaf("attribute", name)

    def carries(self, vectors: Column, written: Written | None = None) -> Vector:
        """A vector that turns with the body, given in world axes at the start."""
        return Carried(self, vectors, written).vector

    def take(self, copies: Column, _: "Taken") -> Self:
        return type(self)(chosen(self.rows, copies), self.dimensions, self.is_controller)


@dataclass(frozen=True, eq=False)
class Carried:
    body: Body
    vectors: Column
    written: Written | None = None
    is_arm: bool = False  # if so it leads from the centre of mass to a point, and `written` gives that point

    @cached_property
    def vector(self) -> Vector:
        return Vector(*(Node("carried", (), self, axis) for axis in range(self.body.dimensions)))

    def take(self, copies: Column, taken: "Taken") -> Self:
        written = self.written and self.written.take(copies)
        return type(self)(taken.owner(self.body), chosen(self.vectors, copies), written, self.is_arm)


@dataclass(frozen=True, eq=False)
class Stored:
    """Entries of a region of the state, or of what is derived from it. The Layout knows where each region lies."""

    region: Hashable
    index: Column

    def take(self, copies: Column, _: "Taken") -> Self:
        return type(self)(self.region, chosen(self.index, copies))


def stored(region: Hashable, index: Any) -> Node:
    return Node("stored", (), Stored(region, np.atleast_1d(index)), 0)


def stored_rows(region: Hashable, index: Any, width: int) -> list[Node]:
    owner = Stored(region, width * np.atleast_1d(index))
    return [Node("stored", (), owner, part) for part in range(width)]


def derived(region: Hashable, index: Any) -> Node:
    return Node("derived", (), Stored(region, np.atleast_1d(index)), 0)


@dataclass(frozen=True, eq=False)
class Sum:
    """Of formulas over all their copies. It is the same for every copy of the formula that reads it."""

    parts: Sequence[tuple[int, Node]]  # how many copies, and the formula

    def take(self, *_: Any) -> Self:
        return self


def summed(parts: Iterable[tuple[int, Node]]) -> Node:
    kept = [(count, node) for count, node in parts if count and not node.equals(0)]
    if len(kept) == 1 and kept[0][0] == 1:
        return kept[0][1]
    return Node("derived", (), Sum(kept), 0) if kept else ZERO


class Taken:
    """Formulas for some of their copies, or for the same copies over again."""

    def __init__(self, copies: Column) -> None:
        self.copies, self._owners = np.asarray(copies), dict[Any, Any]()

    def owner(self, owner: Any) -> Any:
        if owner not in self._owners:
            self._owners[owner] = owner.take(self.copies, self)
        return self._owners[owner]

    def nodes(self, nodes: Iterable[Node]) -> list[Node]:
        return rewritten(nodes, self._leaf)

    def _leaf(self, node: Node) -> Node | None:
        if node.owner is None:
            return None
        owner = self.owner(node.owner)
        return (
            owner.leaf(node.operation, node.part)
            if isinstance(owner, Body)
            else Node(node.operation, (), owner, node.part)
        )


def reads(node: Node) -> set[str]:
    """The operations of its leaves that can change."""
    return {leaf.operation for leaf in leaves([node])} - CONSTANT
