"""Radau IIA with five stages, of ninth order, for stiff scenes (Hairer and Wanner, Solving ODEs II, IV.8).

The unknowns are the stages' slopes. In the eigenvectors of the tableau, Newton's method falls into one linear system
for each real eigenvalue or conjugate pair. Nothing is kept from step to step but the dense output, which gives the
next step its first guess.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Legendre

from sandbox.physics.bundle import Bundle, Floats, Matrix
from sandbox.physics.compiler import kernel, vectorised_entry
from sandbox.physics.joints.projection import has_joints, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import normalise_orientations
from sandbox.physics.state import INPUT, LOST, STRIDE, TIME, State, blank_state
from sandbox.physics.steppers.control import horizon_in
from sandbox.physics.steppers.dense import LENGTH, TERMS, Dense, fit_line
from sandbox.physics.steppers.jacobian import (
    BY_POSE,
    Complexes,
    ComplexMatrix,
    Jacobian,
    differentiate,
    factorise,
    fastest_rate,
    resolve,
    slope_at,
)
from sandbox.physics.steppers.runge_kutta import RungeKutta, combine, move_along, runge_kutta
from sandbox.physics.steppers.step import OK, STALLED
from sandbox.physics.steppers.stiffness import CREDIT, EXPLICIT_STEP, IMPLICIT, settle_account
from sandbox.physics.vectors import add_scaled, assign, clear, get, largest, norm
from sandbox.physics.workspace import UNSOLVED, Workspace

STAGES, MIDDLE = 5, 2
# The error is sampled at these shares of the step: the start, and where the dense output is worst.
CHECKS = (0.0, 0.43)
# After a row for each stage, the tableau has: the state and the slope at each check; and the dense output's terms.
CHECK_STATES, CHECK_SLOPES, DENSE_TERMS = STAGES, STAGES + len(CHECKS), STAGES + 2 * len(CHECKS)
MOST_ITERATIONS, EASY_ITERATIONS = 12, 7
NEWTON_SHARE = 0.1  # of the tolerance: unlike the estimate, this error is real, and adds up
ROUNDING = 16 * float(np.finfo(float).eps)
STABLE = 6.0  # rate × step, up to which the explicit method is stable


class Radau(Bundle):
    stages: RungeKutta
    nodes: Floats
    eigenvalues: Complexes  # the real one first, and one of each conjugate pair
    into_systems: ComplexMatrix  # by system and stage
    from_systems: ComplexMatrix
    residuals: Matrix  # by stage
    jacobian: Jacobian
    middle: State  # where that was found
    real: State  # scratch
    imaginary: State
    tolerance: float  # relative, for a step and its dense output
    cost: float  # of a step, in explicit steps


@cache
def _coefficients() -> tuple[Any, ...]:
    roots: Floats = (Legendre.basis(STAGES) - Legendre.basis(STAGES - 1)).roots()
    nodes = (np.sort(roots) + 1) / 2
    nodes[-1] = 1.0
    others = [Legendre.fromroots(np.delete(nodes, stage), domain=[0, 1]) for stage in range(STAGES)]
    lagrange = [each / each(node) for each, node in zip(others, nodes, strict=True)]
    states = np.array([each.integ(lbnd=0)(np.append(nodes, CHECKS)) for each in lagrange]).T
    slopes, matrix = np.array([each(np.array(CHECKS)) for each in lagrange]).T, states[:STAGES]
    shapes = np.cumprod([1 - nodes if term % 2 else nodes for term in range(STAGES)], axis=0).T
    values, vectors = np.linalg.eig(matrix)
    kept = np.argsort(values.imag)[STAGES // 2 :]
    back = vectors.T[kept] * np.where(values[kept].imag > 0, 2, 1)[:, None]
    tableau = tuple(map(tuple, np.vstack([states, slopes, np.linalg.solve(shapes, matrix)])))
    return tableau, nodes, values[kept], np.linalg.inv(vectors)[kept], back


def radau(model: Model, jacobian: Jacobian, tolerance: float, cost: float) -> Radau:
    tableau, *rest = _coefficients()
    stages = runge_kutta(model, tableau, STAGES)
    stages.length[0] = stages.slopes.shape[1]
    middle, real, imaginary = (blank_state(model) for _ in range(3))
    return Radau(stages, *rest, np.zeros_like(stages.slopes), jacobian, middle, real, imaginary, tolerance, cost)  # type: ignore[call-arg]


@vectorised_entry
def propose_implicit(method: Radau, model: Model, work: Workspace, dense: Dense, record: Floats, longest: float) -> int:
    """As `propose`. It gives up, with STALLED, once explicit steps would be quicker."""
    state = dense.start
    stride = state.ledger[STRIDE] * (method.cost if record[CREDIT] < 0 else 1.0)
    while record[IMPLICIT]:
        duration = min(stride, longest)
        assign(method.stages.trial.values, state.values)
        _guess(method, dense, duration)
        iterations = _iterate(method, model, state, work, duration)
        error = _error(method, model, state, work, duration) if iterations else math.inf
        accepted = error <= 1 and _finish(method, model, work, dense, duration)
        explicit_step = max(record[EXPLICIT_STEP], min(duration, STABLE / 2 / fastest_rate(method.jacobian)))
        settle_account(record, method.cost, duration / explicit_step if accepted else 0.0)
        factor = min(3.0, max(0.2, 0.85 * error ** (-1 / (STAGES + 1)))) if error < math.inf else 0.5
        if accepted:
            factor = min(factor, (EASY_ITERATIONS + 0.5) / iterations)
            state.ledger[STRIDE] = dense.end.ledger[STRIDE] = max(duration * factor, stride if factor > 1.5 else 0.0)
            return OK
        stride = duration * min(factor, 0.7)
    state.ledger[STRIDE] = record[EXPLICIT_STEP]
    return STALLED


@kernel
def _guess(method: Radau, dense: Dense, duration: float) -> None:
    """Carries the last step's polynomial on, if this one starts where that ended; or else the velocities alone."""
    slopes, start, steady = method.stages.slopes, dense.start, method.real
    follows = dense.shape[TERMS] == STAGES and dense.shape[LENGTH] == len(start.integrated)
    follows &= dense.end.ledger[TIME] == start.ledger[TIME] and duration <= 4 * dense.duration[0]
    clear(steady.integrated)
    assign(steady.position, start.motion)
    for stage in range(STAGES):
        assign(slopes[stage], steady.integrated)
        if follows:
            clear(slopes[stage])
            share, weight, rate = 1 + method.nodes[stage] * duration / dense.duration[0], 1.0, 0.0
            for term in range(STAGES):
                factor, sign = (1 - share, -1.0) if term % 2 else (share, 1.0)
                weight, rate = weight * factor, rate * factor + sign * weight
                add_scaled(slopes[stage], dense.terms[term], rate / dense.duration[0])
        slopes[stage, 0] = 1.0  # of time


