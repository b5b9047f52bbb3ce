"""Every table and key of a scene file, with its default."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sandbox.scene.expression import Name, Number
from sandbox.scene.fields import (
    Captioned,
    End,
    Flag,
    Identifier,
    Labelled,
    OneOrMore,
    Scalar,
    Scalars,
    Table,
    Vector,
    Word,
    one_of,
)
from sandbox.scene.presentation import Presentation

FORMAT = 1
MOST_POINTS = 1000  # of a polygon or a rod
MOST_PARAMETERS = 10_000
ZERO, ONE = Number(0.0), Number(1.0)


class Parameter(Table):
    value: Flag
    min: Scalar | None = None
    max: Scalar | None = None
    unit: str = ""
    label: str = ""


class WorldSettings(Table):
    dimensions: Annotated[int, Field(ge=2, le=3)] = 2
    gravity: Vector | None = None
    gravitation: Scalar = ZERO
    collisions: Flag = ONE


class RunSettings(Table):
    dt: Scalar = Number(1 / 240)
    duration: Scalar = Number(10.0)
    speed: Scalar = ONE
    solvers: Annotated[list[str], OneOrMore, Field(min_length=1)] | None = None


class PymunkSettings(Table):
    iterations: Scalar | None = None
    error_bias: Scalar | None = None
    collision_slop: Scalar | None = None


class Entity(Table):
    name: Identifier | None = None
    material: Word | None = None
    color: Word | None = None
    repeat: Scalars = ()


class Solid(Entity):
    collide: Flag | None = None
    friction: Scalar | None = None
    restitution: Scalar | None = None


class Body(Solid):
    mass: Scalar = ONE
    velocity: Vector | None = None
    spin: Scalars | None = None
    inertia: Scalars | None = None
    drag: Scalar = ZERO
    fixed: Flag = ZERO
    trail: Flag = ZERO


class PlacedBody(Body):
    position: Vector
    angle: Scalars | None = None


class Ball(PlacedBody):
    radius: Scalar = Number(0.1)


class Box(PlacedBody):
    size: Vector


class Bar(Body):
    start: Vector = Field(alias="from")
    to: Vector
    radius: Scalar | None = None


class Polygon(Body):
    vertices: Annotated[list[Vector], Field(min_length=3, max_length=MOST_POINTS)]


class Pole(Solid):
    position: Vector
    radius: Scalar = Number(0.05)
    height: Scalar | None = None
    shape: Annotated[str, one_of("cylinder", "cone")] = "cylinder"


class Wall(Solid):
    position: Vector
    normal: Vector


class Link(Entity):
    between: Annotated[list[End], Field(min_length=2, max_length=2)]
    direction: Vector | None = None


class Spring(Link):
    stiffness: Scalar | None = None
    length: Scalar | None = None
    damping: Scalar = ZERO
    tension: Scalar | None = None


class Damper(Link):
    damping: Scalar


class Rope(Entity):
    between: Annotated[list[End], Field(min_length=2, max_length=2)]
    length: Scalar | None = None


class Rod(Entity):
    between: Annotated[list[End], Field(min_length=2, max_length=MOST_POINTS)]


class Joint(Entity):
    joins: Annotated[list[Identifier], OneOrMore, Field(min_length=1, max_length=2)]


class Hinge(Joint):
    at: Vector
    axis: Vector | None = None
    stiffness: Scalar = ZERO
    damping: Scalar = ZERO
    limits: Vector | None = None
    speed: Scalar | None = None
    max_torque: Scalar | None = None


class Rail(Joint):
    direction: Vector


class Weld(Joint):
    pass


class Force(Entity):
    on: End
    value: Scalars
    direction: Vector | None = None


class Torque(Entity):
    on: Identifier
    value: Scalars


class Pid(Entity):
    measure: Scalar
    target: Scalar = ZERO
    kp: Scalar = ZERO
    ki: Scalar = ZERO
    kd: Scalar = ZERO
    filter: Scalar = Number(0.01)
    limit: Scalar | None = None


class Probe(Entity):
    name: Identifier
    value: Scalar
    unit: str = ""


class Plot(Entity):
    title: str = ""
    x: Labelled = Captioned("t", Name(("t",)))
    y: Annotated[list[Labelled], OneOrMore, Field(min_length=1)]


class Method(Table):
    name: Word
    a: list[Vector] | None = None
    b: Vector | None = None
    weights: Vector | None = None


def _bare_value(entry: Any) -> Any:
    return entry if isinstance(entry, dict) else {"value": entry}


class Document(Presentation):
    format: int = FORMAT
    title: str = ""
    description: str = ""
    suggestion: str = Field("", alias="try")
    seed: Annotated[int, Field(ge=0)] = 0
    params: dict[str, Annotated[Parameter, BeforeValidator(_bare_value)]] = Field(
        default_factory=dict, max_length=MOST_PARAMETERS
    )
    world: WorldSettings = Field(default_factory=WorldSettings)
    run: RunSettings = Field(default_factory=RunSettings)
    pymunk: PymunkSettings = Field(default_factory=PymunkSettings)
    ball: Annotated[tuple[Ball, ...], OneOrMore] = ()
    box: Annotated[tuple[Box, ...], OneOrMore] = ()
    bar: Annotated[tuple[Bar, ...], OneOrMore] = ()
    polygon: Annotated[tuple[Polygon, ...], OneOrMore] = ()
    pole: Annotated[tuple[Pole, ...], OneOrMore] = ()
    wall: Annotated[tuple[Wall, ...], OneOrMore] = ()
    spring: Annotated[tuple[Spring, ...], OneOrMore] = ()
    damper: Annotated[tuple[Damper, ...], OneOrMore] = ()
    rod: Annotated[tuple[Rod, ...], OneOrMore] = ()
    rope: Annotated[tuple[Rope, ...], OneOrMore] = ()
    hinge: Annotated[tuple[Hinge, ...], OneOrMore] = ()
    rail: Annotated[tuple[Rail, ...], OneOrMore] = ()
    weld: Annotated[tuple[Weld, ...], OneOrMore] = ()
    force: Annotated[tuple[Force, ...], OneOrMore] = ()
    torque: Annotated[tuple[Torque, ...], OneOrMore] = ()
    pid: Annotated[tuple[Pid, ...], OneOrMore] = ()
    probe: Annotated[tuple[Probe, ...], OneOrMore] = ()
    plot: Annotated[tuple[Plot, ...], OneOrMore] = ()
    method: Annotated[tuple[Method, ...], OneOrMore] = ()


def table_class(name: str) -> type[Table]:
    """The schema of a top-level table, by its name in the file."""
    annotation: Any = Document.model_fields[name].annotation
    if name == "params":
        return Parameter
    return annotation if isinstance(annotation, type) else annotation.__args__[0]
