"""Sums every applied force, keeping apart those whose work is input or lost."""

from sandbox.physics.batches import run
from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.hand import hand_pull
from sandbox.physics.internals.bundles import flat
from sandbox.physics.internals.calls import call_entry
from sandbox.physics.model import Model
from sandbox.physics.programs import derive
from sandbox.physics.rigid import apply_force, respond_all
from sandbox.physics.state import HELD, INPUT, LOST, State
from sandbox.physics.vectors import ZERO, add, assign, clear, dot, get, largest, multiply
from sandbox.physics.workspace import FED, WASTED, Workspace, is_touching

SOUND = 1e100  # a law that gives no number for a state beyond this is not to blame


@inline
def does_work(model: Model, state: State, work: Workspace) -> bool:
    """Whether any force may depend on velocity or time."""
    return not model.conservative or state.ledger[HELD] != 0 or is_touching(work)


@inline
def apply_forces(model: Model, state: State, work: Workspace) -> None:
    """Fills work.force, and work.acceleration with M⁻¹ times it."""
    apply_some_forces(model, state, work, 0)


@kernel
def apply_some_forces(model: Model, state: State, work: Workspace, first_batch: int) -> None:
    working, check = does_work(model, state, work), 0.0
    assign(work.force, work.load)
    if working:
        clear(work.resisting)
        clear(work.driving)
        clear(work.power)
    if model.feedback.derived_size:
        derive(model.feedback, model, state, work, work.derived)
    for batch in range(first_batch, len(model.forces.routine)):
        check += run(model.forces, batch, model, state, work.derived, (work.force, work.resisting, work.driving))
    if model.pair_laws.routine:
        call_entry(model.pair_laws.routine, (model, state, work, 0))
    if check != 0 and largest(state.integrated) < SOUND:
        assign(work.faulty, state.values)
    if state.ledger[HELD] != 0:
        arm, pull = hand_pull(model, state)
        apply_force(model, work.driving, int(state.ledger[HELD]), arm, pull)
    force, driving, resisting = flat(work.force), flat(work.driving), flat(work.resisting)
    for index in range(len(force) if working else 0):
        force[index] = force[index] + driving[index] + resisting[index]
    respond_all(model, state, work.force, work.acceleration)


@kernel
def powers(work: Workspace, motion: Vectors) -> tuple[float, float]:
    """What the last applied forces put in on `motion`, and what they take out."""
    driven, resisted = ZERO, ZERO  # a sum for each axis, so that each addition need not wait for the last
    for slot in range(len(motion)):
        driven = add(driven, multiply(get(work.driving, slot), get(motion, slot)))
        resisted = add(resisted, multiply(get(work.resisting, slot), get(motion, slot)))
    every = (1.0, 1.0, 1.0)
    return work.power[FED] + dot(driven, every), work.power[WASTED] - dot(resisted, every)


@kernel
def book_work(state: State, work: Workspace, motion: Vectors, duration: float) -> None:
    """Enters in the ledger what the last applied forces do on `motion` in `duration`."""
    fed, lost = powers(work, motion)
    state.ledger[INPUT] += duration * fed
    state.ledger[LOST] += duration * lost
