"""The pymunk solver: Space.step at a fixed step, read back as States."""

import math

import numpy as np
from pymunk import batch

from sandbox.interrupt import checkpoint
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames
from sandbox.physics.preparation import arm
from sandbox.physics.pymunk_bridge import READING, Bridge, adopt, prepare
from sandbox.physics.pymunk_touches import FLOATS, adopt_touches
from sandbox.physics.state import HELD, TIME, State, blank_state, copy_state, view_state
from sandbox.physics.steppers.driver import ON_STEP
from sandbox.physics.steppers.step import BLEW_UP
from sandbox.physics.touches import TOUCH_WIDTH
from sandbox.solvers.firing import Firing, fire
from sandbox.solvers.pymunk_rig import Rig
from sandbox.solvers.solver import Solver
from sandbox.world.build import Build

_FIELDS = batch.BodyFields
_MOTION = _FIELDS.POSITION | _FIELDS.ANGLE | _FIELDS.VELOCITY | _FIELDS.ANGULAR_VELOCITY
_LOADS = _FIELDS.FORCE | _FIELDS.TORQUE
_TOUCH = batch.ArbiterFields
_ARBITERS = _TOUCH.BODY_A_ID | _TOUCH.BODY_B_ID | _TOUCH.IS_FIRST_CONTACT | _TOUCH.CONTACT_COUNT | _TOUCH.TOTAL_IMPULSE
_ARBITERS |= _TOUCH.NORMAL | _TOUCH.POINT_A_1 | _TOUCH.POINT_B_1 | _TOUCH.POINT_A_2 | _TOUCH.POINT_B_2
_UNWATCHED_STEPS = 256  # the longest run between checks for divergence
_UNWATCHED_BODY_STEPS = 200_000  # and for being stopped: about 50 ms


