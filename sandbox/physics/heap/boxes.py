"""Quick points for the shapes that heaps are mostly made of: boxes, and balls and bars, which are rounded boxes.

Unlike the general routine these name no features, and look ahead: `travel` is how far the second shape will move
against the first. Each adds its points up to `margin`, and returns a lower bound on the distance.
"""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, Vectors
from sandbox.physics.collision.manifold import Manifolds, add_point
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.shapes import END, OUTLINE, STAND_INS, FeatureKind, Shapes
from sandbox.physics.vectors import ZERO, Vector, add, cross, dot, get, norm, put, scale, subtract, unit

GRAZE = 0.02  # of the thinner box: a face that overlaps another by less bears nothing, so a seam trips nothing up
PARALLEL = 0.9995  # the cosine beyond which two faces are, and their edges need no look
MOST_CORNERS = 8
_NEXT_CORNERS = {(1, 1): (), (2, 4): (1,), (2, 3): (1,), (4, 8): (1, 3), (8, 26): (4, 2, 1)}  # by vertices and features


class Boxes(Bundle):
    is_box: Flags  # by shape
    half: Vectors
    radius: Floats
    own_axes: Vectors  # three for each shape
    axes: Vectors  # in the world
    corners: Vectors  # scratch: a polygon, and what is left of it after a cut
    dimensions: int


def find_boxes(shapes: Shapes, dimensions: int) -> Boxes:
    first, features, count = shapes.starts[:, OUTLINE], shapes.features, len(shapes)
    is_box, sides = np.zeros(count, bool), np.zeros((count, 3, 3))
    for (vertices, total), others in _NEXT_CORNERS.items():
        own = (shapes.starts[:, STAND_INS] - first == vertices) & (shapes.starts[:, END] - first == total)
        own = np.flatnonzero(own & (features.kind[first] == FeatureKind.VERTEX))
        for axis, other in enumerate(others):
            sides[own, axis] = features.origin[first[own] + other] - features.origin[first[own]]
        skew = np.abs(np.triu(sides[own] @ sides[own].swapaxes(1, 2), 1)).max(axis=(1, 2), initial=0)
        off_centre = np.linalg.norm(
            features.origin[first[own]] + sides[own].sum(axis=1) / 2 - shapes.centre[own], axis=1
        )
        is_box[own] = np.maximum(skew / shapes.bound[own], off_centre) < 1e-9 * shapes.bound[own]
    # A bar's missing axes are any that are square to the others. In 2D they leave z as the third.
    half = np.linalg.norm(sides, axis=2) / 2
    axes = np.linalg.qr(sides.swapaxes(1, 2))[0].swapaxes(1, 2)
    corners = np.zeros((2 * MOST_CORNERS, 3))
    return Boxes(is_box, half, features.radius[first], axes, axes.copy(), corners, dimensions)


@inline
def _axis(boxes: Boxes, shape: int, axis: int) -> Vector:
    return get(boxes.axes, 3 * shape + axis)


@inline
def _reach(boxes: Boxes, shape: int, direction: Vector) -> float:
    x, y, z = get(boxes.half, shape)
    flat = x * abs(dot(_axis(boxes, shape, 0), direction)) + y * abs(dot(_axis(boxes, shape, 1), direction))
    return flat + z * abs(dot(_axis(boxes, shape, 2), direction)) if z > 0 else flat


@inline
def touch_ball(
    found: Manifolds, core: Vector, radius: float, centre: Vector, reach: float, travel: Vector, margin: float,
    sign: float,
) -> float:  # fmt: skip
    """A ball `reach` from touching a rounded point. The normal is taken where they will meet, or pass closest."""
    span = subtract(centre, core)
    distance, closing = norm(span), -dot(span, travel)
    if distance - reach <= margin:
        ahead = span
        if closing > 0 and distance > reach:
            squared = dot(travel, travel)
            within = closing * closing - squared * (distance * distance - reach * reach)
            ahead = add(span, scale(travel, min((closing - math.sqrt(max(within, 0.0))) / squared, 1.0)))
        normal = unit(ahead)
        gap = dot(span, normal) - reach
        place = subtract(centre, scale(normal, reach - radius + (gap if sign > 0 else 0.0)))
        _add(found, scale(normal, sign), place, gap)
    return distance - reach


