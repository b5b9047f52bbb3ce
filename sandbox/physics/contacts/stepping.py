"""One step among things that can touch.

The step is cut into segments that end where something is about to be hit, so that a lone impact is located in
time and the solver's own method does all the moving. Where impacts are too many to take one by one, the rest
of the step is taken as a *crowd*: impacts happen between segments, a little early or late.
"""

import math
from typing import Any

from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.contacts.detect import detect, has_outrun_reach, turning_time
from sandbox.physics.contacts.impacts import crowd_time, find_rest_speeds, resolve_impacts
from sandbox.physics.contacts.impulses import rate_at
from sandbox.physics.contacts.lasting import (
    find_steady_forces,
    lay_on_forces,
    lift_forces,
    part_overlaps,
    respond_to_known_forces,
    sort_points,
    stop_closing,
)
from sandbox.physics.contacts.store import FRESH, FULL, POINTS, STARTED, TOUCHES, WORKED, Contacts, NoContacts
from sandbox.physics.contacts.touches import remember
from sandbox.physics.dynamics import accelerate
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.projection import has_joints
from sandbox.physics.model import Model
from sandbox.physics.state import INPUT, LOST, State
from sandbox.physics.steppers.step import NO_ROOM, OK, step
from sandbox.physics.vectors import add_scaled, assign
from sandbox.physics.workspace import Workspace

BUDGET = 80_000  # bodies and points visited for the sake of single impacts in one step
LASTING_WEIGHT = 25
SMALL = 16  # lasting points, up to which a step is divided for accuracy
SHORTFALL = 0.98  # a long approach stops short, and the rest is foreseen far more exactly
CROWD_PASSES, CROWD_SEGMENTS = 3, 16
BRIEF = 1e-4  # of a step: too short to tell forces from rounding, so the known ones are kept
FIRST_EFFORT = 20  # with no forces to start from, the first solve needs longer


def step_among(
    contacts: Any, method: Any, model: Model, state: State, work: Workspace, until: float, duration: float, dt: float
) -> int:
    """As `step`, with contact. A duration of 0 only finds the contact forces."""
    raise TypeError("step_among() exists only inside kernels")


@implements(step_among, NoContacts)
def _step_freely(
    contacts: NoContacts,
    method: Any,
    model: Model,
    state: State,
    work: Workspace,
    until: float,
    duration: float,
    dt: float,
) -> int:
    return step(method, model, state, work, until, duration)


@implements(step_among, Contacts)
def _step(
    contacts: Contacts,
    method: Any,
    model: Model,
    state: State,
    work: Workspace,
    until: float,
    duration: float,
    dt: float,
) -> int:
    horizon, budget = min(dt, contacts.longest), BUDGET * contacts.effort
    if not contacts.tally[STARTED]:
        _find_starting_forces(model, state, work, contacts, horizon, dt)
    left, spent, passes = duration, 0, 0
    while left > 0 and not contacts.tally[FULL]:
        _survey(model, state, work, contacts, horizon, dt)
        segment, lasting = _even_part(left, horizon), 0
        if contacts.tally[POINTS]:
            weight = len(state.position) + contacts.tally[POINTS] + LASTING_WEIGHT * contacts.tally[TOUCHES]
            crowded, early = spent + weight > budget, 0.0
            if crowded:
                spent = budget
                segment = early = _even_part(
                    left, min(horizon, max(crowd_time(model, state, contacts), dt / CROWD_SEGMENTS))
                )
            if passes < CROWD_PASSES and resolve_impacts(model, state, work, contacts, early):
                spent, passes = spent + weight + contacts.tally[WORKED] // 2, passes + crowded
                if not crowded or has_outrun_reach(state, contacts, horizon):
                    contacts.tally[FRESH] = 0
                    remember(contacts)
                    continue
            lasting = _foresee(model, state, work, contacts, dt, early)
            segment = _even_part(left, min(segment, _longest_segment(model, state, contacts, dt, lasting)))
            soonest, arrivals = (segment, 0) if crowded else _next_impact(model, state, contacts, segment)
            if arrivals and spent + 4 * arrivals * weight > budget:
                spent = budget
                continue
            if arrivals:
                segment = min(segment, max(soonest * (SHORTFALL if soonest > 1e-3 * dt else 1.0), 1e-14 * dt))
                spent += weight
        left, passes = left - segment if segment < left else 0.0, 0
        outcome = _move(contacts, method, model, state, work, until - left, segment, horizon, dt, lasting)
        if outcome != OK:
            return outcome
    return NO_ROOM if contacts.tally[FULL] else OK


