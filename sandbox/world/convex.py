"""Convex pieces as lists of features, for every copy of a table at once."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.shapes import FeatureKind
from sandbox.world.curves import Curve

_AXES = np.eye(3)
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
RIM_CORNERS = 8  # a cylinder on its end then tips within 8 % of the true moment, and along its own axes exactly


class Part(NamedTuple):
    """One feature. Each entry is the same for all copies, or has a row for each."""

    kind: FeatureKind
    origin: Any = (0, 0, 0)
    axis: Any = (1, 0, 0)
    tangent: Any = (0, 1, 0)
    size: Any = (0, 0, 0)
    radius: Any = 0.0
    only_flat: bool = False


@dataclass(frozen=True)
class Convex:
    parts: list[Part]  # in the order of `Shapes.starts`
    centre: Any
    bound: Floats
    thickness: Floats
    rolling_radius: Any = np.inf
    kept: Flags | None = None  # the rows that count
    copies: Ints | None = None  # of the table, where the rows are not all of those
    polynomials: Any = ()  # of a curve, which is the one shape that is not convex

    def where(self, kept: Flags) -> "Convex":
        return replace(self, kept=kept)

    def of_copy(self, copy: int | Ints) -> "Convex":
        return replace(self, copies=np.atleast_1d(copy))


def _sizes(*columns: Any) -> Floats:
    return np.column_stack(np.broadcast_arrays(*columns, 0.0, 0.0)[:3])


def sphere(radius: Floats) -> Convex:
    return Convex([Part(FeatureKind.VERTEX, radius=radius)], 0.0, radius, radius, radius)


def ellipsoid(radii: Floats) -> Convex:
    return Convex(
        [Part(FeatureKind.ELLIPSOID, size=radii)], 0.0, radii.max(axis=1), radii.min(axis=1), radii.mean(axis=1)
    )


def curve(own: Curve, radius: float, axes: Floats) -> Convex:
    """`axes` are rows: those that the curve is given in."""
    points = own.outline(2)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    bound = np.linalg.norm(points - centre, axis=1).max(keepdims=True) * 1.01 + radius  # it bulges between the points
    frame = Part(FeatureKind.CURVE, axis=axes[0], tangent=axes[1], size=(own.is_closed, 0, 0), radius=radius)
    rows = np.vstack([own.terms, own.points(1.0)[None], own.tangents(1.0)[None]]).swapaxes(0, 1).reshape(-1, 3)
    return Convex([frame] * (len(own) + 1), centre @ axes, bound, bound, polynomials=rows)


def half_space(count: int) -> Convex:
    endless = np.full(count, np.inf)
    return Convex([Part(FeatureKind.FACE, size=(np.inf, np.inf, 0))], 0.0, endless, endless)


def polygon(corners: Floats, radius: Any = 0.0) -> Convex:
    """From an array (copies, corners, 3), anticlockwise."""
    sides, centre = np.roll(corners, -1, axis=1) - corners, corners.mean(axis=1)
    lengths = np.linalg.norm(sides, axis=2, keepdims=True)
    along = sides / lengths
    outward, middles = np.cross(along, [0, 0, 1]), corners + sides / 2
    parts = [Part(FeatureKind.VERTEX, corner, radius=radius) for corner in corners.swapaxes(0, 1)]
    for side in range(corners.shape[1]):
        size = _sizes(lengths[:, side, 0] / 2, np.inf)
        parts.append(Part(FeatureKind.FACE, middles[:, side], outward[:, side], along[:, side], size, radius))
    bound = np.linalg.norm(corners - centre[:, None], axis=2).max(axis=1)
    return Convex(
        parts, centre, bound + radius, ((middles - centre[:, None]) * outward).sum(axis=2).min(axis=1) + radius
    )


def rectangle(extent: Floats) -> Convex:
    return polygon(extent[:, None] * SQUARE)


def capsule(half: Floats, radius: Floats, axis: int, dimensions: int) -> Convex:
    ends = [np.outer(sign * half, _AXES[axis]) for sign in (-1, 1)]
    if dimensions == 2:
        return polygon(np.stack(ends, axis=1), radius)
    parts = [Part(FeatureKind.VERTEX, end, radius=radius) for end in ends]
    parts.append(Part(FeatureKind.EDGE, axis=_AXES[axis], size=_sizes(half), radius=radius))
    return Convex(parts, 0.0, half + radius, radius, radius)


def cuboid(extent: Floats) -> Convex:
    parts = [Part(FeatureKind.VERTEX, extent * signs) for signs in product((-1, 1), repeat=3)]
    for a, b, axis in product((-1, 1), (-1, 1), range(3)):  # so that the first three edges have all the directions
        offset = a * _AXES[axis - 1] + b * _AXES[axis - 2]
        parts.append(Part(FeatureKind.EDGE, extent * offset, _AXES[axis], size=_sizes(extent[:, axis])))
    for axis, sign in product(range(3), (-1, 1)):
        normal, size = sign * _AXES[axis], _sizes(extent[:, axis - 1], extent[:, axis - 2])
        parts.append(Part(FeatureKind.FACE, extent * normal, normal, _AXES[axis - 1], size))
    return Convex(parts, 0.0, np.linalg.norm(extent, axis=1), extent.min(axis=1))


def cylinder(half: Floats, radius: Floats, axis: int) -> Convex:
    along, size, step = _AXES[axis], _sizes(radius), 2 * np.pi / RIM_CORNERS
    caps = [(np.outer(sign * half, along), sign * along) for sign in (-1, 1)]

    def spoke(angle: float) -> Floats:
        return np.cos(angle) * _AXES[axis - 2] + np.sin(angle) * _AXES[axis - 1]

    corners = list(product([centre for centre, _ in caps], step * np.arange(RIM_CORNERS)))
    parts = [Part(FeatureKind.RIM, centre, normal, spoke(0), size) for centre, normal in caps]
    parts += [
        Part(FeatureKind.VERTEX, centre + np.outer(radius, spoke(angle)), only_flat=True) for centre, angle in corners
    ]
    parts.append(Part(FeatureKind.EDGE, axis=along, size=_sizes(half), radius=radius))
    for centre, angle in corners:
        middle = centre + np.outer(radius * np.cos(step / 2), spoke(angle + step / 2))
        chord = spoke(angle + step / 2 + np.pi / 2)
        parts.append(Part(FeatureKind.EDGE, middle, chord, size=size * np.sin(step / 2), only_flat=True))
    parts += [Part(FeatureKind.DISC, centre, normal, spoke(0), size) for centre, normal in caps]
    return Convex(parts, 0.0, np.hypot(half, radius), np.minimum(half, radius), radius)
