"""Dense output: the whole of one step as a polynomial, on which rows are sampled and events are found.

With θ the share of the step that has passed, y = start + θ·(F₀ + (1 − θ)·(F₁ + θ·(F₂ + (1 − θ)·(F₃ + …)))).
The first term alone is a straight line, and the first three are Hermite's cubic.
"""

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints, Matrix
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Model
from sandbox.physics.rigid import normalise_orientation, normalise_orientations
from sandbox.physics.state import FIRST_POSITION, State, blank_state
from sandbox.physics.vectors import add_scaled, assign, clear

MOST_TERMS = 7
TERMS, LENGTH = range(2)  # the shape: how many terms are in use, and how much of the state changes


class Dense(Bundle):
    start: State
    end: State
    terms: Matrix
    shape: Ints
    duration: Floats  # s


def new_dense(model: Model) -> Dense:
    start = blank_state(model)
    return Dense(start, blank_state(model), np.zeros((MOST_TERMS, len(start.integrated))), np.zeros(2), np.zeros(1))


@kernel
def fit_line(dense: Dense, length: int) -> None:
    dense.shape[TERMS], dense.shape[LENGTH] = 1, length
    assign(dense.terms[0, :length], dense.end.integrated)
    add_scaled(dense.terms[0, :length], dense.start.integrated, -1.0)


@kernel
def fit_cubic(dense: Dense, length: int, first_slope: Floats, last_slope: Floats) -> None:
    fit_line(dense, length)
    terms, duration, dense.shape[TERMS] = dense.terms, dense.duration[0], 3
    for index in range(length):
        terms[1, index] = duration * first_slope[index] - terms[0, index]
        terms[2, index] = 2 * terms[0, index] - duration * (first_slope[index] + last_slope[index])


@kernel
def _interpolate_range(dense: Dense, share: float, first: int, last: int, out: State) -> None:
    into, weight = out.integrated[first:last], 1.0
    clear(into)
    for term in range(dense.shape[TERMS] if first < dense.shape[LENGTH] else 0):
        weight *= 1 - share if term % 2 else share
        add_scaled(into, dense.terms[term, first : dense.shape[LENGTH]], weight)
    add_scaled(into, dense.start.integrated[first:], 1.0)


@kernel
def interpolate(model: Model, dense: Dense, share: float, out: State) -> None:
    assign(out.values, dense.end.values if share == 1 else dense.start.values)
    if 0 < share < 1:
        _interpolate_range(dense, share, 0, dense.shape[LENGTH], out)
        if dense.shape[LENGTH] == len(out.integrated):
            normalise_orientations(model, out)


@inline
def orientations_start(state: State) -> int:
    return len(state.integrated) - state.orientation.size


@kernel
def interpolate_pose(model: Model, dense: Dense, share: float, body: int, out: State) -> None:
    """Of one body, which is all that a pair of shapes needs."""
    _interpolate_range(dense, share, FIRST_POSITION + 3 * body, FIRST_POSITION + 3 * body + 3, out)
    rotor = model.bodies.rotor[body]
    if rotor >= 0:
        _interpolate_range(
            dense, share, orientations_start(out) + 5 * rotor, orientations_start(out) + 5 * rotor + 5, out
        )
        normalise_orientation(model, out, rotor)


@kernel
def travel(dense: Dense, first: int, against: int, count: int) -> float:
    """A bound on how fast some entries change together for each unit of θ, less those from `against` if that is ≥ 0."""
    total = 0.0
    for term in range(dense.shape[TERMS] if first < dense.shape[LENGTH] else 0):
        squared = 0.0
        for index in range(count):
            squared += (
                dense.terms[term, first + index] - (dense.terms[term, against + index] if against >= 0 else 0.0)
            ) ** 2
        total += np.sqrt(squared)
    return total
