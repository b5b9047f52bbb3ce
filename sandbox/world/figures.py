"""What an element asks to have drawn, beyond its bodies, links and joints. Places are in world axes at the start."""

from dataclasses import dataclass

from sandbox.formula.graph import Node
from sandbox.formula.vector import Vector
from sandbox.physics.bundle import Floats, Ints


@dataclass(frozen=True)
class Water:
    entity: int
    up: Floats
    level: float


@dataclass(frozen=True)
class Wire:
    """A line that a body carries."""

    entity: int
    body: int
    points: Floats
    radius: float = 0.0
    is_solid: bool = False  # bodies ride on it, so in 2D it is drawn as a ribbon


@dataclass(frozen=True)
class Bend:
    """Where a rope meets something, as formulas. It goes round the axis by `sweep`, and then straight to the next."""

    arrival: Vector
    centre: Vector
    axis: Vector
    sweep: Node
    slack: Node  # of the span that arrives here


@dataclass(frozen=True)
class Cord:
    entities: Ints
    bends: list[Bend]


@dataclass(frozen=True)
class Shaft:
    """A hinge or a rail, as one side of a gear."""

    carrier: int
    body: int
    at: Floats
    direction: Floats
    slides: bool


@dataclass(frozen=True)
class Gearing:
    entity: int
    first: Shaft
    second: Shaft
    ratio: float


@dataclass(frozen=True)
class Contour:
    """Where a formula of one body's x and y is 0."""

    measure: Node


Figure = Contour | Water | Wire | Cord | Gearing
