"""The custom solver: one of our own methods, run by the compiled driver."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.model import Model
from sandbox.physics.state import State, blank_state
from sandbox.physics.steppers.driver import advance
from sandbox.physics.steppers.step import OK
from sandbox.solvers.methods import Method
from sandbox.solvers.solver import Frames, Solver


class CustomSolver(Solver):
    def __init__(self, name: str, dt: float, model: Model, start: State, method: Method) -> None:
        super().__init__(name, dt, model, start)
        self.method = method
        self._stepper = method.stepper(model)
        self._spare = blank_state(model)
        self._taken = np.zeros(1, dtype=np.int64)

    @property
    def description(self) -> str:
        return self.method.summary

    def advance(self, times: Floats) -> Frames:
        states, rows = np.empty((len(times), len(self.state.values))), 0
        if self.failure is None:
            rows, outcome = advance(
                self._stepper,
                self.model,
                self.state,
                self._spare,
                self.work,
                self.watchdog,
                self.dt,
                self._taken,
                times,
                states,
            )
            if outcome != OK:
                self.fail(min(float(times[rows]), float(self._taken[0] + 1) * self.dt), outcome)
        return Frames(states[:rows], np.empty((rows, 0)))

    def edit(self, model: Model) -> None:
        super().edit(model)
        self._stepper = self.method.stepper(model)
