"""Runs potentials over pairs that are found as the bodies move."""

import math

from sandbox.physics.batches import run_on
from sandbox.physics.compiler import entry, kernel
from sandbox.physics.model import Model
from sandbox.physics.neighbours import PAIRS, update_neighbours
from sandbox.physics.state import State
from sandbox.physics.vectors import assign, dot, get, subtract
from sandbox.physics.workspace import Workspace

SKIN = 0.15  # of the cutoff, as is usual in molecular dynamics


@entry
def apply_pair_laws(model: Model, state: State, work: Workspace, wants_energy: int) -> int:
    """Adds to work.force, or else finds work.pair_energy. Pairs come in one order, listed or not."""
    laws, near, cutoff = model.pair_laws, work.neighbours, 0.0
    for law in range(len(laws.cutoff)):
        cutoff = max(cutoff, laws.cutoff[law] if laws.cutoff[law] < math.inf else 0.0)
    assign(near.centre, state.position)
    for body in range(len(near.radius)):
        near.radius[body], near.skin[body] = cutoff / 2, SKIN * cutoff / 2
    listed, work.pair_energy[0] = cutoff > 0 and update_neighbours(near), 0.0
    for law in range(len(laws.cutoff)):
        uses_list, count, lower, higher = listed and laws.cutoff[law] < math.inf, 0, -1, 1
        for pair in range(near.tally[PAIRS] if uses_list else len(near.radius) * (len(near.radius) - 1) // 2):
            if uses_list:
                lower, higher = int(near.pairs[pair, 0]), int(near.pairs[pair, 1])
            else:
                lower, higher = (lower + 1, higher) if lower + 1 < higher else (0, higher + 1)
            span = subtract(get(state.position, higher), get(state.position, lower))
            first, second = lower, higher
            if not (laws.membership[law, first] & 1 and laws.membership[law, second] & 2):
                first, second = higher, lower
            fits = (laws.membership[law, first] & 1 != 0) & (laws.membership[law, second] & 2 != 0)
            work.pair_buffer[count, 0], work.pair_buffer[count, 1] = first, second
            count += fits & (dot(span, span) < laws.cutoff[law] ** 2)
            if count == len(work.pair_buffer):
                count = _flush(model, state, work, law, count, wants_energy)
        _flush(model, state, work, law, count, wants_energy)
    return 0


@kernel
def _flush(model: Model, state: State, work: Workspace, law: int, count: int, wants_energy: int) -> int:
    batches = model.pair_laws.energies if wants_energy else model.pair_laws.forces
    parameters, outs = batches.parameters[batches.parameter_start[law] :], (work.force, work.force, work.force)
    work.pair_energy[0] += run_on(
        batches.routine[law], count, work.pair_buffer, parameters, 0, model, state, work.derived, outs
    )
    return 0
