"""From a State to the pairs of shapes that are near each other, and their points."""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, IndexPairs, Ints
from sandbox.physics.collision.curves import find_curve_manifold, is_curve
from sandbox.physics.collision.manifold import COUNT, OVERFLOWED, Manifolds, add_point, find_manifold, new_manifolds
from sandbox.physics.compiler import address_of, entry, inline, kernel
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.model import Model
from sandbox.physics.neighbours import PAIRS, Neighbours, are_within, new_neighbours, update_neighbours
from sandbox.physics.rigid import orientation_of
from sandbox.physics.shapes import END, OUTLINE, STAND_INS, FeatureKind, Shapes, may_collide
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, dot, get, largest, norm, put, rotate, scale, subtract, unit

# A gap under this share of the scene's size is closed. That is far below the promised 1e-6, and far above rounding.
TOLERANCE = 1e-10
SKIN = 0.25  # the list of neighbours allows for this share of a shape's size


class Detector(Bundle):
    found: Manifolds
    near: Neighbours
    reach: Floats  # by shape: how far any point of it can move. The caller fills this in.
    pairs: IndexPairs  # of shapes that could touch within their reaches, in a fixed order. A wall comes first.
    pair_count: Ints
    lookahead: float  # the list of neighbours allows for so many more reaches
    routine: int  # the address of `find_manifold`; 0 where all shapes are balls and walls
    curve_routine: int  # and that of `find_curve_manifold`


def new_detector(model: Model, state: State, room: int, lookahead: float = 1.0) -> Detector:
    """`room` is how many points, and half how many pairs, there is space for."""
    shapes = model.shapes
    found, near = new_manifolds(model, room), new_neighbours(len(shapes), 2 * room, model.planar)
    near.passive[:] = model.bodies.inverse_mass[shapes.body, 0] == 0
    # What is fixed stays where it is placed now.
    found.centre[:] += state.position[shapes.body]
    found.placed.origin[:] += np.repeat(
        state.position[shapes.body], shapes.starts[:, END] - shapes.starts[:, OUTLINE], axis=0
    )
    near.inset[:] = _insets(shapes, near.passive)
    routine = 0 if (shapes.is_ball | np.isinf(shapes.bound)).all() else address_of(find_manifold)
    routines = routine, address_of(find_curve_manifold) if len(shapes.curves) else 0
    return Detector(found, near, np.zeros(len(shapes)), np.zeros((2 * room, 2)), np.zeros(1), lookahead, *routines)


def _insets(shapes: Shapes, fixed: Flags) -> Floats:
    """Of fixed shapes that their corners bound, so that a long bar is not near all that is in its sphere."""
    first, corners = shapes.starts[:, OUTLINE], shapes.starts[:, STAND_INS] - shapes.starts[:, OUTLINE]
    insets, features = np.zeros((len(shapes), 3)), shapes.features
    for count in np.unique(corners[fixed & (corners > 1)]):
        own = np.flatnonzero(fixed & (corners == count))
        own = own[(features.kind[first[own, None] + np.arange(count)] == FeatureKind.VERTEX).all(axis=1)]
        rows = first[own, None] + np.arange(count)
        extent = np.abs(features.origin[rows] - shapes.centre[own, None]) + features.radius[rows][..., None]
        insets[own] = np.maximum(shapes.bound[own, None] - extent.max(axis=1, initial=0) * (1 + 1e-9), 0)
    return insets


@kernel
def place_feature(model: Model, state: State, found: Manifolds, body: int, feature: int) -> None:
    own, placed, orientation = model.shapes.features, found.placed, orientation_of(model, state, body)
    put(placed.origin, feature, add(get(state.position, body), rotate(orientation, get(own.origin, feature))))
    if own.kind[feature]:  # a vertex has no direction
        put(placed.axis, feature, rotate(orientation, get(own.axis, feature)))
        put(placed.tangent, feature, rotate(orientation, get(own.tangent, feature)))


@inline
def place_centre(model: Model, state: State, found: Manifolds, shape: int) -> None:
    shapes, body = model.shapes, model.shapes.body[shape]
    arm = ZERO if shapes.is_ball[shape] else rotate(orientation_of(model, state, body), get(shapes.centre, shape))
    put(found.centre, shape, add(get(state.position, body), arm))


@kernel
def place_shape(model: Model, state: State, detector: Detector, shape: int) -> None:
    shapes = model.shapes
    if not detector.near.passive[shape]:
        place_centre(model, state, detector.found, shape)
        first = shapes.starts[shape, OUTLINE]
        for feature in range(first, first + 1 if is_curve(model, shape) else shapes.starts[shape, END]):
            place_feature(model, state, detector.found, shapes.body[shape], feature)


@inline
def tolerance_of(model: Model, found: Manifolds, first: int, second: int) -> float:
    """m. It goes by the smaller shape, so that nothing elsewhere matters. Far from the origin it is coarser."""
    (x, y, z), shapes = get(found.centre, second), model.shapes
    span = 4 * min(shapes.bound[first], shapes.bound[second])
    scale_of_pair = min(model.size, span, 1e3 * min(shapes.thickness[first], shapes.thickness[second]))
    return TOLERANCE * max(scale_of_pair, 1e-2 * (abs(x) + abs(y) + abs(z)))


