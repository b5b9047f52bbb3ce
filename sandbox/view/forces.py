"""Free-body diagrams and motion as arrows in the world, named and sorted as a teacher would."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from sandbox.analysis import free_body
from sandbox.analysis.free_body import Diagram, Load
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.world.components import TRACK
from sandbox.world.pose import Pose
from sandbox.world.world import World

SLIGHT = 0.02  # of a vector: a smaller component is not worth splitting off


class Kind(IntEnum):
    WEIGHT, FIELD, DRAG, BUOYANCY, SPRING, TENSION, JOINT, DRIVE = range(8)
    NORMAL, FRICTION, HAND, ACROSS, INERTIA = range(8, 13)
    VELOCITY, ACCELERATION, MOMENTUM = range(13, 16)


_BY_LAW = {
    free_body.FIELD: Kind.FIELD,
    free_body.LINK: Kind.SPRING,
    free_body.JOINT: Kind.JOINT,
    free_body.DRIVE: Kind.DRIVE,
    free_body.HAND: Kind.HAND,
    free_body.ACROSS: Kind.ACROSS,
    free_body.INERTIA: Kind.INERTIA,
}
_BY_ELEMENT = {"rope": Kind.TENSION, "damper": Kind.DRAG, "fluid": Kind.BUOYANCY}


@dataclass(frozen=True)
class Arrow:
    body: int
    kind: Kind
    name: str
    tail: Floats
    vector: Floats
    indeterminate: bool = False
    whole: Floats | None = None  # the vector that it is a component of

    @property
    def quantity(self) -> str:
        """Arrows of one quantity share a scale."""
        return "force" if self.kind < Kind.VELOCITY else self.kind.name.lower()


def arrows_of(
    world: World, diagrams: list[Diagram], pose: Pose, show: Collection[str], selected: int | None, axes: Floats
) -> list[Arrow]:
    """The selected body has its forces whatever is shown. Components lie along the rows of `axes`."""
    splits = "components" in show
    alone = splits and not {"forces", "acceleration", "momentum"}.intersection(show) and selected is None
    found: list[Arrow] = []
    for diagram in diagrams:
        body, centre, forces = diagram.body, pose.position[diagram.body], list[Arrow]()
        if "forces" in show or "slope" in show or body == selected:
            forces = list(_forces(world, diagram, centre, "inertia" in show))
        motion = [
            Arrow(body, kind, name, centre, vector)
            for kind, name, vector, wanted in (
                (Kind.VELOCITY, "v", diagram.velocity, "velocity" in show or alone),
                (Kind.ACCELERATION, "a", diagram.acceleration, "acceleration" in show),
                (Kind.MOMENTUM, "p", diagram.mass * diagram.velocity, "momentum" in show),
            )
            if wanted
        ]
        on_slope = _weight_on_slope(forces) if splits or "slope" in show else []
        found += [*forces, *on_slope, *motion]
        if splits:  # on a slope, the forces already have the axes that suit them
            found += [part for arrow in [*forces * (not on_slope), *motion] for part in components(arrow, axes)]
    if "momentum" in show and "center" in show and len(diagrams) == len(world.moving) > 1:
        masses = np.array([diagram.mass for diagram in diagrams])
        centre = masses @ pose.position[[diagram.body for diagram in diagrams]] / masses.sum()
        found.append(Arrow(GROUND, Kind.MOMENTUM, tr("total p"), centre, masses @ [each.velocity for each in diagrams]))
    return found


def components(arrow: Arrow, axes: Floats) -> list[Arrow]:
    """None of a vector that lies along an axis."""
    sizes = axes @ arrow.vector
    names = [f"{arrow.name}{axis}" if len(arrow.name) == 1 else f"{arrow.name}, {axis}" for axis in "xyz"]
    named = zip(names, axes, sizes, strict=True)
    parts = [
        replace(arrow, name=name, vector=axis * size, whole=arrow.vector)
        for name, axis, size in named
        if abs(size) > SLIGHT * np.abs(sizes).max()
    ]
    return parts if len(parts) > 1 else []


def _forces(world: World, diagram: Diagram, centre: Floats, with_inertia: bool) -> Iterator[Arrow]:
    loads = [*diagram.loads, *[diagram.inertial] * with_inertia]
    normals = [_normal_part(world, diagram, load) for load in loads]
    several = sum(normal is not None and bool(normal.any()) for normal in normals) > 1
    for load, normal in zip(loads, normals, strict=True):
        tail, name = centre + load.arm, load.name
        if normal is None:
            yield Arrow(load.body, *_sorted(world, load), tail, load.force, load.indeterminate)
        else:
            yield Arrow(
                load.body, Kind.NORMAL, tr("normal ({name})", name=name) if several else tr("normal"), tail, normal
            )
            rubbing = load.force - normal
            yield Arrow(
                load.body,
                Kind.FRICTION,
                tr("friction ({name})", name=name) if several else tr("friction"),
                tail,
                rubbing,
            )


def _normal_part(world: World, diagram: Diagram, load: Load) -> Floats | None:
    """Of a contact's force, or of a fixed wire's on a bead that slides along it."""
    row, heading = world.body_rows.get(load.name), diagram.velocity
    if load.normal is not None or row is None or world.bodies.shape[row] != TRACK or not heading.any():
        return load.normal
    solid, copy = world.element(world.ids[load.name])
    if not world.bodies.fixed[carrier := solid.carriers[copy]] or world.bodies.given[carrier]:
        return None
    return load.force - heading * (load.force @ heading) / (heading @ heading)


def _sorted(world: World, load: Load) -> tuple[Kind, str]:
    kind = _BY_LAW[load.kind]
    if load.name in world.ids and kind != Kind.HAND:
        return _BY_ELEMENT.get(world.origin(world.ids[load.name])[0].kind, kind), load.name
    if load.name == "gravity":
        return Kind.WEIGHT, "gravity" if world.settings.gravitation else tr("weight")
    return (Kind.DRAG, tr("drag")) if load.name == "drag" else (kind, load.name)


def _weight_on_slope(forces: list[Arrow]) -> list[Arrow]:
    """Along and into the surface that bears the body most; or on a pendulum, along its swing and its string."""
    weight = next((arrow for arrow in forces if arrow.kind == Kind.WEIGHT), None)
    surfaces = [arrow for arrow in forces if arrow.kind == Kind.NORMAL and arrow.vector.any()]
    strings = [arrow for arrow in forces if arrow.kind in (Kind.TENSION, Kind.JOINT) and arrow.vector.any()]
    if weight is None or not (surfaces or len(strings) == 1):
        return []
    support = max((arrow.vector for arrow in surfaces or strings), key=lambda vector: vector @ vector)
    into = support * (weight.vector @ support) / (support @ support)
    parts = weight.vector - into, into
    if np.linalg.norm(parts, axis=1).min() < SLIGHT * np.linalg.norm(weight.vector):
        return []
    names = ("mg sin θ", "mg cos θ")
    return [replace(weight, name=n, vector=part, whole=weight.vector) for n, part in zip(names, parts, strict=True)]
