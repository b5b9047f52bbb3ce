"""Finds a step's points of contact, and hands each the force that it bore in the last step."""

import math

from sandbox.physics.bundle import Matrix
from sandbox.physics.collision.detection import collide, list_pairs, place_shape
from sandbox.physics.collision.manifold import COUNT, OVERFLOWED
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.boxes import box_and_ball, touch_ball, two_boxes, wall_and_box
from sandbox.physics.heap.store import (
    BELT,
    BLOWS,
    COUPLE,
    FIRST,
    FIRST_ARM,
    FRICTION,
    GAP,
    LOAD,
    NO_BLOW,
    NORMAL,
    PAIR,
    RESTITUTION,
    ROLLING,
    SECOND,
    SECOND_ARM,
    SLOWEST_BLOW,
    START,
    STATIC_FRICTION,
    STICKS,
    STOP,
    THICKNESS,
    Heap,
)
from sandbox.physics.model import Model
from sandbox.physics.rigid import orientation_of, spin_of
from sandbox.physics.shapes import OUTLINE, pair_values
from sandbox.physics.state import State
from sandbox.physics.touches import read, write
from sandbox.physics.vectors import ZERO, Vector, add, assign, cross, dot, get, norm, put, rotate, scale, subtract
from sandbox.physics.workspace import Workspace

MARGIN = 0.05  # of a shape's thickness: so near a point is kept whatever its speed, as a jostle could close it
TRAVEL = 0.5  # of the thinner shape: how far two that touch may move against each other before they are looked at again
NOTICEABLE = 0.02  # of the kinetic energy: a step with such a blow is short, as rows within it would blur that
FLAT = 0.02  # of a thickness, between the gaps of a face's points
OWN_SPEED = 0.25  # the share of their own speeds with which two may close, should one of them be stopped


@kernel
def find_contacts(
    heap: Heap, model: Model, state: State, work: Workspace, horizon: float, dt: float, follows: bool
) -> float:
    """Returns for how long they hold, or 0 if there is no room. Unless it `follows`, the last step's are forgotten."""
    shapes, detector, points, half = model.shapes, heap.detector, heap.points, len(heap.points) // 2
    noticeable = NOTICEABLE * _place_shapes(heap, model, state, work, horizon)
    if not list_pairs(model, state, detector):
        return 0.0
    old, last = heap.tally[START], heap.tally[STOP] if follows else 0
    start = count = 1 if old > half else half + 1
    stride, detector.found.tally[OVERFLOWED] = horizon, 0
    for each in range(detector.pair_count[0]):
        a, b = int(detector.pairs[each, 0]), int(detector.pairs[each, 1])
        first, second, is_wall = shapes.body[a], shapes.body[b], shapes.bound[a] == math.inf
        pair, begun = float((is_wall * len(shapes.body) + b) * len(shapes.body) + a), count
        while old < last and points[old, PAIR] < pair:
            old += 1
        if not (heap.is_awake[first] or heap.is_awake[second]):
            while old < last and points[old, PAIR] == pair:
                if count >= start + half - 1:
                    return 0.0
                assign(points[count], points[old])
                points[count, BLOWS], old, count = 0.0, old + 1, count + 1
            continue
        velocity = subtract(get(state.motion, second), get(state.motion, first))
        speed = abs(dot(velocity, _normal_of(model, heap, a))) if is_wall else norm(velocity)
        speed += heap.sweep[a] + heap.sweep[b]
        thickness = min(heap.size[a], heap.size[b], model.size)
        leeway = MARGIN * thickness + heap.leeway[a] + heap.leeway[b]
        gap = _collide(heap, model, state, a, b, velocity, horizon, speed * horizon + leeway, thickness)
        if max(gap, TRAVEL * thickness) < speed * stride:
            stride = max(gap, TRAVEL * thickness) / speed
        if count + detector.found.tally[COUNT] + 1 >= start + half or detector.found.tally[OVERFLOWED]:
            return 0.0
        for point in range(detector.found.tally[COUNT]):
            points[count, PAIR], points[count, THICKNESS] = pair, thickness
            count += _keep(heap, model, state, point, count, first, second, horizon, leeway)
        if count > begun:
            inverse = model.bodies.inverse_mass[first, 0] + model.bodies.inverse_mass[second, 0]
            if stride > dt and max(-dot(velocity, read(points, begun, NORMAL)), 0.0) ** 2 > noticeable * inverse:
                stride = dt
            end = count + (count > begun + 1 and _add_middle(heap, model, state, begun, count))
            _describe(model, points, begun, end, a, b)
            for point in range(begun, count if end > count else 0):
                points[point, RESTITUTION] = NO_BLOW
            while old < last and points[old, PAIR] == pair:
                _inherit(points, old, begun, count)
                old += 1
            count = end
    heap.tally[START], heap.tally[STOP] = start, count
    return stride


