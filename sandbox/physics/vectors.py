"""Vectors and quaternions as tuples, which compile to plain registers. Quaternions are (w, x, y, z)."""

import math
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats, Ints, Vectors
from sandbox.physics.compiler import inline
from sandbox.physics.internals.bundles import flat

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

ZERO = (0.0, 0.0, 0.0)
_INFINITY = 0x7FF << 52
IDENTITY = (1.0, 0.0, 0.0, 0.0)


@inline
def get(rows: Vectors, index: Any) -> Vector:
    return rows[index, 0], rows[index, 1], rows[index, 2]


@inline
def put(rows: Vectors, index: Any, value: Vector) -> None:
    rows[index, 0], rows[index, 1], rows[index, 2] = value


@inline
def accumulate(rows: Vectors, index: Any, value: Vector) -> None:
    put(rows, index, add(get(rows, index), value))


@inline
def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inline
def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inline
def scale(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inline
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@inline
def unit(a: Vector) -> Vector:
    """Along x where it is zero."""
    length = norm(a)
    return scale(a, 1 / length) if length > 0 else (1.0, 0.0, 0.0)


@inline
def without(a: Vector, direction: Vector) -> Vector:
    """Less its part along a unit vector."""
    return subtract(a, scale(direction, dot(a, direction)))


@inline
def perpendicular(direction: Vector) -> Vector:
    """A unit vector across it. For a direction in the x-y plane, that is a quarter turn anticlockwise."""
    x, y, z = direction
    return unit((-y, x, 0.0) if abs(z) < 0.7 else (0.0, -z, y))


@inline
def compose(after: Quaternion, before: Quaternion) -> Quaternion:
    a, b = (after[1], after[2], after[3]), (before[1], before[2], before[3])
    x, y, z = add(add(scale(b, after[0]), scale(a, before[0])), cross(a, b))
    return after[0] * before[0] - dot(a, b), x, y, z


@inline
def invert(orientation: Quaternion) -> Quaternion:
    return orientation[0], -orientation[1], -orientation[2], -orientation[3]


@inline
def rotate(orientation: Quaternion, a: Vector) -> Vector:
    axis = (orientation[1], orientation[2], orientation[3])
    twice = scale(cross(axis, a), 2.0)
    return add(add(a, scale(twice, orientation[0])), cross(axis, twice))


@inline
def quaternion_of(rotation: Vector) -> Quaternion:
    """The quaternion of a rotation vector."""
    angle = norm(rotation)
    x, y, z = scale(rotation, math.sin(angle / 2) / angle if angle > 0 else 0.5)
    return math.cos(angle / 2), x, y, z


@inline
def assign(target: Floats, source: Floats) -> None:
    into, values = flat(target), flat(source)
    for index in range(len(into)):
        into[index] = values[index]


@inline
def clear(target: Floats) -> None:
    into = flat(target)
    for index in range(len(into)):
        into[index] = 0.0


@inline
def add_scaled(target: Floats, source: Floats, factor: float) -> None:
    """target += factor·source, over the shorter of the two."""
    into, values = flat(target), flat(source)
    for index in range(min(len(into), len(values))):
        into[index] += factor * values[index]


@inline
def inner(first: Floats, second: Floats) -> float:
    a, b, total = flat(first), flat(second), 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@inline
def largest(source: Floats) -> float:
    """The greatest magnitude; inf if any entry is not a number."""
    # Without their signs, floats sort as their bits do, and whole numbers can use vector instructions.
    values, peak = flat(source), np.int64(0)
    for index in range(len(values)):
        bits = np.float64(abs(values[index])).view(np.int64)
        peak = bits if bits > peak else peak
    return np.int64(peak if peak < _INFINITY else _INFINITY).view(np.float64)


@inline
def find_sorted(keys: Ints, key: int) -> int:
    """Its index, or -1."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1
