"""Reads off a State what its events have made of the scene, so that a rewind or a replay needs no more."""

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import Model
from sandbox.physics.state import FIRED_AT, FIRINGS, State, view_state
from sandbox.world.situation import POSE_ROWS, POSE_WIDTH, Situation
from sandbox.world.world import World


def pose_table(world: World, state: State) -> Floats:
    """A view of the state, with a row for each of the world's kept poses."""
    return state.orders[len(world.inputs) :].reshape(-1, POSE_ROWS * state.orders.shape[1])[:, :POSE_WIDTH]


def situation_of(world: World, model: Model, values: Floats) -> Situation:
    """Where events disagree, the one that fired last decides."""
    state, presence, parameters = view_state(model, values), dict[int, bool](), dict[str, float]()
    fired: Ints = np.flatnonzero(state.events[:, FIRINGS])
    for row in fired[np.argsort(state.events[fired, FIRED_AT], kind="stable")].tolist():
        actions = world.events[row]
        presence |= dict.fromkeys(actions.removed, False) | dict.fromkeys(actions.added, True)
        parameters |= dict(actions.values)
    poses = zip(world.kept_poses, map(tuple, pose_table(world, state).tolist()), strict=True)
    formed = frozenset((key, pose) for key, pose in poses if presence.get(key[0]))
    return Situation(frozenset(presence.items()), frozenset(parameters.items()), formed)
