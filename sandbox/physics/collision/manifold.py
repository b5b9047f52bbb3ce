"""The points at which two convex shapes touch, or nearly do.

First the direction that separates them most is found, among their faces and then their other pairs of features. Then
each pair of features that faces that way and lies over the other gives a point.
"""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Vectors
from sandbox.physics.collision.features import farthest, is_within, meet
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.shapes import EDGES, END, FACES, OUTLINE, STAND_INS, FeatureKind, Features
from sandbox.physics.vectors import ZERO, Vector, cross, dot, get, norm, put, scale, subtract

ALIGNED = 0.95  # the cosine within which a pair of features counts as facing the separating direction
FLAT = 1e-5  # rad: a rim tilted less than this lies flat. Its octagon is then within a millionth of its radius.
OVERHANG = 100.0  # tolerances by which a point may lie beyond a feature, and within which two points are one
HANDICAP = 1e-6  # of how far a feature lies behind: enough to break a tie that rounding would decide
COUNT, OVERFLOWED = range(2)


class Points(Bundle):
    """The gap grows as the second shape moves along the normal."""

    first: Ints  # shapes
    second: Ints
    first_feature: Ints
    second_feature: Ints
    normal: Vectors
    place: Vectors  # on the first shape
    gap: Floats


class Manifolds(Bundle):
    placed: Features  # in world coordinates
    centre: Vectors  # by shape
    points: Points
    tally: Ints
    separation: Floats  # of the last pair: never more than their distance
    near: Ints  # scratch: the second shape's features that could touch


def new_manifolds(model: Model, room: int) -> Manifolds:
    shapes = model.shapes
    placed = shapes.features[np.arange(len(shapes.features))]
    most = int((shapes.starts[:, END] - shapes.starts[:, OUTLINE]).max(initial=0))
    return Manifolds(placed, shapes.centre.copy(), Points.zeros(room), np.zeros(2), np.zeros(1), np.zeros(most))


@inline
def add_point(
    found: Manifolds, first: int, second: int, a: int, b: int, normal: Vector, place: Vector, gap: float
) -> None:
    points, point = found.points, found.tally[COUNT]
    if point == len(points.gap):
        found.tally[OVERFLOWED] = 1
        return
    found.tally[COUNT] += 1
    points.first[point], points.second[point], points.first_feature[point], points.second_feature[point] = (
        first,
        second,
        a,
        b,
    )
    put(points.normal, point, normal)
    put(points.place, point, place)
    points.gap[point] = gap


@inline
def _top(placed: Features, feature: int, direction: Vector) -> float:
    height = dot(farthest(placed, feature, direction), direction) + placed.radius[feature]
    if placed.kind[feature] == FeatureKind.EDGE:
        height += placed.size[feature, 0] * abs(dot(get(placed.axis, feature), direction))
    return height


@kernel
def _extreme(model: Model, placed: Features, shape: int, direction: Vector) -> tuple[float, int]:
    """How far the shape reaches that way, and with which feature."""
    starts = model.shapes.starts[shape]
    if starts[STAND_INS] == starts[OUTLINE]:  # a wall, which is asked only along its normal
        return _top(placed, starts[FACES], direction), starts[FACES]
    height, best = -math.inf, 0
    for feature in range(starts[OUTLINE], starts[STAND_INS]):
        own = _top(placed, feature, direction)
        if own > height:
            height, best = own, feature
    return height, best


@inline
def _separation(model: Model, placed: Features, first: int, second: int, normal: Vector) -> float:
    return -_extreme(model, placed, second, scale(normal, -1.0))[0] - _extreme(model, placed, first, normal)[0]


@inline
def _can_meet(placed: Features, a: int, b: int) -> bool:
    """Of two that are no faces. A sharp corner meets only faces and round things, but for moments of no length."""
    if (
        placed.radius[a] + placed.radius[b] > 0
        or placed.kind[a] == FeatureKind.ELLIPSOID
        or placed.kind[b] == FeatureKind.ELLIPSOID
    ):
        return True
    return placed.kind[a] != FeatureKind.VERTEX and placed.kind[b] != FeatureKind.VERTEX


