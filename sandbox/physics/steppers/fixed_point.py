"""Solves motion = G(motion), for the implicit parts of a step.

Plain iteration serves while it converges quickly. Stiff problems go on to Newton's method, with each linear
system solved by conjugate residuals (GCR) on finite differences, so that no force law needs a derivative.
"""

import math
from typing import Any

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Matrix, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.vectors import add_scaled, assign, clear, inner
from sandbox.physics.workspace import Workspace

DIRECTIONS = 40
ITERATIONS = 200


class FixedPoint(Bundle):
    start: Vectors  # the motion before the implicit part
    guess: Vectors
    residual: Vectors  # G(guess) − guess
    remainder: Vectors
    correction: Vectors
    probe: Vectors
    directions: Matrix
    images: Matrix  # of the directions, under 1 − G′


def fixed_point(model: Model) -> FixedPoint:
    start, guess, residual, remainder, correction, probe = np.zeros((6, *model.bodies.inverse_mass.shape))
    return FixedPoint(start, guess, residual, remainder, correction, probe, *np.zeros((2, DIRECTIONS, start.size)))


def improve(method: Any, model: Model, state: State, work: Workspace, duration: float, motion: Vectors) -> None:
    """Replaces `motion` by G(motion). Each implicit method supplies its own version through `implements`."""
    raise TypeError("improve() exists only inside kernels")


@kernel
def solve_motion(method: Any, model: Model, state: State, work: Workspace, duration: float) -> bool:
    """Finds method.implicit.guess from the state's motion. The last call of G is at that solution."""
    space = method.implicit
    assign(space.start, state.motion)
    assign(space.guess, state.motion)
    previous, stiff, retreat = math.inf, False, 1.0
    for _ in range(ITERATIONS):
        assign(space.residual, space.guess)
        improve(method, model, state, work, duration, space.residual)
        add_scaled(space.residual, space.guess, -1.0)
        size = _length(space.residual)
        speed = max(_length(space.guess), _length(space.start))
        crossing = model.size / abs(duration)
        stalled = not size < previous / 2
        if size <= 4e-16 * speed or (stalled and size <= 1e-9 * speed + 1e-11 * crossing):
            return True
        if not size < previous and previous < math.inf and retreat > 1e-3:
            retreat /= 2
            add_scaled(space.guess, space.correction, -retreat)
            stiff = True
            continue
        if not size < math.inf:
            return False
        stiff = stiff or size > previous / 4
        if stiff:
            _newton_correction(method, model, state, work, duration, 1e-7 * speed + 1e-9 * crossing)
        else:
            assign(space.correction, space.residual)
        add_scaled(space.guess, space.correction, 1.0)
        previous, retreat = size, 1.0
    return False


@inline
def _length(values: Floats) -> float:
    return math.sqrt(inner(values, values))


@kernel
def _newton_correction(method: Any, model: Model, state: State, work: Workspace, duration: float, nudge: float) -> None:
    """Solves (1 − G′)·correction = residual, roughly."""
    space = method.implicit
    clear(space.correction)
    assign(space.remainder, space.residual)
    for count in range(DIRECTIONS):
        size = _length(space.remainder)
        if size <= 1e-5 * _length(space.residual):
            return
        direction, image = space.directions[count], space.images[count]
        clear(direction)
        add_scaled(direction, space.remainder, nudge / size)
        assign(space.probe, space.guess)
        add_scaled(space.probe, direction, 1.0)
        assign(image, space.probe)
        improve(method, model, state, work, duration, space.probe)
        add_scaled(image, space.probe, -1.0)
        add_scaled(image, space.residual, 1.0)
        for earlier in range(count):
            other = space.images[earlier]
            overlap = inner(image, other) / inner(other, other)
            add_scaled(image, other, -overlap)
            add_scaled(direction, space.directions[earlier], -overlap)
        if not inner(image, image) > 0:
            return
        share = inner(space.remainder, image) / inner(image, image)
        add_scaled(space.correction, direction, share)
        add_scaled(space.remainder, image, -share)
