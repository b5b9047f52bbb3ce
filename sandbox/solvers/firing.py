"""Does what events ask, to the state of any solver."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.frames import Frames, bare_frames
from sandbox.physics.model import GROUND
from sandbox.physics.preparation import close_start, energies, obey_joints
from sandbox.physics.state import (
    ARMED,
    DUE,
    FIRED_AT,
    FIRINGS,
    HELD,
    INPUT,
    LOST,
    READINESS,
    SPENT,
    TIME,
    WAITING,
    State,
)
from sandbox.physics.workspace import new_workspace
from sandbox.world.build import Build
from sandbox.world.components import Formula
from sandbox.world.pose import pose_of
from sandbox.world.situation import Actions, pose_table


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
        _change_scene(build, before, state, due)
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
    state.ledger[LOST if account == LOST and gain < 0 else INPUT] += -gain if account == LOST and gain < 0 else gain
    return energy


def _obey_joints(build: Build, state: State) -> None:
    if len(build.model.rows):
        obey_joints(build.model, state, new_workspace(build.model), True)


def _change_scene(build: Build, before: Build, state: State, due: list[Actions]) -> None:
    """A body that is added starts as the file says. One that goes is left at rest where it was."""
    world, bodies = before.world, before.world.bodies
    added = [entity for actions in due for entity in actions.added]
    removed = [entity for actions in due for entity in actions.removed]
    coming = np.flatnonzero(np.isin(bodies.entity, added) & ~bodies.given)
    coming = coming[~world.present[bodies.entity[coming]] | np.isin(bodies.entity[coming], removed)]
    _place(before, state, coming)
    pose, table = pose_of(world, before.model, state), pose_table(world, state)
    rotor = before.model.bodies.rotor
    for place, (entity, body) in enumerate(world.kept_poses):
        if entity in added and (not world.present[entity] or entity in removed or not table[place].any()):
            angle = state.orientation[rotor[body], -1] if rotor[body] >= 0 else bodies.angle[body]
            start = [*bodies.position[body], *bodies.orientation[body], bodies.angle[body]]
            is_new = not world.present[entity] or entity in removed
            table[place] = [*pose.position[body], *pose.orientation[body], angle] if is_new else start
    after = build.under(state.values)
    _place(after, state, np.union1d(coming, np.flatnonzero(bodies.fixed & ~bodies.given)))
    gone = np.flatnonzero(~after.world.present[bodies.entity] & ~bodies.given)
    state.motion[_slots(after, gone)] = 0
    state.ledger[HELD] = GROUND if state.ledger[HELD] in gone else state.ledger[HELD]
    for row, actions in enumerate(world.events):
        if (
            after.world.present[actions.entity] > world.present[actions.entity]
            and state.events[row, READINESS] != SPENT
        ):
            state.events[row, READINESS] = ARMED if actions.breaks else WAITING


def _slots(build: Build, rows: Ints) -> Ints:
    rotors = build.model.bodies.rotor[rows]
    return np.append(rows, len(build.model.bodies) + rotors[rotors >= 0])


def _place(build: Build, state: State, rows: Ints) -> None:
    rotors, slots = build.model.bodies.rotor[rows], _slots(build, rows)
    state.position[rows], state.motion[slots] = build.start.position[rows], build.start.motion[slots]
    state.orientation[rotors[rotors >= 0]] = build.start.orientation[rotors[rotors >= 0]]