@inline
def _normal_of(model: Model, heap: Heap, wall: int) -> Vector:
    return get(heap.detector.found.placed.axis, model.shapes.starts[wall, OUTLINE])


@kernel
def _place_shapes(heap: Heap, model: Model, state: State, work: Workspace, horizon: float) -> float:
    """Returns the sum of m·v², with a little for the jostling of a heap at rest."""
    shapes, detector, boxes, motion = model.shapes, heap.detector, heap.boxes, 0.0
    for shape in range(len(shapes.body)):
        body, heap.is_placed[shape] = shapes.body[shape], detector.near.passive[shape]
        if not detector.near.passive[shape]:
            speed, lever = norm(get(state.motion, body)), shapes.lever[shape]
            motion += model.bodies.mass[body] * (speed * speed + heap.terms[SLOWEST_BLOW] ** 2)
            heap.sweep[shape] = norm(spin_of(model, state, body)) * lever if lever > 0 else 0.0
            fall = norm(get(work.acceleration, body)) * horizon * horizon / 2
            heap.leeway[shape] = OWN_SPEED * speed * horizon + fall
            detector.reach[shape] = (speed + heap.sweep[shape]) * horizon + fall + MARGIN * shapes.thickness[shape]
            if shapes.bound[shape] == math.inf:
                place_shape(model, state, detector, shape)
            for axis in range(3 * shape, 3 * shape + boxes.dimensions if lever > 0 else 0):
                put(boxes.axes, axis, rotate(orientation_of(model, state, body), get(boxes.own_axes, axis)))
    return motion


@inline
def _collide(
    heap: Heap, model: Model, state: State, a: int, b: int, velocity: Vector, horizon: float, margin: float, size: float
) -> float:
    shapes, boxes, found, travel = model.shapes, heap.boxes, heap.detector.found, scale(velocity, horizon)
    found.tally[COUNT] = 0
    if shapes.is_ball[a] and shapes.is_ball[b]:
        reach = shapes.bound[a] + shapes.bound[b]
        return touch_ball(
            found, get(found.centre, a), shapes.bound[a], get(found.centre, b), reach, travel, margin, 1.0
        )
    if boxes.is_box[b]:
        if boxes.is_box[a] and (shapes.is_ball[a] or shapes.is_ball[b]):
            box, ball, sign = (a, b, 1.0) if shapes.is_ball[b] else (b, a, -1.0)
            return box_and_ball(boxes, found, box, ball, travel, margin, sign)
        if boxes.is_box[a] and boxes.radius[a] + boxes.radius[b] == 0:
            return two_boxes(boxes, found, a, b, margin, min(shapes.thickness[a], shapes.thickness[b]))
        if shapes.bound[a] == math.inf:
            origin = get(found.placed.origin, shapes.starts[a, OUTLINE])
            return wall_and_box(boxes, found, origin, _normal_of(model, heap, a), b, margin)
    for shape in (a, b):
        if not heap.is_placed[shape]:
            place_shape(model, state, heap.detector, shape)
            heap.is_placed[shape] = True
    return collide(model, heap.detector, a, b, margin, velocity)


