"""Contact with a smooth curve, which is solid on both sides.

Its shape's first feature is its frame, and each further one is a piece: a polynomial of u from −1 to 1. Where something
meets it, that piece's placed feature becomes the point of the curve there, with the curve's radius of curvature as its
size. The rest of contact then takes it for any other round feature.
"""

import math

from sandbox.physics.collision.features import farthest, is_face, is_within, meet
from sandbox.physics.collision.manifold import OVERHANG, Manifolds, add_point
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.shapes import EDGES, END, FACES, OUTLINE, FeatureKind, Features
from sandbox.physics.vectors import (
    ZERO,
    Vector,
    add,
    cross,
    dot,
    get,
    norm,
    perpendicular,
    put,
    scale,
    subtract,
    unit,
    without,
)

TERMS = 8  # of a piece's polynomial. Its rows in Shapes.curves are those, and then the point and tangent at u = 1.
PIECE_ROWS = TERMS + 2
FLATTEST = 1e8  # scene sizes: the radius of curvature that stands for a straight stretch
IN_CONE = 0.3  # the sine by which a neighbouring corner may lie nearer the curve, and this one still count
ROOT_STEPS = 60

# A curve shape, a feature of another shape, and that shape.
Pair = tuple[int, int, int]


@inline
def is_curve(model: Model, shape: int) -> bool:
    return model.shapes.features.kind[model.shapes.starts[shape, OUTLINE]] == FeatureKind.CURVE


@inline
def _piece_count(model: Model, shape: int) -> int:
    return model.shapes.starts[shape, END] - model.shapes.starts[shape, OUTLINE] - 1


@inline
def _is_closed(model: Model, shape: int) -> bool:
    return model.shapes.features.size[model.shapes.starts[shape, OUTLINE], 0] != 0


@inline
def _in_world(placed: Features, frame: int, own: Vector) -> Vector:
    x, y = get(placed.axis, frame), get(placed.tangent, frame)
    return add(add(scale(x, own[0]), scale(y, own[1])), scale(cross(x, y), own[2]))


@kernel
def _on_piece(model: Model, placed: Features, shape: int, piece: int, u: float) -> tuple[Vector, Vector, Vector]:
    """The point, the unit tangent and the curvature."""
    shapes, frame = model.shapes, model.shapes.starts[shape, OUTLINE]
    first, point, speed, bend = shapes.curve_start[shape] + PIECE_ROWS * piece, ZERO, ZERO, ZERO
    for term in range(TERMS - 1, -1, -1):
        bend, speed = add(scale(bend, u), scale(speed, 2.0)), add(scale(speed, u), point)
        point = add(scale(point, u), get(shapes.curves, first + term))
    tangent = unit(speed)
    curvature = scale(without(bend, tangent), 1 / dot(speed, speed))
    point = add(get(placed.origin, frame), _in_world(placed, frame, point))
    return point, _in_world(placed, frame, tangent), _in_world(placed, frame, curvature)


@inline
def _facing(found: Manifolds, other: int, point: Vector, tangent: Vector) -> Vector:
    """In 2D: the curve's normal on the side of the other shape."""
    side = perpendicular(tangent)
    return scale(side, math.copysign(1.0, dot(side, subtract(get(found.centre, other), point))))


@kernel
def _approach(found: Manifolds, pair: Pair, point: Vector, tangent: Vector) -> float:
    """Positive where going on along the curve brings it nearer to the feature."""
    placed, (_, feature, other) = found.placed, pair
    if is_face(placed, feature):
        return -dot(tangent, get(placed.axis, feature))
    target = get(placed.origin, feature)
    if placed.kind[feature] == FeatureKind.ELLIPSOID:
        target = farthest(placed, feature, scale(_facing(found, other, point, tangent), -1.0))
    return dot(subtract(target, point), tangent)


@kernel
def _approach_at(model: Model, found: Manifolds, pair: Pair, piece: int, u: float) -> float:
    point, tangent, _ = _on_piece(model, found.placed, pair[0], piece, u)
    return _approach(found, pair, point, tangent)


@kernel
def _approach_after(model: Model, found: Manifolds, pair: Pair, piece: int) -> float:
    """At the far end of a piece; or for piece −1, where the curve begins."""
    shapes, shape, placed = model.shapes, pair[0], found.placed
    if piece < 0 and not _is_closed(model, shape):
        return _approach_at(model, found, pair, 0, -1.0)
    frame, row = (
        shapes.starts[shape, OUTLINE],
        shapes.curve_start[shape] + PIECE_ROWS * (piece % _piece_count(model, shape)) + TERMS,
    )
    point = add(get(placed.origin, frame), _in_world(placed, frame, get(shapes.curves, row)))
    return _approach(found, pair, point, _in_world(placed, frame, get(shapes.curves, row + 1)))


@kernel
def _nearest_within(model: Model, found: Manifolds, pair: Pair, piece: int, before: float, after: float) -> float:
    """By the Illinois method, given the approach at the piece's two ends."""
    other, u = -1.0, 1.0
    for _ in range(ROOT_STEPS):
        step = after * (u - other) / (after - before) if after != before else 0.0
        if abs(step) < 1e-14:
            break
        approach = _approach_at(model, found, pair, piece, u - step)
        other, before = (u, after) if (approach > 0) != (after > 0) else (other, before / 2)
        u, after = u - step, approach
    return u


@inline
def _is_sharp(placed: Features, frame: int, feature: int) -> bool:
    return placed.kind[feature] == FeatureKind.VERTEX and placed.radius[frame] + placed.radius[feature] == 0


