"""[[rope]]: a distance that is held on one side. It pulls only when taut, and does not bounce."""

from collections.abc import Iterator
from typing import Any

from sandbox.formula.graph import Node
from sandbox.formula.laws import Law, Limits
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import key
from sandbox.world.components import LinkFigure
from sandbox.world.connectors import Link, LinkKeys


class Rope(Link):
    material, figure = "wood", LinkFigure.CORD

    class Keys(LinkKeys):
        length: Scalar | None = key("Metres; by default, as it starts.", "m")

    def read(self) -> None:
        super().read()
        self.block.require("length", self.values(self.natural_length) > 0, "must be greater than 0, not 0")
        self.taut = Limits(-self.stretch)
        self.tension = self.taut.force

    def read_length(self) -> Node:
        return self.number("length", self.block.positive)

    def laws(self) -> Iterator[Law]:
        yield self.taut

    def add_to_pymunk(self, rig: Any) -> None:
        joints = rig.link("SlideJoint", self.first.points, self.second.points, 0.0, self.values(self.natural_length))
        rig.report(joints, self.taut)
