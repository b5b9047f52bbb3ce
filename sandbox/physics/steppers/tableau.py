"""A Butcher tableau as the kernels read it: without its zeros, and with no slope kept longer than it is needed."""

from functools import lru_cache
from itertools import count

import numpy as np

from sandbox.physics.bundle import Bundle, Ints, Matrix, WholeMatrix

Rows = tuple[tuple[float, ...], ...]  # the matrix a, then b, then any further rows of weights


class SparseTableau(Bundle):
    kept_in: Ints  # by stage: its row among the slopes
    terms: Ints  # by row: how many of its weights are not 0
    weights: Matrix  # those, first
    slopes: WholeMatrix  # and the rows of the slopes that they weigh


@lru_cache
def sparse_tableau(rows: Rows) -> SparseTableau:
    """A stage's slope may take the place of one that neither its own row nor a later one reads."""
    stages = max(map(len, rows))
    full = np.array([[*row, *[0.0] * (stages - len(row))] for row in rows])
    kept_in = np.zeros(stages, int)
    for stage in range(stages):
        needed = kept_in[:stage][full[stage:, :stage].any(axis=0)]
        kept_in[stage] = next(place for place in count() if place not in needed)
    order = np.argsort(full == 0, axis=1, kind="stable")
    return SparseTableau(
        kept_in, np.count_nonzero(full, axis=1), np.take_along_axis(full, order, axis=1), kept_in[order]
    )
