"""The energy account."""

import math

from sandbox.physics.batches import run, sum_of
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.model import VARIABLE, Model
from sandbox.physics.state import INPUT, LOST, STARTING_ENERGY, State
from sandbox.physics.workspace import Workspace

_LOBATTO = math.sqrt(3 / 7)
MOST_PANELS = 2000  # a kink takes about 80


@inline
def kinetic_energy(model: Model, state: State, work: Workspace) -> float:
    return sum_of(model.kinetic, model, state, work.derived)


@kernel
def potential_energy(model: Model, state: State, work: Workspace) -> float:
    total = sum_of(model.potential, model, state, work.derived)
    for batch in range(0, len(model.quadratures.routine), 3):
        total += _integral(model, state, work, batch)
    if model.pair_laws.routine:
        call_entry(model.pair_laws.routine, (model, state, work, 1))
        total += work.pair_energy[0]
    return total


@kernel
def energy_error(model: Model, state: State, work: Workspace) -> float:
    total = kinetic_energy(model, state, work) + potential_energy(model, state, work)
    return total - state.ledger[STARTING_ENERGY] - state.ledger[INPUT] + state.ledger[LOST]


@kernel
def _value(model: Model, state: State, work: Workspace, batch: int) -> float:
    return run(model.quadratures, batch, model, state, work.derived, (work.derived, work.derived, work.derived))


@kernel
def _integral(model: Model, state: State, work: Workspace, batch: int) -> float:
    """In panels that narrow around any kink in the integrand."""
    low = _value(model, state, work, batch)
    whole = _value(model, state, work, batch + 1) - low
    total, done, width = 0.0, 0.0, 1.0
    tolerance = 1e-13 * abs(_panel(model, state, work, batch, low, whole))
    for panel in range(MOST_PANELS + 1):
        width = min(width, 1 - done) if panel < MOST_PANELS else 1 - done
        start, span = low + done * whole, width * whole
        halves = _panel(model, state, work, batch, start, span / 2)
        halves += _panel(model, state, work, batch, start + span / 2, span / 2)
        error = abs(halves - _panel(model, state, work, batch, start, span))
        if error > tolerance + 1e-13 * abs(halves) and width > 1e-12 and panel < MOST_PANELS:
            width /= 2
            continue
        total, done, width = total + halves, done + width, 2 * width
        if done >= 1:
            break
    return total


@kernel
def _panel(model: Model, state: State, work: Workspace, batch: int, start: float, span: float) -> float:
    """Five-point Lobatto rule: it samples the panel's ends, so a kink cannot hide there."""
    total = 0.0
    for node, weight in ((-1.0, 9.0), (-_LOBATTO, 49.0), (0.0, 64.0), (_LOBATTO, 49.0), (1.0, 9.0)):
        work.derived[VARIABLE] = start + span * (1 + node) / 2
        total += weight * _value(model, state, work, batch + 2)
    return total * span / 180


def typical_energy(model: Model) -> float:
    """Of all that can move, were it to fall through the scene, or to cross it in the duration."""
    bodies = model.bodies
    mass = bodies.mass @ (bodies.inverse_mass[: len(bodies), 0] > 0)
    return float(mass * (math.hypot(*model.gravity[0]) * model.size + (model.size / model.duration) ** 2))
