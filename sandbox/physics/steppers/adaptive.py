"""Eighth-order steps, each as long as a tolerance allows, with dense output. Stiff stretches go to `radau.py`."""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints
from sandbox.physics.compiler import implements, inline, kernel
from sandbox.physics.forces import apply_forces
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.joints.linear import is_delicate
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import FIRST_POSITION, HELD, INPUT, STARTING_ENERGY, STRIDE, TIME, State
from sandbox.physics.steppers import dop853
from sandbox.physics.steppers.control import MOST_SHRINKING, allowance, blend, growth, horizon_in, next_stride
from sandbox.physics.steppers.dense import MOST_TERMS, TERMS, Dense, fit_cubic, fit_line
from sandbox.physics.steppers.proposal import Proposal, propose, step_aside
from sandbox.physics.steppers.pulses import PulseSearch, pulse_search
from sandbox.physics.steppers.runge_kutta import RungeKutta, attempt, can_turn, combine, find_last_slope, take_stages
from sandbox.physics.steppers.step import OK, STALLED, STIFF, WEDGED
from sandbox.physics.steppers.stiffness import (
    ASKED,
    IMPLICIT,
    RECORD_WIDTH,
    is_indeterminate,
    is_wedged,
    notice_stiffness,
)
from sandbox.physics.vectors import add_scaled, assign, clear, dot, get, largest, norm
from sandbox.physics.workspace import REGIME_CHANGES, UNSOLVED, Workspace, is_touching

SHORTEST = 1e-15  # of dt
BRIEFEST_PULSE = 1e-13  # of the time so far, or of dt: the clock's own rounding would blur a briefer one
PULSE_SHRINKING = 0.4
CONTACT_FLOOR = 100.0  # times the usual floor: a step that closes in on a kink then takes half as many tries
NOISIEST = 1e-8  # the most that rounding in the contact forces may excuse in one step
SINGULAR_TOLERANCE = 1e-8
NOISY = 0.5  # a hope above this shows that a higher order is no better: the estimates are of rounding
JOLTS = 0.25  # what the estimate makes of the few that one body meets in a step, in jolt × step

# Across jumps a high order gains nothing. Cash and Karp's fifth: a, b, and the difference from their fourth.
CASH_KARP = (
    (),
    (1 / 5,),
    (3 / 40, 9 / 40),
    (3 / 10, -9 / 10, 6 / 5),
    (-11 / 54, 5 / 2, -70 / 27, 35 / 27),
    (1631 / 55296, 175 / 512, 575 / 13824, 44275 / 110592, 253 / 4096),
    (37 / 378, 0, 250 / 621, 125 / 594, 0, 512 / 1771),
    (-277 / 64512, 0, 6925 / 370944, -6925 / 202752, -277 / 14336, 277 / 7084),
)


class Adaptive(Bundle):
    pair: RungeKutta  # Dormand and Prince's; or with a jolt, CASH_KARP
    budget: float  # relative error allowed over the scene's duration
    floor: float  # relative error allowed in any one step
    energy: float  # J, typical of the scene at rest
    speed_slack: float  # an error of velocity may count against so many times the greatest speed
    jolt: float  # m/s²: jumps in acceleration up to this are stepped across, and not closed in on
    stiffness: Floats  # the record of `stiffness.py`, which is state
    pulses: PulseSearch
    pulse_routine: int  # the address of `may_hide_pulse`; 0 where no law could hide one
    implicit: Ints  # the addresses of `radau.propose_implicit` and of its Radau; 0 until STIFF has asked for them


def at_fixed_step(model: Model, tableau: RungeKutta) -> Adaptive:
    """For a Flow whose step is fixed. Every Runge-Kutta method then shares one compiled driver with `auto`."""
    return Adaptive(tableau, 0.0, 0.0, 0.0, 0.0, 0.0, np.zeros(RECORD_WIDTH), pulse_search(model), 0, np.zeros(2))


