"""What the elements that have a place and a shape share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.collision.shapes import Surfaces
from sandbox.physics.rotations import turns_by
from sandbox.scene.fields import Flag, Scalar, Scalars, Vector
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.components import NOTHING, BodyTable
from sandbox.world.convex import Convex
from sandbox.world.element import Element

THINNEST = 1e-60  # m: products of a few such lengths are still above 0


class SurfaceKeys(Entity):
    friction: Scalar | None = key("Of a pair, the lesser that is stated applies; if neither is, 0.5.", "")
    static_friction: Scalar | None = key("What holds it at rest, if more than its friction.", "")
    rolling_friction: Scalar | None = key("Resists rolling with a torque of this × radius × normal force.", "")
    restitution: Scalar | None = key("0 to 1. Of a pair, the lesser that is stated applies; if neither is, 0.5.", "")


class SolidKeys(SurfaceKeys):
    collide: Flag | None = key("Whether anything can hit it.", "")
    belt: Scalars | None = key("Of a fixed thing: its surface's velocity. In 2D one number runs clockwise.", "m/s")


class BodyKeys(SolidKeys):
    mass: Scalar = key("kg.", "kg", 1)
    velocity: Vector | None = key("At the start, in m/s.", "m/s")
    spin: Scalars | None = key("At the start, in rad/s.", "rad/s")
    inertia: Scalars | None = key("kg m², in place of its shape's own.", "kg m^2")
    drag: Scalar = key("N s/m: the force is −drag·v.", "N s/m", 0)
    fixed: Flag = key("Whether it is held still.", "", False)
    trail: Flag = key("Whether its path is drawn.", "", False)


def position_key() -> Any:
    return key("Of its centre at the start, in metres.", "m", REQUIRED)


class PlacedKeys(BodyKeys):
    position: Vector = position_key()
    angle: Scalars | None = key("At the start, in radians; 30*deg is 30°. In 3D, a rotation vector.", "rad")


@dataclass
class Geometry:
    figure: int
    position: Floats
    rotation: Floats
    extent: Floats  # half sizes along its own axes
    gyration: Floats  # inertia per unit mass
    outlines: list[Floats] = field(default_factory=list)
    bore: Any = 0.0


def ground() -> BodyTable:
    return replace(BodyTable.zeros(1), shape=[NOTHING], turn=[1.0, 0, 0, 0], fixed=[True])  # type: ignore[arg-type]


def surface_values(block: Any) -> dict[str, Floats]:
    """NaN where a value is not stated."""
    keys = ("friction", "static_friction", "rolling_friction", "restitution")
    found = {key: np.full(block.count, np.nan) if block.given(key) is None else block.not_negative(key) for key in keys}
    block.require("restitution", ~(found["restitution"] > 1), "must be from 0 to 1")
    block.require(
        "static_friction", ~(found["static_friction"] < found["friction"]), "must not be less than 'friction'"
    )
    return found


class Solid(Element):
    material, collides = "plastic", True

    def measure(self) -> Geometry:
        raise NotImplementedError

    def colliders(self) -> Iterable[Convex]:
        """The convex pieces that it collides as, in its own axes."""
        raise NotImplementedError

    def read(self) -> None:
        block, geometry = self.block, self.measure()
        self.geometry, table = geometry, BodyTable.zeros(block.count)
        table = (
            replace(table, **self._dynamics())
            if isinstance(self.spec, BodyKeys)
            else replace(table, fixed=table.fixed | True)
        )
        self.table = replace(
            table,
            entity=self.entities,
            shape=np.full(block.count, geometry.figure),
            extent=geometry.extent,
            bore=np.broadcast_to(geometry.bore, block.count),
            position=geometry.position,
            turn=turns_by(geometry.rotation),
            angle=geometry.rotation[:, 2],
            collide=block.flag("collide", default=self.collides),
            surface=self._surface(table.fixed),
        )

    @property
    def rows_in_table(self) -> Ints:
        return np.searchsorted(self.world.bodies.entity, self.entities)

    def _surface(self, fixed: Any) -> Surfaces:
        block, belt, given = self.block, np.zeros((self.block.count, 3)), self.spec.belt
        speed = np.zeros(block.count)
        if given is not None:
            block.require("belt", fixed, "only a fixed thing can have a belt")
            if len(given) == 1 and self.dimensions == 2:
                speed = block.number("belt", given[0])
            else:
                belt = block.vector("belt")
        values = surface_values(block)
        if self.world.settings.multiplies:  # every body then has its values, and a fixed one leaves the other's be
            for name in ("friction", "restitution"):
                values[name] = np.where(np.isnan(values[name]), np.where(fixed, 1.0, 0.5), values[name])
        return Surfaces(**values, belt=belt, belt_speed=speed)

    def _dynamics(self) -> dict[str, Any]:
        block = self.block
        mass, fixed = block.positive("mass"), block.flag("fixed")
        inertia = mass[:, None] * self.geometry.gyration
        if self.spec.inertia is not None:
            inertia = block.axial("inertia")
            if self.dimensions == 2:
                inertia[:, :2] = inertia[:, 2:]
            block.require("inertia", inertia > THINNEST**2, "must be greater than 0")
        motion = {"velocity": block.vector("velocity"), "spin": block.axial("spin")}
        for name, values in motion.items():
            block.require(name, values[fixed] == 0, "a fixed body cannot move")
        flags = {"fixed": fixed, "trail": block.flag("trail")}
        return {"mass": mass, "inertia": inertia, "drag": block.not_negative("drag"), **motion, **flags}
