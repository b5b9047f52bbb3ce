"""Explicit Runge-Kutta methods, from a tableau. Each step ends with a projection onto the joints."""

from collections.abc import Sequence

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.dynamics import accelerate
from sandbox.physics.forces import book_work, does_work
from sandbox.physics.joints.linear import is_delicate, linearise
from sandbox.physics.joints.projection import has_joints, move_anchor, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import get_orientation, normalise_orientations
from sandbox.physics.state import ANGLE, HELD, INPUT, LOST, TIME, State, blank_state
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


def runge_kutta(model: Model, rows: Sequence[Sequence[float]], stages: int) -> RungeKutta:
    width, slope = max(map(len, rows)), blank_state(model)
    tableau, slopes = (
        np.array([[*row, *[0.0] * (width - len(row))] for row in rows]),
        np.zeros((width, len(slope.integrated))),
    )
    return RungeKutta(stages, tableau, slopes, slope, blank_state(model), np.zeros(1), np.ones(1))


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
            find_slope(model, trial, work, work.current if stage else work.anchor, method.slope, turning)
            assign(method.slopes[stage, :length], method.slope.integrated)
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
    clear(out)
    weights, slopes, stage = method.tableau[row], method.slopes, 0
    while stage < terms:
        if stage + 3 <= terms and weights[stage] != 0:  # three in one pass, as a large scene is bound by memory
            a, b, c = duration * weights[stage], duration * weights[stage + 1], duration * weights[stage + 2]
            if b != 0 and c != 0:
                first, second, third = slopes[stage], slopes[stage + 1], slopes[stage + 2]
                for index in range(min(len(out), method.length[0])):
                    out[index] = out[index] + a * first[index] + b * second[index] + c * third[index]
                stage += 3
                continue
        if weights[stage] != 0:
            add_scaled(out, slopes[stage, : method.length[0]], duration * weights[stage])
        stage += 1


@kernel
def find_slope(model: Model, state: State, work: Workspace, linear: Linearisation, slope: State, turning: bool) -> None:
    accelerate(model, state, work, linear)
    assign(slope.position, state.motion)
    assign(slope.motion, work.acceleration)
    for rotor in range(len(state.orientation) if turning else 0):
        x, y, z = get(state.motion, len(state.position) + rotor)
        if model.planar:  # the quaternion follows from the angle
            slope.orientation[rotor, ANGLE] = z
            continue
        rate = compose((0.0, x / 2, y / 2, z / 2), get_orientation(state, rotor))
        for part in range(4):
            slope.orientation[rotor, part] = rate[part]
    slope.ledger[TIME], slope.ledger[INPUT], slope.ledger[LOST] = 1.0, 0.0, 0.0
    if does_work(model, state, work):
        book_work(slope, work, state.motion, 1.0)
