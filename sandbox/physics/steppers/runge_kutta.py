"""Explicit Runge-Kutta methods, from a tableau. Each step ends with a projection onto the joints."""

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.dynamics import accelerate
from sandbox.physics.forces import does_work, powers
from sandbox.physics.internals.sums import sum_rows
from sandbox.physics.joints.linear import is_delicate, linearise
from sandbox.physics.joints.projection import has_joints, move_anchor, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import get_orientation, normalise_orientations
from sandbox.physics.state import ANGLE, FIRST_POSITION, HELD, INPUT, LOST, TIME, State, blank_state
from sandbox.physics.steppers.step import JOINTS_OPEN, OK, step
from sandbox.physics.steppers.tableau import Rows, SparseTableau, sparse_tableau
from sandbox.physics.vectors import assign, clear, compose, get, largest
from sandbox.physics.workspace import Linearisation, Workspace, is_touching


class RungeKutta(Bundle):
    stages: int
    tableau: SparseTableau
    slopes: Matrix  # each stage's in the row that the tableau gives
    slope: State
    trial: State
    length: Ints  # how much of the state the last attempt integrated
    weakest: Floats  # the least pivot that the last attempt met


def runge_kutta(model: Model, rows: Rows, stages: int) -> RungeKutta:
    tableau, slope = sparse_tableau(rows), blank_state(model)
    slopes = np.zeros((tableau.kept_in.max() + 1, len(slope.integrated)))
    return RungeKutta(stages, tableau, slopes, slope, blank_state(model), np.zeros(1, int), np.ones(1))


@implements(step, RungeKutta)
def _step(method: RungeKutta, model: Model, state: State, work: Workspace, until: float, duration: float) -> int:
    outcome = attempt(method, model, state, work, duration)
    accept(method, model, state, work, until)
    return outcome


@inline
def attempt(method: RungeKutta, model: Model, state: State, work: Workspace, duration: float) -> int:
    """One step from `state` into method.trial."""
    method.weakest[0] = work.anchor.weakest[1]
    # Rotors that are there only in case of a collision stay as they are, and cost nothing.
    method.length[0] = len(state.integrated) - (0 if can_turn(model, state, work) else 8 * len(state.orientation))
    assign(method.trial.values, state.values)
    return take_stages(method, model, state, work, duration, 0, method.stages + 1)


@kernel
def take_stages(
    method: RungeKutta, model: Model, state: State, work: Workspace, duration: float, first: int, last: int
) -> int:
    """The stage that is the solution gets a state but no slope."""
    trial, joined, turning = method.trial, has_joints(model), method.length[0] == len(state.integrated)
    for stage in range(first, last):
        move_along(method, stage, duration, state.integrated, trial.integrated)
        if stage and turning:
            normalise_orientations(model, trial)
        if stage and joined:
            # Redundant joints agree with each other only where they are closed.
            if stage != method.stages and not is_delicate(work.anchor):
                linearise(model, trial, work, work.current)
            elif not settle(model, trial, work):
                return JOINTS_OPEN
            method.weakest[0] = min(method.weakest[0], work.current.weakest[1])
        if stage != method.stages:
            slope = method.slopes[method.tableau.kept_in[stage]]
            find_slope(model, trial, work, work.current if stage else work.anchor, slope, turning)
    return OK


@inline
def find_last_slope(method: RungeKutta, model: Model, work: Workspace) -> None:
    """That of the attempt's solution, into method.slope."""
    turning = method.length[0] == len(method.trial.integrated)
    find_slope(model, method.trial, work, work.current, method.slope.integrated, turning)


@inline
def can_turn(model: Model, state: State, work: Workspace) -> bool:
    if not len(state.orientation):
        return False
    if model.twisted or state.ledger[HELD] != 0 or is_touching(work):
        return True
    return largest(state.motion[len(state.position) :]) > 0


@inline
def accept(method: RungeKutta, model: Model, state: State, work: Workspace, time: float) -> None:
    assign(state.integrated, method.trial.integrated)
    state.ledger[TIME] = time
    if has_joints(model):
        move_anchor(work)


@kernel
def move_along(method: RungeKutta, row: int, duration: float, start: Floats, out: Floats) -> None:
    """out = start + duration · Σ (the tableau's row)·slopes, as far as the attempt integrates.

    It is summed apart from the start, so that the start is rounded only once.
    """
    tableau, out = method.tableau, out[: method.length[0]]
    sum_rows(out, start, duration, method.slopes, tableau.slopes[row], tableau.weights[row], tableau.terms[row])


@inline
def combine(method: RungeKutta, row: int, duration: float, out: Floats) -> None:
    """The change alone."""
    move_along(method, row, duration, out[:0], out)
    clear(out[method.length[0] :])


@kernel
def find_slope(
    model: Model, state: State, work: Workspace, linear: Linearisation, slope: Floats, turning: bool
) -> None:
    """Of state.integrated."""
    accelerate(model, state, work, linear)
    first_motion, first_orientation = FIRST_POSITION + state.position.size, len(slope) - state.orientation.size
    assign(slope[FIRST_POSITION:first_motion], state.motion)
    assign(slope[first_motion:first_orientation], work.acceleration)
    for rotor in range(len(state.orientation) if turning else 0):
        (x, y, z), start = get(state.motion, len(state.position) + rotor), first_orientation + 5 * rotor
        if model.planar:  # the quaternion follows from the angle
            slope[start + ANGLE] = z
            continue
        rate = compose((0.0, x / 2, y / 2, z / 2), get_orientation(state, rotor))
        for part in range(4):
            slope[start + part] = rate[part]
    fed, lost = powers(work, state.motion) if does_work(model, state, work) else (0.0, 0.0)
    slope[0], slope[INPUT - TIME], slope[LOST - TIME] = 1.0, fed, lost
