"""Does what events ask, to the state of any solver."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.preparation import close_start, energies, obey_joints
from sandbox.physics.state import DUE, FIRED_AT, FIRINGS, INPUT, LOST, READINESS, SPENT, TIME, WAITING, State
from sandbox.physics.workspace import new_workspace
from sandbox.solvers.scene_changes import change_scene
from sandbox.world.build import Build
from sandbox.world.components import Formula


@dataclass(frozen=True)
class Firing:
    entities: list[int]  # the events
    frame: Frames  # just after them


def stopped_by(build: Build, state: State) -> int | None:
    """The event that has ended the run, if one has."""
    fired = (build.world.events[row] for row in np.flatnonzero(state.events[:, READINESS] == SPENT).tolist())
    return next((actions.entity for actions in fired if actions.stop), None)


def fire(build: Build, state: State) -> list[int]:
    """Fires those that are DUE, and returns their entities.

    What a joint that forms or a link that breaks takes away is lost. Any other change of energy is input.
    """
    rows = np.flatnonzero(state.events[:, READINESS] == DUE)
    before, due = build.under(state.values), [build.world.events[row] for row in rows.tolist()]
    kicks = [(body, _impulse(before, state, parts)) for actions in due for body, parts in actions.kicks]
    energy = _energy(before, state)
    state.events[rows, READINESS] = [SPENT if actions.once or actions.stop else WAITING for actions in due]
    state.events[rows, FIRINGS] += 1
    state.events[rows, FIRED_AT] = state.ledger[TIME]
    if any(actions.changes_scene for actions in due):
        change_scene(build, before, state, due)
    after = build.under(state.values)
    if after is not before:
        account = LOST if all(actions.breaks for actions in due) else INPUT
        energy = _book(after, state, energy, account, closing=True)
        _obey_joints(after, state)
        energy = _book(after, state, energy, INPUT if len(after.model.rows.driven) else LOST)
    for body, impulse in kicks:
        if after.world.present[after.world.bodies.entity[body]]:
            state.motion[body, : len(impulse)] += impulse / after.read(_frame(state), _mass(after, body))[0]
    if kicks:
        _obey_joints(after, state)
        _book(after, state, energy, INPUT)
    return [actions.entity for actions in due]


def _frame(state: State) -> Frames:
    return bare_frames(state.values[None])


def _mass(build: Build, body: int) -> str:
    return f"{build.world.names[build.world.bodies.entity[body]]}.mass"


def _impulse(build: Build, state: State, parts: tuple[Formula, ...]) -> Floats:
    return build.observe(build.kept_program(*parts), _frame(state))[0]


def _energy(build: Build, state: State) -> float:
    return sum(energies(build.model, state, new_workspace(build.model)))


def _book(build: Build, state: State, before: float, account: int, closing: bool = False) -> float:
    if closing and len(build.model.rows):  # a parameter may have changed a length
        close_start(build.model, state, new_workspace(build.model), np.zeros(len(build.model.rows)))
    gain = (energy := _energy(build, state)) - before
    if account == LOST and gain < 0:
        state.ledger[LOST] -= gain
    else:
        state.ledger[INPUT] += gain
    return energy


def _obey_joints(build: Build, state: State) -> None:
    if len(build.model.rows):
        obey_joints(build.model, state, new_workspace(build.model), True)
