"""Eighth-order steps, each as long as a tolerance allows, with dense output."""

import math

from sandbox.physics.bundle import Bundle
from sandbox.physics.compiler import implements, kernel
from sandbox.physics.forces import apply_forces
from sandbox.physics.joints.linear import is_delicate
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import HELD, STRIDE, TIME, State
from sandbox.physics.steppers import dop853
from sandbox.physics.steppers.dense import FIRST_POSITION, MOST_TERMS, TERMS, Dense, fit_cubic, fit_line
from sandbox.physics.steppers.proposal import Proposal, propose, step_aside
from sandbox.physics.steppers.runge_kutta import RungeKutta, attempt, can_turn, combine, take_stages
from sandbox.physics.steppers.step import OK, STALLED
from sandbox.physics.vectors import add_scaled, assign, clear, get, largest, norm
from sandbox.physics.workspace import REGIME_CHANGES, UNSOLVED, Workspace, is_touching

SHORTEST = 1e-15  # of dt
CONTACT_FLOOR = 100.0  # times the usual floor: a step that closes in on a kink then takes half as many tries
NOISIEST = 1e-8  # the most that rounding in the contact forces may excuse in one step
SINGULAR_TOLERANCE = 1e-8
MOST_GROWTH, MOST_SHRINKING, SAFETY = 4.0, 0.2, 0.8  # from one step to the next


class Adaptive(Bundle):
    pair: RungeKutta
    budget: float  # relative error allowed over the scene's duration
    floor: float  # relative error allowed in any one step


@implements(propose, Adaptive)
def _propose(method: Adaptive, model: Model, work: Workspace, dense: Dense, terms: Proposal) -> int:
    state, longest, dt = dense.start, terms.longest[0], terms.dt
    if model.typed:
        longest = min(longest, dt)
    steady = model.ballistic and state.ledger[HELD] == 0 and (terms.at_rest[0] or not is_touching(work))
    if steady and (model.planar or largest(state.motion[len(state.position) :]) == 0):
        _fly(model, work, dense, terms, longest)
        return OK
    stride = state.ledger[STRIDE] if state.ledger[STRIDE] > 0 else dt
    while stride >= SHORTEST * dt:
        duration, error = min(stride, longest), math.inf
        work.contact[REGIME_CHANGES] = work.contact[UNSOLVED] = 0
        if attempt(method.pair, model, state, work, duration) == OK and not work.contact[UNSOLVED]:
            error = _error(method.pair, model, work, duration) / _tolerance(method, model, work, duration)
        factor = min(MOST_GROWTH, max(MOST_SHRINKING, SAFETY * error**-0.125)) if error < math.inf else MOST_SHRINKING
        if error <= 1 and _fit(method.pair, model, work, dense, duration):
            # A step that was cut short says little about the next.
            state.ledger[STRIDE] = dense.end.ledger[STRIDE] = max(duration * factor, stride if factor > 2 else 0.0)
            return OK
        stride = duration * (factor if error > 1 else MOST_SHRINKING)
    return STALLED


@implements(step_aside, Adaptive)
def _step_aside(method: Adaptive, model: Model, state: State, work: Workspace, until: float) -> None:
    """Never needed: the dense output is as exact as the steps."""


@kernel
def _fly(model: Model, work: Workspace, dense: Dense, terms: Proposal, duration: float) -> None:
    """Under steady forces the path is a parabola."""
    start, end, dense.duration[0] = dense.start, dense.end, duration
    if not terms.at_rest[0]:  # or else contact has left the accelerations, with those of resting bodies at 0
        apply_forces(model, start, work)
    assign(end.values, start.values)
    add_scaled(end.motion, work.acceleration, duration / 2)
    displace(model, end, end.motion, duration)
    add_scaled(end.motion, work.acceleration, duration / 2)
    end.ledger[TIME] += duration
    fit_line(dense, len(start.integrated) - (0 if can_turn(model, start, work) else 8 * len(start.turn)))
    clear(dense.terms[1])
    add_scaled(
        dense.terms[1, FIRST_POSITION : FIRST_POSITION + start.position.size], work.acceleration, -(duration**2) / 2
    )
    dense.shape[TERMS] = 2


@kernel
def _fit(pair: RungeKutta, model: Model, work: Workspace, dense: Dense, duration: float) -> bool:
    length, dense.duration[0] = pair.length[0], duration
    assign(dense.end.values, pair.trial.values)
    if take_stages(pair, model, dense.start, work, duration, pair.stages, dop853.DENSE_STAGES) != OK:
        return False
    fit_cubic(dense, length, pair.slopes[0], pair.slopes[pair.stages])
    for term in range(3, MOST_TERMS):
        combine(pair, dop853.DENSE_TERMS + term - 3, dop853.DENSE_STAGES, duration, dense.terms[term, :length])
    dense.shape[TERMS] = MOST_TERMS
    return largest(dense.terms[MOST_TERMS - 1, :length]) < math.inf and not work.contact[UNSOLVED]


@kernel
def _tolerance(method: Adaptive, model: Model, work: Workspace, duration: float) -> float:
    tolerance = max(method.floor, method.budget * duration / model.duration)
    if is_touching(work):
        tolerance = max(
            tolerance,
            CONTACT_FLOOR * method.floor,
            min(NOISIEST, work.contact_noise[0] * duration * _horizon(model, duration) / model.size),
        )
    # Beside a singular position rounding is amplified, and shorter steps would only land nearer to it.
    return max(tolerance, min(SINGULAR_TOLERANCE, 1e-18 / method.pair.weakest[0] ** 1.5))


@kernel
def _horizon(model: Model, duration: float) -> float:
    """How long an error of velocity has to grow: less than the run, where short steps show that the motion turns."""
    return min(model.duration, 1e5 * duration)


@kernel
def _error(pair: RungeKutta, model: Model, work: Workspace, duration: float) -> float:
    """Dormand and Prince's blend of the fifth- and third-order estimates, relative to the scene's size."""
    fifth = _estimate(pair, model, work, duration, dop853.FIFTH_ORDER_ERROR)
    third = _estimate(pair, model, work, duration, dop853.THIRD_ORDER_ERROR)
    if not fifth + third < math.inf:
        return math.inf
    # The blend assumes a smooth solution, and is far too hopeful across a jump or a kink.
    hope = 1.0 if fifth == 0 else fifth / math.hypot(fifth, 0.1 * third)
    return fifth * (hope if model.smooth and not work.contact[REGIME_CHANGES] else max(hope, 0.1))


@kernel
def _estimate(pair: RungeKutta, model: Model, work: Workspace, duration: float, row: int) -> float:
    error, motion = pair.slope, pair.trial.motion
    combine(pair, row, pair.stages, duration, error.integrated)
    if is_delicate(work.anchor):
        project_motion(model, work, work.current, error.motion)
    worst, horizon = max(largest(error.position) / model.size, largest(error.turn)), _horizon(model, duration)
    for slot in range(len(motion)):
        extent = model.size if slot < len(error.position) else 1.0
        relative = norm(get(error.motion, slot)) / max(norm(get(motion, slot)), extent / horizon)
        if not relative <= worst:
            worst = relative if relative == relative else math.inf
    return worst
