"""[[hinge]]: two points coincide. In 3D an axis of one body may also stay perpendicular to two of the other.

Its angle is the second body's against the first, from 0 at the start, with any spring, damper, limits and motor.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import Node, apply, where
from sandbox.formula.laws import Account, Acts, Law, Slips, Stores
from sandbox.formula.leaves import parameter
from sandbox.formula.vector import AXES, Quaternion, Vector, compose, invert
from sandbox.language import tr
from sandbox.physics.rotations import perpendiculars
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, key
from sandbox.world.components import Pairing
from sandbox.world.connectors import JointKeys
from sandbox.world.drawing import Form, Tool
from sandbox.world.given_motion import turned_since_start
from sandbox.world.motors import Motorised

SMALL_TWIST = 1e-4  # the sine of half of it: below this a series is exact, and has a slope at 0


class Hinge(Motorised):
    material, coordinate_names, strength_key = "brass", ("angle", "spin"), "max_torque"
    quantities = {"angle": "rad", "spin": "rad/s", "torque": "N m"}

    class Keys(JointKeys):
        at: fields.Vector = key("Where the hinge is at the start. On the ground it may use t.", "m", REQUIRED)
        axis: fields.Vector | None = key("In 3D. Without it, a ball joint.")
        stiffness: fields.Scalar = key("N m/rad.", "N m/rad", 0)
        damping: fields.Scalar = key("N m s/rad.", "N m s/rad", 0)
        limits: fields.Vector | None = key("The lowest and the highest angle, from 0 at the start.", "rad")
        speed: fields.Scalar | None = key("Its motor's rad/s, which may use t.", "rad/s")
        max_torque: fields.Scalar | None = key("Of its motor or brake, in N m.", "N m")

    tool = Tool(
        "Hinge",
        Form.JOINT,
        "Click to pin a body there, or two that overlap; or drag from one body to another.",
        lambda drawn: drawn.hinge(drawn.joins, drawn.at_start(drawn.start)),
    )

    def read(self) -> None:
        block, spec = self.block, self.spec
        block.require("axis", self.dimensions == 3 or spec.axis is None, tr("a 2D hinge turns about z"))
        self.is_ball = self.dimensions == 3 and spec.axis is None
        stopped = any(given is not None for given in (spec.limits, spec.speed, spec.max_torque))
        block.require(
            "axis", not (self.is_ball and stopped), tr("limits and motors need an axis; a ball joint has neither")
        )
        self.join(Pairing.PIVOT, block.direction("axis"), spec.at)
        self.axis = AXES[2] if self.dimensions == 2 else self.first.body.carries(self.direction)
        self.stiffness, self.damping = (
            self.number("stiffness", often_zero=True),
            self.number("damping", often_zero=True),
        )
        self.read_motor()

    def laws(self) -> Iterator[Law]:
        yield from self.pinned()
        if self.dimensions == 3 and not self.is_ball:
            yield from (self.perpendicular(self.direction, normal) for normal in perpendiculars(self.direction))
        yield Stores(self.stiffness * (self._squared_twist() if self.is_ball else self.angle * self.angle) / 2)
        for spin in self.relative_spin if self.is_ball else [self.spin]:
            yield Acts(spin, -self.damping * spin, Account.LOST)
        yield from self.motor_laws()

    @property
    def lever(self) -> float:
        return self.world.size

    @cached_property
    def _twist(self) -> Quaternion:
        """The second body's turning since the start, as the first body sees it."""
        twist = compose(invert(turned_since_start(self.first.body)), turned_since_start(self.second.body))
        if not self.is_late:
            return twist
        cosine, *vector = map(parameter, self.misfit.T)
        return compose(twist, (cosine, Vector(*vector)))

    def _squared_twist(self) -> Node:
        cosine, vector = self._twist
        squared = vector.dot(vector)
        return 4 * where(
            squared < SMALL_TWIST**2, squared * (1 + squared / 3), apply("atan2", vector.length, cosine) ** 2
        )

    @cached_property
    def angle(self) -> Node:
        """In 3D it holds for a turn either way."""
        if self.dimensions == 2:
            first, second = self.first.body, self.second.body
            return second.angle - first.angle - self.initial(second.angle - first.angle)
        if self.is_ball:
            return apply("norm", self._squared_twist())
        return 2 * apply("atan2", self._twist[1].dot(self.vector(self.direction)), self._twist[0])

    @cached_property
    def spin(self) -> Node:
        return self.relative_spin.length if self.is_ball else self.relative_spin.dot(self.axis)

    @cached_property
    def torque(self) -> Node:
        """On the second body, about the axis."""
        return self.moment.length if self.is_ball else self.moment.dot(self.axis)

    def add_to_pymunk(self, rig: Any) -> None:
        ends = self.first.points, self.second.points
        rig.joint("PivotJoint", *ends)
        start = rig.angles(*ends)
        if (sprung := self.values(self.stiffness + self.damping) > 0).any():
            rig.turning(
                "DampedRotarySpring", *ends, -start, self.values(self.stiffness), self.values(self.damping), only=sprung
            )
        if self.bounds:
            rig.report(
                rig.turning("RotaryLimitJoint", *ends, *(start + self.values(b) for b in self.bounds)), *self.stops
            )
        if self.motor:
            bound = self.values(self.motor.bound) if isinstance(self.motor, Slips) else np.inf
            motors = rig.turning("SimpleMotor", *ends, -self.values(self.motor_speed), max_force=bound)
            rig.report(motors, self.motor)
            if self.changes(self.motor_speed):
                rig.vary(motors, "rate", -self.motor_speed)
