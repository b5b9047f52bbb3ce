"""Samples one solver through a scene or a session at any times, for tables and arrays."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.errors import RunError
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.session.file import Recording
from sandbox.session.loop import Loop, alone
from sandbox.session.sampling import Progress, row_times, sample
from sandbox.solvers.failures import explain_failure
from sandbox.solvers.lineup import lineup
from sandbox.solvers.stability import stability_notices
from sandbox.world.build import Build


class Replay:
    def __init__(self, build: Build, recording: Recording, every: float | None, times: Floats | None = None) -> None:
        """`times`, if given, take the place of a row `every` so often."""
        (name, *_), self._refusals = lineup(build)
        self.times = row_times(build, every, recording.end) if times is None else times
        self._log, self._loop = recording.log, Loop(build, only=alone(name, recording.log), blank=True)

    def advice(self) -> list[str]:
        build = self._loop.build
        return [*build.notices, *self._refusals, *stability_notices(build, [self._loop.lanes[0].name])]

    def batches(self, progress: Progress) -> Iterator[tuple[Build, Frames]]:
        """Frames for all the times, or until the solver fails. A row at the time of a command comes after it."""
        loop, log, times, done = self._loop, self._log, self.times, 0
        while True:
            loop.follow(log, loop.played, then=True)
            lane = loop.lanes[0]
            if lane.solver is None:  # it failed, and then the scene was edited
                return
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
            for each in loop.lanes:
                each.refresh(loop.time)

    def conclude(self) -> list[str]:
        """Raises RunError if the solver failed. Otherwise, any differences from the recording."""
        lane = self._loop.lanes[0]
        if failure := lane.solver.failure if lane.solver else lane.failure:
            raise RunError(explain_failure(self._loop.build, lane.name, failure))
        return self._loop.mismatches()