@kernel
def _touch(
    model: Model, found: Manifolds, pair: Pair, piece: int, u: float, is_end: bool, own: int
) -> tuple[Vector, Vector, float]:
    """Makes the feature `own` that point of the curve. Returns its normal, its surface there, and the gap."""
    placed, (shape, feature, other) = found.placed, pair
    frame = model.shapes.starts[shape, OUTLINE]
    point, tangent, curvature = _on_piece(model, placed, shape, piece, u)
    put(placed.origin, own, point)
    is_bare = placed.radius[feature] == 0 and not is_face(
        placed, feature
    )  # a corner or an ellipse, which could cross it
    if _is_sharp(placed, frame, feature) or (is_bare and not is_end):
        normal = _facing(found, other, point, tangent)
        gap = dot(subtract(farthest(placed, feature, scale(normal, -1.0)), point), normal) - placed.radius[frame]
    else:
        normal, _, gap = meet(placed, own, feature, subtract(get(found.centre, other), point))
    bulge, least = -dot(curvature, normal), 1 / (FLATTEST * model.size)
    placed.size[own, 0] = 0.0 if is_end else 1 / bulge if abs(bulge) > least else 1 / least
    put(placed.axis, own, ZERO if model.planar else cross(normal, tangent))
    return normal, add(point, scale(normal, placed.radius[frame])), gap


@kernel
def follow_curve(model: Model, found: Manifolds, pair: Pair, own: int) -> tuple[Vector, Vector, float]:
    """As `_touch`, at the place nearest to the feature that can be reached from the piece `own` by drawing nearer."""
    shape = pair[0]
    frame, count, is_closed = model.shapes.starts[shape, OUTLINE], _piece_count(model, shape), _is_closed(model, shape)
    piece = own - frame - 1
    before, after = _approach_after(model, found, pair, piece - 1), _approach_after(model, found, pair, piece)
    for _ in range(count):
        if after > 0 and (is_closed or piece < count - 1):
            piece = (piece + 1) % count
            before, after = after, _approach_after(model, found, pair, piece)
        elif before < 0 and (is_closed or piece > 0):
            piece = (piece - 1) % count
            before, after = _approach_after(model, found, pair, piece - 1), before
        else:
            break
    is_end = after > 0 or before < 0
    u = (1.0 if after > 0 else -1.0) if is_end else _nearest_within(model, found, pair, piece, before, after)
    return _touch(model, found, pair, piece, u, is_end, own)


@kernel
def _faces_curve(
    model: Model, found: Manifolds, pair: Pair, own: int, normal: Vector, is_end: bool, overhang: float
) -> bool:
    """Whether this is how the two would touch, and not the far side of something."""
    placed, (shape, feature, other) = found.placed, pair
    starts, point = model.shapes.starts[other], get(placed.origin, own)
    if is_face(placed, feature):
        return 0 <= placed.size[own, 0] < FLATTEST * model.size / 100 and is_within(placed, feature, point, overhang)
    if placed.kind[feature] == FeatureKind.ELLIPSOID:
        offset = subtract(farthest(placed, feature, scale(normal, -1.0)), point)
        return norm(without(offset, normal)) <= overhang
    for corner in range(starts[OUTLINE], starts[EDGES]):
        way = subtract(get(placed.origin, corner), get(placed.origin, feature))
        if dot(way, normal) < -IN_CONE * norm(way):
            return False
    return not (is_end and _is_sharp(placed, model.shapes.starts[shape, OUTLINE], feature))


@entry
def find_curve_manifold(
    found: Manifolds, model: Model, first: int, second: int, margin: float, tolerance: float
) -> int:
    """As `find_manifold`, where one of the two is a curve: each place at which it comes nearest to a feature."""
    shapes, placed, is_first = model.shapes, found.placed, is_curve(model, first)
    shape, other = (first, second) if is_first else (second, first)
    frame, count, is_closed = shapes.starts[shape, OUTLINE], _piece_count(model, shape), _is_closed(model, shape)
    found.separation[0] = math.inf
    for feature in range(shapes.starts[other, OUTLINE], shapes.starts[other, END]):
        if shapes.starts[other, EDGES] <= feature < shapes.starts[other, FACES] or is_curve(model, other):
            continue
        pair, after = (shape, feature, other), math.inf
        for span in range(0 if is_closed else -1, count if is_closed else count + 1):  # an open curve's ends too
            before = _approach_after(model, found, pair, -1) if span == 0 else after
            after = -math.inf if span == count else _approach_after(model, found, pair, span)
            if not before > 0 >= after:
                continue
            piece, is_end = min(max(span, 0), count - 1), span < 0 or span == count
            u = math.copysign(1.0, span) if is_end else _nearest_within(model, found, pair, piece, before, after)
            own = frame + 1 + piece
            normal, place, gap = _touch(model, found, pair, piece, u, is_end, own)
            touches = _faces_curve(model, found, pair, own, normal, is_end, OVERHANG * tolerance)
            if not (touches and gap > -shapes.thickness[other]):
                if placed.kind[feature] == FeatureKind.VERTEX:
                    apart = norm(subtract(get(placed.origin, feature), place)) - placed.radius[feature]
                    found.separation[0] = min(found.separation[0], max(apart, margin))
                continue
            found.separation[0] = min(found.separation[0], gap)
            if gap <= margin and is_first:
                add_point(found, first, second, own, feature, normal, place, gap)
            elif gap <= margin:
                add_point(found, first, second, feature, own, scale(normal, -1.0), add(place, scale(normal, gap)), gap)
    if found.separation[0] == math.inf:
        found.separation[0] = max(margin, tolerance)
    return 0
