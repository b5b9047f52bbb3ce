"""Finds impulses at the chosen points: each gap's rate reaches its target, within Coulomb's law and the joints.

Projected Gauss-Seidel sweeps, with an exact projection onto the joints after each. Where there is time for
many sweeps, nonsmooth conjugate gradients (Silcowitz-Hansen and others, 2010) speed them up.
"""

import math

from sandbox.physics.bundle import Floats, Vectors, flat
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.points import turn_response
from sandbox.physics.contacts.store import CHOSEN, LIMIT, SHAPES, WORKED, Contacts, Points
from sandbox.physics.joints.linear import add_rates
from sandbox.physics.joints.projection import constrain, has_joints
from sandbox.physics.model import Model
from sandbox.physics.vectors import (
    ZERO,
    Vector,
    accumulate,
    add,
    assign,
    clear,
    cross,
    dot,
    get,
    norm,
    put,
    scale,
    subtract,
)
from sandbox.physics.workspace import Workspace

WORK = 16_000  # point updates in one solve
LEAST_SWEEPS, MOST_SWEEPS, CONJUGATE_FROM = 2, 600, 6


@inline
def velocity_at(model: Model, contacts: Contacts, motion: Vectors, point: int) -> Vector:
    """Of the second body against the first; for a limit or a motor, its spin."""
    points = contacts.points
    first, second = points.first[point], points.second[point]
    first_slot, second_slot = contacts.spin_slot[first], contacts.spin_slot[second]
    if points.source[point] <= LIMIT:
        return subtract(get(motion, second_slot), get(motion, first_slot))
    a, b = get(points.first_arm, point), get(points.second_arm, point)
    if model.planar:
        first_spin, second_spin = motion[first_slot, 2], motion[second_slot, 2]
        x = motion[second, 0] - motion[first, 0] - second_spin * b[1] + first_spin * a[1]
        return x, motion[second, 1] - motion[first, 1] + second_spin * b[0] - first_spin * a[0], 0.0
    turning = subtract(cross(get(motion, second_slot), b), cross(get(motion, first_slot), a))
    return add(subtract(get(motion, second), get(motion, first)), turning)


@inline
def rate_at(model: Model, contacts: Contacts, motion: Vectors, point: int) -> float:
    return dot(velocity_at(model, contacts, motion, point), get(contacts.points.normal, point))


@inline
def _strike_body(model: Model, contacts: Contacts, motion: Vectors, body: int, arm: Vector, impulse: Vector) -> None:
    mobility, slot = model.bodies.mobility[body, 0], contacts.spin_slot[body]
    if model.planar:
        motion[body, 0] += mobility * impulse[0]
        motion[body, 1] += mobility * impulse[1]
        motion[slot, 2] += contacts.turnability[3 * body + 2, 2] * (arm[0] * impulse[1] - arm[1] * impulse[0])
    else:
        accumulate(motion, body, scale(impulse, mobility))
        accumulate(motion, slot, turn_response(model, contacts, body, cross(arm, impulse)))


@inline
def strike(model: Model, contacts: Contacts, motion: Vectors, point: int, impulse: Vector) -> None:
    points = contacts.points
    first, second, opposite = points.first[point], points.second[point], scale(impulse, -1.0)
    if points.source[point] <= LIMIT:
        accumulate(motion, contacts.spin_slot[first], turn_response(model, contacts, first, opposite))
        accumulate(motion, contacts.spin_slot[second], turn_response(model, contacts, second, impulse))
    else:
        _strike_body(model, contacts, motion, first, get(points.first_arm, point), opposite)
        _strike_body(model, contacts, motion, second, get(points.second_arm, point), impulse)


@inline
def choose(contacts: Contacts, point: int, target: float) -> None:
    """Puts a point into the next solve, pushing only, from no impulse."""
    points = contacts.points
    contacts.chosen[contacts.tally[CHOSEN]] = point
    contacts.tally[CHOSEN] += 1
    points.target[point], points.least[point], points.most[point], points.impulse[point] = target, 0.0, math.inf, 0.0
    put(points.grip, point, ZERO)


