"""The modes of M·q̈ + C·q̇ + K·q = 0. Their frequencies and damping ratios are those of its poles."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from sandbox.analysis.linear.roots import Roots, Spectrum, eigen, paired, rounded, with_twin
from sandbox.physics.bundle import Floats

AGREEING = 1e-8  # relative


@dataclass(frozen=True)
class Mode:
    frequency: float  # rad/s: the size of its poles; 0 where it does not swing
    damping_ratio: float | None
    shape: Floats  # by coordinate, the largest entry being ±1
    growth: float  # 1/s, where it falls away


def modes_of(mass: Floats, damping: Floats, stiffness: Floats, dynamics: Floats, spectrum: Spectrum) -> list[Mode]:
    """Those that fall away come first, and the rest by rising frequency.

    `dynamics` is the first-order form, and `spectrum` is its own.
    """
    size, (poles, _, vectors) = len(mass), spectrum
    squares, _, shapes = eigen(with_twin(-dynamics[size:, :size]))
    found = _classical(mass, damping, stiffness, poles, int((squares == 0).sum()))
    if found is None:
        found = [Mode(0.0, None, _scaled(shape), 0.0) for shape in shapes.T[squares == 0]]
        found += [
            _of_pole(pole, shape)
            for pole, shape in zip(poles, vectors[:size].T, strict=True)
            if pole and pole.imag >= 0
        ]
    return sorted(found, key=lambda mode: mode.frequency - mode.growth)


def _classical(mass: Floats, damping: Floats, stiffness: Floats, poles: Roots, neutral: int) -> list[Mode] | None:
    """Where damping leaves the undamped shapes apart, each has two poles, even if it is too damped to swing."""
    try:
        squares, shapes = linalg.eigh(stiffness, mass)
    except linalg.LinAlgError:
        return None
    squares[np.argsort(np.abs(squares))[:neutral]] = 0
    decays = np.einsum("im,ij,jm->m", shapes, damping, shapes, optimize=True) / 2
    decays[np.abs(decays) <= 1e-13 * np.abs(decays).max()] = 0
    fast = -decays - np.where(decays < 0, -1, 1) * np.sqrt(decays**2 - squares + 0j)
    implied = np.stack([fast, squares / np.where(fast == 0, 1, fast)])
    rows, _, apart = paired(poles, implied.ravel())
    critical = np.abs(implied[0] - implied[1]) < 1e-5 * np.abs(fast)  # a double pole has only half the digits
    if (apart > (AGREEING**0.5 if (critical & (squares > 0)).any() else AGREEING) * np.abs(poles[rows])).any():
        return None
    return [
        _swinging(np.sqrt(square), decay, shape)
        if square > 0 and growth < abs(square) ** 0.5
        else _falling(growth, shape)
        for square, decay, shape, growth in zip(squares, decays, shapes.T, implied.real.max(axis=0), strict=True)
    ]


def _of_pole(pole: complex, shape: Roots) -> Mode:
    return _swinging(abs(pole), -pole.real, shape) if pole.imag or pole.real < 0 else _falling(pole.real, shape)


def _falling(growth: float, shape: Roots) -> Mode:
    return Mode(0.0, None, _scaled(shape), float(rounded(np.array([max(growth, 0.0)]))[0]))


def _swinging(frequency: float, decay: float, shape: Roots) -> Mode:
    return Mode(float(f"{frequency:.12g}"), float(f"{decay / frequency:.10g}") + 0.0, _scaled(shape), 0.0)


def _scaled(vector: Roots) -> Floats:
    shape = (vector / vector[np.abs(vector).argmax()]).real.round(10)
    return shape * np.sign(shape[np.abs(shape) > 1e-6][0]) + 0.0
