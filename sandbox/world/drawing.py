"""How an element is drawn with the mouse: the form of its gesture, and the keys that follow from one."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from sandbox.errors import SceneError
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import inverted, rotated
from sandbox.world.components import WALL
from sandbox.world.pose import Pose
from sandbox.world.store import ComponentStore

Drawn = dict[str, Any]  # keys as in the file, but an array stands for a point or a direction


class Form(Enum):
    CIRCLE = auto()  # a click, or a drag from the centre
    FRAME = auto()  # a click, or a drag from corner to corner
    LINE = auto()  # from end to end
    OUTLINE = auto()  # corner by corner, or freehand
    CURVE = auto()  # point by point, or freehand
    LINK = auto()  # from a body to another, or to a fixed point
    THREAD = auto()  # the same, over the pulleys on the way
    JOINT = auto()  # a click where bodies overlap, or a drag from one to another
    ARROW = auto()  # from a body, along a direction
    PAIR = auto()  # a click on each of two bodies
    CLICK = auto()


@dataclass(frozen=True)
class Tool:
    label: str
    form: Form
    hint: str
    keys: Callable[["Drawing"], Drawn]
    only_2d: bool = False


@dataclass(frozen=True)
class Spot:
    """A point as it is shown now, and the body that it is on."""

    point: Floats
    body: str | None = None


@dataclass(frozen=True)
class Gesture:
    start: Spot
    end: Spot  # at the same point, for a click
    plane: Floats  # rows: right, up and out of the work plane
    unit: float  # m: a handy size at this zoom
    via: tuple[Spot, ...] = ()

    @property
    def span(self) -> Floats:
        return self.end.point - self.start.point

    @property
    def reach(self) -> float:
        return float(np.linalg.norm(self.span))

    @property
    def points(self) -> Floats:
        return np.array([spot.point for spot in (self.start, *self.via, self.end)])

    @property
    def direction(self) -> Floats:
        return self.span / self.reach if self.reach else self.plane[0]

    def radius(self, usual: float) -> float:
        """`usual` is for a click, in units."""
        return handy(self.reach or usual * self.unit)

    def frame(self, *usual: float) -> tuple[Floats, Floats]:
        """The centre and the sides of a box. It is as deep as its shorter side."""
        sides = np.abs(self.plane[:2] @ self.span) if self.reach else np.array(usual) * self.unit
        sides = np.maximum(sides, self.unit / 5)
        return self.start.point + self.span / 2, np.append(sides, sides.min()) @ np.abs(self.plane)


@dataclass(frozen=True, kw_only=True)
class Drawing(Gesture):
    """A gesture in a scene. Its bodies may have moved since the start, and the file needs points at the start."""

    world: ComponentStore
    pose: Pose
    name: str  # of what is being made
    add: Callable[[str, Drawn], str]  # another table that it needs, by its kind; returns the name
    restarted: Collection[int] = ()  # bodies whose start has been moved to where they are

    def row(self, spot: Spot) -> int:
        """A wall counts as the ground."""
        row = self.world.row(self.world.bodies, spot.body or "") or 0
        return 0 if self.world.bodies.shape[row] == WALL else row

    @property
    def held(self) -> list[Spot]:
        """Those of its two ends that are on a body. One of them can move."""
        spots = [spot for spot in (self.start, self.end) if self.row(spot)]
        if all(self.world.bodies.fixed[self.row(spot)] for spot in spots):
            raise SceneError(tr("This needs a body that can move. Start or end on one."))
        return spots

    @property
    def subject(self) -> Spot:
        """The first end that is on a body that can move."""
        return next(spot for spot in self.held if not self.world.bodies.fixed[self.row(spot)])

    @property
    def joins(self) -> list[str]:
        return list(dict.fromkeys(str(spot.body) for spot in self.held))

    @property
    def pair(self) -> list[str]:
        if not self.start.body or not self.end.body or self.start.body == self.end.body:
            raise SceneError(tr("Click one body, and then another."))
        return [self.start.body, self.end.body]

    @property
    def mass(self) -> float:
        bodies = self.world.bodies[[self.row(spot) for spot in self.held]]
        return float(bodies.mass[~bodies.fixed].min())

    @property
    def ends(self) -> list[Any]:
        """Of a link."""
        if len(self.held) == 2 and self.start.body == self.end.body:
            raise SceneError(tr("Drag from a body to another, or to a fixed point."))
        return [self.written(self.start), self.written(self.end)]

    @property
    def axis(self) -> tuple[int, str]:
        """The world's axis that the drag is most nearly along, and the subject's coordinate on it."""
        axis = int(np.abs(self.direction).argmax())
        return axis, f"{self.subject.body}.{'xyz'[axis]}"

    def at_start(self, spot: Spot) -> Floats:
        row, bodies = self.row(spot), self.world.bodies
        if not row or row in self.restarted:
            return spot.point
        own = rotated(inverted(self.pose.orientation[row]), spot.point - self.pose.position[row])
        return bodies.position[row] + rotated(bodies.orientation[row], own)

    def written(self, spot: Spot) -> Any:
        """As an end."""
        if not (row := self.row(spot)):
            return spot.point
        is_central = np.linalg.norm(spot.point - self.pose.position[row]) <= 1e-9 * self.world.size
        return spot.body if is_central else {"body": spot.body, "at": self.at_start(spot)}

    def is_jointed(self, spot: Spot) -> bool:
        return self.row(spot) in self.world.joint_points.body

    def hinge(self, joins: list[str], at: Floats) -> Drawn:
        return {"joins": joins, "at": at} | ({"axis": self.plane[2]} if self.world.settings.dimensions == 3 else {})

    def add_axle(self, spot: Spot) -> str:
        """Hinges a body to the ground at its centre."""
        return self.add("hinge", self.hinge([str(spot.body)], self.world.bodies.position[self.row(spot)]))


def handy(number: float) -> float:
    return float(f"{number:.2g}")


def offset_from(name: str, value: float) -> str:
    """The formula of how far a quantity is past a value."""
    return f"({name} {'+' if value < 0 else '-'} {abs(value):.9g})" if round(value, 12) else name
