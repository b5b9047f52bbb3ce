"""What the loop does for each batch of steps, in order."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from sandbox.physics.bundle import Flags
from sandbox.physics.frames import Frames
from sandbox.session.lane import Lane

if TYPE_CHECKING:
    from sandbox.session.loop import Loop


class Batch:
    """From the loop's step count to `last`."""

    samples: Sequence[tuple[Lane, Frames, Flags]] = ()  # each solver's frames, and which are for its history

    def __init__(self, last: int) -> None:
        self.last = last


def sample_solvers(loop: "Loop", batch: Batch) -> None:
    """At each step that the history keeps, and at the last two, between which the picture is drawn."""
    first, last, stride = loop.steps + 1, batch.last, loop.watchlist.stride
    ends = range(max(first, last - 1), last + 1)
    wanted = np.concatenate([np.arange(math.ceil(first / stride) * stride, ends[0], stride), ends])
    sampled = ((lane, lane.advance(wanted, loop.build.dt)) for lane in loop.lanes if lane.solver)
    batch.samples = [(lane, frames, wanted[: len(frames)] % stride == 0) for lane, frames in sampled]


def run_solvers(loop: "Loop", batch: Batch) -> None:
    for lane in loop.lanes:
        if lane.solver:
            lane.reach(batch.last * loop.build.dt)


def record_histories(loop: "Loop", batch: Batch) -> None:
    for lane, frames, kept in batch.samples:
        lane.history.record(loop.build, loop.watchlist, frames, kept)


def move_clock(loop: "Loop", batch: Batch) -> None:
    """A lane without a solver is then behind."""
    loop.steps = batch.last
    for lane in loop.lanes:
        lane.behind = lane.solver is None and lane.failure is None


SYSTEMS = sample_solvers, record_histories, move_clock
BLANK_SYSTEMS = run_solvers, move_clock  # while nobody looks
