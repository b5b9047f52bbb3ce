"""A line or a curve fitted to a plot's points by least squares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sandbox.analysis.signals import spectrum
from sandbox.physics.bundle import Floats

MOST_POINTS = 2400
MOST_TRIES = 60  # of the search, which is made again as the plot grows


@dataclass(frozen=True)
class Trend:
    formula: str  # with {x} for the abscissa
    values: dict[str, float]
    at: Callable[[Floats], Floats]
    span: tuple[float, float]
    rms: float


def _polynomial(x: Floats, y: Floats, degree: int) -> tuple[list[float], Callable[[Floats], Floats]]:
    found = np.polynomial.Polynomial.fit(x, y, degree)
    coefficients = np.resize(np.append(found.convert().coef, np.zeros(degree)), degree + 1)
    sizes = np.abs(coefficients) * np.abs(x).max() ** np.arange(degree + 1)
    return (coefficients * (sizes > 1e-9 * sizes.max()))[::-1].tolist(), found


def _separable(
    basis: Callable[[Floats, Floats], Floats], starts: list[list[float]], x: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """The best numbers inside a basis of curves, and the weights of those curves, which need no search."""
    from scipy.optimize import least_squares

    def misses(inner: Floats) -> Floats:
        return (curves := basis(x, inner)) @ np.linalg.lstsq(curves, y)[0] - y

    size, start = np.ptp(y) or 1.0, min(map(np.array, starts), key=lambda inner: np.linalg.norm(misses(inner)))
    inner = least_squares(lambda inner: misses(inner) / size, start, max_nfev=MOST_TRIES).x
    return inner, np.linalg.lstsq(basis(x, inner), y)[0]


def _growth(rate: float, x: Floats) -> Floats:
    return np.exp(np.clip(rate * x, -200, 200))


def _exponential(x: Floats, y: Floats) -> tuple[list[float], Callable[[Floats], Floats]]:
    def basis(x: Floats, inner: Floats) -> Floats:
        return np.column_stack([_growth(inner[0] / span, x - first), np.ones(len(x))])

    first, span = x[0], np.ptp(x)
    inner, weights = _separable(basis, [[rate] for rate in (-30, -10, -3, -1, 1, 3, 10)], x, y)
    rate = inner[0] / span
    return [weights[0] * _growth(rate, -first), rate, weights[1]], lambda x: basis(x, inner) @ weights


def _sine(x: Floats, y: Floats) -> tuple[list[float], Callable[[Floats], Floats]]:
    def basis(x: Floats, inner: Floats) -> Floats:
        phase, decay = inner[0] * (x - first) / span, _growth(-inner[1] / span, x - first)
        return np.column_stack([decay * np.cos(phase), -decay * np.sin(phase), np.ones(len(x))])

    first, span, (frequencies, amplitudes) = x[0], np.ptp(x), spectrum(x, y)
    peak = 2 * np.pi * span * frequencies[amplitudes.argmax()]
    inner, weights = _separable(
        basis, [[orientation, decay] for orientation in (peak, 2, 4, 7) for decay in (0, 3)], x, y
    )
    (frequency, decay), start = inner / span, complex(*weights[:2])
    phase = np.sign(frequency) * np.angle(start * np.exp(-1j * frequency * first))
    values = [abs(start) * _growth(decay, first), decay, abs(frequency), phase, weights[2]]
    return list(map(float, values)), lambda x: basis(x, inner) @ weights


def _power(x: Floats, y: Floats) -> tuple[list[float], Callable[[Floats], Floats]]:
    def basis(x: Floats, inner: Floats) -> Floats:
        return _growth(inner[0], np.log(np.maximum(x / last, 1e-300)))[:, None]

    last = x[-1]
    inner, weights = _separable(basis, [[power] for power in (-2, -1, 0.5, 1, 2)], x, y)
    return [weights[0] * float(_growth(-inner[0], np.log(last))), inner[0]], lambda x: basis(x, inner) @ weights


CURVES = {  # each one's formula, the letters of its values, and how it is fitted
    "line": ("a·{x} + b", "ab", lambda x, y: _polynomial(x, y, 1)),
    "parabola": ("a·{x}² + b·{x} + c", "abc", lambda x, y: _polynomial(x, y, 2)),
    "sine": ("A·exp(−γ·{x})·cos(ω·{x} + φ) + c", "Aγωφc", _sine),
    "exponential": ("A·exp(k·{x}) + c", "Akc", _exponential),
    "power": ("A·{x}ⁿ", "An", _power),
}


def fit_trend(curve: str, x: Floats, y: Floats) -> Trend | None:
    """None where there are too few distinct points. A power takes only those with x above 0."""
    formula, letters, fit = CURVES[curve]
    usable = np.flatnonzero((np.abs(x) < 1e100) & (np.abs(y) < 1e100) & ((x > 0) | (curve != "power")))
    usable = usable[np.argsort(x[usable], kind="stable")][:: 1 + len(usable) // MOST_POINTS]
    x, y = x[usable], y[usable]
    if len(np.unique(x)) <= len(letters) or np.ptp(x) <= 1e-9 * np.abs(x).max():
        return None
    values, at = fit(x, y)
    rms = float(np.sqrt(np.mean((at(x) - y) ** 2)))
    return Trend(formula, dict(zip(letters, map(float, values), strict=True)), at, (float(x[0]), float(x[-1])), rms)
