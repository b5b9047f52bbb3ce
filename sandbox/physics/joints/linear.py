"""Sparse LU of J·M⁻¹·Jᵀ, and products with J.

Redundant joints make the matrix singular. A shift of the diagonal near rounding level makes it solvable
without choosing rows to drop; callers iterate on the true residual, so the joints stay exact.
"""

from typing import Any

from sandbox.physics.batches import run_all
from sandbox.physics.bundle import Floats, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.model import Model, Sparsity
from sandbox.physics.rigid import respond
from sandbox.physics.state import State
from sandbox.physics.vectors import accumulate, clear, dot, get, put, scale
from sandbox.physics.workspace import Linearisation, Workspace

SHIFT = 1e-13
REDUNDANT = 1e-11  # a relative pivot below this is the shift's own
DELICATE = 1e-3  # and one below this marks redundancy, a singular position nearby or very unequal masses


@inline
def is_delicate(linear: Linearisation) -> bool:
    return linear.weakest[0] < DELICATE


@inline
def evaluate_rows(model: Model, state: State, work: Workspace, linear: Linearisation) -> None:
    """Fills work.gap, and the Jacobian and offsets."""
    run_all(model.rows.geometry, model, state, work.derived, work.gap, linear.jacobian, linear.offset)


@kernel
def linearise(model: Model, state: State, work: Workspace, linear: Linearisation) -> None:
    evaluate_rows(model, state, work, linear)
    factorise_here(model, state, work, linear)


@kernel
def factorise_here(model: Model, state: State, work: Workspace, linear: Linearisation) -> None:
    """linear.jacobian must be that of this state."""
    for entry in range(len(linear.jacobian)):
        slot = model.sparsity.entry_slot[entry]
        put(linear.response, entry, respond(model, state, slot, get(linear.jacobian, entry)))
    factorise(model.sparsity, work, linear, linear.response, SHIFT)


@kernel
def factorise(sparsity: Sparsity, work: Workspace, linear: Linearisation, response: Vectors, shift: float) -> None:
    """Factors linear.jacobian · response. The two may come from different poses, so it is LU, not Cholesky."""
    factors, products = linear.factors, sparsity.products
    clear(factors)
    for term in range(len(products)):
        factors[products[term, 0]] += dot(get(linear.jacobian, products[term, 1]), get(response, products[term, 2]))
    weakest = weakest_real = 1.0
    for row in range(len(work.gap)):
        diagonal = abs(factors[row])
        shifted = factors[row] + shift * diagonal
        pivot = eliminate(sparsity, factors, work.lower_scatter, work.upper_scatter, row, shifted)
        if abs(pivot) < shift * diagonal:
            pivot = shift * diagonal
        factors[row] = 1 / pivot if diagonal > 0 else 0.0
        if abs(pivot) < weakest_real * diagonal:
            weakest = min(weakest, abs(pivot) / diagonal)
            if abs(pivot) > REDUNDANT * diagonal:
                weakest_real = abs(pivot) / diagonal
    linear.weakest[0], linear.weakest[1] = weakest, weakest_real


@inline
def eliminate(sparsity: Sparsity, factors: Any, lower_scatter: Any, upper_scatter: Any, row: int, pivot: Any) -> Any:
    """Finds one row and column of the factors, real or complex, and returns what that leaves of the pivot."""
    start, columns = sparsity.factor_start, sparsity.factor_column
    lower, upper = len(lower_scatter), len(lower_scatter) + len(columns)
    for place in range(start[row], start[row + 1]):
        column = columns[place]
        left, right = factors[lower + place], factors[upper + place]
        for shared in range(start[column], start[column + 1]):
            left -= lower_scatter[columns[shared]] * factors[upper + shared]
            right -= factors[lower + shared] * upper_scatter[columns[shared]]
        left *= factors[column]
        factors[lower + place] = lower_scatter[column] = left
        factors[upper + place] = upper_scatter[column] = right
        pivot -= left * right
    for place in range(start[row], start[row + 1]):
        lower_scatter[columns[place]] = upper_scatter[columns[place]] = 0.0
    return pivot


@kernel
def solve(sparsity: Sparsity, factors: Floats, values: Floats) -> None:
    start, columns = sparsity.factor_start, sparsity.factor_column
    lower, upper = len(values), len(values) + len(columns)
    for row in range(len(values)):
        value = values[row]
        for place in range(start[row], start[row + 1]):
            value -= factors[lower + place] * values[columns[place]]
        values[row] = value
    for row in range(len(values) - 1, -1, -1):
        value = values[row] = values[row] * factors[row]
        for place in range(start[row], start[row + 1]):
            values[columns[place]] -= factors[upper + place] * value


@kernel
def add_rates(sparsity: Sparsity, jacobian: Vectors, motion: Vectors, rates: Floats) -> None:
    """rates += J·motion"""
    for row in range(len(rates)):
        rate = rates[row]
        for entry in range(sparsity.entry_start[row], sparsity.entry_start[row + 1]):
            rate += dot(get(jacobian, entry), get(motion, sparsity.entry_slot[entry]))
        rates[row] = rate


@kernel
def subtract_response(sparsity: Sparsity, response: Vectors, multipliers: Floats, motion: Vectors) -> None:
    """motion −= M⁻¹·Jᵀ·multipliers"""
    for row in range(len(multipliers)):
        for entry in range(sparsity.entry_start[row], sparsity.entry_start[row + 1]):
            accumulate(motion, sparsity.entry_slot[entry], scale(get(response, entry), -multipliers[row]))
