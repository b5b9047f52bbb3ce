"""Rotations of whole columns of vectors, for code outside the kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.vectors import compose, invert, rotate


def _on_columns(function: Callable[..., Any], *arrays: Floats) -> Floats:
    """Runs a kernel's own Python source with arrays in place of numbers."""
    parts = function(*([array[..., axis] for axis in range(array.shape[-1])] for array in arrays))
    result = np.empty((*np.shape(parts[-1]), len(parts)))
    for axis, part in enumerate(parts):
        result[..., axis] = part
    return result


def rotated(orientations: Floats, vectors: Floats) -> Floats:
    return _on_columns(rotate, orientations, vectors)


def inverted(orientations: Floats) -> Floats:
    return _on_columns(invert, orientations)


def composed(after: Floats, before: Floats) -> Floats:
    return _on_columns(compose, after, before)


def quaternions_of(rotations: Floats) -> Floats:
    if not rotations.any():  # as for most bodies of a file
        return np.hstack([np.ones((len(rotations), 1)), rotations])
    angles = np.linalg.norm(rotations, axis=1, keepdims=True)
    return np.hstack([np.cos(angles / 2), rotations * np.sinc(angles / (2 * np.pi)) / 2])


def rotations_of(orientations: Floats) -> Floats:
    sines = np.linalg.norm(orientations[:, 1:], axis=1, keepdims=True)
    return orientations[:, 1:] * 2 * np.arctan2(sines, orientations[:, :1]) / np.where(sines > 0, sines, 1)


def rotations_from_x(directions: Floats) -> Floats:
    """The least rotation that takes the x axis to each direction; about z for one in the x-y plane."""
    axes = np.cross([1.0, 0.0, 0.0], directions)
    sines = np.linalg.norm(axes, axis=1, keepdims=True)
    axes = np.divide(axes, sines, out=np.tile([0.0, 0.0, 1.0], (len(axes), 1)), where=sines > 0)
    return axes * np.arctan2(sines, directions[:, :1])


def perpendiculars(directions: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors square to each direction. For one in the x-y plane, the first lies in that plane."""
    orientations = quaternions_of(rotations_from_x(directions))
    return rotated(orientations, np.array([[0.0, 1.0, 0.0]])), rotated(orientations, np.array([[0.0, 0.0, 1.0]]))
