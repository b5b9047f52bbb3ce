"""The modes of M·q̈ + C·q̇ + K·q = 0."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from sandbox.analysis.linear.roots import NOISE, rounded
from sandbox.physics.bundle import Floats


@dataclass(frozen=True)
class Mode:
    frequency: float  # rad/s, undamped; 0 where it does not swing
    damping_ratio: float | None
    shape: Floats  # by coordinate, the largest entry being ±1
    growth: float  # 1/s, where it falls away


def modes_of(mass: Floats, damping: Floats, stiffness: Floats) -> list[Mode]:
    """Those that fall away come first, and the rest by rising frequency."""
    if not all(np.abs(matrix - matrix.T).max() <= 1e-7 * np.abs(matrix).max() for matrix in (damping, stiffness)):
        return sorted(_modes_of_poles(mass, damping, stiffness), key=lambda mode: mode.frequency - mode.growth)
    squares, shapes = linalg.eigh(stiffness, mass)
    squares[np.abs(squares) <= NOISE * np.abs(squares).max(initial=0)] = 0
    found = []
    for square, shape in zip(squares, map(_scaled, shapes.T), strict=True):
        rate = float(rounded(np.sqrt(np.abs([square])))[0])
        if square > 0:
            found.append(_swinging(rate, shape @ damping @ shape / (2 * (shape @ mass @ shape)), shape))
        else:
            found.append(Mode(0.0, None, shape, rate))
    return found


def _modes_of_poles(mass: Floats, damping: Floats, stiffness: Floats) -> list[Mode]:
    """Feedback from one coordinate to another leaves the undamped modes with no bearing on the motion."""
    size = len(mass)
    rates = -np.linalg.solve(mass, np.hstack([stiffness, damping]))
    poles, vectors = linalg.eig(np.vstack([np.eye(size, 2 * size, size), rates]))
    poles[np.abs(poles) <= np.sqrt(NOISE) * np.abs(poles).max()] = 0
    return [
        _swinging(abs(pole), -pole.real, _scaled(vector))
        if pole.imag or pole.real < 0
        else Mode(0.0, None, _scaled(vector), float(pole.real))
        for pole, vector in zip(poles, vectors[:size].T, strict=True)
        if pole.imag >= 0
    ]


def _swinging(frequency: float, decay: float, shape: Floats) -> Mode:
    return Mode(float(frequency), float(f"{decay / frequency:.10g}") + 0.0, shape, 0.0)


def _scaled(vector: Floats) -> Floats:
    shape = (vector / vector[np.abs(vector).argmax()]).real.round(10)
    return shape * np.sign(shape[np.abs(shape) > 1e-6][0]) + 0.0