class PymunkSolver(Solver):
    def __init__(self, name: str, dt: float, build: Build, now: State) -> None:
        """The rig is built as the scene starts, and then put where the bodies are `now`."""
        super().__init__(name, dt, build, now)
        model = self.model
        self._taken, self._unwatched = 0, max(1, min(_UNWATCHED_STEPS, _UNWATCHED_BODY_STEPS // len(model.bodies)))
        self._touches = np.empty((0, TOUCH_WIDTH))
        self._arbiters = batch.Buffer()
        self._before = copy_state(model, self.state)
        rig = Rig(build.under(now.values))
        if now is not build.start:
            rig.place(now)
        self._attach(rig)
        # Steps of no length: the kernels compile now, and not in the middle of the first drag.
        prepare(model, self._before, self.work, self._bridge, 0.0, 0.0)
        adopt(model, blank_state(model), self.work, self._bridge, self.watchdog, 0.0, 0.0)
        if self._has_touches:
            self._adopt_touches()
        self._watch()

    @property
    def description(self) -> str:
        bias = "default" if self._rig.error_bias is None else f"{self._rig.error_bias:g}"
        return tr(
            "pymunk's own bodies and joints: {iterations} iterations, error_bias {bias}.",
            iterations=self._rig.space.iterations,
            bias=bias,
        )

    def _attach(self, rig: Rig) -> None:
        model = self.model
        self._rig, self._readings, self._loads = rig, batch.Buffer(), batch.Buffer()
        batch.get_space_bodies(rig.space, _FIELDS.BODY_ID, self._readings)
        ids = np.frombuffer(self._readings.int_buf(), dtype=np.uintp).tolist() if rig.bodies else []
        row_of = {body_id: row for row, body_id in enumerate(ids)}
        rows = np.array([*(row_of[body.id] for body in rig.bodies), -1])
        readings, loads = np.zeros(READING * len(ids)), np.zeros((len(ids), 3))
        solid = sorted((rig.carrying(body).id, body) for body in np.unique(self.model.shapes.body).tolist())
        self._ids, self._body_of_id = np.reshape(solid, (-1, 2)).T
        self._bridge = Bridge(readings, loads, rows[rig.host], rig.offset, blank_state(self.model))
        self._loads.set_float_buf(self._bridge.loads.reshape(-1))
        self._self_contained = (
            model.conservative and model.forces_in_pymunk == len(model.forces) and not model.pair_laws.routine
        )
        self._has_touches = bool(len(model.shapes) or rig.stops or len(model.rows.driven))
        self._read()

    def edit(self, build: Build) -> None:
        super().edit(build)
        rig = Rig(build.under(self.state.values))
        rig.take_motion_from(self._rig)
        self._attach(rig)

    def advance(self, times: Floats) -> Frames:
        state, before = self.state, self._before
        states, measured = (np.empty((len(times), len(state.values))), np.empty((len(times), state.motion.size)))
        touches = [self._touches[:0]]
        for row, time in enumerate(times.tolist()):
            steps = (time - self.origin) / self.dt
            self._step_to(math.ceil(steps - ON_STEP))
            if self.failure:
                break
            touches.append(self._touches)
            states[row] = state.values
            # Before its first step pymunk has measured nothing, and the exact accelerations stand in.
            measured[row] = (state.motion - before.motion).ravel() / self.dt if self._taken else np.nan
            if (early := self._taken - steps) > ON_STEP and self.stopped_by is None:
                between = view_state(self.model, states[row])
                between.integrated[:] += early * (before.integrated - state.integrated)
                between.ledger[TIME] = time
        rows = len(touches) - 1
        return Frames(
            states[:rows], measured[:rows], np.concatenate(touches), np.cumsum([len(part) for part in touches])
        )

    def _step_to(self, count: int) -> None:
        dt = self.dt
        unaided = self._self_contained and not self.state.ledger[HELD] and not self.model.events.width
        while self._taken < count and not self.failure and self.stopped_by is None:
            checkpoint()
            steps, space = 1, self._rig.space
            if unaided:
                # The last step is measured alone, and so is every one whose contacts may do work.
                steps = min(max(count - self._taken - 1, 1), 1 if self._has_touches else self._unwatched)
            else:
                prepare(self.model, self.state, self.work, self._bridge, self.origin + (self._taken + 1) * dt, dt)
                batch.set_space_bodies(space, _LOADS, self._loads)
            for _ in range(steps):
                space.step(dt)
            self._taken += steps
            self._before.values[:] = self.state.values
            self._read()
            time = self.origin + self._taken * dt
            if not adopt(self.model, self.state, self.work, self._bridge, self.watchdog, time, dt):
                self.fail(time, BLEW_UP)
            elif self._has_touches:
                self._adopt_touches()
            self._watch()

    def _watch(self) -> None:
        """Events fire at the end of the step in which they turn true."""
        if not self.model.events.width or self.failure:
            return
        build, state = self.build.under(self.state.values), self.state
        if not arm(state, build.observe(self.model.events, self._frame())[0]):
            return
        before, fired = state.motion.copy(), fire(self.build, state)
        self._before.motion[:] += state.motion - before  # a kick is no acceleration
        if (after := self.build.under(state.values)) is not build:
            self.follow_events()
            (rig := Rig(after)).place(state)
            self._attach(rig)
        else:
            self._rig.place(state)
        if self.firings is not None:
            self.firings.append(Firing(fired, self._frame()))

    def _frame(self) -> Frames:
        measured = np.full((1, self.state.motion.size), np.nan)
        return Frames(self.state.values[None].copy(), measured, self._touches, np.array([0, len(self._touches)]))

    def _adopt_touches(self) -> None:
        self._arbiters.clear()
        batch.get_space_arbiters(self._rig.space, _ARBITERS, self._arbiters)
        whole = np.frombuffer(self._arbiters.int_buf(), dtype=np.int64).reshape(-1, 4)
        floats = np.frombuffer(self._arbiters.float_buf()).reshape(-1, FLOATS)
        whole[:, :2] = self._body_of_id[np.searchsorted(self._ids, whole[:, :2])]
        order = np.argsort(whole[:, 0] << 32 | whole[:, 1])  # pymunk's own follows addresses, and sums would differ
        stops = np.array([(stop, other, joint.impulse) for stop, other, joint in self._rig.stops]).reshape(-1, 3)
        self._touches = np.empty((len(whole) + len(stops), TOUCH_WIDTH))
        adopt_touches(
            self.model, self._before, self.state, self.work, whole[order], floats[order], stops, self.dt, self._touches
        )

    def _read(self) -> None:
        if self._rig.bodies:
            self._readings.clear()
            batch.get_space_bodies(self._rig.space, _MOTION, self._readings)
            self._bridge.readings.data.cast("B")[:] = self._readings.float_buf()
