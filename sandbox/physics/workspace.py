"""Scratch arrays, allocated once for a Model so that kernels never allocate."""

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, IndexPairs, Ints, Matrix, Vectors
from sandbox.physics.compiler import inline
from sandbox.physics.model import ACCELERATIONS, STOP_WIDTH, Model
from sandbox.physics.neighbours import Neighbours, new_neighbours
from sandbox.physics.state import State, blank_state

FED, WASTED = range(2)  # power that reactions put in, and that they take out
# The link to the closed contacts, whose forces `accelerate` adds: the entry that finds them, its store, and how
# many there are. It reports a hash of which are opening or starting to slip, and whether any solve has failed.
CONTACT_ROUTINE, CONTACT_STORE, CLOSED, REGIME, REGIME_CHANGES, UNSOLVED = range(6)
NEIGHBOURS_EACH = 128  # pairs within a cutoff that there is room to list, for each body
_NO_NEIGHBOURS = new_neighbours(0, 0, planar=True)


class Linearisation(Bundle):
    """The joints to first order at one pose."""

    jacobian: Vectors  # J, by entry
    offset: Floats  # by row: ġ − J·motion
    response: Vectors  # M⁻¹·Jᵀ, by entry
    factors: Floats  # of J·M⁻¹·Jᵀ: inverse pivots, then the lower triangle, then the upper
    weakest: Floats  # the least relative pivot; and the least that is not a redundant row's


class Workspace(Bundle):
    load: Vectors  # by slot: forces that are known already, as a frame's touches are
    force: Vectors  # all but the reactions
    driving: Vectors  # the part of it whose work is input
    resisting: Vectors  # the part whose work is lost
    power: Floats
    acceleration: Vectors
    derived: Floats
    event_scratch: Floats  # the derived values of the events' conditions
    faulty: Floats  # the last state at which a typed law gave no number. Until then it starts with NaN.
    anchor: Linearisation  # at the start of the current step
    current: Linearisation
    gap: Floats  # by row
    bias: Floats
    multiplier: Floats
    lower_scatter: Floats
    upper_scatter: Floats
    push: Vectors
    base: State
    stop_table: Matrix
    stop_jacobian: Vectors
    stop_action: Vectors
    contact: Ints
    contact_noise: Floats  # m/s²: the rounding in the contact forces
    neighbours: Neighbours  # for the pair laws
    pair_buffer: IndexPairs
    pair_energy: Floats
    crowd_position: Matrix  # a row for each axis, and a column for each member
    crowd_force: Matrix


@inline
def is_touching(work: Workspace) -> bool:
    return work.contact[CLOSED] > 0


def new_workspace(model: Model) -> Workspace:
    slots, rows = len(model.bodies.inverse_mass), len(model.rows)
    entries, below_diagonal = len(model.sparsity.entry_slot), len(model.sparsity.factor_column)
    members = len(model.bodies) if model.pair_laws.routine else 0

    def linearisation() -> Linearisation:
        factors = np.zeros(rows + 2 * below_diagonal)
        return Linearisation(np.zeros((entries, 3)), np.zeros(rows), np.zeros((entries, 3)), factors, np.ones(2))

    base = blank_state(model)
    faulty = np.zeros(len(base.values))
    faulty[0] = np.nan
    return Workspace(
        **{name: np.zeros((slots, 3)) for name in ("load", "force", "driving", "resisting", "acceleration", "push")},
        **{name: np.zeros(rows) for name in ("gap", "bias", "multiplier", "lower_scatter", "upper_scatter")},
        power=np.zeros(2),
        derived=np.zeros(
            max(model.feedback.derived_size, ACCELERATIONS + model.bodies.inverse_mass.size + len(model.rows))
        ),
        event_scratch=np.zeros(model.events.derived_size if model.events.width else 0),
        faulty=faulty,
        anchor=linearisation(),
        current=linearisation(),
        base=base,
        stop_table=np.zeros((len(model.stops), STOP_WIDTH)),
        stop_jacobian=np.zeros((len(model.stops.entry_slot), 3)),
        stop_action=np.zeros((len(model.stops.entry_slot), 3)),
        contact=np.zeros(UNSOLVED + 1),
        contact_noise=np.zeros(1),
        neighbours=new_neighbours(members, NEIGHBOURS_EACH * members, model.planar) if members else _NO_NEIGHBOURS,
        pair_buffer=np.zeros((min(members**2, 4096), 2)),  # small enough to stay in the cache
        pair_energy=np.zeros(1),
        **{name: np.zeros((3, len(model.pair_laws.members))) for name in ("crowd_position", "crowd_force")},
    )
