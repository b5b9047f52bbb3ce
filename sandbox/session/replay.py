"""Samples one solver through a scene or a session at any times, for tables and arrays."""

import math
from collections.abc import Iterator

import numpy as np

from sandbox.errors import RunError, SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.state import TIME
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.session.file import Recording
from sandbox.session.loop import Loop, alone
from sandbox.session.notices import approximations, mismatches
from sandbox.session.sampling import Progress, row_times, sample
from sandbox.solvers.failures import explain_failure
from sandbox.solvers.lineup import lineup
from sandbox.solvers.solver import Solver
from sandbox.solvers.stability import stability_notices
from sandbox.world.build import Build


class Replay:
    """`times` are those of the rows. Events may change them, but never those of the batches that have been given."""

    def __init__(
        self,
        build: Build,
        recording: Recording,
        every: float | None,
        times: Floats | None = None,
        at: str | None = None,
    ) -> None:
        """`times`, or the firings of the event `at`, take the place of a row `every` so often."""
        self._at = at
        if at is not None:
            if every is not None or times is not None:
                raise SceneError(tr("with 'at' the rows are an event's firings, so give no other times for them"))
            times = np.array([build.duration if recording.end is None else recording.end])
        (name, *_), self._refusals = lineup(build)
        self.times = row_times(build, every, recording.end) if times is None else times
        self._log, self._loop = recording.log, Loop(build, only=alone(name, recording.log), blank=True)

    def advice(self) -> list[str]:
        build = self._loop.build
        return [*build.notices, *self._refusals, *stability_notices(build, [self._loop.solver_runs[0].name])]

    def batches(self, progress: Progress) -> Iterator[tuple[Build, Frames]]:
        """Frames for all the times, or until it fails or is stopped. A row at the time of a command comes after it."""
        loop, log, times, done = self._loop, self._log, self.times, 0
        self.times = times if self._at is None else times[:0]
        while True:
            loop.follow(log, loop.played, then=True)
            solver_run = loop.solver_runs[0]
            if solver_run.solver is None:  # it failed, and then the scene was edited
                return
            steps = loop.steps_to(log[loop.applied].time) if loop.applied < len(log) else math.inf
            end = int(np.searchsorted(times, loop.played + (steps - 1e-6) * loop.build.dt))
            own_times = np.maximum(times[done:end] - loop.take.played, 0)
            if loop.take.played:  # the subtraction has rounded, and a row at a step is to be that step's
                on_steps = np.round(own_times / loop.build.dt) * loop.build.dt
                own_times = np.where(abs(own_times - on_steps) < 1e-12 * times[-1], on_steps, own_times)
            solver, is_last = solver_run.solver, end == len(times)
            solver.firings = None if self._at is None else []
            for frames in sample(
                solver, own_times, lambda reached: progress((loop.take.played + reached) / (times[-1] or 1))
            ):
                has_ended = is_last and solver.stopped_by is not None
                if self._at is not None:
                    frames = self._firings(solver, frames)
                elif has_ended:
                    frames = self._up_to_stop(solver, frames, done)
                yield loop.build, frames
                if has_ended:
                    return
                done += len(frames) * (self._at is None)
            done = max(done, end)
            if done == len(times) or solver_run.solver.failure:
                return
            loop.steps += int(steps)
            for each in loop.solver_runs:
                each.refresh(loop.time)
            if self._at is not None:
                yield loop.build, self._firings(solver, solver_run.latest)

    def _firings(self, solver: Solver, like: Frames) -> Frames:
        """Those since it was last asked."""
        event = self._loop.build.world.ids.get(self._at or "")
        found = [firing.frame for firing in solver.firings or () if event in firing.entities]
        frames, solver.firings = Frames.concatenate([like[:0], *found]), []
        self.times = np.append(self.times, self._loop.take.played + frames.states[:, TIME])
        return frames

    def _up_to_stop(self, solver: Solver, frames: Frames, done: int) -> Frames:
        """The rows before that instant, and one at it."""
        last, stop = solver.advance(self.times[-1:]), float(solver.state.ledger[TIME])
        frames = frames[: int(np.searchsorted(frames.states[:, TIME], stop - ON_STEP * solver.dt))]
        self.times = np.append(self.times[: done + len(frames)], self._loop.take.played + stop)
        return Frames.concatenate([frames, last])

    def conclude(self) -> list[str]:
        """Raises RunError if the solver failed. Otherwise, any differences from the recording."""
        solver_run = self._loop.solver_runs[0]
        if failure := solver_run.solver.failure if solver_run.solver else solver_run.failure:
            raise RunError(explain_failure(self._loop.build, solver_run.name, failure))
        return [*approximations(self._loop), *mismatches(self._loop)]