@implements(propose, Adaptive)
def _propose(method: Adaptive, model: Model, work: Workspace, dense: Dense, terms: Proposal) -> int:
    if terms.fixed:
        return propose(method.pair, model, work, dense, terms)
    state, longest = dense.start, min(terms.longest[0], terms.dt if model.keeps_to_dt else math.inf)
    briefest = BRIEFEST_PULSE * max(state.ledger[TIME], terms.dt)
    while True:
        outcome = _propose_within(method, model, work, dense, terms, longest)
        if outcome != OK or not method.pulse_routine or dense.duration[0] < briefest:
            return outcome
        if not call_entry(method.pulse_routine, (method.pulses, model, work, dense)):
            return OK
        longest = state.ledger[STRIDE] = PULSE_SHRINKING * dense.duration[0]


@inline
def _propose_within(
    method: Adaptive, model: Model, work: Workspace, dense: Dense, terms: Proposal, longest: float
) -> int:
    state, dt = dense.start, terms.dt
    steady = model.ballistic and state.ledger[HELD] == 0 and (terms.at_rest[0] or not is_touching(work))
    if steady and (model.planar or largest(state.motion[len(state.position) :]) == 0):
        _fly(model, work, dense, terms, longest)
        return OK
    record = method.stiffness
    if record[IMPLICIT] and not record[ASKED]:
        record[ASKED] = 1.0
        return STIFF
    routine, store = method.implicit[0], method.implicit[1]
    if record[IMPLICIT] and routine and call_entry(routine, (store, model, work, dense, record, longest)) == OK:
        return OK
    stride = state.ledger[STRIDE] if state.ledger[STRIDE] > 0 else dt
    while stride >= SHORTEST * dt:
        duration, error, hope = min(stride, longest), math.inf, 0.0
        work.contact[REGIME_CHANGES] = work.contact[UNSOLVED] = 0
        if attempt(method.pair, model, state, work, duration) == OK and not work.contact[UNSOLVED]:
            error, hope = _error(method, model, work, duration)
            error /= _tolerance(method, model, work, duration, hope > NOISY)
        factor = growth(error)
        if error <= 1 and duration == stride and not method.jolt:
            notice_stiffness(record, method.pair, model, work, duration, hope > NOISY)
            if is_indeterminate(record, work, duration, dt, hope > NOISY):
                return STALLED
            if is_wedged(record, state, method.pair.trial, work, duration):
                return WEDGED
        if error <= 1 and _finish(method, model, work, dense, terms, duration):
            state.ledger[STRIDE] = dense.end.ledger[STRIDE] = next_stride(duration, stride, factor)
            return OK
        stride = duration * (factor if error > 1 else MOST_SHRINKING)
    return STALLED


@implements(step_aside, Adaptive)
def _step_aside(method: Adaptive, model: Model, state: State, work: Workspace, until: float) -> None:
    """Only at a fixed step: otherwise the dense output is as exact as the steps."""
    step_aside(method.pair, model, state, work, until)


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
    fit_line(dense, len(start.integrated) - (0 if can_turn(model, start, work) else 8 * len(start.orientation)))
    clear(dense.terms[1])
    add_scaled(
        dense.terms[1, FIRST_POSITION : FIRST_POSITION + start.position.size], work.acceleration, -(duration**2) / 2
    )
    dense.shape[TERMS] = 2


@kernel
def _finish(method: Adaptive, model: Model, work: Workspace, dense: Dense, terms: Proposal, duration: float) -> bool:
    """Whether the step holds. That must not depend on its being read, or rows would change the motion."""
    pair, is_searched = method.pair, model.one_sided or method.pulse_routine != 0
    length, dense.duration[0] = pair.length[0], duration
    assign(dense.end.values, pair.trial.values)
    if not is_searched and dense.end.ledger[TIME] < terms.unread_until[0]:
        return True
    find_last_slope(pair, model, work)
    if not largest(pair.slope.integrated[:length]) < math.inf:
        fit_line(dense, length)
        return not is_searched
    fit_cubic(dense, length, pair.slopes[0], pair.slope.integrated)
    is_sound = method.jolt != 0 or _fit_higher_terms(pair, model, work, dense, duration)
    return not is_searched or (is_sound and not work.contact[UNSOLVED])


