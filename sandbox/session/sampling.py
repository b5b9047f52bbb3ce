"""Runs one solver without a window, in batches that keep memory flat and progress visible."""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.state import TIME, State
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.solvers.solver import Solver
from sandbox.world.build import Build, seconds

MAX_ROWS = 100_000_000
BATCH_BYTES = 8_000_000
BATCH_SECONDS = 0.1
FIRST_BATCH_BYTES = 1_000_000  # steps times the size of a state, before their cost is known

Progress = Callable[[float], None]  # takes the fraction done


def row_times(build: Build, every: float | None, duration: float | None = None) -> Floats:
    """From 0 to the duration inclusive."""
    duration = build.duration if duration is None else duration
    every = build.dt if every is None else seconds("every", every)
    if duration / every > MAX_ROWS:
        raise SceneError(
            tr("that would be more than {max_rows:,} rows; ask for fewer with a longer 'every'", max_rows=MAX_ROWS)
        )
    rows = math.ceil(duration / every - ON_STEP)
    rate = round(1 / every)
    # Dividing gives 0.07 where multiplying gives 0.07000000000000001.
    times = np.arange(rows + 1) / rate if rate and 1 / rate == every else np.arange(rows + 1) * every
    times[-1] = duration
    return times


def checked_times(times: Floats, duration: float | None) -> Floats:
    """Times for rows, as a user gave them."""
    if times.ndim != 1 or not len(times) or not np.isfinite(times).all() or times.min() < 0:
        raise SceneError(tr("times must be a list of seconds from 0 up"))
    if len(backward := np.flatnonzero(np.diff(times) < 0)):
        raise SceneError(
            tr(
                "times must be in order, but {times:g} follows {earlier:g}",
                times=times[backward[0] + 1],
                earlier=times[backward[0]],
            )
        )
    if duration is not None and times[-1] > seconds("duration", duration, allow_zero=True):
        raise SceneError(
            tr("the run lasts {duration:g} s, so it has no row at {times:g} s", duration=duration, times=times[-1])
        )
    return times


def batch_rows(state: State) -> int:
    return max(1, BATCH_BYTES // state.values.nbytes)


def sample(solver: Solver, times: Floats, on_reach: Callable[[float], None] | None = None) -> Iterator[Frames]:
    """The states at `times`, batch by batch, until the solver fails."""
    done, reached, steps = (
        0,
        math.floor(solver.state.ledger[TIME] / solver.dt),
        max(4, FIRST_BATCH_BYTES // solver.state.values.nbytes),
    )
    while done < len(times) and solver.failure is None:
        began = time.perf_counter()
        steps = min(steps, math.ceil(times[-1] / solver.dt) + 1)
        horizon = (reached + steps) * solver.dt
        end = min(int(np.searchsorted(times, horizon, side="right")), done + batch_rows(solver.state))
        if end > done:
            yield solver.advance(times[done:end])
            done, reached = end, math.floor(times[end - 1] / solver.dt)
        else:
            yield solver.advance(np.array([horizon]))[:0].copy()  # no rows, but a chance for the caller to stop
            reached += steps
        steps = max(1, round(steps * min(16.0, BATCH_SECONDS / max(time.perf_counter() - began, 1e-9))))
        if on_reach:
            on_reach(reached * solver.dt)
