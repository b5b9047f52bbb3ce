"""Poles and zeros that read truthfully: one that belongs on an axis is put there exactly."""

from typing import Any

import numpy as np
from scipy import linalg

from sandbox.physics.bundle import Floats

NOISE = 1e-10  # what differencing and rounding leave, against the largest entry

Roots = Any  # a complex array


def rounded(values: Floats, digits: int = 11) -> Floats:
    """To the digits that are known."""
    tidy = np.array(values, dtype=float) + 0.0
    tidy[tidy != 0] = [float(f"{value:.{digits}g}") for value in tidy[tidy != 0]]
    return tidy


def eigenvalues(matrix: Floats, scale: float = 0.0) -> Roots:
    """A repeated zero would scatter by the root of the noise, so zeros are counted by rank and taken out first."""
    rest = linalg.matrix_balance(matrix, permute=False)[0] if len(matrix) else matrix
    scale = max(scale, np.abs(rest).max(initial=0))
    while len(rest):
        _, sizes, directions = np.linalg.svd(rest)
        kept = directions[sizes > NOISE * scale]
        if len(kept) == len(rest):
            break
        rest = kept @ rest @ kept.T
    roots = np.append(np.linalg.eigvals(rest), np.zeros(len(matrix) - len(rest))).astype(complex)
    for part in (roots.real, roots.imag):
        part[np.abs(part) < 10 * NOISE * np.abs(roots)] = 0
        part[:] = rounded(part)
    return roots[np.lexsort((-roots.imag, np.abs(roots)))]


def verdict(poles: Roots) -> str:
    worst = poles.real.max(initial=-1)
    return "stable" if worst < 0 else "unstable" if worst > 0 else "marginal"


def explain_stability(poles: Roots) -> str:
    if verdict(poles) == "unstable":
        return f"Unstable: a pole has real part {poles.real.max():+.4g} 1/s."
    if verdict(poles) == "stable":
        return "Stable: every pole has a negative real part."
    swings, drifts = ((poles.real == 0) & (poles.imag != 0)).any(), (poles == 0).any()
    causes = ["some motion is undamped"] * int(swings) + ["some motion has nothing to bring it back"] * int(drifts)
    return f"Marginal: {', and '.join(causes)}."
