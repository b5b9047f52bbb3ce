"""Component tables. An entity is an id; each table has a row for every entity that has the component."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from sandbox.formula.graph import Node
from sandbox.formula.laws import Term
from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Quaternions, Vectors
from sandbox.physics.shapes import Surfaces
from sandbox.scene.expression import Expression
from sandbox.scene.source import Location

NOTHING, BALL, BOX, BAR, POLYGON, CYLINDER, CONE, WALL = range(8)
ELLIPSOID, DRUM = 8, 9  # a drum is a cylinder that can move; CYLINDER and CONE are poles
ANCHOR, TRACK = 10, 11  # an anchor is a fixed end that moves


class LinkFigure(IntEnum):
    COIL = 0
    DASHPOT = 1
    CORD = 2


class Pairing(IntEnum):
    """The freedom that a joint leaves, from which analysis takes its coordinates and the editor what moves together."""

    STRUT = 0  # the ends keep their places on a line
    PIVOT = 1
    SLIDER = 2
    RIGID = 3
    SLOT = 4  # slides and turns


SLIDING = (Pairing.SLIDER, Pairing.SLOT)


class BodyTable(Bundle):
    """Everything with a place, as it starts. Row 0 is the ground."""

    entity: Ints
    shape: Ints
    extent: Vectors  # half sizes along its own axes; a bar and a wall's normal lie along x
    bore: Floats  # a drum's inner radius
    position: Vectors
    orientation: Quaternions
    angle: Floats  # 2D
    velocity: Vectors
    spin: Vectors
    mass: Floats
    inertia: Vectors
    drag: Floats
    quadratic_drag: Floats
    charge: Floats
    fixed: Flags  # no force changes its motion
    given: Flags  # it is fixed, and yet the solver moves it: see `given_motion.py`
    collide: Flags
    surface: Surfaces
    trail: Flags


class Points(Bundle):
    body: Ints  # a row of the BodyTable
    at: Vectors  # in world coordinates at the start


class LinkTable(Bundle):
    """What is drawn from one point to another."""

    entity: Ints
    figure: Ints
    first: Points
    second: Points
    rest_length: Floats


class JointTable(Bundle):
    """Bodies that share a joint do not collide."""

    entity: Ints
    kind: Ints  # a Pairing
    end_count: Ints  # its share of World.joint_points. A strut's outermost two come first.
    direction: Vectors  # a slider's line or a pivot's axis, in world axes at the start


class DriveTable(Bundle):
    """What a controller or an analysis can give orders to."""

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
class Controller:
    row: int
    keys: dict[str, Formula]  # `limit` is there only if it was given
    fastest: float  # 1/s: its filter's rate, where that is a constant in use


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


def is_disc(extent: Vectors) -> Flags:
    """Whether a bar is so short that it has flat ends."""
    return extent[:, 1] > 2 * extent[:, 0]


class ChangingMass(NamedTuple):
    """Of the bodies of one table: see `changing_mass.py`."""

    entities: Ints
    rows: Ints
    by_clock: Node  # the mass, as potentials read it
    term: Term


def ground() -> BodyTable:
    return replace(BodyTable.zeros(1), shape=[NOTHING], orientation=[1.0, 0, 0, 0], fixed=[True])  # type: ignore[arg-type]
