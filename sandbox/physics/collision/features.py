"""Where two features come nearest, and how that place moves. The features are in world coordinates.

The normal points from the first to the second. Every formula goes on smoothly past a feature's bounds, so that a step
can look a little beyond the moment at which a contact leaves it.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.shapes import FeatureKind, Features
from sandbox.physics.vectors import (
    ZERO,
    Vector,
    add,
    cross,
    dot,
    get,
    norm,
    perpendicular,
    scale,
    subtract,
    unit,
    without,
)

NEWTON_STEPS, LONGEST_TURN = 60, 0.5  # in finding the normal between curved features; rad at each
CLOSE_TURN = 1e-6  # rad: a shorter one changes the separation by less than its rounding, and is trusted


@inline
def is_face(features: Features, feature: int) -> bool:
    return features.kind[feature] >= FeatureKind.FACE


@inline
def is_curved(features: Features, feature: int) -> bool:
    return features.kind[feature] == FeatureKind.ELLIPSOID or features.kind[feature] == FeatureKind.RIM


@inline
def _edge(features: Features, feature: int) -> Vector:
    return get(features.axis, feature) if features.kind[feature] == FeatureKind.EDGE else ZERO


@kernel
def _stretched(features: Features, feature: int, vector: Vector) -> Vector:
    """Times the squares of an ellipsoid's half axes. A rim is an ellipsoid of no thickness."""
    axis, (a, b, c) = get(features.axis, feature), get(features.size, feature)
    if features.kind[feature] == FeatureKind.RIM:
        return scale(without(without(vector, axis), axis), a * a)  # twice, as little is left of one along the axis
    tangent = get(features.tangent, feature)
    third = cross(axis, tangent)
    along = add(scale(axis, a * a * dot(axis, vector)), scale(tangent, b * b * dot(tangent, vector)))
    return add(along, scale(third, c * c * dot(third, vector)))


@inline
def _squared_reach(features: Features, feature: int, stretched: Vector, direction: Vector) -> float:
    if features.kind[feature] == FeatureKind.RIM:  # the same, but exact however nearly the rim lies flat
        return dot(stretched, stretched) / features.size[feature, 0] ** 2
    return dot(stretched, direction)


@inline
def farthest(features: Features, feature: int, direction: Vector) -> Vector:
    """The core's farthest point that way; of an edge or a face, its middle."""
    if not is_curved(features, feature):
        return get(features.origin, feature)
    stretched = _stretched(features, feature, direction)
    squared = _squared_reach(features, feature, stretched, direction)
    return add(get(features.origin, feature), scale(stretched, 1 / math.sqrt(squared) if squared > 0 else 0.0))


@kernel
def _core_curvature(features: Features, feature: int, normal: Vector, change: Vector) -> Vector:
    """How far the farthest point moves for a change of the normal: the radii of curvature, as a matrix."""
    if features.kind[feature] == FeatureKind.CURVE:
        return scale(without(change, get(features.axis, feature)), features.size[feature, 0])
    if not is_curved(features, feature):
        return ZERO
    stretched = _stretched(features, feature, normal)
    squared = max(_squared_reach(features, feature, stretched, normal), 1e-30 * features.size[feature, 0] ** 2)
    moved = subtract(_stretched(features, feature, change), scale(stretched, dot(stretched, change) / squared))
    return scale(moved, 1 / math.sqrt(squared))


@inline
def _curvature(features: Features, feature: int, normal: Vector, change: Vector) -> Vector:
    return add(_core_curvature(features, feature, normal, change), scale(change, features.radius[feature]))


@kernel
def _stiffness(features: Features, first: int, second: int, normal: Vector, distance: float, change: Vector) -> Vector:
    """How far the second core's point moves against the first's, as the normal between them turns."""
    both = add(_core_curvature(features, first, normal, change), _core_curvature(features, second, normal, change))
    return add(both, scale(change, distance))


@kernel
def _normal_rate_for(
    features: Features, first: int, second: int, normal: Vector, distance: float, shift: Vector
) -> Vector:
    """The turn of the normal that takes up a sideways shift. It cannot turn towards an edge."""
    edge = add(_edge(features, first), _edge(features, second))
    side = perpendicular(normal) if dot(edge, edge) == 0 else cross(normal, edge)
    pulled = _stiffness(features, first, second, normal, distance, side)
    a = dot(side, pulled)
    if dot(edge, edge) > 0:
        return scale(side, dot(shift, side) / a)
    other = cross(normal, side)
    b, c = dot(other, pulled), dot(other, _stiffness(features, first, second, normal, distance, other))
    x, y, determinant = dot(shift, side), dot(shift, other), a * c - b * b
    return add(scale(side, (c * x - b * y) / determinant), scale(other, (a * y - b * x) / determinant))


@inline
def _span(features: Features, first: int, second: int, normal: Vector) -> Vector:
    return subtract(farthest(features, second, scale(normal, -1.0)), farthest(features, first, normal))


