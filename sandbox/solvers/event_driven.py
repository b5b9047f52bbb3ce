"""The custom solver where steps are as long as they may be, or are cut short by events: see `steppers/flow.py`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.compiler import address_of
from sandbox.physics.contact.exact import ExactStepper
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.gas.stepper import GasStepper, is_gas
from sandbox.physics.heap.stepper import HeapStepper
from sandbox.physics.model import Model
from sandbox.physics.state import TIME, State, blank_state
from sandbox.physics.steppers.adaptive import at_fixed_step
from sandbox.physics.steppers.dense import TERMS, new_dense
from sandbox.physics.steppers.flow import (
    APPROXIMATE,
    END,
    HORIZON,
    ORIGIN,
    PHASE,
    STATUS_WIDTH,
    Flow,
    Origin,
    Phase,
    Tape,
    advance_flow,
)
from sandbox.physics.steppers.proposal import Proposal
from sandbox.physics.steppers.runge_kutta import RungeKutta
from sandbox.physics.steppers.step import CROWDED, FIRED, NO_ROOM, OK, PAUSED, STALLED, STIFF
from sandbox.physics.steppers.stiffness import ASKED
from sandbox.physics.touches import TOUCH_WIDTH
from sandbox.physics.workspace import CLOSED, CONTACT_ROUTINE, CONTACT_STORE
from sandbox.solvers.custom import CustomSolver, Snapshot
from sandbox.solvers.firing import Firing, fire
from sandbox.solvers.methods import Controlled, Method
from sandbox.world.build import Build
from sandbox.world.overlaps import more_room, usual_room

LONGEST_CASCADE = 1000  # of events that set each other off at one instant
TAPED_TOUCHES = 4096  # at least, in one call of the driver
_OUTSIDE, _FRESH = Origin.OUTSIDE.value, Phase.FRESH.value  # NumPy is slow to take an enum


class ContactStepper(Protocol):
    """Made from the Model, a State and the room for points. It leaves the Flow as it was if it runs out of room."""

    routine: int  # the address of its entry, which takes (store, Task, model, state, work, flow)
    store: Any

    def save(self) -> list[Any]:
        """Copies of the part of its store that is state."""

    def load(self, arrays: list[Any]) -> None: ...


_STEPPERS: dict[Phase, Any] = {Phase.EXACT: ExactStepper, Phase.HEAP: HeapStepper, Phase.GAS: GasStepper}


class EventDrivenSolver(CustomSolver):
    """`state` is at the last time asked for. The step in hand may reach beyond it, until a command drops that."""

    def __init__(self, name: str, dt: float, build: Build, start: State, method: Method) -> None:
        super().__init__(name, dt, build, start, method)
        model, self._just_fired = self.model, list[int]()
        self._last: Frames | None = None  # as of the last firing
        self._cascade = math.nan, 0  # the time of the last firing, and how many there have been then
        self._room, self._steppers = usual_room(model) if model.one_sided else 0, dict[Phase, ContactStepper]()
        fixed, scratch = not isinstance(method, Controlled), (blank_state(model), blank_state(model))
        terms = Proposal(self.origin, dt, fixed, method.order == 1, np.zeros(1), np.zeros(1), np.zeros(1), *scratch)
        self._flow = Flow(
            new_dense(model),
            terms,
            np.zeros(3),
            np.zeros(STATUS_WIDTH),
            np.zeros((0, TOUCH_WIDTH)),
            np.zeros(2 * len(Phase)),
        )
        self._flow.clock[HORIZON] = dt
        self._make_steppers(self._first_phases())
        self.restart(moved=True)

    @property
    def is_approximate(self) -> bool:
        return bool(self._flow.status[APPROXIMATE])

    @property
    def skips_cutoffs(self) -> bool:
        return not self._flow.terms.fixed and self._stepper.jolt > 0

    def restart(self, moved: bool = False) -> None:
        """Goes on from `state`, which has been changed. Unless its bodies were `moved`, the contacts still hold."""
        flow, time = self._flow, self.state.ledger[TIME]
        if moved or time <= flow.dense.start.ledger[TIME]:  # at its very start, the step's impacts are yet to come
            flow.status[ORIGIN] = _OUTSIDE
        flow.dense.start.values[:], flow.clock[END], flow.status[PHASE] = self.state.values, time, _FRESH

    def hold(self, body: int, grip: Floats, target: Floats, frequency: float) -> None:
        super().hold(body, grip, target, frequency)
        self.restart()

    def order(self, row: int, values: Sequence[float]) -> None:
        super().order(row, values)
        self.restart()

    def edit(self, build: Build) -> None:
        super().edit(build)
        self._make_steppers(self._first_phases())
        self.restart(moved=True)

    def _new_stepper(self, method: Method, model: Model) -> Any:
        stepper = method.stepper(model)
        return at_fixed_step(model, stepper) if isinstance(stepper, RungeKutta) else stepper

    def _first_phases(self) -> list[Phase]:
        """The heap is made when it is first needed."""
        if not self.model.one_sided:
            return []
        return [Phase.EXACT, Phase.GAS] if not self._flow.terms.fixed and is_gas(self.model) else [Phase.EXACT]

    def _make_steppers(self, phases: list[Phase], kept: dict[Phase, list[Any]] | None = None) -> None:
        self._loan: tuple[Tape, Frames] | None = None  # of one row, which both share
        self._steppers = {phase: _STEPPERS[phase](self.model, self.state, self._room) for phase in phases}
        self._flow = replace(self._flow, touches=np.zeros((self._room, TOUCH_WIDTH)), steppers=np.zeros(2 * len(Phase)))
        for phase, stepper in self._steppers.items():
            self._flow.steppers[2 * phase : 2 * phase + 2] = stepper.routine, stepper.store.address
            if isinstance(stepper, ExactStepper):
                self.work.contact[[CONTACT_ROUTINE, CONTACT_STORE]] = stepper.reactions, stepper.store.address
            if kept and phase in kept:
                stepper.load(kept[phase])

    def _make_implicit(self) -> None:
        """Only a stiff scene loads and compiles this."""
        from sandbox.physics.steppers.radau import propose_implicit
        from sandbox.solvers.coupling import implicit_method

        assert isinstance(self.method, Controlled)
        self._implicit = implicit_method(self.build.under(self.state.values).compiled, self.method.implicit_tolerance)
        if self._implicit is not None:
            self._stepper.implicit[:] = address_of(propose_implicit), self._implicit.address

    def _saved(self) -> dict[Phase, list[Any]]:
        return {phase: stepper.save() for phase, stepper in self._steppers.items()}

    def _arrays(self) -> list[Any]:
        flow, dense = self._flow, self._flow.dense
        small = [flow.clock, flow.status, dense.shape, dense.duration, self.work.contact[CLOSED:]]
        small += [] if flow.terms.fixed else [self._stepper.stiffness]
        joints = self.work.anchor  # as the step began: a state within it is brought onto them from there
        small += [joints.jacobian, joints.offset, joints.response, joints.factors, joints.weakest]
        return [*small, self.state.values, dense.start.values, dense.end.values, dense.terms[: dense.shape[TERMS]]]

    def snapshot(self) -> Snapshot:
        return replace(super().snapshot(), contact=(self._room, self._saved()))

    def restore(self, snapshot: Snapshot) -> None:
        self.state.values[:] = snapshot.arrays[-4]
        self.follow_events()
        self._flow.dense.shape[TERMS] = len(snapshot.arrays[-1])
        super().restore(snapshot)
        self._just_fired = [] if (event := self.stopped_by) is None else [event]
        self._flow = replace(self._flow, terms=replace(self._flow.terms, origin=self.origin))
        self._room, kept = snapshot.contact
        self._make_steppers(list(kept), kept)
        if not self._flow.terms.fixed and self._stepper.stiffness[ASKED]:
            self._make_implicit()

    def _run_slice(self, times: Floats) -> tuple[Frames, bool]:
        if self._just_fired:
            frames, paused = self._drive(self.state.ledger[TIME : TIME + 1].copy())
            if len(frames):
                self._last, fired, self._just_fired = frames, self._just_fired, []
                if self.firings is not None:
                    self.firings.append(Firing(fired, frames))
            return frames[:0], paused
        if self.stopped_by is None:
            return self._drive(times)
        self._last = self._last or bare_frames(self.state.values[None].copy())
        return Frames.concatenate([self._last] * len(times)), False

    def _fire(self) -> None:
        self.state.values[:] = self._flow.dense.start.values
        time, before = float(self.state.ledger[TIME]), self.model
        self._cascade = time, self._cascade[1] + 1 if time == self._cascade[0] else 0
        if self._cascade[1] > LONGEST_CASCADE:
            self.fail(time, STALLED)
        self._just_fired += fire(self.build, self.state)
        if self.build.under(self.state.values).model is not before:
            self.follow_events()
            self._room = max(self._room, usual_room(self.model))
            self._make_steppers(list(self._steppers))
        self.restart(moved=True)

    def _run_plainly(self, times: Floats) -> Frames | None:
        if self._just_fired or self.stopped_by is not None:
            return None
        if self._loan is None:
            tape = self._new_tape(1, self._room)
            frame = Frames(tape.states, np.empty((1, 0)), tape.touches, np.zeros(2, int))
            self._loan = replace(tape, touch_end=frame.touch_start[1:]), frame
        tape, frame = self._loan
        return frame if self._play(times, tape)[0] else None

    def _new_tape(self, rows: int, touches: int) -> Tape:
        return Tape(np.empty((rows, len(self.state.values))), np.empty((touches, TOUCH_WIDTH)), np.empty(rows, int))

    def _drive(self, times: Floats) -> tuple[Frames, bool]:
        tape = self._new_tape(len(times), 2 * self._room + TAPED_TOUCHES if self.model.one_sided else 0)
        rows, outcome = self._play(times, tape)
        starts = np.concatenate([[0], tape.touch_end[:rows]])
        states = tape.states if rows == len(times) else tape.states[:rows].copy()
        is_up = outcome == PAUSED and starts[-1] + self._room <= len(tape.touches)  # and not that the tape ran out
        return Frames(states, np.empty((rows, 0)), tape.touches[: starts[-1]].copy(), starts), bool(is_up)

    def _play(self, times: Floats, tape: Tape) -> tuple[int, int]:
        """Runs the driver, and does whatever that stopped for."""
        arguments = (
            self._stepper,
            self.model,
            self.state,
            self.work,
            self.watchdog,
            self._flow,
            self._slice,
            times,
            tape,
        )
        rows, outcome = (self._driver or self._load_driver(advance_flow))(*arguments)
        if outcome == NO_ROOM:
            kept, self._room = self._saved(), more_room(self._room)
            self._make_steppers(list(kept), kept)
        elif outcome == CROWDED:
            self._make_steppers([*self._steppers, Phase.HEAP], self._saved())
        elif outcome == STIFF:
            self._make_implicit()
        elif outcome == FIRED:
            self._fire()
        elif outcome not in (OK, PAUSED):
            self.fail(
                min(float(times[rows]), self._flow.dense.start.ledger[TIME] + self.dt * self._flow.terms.fixed), outcome
            )
        return rows, outcome
