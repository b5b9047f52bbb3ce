"""Vectors of Nodes. Their products run the kernels' own source."""

from collections.abc import Iterator
from typing import Any

from sandbox.formula.graph import ZERO, Node, Operand, apply, number
from sandbox.physics import vectors


class Vector:
    __slots__ = ("x", "y", "z")

    def __init__(self, x: Operand = ZERO, y: Operand = ZERO, z: Operand = ZERO) -> None:
        self.x, self.y, self.z = number(x), number(y), number(z)

    def __iter__(self) -> Iterator[Node]:
        return iter((self.x, self.y, self.z))

    def __getitem__(self, axis: int) -> Node:
        return (self.x, self.y, self.z)[axis]

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __neg__(self) -> "Vector":
        return Vector(-self.x, -self.y, -self.z)

    def __mul__(self, factor: Operand) -> "Vector":
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    __rmul__ = __mul__

    def dot(self, other: "Vector") -> Node:
        return number(vectors.dot(self.parts, other.parts))

    def cross(self, other: "Vector") -> "Vector":
        return Vector(*vectors.cross(self.parts, other.parts))

    @property
    def parts(self) -> Any:
        return self.x, self.y, self.z

    @property
    def length(self) -> Node:
        return apply("norm", self.dot(self))

    @property
    def unit(self) -> "Vector":
        """Zero where the vector is."""
        return self * apply("reciprocal", self.length)


AXES = (Vector(1, 0, 0), Vector(0, 1, 0), Vector(0, 0, 1))
Quaternion = tuple[Any, Vector]  # the scalar part, and the vector part


def compose(after: Quaternion, before: Quaternion) -> Quaternion:
    w, *parts = vectors.compose(_flat(after), _flat(before))
    return w, Vector(*parts)


def invert(orientation: Quaternion) -> Quaternion:
    w, *parts = vectors.invert(_flat(orientation))
    return w, Vector(*parts)


def rotate(orientation: Quaternion, vector: Vector) -> Vector:
    return Vector(*vectors.rotate(_flat(orientation), vector.parts))


def _flat(quaternion: Quaternion) -> Any:
    return quaternion[0], *quaternion[1]
