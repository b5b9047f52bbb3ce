"""Turns pymunk's contact impulses into touches, and books their work."""

import math

from sandbox.physics.bundle import Matrix, WholeMatrix
from sandbox.physics.compiler import entry, kernel
from sandbox.physics.contact.rows import belt_motion
from sandbox.physics.forces import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import GAP, Account, Model, StopKind
from sandbox.physics.state import IMPACTS, INPUT, LOST, TIME, State
from sandbox.physics.touches import LOAD, apply_touches, evaluate_stops, stop_rate, write_contact, write_stop
from sandbox.physics.vectors import ZERO, add_scaled, assign, clear, dot, get, inner, scale, subtract
from sandbox.physics.workspace import Workspace

# An arbiter's whole numbers; and its floats: the impulse on its first body, its normal and two pairs of points.
FIRST_BODY, SECOND_BODY, IS_NEW, COUNT = range(4)
IMPULSE, NORMAL, POINTS, FLOATS = 0, 2, 4, 12


@entry
def adopt_touches(
    model: Model, before: State, state: State, work: Workspace, whole: WholeMatrix, floats: Matrix, stops: Matrix,
    dt: float, touches: Matrix,
) -> None:  # fmt: skip
    """Fills a row of `touches` for each arbiter, then for each of `stops`: a joint's two stops, and its impulse."""
    for arbiter in range(len(whole)):
        first, second = whole[arbiter, FIRST_BODY], whole[arbiter, SECOND_BODY]
        x = y = 0.0
        for place in range(2 * whole[arbiter, COUNT]):  # only the sum is known, so it acts at the middle
            x += floats[arbiter, POINTS + 2 * place] / (2 * whole[arbiter, COUNT])
            y += floats[arbiter, POINTS + 2 * place + 1] / (2 * whole[arbiter, COUNT])
        load = (-floats[arbiter, IMPULSE] / dt, -floats[arbiter, IMPULSE + 1] / dt, 0.0)
        arms = subtract((x, y, 0.0), get(state.position, first)), subtract((x, y, 0.0), get(state.position, second))
        normal = (floats[arbiter, NORMAL], floats[arbiter, NORMAL + 1], 0.0)
        write_contact(touches, arbiter, first, second, arms[0], arms[1], normal, load, ZERO)
        belts = belt_motion(model, first, normal, ZERO)[0], belt_motion(model, second, scale(normal, -1.0), ZERO)[0]
        for account in (INPUT, LOST):  # what the bodies gain is taken off the loss below
            state.ledger[account] += dot(load, subtract(belts[0], belts[1])) * dt
        if whole[arbiter, IS_NEW] != 0 and (load[0] != 0 or load[1] != 0) and before.ledger[TIME] > 0:
            state.ledger[IMPACTS] += 1
    evaluate_stops(model, state, work)
    motors = len(model.rows.driven) > 0
    for joint in range(len(stops)):
        stop, other = int(stops[joint, 0]), int(stops[joint, 1])
        is_motor = model.stops.kind[stop] == StopKind.DRY
        nearer = other if work.stop_table[other, GAP] < work.stop_table[stop, GAP] else stop
        write_stop(touches, len(whole) + joint, nearer, 0.0 if is_motor else stops[joint, 2] / dt)
        motors = motors or is_motor
    if motors:
        _drive_motors(model, before, state, work, stops, dt, touches)
    clear(work.push)
    apply_touches(model, state, work, touches, work.push)
    state.ledger[LOST] -= (inner(work.push, before.motion) + inner(work.push, state.motion)) * dt / 2


@kernel
def _drive_motors(
    model: Model, before: State, state: State, work: Workspace, stops: Matrix, dt: float, touches: Matrix
) -> None:
    """pymunk gives only the size of a motor's impulse. Its sign is that of the turning left unexplained."""
    apply_touches(model, state, work, touches, work.load)
    apply_forces(model, state, work)
    clear(work.load)
    unexplained = work.base.motion
    assign(unexplained, state.motion)
    add_scaled(unexplained, before.motion, -1.0)
    add_scaled(unexplained, work.acceleration, -dt)
    linearise(model, state, work, work.current)
    project_motion(model, work, work.current, unexplained)
    for row in model.rows.driven:  # an ideal motor's impulse is the one that best explains the motion
        state.ledger[INPUT] -= work.multiplier[row] * work.current.offset[row]
    for joint in range(len(stops)):
        stop = int(stops[joint, 0])
        if model.stops.kind[stop] == StopKind.DRY:
            impulse = math.copysign(stops[joint, 2], stop_rate(model, work, stop, unexplained))
            touches[len(touches) - len(stops) + joint, LOAD] = impulse / dt
            if model.stops.account[stop] == Account.INPUT:  # the caller books all as lost
                done = (
                    impulse
                    * (stop_rate(model, work, stop, before.motion) + stop_rate(model, work, stop, state.motion))
                    / 2
                )
                state.ledger[INPUT] += done
                state.ledger[LOST] += done
