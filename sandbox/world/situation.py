"""What events have made of a scene so far. It follows from a State alone, so a rewind or a replay needs no more."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sandbox.formula.laws import Term
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.state import FIRED_AT, FIRINGS, State, view_state

if TYPE_CHECKING:
    from sandbox.physics.model import Model
    from sandbox.world.components import Formula
    from sandbox.world.world import World

POSE_WIDTH = 8  # a position, a quaternion and a 2D angle
POSE_ROWS = 2  # of the state's orders, which hold one kept pose


@dataclass(frozen=True)
class Actions:
    """Of one event, or of a link or joint that breaks."""

    entity: int
    once: bool = False
    stop: bool = False
    breaks: bool = False
    kicks: tuple[tuple[int, tuple["Formula", ...]], ...] = ()  # a body, and the impulse on it
    removed: tuple[int, ...] = ()  # entities
    added: tuple[int, ...] = ()
    values: tuple[tuple[str, float], ...] = ()  # of parameters, each in its own unit

    @property
    def changes_scene(self) -> bool:
        return bool(self.removed or self.added or self.values)


@dataclass(frozen=True)
class Situation:
    presence: frozenset[tuple[int, bool]] = frozenset()  # of the entities that an event has added or removed
    values: frozenset[tuple[str, float]] = frozenset()
    poses: frozenset[tuple[tuple[int, int], tuple[float, ...]]] = frozenset()  # by entity and body, as it was added


AS_WRITTEN = Situation()


def kept_poses(world: "World") -> list[tuple[int, int]]:
    """Each entity that may be added, with each body that it acts on."""
    kept = list[tuple[int, int]]()
    for entity in sorted({entity for actions in world.events for entity in actions.added}):
        terms = [term for term in world.element(entity)[0].terms if isinstance(term, Term)]
        rows = (
            np.broadcast_to(body.rows, len(term))[term.entity == entity]
            for term in terms
            for body in term.loads
            if not body.is_controller
        )
        kept += [(entity, row) for row in np.unique(np.concatenate([np.zeros(0, int), *rows])).tolist()]
    return kept


def pose_table(world: "World", state: State) -> Floats:
    """A view of the state, with a row for each of the world's kept poses."""
    return state.orders[len(world.inputs) :].reshape(-1, POSE_ROWS * state.orders.shape[1])[:, :POSE_WIDTH]


def situation_of(world: "World", model: "Model", values: Floats) -> Situation:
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
