"""Poles and zeros that read truthfully: one that belongs on an axis is put there exactly.

Each is found twice, the second time with every entry jogged by a little more than its rounding. How far it then
moves tells how much of it is known, whatever the size of the others.
"""

from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import linalg
from scipy.optimize import linear_sum_assignment

from sandbox.language import tr
from sandbox.physics.bundle import Floats

JOG = 1e-14
MARGIN = 30.0  # a number must be this many times its doubt, to be told from 0
MOST_EXACT = 16  # states

Roots = Any  # a complex array
Spectrum = tuple[Roots, Floats, Roots]  # the eigenvalues by rising size, the doubt in each, and the vectors


def rounded(values: Floats, digits: int = 11) -> Floats:
    """To the digits that are known."""
    tidy = np.array(values, dtype=float) + 0.0
    tidy[tidy != 0] = [float(f"{value:.{digits}g}") for value in tidy[tidy != 0]]
    return tidy


def with_twin(values: Floats, seed: int = 0) -> Floats:
    """And its jogged copy, along a new first axis."""
    signs, sizes = np.random.default_rng(seed).uniform(-1, 1, (2, *values.shape))
    return np.stack([values, values * (1 + JOG * np.sign(signs) * (1 + np.abs(sizes)))])


def known(twins: Floats) -> Floats:
    """Both, with 0 for what is only rounding."""
    return twins * (np.abs(twins[0]) > MARGIN * np.abs(twins[0] - twins[1]))


def paired(first: Roots, second: Roots) -> tuple[Any, Any, Floats]:
    """The places of the nearest partners, and how far apart they are."""
    apart = np.abs(first[:, None] - second)
    rows, columns = linear_sum_assignment(np.sqrt(apart))
    return rows, columns, apart[rows, columns]


def _doubts(roots: Roots, *others: Roots) -> Floats:
    return np.max([paired(roots, each)[2] for each in others], axis=0) + 10 * JOG * np.abs(roots)


def _unknown(roots: Roots, doubts: Floats) -> float:
    return float(np.minimum(doubts / np.maximum(np.abs(roots), 1e-300), 1 / MARGIN).sum())


def _by_polynomial(matrix: Floats) -> Roots:
    """Beside a very fast root, rounding swamps the slow ones. So this works in integers, after Faddeev."""
    entries = [Fraction(entry) for entry in matrix.ravel().tolist()]
    unit = max(entry.denominator for entry in entries)
    whole = np.array([int(entry * unit) for entry in entries], object).reshape(matrix.shape)
    identity, coefficients, running = np.eye(len(matrix), dtype=int).astype(object), [1], 0 * whole
    for power in range(1, len(matrix) + 1):
        running = whole @ (running + coefficients[-1] * identity)
        coefficients.append(-running.trace() // power)
    return np.roots([each / unit**power for power, each in enumerate(coefficients)]).astype(complex)


def eigen(twins: Floats) -> Spectrum:
    roots, vectors = linalg.eig(twins[0]) if twins.size else (np.zeros(0, complex), twins[0])
    matrices = *twins, with_twin(twins[0], 1)[1]
    doubts = _doubts(roots, *map(np.linalg.eigvals, matrices[1:]))
    if _unknown(roots, doubts) > 1e-9 and len(roots) <= MOST_EXACT:
        with suppress(OverflowError):
            better, *others = map(_by_polynomial, matrices)
            if _unknown(better, lesser := _doubts(better, *others)) < _unknown(roots, doubts) / 2:
                roots, doubts, vectors = better, lesser, vectors[:, paired(better, roots)[1]]
    return _tidied(roots, doubts, vectors)


def _tidied(roots: Roots, doubts: Floats, vectors: Roots) -> Spectrum:
    for part in (roots.real, roots.imag):
        part[np.abs(part) <= MARGIN * doubts] = 0
        part[:] = rounded(part)
    order = np.lexsort((-roots.imag, np.abs(roots)))
    return roots[order], doubts[order], vectors[:, order]


def spectrum_of(dynamics: Floats, size: int) -> Spectrum:
    """Of a first-order form with `size` coordinates. Undamped, its poles are the roots of a problem half as large."""
    if len(dynamics) != 2 * size or len(dynamics) <= MOST_EXACT or dynamics[size:, size:].any():
        return eigen(with_twin(dynamics))
    squares, doubts, shapes = eigen(with_twin(dynamics[size:, :size]))
    roots = np.concatenate([root := np.sqrt(squares + 0j), -root])
    vectors = np.vstack([np.tile(shapes, 2), np.tile(shapes, 2) * roots])
    return _tidied(roots, np.tile(doubts / np.maximum(2 * np.abs(root), np.sqrt(doubts) + 1e-300), 2), vectors)


def verdict(poles: Roots) -> str:
    worst = poles.real.max(initial=-1)
    return "stable" if worst < 0 else "unstable" if worst > 0 else "marginal"


def explain_stability(poles: Roots) -> str:
    if verdict(poles) == "unstable":
        return tr("Unstable: a pole has real part {value:+.4g} 1/s.", value=poles.real.max())
    if verdict(poles) == "stable":
        return tr("Stable: every pole has a negative real part.")
    swings, drifts = ((poles.real == 0) & (poles.imag != 0)).any(), (poles == 0).any()
    causes = [tr("some motion is undamped")] * int(swings) + [tr("some motion has nothing to bring it back")] * int(
        drifts
    )
    return tr("Marginal: {causes}.", causes=tr(", and ").join(causes))