@kernel
def _foresee(model: Model, state: State, work: Workspace, contacts: Contacts, dt: float, early: float) -> int:
    """Finds contacts.pressed, and how many points are lasting."""
    respond_to_known_forces(model, work, contacts, contacts.pressed)
    add_scaled(contacts.pressed, contacts.free, 1.0)
    return sort_points(model, state, contacts, dt, early)


@kernel
def _longest_segment(model: Model, state: State, contacts: Contacts, dt: float, lasting: int) -> float:
    longest = max(turning_time(model, state, contacts), dt / 256)
    if contacts.tally[TOUCHES] or len(model.torsions.first):
        substeps = contacts.substeps if lasting <= SMALL or contacts.effort > 1 else 1
        longest = min(longest, contacts.longest_lasting, dt / substeps)
    return longest


@inline
def _even_part(left: float, longest: float) -> float:
    return left / max(math.ceil(left / longest - 1e-9), 1)


@kernel
def _survey(model: Model, state: State, work: Workspace, contacts: Contacts, horizon: float, dt: float) -> None:
    accelerate(model, state, work, work.anchor)
    assign(contacts.free, work.acceleration)
    if not contacts.tally[FRESH]:
        detect(model, state, contacts, horizon)
        find_rest_speeds(model, state, contacts, dt)


@kernel
def _find_starting_forces(
    model: Model, state: State, work: Workspace, contacts: Contacts, horizon: float, dt: float
) -> None:
    contacts.tally[STARTED] = 1
    _survey(model, state, work, contacts, horizon, dt)
    if _foresee(model, state, work, contacts, dt, 0.0):
        booked = state.ledger[INPUT], state.ledger[LOST]
        find_steady_forces(model, state, work, contacts, dt, dt, FIRST_EFFORT)
        state.ledger[INPUT], state.ledger[LOST] = booked


@kernel
def _move(
    contacts: Contacts,
    method: Any,
    model: Model,
    state: State,
    work: Workspace,
    until: float,
    segment: float,
    horizon: float,
    dt: float,
    lasting: int,
) -> int:
    parted = contacts.tally[POINTS] > 0 and part_overlaps(model, state, work, contacts, segment / dt)
    brief = segment < BRIEF * dt
    loaded = (
        lasting > 0 and not brief and find_steady_forces(model, state, work, contacts, segment, dt, contacts.effort)
    )
    if loaded:
        lay_on_forces(model, state, work, contacts)
    elif not brief:
        contacts.tally[TOUCHES] = 0
    if loaded or parted or has_joints(model) or not model.planar:
        apply_forces(model, state, work)  # as the method expects to find them
    outcome = step(method, model, state, work, until, segment)
    contacts.tally[FRESH] = 0
    if loaded and outcome == OK:
        kinetic = lift_forces(model, state, work, contacts, segment)
        _survey(model, state, work, contacts, horizon, dt)
        stop_closing(model, state, work, contacts, segment, kinetic)
    return outcome


@kernel
def _next_impact(model: Model, state: State, contacts: Contacts, within: float) -> tuple[float, int]:
    """When the first gap closes, and how many do. Leaving out a curve that opens a gap makes this never late."""
    points, soonest, arrivals = contacts.points, within, 0
    for point in range(contacts.tally[POINTS]):
        if not points.lasting[point]:
            gap, rate = max(points.gap[point], 0.0), rate_at(model, contacts, state.motion, point)
            urge = (
                rate_at(model, contacts, contacts.pressed, point) + points.swing[point] + min(points.curve[point], 0.0)
            )
            squared, time = rate * rate - 2 * urge * gap, math.inf
            if squared >= 0 and rate < 0:
                time = 2 * gap / (math.sqrt(squared) - rate)
            elif urge < 0:
                time = (rate + math.sqrt(squared)) / -urge
            if time < within:
                soonest, arrivals = min(soonest, time), arrivals + 1
    return soonest, arrivals
