"""[[damper]]: a distance that resists with c·rate."""

from collections.abc import Iterator
from typing import Any

from sandbox.formula.laws import Account, Acts, Law
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import REQUIRED, key
from sandbox.world.components import LinkFigure
from sandbox.world.connectors import DirectedKeys, Link
from sandbox.world.drawing import Form, Tool, handy


class Damper(Link):
    figure = LinkFigure.DASHPOT

    class Keys(DirectedKeys):
        damping: Scalar = key("N s/m.", "N s/m", REQUIRED)

    tool = Tool(
        "Damper",
        Form.LINK,
        "Drag from a body to another, or to a fixed point.",
        lambda drawn: {"between": drawn.ends, "damping": handy(drawn.mass)},
    )

    def read(self) -> None:
        super().read()
        self.damping = self.number("damping", often_zero=True)
        self.tension = self.damping * self.rate

    def laws(self) -> Iterator[Law]:
        yield Acts(self.rate, -self.tension, Account.LOST)

    @property
    def is_in_pymunk(self) -> bool:
        return not self.is_directed

    def add_to_pymunk(self, rig: Any) -> None:
        rig.link("DampedSpring", self.first.points, self.second.points, 0.0, 0.0, self.values(self.damping))
