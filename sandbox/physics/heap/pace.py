"""How long a heap's steps and substeps are, and how soft its points."""

import math

from sandbox.physics.compiler import kernel
from sandbox.physics.forces import apply_forces
from sandbox.physics.heap.store import (
    BIAS_RATE,
    DURATION,
    MASS_SCALE,
    PARTING,
    SLOWEST_BLOW,
    SLOWEST_SLIP,
    SUBSTEP,
    Heap,
)
from sandbox.physics.internals.bundles import flat
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import State
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.physics.steppers.proposal import Proposal, next_step_end
from sandbox.physics.vectors import add_scaled, assign, get, inner, largest, norm
from sandbox.physics.workspace import Workspace

FALL = 0.035  # a substep, against the time in which a body falls by half its thickness
SWING = 0.3  # rad of the quickest vibration in a substep
SHORTEST = 1 / 256  # of dt, for a step. Speculative points keep anything faster from tunnelling.
MOST_SUBSTEPS = 4096  # in dt
# Of a point: rad in a substep. Beyond √2, warm starts make a tall stack sway, and the sooner the more it is damped.
STIFFNESS, DAMPING_RATIO = 1.25, 3.0
PARTING_SHARE, SLIP_SHARE = 0.01, 1e-4  # thicknesses in a substep
BLOW = 8.0  # substeps of free fall: a slower arrival does not bounce
PROBES = 3


@kernel
def usual_substep(heap: Heap, model: Model, dt: float) -> float:
    return dt / min(
        max(math.ceil(dt * math.sqrt(norm(get(model.gravity, 0)) / heap.thickness) / FALL), 2), MOST_SUBSTEPS
    )


@kernel
def stable_substep(heap: Heap, model: Model, state: State, work: Workspace, substep: float) -> float:
    """For the stiffest spring or damper, which power iteration finds. Leaves other forces in `work`."""
    probe, steady, inverse = flat(heap.probe), flat(heap.drift), flat(model.bodies.inverse_mass)
    assign(steady, work.force)
    for index in range(len(probe)):
        probe[index] = math.sqrt(inverse[index]) * ((index * index * 7919 + index) % 1009 / 504.5 - 0.999)
    square = 0.0
    for _ in range(PROBES):
        size, before = 1e-7 * heap.thickness / largest(probe), square
        if not 0 < size < math.inf:
            break
        assign(work.base.values, state.values)
        displace(model, work.base, heap.probe, size)
        add_scaled(work.base.motion, heap.probe, size / substep)
        apply_forces(model, work.base, work)
        add_scaled(work.force, steady, -1.0)
        for index in range(len(probe)):
            probe[index] = inverse[index] * flat(work.force)[index] / size
        square = inner(probe, work.force) / size
        if before > 0:  # the ratio of two norms is the frequency's fourth power
            swing = (square / before) ** 0.25 * substep
            substep /= math.ceil(swing / SWING) if SWING < swing < math.inf else 1
    return substep


@kernel
def step_end(terms: Proposal, time: float, longest: float) -> float:
    """Steps keep to the grid of dt where they can."""
    until, longest = next_step_end(terms, time), max(longest, SHORTEST * terms.dt) + ON_STEP * terms.dt
    if until - time > longest:
        return time + (until - time) / math.ceil((until - time) / longest)
    return next_step_end(terms, time + longest - terms.dt) if until + terms.dt - time < longest else until


@kernel
def set_terms(heap: Heap, model: Model, duration: float, substep: float, usual: float) -> None:
    """The points are as stiff in a short substep as in the usual one, so that a heap does not breathe."""
    terms, frequency = heap.terms, STIFFNESS / usual
    damping = 2 * DAMPING_RATIO + substep * frequency
    terms[SUBSTEP], terms[DURATION], terms[BIAS_RATE] = substep, duration, frequency / damping
    terms[MASS_SCALE] = 1 - 1 / (1 + substep * frequency * damping)


@kernel
def set_speeds(heap: Heap, model: Model, usual: float) -> None:
    terms, gravity = heap.terms, norm(get(model.gravity, 0))
    terms[PARTING] = PARTING_SHARE / max(usual, FALL * math.sqrt(heap.thickness / gravity) if gravity > 0 else 0.0)
    terms[SLOWEST_SLIP] = SLIP_SHARE / usual
    terms[SLOWEST_BLOW] = max(BLOW * usual * gravity, terms[SLOWEST_SLIP] * heap.thickness)
