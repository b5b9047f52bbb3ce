"""[[rail]]: the second body's centre stays on a line of the first, and neither turns against the other."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sandbox.formula.graph import Node
from sandbox.formula.laws import Holds, Law
from sandbox.physics.rotations import perpendiculars
from sandbox.scene.fields import Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world.components import Pairing
from sandbox.world.connectors import Joint, JointKeys

GROOVE_REACH = 1e4  # scene sizes: a rail has no ends, but pymunk's groove has


class Rail(Joint):
    material = "stone"
    quantities = {"travel": "m", "force": "N"}

    class Keys(JointKeys):
        direction: Vector = key("The line along which it slides.", None, REQUIRED)

    def read(self) -> None:
        self.join(Pairing.SLIDER, self.block.direction("direction"))
        self.along = self.first.body.carries(self.direction)
        self.travel = self.offset.dot(self.along)

    def laws(self) -> Iterator[Law]:
        for normal in perpendiculars(self.direction)[: self.dimensions - 1]:
            yield Holds(self.offset.dot(self.first.body.carries(normal)))
        yield from self.aligned()

    @cached_property
    def force(self) -> Node:
        """On the second body, along the rail."""
        return self.load.force.dot(self.along)

    def add_to_pymunk(self, rig: Any) -> None:
        ends = self.first.points, self.second.points
        rig.groove(*ends, self.direction * GROOVE_REACH * self.world.size)
        rig.turning("GearJoint", *ends, rig.angles(*ends), 1.0)
