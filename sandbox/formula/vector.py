"""Vectors of Nodes."""

from collections.abc import Iterator
from typing import Any

from sandbox.formula.graph import ZERO, Node, Operand, apply, number, total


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
        return total(a * b for a, b in zip(self, other, strict=True))

    def cross(self, other: "Vector") -> "Vector":
        a, b = self, other
        return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)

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
    (w, v), (other_w, other_v) = after, before
    return w * other_w - v.dot(other_v), other_v * w + v * other_w + v.cross(other_v)


def invert(orientation: Quaternion) -> Quaternion:
    return orientation[0], -orientation[1]


def rotate(orientation: Quaternion, vector: Vector) -> Vector:
    w, v = orientation
    twice = v.cross(vector) * 2
    return vector + twice * w + v.cross(twice)