@kernel
def _separating_normal(features: Features, first: int, second: int, normal: Vector) -> Vector:
    """Newton's method for the direction along which two cores are farthest apart."""
    least = 1e-9 * (features.size[first, 0] + features.size[second, 0])
    for _ in range(NEWTON_STEPS):
        span = _span(features, first, second, normal)
        distance = dot(span, normal)
        normal_rate = _normal_rate_for(features, first, second, normal, max(distance, least), span)
        angle = norm(normal_rate)
        if not angle > 1e-15:
            break
        share = min(1.0, LONGEST_TURN / angle)
        trial = unit(add(normal, scale(normal_rate, share)))
        while share * angle > CLOSE_TURN and dot(_span(features, first, second, trial), trial) < distance:
            share /= 3
            trial = unit(add(normal, scale(normal_rate, share)))
        normal = trial
        if angle < 1e-11:
            break
    return normal


@kernel
def meet(features: Features, first: int, second: int, hint: Vector) -> tuple[Vector, Vector, float]:
    """The normal, the first's point and the gap. The normal is zero for parallel edges. `hint` is near to it."""
    first_edge, second_edge = _edge(features, first), _edge(features, second)
    edge = add(first_edge, second_edge)
    crossed = features.kind[first] == FeatureKind.EDGE and features.kind[second] == FeatureKind.EDGE
    if is_face(features, first):
        normal = get(features.axis, first)
    elif is_face(features, second):
        normal = scale(get(features.axis, second), -1.0)
    elif crossed:
        normal = cross(first_edge, second_edge)
        if dot(normal, normal) < 1e-12:
            return ZERO, ZERO, math.inf
        normal = unit(scale(normal, math.copysign(1.0, dot(normal, hint))))
    elif is_curved(features, first) or is_curved(features, second):
        normal = _separating_normal(features, first, second, unit(without(hint, edge)))
    else:
        normal = unit(without(subtract(get(features.origin, second), get(features.origin, first)), edge))
    point, span = farthest(features, first, normal), _span(features, first, second, normal)
    distance = dot(span, normal)
    if crossed:
        across = cross(second_edge, normal)
        point = add(point, scale(first_edge, dot(span, across) / dot(first_edge, across)))
    elif is_face(features, first) or features.kind[first] == FeatureKind.EDGE:
        point = add(point, subtract(span, scale(normal, distance)))
    return (
        normal,
        add(point, scale(normal, features.radius[first])),
        distance - features.radius[first] - features.radius[second],
    )


@kernel
def is_within(features: Features, feature: int, point: Vector, allowance: float) -> bool:
    """Whether the point lies over the edge or the face."""
    kind, axis, size = features.kind[feature], get(features.axis, feature), get(features.size, feature)
    offset = subtract(point, get(features.origin, feature))
    if kind == FeatureKind.FACE:
        tangent = get(features.tangent, feature)
        return (
            abs(dot(offset, tangent)) <= size[0] + allowance
            and abs(dot(offset, cross(axis, tangent))) <= size[1] + allowance
        )
    if kind == FeatureKind.DISC:
        return norm(without(offset, axis)) <= size[0] + allowance
    return kind != FeatureKind.EDGE or abs(dot(offset, axis)) <= size[0] + allowance


@kernel
def wander(
    features: Features, first: int, second: int, normal: Vector, gap: float, velocity: Vector, first_spin: Vector,
    second_spin: Vector,
) -> tuple[Vector, Vector, Vector]:  # fmt: skip
    """The normal's rate, and how fast the point of contact moves over the first surface and over the second.

    `velocity` is that of the second's material against the first's. Each point moves with its body, by its curvature as
    the normal turns against the body, and along whatever is straight there; and the two must stay opposite.
    """
    first_rate, second_rate = cross(first_spin, normal), cross(second_spin, normal)
    distance = gap + features.radius[first] + features.radius[second]
    carried = add(_curvature(features, first, normal, first_rate), _curvature(features, second, normal, second_rate))
    shift = add(without(velocity, normal), carried)
    first_edge, second_edge = _edge(features, first), _edge(features, second)
    crossed = features.kind[first] == FeatureKind.EDGE and features.kind[second] == FeatureKind.EDGE
    first_across, second_across = cross(normal, first_edge), cross(normal, second_edge)
    if is_face(features, first) or is_face(features, second):
        normal_rate = first_rate if is_face(features, first) else second_rate
    elif crossed:
        normal_rate = add(
            scale(second_across, dot(first_rate, first_edge) / dot(second_across, first_edge)),
            scale(first_across, dot(second_rate, second_edge) / dot(first_across, second_edge)),
        )
    else:
        normal_rate = add(
            scale(first_edge, dot(first_rate, first_edge)), scale(second_edge, dot(second_rate, second_edge))
        )
        rest = subtract(shift, _stiffness(features, first, second, normal, distance, normal_rate))
        normal_rate = add(normal_rate, _normal_rate_for(features, first, second, normal, distance, rest))
    straight = subtract(
        shift, _stiffness(features, first, second, normal, distance, normal_rate)
    )  # the first's less the second's
    on_first = ZERO
    if crossed:
        on_first = scale(first_edge, dot(straight, second_across) / dot(first_edge, second_across))
    elif features.kind[first] >= FeatureKind.EDGE:
        on_first = straight
    over_first = add(on_first, _curvature(features, first, normal, subtract(normal_rate, first_rate)))
    over_second = subtract(
        subtract(on_first, straight), _curvature(features, second, normal, subtract(normal_rate, second_rate))
    )
    return normal_rate, over_first, over_second
