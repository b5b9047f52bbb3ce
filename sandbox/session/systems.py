"""What the loop does for each batch of steps, in order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sandbox.interrupt import aside
from sandbox.physics.bundle import Flags
from sandbox.physics.frames import Frames
from sandbox.session.history import Watchlist
from sandbox.session.solver_run import SolverRun
from sandbox.world.build import Build


@dataclass(slots=True)
class Batch:
    build: Build
    watchlist: Watchlist
    solver_runs: list[SolverRun]
    first: int  # step
    last: int
    samples: Sequence[tuple[SolverRun, Frames, Flags]] = ()  # each solver's frames, and which are for its history


def sample_solvers(batch: Batch) -> None:
    """At each step that the history keeps, and at the last two, between which the picture is drawn."""
    first, last, stride = batch.first, batch.last, batch.watchlist.stride
    ends = range(max(first, last - 1), last + 1)
    wanted = np.concatenate([np.arange(math.ceil(first / stride) * stride, ends[0], stride), ends])
    with aside(showable=True):
        sampled = [(each, each.solve(wanted * batch.build.dt)) for each in batch.solver_runs if each.solver]
    for solver_run, frames in sampled:
        solver_run.take(frames)
    batch.samples = [(solver_run, frames, wanted[: len(frames)] % stride == 0) for solver_run, frames in sampled]


def run_solvers(batch: Batch) -> None:
    for solver_run in batch.solver_runs:
        if solver_run.solver:
            solver_run.reach(batch.last * batch.build.dt)


def record_histories(batch: Batch) -> None:
    for solver_run, frames, kept in batch.samples:
        solver_run.history.record(batch.build, batch.watchlist, frames, kept)


def mark_laggards(batch: Batch) -> None:
    """A run without a solver is now behind."""
    for solver_run in batch.solver_runs:
        solver_run.behind = solver_run.solver is None and solver_run.failure is None


SYSTEMS = sample_solvers, record_histories, mark_laggards
BLANK_SYSTEMS = run_solvers, mark_laggards  # while nobody looks
