"""[[hinge]]: two points coincide. In 3D an axis of one body may also stay perpendicular to two of the other.

Its angle is the second body's against the first, from 0 at the start, and may have a spring, a damper, limits and a motor.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import Node, apply, where
from sandbox.formula.laws import Account, Acts, Holds, Law, Limits, Slips, Stores
from sandbox.formula.leaves import Body, Written, parameter
from sandbox.formula.vector import AXES, Quaternion, Vector, compose, invert
from sandbox.physics.rotations import perpendiculars
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, key
from sandbox.world.components import Pairing
from sandbox.world.connectors import Joint, JointKeys

SMALL_TWIST = 1e-4  # the sine of half of it: below this a series is exact, and has a slope at 0
STALL_FACTOR = 1e6  # of the scene's own torques: what a motor of no stated strength gives against a limit


class Hinge(Joint):
    material = "brass"
    quantities = {"angle": "rad", "spin": "rad/s", "torque": "N m"}

    class Keys(JointKeys):
        at: fields.Vector = key("Where the hinge is at the start.", "m", REQUIRED)
        axis: fields.Vector | None = key("In 3D. Without it, a ball joint.")
        stiffness: fields.Scalar = key("N m/rad.", "N m/rad", 0)
        damping: fields.Scalar = key("N m s/rad.", "N m s/rad", 0)
        limits: fields.Vector | None = key("The lowest and the highest angle, from 0 at the start.", "rad")
        speed: fields.Scalar | None = key("Its motor's rad/s, which may use t.", "rad/s")
        max_torque: fields.Scalar | None = key("Of its motor or brake, in N m.", "N m")

    def read(self) -> None:
        block, spec = self.block, self.spec
        block.require("axis", self.dimensions == 3 or spec.axis is None, "a 2D hinge turns about z")
        self.is_ball = self.dimensions == 3 and spec.axis is None
        stopped = any(given is not None for given in (spec.limits, spec.speed, spec.max_torque))
        block.require(
            "axis", not (self.is_ball and stopped), "limits and motors need an axis; a ball joint has neither"
        )
        self.join(Pairing.PIVOT, block.direction("axis"), spec.at)
        self.axis = AXES[2] if self.dimensions == 2 else self.first.body.carries(self.direction)
        self.stiffness, self.damping = (
            self.number("stiffness", often_zero=True),
            self.number("damping", often_zero=True),
        )
        self.max_torque, self.bounds = self.number("max_torque"), list[Node]()
        if spec.limits is not None:
            block.require("limits", len(spec.limits) == 2, "takes the lowest and the highest angle, as in [-1, 1]")
            self.bounds = [parameter(block.number("limits", limit), Written(block, limit)) for limit in spec.limits]
            block.require("limits", self.values(self.bounds[1] - self.bounds[0]) >= 0, "the lowest angle comes first")

    def laws(self) -> Iterator[Law]:
        yield from self.pinned()
        if self.dimensions == 3 and not self.is_ball:
            yield from (self.perpendicular(self.direction, normal) for normal in perpendiculars(self.direction))
        yield Stores(self.stiffness * (self._squared_twist() if self.is_ball else self.angle * self.angle) / 2)
        for spin in self.relative_spin if self.is_ball else [self.spin]:
            yield Acts(spin, -self.damping * spin, Account.LOST)
        yield from self.stops
        yield from [self.motor] if self.motor else []

    @cached_property
    def stops(self) -> list[Limits]:
        return [Limits(self.angle - self.bounds[0]), Limits(self.bounds[1] - self.angle)] if self.bounds else []

    @cached_property
    def speed(self) -> Node:
        return parameter(0.0) if self.spec.speed is None else self.given_motion("speed")

    @cached_property
    def motor(self) -> Holds | Slips | None:
        spec, slip = self.spec, self.spin - self.speed if self.spec.speed else self.spin
        if spec.speed is None and spec.max_torque is None:
            return None
        if spec.max_torque is None and spec.limits is None:
            return Holds(rate=slip)
        is_brake = not self.changes(self.speed) and not self.values(self.speed).any()
        return Slips(
            slip,
            self.max_torque if spec.max_torque else self._stall_torque(),
            Account.LOST if is_brake else Account.INPUT,
        )

    def _stall_torque(self) -> Node:
        world = self.world
        quickness = (
            self.values(self.speed) ** 2
            + np.linalg.norm(world.settings.gravity) / world.size
            + world.settings.duration**-2
        )
        return parameter(STALL_FACTOR * world.bodies.mass[world.moving].sum() * world.size**2 * quickness)

    @cached_property
    def _twist(self) -> Quaternion:
        """The second body's turning since the start, as the first body sees it."""

        def since_start(body: Body) -> Quaternion:
            w, *parts = (body.attribute(f"q{axis}") for axis in "wxyz")
            return compose(body.orientation, invert((w, Vector(*parts))))

        return compose(invert(since_start(self.first.body)), since_start(self.second.body))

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

    @property
    def is_in_pymunk(self) -> bool:
        return not self.changes(self.speed)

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
            rig.report(rig.turning("SimpleMotor", *ends, -self.values(self.speed), max_force=bound), self.motor)
