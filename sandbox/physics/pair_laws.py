"""Runs potentials over pairs that are found as the bodies move."""

import math

import numpy as np

from sandbox.physics.batches import run_on
from sandbox.physics.compiler import kernel, vectorised_entry
from sandbox.physics.internals.calls import call_routine
from sandbox.physics.model import Model
from sandbox.physics.neighbours import PAIRS, update_neighbours
from sandbox.physics.state import State
from sandbox.physics.vectors import accumulate, assign, clear, dot, get, subtract
from sandbox.physics.workspace import Workspace

SKIN = 0.15  # of the cutoff, as is usual in molecular dynamics


@vectorised_entry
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
        if laws.crowd_start[law] < laws.crowd_start[law + 1]:
            _apply_to_crowd(model, state, work, law, wants_energy)
        else:
            _apply_to_pairs(model, state, work, law, listed and laws.cutoff[law] < math.inf, wants_energy)
    return 0


@kernel
def _apply_to_pairs(model: Model, state: State, work: Workspace, law: int, uses_list: bool, wants_energy: int) -> None:
    near, buffer, position = work.neighbours, work.pair_buffer, state.position
    pairs, membership, reach = near.pairs, model.pair_laws.membership[law], model.pair_laws.cutoff[law] ** 2
    count, lower, higher = 0, -1, 1
    for pair in range(near.tally[PAIRS] if uses_list else len(near.radius) * (len(near.radius) - 1) // 2):
        if uses_list:
            lower, higher = int(pairs[pair, 0]), int(pairs[pair, 1])
        else:
            lower, higher = (lower + 1, higher) if lower + 1 < higher else (0, higher + 1)
        first, second = np.uint32(lower), np.uint32(higher)
        span = subtract(get(position, second), get(position, first))
        if not (membership[first] & 1 and membership[second] & 2):
            first, second = second, first
        fits = (membership[first] & 1 != 0) & (membership[second] & 2 != 0)
        buffer[count, 0], buffer[count, 1] = first, second
        count += fits & (dot(span, span) < reach)
        if count == len(buffer):
            count = _flush(model, state, work, law, count, wants_energy)
    _flush(model, state, work, law, count, wants_energy)


@kernel
def _apply_to_crowd(model: Model, state: State, work: Workspace, law: int, wants_energy: int) -> None:
    laws, position, force = model.pair_laws, work.crowd_position, work.crowd_force
    batches, first = laws.energies if wants_energy else laws.forces, laws.crowd_start[law]
    members = laws.members[first : laws.crowd_start[law + 1]]
    parameters = batches.parameters[batches.parameter_start[law] :]
    clear(force)
    for member in range(len(members)):
        position[0, member], position[1, member], position[2, member] = get(state.position, members[member])
    for member in range(1, len(members)):
        work.pair_energy[0] += call_routine(
            batches.routine[law],
            (
                member, members, parameters, 0, position, state.motion, state.orientation, work.derived,
                model.bodies.rotor, laws.attributes[0, first:], len(laws.members), force, force, force,
            ),
        )  # fmt: skip
    for member in range(0 if wants_energy else len(members)):
        accumulate(work.force, members[member], (force[0, member], force[1, member], force[2, member]))


@kernel
def _flush(model: Model, state: State, work: Workspace, law: int, count: int, wants_energy: int) -> int:
    batches = model.pair_laws.energies if wants_energy else model.pair_laws.forces
    parameters, outs = batches.parameters[batches.parameter_start[law] :], (work.force, work.force, work.force)
    work.pair_energy[0] += run_on(
        batches.routine[law], count, work.pair_buffer, parameters, 0, model, state, work.derived, outs
    )
    return 0
