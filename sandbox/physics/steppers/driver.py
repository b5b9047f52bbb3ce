"""Runs any method at a fixed step, and samples it at any times without disturbing it."""

import math
from typing import Any

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import inline, kernel, vectorised_entry
from sandbox.physics.energy import energy_error
from sandbox.physics.forces import apply_forces
from sandbox.physics.internals.bundles import flat
from sandbox.physics.joints.linear import linearise
from sandbox.physics.model import Model
from sandbox.physics.state import INPUT, State
from sandbox.physics.steppers.step import BLEW_UP, OK, PAUSED, step
from sandbox.physics.vectors import assign
from sandbox.physics.workspace import Workspace

ON_STEP = 1e-6  # a time this near to a step, in steps, is that step
BLOW_UP = 1e6  # made-up energy, against the scene's own


class Watchdog(Bundle):
    energy: float  # J, typical of the scene
    calm_speed: float  # below this, in every slot, the energy cannot have blown up


@vectorised_entry
def advance(
    method: Any, model: Model, own: State, spare: State, work: Workspace, watchdog: Watchdog, origin: float, dt: float,
    taken: Ints, most_steps: int, times: Floats, states: Matrix,
) -> tuple[int, int]:  # fmt: skip
    """Records the state at each of the rising `times`. Returns (rows written, outcome).

    taken[0] counts the steps since the time `origin`. A time between two steps gets a partial step on the spare state.
    """
    primed, last = False, taken[0] + most_steps
    for row in range(len(times)):
        elapsed = times[row] - origin
        whole = math.floor(elapsed / dt + ON_STEP)
        partial, state = elapsed / dt - whole > ON_STEP, own
        for count in range(taken[0] + 1, whole + 1 + partial):
            until, duration = origin + count * dt, dt
            if count > whole:
                state, until, duration = spare, times[row], elapsed - whole * dt
                assign(state.values, own.values)
            elif count > last:
                return row, PAUSED
            if not primed:
                prime(model, own, work)
            primed = count <= whole
            outcome = step(method, model, state, work, until, duration)
            if outcome == OK and has_blown_up(model, state, work, watchdog):
                outcome = BLEW_UP
            if outcome != OK:
                return row, outcome
            taken[0] = min(count, whole)
        assign(states[row], state.values)
    return len(times), OK


@kernel
def prime(model: Model, state: State, work: Workspace) -> None:
    """Leaves `work` as a step expects to find it."""
    linearise(model, state, work, work.anchor)
    apply_forces(model, state, work)


@inline
def has_blown_up(model: Model, state: State, work: Workspace, watchdog: Watchdog) -> bool:
    motion, calm = flat(state.motion), True
    for index in range(len(motion)):
        calm &= abs(motion[index]) <= watchdog.calm_speed
    return not calm and _makes_up_energy(model, state, work, watchdog)


@kernel
def _makes_up_energy(model: Model, state: State, work: Workspace, watchdog: Watchdog) -> bool:
    return not abs(energy_error(model, state, work)) < BLOW_UP * (watchdog.energy + abs(state.ledger[INPUT]))