@kernel
def _fit_higher_terms(pair: RungeKutta, model: Model, work: Workspace, dense: Dense, duration: float) -> bool:
    """If the further stages give no number, the cubic stays."""
    length = pair.length[0]
    assign(pair.slopes[pair.tableau.kept_in[pair.stages], :length], pair.slope.integrated)
    if take_stages(pair, model, dense.start, work, duration, pair.stages + 1, dop853.DENSE_STAGES) != OK:
        return False
    for term in range(3, MOST_TERMS):
        combine(pair, dop853.DENSE_TERMS + term - 3, duration, dense.terms[term, :length])
    is_sound = largest(dense.terms[MOST_TERMS - 1, :length]) < math.inf
    dense.shape[TERMS] = MOST_TERMS if is_sound else 3
    return is_sound


@kernel
def _tolerance(method: Adaptive, model: Model, work: Workspace, duration: float, is_noisy: bool) -> float:
    tolerance = allowance(duration, model.duration, method.budget, method.floor)
    if is_touching(work):
        tolerance = max(
            tolerance,
            CONTACT_FLOOR * method.floor,
            min(NOISIEST, work.contact_noise[0] * duration * horizon_in(model, duration) / model.size),
        )
    if not is_noisy:
        return tolerance
    # Far from the origin, places are rounded more coarsely.
    tolerance = max(tolerance, min(NOISIEST, method.floor * largest(method.pair.trial.position) / model.size))
    # Beside a singular position rounding is amplified, and shorter steps would only land nearer to it.
    # Redundant joints can have as weak a pivot, but their estimates are smooth.
    return max(tolerance, min(SINGULAR_TOLERANCE, 1e-18 / method.pair.weakest[0] ** 1.5))


@kernel
def _error(method: Adaptive, model: Model, work: Workspace, duration: float) -> tuple[float, float]:
    """With its hope: see `blend`."""
    if method.jolt:
        return _estimate(method, model, work, duration, method.pair.stages + 1), 1.0
    fifth = _estimate(method, model, work, duration, dop853.FIFTH_ORDER_ERROR)
    third = _estimate(method, model, work, duration, dop853.THIRD_ORDER_ERROR)
    if not fifth + third < math.inf:
        return math.inf, 1.0
    return blend(fifth, third, model.smooth and not work.contact[REGIME_CHANGES])


@kernel
def _estimate(method: Adaptive, model: Model, work: Workspace, duration: float, row: int) -> float:
    pair, excused = method.pair, JOLTS * method.jolt * duration
    error, motion = pair.slope, pair.trial.motion
    combine(pair, row, duration, error.integrated)
    if is_delicate(work.anchor):
        project_motion(model, work, work.current, error.motion)
    worst = max((largest(error.position) - excused * duration) / model.size, largest(error.orientation))
    inverse_reach = 1 / horizon_in(model, duration)
    if not model.smooth:  # the account may have a kink where the motion has none
        energy = method.energy + abs(pair.trial.ledger[STARTING_ENERGY]) + largest(pair.trial.ledger[INPUT:])
        worst = max(worst, largest(error.ledger[INPUT:]) / (energy * model.duration * inverse_reach))
    if method.speed_slack:
        inverse_reach = max(inverse_reach, method.speed_slack * largest(motion) / model.size)
    for slot in range(len(motion)):
        extent, excuse = (model.size, excused) if slot < len(error.position) else (1.0, 0.0)
        miss, velocity = get(error.motion, slot), get(motion, slot)
        squared_speed = max(dot(velocity, velocity), (extent * inverse_reach) ** 2)
        if not dot(miss, miss) <= worst * abs(worst) * squared_speed:  # few pass, and only those need roots
            relative = (norm(miss) - excuse) / math.sqrt(squared_speed)
            worst = max(worst, relative) if relative == relative else math.inf
    return worst