@inline
def _add(found: Manifolds, normal: Vector, place: Vector, gap: float) -> None:
    add_point(found, 0, 0, 0, 0, normal, place, gap)


@kernel
def box_and_ball(
    boxes: Boxes, found: Manifolds, box: int, ball: int, travel: Vector, margin: float, sign: float
) -> float:
    """`sign` is -1 if the ball is the first."""
    core, centre, across = get(found.centre, box), get(found.centre, ball), ZERO
    span, depth, way_out = subtract(centre, core), -math.inf, ZERO
    for axis in range(boxes.dimensions):
        way, half = _axis(boxes, box, axis), boxes.half[box, axis]
        along = dot(span, way)
        core = add(core, scale(way, min(max(along, -half), half)))
        across = add(across, scale(way, sign * dot(travel, way) if abs(along) >= half else 0.0))
        if abs(along) - half > depth:
            depth, way_out = abs(along) - half, scale(way, math.copysign(1.0, along))
    reach = boxes.radius[box] + boxes.radius[ball]
    if depth > 0:
        return touch_ball(found, core, boxes.radius[box], centre, reach, across, margin, sign)
    _add(found, scale(way_out, sign), centre, depth - reach)
    return depth - reach


@kernel
def wall_and_box(boxes: Boxes, found: Manifolds, origin: Vector, normal: Vector, box: int, margin: float) -> float:
    centre, radius = get(found.centre, box), boxes.radius[box]
    least = dot(subtract(centre, origin), normal) - _reach(boxes, box, normal) - radius
    sides = (boxes.half[box, 0] > 0) + (boxes.half[box, 1] > 0) + (boxes.half[box, 2] > 0)
    for number in range(1 << sides if least <= margin else 0):
        corner = centre
        for axis in range(sides):
            corner = add(corner, scale(_axis(boxes, box, axis), boxes.half[box, axis] * (2 * (number >> axis & 1) - 1)))
        gap = dot(subtract(corner, origin), normal) - radius
        if gap <= margin:
            _add(found, normal, subtract(corner, scale(normal, gap + radius)), gap)
    return least


@kernel
def two_boxes(boxes: Boxes, found: Manifolds, first: int, second: int, margin: float, thickness: float) -> float:
    """By the separating axis theorem. Both have sharp edges."""
    span, graze = subtract(get(found.centre, second), get(found.centre, first)), GRAZE * thickness
    best, rival, own, face = -math.inf, -math.inf, first, 0
    for side in range(2):
        box, other = (second, first) if side else (first, second)
        most, next_most, which = -math.inf, -math.inf, 0
        for axis in range(boxes.dimensions):
            way = _axis(boxes, box, axis)
            clear = abs(dot(span, way)) - boxes.half[box, axis] - _reach(boxes, other, way)
            next_most, which, most = max(next_most, min(most, clear)), axis if clear > most else which, max(most, clear)
        if most > margin:
            return most
        if most > best + graze / 20:  # so that the choice does not flicker
            best, rival, own, face = most, next_most, box, which
    if rival > -graze:
        return best
    other, sign = first + second - own, 1.0 if own == first else -1.0
    normal = scale(_axis(boxes, own, face), math.copysign(1.0, sign * dot(span, _axis(boxes, own, face))))
    facing, cosine = 0, 0.0
    for axis in range(boxes.dimensions):
        if abs(dot(_axis(boxes, other, axis), normal)) > abs(cosine):
            facing, cosine = axis, dot(_axis(boxes, other, axis), normal)
    if boxes.dimensions == 3 and abs(cosine) < PARALLEL:
        clear = _cross_edges(boxes, found, first, second, best + graze / 2, margin)
        if clear > -math.inf:
            return clear
    middle = subtract(get(found.centre, other), get(found.centre, own))
    middle = subtract(middle, scale(_axis(boxes, other, facing), math.copysign(boxes.half[other, facing], cosine)))
    count = _clip(boxes, own, face, other, facing, middle)
    for corner in range(count):
        place = get(boxes.corners, corner)
        gap = dot(place, normal) - boxes.half[own, face]
        if gap <= margin and (count <= 4 or _is_outermost(boxes, own, face, normal, corner, count)):
            place = add(get(found.centre, own), subtract(place, scale(normal, gap if sign > 0 else 0.0)))
            _add(found, scale(normal, sign), place, gap)
    return best


