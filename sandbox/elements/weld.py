"""[[weld]]: two points coincide, and neither body turns against the other."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from sandbox.formula.graph import Node
from sandbox.formula.laws import Law
from sandbox.world.components import Pairing
from sandbox.world.connectors import Joint, JointKeys
from sandbox.world.drawing import Form, Tool


class Weld(Joint):
    quantities = {"torque": "N m"}

    class Keys(JointKeys):
        pass

    tool = Tool(
        "Weld",
        Form.JOINT,
        "Drag from one body to another, or click one to fix it.",
        lambda drawn: {"joins": drawn.joins},
    )

    def read(self) -> None:
        self.join(Pairing.RIGID)

    def laws(self) -> Iterator[Law]:
        yield from self.pinned()
        yield from self.aligned()

    @cached_property
    def torque(self) -> Node:
        """On the second body, about its centre. In 3D, its size."""
        return self.moment.z if self.dimensions == 2 else self.moment.length

    def add_to_pymunk(self, rig: Any) -> None:
        ends = self.first.points, self.second.points
        rig.joint("PivotJoint", *ends)
        rig.turning("GearJoint", *ends, rig.angles(*ends), 1.0)
