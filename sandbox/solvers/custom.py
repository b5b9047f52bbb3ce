"""The custom solver: one of our own methods, run by a compiled driver."""

import time
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.interrupt import aside, checkpoint
from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import direct
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.model import Model
from sandbox.physics.state import State, blank_state
from sandbox.physics.steppers.driver import Watchdog, advance
from sandbox.physics.steppers.step import OK, PAUSED
from sandbox.solvers.methods import Method
from sandbox.solvers.solver import Failure, Solver
from sandbox.world.build import Build

SLICE_SECONDS = 0.03  # in the kernels, between chances to be stopped
FIRST_SLICE = 30_000  # steps times the size of the state, before their cost is known
GROWTH = 4.0  # of a slice at most, as a step may become far dearer


@dataclass(frozen=True)
class Snapshot:
    arrays: list[Any]  # all that is state, as the solver lists it
    origin: float
    watchdog: Watchdog
    failure: Failure | None
    contact: tuple[int, dict[Any, list[Any]]] = (0, {})  # the room for points, and each contact stepper's arrays

    @property
    def nbytes(self) -> int:
        return sum(values.nbytes for arrays in (self.arrays, *self.contact[1].values()) for values in arrays)


class CustomSolver(Solver):
    """It works in slices, which depend on the clock. Where they are cut makes no difference to the result."""

    def __init__(self, name: str, dt: float, build: Build, start: State, method: Method) -> None:
        super().__init__(name, dt, build, start)
        self.method, self._stepper = method, self._new_stepper(method, self.model)
        self._slice = max(1, FIRST_SLICE // len(start.values))
        self._passed: tuple[Floats, list[Frames]] | None = None
        self._one_time = np.zeros(1)
        self._driver: Any = None

    @property
    def description(self) -> str:
        return self.method.summary

    def advance(self, times: Floats) -> Frames:
        times = np.ascontiguousarray(times, float)
        # If it was stopped, the rows that it had passed are kept for when the same times are asked for again.
        parts = self._passed[1] if self._passed and np.array_equal(self._passed[0], times) else []
        done = sum(map(len, parts))
        while self.failure is None and done < len(times):
            if parts:
                self._passed = times, parts
                checkpoint()
            began = time.perf_counter()
            frames, paused = self._run_slice(times[done:])
            if paused:
                factor = min(GROWTH, SLICE_SECONDS / max(time.perf_counter() - began, 1e-9))
                self._slice = max(1, round(self._slice * factor))
            parts.append(frames)
            done += len(frames)
        self._passed = None
        return (
            Frames.concatenate([*filter(len, parts)] or parts)
            if parts
            else bare_frames(np.empty((0, len(self.state.values))))
        )

    def reach_within(self, time: float, steps: int) -> Frames | None:
        """As `reach`, or None if that takes more steps. Each event ends a step, so there may be any number."""
        frames, paused, self._slice = None, False, steps
        while not (frames or paused or self.failure):
            checkpoint()
            with aside():
                frames, paused = self._run_slice(np.array([time]))
        return frames or None

    def reach(self, time: float) -> Frames | None:
        self._one_time[0] = time
        frame = self._run_plainly(self._one_time) if self.failure is None else None
        return super().reach(time) if frame is None else frame

    def follow_events(self) -> Model:
        self._stepper = self._new_stepper(self.method, super().follow_events())
        return self.model

    def snapshot(self) -> Snapshot:
        return Snapshot([values.copy() for values in self._arrays()], self.origin, self.watchdog, self.failure)

    def restore(self, snapshot: Snapshot) -> None:
        self.origin, self.watchdog, self.failure = snapshot.origin, snapshot.watchdog, snapshot.failure
        for own, saved in zip(self._arrays(), snapshot.arrays, strict=True):
            own[:] = saved

    def _new_stepper(self, method: Method, model: Model) -> Any:
        return method.stepper(model)

    def _load_driver(self, driver: Any) -> Any:
        self._driver = direct(driver, method=self._stepper.__class__)
        return self._driver

    @abstractmethod
    def _arrays(self) -> list[Any]: ...

    @abstractmethod
    def _run_slice(self, times: Floats) -> tuple[Frames, bool]:
        """The first rows, and whether it stopped because the slice was up."""

    @abstractmethod
    def _run_plainly(self, times: Floats) -> Frames | None:
        """One slice to one time, into a frame that is kept for this. None if that was not enough."""


class FixedStepSolver(CustomSolver):
    """A named method in a scene where nothing can touch, and no event can fire."""

    def __init__(self, name: str, dt: float, build: Build, start: State, method: Method) -> None:
        super().__init__(name, dt, build, start, method)
        self.state.modes[:] = np.nan  # it may start from a solver that holds jumps on one side
        self._spare, self._taken = blank_state(self.model), np.zeros(1, dtype=np.int64)
        self._frame = bare_frames(self.state.values[None].copy())

    def _arrays(self) -> list[Any]:
        return [self.state.values, self._taken]

    def _run_slice(self, times: Floats) -> tuple[Frames, bool]:
        rows, outcome = self._play(times, states := np.empty((len(times), len(self.state.values))))
        return bare_frames(states if rows == len(times) else states[:rows].copy()), outcome == PAUSED

    def _run_plainly(self, times: Floats) -> Frames | None:
        return self._frame if self._play(times, self._frame.states)[0] else None

    def _play(self, times: Floats, states: Floats) -> tuple[int, int]:
        arguments = (
            self._stepper, self.model, self.state, self._spare, self.work, self.watchdog, self.origin, self.dt,
            self._taken, self._slice, times, states,
        )  # fmt: skip
        rows, outcome = (self._driver or self._load_driver(advance))(*arguments)
        if outcome not in (OK, PAUSED):
            self.fail(min(float(times[rows]), self.origin + float(self._taken[0] + 1) * self.dt), outcome)
        return rows, outcome
