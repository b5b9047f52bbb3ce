"""Finds a step's points of contact, and hands each the force that it bore in the last step."""

import math

from sandbox.physics.bundle import Matrix
from sandbox.physics.collision.detection import find_points
from sandbox.physics.collision.manifold import COUNT
from sandbox.physics.collision.shapes import pair_values
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.store import (
    BELT,
    COUPLE,
    FIRST,
    FIRST_ARM,
    FRICTION,
    GAP,
    LOAD,
    NORMAL,
    PAIR,
    POINTS,
    RESTITUTION,
    ROLLING,
    SECOND,
    SECOND_ARM,
    STATIC_FRICTION,
    STICKS,
    THICKNESS,
    Heap,
)
from sandbox.physics.model import Model
from sandbox.physics.rigid import spin_of
from sandbox.physics.state import State
from sandbox.physics.touches import read, write
from sandbox.physics.vectors import ZERO, add, assign, cross, dot, get, norm, scale, subtract
from sandbox.physics.workspace import Workspace

MARGIN = 0.03  # of a shape's thickness: so near a point is kept whatever its speed, as a jostle could close it
TRAVEL = 0.5  # of the thinner shape: how far two that touch may move against each other before they are looked at again


@kernel
def find_contacts(heap: Heap, model: Model, state: State, work: Workspace, horizon: float, remembered: int) -> float:
    """Returns for how long they hold, or 0 if there is no room. `remembered` of the last step's points still count."""
    shapes, detector = model.shapes, heap.detector
    for shape in range(len(shapes.body)):
        body = shapes.body[shape]
        speed = norm(get(state.motion, body)) + norm(spin_of(model, state, body)) * shapes.lever[shape]
        speed += norm(get(work.acceleration, body)) * horizon / 2
        detector.reach[shape] = (
            0.0 if detector.near.passive[shape] else speed * horizon + MARGIN * shapes.thickness[shape]
        )
    if not find_points(model, state, detector, 1.0):
        return 0.0
    found, old, new = detector.found.points, heap.last, heap.points
    assign(old[: remembered + 1], new)
    count, cursor, begun, lasting = 0, 1, 1, horizon
    for point in range(detector.found.tally[COUNT]):
        a, b, gap, normal = found.first[point], found.second[point], found.gap[point], get(found.normal, point)
        first, second, thickness = shapes.body[a], shapes.body[b], min(shapes.thickness[a], shapes.thickness[b])
        first_arm = subtract(get(found.place, point), get(state.position, first))
        second_arm = subtract(add(get(found.place, point), scale(normal, gap)), get(state.position, second))
        velocity = subtract(
            add(get(state.motion, second), cross(spin_of(model, state, second), second_arm)),
            add(get(state.motion, first), cross(spin_of(model, state, first), first_arm)),
        )
        closing = max(-dot(velocity, normal), 0.0)
        if gap < closing * horizon + MARGIN * thickness:
            lasting = min(lasting, max(TRAVEL * thickness / norm(velocity), gap / closing if gap > 0 else 0.0))
        count += 1
        pair = float(((shapes.bound[a] == math.inf) * len(shapes.body) + b) * len(shapes.body) + a)
        new[count, PAIR], new[count, FIRST], new[count, SECOND], new[count, GAP] = pair, first, second, gap
        new[count, THICKNESS] = thickness
        write(new, count, NORMAL, normal)
        write(new, count, FIRST_ARM, first_arm)
        write(new, count, SECOND_ARM, second_arm)
        _describe(model, new, count, a, b)
        if point + 1 == detector.found.tally[COUNT] or found.first[point + 1] != a or found.second[point + 1] != b:
            while cursor <= remembered and old[cursor, PAIR] <= pair:
                if old[cursor, PAIR] == pair:
                    _inherit(old, cursor, new, begun, count)
                cursor += 1
            begun = count + 1
    heap.tally[POINTS] = count
    return lasting


@inline
def _describe(model: Model, points: Matrix, point: int, a: int, b: int) -> None:
    shapes, own = model.shapes, model.shapes.surfaces
    first, second = shapes.body[a], shapes.body[b]
    friction, static, rolling, points[point, RESTITUTION] = pair_values(shapes, first, second)
    sticks, radius = friction == math.inf, min(shapes.rolling_radius[a], shapes.rolling_radius[b])
    points[point, FRICTION], points[point, STATIC_FRICTION] = (0.0, 0.0) if sticks else (friction, static)
    points[point, ROLLING], points[point, STICKS] = 0.0 if sticks or radius == math.inf else rolling * radius, sticks
    x, y, _ = read(points, point, NORMAL)
    round_them = scale((-y, x, 0.0), own.belt_speed[first] + own.belt_speed[second])
    write(points, point, BELT, add(subtract(get(own.belt, second), get(own.belt, first)), round_them))
    write(points, point, LOAD, ZERO)
    write(points, point, COUPLE, ZERO)


@inline
def _inherit(old: Matrix, point: int, new: Matrix, first: int, last: int) -> None:
    """The nearest of the pair's new points takes an old one's force."""
    heir, nearest = first, math.inf
    for other in range(first, last + 1 if last > first else first):
        span = subtract(read(new, other, SECOND_ARM), read(old, point, SECOND_ARM))
        if dot(span, span) < nearest:
            heir, nearest = other, dot(span, span)
    if dot(read(new, heir, NORMAL), read(old, point, NORMAL)) > 0:
        write(new, heir, LOAD, add(read(new, heir, LOAD), read(old, point, LOAD)))
        write(new, heir, COUPLE, add(read(new, heir, COUPLE), read(old, point, COUPLE)))
