"""Runs any method at a fixed step, and samples it at any times without disturbing it."""

import math
from typing import Any

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix, flat
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.contacts.stepping import step_among
from sandbox.physics.contacts.store import FRESH, STARTED, TOUCHES
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.measure import energy_error
from sandbox.physics.model import Model
from sandbox.physics.state import INPUT, State
from sandbox.physics.steppers.step import BLEW_UP, OK
from sandbox.physics.vectors import assign
from sandbox.physics.workspace import Workspace

ON_STEP = 1e-6  # a time this near to a step, in steps, is that step
BLOW_UP = 1e6  # made-up energy, against the scene's own


class Watchdog(Bundle):
    energy: float  # J, typical of the scene
    calm_speed: float  # below this, in every slot, the energy cannot have blown up


class Tape(Bundle):
    """Where the driver writes: a state for each time, and the touches of each, one after another."""

    states: Matrix
    touches: Matrix
    touch_end: Ints  # by time


@entry
def advance(
    method: Any,
    model: Model,
    own: State,
    spare: State,
    contacts: Any,
    spare_contacts: Any,
    work: Workspace,
    watchdog: Watchdog,
    origin: float,
    dt: float,
    taken: Ints,
    times: Floats,
    tape: Tape,
) -> tuple[int, int]:
    """Records the state at each of the rising `times`, while the tape lasts. Returns (rows written, outcome).

    taken[0] counts the steps since the time `origin`. A time between two steps gets a partial step on the spare
    state and contacts.
    """
    primed, written = False, 0
    for row in range(len(times)):
        if written + len(contacts.touches) > len(tape.touches):
            return row, OK
        elapsed = times[row] - origin
        whole = math.floor(elapsed / dt + ON_STEP)
        partial = elapsed / dt - whole > ON_STEP
        state, touching = own, contacts
        # Step 0 has no length: it finds the contact forces at the start.
        for count in range(taken[0] + touching.tally[STARTED], whole + 1 + partial):
            until, duration = origin + count * dt, dt if count else 0.0
            if count > whole:
                state, touching, until, duration = spare, spare_contacts, times[row], elapsed - whole * dt
                assign(state.values, own.values)
                touching.tally[TOUCHES], touching.tally[FRESH], touching.tally[STARTED] = (
                    contacts.tally[TOUCHES],
                    0,
                    1,
                )
                assign(touching.touches[: touching.tally[TOUCHES]], contacts.touches)
            if not primed:
                linearise(model, own, work, work.anchor)
                apply_forces(model, own, work)
            primed = count <= whole
            outcome = step_among(touching, method, model, state, work, until, duration, dt)
            if outcome == OK and has_blown_up(model, state, watchdog):
                outcome = BLEW_UP
            if outcome != OK:
                return row, outcome
            taken[0] = min(count, whole)
        assign(tape.states[row], state.values)
        assign(tape.touches[written : written + touching.tally[TOUCHES]], touching.touches)
        written = tape.touch_end[row] = written + touching.tally[TOUCHES]
    return len(times), OK


@inline
def has_blown_up(model: Model, state: State, watchdog: Watchdog) -> bool:
    motion, calm = flat(state.motion), True
    for index in range(len(motion)):
        calm &= abs(motion[index]) <= watchdog.calm_speed
    return not calm and _makes_up_energy(model, state, watchdog)


@kernel
def _makes_up_energy(model: Model, state: State, watchdog: Watchdog) -> bool:
    return not abs(energy_error(model, state)) < BLOW_UP * (watchdog.energy + abs(state.ledger[INPUT]))