@kernel
def _state_at(method: Radau, state: State, row: int, duration: float) -> None:
    move_along(method.stages, row, duration, state.integrated, method.stages.trial.integrated)


@kernel
def _find_slope(method: Radau, model: Model, state: State, work: Workspace, row: int, duration: float) -> bool:
    _state_at(method, state, row, duration)
    work.contact[UNSOLVED] = 0
    return slope_at(model, method.stages.trial, work, method.stages.slope) and not work.contact[UNSOLVED]


@kernel
def _iterate(method: Radau, model: Model, state: State, work: Workspace, duration: float) -> int:
    """Returns how many iterations it took, or 0 if it failed."""
    stages, last, before_last = method.stages, math.inf, math.inf
    for iteration in range(1, MOST_ITERATIONS + 1):
        for stage in range(STAGES):
            if not _find_slope(method, model, state, work, stage, duration):
                return 0
            if iteration == 1 and stage == MIDDLE:
                assign(method.middle.values, stages.trial.values)
                differentiate(method.jacobian, model, method.middle, work, stages.slope.integrated, 1 / duration)
                for system in range(len(method.eigenvalues)):
                    factorise(method.jacobian, system, duration * method.eigenvalues[system])
            assign(method.residuals[stage], stages.slope.integrated)
            add_scaled(method.residuals[stage], stages.slopes[stage], -1.0)
        size = _correct(method, model, duration)
        if size <= 1:
            return iteration
        # Where a stiff direction turns, errors go to and fro between it and the soft ones, and shrink every other time.
        if not size < before_last:
            return 0
        last, before_last = size, last
    return 0