@inline
def _clip(boxes: Boxes, own: int, face: int, other: int, facing: int, middle: Vector) -> int:
    """Leaves in `corners` what of the other's face lies over this one's, from this one's centre. Returns how many."""
    corners, dimensions = boxes.corners, boxes.dimensions
    if dimensions == 2:
        along = scale(_axis(boxes, other, 1 - facing), boxes.half[other, 1 - facing])
        way, half = _axis(boxes, own, 1 - face), boxes.half[own, 1 - face]
        offset, slope = dot(middle, way), 1 / dot(along, way)
        low, high = (-half - offset) * slope, (half - offset) * slope
        low, high = max(min(low, high), -1.0), min(max(low, high), 1.0)
        put(corners, 0, add(middle, scale(along, low)))
        put(corners, 1, add(middle, scale(along, high)))
        return 2 if low <= high else 0
    along = scale(_axis(boxes, other, (facing + 1) % 3), boxes.half[other, (facing + 1) % 3])
    across, count = scale(_axis(boxes, other, (facing + 2) % 3), boxes.half[other, (facing + 2) % 3]), 4
    for corner in range(4):
        put(corners, corner, add(middle, add(scale(along, 1.0 - (corner + 1 & 2)), scale(across, 1.0 - (corner & 2)))))
    for cut in range(4):  # Sutherland and Hodgman
        axis, source = (face + 1 + cut // 2) % 3, MOST_CORNERS * (cut % 2)
        way, target, kept = scale(_axis(boxes, own, axis), 1.0 - 2 * (cut % 2)), MOST_CORNERS - source, 0
        last = get(corners, source + max(count - 1, 0))
        was = dot(last, way) - boxes.half[own, axis]
        for corner in range(count):
            place = get(corners, source + corner)
            beyond = dot(place, way) - boxes.half[own, axis]
            if beyond * was < 0 and kept < MOST_CORNERS:
                put(corners, target + kept, add(last, scale(subtract(place, last), was / (was - beyond))))
                kept += 1
            if beyond <= 0 and kept < MOST_CORNERS:
                put(corners, target + kept, place)
                kept += 1
            last, was = place, beyond
        count = kept
    return count


@kernel
def _is_outermost(boxes: Boxes, own: int, face: int, normal: Vector, corner: int, count: int) -> bool:
    """Towards one of the face's corners, and into it. Four such points bear as well as eight."""
    along, across = _axis(boxes, own, (face + 1) % 3), _axis(boxes, own, (face + 2) % 3)
    for way in range(4):
        outward = add(add(scale(along, 1.0 - 2 * (way & 1)), scale(across, 1.0 - (way & 2))), scale(normal, -2.0))
        height, other = dot(get(boxes.corners, corner), outward), 0
        while other < count and dot(get(boxes.corners, other), outward) <= height:
            other += 1
        if other == count:
            return True
    return False


@kernel
def _cross_edges(boxes: Boxes, found: Manifolds, first: int, second: int, bar: float, margin: float) -> float:
    """The separation across two edges, if any is more than `bar`; else -inf."""
    near, far = get(found.centre, first), get(found.centre, second)
    span, best, normal, pair = subtract(far, near), bar, ZERO, -1
    for each in range(9):
        way = cross(_axis(boxes, first, each // 3), _axis(boxes, second, each % 3))
        sine = norm(way)
        clear = abs(dot(span, way)) - _reach(boxes, first, way) - _reach(boxes, second, way)
        if clear > best * sine and sine > 1e-3:
            best, normal, pair = clear / sine, scale(way, math.copysign(1 / sine, dot(span, way))), each
    if pair < 0 or best > margin:
        return -math.inf if pair < 0 else best
    for axis in range(3):
        a, b = _axis(boxes, first, axis), _axis(boxes, second, axis)
        near = add(near, scale(a, math.copysign(boxes.half[first, axis], dot(a, normal)) * (axis != pair // 3)))
        far = subtract(far, scale(b, math.copysign(boxes.half[second, axis], dot(b, normal)) * (axis != pair % 3)))
    edge, half = _axis(boxes, first, pair // 3), boxes.half[first, pair // 3]
    across = cross(_axis(boxes, second, pair % 3), normal)
    along = dot(subtract(far, near), across) / dot(edge, across)
    _add(found, normal, add(near, scale(edge, min(max(along, -half), half))), best)
    return best
