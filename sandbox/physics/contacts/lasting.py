"""Lasting contact: the forces that hold over one segment while the solver's own method moves the bodies.

It is RATTLE with one-sided joints. Before the segment, find the steady forces that leave no gap negative at
its end. After it, swap their second half for impulses that leave no loaded gap closing.
"""

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.impacts import LIVELY, TOUCHING, would_sink
from sandbox.physics.contacts.impulses import choose, rate_at, solve_impulses, strike
from sandbox.physics.contacts.store import CHOSEN, MOTOR, POINTS, SHAPES, TOUCHES, Contacts
from sandbox.physics.contacts.touches import adopt_impulses, apply_touches, remember
from sandbox.physics.joints.projection import has_joints, move_anchor, project_motion, settle
from sandbox.physics.measure import all_kinetic
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace, respond_all
from sandbox.physics.state import INPUT, LOST, State
from sandbox.physics.vectors import (
    add,
    add_scaled,
    assign,
    clear,
    dot,
    get,
    inner,
    largest,
    put,
    rotate,
    scale,
    subtract,
    turn_by,
)
from sandbox.physics.workspace import Workspace

TOLERANCE = 1e-8  # of the speed that the forces would add in a segment
PILE, PILE_SLOPS = 4000, 20.0  # among more points than this, a deeper overlap is let be
PARTING = 40.0  # slops a step: how fast an overlap is undone


@kernel
def sort_points(model: Model, state: State, contacts: Contacts, dt: float, early: float) -> int:
    """Marks and counts the points that rest or are about to; in a crowd, also all that cannot be left to bounce."""
    points, count = contacts.points, 0
    for point in range(contacts.tally[POINTS]):
        dull_in_crowd = early > 0 and points.restitution[point] < LIVELY
        lasting = dull_in_crowd or points.source[point] == MOTOR or points.pressure[point] > 0
        if not lasting:
            rate, rest = rate_at(model, contacts, state.motion, point), points.rest_speed[point]
            lasting = abs(rate) <= rest and points.gap[point] <= max(rest * dt, TOUCHING * points.slop[point])
            lasting = lasting or (early > 0 and rate < 0 and would_sink(contacts, point, rate * early))
        points.lasting[point] = lasting
        count += lasting
    return count


@kernel
def respond_to_known_forces(model: Model, work: Workspace, contacts: Contacts, out: Vectors) -> None:
    """The acceleration that the points' last known forces give."""
    points = contacts.points
    clear(out)
    for point in range(contacts.tally[POINTS]):
        if points.pressure[point] != 0:
            strike(
                model,
                contacts,
                out,
                point,
                add(scale(get(points.normal, point), points.pressure[point]), get(points.shear, point)),
            )
    if has_joints(model):
        project_motion(model, work, work.anchor, out)


@inline
def _choose_warm(contacts: Contacts, point: int, target: float, half: float) -> None:
    points = contacts.points
    choose(contacts, point, target)
    if points.pressure[point] != 0:
        points.impulse[point] = half * points.pressure[point]
        put(points.grip, point, scale(get(points.shear, point), half))
    if points.source[point] == MOTOR:
        points.target[point], points.most[point] = points.gap[point], half * points.friction[point]
        points.least[point] = -points.most[point]


@inline
def _tolerance(state: State, contacts: Contacts, half: float) -> float:
    return TOLERANCE * half * largest(contacts.free) + 1e-13 * largest(state.motion)


@kernel
def find_steady_forces(
    model: Model, state: State, work: Workspace, contacts: Contacts, duration: float, dt: float, effort: int
) -> bool:
    """Solves for the mean velocity over the segment. Returns whether any point is loaded."""
    points, half, contacts.tally[CHOSEN] = contacts.points, duration / 2, 0
    for point in range(contacts.tally[POINTS]):
        if points.lasting[point]:
            gap, curve = points.gap[point], points.curve[point]
            # An overlap is undone by moving, never by pushing, so that it cannot turn into speed.
            closing = max(
                gap / (max(duration, dt / 4) if gap <= points.slop[point] else duration),
                -1e-3 * points.rest_speed[point],
            )
            bend = points.swing[point] + (curve if gap <= points.slop[point] else min(curve, 0.0))
            _choose_warm(contacts, point, -closing - half * bend, half)
    assign(contacts.motion, state.motion)
    add_scaled(contacts.motion, contacts.pressed, half)
    solve_impulses(model, work, contacts, contacts.motion, True, _tolerance(state, contacts, half), effort)
    adopt_impulses(contacts, half)
    remember(contacts)
    _book_motors(model, state, contacts, state.motion, contacts.motion, 0.5)
    return contacts.tally[TOUCHES] > 0


@kernel
def lay_on_forces(model: Model, state: State, work: Workspace, contacts: Contacts) -> None:
    apply_touches(model, contacts.touches[: contacts.tally[TOUCHES]], work.load)
    assign(contacts.start_position, state.position)
    assign(contacts.start_motion, state.motion)


