"""What the elements that have a place and a shape share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body, parameter
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.rotations import quaternions_of, rotated, rotations_from_x
from sandbox.physics.shapes import Surfaces
from sandbox.scene import fields
from sandbox.scene.expression import Number
from sandbox.scene.fields import Flag, Scalar, Scalars
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.changing_mass import changing_mass
from sandbox.world.components import BodyTable
from sandbox.world.convex import Convex
from sandbox.world.element import Element
from sandbox.world.given_motion import GivenMotion
from sandbox.world.immersion import Plane
from sandbox.world.time_formulas import at_time
from sandbox.world.timed import continuous, uses_time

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
    mass: Scalar = key("kg. It may use t.", "kg", 1)
    velocity: fields.Vector | None = key("At the start, in m/s.", "m/s")
    spin: Scalars | None = key("At the start, in rad/s.", "rad/s")
    inertia: Scalars | None = key("kg m², in place of its shape's own. 0 makes a point mass.", "kg m^2")
    drag: Scalar = key("N s/m: the force is −drag·v.", "N s/m", 0)
    quadratic_drag: Scalar = key("kg/m: the force is −this·speed·v.", "kg/m", 0)
    charge: Scalar = key("Coulombs.", "C", 0)
    fixed: Flag = key("Whether it is held still.", "", False)
    trail: Flag = key("Whether its path is drawn.", "", False)


def position_key() -> Any:
    return key("Of its centre at the start, in metres. That of a fixed thing may use t.", "m", REQUIRED)


def depth_key() -> Any:
    return key("In 2D, its thickness along z, which sets its volume in a fluid.", "m")


class PlacedKeys(BodyKeys):
    position: fields.Vector = position_key()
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


def rotations_from_z(directions: Floats) -> Floats:
    return rotations_from_x(directions[:, [2, 0, 1]])[:, [1, 2, 0]]


def surface_values(block: Any) -> dict[str, Floats]:
    """NaN where a value is not stated."""
    keys = ("friction", "static_friction", "rolling_friction", "restitution")
    found = {key: np.full(block.count, np.nan) if block.given(key) is None else block.not_negative(key) for key in keys}
    block.require("restitution", ~(found["restitution"] > 1), tr("must be from 0 to 1"))
    block.require(
        "static_friction", ~(found["static_friction"] < found["friction"]), tr("must not be less than 'friction'")
    )
    return found


class Solid(Element):
    material, collides = "plastic", True
    table: BodyTable

    def measure(self) -> Geometry:
        raise NotImplementedError

    def colliders(self) -> Iterable[Convex]:
        """The convex pieces that it collides as, in its own axes."""
        raise NotImplementedError

    def facets(self) -> Iterable[Convex]:
        """The same, for an engine that has no curves."""
        return self.colliders()

    def bead_force(self, copy: int, body: int, part: str) -> Node | None:
        """None unless the body is threaded on this one."""
        return None

    def immersed(self, body: Body, plane: Plane) -> tuple[Node, Node]:
        """∫depth dV over its part under the plane, and its whole volume."""
        raise NotImplementedError

    def place(self) -> Floats:
        """The key `position` at the start."""
        return self.block.vector("position") if self._path is None else at_time(self._path, self.block.count)

    def rotation(self) -> Floats:
        """The key `angle` at the start."""
        return self.block.axial("angle") if self._turning is None else at_time(self._turning, self.block.count)

    def halves(self) -> list[Node]:
        """Its half sizes."""
        return list(map(parameter, self.geometry.extent.T))

    def rises(self, body: Body, plane: Plane) -> list[Node]:
        """The upward part of each of its own axes."""
        return [plane.up.dot(body.carries(rotated(self.table.orientation, axis[None]))) for axis in np.eye(3)]

    def _read_timed(self) -> None:
        spec, self._path, self._turning = self.spec, None, None
        if uses_time(getattr(spec, "position", None)):
            self._path = self.moving_vector("position", spec.position)
        if uses_time(angle := getattr(spec, "angle", None)) and self.dimensions == 3:
            self._turning = self.moving_vector("angle", spec.angle)
        elif uses_time(angle):
            self.block.require("angle", len(spec.angle) == 1, tr("is one number in a 2D world"))
            self._turning = Vector(z=continuous(self.world, self.block, "angle", spec.angle[0]))
        changes = isinstance(spec, BodyKeys) and uses_time([spec.mass])
        self._mass = continuous(self.world, self.block, "mass", spec.mass) if changes else None

    def _give_motion(self) -> None:
        table, problem = self.table, tr("can use t only on a fixed thing; add fixed = true")
        self.block.require("angle" if self._path is None else "position", table.fixed, problem)
        path = self._path or Vector(*map(parameter, table.position.T))
        self.world.given_motions.append(
            motion := GivenMotion(self.dimensions, self.entities, path, self._turning or Vector())
        )
        velocity, spin = motion.starting(motion.velocity), motion.starting(motion.spin)
        self.block.require("position", np.isfinite(velocity + spin), tr("has no finite speed at t = 0"))
        self.table = replace(table, given=table.fixed, velocity=velocity, spin=spin)

    def connect(self) -> None:
        self.carriers = self.rows_in_table  # the bodies that its shapes move with
        if self._mass is not None:
            self.world.changing_masses.append(changing_mass(self, self.table, self.rows_in_table, self._mass))

    def read(self) -> None:
        self._read_timed()
        block, geometry = self.block, self.measure()
        self.geometry = geometry
        dynamics = self._dynamics() if isinstance(self.spec, BodyKeys) else {"fixed": np.ones(block.count, bool)}
        self.table = BodyTable.zeros(
            block.count,
            **dynamics,
            entity=self.entities,
            shape=np.full(block.count, geometry.figure),
            extent=geometry.extent,
            bore=np.broadcast_to(geometry.bore, block.count),
            position=geometry.position,
            orientation=quaternions_of(geometry.rotation),
            angle=geometry.rotation[:, 2],
            collide=block.flag("collide", default=self.collides),
            surface=self._surface(dynamics["fixed"]),
        )
        if self._path or self._turning:
            self._give_motion()

    def share(self, table: BodyTable) -> None:
        """Takes a view of the world's rows in place of its own copies."""
        self.table, spent = table, np.zeros((0, 3))  # only `read` needs the rotation and the gyration
        self.geometry = replace(
            self.geometry, position=table.position, extent=table.extent, rotation=spent, gyration=spent
        )

    @property
    def rows_in_table(self) -> Ints:
        return np.searchsorted(self.world.bodies.entity, self.entities)

    def _surface(self, fixed: Any) -> Surfaces:
        block, belt, given = self.block, np.zeros((self.block.count, 3)), getattr(self.spec, "belt", None)
        speed = np.zeros(block.count)
        if given is not None:
            block.require("belt", fixed, tr("only a fixed thing can have a belt"))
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
        mass = block.positive("mass") if self._mass is None else at_time([self._mass], block.count)[:, 0]
        block.require("mass", mass > 0, tr("must be greater than 0 at the start"))
        fixed = block.flag("fixed")
        inertia = mass[:, None] * self.geometry.gyration
        if self.spec.inertia is not None:
            is_point = self.spec.inertia == (Number(0.0),)  # in 3D too
            inertia = np.zeros_like(inertia) if is_point else block.axial("inertia")
            if self.dimensions == 2:
                inertia[:, :2] = inertia[:, 2:]
            block.require("inertia", (inertia == 0) | (inertia > THINNEST**2), tr("must be 0 or more"))
        motion = {"velocity": block.vector("velocity"), "spin": block.axial("spin")}
        for name, values in motion.items():
            block.require(name, values[fixed] == 0, tr("a fixed body cannot move"))
        flags = {"fixed": fixed, "trail": block.flag("trail")}
        drags = {name: block.not_negative(name) for name in ("drag", "quadratic_drag")}
        return {"mass": mass, "inertia": inertia, "charge": block.number("charge"), **drags, **motion, **flags}
