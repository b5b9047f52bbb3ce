"""A small, dense contact problem: multipliers x, and the rates or accelerations w = W·x + b that they leave.

It is solved by Newton's method on Alart and Curnier's equations. Rows may be redundant, as the four corners of a box
are, so each pass adds ε·(x − anchor) to w and then moves the anchor to its answer. From an anchor of 0 that shares a
load as equal springs would. Rows are scaled so that W has 1 on its diagonal.
"""

import math
from enum import IntEnum

import numpy as np

from sandbox.physics.bundle import Bundle, Floats, Ints
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.vectors import assign, clear, largest

NEWTON_STEPS, UNDAMPED_STEPS, PASSES = 24, 8, 120
EXACT, GOOD_ENOUGH = 1e-14, 1e-8  # residuals, against the problem's size. Redundant rows may disagree by the second.
LEAST_GIVE, MOST_GIVE = 1e-13, 10.0  # ε
UNFACTORED = -1  # as the first pivot


class Law(IntEnum):
    """Of a block of rows, which its first row carries."""

    OFF = 0  # takes no part
    UNILATERAL = 1  # x ≥ 0 and w ≥ 0, and one of them is 0
    BILATERAL = 2  # w = 0
    GIVEN = 3  # x is its bound
    STICKING = 4  # w = 0 with x within its bound; or x is at the bound, against w
    SLIPPING = 5  # x is at the bound, against a given direction


class Problem(Bundle):
    law: Ints
    width: Ints  # of the block that starts at this row
    parent: Ints  # the row whose x adds `slope` times itself to the bound; or this row, with a slope of 0
    bound: Floats
    slope: Floats
    direction: Floats
    matrix: Floats  # W, by rows
    constant: Floats  # b
    x: Floats
    w: Floats
    anchor: Floats
    residual: Floats
    change: Floats
    before: Floats
    factors: Floats
    pivots: Ints
    accuracy: Floats  # of the last answer: in w, and in how x is shared among redundant rows
    effort: Floats  # adds up the work done, roughly in nanoseconds


def new_problem(rows: int) -> Problem:
    columns = ("bound", "slope", "direction", "constant", "x", "w", "anchor", "residual", "change", "before")
    return Problem(
        **{name: np.zeros(rows, int) for name in ("law", "width", "parent", "pivots")},
        **{name: np.zeros(rows) for name in columns},
        **{name: np.empty(rows * rows) for name in ("matrix", "factors")},
        accuracy=np.zeros(2),
        effort=np.zeros(1),
    )


@inline
def _limit(problem: Problem, row: int) -> float:
    return problem.bound[row] + problem.slope[row] * max(problem.x[problem.parent[row]], 0.0)


@inline
def _trial_length(problem: Problem, row: int) -> float:
    squared = 0.0
    for each in range(row, row + problem.width[row]):
        squared += (problem.x[each] - problem.w[each]) ** 2
    return math.sqrt(squared)


@kernel
def _evaluate(problem: Problem, size: int, give: float) -> float:
    """Fills w and the residual, and returns the residual's largest entry."""
    x, w, residual = problem.x, problem.w, problem.residual
    for row in range(size):
        total, entries = problem.constant[row] + give * (x[row] - problem.anchor[row]), problem.matrix[row * size :]
        for column in range(size):
            total += entries[column] * x[column]
        w[row] = total
    row = 0
    while row < size:
        law, limit, length = problem.law[row], _limit(problem, row), _trial_length(problem, row)
        for each in range(row, row + problem.width[row]):
            if law == Law.UNILATERAL:
                residual[each] = min(x[each], w[each])
            elif law == Law.GIVEN:
                residual[each] = x[each] - limit
            elif law == Law.SLIPPING:
                residual[each] = x[each] + limit * problem.direction[each]
            elif law == Law.BILATERAL or length <= limit:
                residual[each] = w[each]
            else:
                residual[each] = x[each] - limit * (x[each] - w[each]) / length
        row += problem.width[row]
    problem.effort[0] += size * (size + 10)
    return largest(residual[:size])


@kernel
def _linearise(problem: Problem, size: int, give: float) -> None:
    x, w, jacobian, row = problem.x, problem.w, problem.factors, 0
    clear(jacobian[: size * size])
    while row < size:
        law, limit, length, end = (
            problem.law[row],
            _limit(problem, row),
            _trial_length(problem, row),
            row + problem.width[row],
        )
        parent, slope = problem.parent[row], problem.slope[row] if x[problem.parent[row]] >= 0 else 0.0
        is_held = (
            law == Law.BILATERAL
            or (law == Law.UNILATERAL and w[row] <= x[row])
            or (law == Law.STICKING and length <= limit)
        )
        for each in range(row, end):
            entries = jacobian[each * size : (each + 1) * size]
            if is_held:
                assign(entries, problem.matrix[each * size :])
                entries[each] += give
                continue
            entries[each] = 1.0
            if law == Law.SLIPPING:
                entries[parent] += slope * problem.direction[each]
            elif law == Law.STICKING:
                along = (x[each] - w[each]) / length
                entries[parent] -= slope * along
                for other in range(row, end if end > row + 1 else row):  # the trial force turns as x − w does
                    share = limit / length * ((other == each) - along * (x[other] - w[other]) / length)
                    entries[other] -= share * (1 - give)
                    for column in range(size):
                        entries[column] += share * problem.matrix[other * size + column]
        row = end


