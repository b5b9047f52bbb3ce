"""The pymunk solver: Space.step at a fixed step, read back as States."""

import math
from collections.abc import Mapping

import numpy as np
from pymunk import batch

from sandbox.physics.bundle import Floats
from sandbox.physics.guest import READING, Guest, adopt, prepare
from sandbox.physics.model import Model
from sandbox.physics.state import HELD, TIME, State, blank_state, copy_state, view_state
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.physics.steppers.step import BLEW_UP
from sandbox.solvers.pymunk_rig import Rig
from sandbox.solvers.solver import Frames, Solver

_FIELDS = batch.BodyFields
_MOTION = _FIELDS.POSITION | _FIELDS.ANGLE | _FIELDS.VELOCITY | _FIELDS.ANGULAR_VELOCITY
_LOADS = _FIELDS.FORCE | _FIELDS.TORQUE
_UNWATCHED_STEPS = 256  # the longest run between checks for divergence


class PymunkSolver(Solver):
    def __init__(self, name: str, dt: float, model: Model, start: State, settings: Mapping[str, float]) -> None:
        super().__init__(name, dt, model, start)
        self.settings = settings
        self._start = start
        self._taken = 0
        self._before = copy_state(model, self.state)
        self._attach(Rig(model, start, settings))
        # Steps of no length: both kernels compile now, and not in the middle of the first drag.
        prepare(model, self._before, self.work, self._guest, 0.0, 0.0)
        adopt(model, blank_state(model), self.work, self._guest, self.watchdog, 0.0, 0.0)

    @property
    def description(self) -> str:
        bias = "default" if self._rig.error_bias is None else f"{self._rig.error_bias:g}"
        return f"pymunk's own bodies and joints: {self._rig.space.iterations} iterations, error_bias {bias}."

    def _attach(self, rig: Rig) -> None:
        self._rig, self._readings, self._loads = rig, batch.Buffer(), batch.Buffer()
        batch.get_space_bodies(rig.space, _FIELDS.BODY_ID, self._readings)
        ids = np.frombuffer(self._readings.int_buf(), dtype=np.uintp).tolist() if rig.bodies else []
        row_of = {body_id: row for row, body_id in enumerate(ids)}
        rows = np.array([*(row_of[body.id] for body in rig.bodies), -1])
        readings, loads = np.zeros(READING * len(ids)), np.zeros((len(ids), 3))
        self._guest = Guest(readings, loads, rows[rig.host], rig.offset, rig.native_link, blank_state(self.model))
        self._loads.set_float_buf(self._guest.loads.reshape(-1))
        self._self_contained = self.model.conservative and not self.model.gravitation and bool(rig.native_link.all())
        self._read()

    def edit(self, model: Model) -> None:
        super().edit(model)
        rig = Rig(model, self._start, self.settings)
        rig.take_motion_from(self._rig)
        self._attach(rig)

    def advance(self, times: Floats) -> Frames:
        state, before = self.state, self._before
        states, measured = (np.empty((len(times), len(state.values))), np.empty((len(times), state.motion.size)))
        for row, time in enumerate(times.tolist()):
            self._step_to(math.ceil(time / self.dt - ON_STEP))
            if self.failure:
                return Frames(states[:row], measured[:row])
            states[row] = state.values
            # Before its first step pymunk has measured nothing, and the exact accelerations stand in.
            measured[row] = (state.motion - before.motion).ravel() / self.dt if self._taken else np.nan
            if (early := self._taken - time / self.dt) > ON_STEP:
                between = view_state(self.model, states[row])
                between.integrated[:] += early * (before.integrated - state.integrated)
                between.ledger[TIME] = time
        return Frames(states, measured)

    def _step_to(self, count: int) -> None:
        space, dt = self._rig.space, self.dt
        unaided = self._self_contained and not self.state.ledger[HELD]
        while self._taken < count and not self.failure:
            steps = 1
            if unaided:
                steps = min(max(count - self._taken - 1, 1), _UNWATCHED_STEPS)  # the last step is measured alone
            else:
                prepare(self.model, self.state, self.work, self._guest, (self._taken + 1) * dt, dt)
                batch.set_space_bodies(space, _LOADS, self._loads)
            for _ in range(steps):
                space.step(dt)
            self._taken += steps
            self._before.values[:] = self.state.values
            self._read()
            if not adopt(self.model, self.state, self.work, self._guest, self.watchdog, self._taken * dt, dt):
                self.fail(self._taken * dt, BLEW_UP)

    def _read(self) -> None:
        if self._rig.bodies:
            self._readings.clear()
            batch.get_space_bodies(self._rig.space, _MOTION, self._readings)
            self._guest.readings.data.cast("B")[:] = self._readings.float_buf()
