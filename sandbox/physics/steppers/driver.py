"""Runs any method at a fixed step, and samples it at any times without disturbing it."""

import math
from typing import Any

from sandbox.physics.bundle import Bundle, Floats, Ints, flat
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.forces.total import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.measure import energy_error
from sandbox.physics.model import Model
from sandbox.physics.state import INPUT, State
from sandbox.physics.steppers.step import BLEW_UP, OK, step
from sandbox.physics.vectors import assign
from sandbox.physics.workspace import Workspace

ON_STEP = 1e-6  # a time this near to a step, in steps, is that step
BLOW_UP = 1e6  # made-up energy, against the scene's own


class Watchdog(Bundle):
    energy: float  # J, typical of the scene
    calm_speed: float  # below this, in every slot, the energy cannot have blown up


@entry
def advance(
    method: Any,
    model: Model,
    state: State,
    spare: State,
    work: Workspace,
    watchdog: Watchdog,
    dt: float,
    taken: Ints,
    times: Floats,
    out: Floats,
) -> tuple[int, int]:
    """Writes the state at each of the rising `times` to a row of `out`; returns (rows written, outcome).

    taken[0] counts the steps. A time between two steps gets a partial step on `spare`.
    """
    primed = False
    for row in range(len(times)):
        whole = math.floor(times[row] / dt + ON_STEP)
        partial = times[row] / dt - whole > ON_STEP
        current = state
        for count in range(taken[0] + 1, whole + 1 + partial):
            until, duration = count * dt, dt
            if count > whole:
                current, until, duration = spare, times[row], times[row] - whole * dt
                assign(spare.values, state.values)
            if not primed:
                linearise(model, state, work, work.anchor)
                apply_forces(model, state, work)
            primed = count <= whole
            outcome = step(method, model, current, work, until, duration)
            if outcome == OK and has_blown_up(model, current, watchdog):
                outcome = BLEW_UP
            if outcome != OK:
                return row, outcome
            taken[0] = min(count, whole)
        assign(out[row], current.values)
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
