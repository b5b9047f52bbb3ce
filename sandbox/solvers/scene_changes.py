"""Puts a state right for the bodies, joints and events that events have added or removed."""

import numpy as np

from sandbox.physics.bundle import Ints
from sandbox.physics.model import GROUND
from sandbox.physics.state import ARMED, HELD, READINESS, SPENT, WAITING, State
from sandbox.world.build import Build
from sandbox.world.fired import pose_table
from sandbox.world.pose import pose_of
from sandbox.world.situation import Actions


def change_scene(build: Build, before: Build, state: State, due: list[Actions]) -> None:
    """A body that is added starts as the file says. One that goes is left at rest where it was."""
    world, bodies = before.world, before.world.bodies
    added = [entity for actions in due for entity in actions.added]
    removed = [entity for actions in due for entity in actions.removed]
    coming = np.flatnonzero(np.isin(bodies.entity, added) & ~bodies.given)
    coming = coming[~world.present[bodies.entity[coming]] | np.isin(bodies.entity[coming], removed)]
    _place(before, state, coming)
    _keep_poses(before, state, added, removed)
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


def _keep_poses(before: Build, state: State, added: list[int], removed: list[int]) -> None:
    """A joint or a link that is added forms where its bodies are now."""
    world, bodies, rotor = before.world, before.world.bodies, before.model.bodies.rotor
    pose, table = pose_of(world, before.model, state), pose_table(world, state)
    for place, (entity, body) in enumerate(world.kept_poses):
        if entity not in added:
            continue
        if not world.present[entity] or entity in removed:
            angle = state.orientation[rotor[body], -1] if rotor[body] >= 0 else bodies.angle[body]
            table[place] = [*pose.position[body], *pose.orientation[body], angle]
        elif not table[place].any():  # it has been there from the start, and stays as it is
            table[place] = [*bodies.position[body], *bodies.orientation[body], bodies.angle[body]]


def _slots(build: Build, rows: Ints) -> Ints:
    rotors = build.model.bodies.rotor[rows]
    return np.append(rows, len(build.model.bodies) + rotors[rotors >= 0])


def _place(build: Build, state: State, rows: Ints) -> None:
    rotors, slots = build.model.bodies.rotor[rows], _slots(build, rows)
    state.position[rows], state.motion[slots] = build.start.position[rows], build.start.motion[slots]
    state.orientation[rotors[rotors >= 0]] = build.start.orientation[rotors[rotors >= 0]]
