"""How far a least-squares fit can be trusted."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.physics.bundle import Floats

CLEAR_OF_NOISE = 5.0  # a change in the fit must be this many times the error of its derivative to count
SLIGHTEST = 1e-6  # and at least this share of the data's spread, for a change of the parameters by their scale
INVOLVED = 0.01  # the part that a parameter must have in an unseen change to be undetermined
EXACT = 1e-4  # of the data's spread: residuals below this are the solver's own, and their pattern means nothing
HOPELESS = 0.9  # of the data's spread: residuals above this leave the data unexplained
STEADY = 0.3  # of it: a curve that varies less is a steady quantity, whose data's spread is all noise


class Estimate(NamedTuple):
    """In the parameter's own unit. The error is one standard deviation, and infinite if it is undetermined."""

    value: float
    error: float
    unit: str

    def __str__(self) -> str:
        if math.isinf(self.error):
            return "undetermined"
        places = 1 - math.floor(math.log10(self.error))  # two figures of the error
        if 0 <= places <= 7:
            return f"{self.value:.{places}f} ± {self.error:.{places}f} {self.unit}".strip()
        figures = max(1, places + 1 + math.floor(math.log10(abs(self.value) or self.error)))
        return f"{self.value:.{figures}g} ± {self.error:.2g} {self.unit}".strip()


def spread(columns: Floats) -> Floats:
    """Of each column: its standard deviation, or for a constant one its size. Never 0."""
    deviation, size = np.nanstd(columns, axis=0), np.nanmax(np.abs(columns), axis=0)
    return np.where(deviation > 1e-9 * size, deviation, np.where(size > 0, size, 1.0))


def follows_a_pattern(residuals: Floats, measured: Floats) -> bool:
    """Whether neighbouring residuals are more alike than noise would make them, or the fit explains nothing."""
    residuals, measured = residuals[~np.isnan(residuals)], measured[~np.isnan(residuals)]
    share = np.sqrt(np.mean(residuals**2)) / spread(measured)
    if share < EXACT:
        return False
    correlation = residuals[1:] @ residuals[:-1] / (residuals @ residuals)
    varies = np.std(measured - residuals) > STEADY * spread(measured)
    return bool((share > HOPELESS and varies) or correlation > max(0.4, 3 / np.sqrt(len(residuals))))


def covariance(jacobian: Floats, check: Floats, variance: float, signal: float) -> tuple[Floats, Floats]:
    """The parameters' covariance, and the projection onto the changes of them that the data cannot see.

    `check` is the same Jacobian by another step, which shows its error. `signal` is the norm of the data's spread.
    """
    effects, strengths, directions = np.linalg.svd(jacobian, full_matrices=False)
    differences = (jacobian - check) @ directions.T
    # An error along a stronger effect only tilts a direction a little, and hides nothing.
    errors = np.linalg.norm(differences - effects @ np.triu(effects.T @ differences, 1), axis=0)
    seen = strengths > np.maximum(CLEAR_OF_NOISE * errors, SLIGHTEST * signal)
    scaled = directions[seen] / strengths[seen, None]
    return variance * scaled.T @ scaled, directions[~seen].T @ directions[~seen]
