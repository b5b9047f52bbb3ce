"""Samples one solver through a scene or a session at any times, for tables and arrays."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sandbox.errors import RunError, SceneError
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.session.build import Build
from sandbox.session.file import Recording
from sandbox.session.lineup import explain_failure, lineup
from sandbox.session.loop import Loop
from sandbox.session.sampling import Progress, row_times, sample
from sandbox.session.stability import stability_notices


class Replay:
    def __init__(self, build: Build, recording: Recording, every: float | None) -> None:
        (self.name, *_), self._refusals = lineup(build)
        self.times = row_times(build, every, recording.end)
        self._log, self._loop = recording.log, Loop(build, only=self.name)

    def advice(self) -> list[str]:
        build = self._loop.build
        return [*build.notices, *self._refusals, *stability_notices(build, [self.name])]

    def batches(self, progress: Progress) -> Iterator[tuple[Build, Frames]]:
        """Frames for all the times, or until the solver fails. A row at the time of a command comes after it."""
        loop, log, times, done = self._loop, self._log, self.times, 0
        while True:
            loop.follow(log, loop.played, then=True)
            lane = loop.lanes[0]
            assert lane.solver is not None
            steps = loop.steps_to(log[loop.applied].time) if loop.applied < len(log) else math.inf
            end = int(np.searchsorted(times, loop.played + (steps - 1e-6) * loop.build.dt))
            own_times = np.maximum(times[done:end] - loop.take.played, 0)
            for frames in sample(
                lane.solver, own_times, lambda reached: progress((loop.take.played + reached) / (times[-1] or 1))
            ):
                yield loop.build, frames
            done = max(done, end)
            if done == len(times) or lane.solver.failure:
                return
            loop.steps += int(steps)
            lane.refresh(loop.time)

    def conclude(self) -> list[str]:
        """Raises RunError if the solver failed. Otherwise, any differences from the recording."""
        solver = self._loop.lanes[0].solver
        if solver and solver.failure:
            raise RunError(explain_failure(self._loop.build, self.name, solver.failure))
        return self._loop.mismatches()


class Columns:
    """Quantities read through a session's edits. One that an edit takes away reads NaN from then on."""

    def __init__(self, build: Build, quantities: Sequence[str]) -> None:
        self._quantities, self._build, self._program = quantities, build, build.program(quantities)

    def read(self, build: Build, frames: Frames) -> Floats:
        if build is not self._build:
            self._build, self._program = (
                build,
                build.program(_if_known(build, quantity) for quantity in self._quantities),
            )
        return build.observe(self._program, frames)


def _if_known(build: Build, quantity: str) -> str:
    try:
        build.program([quantity])
    except SceneError:
        return "0/0"
    return quantity