@kernel
def _factorise(problem: Problem, size: int) -> None:
    """LU, with partial pivoting."""
    factors = problem.factors
    for column in range(size):
        best = column
        for row in range(column + 1, size):
            if abs(factors[row * size + column]) > abs(factors[best * size + column]):
                best = row
        problem.pivots[column], upper, other = best, factors[column * size :], factors[best * size :]
        for place in range(size if best != column else 0):
            upper[place], other[place] = other[place], upper[place]
        for row in range(column + 1, size):
            entries = factors[row * size :]
            if entries[column] != 0:
                share = entries[column] = entries[column] / upper[column]
                for place in range(np.uint64(column + 1), np.uint64(size)):
                    entries[place] -= share * upper[place]
    problem.effort[0] += size**3 / 6


@kernel
def _find_change(problem: Problem, size: int) -> None:
    change, factors = problem.change, problem.factors
    assign(change[:size], problem.residual)
    assign(problem.before[:size], problem.x)
    for row in range(size):
        other = problem.pivots[row]
        value, change[other] = change[other], change[row]
        for column in range(row):
            value -= factors[row * size + column] * change[column]
        change[row] = value
    for row in range(size - 1, -1, -1):
        value = change[row]
        for column in range(row + 1, size):
            value -= factors[row * size + column] * change[column]
        change[row] = value / factors[row * size + row]


@kernel
def _move(problem: Problem, size: int, give: float, share: float) -> float:
    for row in range(size):
        problem.x[row] = problem.before[row] - share * problem.change[row]
    return _evaluate(problem, size, give)


@kernel
def problem_size(problem: Problem, size: int) -> float:
    """Rounding in w is a fixed share of this."""
    return largest(problem.constant[:size]) + largest(problem.x[:size]) / 4


@kernel
def is_redundant(problem: Problem, size: int) -> bool:
    """By the factors of the last solve. One whose first guess was right has made none yet."""
    if problem.pivots[0] == UNFACTORED:
        effort = problem.effort[0]
        _linearise(problem, size, LEAST_GIVE)
        _factorise(problem, size)
        problem.effort[0] = effort
    found = False
    for row in range(size):
        found |= abs(problem.factors[row * size + row]) < 1e-3
    return found


@kernel
def _newton(problem: Problem, size: int, give: float, factored: bool) -> bool:
    """With `factored`, the factors of the last pass are tried first."""
    error = _evaluate(problem, size, give)
    for count in range(NEWTON_STEPS):
        if error <= EXACT * problem_size(problem, size):
            return True
        if not factored:
            _linearise(problem, size, give)
            _factorise(problem, size)
        _find_change(problem, size)
        share, trial = 1.0, _move(problem, size, give, 1.0)
        while not trial < error and (count >= UNDAMPED_STEPS or not trial < math.inf) and share > 1e-3:
            share /= 3
            trial = _move(problem, size, give, share)
        if not trial < error / 2 and error <= 1e3 * EXACT * problem_size(problem, size):  # stopped by rounding
            return _move(problem, size, give, 0.0) < math.inf
        if factored and not trial < error:
            trial = _move(problem, size, give, 0.0)
        factored, error = factored and trial < 1e-3 * error, trial
    return False


@kernel
def solve_problem(problem: Problem, size: int, usual_give: float, negligible: float) -> bool:
    """From the x that it is given. Leaves x and w, and returns whether they obey the laws."""
    x, give, factored, last, converged = problem.x[:size], usual_give, False, math.inf, False
    asked = largest(problem.constant[:size]) + largest(problem.bound[:size])
    clear(problem.anchor[:size])
    problem.pivots[0] = UNFACTORED
    if asked <= negligible:
        clear(x)
        clear(problem.accuracy)
        return _evaluate(problem, size, 0.0) < math.inf
    for _ in range(PASSES):
        if not _newton(problem, size, give, factored):
            assign(x, problem.anchor)
            if give >= MOST_GIVE or converged:
                break
            give, factored, last = min(max(30 * give, usual_give), MOST_GIVE), False, math.inf
            continue
        moved = 0.0
        for row in range(size):
            moved = max(moved, abs(x[row] - problem.anchor[row]))
        assign(problem.anchor[:size], x)
        error, scale = give * moved, problem_size(problem, size)
        problem.accuracy[0], problem.accuracy[1] = error, EXACT * scale / give
        # Where there is no answer x runs away, so the test is against what is asked for.
        converged, slow = (
            error <= negligible + GOOD_ENOUGH * asked + EXACT * min(scale, asked / GOOD_ENOUGH),
            error > last / 10,
        )
        if error <= EXACT * scale or (slow and (give <= LEAST_GIVE or (converged and give <= usual_give))):
            break
        factored, last = not slow and give <= usual_give, error
        give = give if factored else max(give / 10, LEAST_GIVE)
    _evaluate(problem, size, 0.0)
    return converged