@entry
def find_manifold(
    found: Manifolds,
    model: Model,
    first: int,
    second: int,
    margin: float,
    tolerance: float,
    x: float,
    y: float,
    z: float,
) -> int:
    """Adds the points with a gap up to `margin`. A wall comes first. (x, y, z) is the second's way against the first.

    Where faces tie, as when a block reaches the join of two level slabs, the one that it is not running into wins.
    """
    placed, starts, heading = found.placed, model.shapes.starts, (x, y, z)
    speed, is_wall = norm(heading), model.shapes.bound[first] == math.inf
    score, separation, normal, a, b, rival = -math.inf, -math.inf, ZERO, 0, 0, -math.inf
    for side in range(1 if is_wall else 2):
        own, other = (second, first) if side else (first, second)
        for face in range(starts[own, FACES], starts[own, END]):
            outward = get(placed.axis, face)
            reach, deepest = _extreme(model, placed, other, scale(outward, -1.0))
            clear, way = -reach - _top(placed, face, outward), scale(outward, 1.0 - 2 * side)
            if clear > margin:
                found.separation[0] = clear
                return 0
            merit = clear + (tolerance * dot(way, heading) / speed if speed > 0 else 0.0) - side * tolerance / 100
            if abs(dot(way, normal)) < 1 - ALIGNED:
                rival = max(rival, min(clear, separation))
            if merit > score:
                score, separation, normal = merit, clear, way
                a, b = (deepest, face) if side else (face, deepest)
    settled = is_wall
    if separation > -math.inf and not settled:
        place = meet(placed, a, b, normal)[1]
        settled = is_within(placed, a, place, 0.0) and is_within(placed, b, place, 0.0)
    is_single = starts[first, END] - starts[first, OUTLINE] == 1 and not is_wall
    is_single = is_single or starts[second, END] - starts[second, OUTLINE] == 1
    if not settled:
        bar = separation if is_single else separation + 2 * tolerance  # a face is the better to rest on
        other_separation, other_normal, other_a, other_b = _best_of_the_rest(model, found, first, second, margin)
        if other_separation > bar:
            separation, normal, a, b, rival = other_separation, other_normal, other_a, other_b, -math.inf
    found.separation[0] = separation
    # Corners that lie still against each other, as on a chessboard, bear nothing.
    if separation > margin or (speed == 0 and not is_single and min(rival, -abs(separation)) > -tolerance):
        return 0
    if is_single:
        normal, place, gap = meet(placed, a, b, normal)
        add_point(found, first, second, a, b, normal, place, gap)
    else:
        _add_facing_features(model, found, first, second, normal, margin, tolerance)
    return 0


@kernel
def _best_of_the_rest(
    model: Model, found: Manifolds, first: int, second: int, margin: float
) -> tuple[float, Vector, int, int]:
    placed, starts = found.placed, model.shapes.starts
    hint, best = subtract(get(found.centre, second), get(found.centre, first)), (-math.inf, ZERO, 0, 0)
    for a in range(starts[first, OUTLINE], starts[first, FACES]):
        for b in range(starts[second, OUTLINE], starts[second, FACES]):
            if placed.only_flat[a] or placed.only_flat[b] or not _can_meet(placed, a, b):
                continue
            # Between straight edges only the directions count, and a box's first three have them all.
            crossed = placed.kind[a] == FeatureKind.EDGE and placed.kind[b] == FeatureKind.EDGE
            is_repeated = crossed and max(a - starts[first, EDGES], b - starts[second, EDGES]) >= 3
            if is_repeated and placed.radius[a] + placed.radius[b] == 0:
                continue
            normal, _, gap = meet(placed, a, b, hint)
            if gap == math.inf or (gap <= best[0] and not crossed):
                continue
            separation = _separation(model, placed, first, second, normal)
            # A corner straight behind the nearest one has its direction, and so its separation, but not its gap.
            separation -= 0.0 if crossed else HANDICAP * max(gap - separation, 0.0)
            if separation > best[0]:
                best = separation, normal, a, b
                if separation > margin:
                    return best
    return best


@inline
def _takes_part(model: Model, placed: Features, shape: int, feature: int, outward: Vector, level: float) -> bool:
    """Whether it faces `outward`, or reaches `level` that way."""
    if placed.kind[feature] >= FeatureKind.FACE:
        return dot(get(placed.axis, feature), outward) > ALIGNED
    if placed.only_flat[feature] or placed.kind[feature] == FeatureKind.RIM:
        lies_flat = norm(cross(get(placed.axis, model.shapes.starts[shape, OUTLINE]), outward)) < FLAT
        if lies_flat != placed.only_flat[feature]:
            return False
    return _top(placed, feature, outward) >= level


@kernel
def _add_facing_features(
    model: Model, found: Manifolds, first: int, second: int, normal: Vector, margin: float, tolerance: float
) -> None:
    placed, starts, points, inward = found.placed, model.shapes.starts, found.points, scale(normal, -1.0)
    top, separation, overhang = _extreme(model, placed, first, normal)[0], found.separation[0], OVERHANG * tolerance
    near, begun = 0, found.tally[COUNT]
    for b in range(starts[second, END] - 1, starts[second, OUTLINE] - 1, -1):
        if _takes_part(model, placed, second, b, inward, -top - margin - overhang):
            found.near[near], near = b, near + 1
    # Faces come first, so that of two ways to name one point the firmer is kept.
    for a in range(starts[first, END] - 1, starts[first, OUTLINE] - 1, -1):
        if not _takes_part(model, placed, first, a, normal, top + separation - margin - overhang):
            continue
        for b in found.near[:near]:
            straightest, other = max(placed.kind[a], placed.kind[b]), min(placed.kind[a], placed.kind[b])
            if not (other < FeatureKind.EDGE if straightest >= FeatureKind.FACE else _can_meet(placed, a, b)):
                continue
            own_normal, place, gap = meet(placed, a, b, normal)
            # A point deeper than the shapes overlap lies on the far side of something.
            if not (2 * min(separation, 0.0) - overhang <= gap <= margin and dot(own_normal, normal) > ALIGNED):
                continue
            is_new = is_within(placed, a, place, overhang) and is_within(placed, b, place, overhang)
            for point in range(begun, found.tally[COUNT]):
                apart = norm(subtract(get(points.place, point), place)) + abs(points.gap[point] - gap)
                is_new = is_new and apart > 2 * overhang
            if is_new:
                add_point(found, first, second, a, b, own_normal, place, gap)
