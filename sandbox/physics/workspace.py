"""Scratch arrays, allocated once for a Model so that kernels never allocate."""

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Vectors
from sandbox.physics.model import Model
from sandbox.physics.state import State, blank_state

NO_FAULT = -1


class Linearisation(Bundle):
    """The joints to first order at one pose."""

    jacobian: Vectors  # J, by entry
    response: Vectors  # M⁻¹·Jᵀ, by entry
    factors: Floats  # of J·M⁻¹·Jᵀ: inverse pivots, then the lower triangle, then the upper
    weakest: Floats  # the least relative pivot; and the least that is not a redundant row's


class Workspace(Bundle):
    load: Vectors  # by slot: the weight, and during a segment the steady forces of lasting contact
    force: Vectors  # all but the joints'
    driving: Vectors  # the part of it whose work is input
    resisting: Vectors  # the part whose work is lost
    acceleration: Vectors
    faulty: Ints  # the drive, and the link, whose expression last gave no number

    anchor: Linearisation  # at the start of the current step
    current: Linearisation
    gap: Floats  # by row
    bias: Floats
    multiplier: Floats
    lower_scatter: Floats
    upper_scatter: Floats
    push: Vectors
    base: State


def new_workspace(model: Model) -> Workspace:
    slots, rows = len(model.bodies.mobility), len(model.rows)
    entries, below_diagonal = len(model.sparsity.entry_slot), len(model.sparsity.factor_column)

    def linearisation() -> Linearisation:
        factors = np.zeros(rows + 2 * below_diagonal)
        return Linearisation(np.zeros((entries, 3)), np.zeros((entries, 3)), factors, np.ones(2))

    return Workspace(
        load=model.bodies.weight.copy(),
        force=np.zeros((slots, 3)),
        driving=np.zeros((slots, 3)),
        resisting=np.zeros((slots, 3)),
        acceleration=np.zeros((slots, 3)),
        faulty=np.full(2, NO_FAULT),
        anchor=linearisation(),
        current=linearisation(),
        gap=np.zeros(rows),
        bias=np.zeros(rows),
        multiplier=np.zeros(rows),
        lower_scatter=np.zeros(rows),
        upper_scatter=np.zeros(rows),
        push=np.zeros((slots, 3)),
        base=blank_state(model),
    )
