"""Runs Programs: fills in the derived values that their formulas read, and then the results."""

from sandbox.physics.batches import run, run_all
from sandbox.physics.bundle import Floats, Matrix
from sandbox.physics.compiler import kernel
from sandbox.physics.energy import kinetic_energy, potential_energy
from sandbox.physics.hand import hand_pull
from sandbox.physics.internals.bundles import flat
from sandbox.physics.model import ACCELERATIONS, HAND_FORCE, KINETIC, POTENTIAL, Model, Program
from sandbox.physics.state import HELD, State
from sandbox.physics.touches import LOAD, SHAPES, SOURCE, contact_sum
from sandbox.physics.vectors import ZERO, assign, clear
from sandbox.physics.workspace import Workspace


@kernel
def derive(program: Program, model: Model, state: State, work: Workspace, derived: Floats) -> None:
    """All but the reactions."""
    if program.reads_energy:
        derived[KINETIC], derived[POTENTIAL] = kinetic_energy(model, state, work), potential_energy(model, state, work)
    pull = hand_pull(model, state)[1] if state.ledger[HELD] != 0 else ZERO
    derived[HAND_FORCE], derived[HAND_FORCE + 1], derived[HAND_FORCE + 2] = pull
    sums = program.sums
    for batch in range(len(sums.routine)):
        derived[sums.target[batch]] = 0.0
    for batch in range(len(sums.routine)):
        derived[sums.target[batch]] += run(sums, batch, model, state, derived, (derived, derived, derived))


@kernel
def derive_reactions(program: Program, model: Model, work: Workspace, touches: Matrix, derived: Floats) -> None:
    """From the accelerations and multipliers in `work`."""
    rows = ACCELERATIONS + work.acceleration.size
    stops = rows + len(work.multiplier)
    assign(derived[ACCELERATIONS:rows], flat(work.acceleration))
    for row in range(len(work.multiplier)):
        derived[rows + row] = -work.multiplier[row]
    clear(derived[stops : stops + len(model.stops.kind)])
    for touch in range(len(touches)):
        if touches[touch, SOURCE] != SHAPES:
            derived[stops + int(touches[touch, SOURCE])] = touches[touch, LOAD]
    for query in program.contacts:
        derived[query[3]] = contact_sum(touches, query[0], query[1], query[2])


@kernel
def find_results(program: Program, model: Model, state: State, work: Workspace, derived: Floats, out: Floats) -> None:
    derive(program, model, state, work, derived)
    for copy in range(len(program.copied)):
        out[program.copied[copy, 1]] = state.values[program.copied[copy, 0]]
    run_all(program.results, model, state, derived, out, out, out)
