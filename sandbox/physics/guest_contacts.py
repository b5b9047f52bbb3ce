"""Turns an outside engine's contact impulses into touches, and books their work."""

import math

from sandbox.physics.bundle import Matrix, WholeMatrix
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.contacts.store import FIRST, LIMIT, LOAD, MOTOR, SECOND, SHAPES, SOURCE
from sandbox.physics.contacts.touches import apply_touches, write
from sandbox.physics.forces.links import link_geometry
from sandbox.physics.forces.torsions import twist
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import Model
from sandbox.physics.rigid import spin_of
from sandbox.physics.state import IMPACTS, INPUT, LOST, TIME, State
from sandbox.physics.vectors import ZERO, add_scaled, assign, clear, get, inner, scale, subtract
from sandbox.physics.workspace import Workspace

# An arbiter's whole numbers; and its floats, which are the impulse on its first body and two pairs of points.
FIRST_BODY, SECOND_BODY, IS_NEW, COUNT = range(4)
IMPULSE, POINTS, FLOATS = 0, 2, 10


@entry
def adopt_touches(
    model: Model,
    before: State,
    state: State,
    work: Workspace,
    whole: WholeMatrix,
    floats: Matrix,
    stops: Matrix,
    dt: float,
    touches: Matrix,
) -> None:
    """Fills a row of `touches` for each arbiter, then for each of `stops`: (source, link or hinge, impulse)."""
    for arbiter in range(len(whole)):
        first, second = whole[arbiter, FIRST_BODY], whole[arbiter, SECOND_BODY]
        x = y = 0.0
        for place in range(2 * whole[arbiter, COUNT]):  # only the sum is known, so it acts at the middle
            x += floats[arbiter, POINTS + 2 * place] / (2 * whole[arbiter, COUNT])
            y += floats[arbiter, POINTS + 2 * place + 1] / (2 * whole[arbiter, COUNT])
        load = (-floats[arbiter, IMPULSE] / dt, -floats[arbiter, IMPULSE + 1] / dt, 0.0)
        arms = subtract((x, y, 0.0), get(state.position, first)), subtract((x, y, 0.0), get(state.position, second))
        write(touches, arbiter, 0, first, second, SHAPES, load, arms[0], arms[1])
        state.ledger[IMPACTS] += (
            whole[arbiter, IS_NEW] != 0 and (load[0] != 0 or load[1] != 0) and before.ledger[TIME] > 0
        )
    for stop in range(len(stops)):
        _write_stop(
            model, state, touches, len(whole) + stop, int(stops[stop, 0]), int(stops[stop, 1]), stops[stop, 2] / dt
        )
    if len(model.torsions.first):
        _drive_motors(model, before, state, work, stops, dt, touches)
    clear(work.push)
    apply_touches(model, touches, work.push)
    state.ledger[LOST] -= (inner(work.push, before.motion) + inner(work.push, state.motion)) * dt / 2


@kernel
def _write_stop(model: Model, state: State, touches: Matrix, touch: int, source: int, index: int, size: float) -> None:
    if source > LIMIT:
        _, _, direction, first_arm, second_arm = link_geometry(model, state, index)
        write(
            touches,
            touch,
            0,
            model.links.first.body[index],
            model.links.second.body[index],
            source,
            scale(direction, -size),
            first_arm,
            second_arm,
        )
        return
    torsions = model.torsions
    middle = (torsions.lowest[index] + torsions.highest[index]) / 2
    torque = math.copysign(size, middle - twist(model, state, index)[2]) if source == LIMIT else 0.0
    write(touches, touch, 0, torsions.first[index], torsions.second[index], source, (0.0, 0.0, torque), ZERO, ZERO)


@kernel
def _drive_motors(
    model: Model, before: State, state: State, work: Workspace, stops: Matrix, dt: float, touches: Matrix
) -> None:
    """The engine gives only the size of a motor's impulse. Its sign is that of the turning left unexplained."""
    apply_touches(model, touches, work.load)
    apply_forces(model, state, work)
    assign(work.load, model.bodies.weight)
    unexplained = work.base
    assign(unexplained.motion, state.motion)
    add_scaled(unexplained.motion, before.motion, -1.0)
    add_scaled(unexplained.motion, work.acceleration, -dt)
    linearise(model, state, work, work.current)
    project_motion(model, work, work.current, unexplained.motion)
    for stop in range(len(stops)):
        touch = len(touches) - len(stops) + stop
        if touches[touch, SOURCE] == MOTOR:
            first, second = int(touches[touch, FIRST]), int(touches[touch, SECOND])
            impulse = math.copysign(stops[stop, 2], _turning(model, unexplained, first, second))
            touches[touch, LOAD + 2] = impulse / dt
            if model.torsions.speed[int(stops[stop, 1])] != 0:
                done = impulse * (_turning(model, before, first, second) + _turning(model, state, first, second)) / 2
                state.ledger[INPUT] += done
                state.ledger[LOST] += done


@inline
def _turning(model: Model, state: State, first: int, second: int) -> float:
    return spin_of(model, state, second)[2] - spin_of(model, state, first)[2]
