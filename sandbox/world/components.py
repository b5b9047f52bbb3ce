"""Component tables. An entity is an id; each table has a row for every entity that has the component."""

from dataclasses import dataclass

from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Quaternions, Vectors
from sandbox.scene.expression import Expression
from sandbox.scene.source import Location

NOTHING, BALL, BOX, BAR, POLYGON, CYLINDER, CONE, WALL = range(8)
SPRING, DAMPER, ROPE = range(3)


class BodyTable(Bundle):
    """Everything with a place, as it starts. Row 0 is the ground."""

    entity: Ints
    shape: Ints
    extent: Vectors  # half sizes along its own axes; a bar and a wall's normal lie along x
    position: Vectors
    turn: Quaternions
    angle: Floats  # 2D
    velocity: Vectors
    spin: Vectors
    mass: Floats
    inertia: Vectors
    drag: Floats
    fixed: Flags
    collide: Flags
    friction: Floats
    restitution: Floats
    trail: Flags


class Points(Bundle):
    body: Ints  # a row of the BodyTable
    at: Vectors  # in world coordinates at the start


class LinkTable(Bundle):
    entity: Ints
    kind: Ints
    first: Points
    second: Points
    stiffness: Floats
    rest_length: Floats
    damping: Floats
    direction: Vectors
    law: Ints  # into World.laws, or -1


class JointTable(Bundle):
    entity: Ints
    kind: Ints
    end_count: Ints  # its share of World.joint_points. A rod's outermost two come first.
    direction: Vectors
    stiffness: Floats
    damping: Floats
    lowest: Floats
    highest: Floats
    speed: Floats
    max_torque: Floats


class DriveTable(Bundle):
    entity: Ints
    on: Points
    is_torque: Flags
    direction: Vectors  # along which one number acts; zero where it has several components


class LookTable(Bundle):
    """A row for every entity, by id."""

    color: Vectors  # sRGB, 0 to 1
    metallic: Floats
    roughness: Floats


@dataclass(frozen=True)
class Formula:
    """An expression of time and quantities alone, with the place in the file that it came from."""

    tree: Expression
    location: Location


@dataclass(frozen=True)
class Probe:
    value: Formula
    unit: str


@dataclass(frozen=True)
class Series:
    label: str
    value: Formula


@dataclass(frozen=True)
class Plot:
    title: str
    x: Series
    y: tuple[Series, ...]

    @property
    def name(self) -> str:
        return self.title or ", ".join(series.label for series in self.y)
