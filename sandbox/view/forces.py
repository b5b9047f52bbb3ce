"""Free-body diagrams as arrows in the world, on scales that change slowly."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from sandbox.analysis.free_body import ACROSS, CONTACT, HAND, INERTIA, Diagram
from sandbox.physics.bundle import Floats
from sandbox.world.pose import Pose

VELOCITY, ACCELERATION = INERTIA + 1, INERTIA + 2  # further kinds of arrow
LONGEST = 0.42  # of the stage
FORGETTING = 0.996  # each frame: a scale follows its largest arrow up at once, and down slowly
_SCALES = {ACROSS: "across", VELOCITY: "m/s", ACCELERATION: "m/s²"}


@dataclass
class Arrow:
    body: int
    kind: int
    name: str
    tail: Floats
    span: Floats  # the vector itself, and then as it is drawn
    size: float
    unit: str
    indeterminate: bool = False
    scale: float = 1.0  # the stage's radius


class ArrowScales:
    def __init__(self) -> None:
        self._largest: dict[str, float] = {}

    def arrows(
        self, diagrams: list[Diagram], pose: Pose, show: Collection[str], selected: int | None, radius: float
    ) -> list[Arrow]:
        """The selected body has its forces whatever is shown."""
        found = []
        for diagram in diagrams:
            body, centre = diagram.body, pose.position[diagram.body]
            if "forces" in show or body == selected:
                for load in [*diagram.loads, *[diagram.inertial] * ("inertia" in show)]:
                    found.append(
                        Arrow(body, load.kind, load.name, centre + load.arm, load.force, 0.0, "N", load.indeterminate)
                    )
            for kind, name, vector in (
                (VELOCITY, "velocity", diagram.velocity),
                (ACCELERATION, "acceleration", diagram.acceleration),
            ):
                if name in show:
                    found.append(Arrow(body, kind, name[0], centre, vector, 0.0, _SCALES[kind]))
        sizes = np.linalg.norm(np.reshape([arrow.span for arrow in found], (-1, 3)), axis=1)
        groups = np.array([_SCALES.get(arrow.kind, "N") for arrow in found])
        # A jolt of contact or of the hand would shrink every other arrow for seconds, so those are clipped instead.
        steady = np.array([arrow.kind not in (CONTACT, HAND, INERTIA) for arrow in found])
        for group in set(groups.tolist()):
            own = sizes[groups == group]
            largest = sizes[(groups == group) & steady].max(initial=0) or np.median(own[own > 0] if own.any() else 0)
            self._largest[group] = max(FORGETTING * self._largest.get(group, 0.0), float(largest), 1e-300)
        for arrow, size, group in zip(found, sizes.tolist(), groups.tolist(), strict=True):
            whole = self._largest.get("N", 0.0) if group == "across" else self._largest[group]
            arrow.size, arrow.scale = size * (size > 1e-9 * whole), radius
            reach = LONGEST * (0.7 if group == "across" else 1.0) * min(size / self._largest[group], 1.5)
            arrow.span = arrow.span * (reach * radius / size) if arrow.size else np.zeros(3)
        return [arrow for arrow in found if arrow.size]