@kernel
def solve_impulses(
    model: Model, work: Workspace, contacts: Contacts, motion: Vectors, rubbing: bool, tolerance: float, effort: int
) -> bool:
    """Changes `motion`, which must already contain the impulses that the points start with.

    Returns whether the last sweep changed no rate by more than `tolerance`.
    """
    sweeps = max(LEAST_SWEEPS, min(MOST_SWEEPS, WORK // (contacts.tally[CHOSEN] + len(work.gap) + 1))) * effort
    conjugate, previous = sweeps >= CONJUGATE_FROM, 0.0
    if has_joints(model):  # whatever J·motion is, the impulses must leave it so
        clear(work.bias)
        add_rates(model.sparsity, work.anchor.jacobian, motion, work.bias)
        for row in range(len(work.bias)):
            work.bias[row] = -work.bias[row]
    for sweep in range(sweeps):
        if conjugate:
            _mark(contacts, motion)
        worst, size = _sweep(model, contacts, motion, rubbing)
        contacts.tally[WORKED] += contacts.tally[CHOSEN]
        if has_joints(model):
            constrain(model, work, work.anchor, motion)
        if worst <= tolerance:
            return True
        if conjugate and sweep < sweeps - 1:
            _press_on(contacts, motion, size / previous if size < previous else 0.0)
            previous = size
    return False


@kernel
def _sweep(model: Model, contacts: Contacts, motion: Vectors, rubbing: bool) -> tuple[float, float]:
    """Returns the greatest change of a rate, and the energy of all the changes."""
    points, worst, size = contacts.points, 0.0, 0.0
    for point in contacts.chosen[: contacts.tally[CHOSEN]]:
        if model.planar and points.source[point] > LIMIT:
            squared = _relax_in_plane(model, contacts, flat(motion), point, rubbing)
        else:
            squared = _relax(model, contacts, motion, point, rubbing)
        energy = squared * points.normal_yield[point]
        size, worst = size + energy, max(worst, energy * points.normal_yield[point])
    return math.sqrt(worst), size


@inline
def _press(points: Points, point: int, rate: float) -> float:
    """Moves the normal impulse to where it meets the target, within its bounds. Returns the change."""
    impulse = points.impulse[point] + points.normal_mass[point] * (points.target[point] - rate)
    impulse = min(max(impulse, points.least[point]), points.most[point])
    change = impulse - points.impulse[point]
    points.impulse[point] = impulse
    return change


@kernel
def _relax(model: Model, contacts: Contacts, motion: Vectors, point: int, rubbing: bool) -> float:
    """Satisfies this point alone. Returns the square of the impulse that it took."""
    points, normal, velocity = (
        contacts.points,
        get(contacts.points.normal, point),
        velocity_at(model, contacts, motion, point),
    )
    rate, slip = dot(velocity, normal), ZERO
    change = _press(points, point, rate)
    if rubbing and points.source[point] == SHAPES:
        grip = subtract(
            get(points.grip, point), scale(subtract(velocity, scale(normal, rate)), points.friction_mass[point])
        )
        grip = scale(grip, min(1.0, points.friction[point] * points.impulse[point] / (norm(grip) + 1e-300)))
        slip = subtract(grip, get(points.grip, point))
        put(points.grip, point, grip)
    push = add(scale(normal, change), slip)
    strike(model, contacts, motion, point, push)
    return dot(push, push)


@inline
def _relax_in_plane(model: Model, contacts: Contacts, motion: Floats, point: int, rubbing: bool) -> float:
    """In 2D friction is a single number between two bounds, which halves the cost of a large pile."""
    points = contacts.points
    first, second = points.first[point], points.second[point]
    a, b, turn_a, turn_b = 3 * first, 3 * second, 3 * contacts.spin_slot[first] + 2, 3 * contacts.spin_slot[second] + 2
    (nx, ny, _), (ax, ay, _), (bx, by, _) = (
        get(points.normal, point),
        get(points.first_arm, point),
        get(points.second_arm, point),
    )
    vx = motion[b] - motion[a] - motion[turn_b] * by + motion[turn_a] * ay
    vy = motion[b + 1] - motion[a + 1] + motion[turn_b] * bx - motion[turn_a] * ax
    change = _press(points, point, vx * nx + vy * ny)
    x, y = change * nx, change * ny
    if rubbing:
        bound = points.friction[point] * points.impulse[point]
        grip = points.grip[point, 1] * nx - points.grip[point, 0] * ny
        slip = min(max(grip - points.friction_mass[point] * (vy * nx - vx * ny), -bound), bound) - grip
        points.grip[point, 0], points.grip[point, 1] = -(grip + slip) * ny, (grip + slip) * nx
        x, y = x - slip * ny, y + slip * nx
    mobility_a, mobility_b = model.bodies.mobility[first, 0], model.bodies.mobility[second, 0]
    motion[a], motion[a + 1] = motion[a] - mobility_a * x, motion[a + 1] - mobility_a * y
    motion[b], motion[b + 1] = motion[b] + mobility_b * x, motion[b + 1] + mobility_b * y
    motion[turn_a] -= contacts.turnability[3 * first + 2, 2] * (ax * y - ay * x)
    motion[turn_b] += contacts.turnability[3 * second + 2, 2] * (bx * y - by * x)
    return x * x + y * y


@kernel
def _mark(contacts: Contacts, motion: Vectors) -> None:
    points = contacts.points
    assign(contacts.motion_before, motion)
    for point in contacts.chosen[: contacts.tally[CHOSEN]]:
        points.impulse_before[point] = points.impulse[point]
        put(points.grip_before, point, get(points.grip, point))


@kernel
def _press_on(contacts: Contacts, motion: Vectors, share: float) -> None:
    """Goes further by `share` of the direction so far, then adds the last sweep to it. 0 starts afresh."""
    points = contacts.points
    for point in contacts.chosen[: contacts.tally[CHOSEN]]:
        further, grip_further = 0.0, ZERO
        if share > 0:
            further, grip_further = share * points.heading[point], scale(get(points.grip_heading, point), share)
        points.impulse[point] += further
        accumulate(points.grip, point, grip_further)
        points.heading[point] = points.impulse[point] - points.impulse_before[point]
        put(points.grip_heading, point, subtract(get(points.grip, point), get(points.grip_before, point)))
    now, before, heading = flat(motion), flat(contacts.motion_before), flat(contacts.motion_heading)
    for index in range(len(now)):
        now[index] += share * heading[index] if share > 0 else 0.0
        heading[index] = now[index] - before[index]