@kernel
def _correct(method: Radau, model: Model, duration: float) -> float:
    """One of Newton's corrections. Returns its size, against what may be left."""
    real, imaginary, size = method.real.integrated, method.imaginary.integrated, 0.0
    for system in range(len(method.eigenvalues)):
        clear(real)
        clear(imaginary)
        for stage in range(STAGES):
            add_scaled(real, method.residuals[stage], method.into_systems[system, stage].real)
            add_scaled(imaginary, method.residuals[stage], method.into_systems[system, stage].imag)
        g = duration * method.eigenvalues[system]
        resolve(method.jacobian, system, g, model, method.middle, method.real, method.imaginary)
        for stage in range(STAGES):
            add_scaled(method.stages.slopes[stage], real, method.from_systems[system, stage].real)
            add_scaled(method.stages.slopes[stage], imaginary, -method.from_systems[system, stage].imag)
        for part in (method.real, method.imaginary):
            size = max(size, _size(method, model, part, abs(g), duration, NEWTON_SHARE * method.tolerance))
    return size


@kernel
def _size(method: Radau, model: Model, slope: State, span: float, duration: float, tolerance: float) -> float:
    """Of what a slope changes in `span`, against the tolerance and what rounding in the pose brings about."""
    motion, noise = method.middle.motion, ROUNDING * max(1.0, largest(method.middle.position) / model.size)
    worst = max(largest(slope.position) / model.size, largest(slope.orientation)) / (tolerance + noise)
    noise *= min(STAGES**2 / duration, math.sqrt(largest(method.jacobian.values[BY_POSE])))
    horizon = horizon_in(model, duration)
    for slot in range(len(motion)):
        extent = model.size if slot < len(slope.position) else 1.0
        allowed = tolerance * max(norm(get(motion, slot)), extent / horizon) + noise * extent
        worst = max(worst, norm(get(slope.motion, slot)) / allowed)
    return span * worst if largest(slope.integrated) < math.inf else math.inf


@kernel
def _error(method: Radau, model: Model, state: State, work: Workspace, duration: float) -> float:
    """The polynomial's defect, through the real system: in a stiff direction, that is how far it is off its course."""
    worst, g = 0.0, duration * method.eigenvalues[0]
    for check in range(len(CHECKS)):
        if not _find_slope(method, model, state, work, CHECK_STATES + check, duration):
            return math.inf
        combine(method.stages, CHECK_SLOPES + check, -1.0, method.real.integrated)
        add_scaled(method.real.integrated, method.stages.slope.integrated, 1.0)
        clear(method.imaginary.integrated)
        resolve(method.jacobian, 0, g, model, method.middle, method.real, method.imaginary)
        worst = max(worst, _size(method, model, method.real, g.real, duration, method.tolerance))
    return worst


@kernel
def _finish(method: Radau, model: Model, work: Workspace, dense: Dense, duration: float) -> bool:
    stages, state = method.stages, dense.start
    # The powers are one correction behind, which matters where a stiff force puts energy in.
    for stage in range(STAGES if stages.slopes[MIDDLE, INPUT - TIME] != 0 else 0):
        _find_slope(method, model, state, work, stage, duration)
        assign(stages.slopes[stage, : LOST + 1 - TIME], stages.slope.integrated)
    _state_at(method, state, STAGES - 1, duration)
    normalise_orientations(model, stages.trial)
    if has_joints(model) and not settle(model, stages.trial, work):
        return False
    assign(dense.end.values, stages.trial.values)
    dense.end.ledger[TIME], dense.duration[0], work.contact[UNSOLVED] = state.ledger[TIME] + duration, duration, 0
    fit_line(dense, len(state.integrated))
    for term in range(1, STAGES):
        combine(stages, DENSE_TERMS + term, duration, dense.terms[term])
    dense.shape[TERMS] = STAGES
    return True