@kernel
def lift_forces(model: Model, state: State, work: Workspace, contacts: Contacts, duration: float) -> float:
    """Takes the steady forces off, and their second half out of the motion. Returns the kinetic energy before."""
    forces, done, bodies = contacts.motion, 0.0, len(state.position)
    assign(forces, work.load)
    add_scaled(forces, model.bodies.weight, -1.0)
    assign(work.load, model.bodies.weight)
    for slot in range(len(forces)):
        if slot < bodies:
            done += dot(get(forces, slot), subtract(get(state.position, slot), get(contacts.start_position, slot)))
        else:
            done += (
                dot(get(forces, slot), add(get(state.motion, slot), get(contacts.start_motion, slot))) * duration / 2
            )
    state.ledger[LOST] -= done
    kinetic = all_kinetic(model, state)
    respond_all(model, state, forces, contacts.pressed)
    add_scaled(state.motion, contacts.pressed, -duration / 2)
    if has_joints(model):
        project_motion(model, work, work.anchor, state.motion)
    return kinetic


@inline
def _is_resting(model: Model, state: State, contacts: Contacts, point: int) -> bool:
    points = contacts.points
    dull_and_closed = points.gap[point] <= 0 and points.restitution[point] < 1
    return dull_and_closed and rate_at(model, contacts, state.motion, point) > -points.rest_speed[point]


@kernel
def stop_closing(
    model: Model, state: State, work: Workspace, contacts: Contacts, duration: float, kinetic: float
) -> None:
    """The closing solve, on the points found after the segment."""
    points, half, contacts.tally[CHOSEN] = contacts.points, duration / 2, 0
    for point in range(contacts.tally[POINTS]):
        if points.pressure[point] != 0 or points.source[point] == MOTOR or _is_resting(model, state, contacts, point):
            # A first-order method can stop short of what it was held back for, and must be let on.
            _choose_warm(contacts, point, min(points.slop[point] - points.gap[point], 0.0) / duration, half)
    respond_to_known_forces(model, work, contacts, contacts.pressed)
    add_scaled(state.motion, contacts.pressed, half)
    solve_impulses(model, work, contacts, state.motion, True, _tolerance(state, contacts, half), contacts.effort)
    adopt_impulses(contacts, half)
    remember(contacts)
    state.ledger[LOST] += kinetic - all_kinetic(model, state)  # the work of the impulses
    _book_motors(model, state, contacts, contacts.start_motion, state.motion, 0.75)


@kernel
def _book_motors(model: Model, state: State, contacts: Contacts, before: Vectors, after: Vectors, share: float) -> None:
    """All the points' work is booked as lost; a motor's share is moved to input. One set to 0 is a brake.

    An impulse acts at the mean rate of its half of the segment, which is `share` of the way to `after`.
    """
    points = contacts.points
    for point in contacts.chosen[: contacts.tally[CHOSEN] if len(model.torsions.first) else 0]:
        if points.source[point] == MOTOR and points.gap[point] != 0:
            rate = (1 - share) * rate_at(model, contacts, before, point) + share * rate_at(
                model, contacts, after, point
            )
            done = points.impulse[point] * rate
            state.ledger[INPUT] += done
            state.ledger[LOST] += done


@kernel
def part_overlaps(model: Model, state: State, work: Workspace, contacts: Contacts, share: float) -> bool:
    """Moves overlapping bodies apart, leaving their velocities alone. `share` is the segment's part of a step."""
    points, deepest = contacts.points, 0.0
    tolerated = PILE_SLOPS if contacts.tally[POINTS] > PILE else 1.0
    for point in range(contacts.tally[POINTS]):
        if (
            points.lasting[point]
            and points.source[point] != MOTOR
            and points.gap[point] < -tolerated * points.slop[point]
        ):
            deepest = max(deepest, -points.gap[point])
    if deepest == 0:
        return False
    contacts.tally[CHOSEN] = 0
    for point in range(contacts.tally[POINTS]):
        if points.source[point] != MOTOR:
            fastest = PARTING * share * points.slop[point] * (1 if points.source[point] == SHAPES else 20)
            # In a pile, shallow overlaps give way a little, which keeps the repair local.
            excess = -points.gap[point] - (tolerated - 1) / 2 * points.slop[point]
            choose(contacts, point, min(excess, fastest * points.lasting[point]))
    shift = contacts.motion
    clear(shift)
    solve_impulses(model, work, contacts, shift, False, 1e-6 * deepest, contacts.effort)
    displace(model, state, shift, 1.0)
    for slot in range(len(shift) if model.planar else len(state.position), len(shift)):
        put(state.motion, slot, rotate(turn_by(get(shift, slot)), get(state.motion, slot)))  # keeps a tumbler's energy
    state.ledger[LOST] += inner(work.force, shift)  # the contacts did this work against the applied forces
    if has_joints(model):
        settle(model, state, work)
        move_anchor(work)
    return True
