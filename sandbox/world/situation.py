"""What an event does, and what events have made of a scene so far."""

from dataclasses import dataclass

from sandbox.world.components import Formula

POSE_WIDTH = 8  # a position, a quaternion and a 2D angle
POSE_ROWS = 2  # of the state's orders, which hold one kept pose


@dataclass(frozen=True)
class Actions:
    """Of one event, or of a link or joint that breaks."""

    entity: int
    once: bool = False
    stop: bool = False
    breaks: bool = False
    kicks: tuple[tuple[int, tuple[Formula, ...]], ...] = ()  # a body, and the impulse on it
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
