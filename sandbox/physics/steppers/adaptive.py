"""Divides each step into as many eighth-order substeps as a tolerance needs."""

import math

from sandbox.physics.bundle import Bundle
from sandbox.physics.compiler import implements, kernel
from sandbox.physics.forces.total import does_work
from sandbox.physics.joints.linear import is_delicate
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import Model
from sandbox.physics.rigid import coast, respond_all
from sandbox.physics.state import STRIDE, TIME, State
from sandbox.physics.steppers.runge_kutta import RungeKutta, accept, attempt, combine
from sandbox.physics.steppers.step import OK, STALLED, step
from sandbox.physics.vectors import add_scaled, get, largest, norm
from sandbox.physics.workspace import Workspace

MAX_SUBSTEPS = 2_000_000
SHORTEST = 1e-15  # of the step
TINY = 1e-5  # of the step
PATIENCE = 100  # tiny substeps in one step before a jumping force is taken to chatter
CHATTER_TOLERANCE = 1e-6
SINGULAR_TOLERANCE = 1e-8


class Adaptive(Bundle):
    pair: RungeKutta
    budget: float  # relative error allowed over the scene's duration
    floor: float  # relative error allowed in any one substep
    least_substeps: int


@implements(step, Adaptive)
def _step(method: Adaptive, model: Model, state: State, work: Workspace, until: float, duration: float) -> int:
    if model.ballistic and not does_work(model, state):
        _fly(model, state, work, duration)
        state.ledger[TIME] = until
        return OK
    left, crawls, longest = duration, 0, duration / method.least_substeps
    stride = state.ledger[STRIDE] if state.ledger[STRIDE] > 0 else longest
    for _ in range(MAX_SUBSTEPS):
        substeps = math.ceil(left / min(stride, longest) - 1e-9)
        substep, error = left / max(substeps, 1), math.inf
        if attempt(method.pair, model, state, work, substep) == OK:
            error = _error(method.pair, model, work, substep) / _tolerance(method, model, substep, crawls)
        previous, stride = stride, substep * (min(4.0, max(0.2, 0.8 * error**-0.125)) if error < math.inf else 0.2)
        if error <= 1:
            left -= substep
            accept(method.pair, model, state, work, until - left)
            if substeps <= 1:  # a substep cut short by the end of the step says little about the next
                state.ledger[TIME], state.ledger[STRIDE] = until, max(stride, previous * (stride > 2 * substep))
                return OK
        crawls += substep < TINY * duration
        if stride < SHORTEST * duration:
            break
    return STALLED


@kernel
def _fly(model: Model, state: State, work: Workspace, duration: float) -> None:
    """Under steady forces one Verlet step is exact."""
    respond_all(model, state, work.load, work.acceleration)
    add_scaled(state.motion, work.acceleration, duration / 2)
    coast(model, state, duration)
    add_scaled(state.motion, work.acceleration, duration / 2)


@kernel
def _tolerance(method: Adaptive, model: Model, substep: float, crawls: int) -> float:
    tolerance = max(method.floor, method.budget * substep / model.duration)
    # Beside a singular position rounding is amplified, and shorter substeps would only land nearer to it.
    tolerance = max(tolerance, min(SINGULAR_TOLERANCE, 1e-18 / method.pair.weakest[0] ** 1.5))
    if crawls > PATIENCE and not model.smooth:
        # A force such as −sign(v) can switch without end, which no substep resolves.
        tolerance = max(tolerance, min(CHATTER_TOLERANCE, method.floor * 2.0 ** (crawls - PATIENCE)))
    return tolerance


@kernel
def _error(pair: RungeKutta, model: Model, work: Workspace, substep: float) -> float:
    """Dormand and Prince's blend of the fifth- and third-order estimates, relative to the scene's size."""
    fifth = _estimate(pair, model, work, substep, pair.stages + 1)
    third = _estimate(pair, model, work, substep, pair.stages + 2)
    if not fifth + third < math.inf:
        return math.inf
    # The blend assumes a smooth solution, and is far too hopeful across a jump or a kink.
    hope = 1.0 if fifth == 0 else fifth / math.hypot(fifth, 0.1 * third)
    return fifth * (hope if model.smooth else max(hope, 0.1))


@kernel
def _estimate(pair: RungeKutta, model: Model, work: Workspace, substep: float, row: int) -> float:
    error, motion = pair.slope, pair.trial.motion
    combine(pair, row, substep, error.integrated)
    if is_delicate(work.anchor):
        project_motion(model, work, work.current, error.motion)
    worst = max(largest(error.position) / model.size, largest(error.turn))
    # A velocity error counts by the distance that it grows to: within a crossing of the scene, or sooner
    # where very short substeps show that the motion turns round quickly.
    horizon = min(model.duration, 1e5 * substep)
    for slot in range(len(motion)):
        extent = model.size if slot < len(error.position) else 1.0
        relative = norm(get(error.motion, slot)) / max(norm(get(motion, slot)), extent / horizon)
        if not relative <= worst:
            worst = relative if relative == relative else math.inf
    return worst
