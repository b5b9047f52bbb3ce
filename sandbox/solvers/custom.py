"""The custom solver: one of our own methods, run by the compiled driver."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.contacts import store
from sandbox.physics.frames import Frames
from sandbox.physics.model import Model
from sandbox.physics.state import State, blank_state
from sandbox.physics.steppers.driver import Tape, Watchdog, advance
from sandbox.physics.steppers.step import NO_ROOM, OK
from sandbox.solvers.contact_settings import make_contacts, more_room, usual_room
from sandbox.solvers.methods import Method
from sandbox.solvers.solver import Failure, Solver

TAPED_TOUCHES = 4096  # at least, in one call of the driver


@dataclass(frozen=True)
class Snapshot:
    values: Floats
    origin: float
    taken: int
    contacts: dict[str, Floats]
    watchdog: Watchdog
    failure: Failure | None

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + sum(values.nbytes for values in self.contacts.values())


class CustomSolver(Solver):
    def __init__(self, name: str, dt: float, model: Model, start: State, method: Method) -> None:
        super().__init__(name, dt, model, start)
        self.method = method
        self._stepper = method.stepper(model)
        self._states = self.state, blank_state(model)
        self._taken = np.zeros(1, dtype=np.int64)
        self._make_room(usual_room(model))

    @property
    def description(self) -> str:
        return self.method.summary

    def advance(self, times: Floats) -> Frames:
        parts = [self._record(times)]
        while (done := sum(map(len, parts))) < len(times) and self.failure is None:
            parts.append(self._record(times[done:]))
        return Frames.concatenate(parts)

    def hold(self, body: int, grip: Floats, target: Floats, frequency: float) -> None:
        super().hold(body, grip, target, frequency)
        self._contacts[0].tally[store.FRESH] = 0

    def edit(self, model: Model) -> None:
        self._contacts[0].tally[store.FRESH] = 0
        contacts = store.save(self._contacts[0]) if model.one_sided else {}
        super().edit(model)
        self._stepper = self.method.stepper(model)
        self._make_room(self._room)
        store.load(self._contacts[0], contacts)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.state.values.copy(),
            self.origin,
            int(self._taken[0]),
            store.save(self._contacts[0]),
            self.watchdog,
            self.failure,
        )

    def restore(self, snapshot: Snapshot) -> None:
        self.state.values[:], self._taken[0] = snapshot.values, snapshot.taken
        self.origin, self.watchdog, self.failure = snapshot.origin, snapshot.watchdog, snapshot.failure
        while self._room < snapshot.contacts["tally"][[store.POINTS, store.TOUCHES]].max():
            self._make_room(more_room(self._room))
        store.load(self._contacts[0], snapshot.contacts)

    def _make_room(self, room: int) -> None:
        self._room = room
        contacts = make_contacts(self.model, self.method, room)
        self._contacts = contacts, make_contacts(self.model, self.method, room) if self.model.one_sided else contacts

    def _record(self, times: Floats) -> Frames:
        """As many of the times as one tape holds."""
        length = (2 * self._room + TAPED_TOUCHES) * self.model.one_sided
        count = len(times)
        tape = Tape(
            np.empty((count, len(self.state.values))), np.empty((length, store.TOUCH_WIDTH)), np.empty(count, dtype=int)
        )
        rows, outcome, before = 0, OK, self.snapshot() if self.model.one_sided else None
        if self.failure is None:
            rows, outcome = advance(
                self._stepper,
                self.model,
                *self._states,
                *self._contacts,
                self.work,
                self.watchdog,
                self.origin,
                self.dt,
                self._taken,
                times,
                tape,
            )
        if before and outcome == NO_ROOM:
            self._make_room(more_room(self._room))
            self.restore(before)
            rows = 0
        elif outcome != OK:
            self.fail(min(float(times[rows]), self.origin + float(self._taken[0] + 1) * self.dt), outcome)
        starts = np.append(0, tape.touch_end[:rows])
        states = tape.states if rows == count else tape.states[:rows].copy()
        return Frames(states, np.empty((rows, 0)), tape.touches[: starts[-1]].copy(), starts)
