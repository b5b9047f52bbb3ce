"""Fixed things that move as the file says.

The solver sees each as a body whose pose is held to a formula of time. It is lent a mass, and also the force that this
mass needs, so that what holds it, and the work that this does, are only what the other bodies ask of it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sandbox.formula.derivatives import rate, rates
from sandbox.formula.graph import Node, apply, where
from sandbox.formula.laws import Account, Acts, Holds, Law, Term
from sandbox.formula.leaves import Body, parameter, reads
from sandbox.formula.vector import Quaternion, Vector, compose, invert
from sandbox.physics.bundle import Floats, Ints
from sandbox.world.components import BodyTable
from sandbox.world.counters import located
from sandbox.world.time_formulas import at_time

SMALL_TURN = 1e-3  # rad: below this a series is exact, and has a slope at 0


@dataclass(frozen=True)
class GivenMotion:
    """Formulas of time, for each copy."""

    dimensions: int
    entities: Ints
    position: Vector
    rotation: Vector  # a rotation vector. Only its change since the start counts.

    def rows(self, bodies: BodyTable) -> Ints:
        return np.searchsorted(bodies.entity, self.entities)

    @cached_property
    def velocity(self) -> Vector:
        return Vector(*rates(self.position))

    @cached_property
    def spin(self) -> Vector:
        if self.dimensions == 2 or not any(map(reads, self.rotation)):
            return Vector(*rates(self.rotation))
        scalar, vector = orientation = _quaternion_of(self.rotation)
        return compose((rate(scalar), Vector(*rates(vector))), invert(orientation))[1] * 2

    def starting(self, vector: Vector) -> Floats:
        return at_time(vector, len(self.entities))

    def term(self, bodies: BodyTable, lent_mass: float, size: float) -> Term:
        parts, switches = located([*self.position, *self.rotation])
        motion = replace(self, position=Vector(*parts[:3]), rotation=Vector(*parts[3:]))
        body = Body(self.rows(bodies), self.dimensions)
        laws = motion._laws(body, parameter(lent_mass), parameter(size), self.starting(self.rotation))
        return Term(self.entities, laws, in_pymunk=True, counters=switches)

    def _laws(self, body: Body, mass: Node, size: Node, first_rotation: Floats) -> list[Law]:
        laws: list[Law] = [Holds(miss) for miss in list(body.position - self.position)[: self.dimensions]]
        laws += [Holds(miss * size) for miss in self._turning_miss(body, Vector(*map(parameter, first_rotation.T)))]
        for own, given, inertia in ((body.velocity, self.velocity, mass), (body.spin, self.spin, mass * size * size)):
            laws += [Acts(a, inertia * rate(b), Account.STORED) for a, b in zip(own, given, strict=True)]
        return laws

    def _turning_miss(self, body: Body, start: Vector) -> list[Node]:
        if body.dimensions == 2:
            return [body.angle - body.attribute("angle") - (self.rotation.z - start.z)]
        turned = compose(_quaternion_of(self.rotation), invert(_quaternion_of(start)))
        return list(compose(turned_since_start(body), invert(turned))[1] * 2)


def turned_since_start(body: Body) -> Quaternion:
    w, *parts = (body.attribute(f"q{axis}") for axis in "wxyz")
    return compose(body.orientation, invert((w, Vector(*parts))))


def _quaternion_of(rotation: Vector) -> Quaternion:
    squared, angle = rotation.dot(rotation), rotation.length
    is_small = squared < SMALL_TURN**2
    scalar = where(is_small, 1 - squared / 8 + squared * squared / 384, apply("cos", angle / 2))
    return scalar, rotation * where(is_small, 0.5 - squared / 48 + squared**2 / 3840, apply("sin", angle / 2) / angle)
