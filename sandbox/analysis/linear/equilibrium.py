"""Finds a pose in which the forces balance, by Newton's method held back as if in syrup."""

import numpy as np

from sandbox.analysis.linear.statics import Statics, constrained
from sandbox.formula.laws import Limits
from sandbox.physics.bundle import Floats
from sandbox.physics.preparation import energies, survey
from sandbox.physics.state import State

ITERATIONS, FEEDBACK_ITERATIONS = 300, 50
LAST_ITERATIONS = 15  # once it has come close to a limit, past which an equilibrium is of no use
MOST_FAILURES = 20  # to close the joints, with no headway between: it is jammed against the end of their range
HEADWAY = 1e-3  # scene sizes or radians in a step
FARTHEST = 1e4  # scene sizes: beyond that it is falling for ever


def is_balanced(statics: Statics, state: State) -> bool:
    acceleration, multipliers = statics.balance(state)
    # By axis, so that a stiff spring's rounding does not hide the pull of a soft one.
    rounding = 1e-12 * (abs(statics.stiffness(state, multipliers)) @ statics.scales) / statics.mass(state).diagonal()
    rounding += 1e-10 * np.linalg.norm(statics.model.gravity) * statics.scales / statics.model.size
    applied = np.abs(statics.forces(state) / statics.mass(state).diagonal() / statics.scales).max()
    return bool((np.abs(acceleration) <= rounding + 1e-12 * applied * statics.scales).all())


def closed(statics: Statics, state: State) -> State | None:
    """The nearest pose that obeys the joints."""
    previous = np.inf
    for _ in range(12):
        joints, gaps = statics.joints(state)
        miss = np.abs(gaps).max(initial=0) / max(statics.model.size, np.abs(state.position).max())
        if miss <= 1e-14 or not miss < previous:
            return state if miss <= 1e-11 else None
        previous = miss
        state = statics.shifted(state, constrained(statics.mass(state), joints)(np.zeros(len(statics.axes)), gaps)[0])
    return None


def settled(statics: Statics, start: State, syrup: float) -> State | None:
    """With `syrup` 1 it creeps downhill at first. With far less it makes for the nearest balance, stable or not."""
    state, model, previous, failures = start, statics.model, np.inf, 0
    left, first_room = FEEDBACK_ITERATIONS if statics.feedback else ITERATIONS, _room(statics, start)
    while left := min(left - 1, LAST_ITERATIONS if (_room(statics, state) < first_room / 10).any() else left):
        acceleration, multipliers = statics.balance(state)
        mass, joints, stiffness = statics.mass(state), statics.joints(state)[0], statics.stiffness(state, multipliers)
        force, unrest = statics.forces(state, multipliers), _reach(statics, acceleration)
        survey(model, state, statics.build.work)
        driving = statics.build.work.driving.ravel()[statics.axes] * (not model.conservative)
        rate = np.abs(stiffness.diagonal() / mass.diagonal()).max()
        travelled = np.abs(state.position - start.position).max() / model.size
        if not np.isfinite(unrest + rate) or travelled > FARTHEST:
            return None
        if unrest <= 1e-15 * rate:
            return state
        for _ in range(40):
            step = constrained(stiffness + max(3 * syrup * unrest, 1e-11 * rate) * mass, joints)(force, None)[0]
            turns = statics.mechanical * (abs(unrest - previous) > 1e-9 * unrest)  # a wheel that rolls on may turn far
            reach = _reach(statics, step * np.where(statics.slides, 1 / max(1, 2 * travelled), turns))
            trial = closed(statics, statics.shifted(state, step)) if reach <= 0.5 else None
            if (failures := failures + (trial is None and reach <= 0.5)) > MOST_FAILURES:
                return None
            if trial and (statics.feedback or reach < 1e-6 or _rise(statics, state, trial) < driving @ step):
                break
            syrup = 4 * max(syrup, 1e-11 * rate / unrest)
        else:
            return None
        state, syrup, failures = trial, syrup / 3, 0 if reach > HEADWAY else failures
        stalled, previous = unrest > previous / 2, unrest  # by rounding, or in a valley with a flat floor
        if _reach(statics, step) < (1e-5 if stalled else 1e-11) and unrest <= 1e-10 * rate:
            return state
    return None


def _room(statics: Statics, state: State) -> Floats:
    """The gaps of the limits that do not act."""
    moment, regime = statics.moment(state), statics.regime
    laws = ((term, law) for term in regime.terms for law in term.of_kind(Limits) if law not in regime.held)
    return np.concatenate([[], *(moment.values([law.gap], len(term))[0] for term, law in laws)])


def _reach(statics: Statics, vector: Floats) -> float:
    """Its largest entry, in scene sizes or radians."""
    return float(np.abs(vector / np.where(statics.slides, statics.model.size, 1)).max(initial=0))


def _rise(statics: Statics, before: State, after: State) -> float:
    model, work = statics.model, statics.build.work
    return energies(model, after, work)[1] - energies(model, before, work)[1]
