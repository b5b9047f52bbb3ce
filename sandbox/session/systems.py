"""What the loop does for each batch of steps, in order."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sandbox.physics.bundle import Flags
from sandbox.physics.frames import Frames
from sandbox.session.solver_run import SolverRun

if TYPE_CHECKING:
    from sandbox.session.loop import Loop


class Batch:
    """From the loop's step count to `last`."""

    samples: Sequence[tuple[SolverRun, Frames, Flags]] = ()  # each solver's frames, and which are for its history

    def __init__(self, last: int) -> None:
        self.last = last


def sample_solvers(loop: "Loop", batch: Batch) -> None:
    """At each step that the history keeps, and at the last two, between which the picture is drawn."""
    first, last, stride = loop.steps + 1, batch.last, loop.watchlist.stride
    ends = range(max(first, last - 1), last + 1)
    wanted = np.concatenate([np.arange(math.ceil(first / stride) * stride, ends[0], stride), ends])
    sampled = ((each, each.advance(wanted, loop.build.dt)) for each in loop.solver_runs if each.solver)
    batch.samples = [(solver_run, frames, wanted[: len(frames)] % stride == 0) for solver_run, frames in sampled]


def run_solvers(loop: "Loop", batch: Batch) -> None:
    for solver_run in loop.solver_runs:
        if solver_run.solver:
            solver_run.reach(batch.last * loop.build.dt)


def record_histories(loop: "Loop", batch: Batch) -> None:
    for solver_run, frames, kept in batch.samples:
        solver_run.history.record(loop.build, loop.watchlist, frames, kept)


def move_clock(loop: "Loop", batch: Batch) -> None:
    """A run without a solver is then behind."""
    loop.steps = batch.last
    for solver_run in loop.solver_runs:
        solver_run.behind = solver_run.solver is None and solver_run.failure is None


SYSTEMS = sample_solvers, record_histories, move_clock
BLANK_SYSTEMS = run_solvers, move_clock  # while nobody looks
