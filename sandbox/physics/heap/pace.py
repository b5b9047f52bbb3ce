"""How long a heap's steps and substeps are, and how soft its points."""

import math

from sandbox.physics.compiler import kernel
from sandbox.physics.forces import apply_forces
from sandbox.physics.heap.store import (
    BIAS_RATE,
    DURATION,
    FIRMNESS,
    FIRST,
    GAP,
    LOAD,
    MASS_SCALE,
    NORMAL,
    PARTING,
    SECOND,
    SLOWEST_BLOW,
    SLOWEST_SLIP,
    START,
    STOP,
    SUBSTEP,
    THICKNESS,
    Heap,
)
from sandbox.physics.internals.bundles import flat
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import State
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.physics.steppers.proposal import Proposal, next_step_end
from sandbox.physics.touches import read
from sandbox.physics.vectors import add_scaled, assign, dot, get, inner, largest, norm
from sandbox.physics.workspace import Workspace

FALL = 0.045  # a substep, against the time in which a body falls by half its thickness
SWING = 0.3  # rad of the quickest vibration in a substep
SHORTEST = 1 / 256  # of dt, for a step. Speculative points keep anything faster from tunnelling.
MOST_SUBSTEPS = 4096  # in dt
# Of a point: rad in a substep. Beyond √2, warm starts make a tall stack sway, and the sooner the more it is damped.
STIFFNESS, DAMPING_RATIO = 1.25, 3.0
PARTING_SHARE, SLIP_SHARE = 0.01, 1e-5  # thicknesses in a substep
BLOW = 8.0  # substeps of free fall: a slower arrival does not bounce
PROBES = 3
LEAST_SAG, MOST_SAG = 0.008, 0.02  # thicknesses, at the deepest point
FIRMING, EASING, FIRMEST = 1e-3, 1e-3, 4.0  # shares in a substep: slow enough not to shake the heap
CORNER = 4.0  # how much more easily a box gives at its corner than at its middle


@kernel
def usual_substep(heap: Heap, model: Model, dt: float) -> float:
    return dt / min(
        max(math.ceil(dt * math.sqrt(norm(get(model.gravity, 0)) / heap.thickness) / FALL), 2), MOST_SUBSTEPS
    )


@kernel
def adjust_firmness(heap: Heap, substep: float, elapsed: float) -> None:
    """A deep heap sags under its own weight, and shorter substeps make its points stiffer."""
    points, sag, compliance = heap.points, 0.0, (substep / STIFFNESS) ** 2
    for point in range(heap.tally[START], heap.tally[STOP]):
        if -points[point, GAP] > sag * points[point, THICKNESS]:  # but only as far as its load explains that
            inverse = heap.inverse[int(points[point, FIRST]), 0] + heap.inverse[int(points[point, SECOND]), 0]
            give = CORNER * compliance * inverse * dot(read(points, point, LOAD), read(points, point, NORMAL))
            sag = max(sag, min(give, -points[point, GAP]) / points[point, THICKNESS])
    rate = FIRMING if sag > MOST_SAG else -EASING if 0 < sag < LEAST_SAG else 0.0
    heap.clock[FIRMNESS] = min(max(heap.clock[FIRMNESS] * (1 + rate * elapsed / substep), 1.0), FIRMEST)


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
