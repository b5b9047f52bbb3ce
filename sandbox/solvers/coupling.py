"""Which accelerations read which freedoms, so that an implicit step can find and factor its Jacobian sparsely.

Contact, sums over many bodies and searched pairs are left out, unless the scene is small. A Jacobian that lacks
something stiff makes implicit steps short, and so they are given up: it never makes them wrong.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sandbox.errors import SceneError
from sandbox.formula.graph import leaves
from sandbox.formula.laws import Holds, Term
from sandbox.formula.leaves import Body
from sandbox.physics.bundle import Ints
from sandbox.physics.joints.sparsity import minimum_degree
from sandbox.physics.model import Model, Sparsity
from sandbox.physics.state import blank_state
from sandbox.physics.steppers.jacobian import Jacobian
from sandbox.physics.steppers.radau import STAGES, Radau, radau
from sandbox.world.model import Compiled

FEW_FREEDOMS = 40  # which are all taken to be coupled
MOST_ENTRIES = 2_000_000  # of the Jacobian: with more, a step would hold up the window
SYSTEMS = STAGES // 2 + 1


@dataclass(frozen=True)
class _Pattern:
    order: Ints  # of the freedoms
    colours: Ints
    entries: Ints
    sparsity: Sparsity


def implicit_method(compiled: Compiled, tolerance: float) -> Radau | None:
    """None if the scene is too entangled."""
    model = compiled.model
    freedoms = np.flatnonzero(model.bodies.inverse_mass)
    if (reads := _reads(compiled, freedoms // 3)) is None:
        return None
    reads.sort_indices()
    if (pattern := _pattern(*(each.astype(int).tobytes() for each in (reads.indptr, reads.indices)))) is None:
        return None
    size, entries, sparsity = len(freedoms), pattern.entries, pattern.sparsity
    colour_start = np.searchsorted(pattern.colours[entries[:, 1]], np.arange(pattern.colours.max() + 2))
    factors = np.zeros((SYSTEMS, size + 2 * len(sparsity.factor_column)), complex)
    jacobian = Jacobian(
        freedoms[pattern.order], pattern.colours, entries, colour_start, sparsity, np.zeros((2, len(entries))), factors,
        np.zeros((2, size), complex), np.zeros((2, size), complex), blank_state(model), blank_state(model),
    )  # fmt: skip
    # In explicit steps: the iterations, the finite differences, and the work on the factors. The weights are measured.
    products = np.diff(sparsity.factor_start)[sparsity.factor_column].sum()
    cost = 4 + len(colour_start) / 8 + (products + 5 * factors.shape[1]) / (20 * size + 100)
    return radau(model, jacobian, tolerance, float(cost))


def _reads(compiled: Compiled, slots: Ints) -> sparse.csr_array | None:
    """By freedom and freedom, given the slot of each. It is symmetric."""
    if len(slots) <= FEW_FREEDOMS:
        return sparse.csr_array(np.ones((len(slots), len(slots))))
    model = compiled.model
    turning = np.flatnonzero(model.bodies.rotor >= 0)
    owners = np.concatenate([np.arange(len(model.bodies)), turning, _controller_rows(model)])[slots]
    owned = _incidence(owners[:, None], len(model.bodies.inverse_mass)).T
    nothing = sparse.csr_array((0, len(slots)))
    touched = {term: _incidence(_bodies(term, model), owned.shape[0]) @ owned for term in compiled.terms}
    # A force on a jointed body is felt by all that are joined to it.
    joints = sparse.vstack([owned, *(rows for term, rows in touched.items() if term.of_kind(Holds))])
    labels = connected_components(joints.T @ joints, directed=False)[1]
    if (np.bincount(labels) ** 2).sum() > MOST_ENTRIES:
        return None
    groups = _incidence(labels[:, None], labels.max() + 1)
    laws = sparse.vstack([nothing, owned, *touched.values()]) @ groups
    reads = sparse.csr_array(groups @ (laws.T @ laws) @ groups.T)
    return reads if reads.nnz <= MOST_ENTRIES else None


def _controller_rows(model: Model) -> Ints:
    return np.arange(len(model.bodies.inverse_mass) - model.controllers, len(model.bodies.inverse_mass))


def _bodies(term: Term, model: Model) -> Ints:
    """A row for each copy, of the bodies and controllers that it reads or acts on."""
    nodes = [node for law in term.laws for node in (law.rate, law.force)]
    owners = dict.fromkeys(getattr(leaf.owner, "body", leaf.owner) for leaf in leaves(nodes))
    rows = [np.broadcast_to(each.rows, len(term)) for each in owners if isinstance(each, Body)]
    return np.array(rows, int).reshape(len(rows), len(term)).T % len(model.bodies.inverse_mass)


def _incidence(members: Ints, width: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(members)), members.shape[1])
    return sparse.csr_array((np.ones(members.size), (rows, members.ravel())), shape=(len(members), width))


@lru_cache(maxsize=4)  # a rewind or a slider leaves it as it was
def _pattern(starts: bytes, columns: bytes) -> _Pattern | None:
    start, column = np.frombuffer(starts, int), np.frombuffer(columns, int)
    reads, size = [column[a:b] for a, b in pairwise(start)], len(start) - 1
    try:
        order, earlier = minimum_degree([set(own.tolist()) for own in reads])
    except SceneError:
        return None
    colours = np.full(size, -1)
    for freedom in range(size):
        taken = set(colours[np.concatenate([reads[row] for row in reads[freedom]])].tolist())
        colours[freedom] = next(colour for colour in count() if colour not in taken)
    rank, lengths, factor_column = np.argsort(order), [*map(len, earlier)], np.concatenate(earlier).astype(int)
    rows, read = rank[np.repeat(np.arange(size), np.diff(start))], rank[column]
    keys = np.repeat(np.arange(size), lengths) * size + factor_column
    below = size + np.searchsorted(keys, np.maximum(rows, read) * size + np.minimum(rows, read))
    places = np.where(rows == read, rows, below + len(keys) * (rows < read))
    entries = np.column_stack([rows, read, places])[np.argsort(colours[column], kind="stable")]
    none = np.zeros(0, int)
    return _Pattern(
        np.array(order), colours[order], entries, Sparsity(none, none, np.cumsum([0, *lengths]), factor_column, none)
    )