@inline
def clearance(model: Model, found: Manifolds, first: int, second: int) -> float:
    """Between their bounding spheres."""
    shapes, span = model.shapes, subtract(get(found.centre, second), get(found.centre, first))
    if shapes.bound[first] == math.inf:
        return dot(span, get(found.placed.axis, shapes.starts[first, OUTLINE])) - shapes.bound[second]
    return norm(span) - shapes.bound[first] - shapes.bound[second]


@kernel
def list_pairs(model: Model, state: State, detector: Detector) -> bool:
    """Returns whether there was room."""
    shapes, near, found, count = model.shapes, detector.near, detector.found, 0
    for shape in range(len(shapes.body)):
        if shapes.bound[shape] == math.inf:  # a wall's clearance goes by its normal
            place_shape(model, state, detector, shape)
        elif not near.passive[shape]:
            place_centre(model, state, found, shape)
        put(near.centre, shape, get(found.centre, shape))
        near.radius[shape] = shapes.bound[shape] + detector.reach[shape] if shapes.bound[shape] < math.inf else -1.0
        near.skin[shape] = (
            0.0 if near.passive[shape] else SKIN * shapes.bound[shape] + detector.lookahead * detector.reach[shape]
        )
    if not update_neighbours(near):
        return False
    for pair in range(near.tally[PAIRS]):
        first, second = int(near.pairs[pair, 0]), int(near.pairs[pair, 1])
        if are_within(near, first, second, near.radius[first] + near.radius[second]):
            count = _add_pair(model, detector, first, second, count)
    for second in range(len(shapes.body)):
        for first in shapes.walls[: 0 if near.passive[second] else len(shapes.walls)]:
            if clearance(model, found, first, second) <= detector.reach[first] + detector.reach[second]:
                count = _add_pair(model, detector, first, second, count)
    detector.pair_count[0] = min(count, len(detector.pairs))
    return count <= len(detector.pairs)


@inline
def _add_pair(model: Model, detector: Detector, first: int, second: int, count: int) -> int:
    if count < len(detector.pairs):
        detector.pairs[count, 0], detector.pairs[count, 1] = first, second
    return count + may_collide(model.shapes, model.shapes.owner[first], model.shapes.owner[second])


@kernel
def collide(model: Model, detector: Detector, first: int, second: int, margin: float, heading: Vector) -> float:
    """Adds the points of two placed shapes with a gap up to `margin`. Returns a bound on their distance."""
    shapes, found = model.shapes, detector.found
    gap, is_wall = clearance(model, found, first, second), shapes.bound[first] == math.inf
    if not (shapes.is_ball[second] and (shapes.is_ball[first] or is_wall)):
        if gap > margin:
            return gap
        (x, y, z), tolerance = heading, tolerance_of(model, found, first, second)
        if is_curve(model, first) or is_curve(model, second):
            call_entry(detector.curve_routine, (found, model, first, second, margin, tolerance))
        else:
            call_entry(detector.routine, (found, model, first, second, margin, tolerance, x, y, z))
        return found.separation[0]
    if gap <= margin:
        a, b, centre = shapes.starts[first, OUTLINE], shapes.starts[second, OUTLINE], get(found.centre, second)
        normal = get(found.placed.axis, a) if is_wall else unit(subtract(centre, get(found.centre, first)))
        add_point(found, first, second, a, b, normal, subtract(centre, scale(normal, shapes.bound[second] + gap)), gap)
    return gap


@kernel
def find_points(model: Model, state: State, detector: Detector, tolerances: float) -> bool:
    """All that are within so many tolerances, and within the shapes' reaches. Returns whether there was room."""
    shapes, found = model.shapes, detector.found
    coarsest = TOLERANCE * max(model.size, 0.03 * largest(state.position))
    for shape in range(len(shapes.body)):
        detector.reach[shape] += tolerances * coarsest
    found.tally[COUNT] = found.tally[OVERFLOWED] = 0
    if not list_pairs(model, state, detector):
        return False
    for shape in range(len(shapes.body)):
        detector.reach[shape] -= tolerances * coarsest
    placed = -1
    for pair in range(detector.pair_count[0]):
        first, second = int(detector.pairs[pair, 0]), int(detector.pairs[pair, 1])
        if second != placed:
            place_shape(model, state, detector, second)
        place_shape(model, state, detector, first)
        margin = tolerances * tolerance_of(model, found, first, second) + detector.reach[first] + detector.reach[second]
        heading, placed = (
            subtract(get(state.motion, shapes.body[second]), get(state.motion, shapes.body[first])),
            second,
        )
        collide(model, detector, first, second, margin, heading)
    return not found.tally[OVERFLOWED]


@entry
def find_points_now(model: Model, state: State, detector: Detector) -> bool:
    """Those that touch or overlap as the bodies stand."""
    return find_points(model, state, detector, 1.0)