@inline
def _keep(
    heap: Heap, model: Model, state: State, point: int, row: int, first: int, second: int, horizon: float, leeway: float
) -> bool:
    """Whether it could close."""
    found, points = heap.detector.found.points, heap.points
    gap, normal, place = found.gap[point], get(found.normal, point), get(found.place, point)
    first_arm = subtract(place, get(state.position, first))
    second_arm = subtract(add(place, scale(normal, gap)), get(state.position, second))
    points[row, FIRST], points[row, SECOND], points[row, GAP] = first, second, gap
    write(points, row, NORMAL, normal)
    write(points, row, FIRST_ARM, first_arm)
    write(points, row, SECOND_ARM, second_arm)
    return gap <= leeway or gap <= leeway + _closing(model, state, points, row) * horizon


@kernel
def _closing(model: Model, state: State, points: Matrix, row: int) -> float:
    first, second = int(points[row, FIRST]), int(points[row, SECOND])
    velocity = subtract(
        add(get(state.motion, first), cross(spin_of(model, state, first), read(points, row, FIRST_ARM))),
        add(get(state.motion, second), cross(spin_of(model, state, second), read(points, row, SECOND_ARM))),
    )
    return dot(velocity, read(points, row, NORMAL))


@inline
def _add_middle(heap: Heap, model: Model, state: State, begun: int, end: int) -> bool:
    """A face that lands flat takes one blow in its middle, as blows at its corners in turn would set it spinning."""
    points, least, most, speed = heap.points, math.inf, -math.inf, _closing(model, state, heap.points, begun)
    if speed < heap.terms[SLOWEST_BLOW]:
        return False
    assign(points[end], points[begun])
    for point in range(begun, end):
        least, most = min(least, points[point, GAP]), max(most, points[point, GAP])
        for column in range(FIRST_ARM, SECOND_ARM + 3):
            points[end, column] += (points[point, column] - points[end, column]) / (point - begun + 1)
    points[end, GAP] = least
    return most - least < FLAT * points[end, THICKNESS]


@inline
def _describe(model: Model, points: Matrix, begun: int, end: int, a: int, b: int) -> None:
    shapes, own = model.shapes, model.shapes.surfaces
    first, second = shapes.owner[a], shapes.owner[b]
    friction, static, rolling, restitution = pair_values(shapes, first, second)
    sticks, radius = friction == math.inf, min(shapes.rolling_radius[a], shapes.rolling_radius[b])
    belt = subtract(get(own.belt, second), get(own.belt, first))
    for point in range(begun, end):
        points[point, FRICTION], points[point, STATIC_FRICTION] = (0.0, 0.0) if sticks else (friction, static)
        points[point, ROLLING] = 0.0 if sticks or radius == math.inf else rolling * radius
        points[point, RESTITUTION], points[point, STICKS], points[point, BLOWS] = restitution, sticks, 0.0
        x, y, _ = read(points, point, NORMAL)
        write(points, point, BELT, add(belt, scale((-y, x, 0.0), own.belt_speed[first] + own.belt_speed[second])))
        write(points, point, LOAD, ZERO)
        write(points, point, COUPLE, ZERO)


@inline
def _inherit(points: Matrix, old: int, begun: int, end: int) -> None:
    """The nearest of the pair's new points takes an old one's force."""
    heir, nearest = begun, math.inf
    for other in range(begun, end if end > begun + 1 else 0):
        span = subtract(read(points, other, SECOND_ARM), read(points, old, SECOND_ARM))
        if dot(span, span) < nearest:
            heir, nearest = other, dot(span, span)
    if dot(read(points, heir, NORMAL), read(points, old, NORMAL)) > 0:
        write(points, heir, LOAD, add(read(points, heir, LOAD), read(points, old, LOAD)))
        write(points, heir, COUPLE, add(read(points, heir, COUPLE), read(points, old, COUPLE)))
