"""Finds impulses at the chosen points: each gap's rate reaches its target, within Coulomb's law and the joints.

Projected Gauss-Seidel sweeps, with an exact projection onto the joints after each. Where there is time for
many sweeps, nonsmooth conjugate gradients (Silcowitz-Hansen and others, 2010) speed them up.
"""

import math

from sandbox.physics.bundle import Vectors, flat
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.points import turn_response
from sandbox.physics.contacts.store import CHOSEN, LIMIT, Contacts
from sandbox.physics.joints.linear import add_rates
from sandbox.physics.joints.projection import constrain, has_joints
from sandbox.physics.model import Model
from sandbox.physics.vectors import ZERO, Vector, accumulate, add, assign, clear, cross, dot, get, put, scale, subtract
from sandbox.physics.workspace import Workspace

WORK = 24_000  # point updates in one solve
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
            assign(contacts.motion_before, motion)
        worst, size = _sweep(model, contacts, motion, rubbing)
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
        normal, velocity = get(points.normal, point), velocity_at(model, contacts, motion, point)
        rate, mass = dot(velocity, normal), points.normal_mass[point]
        impulse = min(max(points.impulse[point] + mass * (points.target[point] - rate), points.least[point]), points.most[point])
        change, slip = impulse - points.impulse[point], ZERO
        points.impulse[point], points.stride[point] = impulse, change
        if rubbing and points.source[point] > LIMIT:
            grip = subtract(get(points.grip, point), scale(subtract(velocity, scale(normal, rate)), points.friction_mass[point]))
            squared, bound = dot(grip, grip), points.friction[point] * impulse
            if squared > bound * bound:
                grip = scale(grip, bound / math.sqrt(squared))
            slip = subtract(grip, get(points.grip, point))
            put(points.grip, point, grip)
        put(points.grip_stride, point, slip)
        push = add(scale(normal, change), slip)
        squared = dot(push, push)
        if squared > 0:
            strike(model, contacts, motion, point, push)
            inverse = 1 / mass
            size, worst = size + squared * inverse, max(worst, squared * inverse * inverse)
    return math.sqrt(worst), size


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
        points.heading[point] = further + points.stride[point]
        put(points.grip_heading, point, add(grip_further, get(points.grip_stride, point)))
    now, before, heading = flat(motion), flat(contacts.motion_before), flat(contacts.motion_heading)
    for index in range(len(now)):
        now[index] += share * heading[index] if share > 0 else 0.0
        heading[index] = now[index] - before[index]
