"""Explicit Runge-Kutta methods, from a tableau. Each step ends with a projection onto the joints."""

from collections.abc import Sequence

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.dynamics import accelerate
from sandbox.physics.forces import does_work, powers
from sandbox.physics.internals.bundles import flat
from sandbox.physics.internals.sums import BLOCK, sum_block
from sandbox.physics.joints.linear import is_delicate, linearise
from sandbox.physics.joints.projection import has_joints, move_anchor, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import get_orientation, normalise_orientations
from sandbox.physics.state import ANGLE, FIRST_POSITION, HELD, INPUT, LOST, TIME, State, blank_state
from sandbox.physics.steppers.step import JOINTS_OPEN, OK, step
from sandbox.physics.vectors import add_scaled, assign, clear, compose, get, largest
from sandbox.physics.workspace import Linearisation, Workspace, is_touching


class RungeKutta(Bundle):
    stages: int
    tableau: Matrix  # the matrix a, then b, then any further rows of weights
    slopes: Matrix  # a row for each stage
    slope: State
    trial: State
    length: Ints  # how much of the state the last attempt integrated
    weakest: Floats  # the least pivot that the last attempt met
    starts: Ints  # scratch: where in the slopes each term of a sum starts, and its weight
    weights: Floats


def runge_kutta(model: Model, rows: Sequence[Sequence[float]], stages: int) -> RungeKutta:
    width, slope = max(map(len, rows)), blank_state(model)
    tableau, slopes = (
        np.array([[*row, *[0.0] * (width - len(row))] for row in rows]),
        np.zeros((width, len(slope.integrated))),
    )
    return RungeKutta(
        stages, tableau, slopes, slope, blank_state(model), np.zeros(1), np.ones(1), *np.zeros((2, width))
    )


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
    trial, joined, length = method.trial, has_joints(model), method.length[0]
    turning = length == len(state.integrated)
    for stage in range(first, last):
        # Summed apart from the state, so that the state is rounded only once.
        combine(method, stage, stage, duration, trial.integrated[:length])
        add_scaled(trial.integrated[:length], state.integrated, 1.0)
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
            find_slope(model, trial, work, work.current if stage else work.anchor, method.slopes[stage], turning)
    return OK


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
def combine(method: RungeKutta, row: int, terms: int, duration: float, out: Floats) -> None:
    """out = duration · Σ (the tableau's row)·slopes"""
    count, used, slopes = min(len(out), method.length[0]), 0, flat(method.slopes)
    for stage in range(terms):
        method.starts[used], method.weights[used] = (
            stage * method.slopes.shape[1],
            duration * method.tableau[row, stage],
        )
        used += method.tableau[row, stage] != 0
    for start in range(0, count if count >= BLOCK else 0, BLOCK):
        sum_block(out, min(start, count - BLOCK), slopes, method.starts, method.weights, used)  # the last overlaps
    clear(out[count if count >= BLOCK else 0 :])
    for term in range(0 if count >= BLOCK else used):
        add_scaled(out[:count], slopes[method.starts[term] :], method.weights[term])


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
