"""The joints' equations as a matrix."""

from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import Model


def entry_rows(model: Model) -> Ints:
    return np.repeat(np.arange(len(model.rows)), np.diff(model.sparsity.entry_start.astype(int)))


def joint_matrix(model: Model, entries: Floats) -> Any:
    """J, sparse, with a column for each axis of each slot. Those of axes that cannot move are empty."""
    from scipy.sparse import csr_array

    slots = model.sparsity.entry_slot.astype(int)
    values = entries * (model.bodies.inverse_mass[slots] > 0)
    places = np.repeat(entry_rows(model), 3), (3 * slots[:, None] + np.arange(3)).ravel()
    return csr_array((values.ravel(), places), (len(model.rows), model.bodies.inverse_mass.size))
