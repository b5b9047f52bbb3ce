"""The exact stepper, as the Flow and Python see it."""

from typing import Any

from sandbox.physics.bundle import Bundle
from sandbox.physics.compiler import address_of, entry, inline
from sandbox.physics.contact.islands import arrange
from sandbox.physics.contact.preparing import prepare
from sandbox.physics.contact.reactions import add_reactions
from sandbox.physics.contact.reporting import arm_events, find_conditions, report
from sandbox.physics.contact.search import cut
from sandbox.physics.contact.store import ARRANGED, CONTACTS, Store, new_store
from sandbox.physics.model import Model
from sandbox.physics.state import State
from sandbox.physics.steppers.flow import SHARE, TOUCHES, Flow, Task
from sandbox.physics.steppers.step import FIRED, OK
from sandbox.physics.workspace import Workspace

# What islands of many loaded pairs may cost, in nanoseconds as `Problem.effort` counts them: for each `dt`, and saved
# up. A scene of many shapes is surely a heap once such an island forms, and saves up less.
ALLOWANCE, SAVINGS, MANY_SHAPES = 1e6, 1e8, 40


@entry
def step_exactly(store: Store, task: int, model: Model, state: State, work: Workspace, flow: Flow) -> int:
    if task == Task.PREPARE:
        store.credit[0] = store.credit[1]  # what sampling spends must not count, or asking for rows would matter
        outcome = prepare(store, model, state, work, flow)
        store.credit[1] = store.credit[0]
        return outcome
    if task == Task.REPORT:
        flow.status[TOUCHES] = report(store, model, state, work, flow.touches)
        return OK
    if task == Task.WATCH:
        conditions = store.margins.probe[: model.events.width]
        find_conditions(model, state, work, flow.touches[: flow.status[TOUCHES]], conditions)
        return FIRED if arm_events(state, conditions) else OK
    if not store.tally[ARRANGED]:  # it has just been given more room
        arrange(store, model, state, work)
    outcome, share = cut(store, model, work, flow), _share_of_savings(len(model.shapes.body))
    earned = ALLOWANCE * flow.clock[SHARE] * flow.dense.duration[0] / flow.terms.dt
    if outcome == OK:
        store.credit[0] = store.credit[1] = min(store.credit[0] + share * earned, share * SAVINGS)
    return outcome


@inline
def _share_of_savings(shapes: int) -> float:
    return min(1.0, (MANY_SHAPES / max(shapes, 1)) ** 3)


class ExactStepper:
    def __init__(self, model: Model, state: State, room: int) -> None:
        self.routine, self.reactions = address_of(step_exactly), address_of(add_reactions)
        self.store = new_store(model, state, room, SAVINGS * _share_of_savings(len(model.shapes)))

    def _columns(self) -> list[Any]:
        tables: list[Bundle] = [self.store.contacts, self.store.contacts.point]
        return [
            column for table in tables for name, column in vars(table).items() if name != "point" and name[0] != "_"
        ]

    def save(self) -> list[Any]:
        store, count = self.store, self.store.tally[CONTACTS]
        return [store.tally.copy(), store.credit.copy(), *(column[:count].copy() for column in self._columns())]

    def load(self, arrays: list[Any]) -> None:
        for own, saved in zip([self.store.tally, self.store.credit, *self._columns()], arrays, strict=True):
            own[: len(saved)] = saved
        self.store.tally[ARRANGED] = 0
