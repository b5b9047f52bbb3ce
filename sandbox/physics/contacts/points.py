"""Adds a point of contact to the list, with all that the solve needs to know about it."""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.store import FULL, POINTS, SHAPES, Contacts
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, cross, dot, get, norm, put, scale, subtract

SLOP = 1e-3  # of the thinner body

# Which body's surface sets the normal, and so turns it.
NEITHER, FIRST_BODY, SECOND_BODY = range(3)


@inline
def turn_response(model: Model, contacts: Contacts, body: int, torque: Vector) -> Vector:
    rows = contacts.turnability
    if model.planar:
        return 0.0, 0.0, rows[3 * body + 2, 2] * torque[2]
    return dot(get(rows, 3 * body), torque), dot(get(rows, 3 * body + 1), torque), dot(get(rows, 3 * body + 2), torque)


@inline
def _yield(model: Model, contacts: Contacts, body: int, arm: Vector, along: Vector, push: Vector) -> float:
    """The speed of a point along one direction, for a unit impulse in another."""
    if model.planar:  # there the two directions are always the same
        return model.bodies.mobility[body, 0] + contacts.turnability[3 * body + 2, 2] * cross(arm, along)[2] ** 2
    turning = dot(cross(arm, along), turn_response(model, contacts, body, cross(arm, push)))
    return model.bodies.mobility[body, 0] * dot(along, push) + turning


@inline
def _pair_yield(model: Model, contacts: Contacts, point: int, along: Vector, push: Vector) -> float:
    points = contacts.points
    first = _yield(model, contacts, points.first[point], get(points.first_arm, point), along, push)
    return first + _yield(model, contacts, points.second[point], get(points.second_arm, point), along, push)


@inline
def new_point(contacts: Contacts, key: int, first: int, second: int, source: int, normal: Vector, gap: float) -> int:
    """With no room left it reuses the last point, and the driver runs the step again with more."""
    points, point = contacts.points, contacts.tally[POINTS]
    if point == len(points.key):
        point, contacts.tally[FULL] = point - 1, 1
    contacts.tally[POINTS] = point + 1
    points.key[point], points.first[point], points.second[point], points.source[point] = key, first, second, source
    points.gap[point] = gap
    put(points.normal, point, normal)
    return point


@inline
def set_arms(model: Model, contacts: Contacts, point: int, first_arm: Vector, second_arm: Vector) -> None:
    points, normal = contacts.points, get(contacts.points.normal, point)
    put(points.first_arm, point, first_arm)
    put(points.second_arm, point, second_arm)
    points.normal_yield[point] = _pair_yield(model, contacts, point, normal, normal)
    points.normal_mass[point] = 1 / points.normal_yield[point]
    if model.planar:
        side = (-normal[1], normal[0], 0.0)
        points.friction_mass[point] = 1 / _pair_yield(model, contacts, point, side, side)
    else:
        points.friction_mass[point] = _least_sliding_mass(model, contacts, point, normal)


@kernel
def _least_sliding_mass(model: Model, contacts: Contacts, point: int, normal: Vector) -> float:
    """One mass for every direction of sliding, which keeps friction exactly opposed to the slip."""
    side = cross(normal, (1.0, 0.0, 0.0) if abs(normal[0]) < 0.7 else (0.0, 1.0, 0.0))
    side = scale(side, 1 / norm(side))
    other = cross(normal, side)
    a, b = _pair_yield(model, contacts, point, side, side), _pair_yield(model, contacts, point, other, other)
    coupling = _pair_yield(model, contacts, point, side, other)
    return 1 / ((a + b) / 2 + math.sqrt((a - b) ** 2 / 4 + coupling**2))


@inline
def relative_motion(
    state: State, contacts: Contacts, first: int, second: int, first_arm: Vector, second_arm: Vector
) -> tuple[Vector, Vector]:
    """The second point's velocity against the first's, and the same for their centripetal accelerations."""
    first_spin, second_spin = (
        get(state.motion, contacts.spin_slot[first]),
        get(state.motion, contacts.spin_slot[second]),
    )
    first_sweep, second_sweep = cross(first_spin, first_arm), cross(second_spin, second_arm)
    velocity = subtract(add(get(state.motion, second), second_sweep), add(get(state.motion, first), first_sweep))
    return velocity, subtract(cross(second_spin, second_sweep), cross(first_spin, first_sweep))


@inline
def add_touching(
    model: Model,
    state: State,
    contacts: Contacts,
    first: int,
    second: int,
    core: Vector,
    normal: Vector,
    distance: float,
    carrier: int,
    edge: Vector,
) -> None:
    """A point where two shapes come near. A shape is a core, thickened by its radius.

    `core` is the nearest point of the first core, and the second's is `distance` along the normal. The
    `carrier` has a face there or, if `edge` is not zero, an edge in that direction.
    """
    shapes, points = model.shapes, contacts.points
    gap = distance - shapes.radius[first] - shapes.radius[second]
    if not gap <= contacts.reach[first] + contacts.reach[second]:
        return
    point = new_point(contacts, second * len(state.position) + first, first, second, SHAPES, normal, gap)
    points.friction[point] = shapes.friction[first] * shapes.friction[second]
    points.restitution[point] = shapes.restitution[first] * shapes.restitution[second]
    points.slop[point] = SLOP * min(shapes.thickness[first], shapes.thickness[second])

    first_arm = subtract(core, get(state.position, first))
    second_arm = subtract(add(core, scale(normal, distance)), get(state.position, second))
    # Both bodies are pushed at one place, midway across the gap, so angular momentum is kept.
    middle = shapes.radius[first] + gap / 2
    set_arms(
        model, contacts, point, add(first_arm, scale(normal, middle)), add(second_arm, scale(normal, middle - distance))
    )

    if carrier == NEITHER and shapes.lever[first] == 0 and shapes.lever[second] == 0:  # two balls: spin plays no part
        velocity = subtract(get(state.motion, second), get(state.motion, first))
        points.swing[point] = 0.0
        points.curve[point] = (dot(velocity, velocity) - dot(velocity, normal) ** 2) / max(distance, points.slop[point])
        return
    is_face = carrier != NEITHER and dot(edge, edge) == 0
    if carrier == FIRST_BODY:
        first_arm = add(first_arm, scale(normal, distance * is_face))
    elif carrier == SECOND_BODY:
        second_arm = subtract(second_arm, scale(normal, distance * is_face))
    velocity, centripetal = relative_motion(state, contacts, first, second, first_arm, second_arm)
    slide = subtract(velocity, scale(normal, dot(velocity, normal)))
    straight = slide if is_face else scale(edge, dot(slide, edge))
    spin = (
        ZERO
        if carrier == NEITHER
        else get(state.motion, contacts.spin_slot[first if carrier == FIRST_BODY else second])
    )
    points.swing[point] = dot(normal, centripetal) + 2 * dot(cross(spin, normal), straight)
    around = subtract(slide, straight)
    points.curve[point] = dot(around, around) / distance if distance > points.slop[point] else 0.0
