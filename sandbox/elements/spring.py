"""[[spring]]: a distance that stores ½·k·stretch², or pulls by the user's own law; with a damper beside it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import ZERO, Node, leaves, rewritten
from sandbox.formula.laws import VARIABLE, Account, Acts, Law, Restores, Stores
from sandbox.formula.leaves import parameter
from sandbox.language import tr
from sandbox.scene.expression import names_in
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import key
from sandbox.world.components import LinkFigure
from sandbox.world.connectors import DirectedKeys, Link
from sandbox.world.drawing import Form, Tool, handy


class Spring(Link):
    material, figure = "yellow-rubber", LinkFigure.COIL

    class Keys(DirectedKeys):
        stiffness: Scalar | None = key("N/m.", "N/m")
        length: Scalar | None = key("Its natural length in metres; by default, as it starts.", "m")
        damping: Scalar = key("N s/m.", "N s/m", 0)
        tension: Scalar | None = key("An expression of stretch and rate, in place of stiffness.", "N")

    tool = Tool(
        "Spring",
        Form.LINK,
        "Drag from a body to another, or to a fixed point.",
        lambda drawn: {"between": drawn.ends, "stiffness": handy(40 * drawn.mass), "length": drawn.reach},
    )

    def read(self) -> None:
        super().read()
        self.stiffness, self.damping = self.number("stiffness"), self.number("damping", often_zero=True)
        if self.spec.tension is None:
            self.block.require(
                "stiffness", self.spec.stiffness is not None, tr("this key is required (or give 'tension')")
            )
            return
        self.block.require("tension", self.spec.stiffness is None, tr("give either 'stiffness' or 'tension', not both"))
        self.typed_key, scope = "tension", self.block.scope(self.spec.tension)
        for name in names_in(self.spec.tension):
            problem = tr(
                "a tension depends on 'stretch', 'rate' and parameters, not on '{name}'; use a [[force]]", name=name
            )
            self.block.require("tension", name in scope or name.lower() in ("stretch", "rate"), problem)

    def laws(self) -> Iterator[Law]:
        yield Acts(self.rate, -self.damping * self.rate, Account.LOST)
        if self.spec.tension is None:
            yield Stores(self.stiffness * self.stretch * self.stretch / 2)
            return
        # The part at zero rate is stored, and what the rate adds is lost.
        elastic = self._law(self.stretch, ZERO)
        regular = np.isfinite(self.values(self._law(parameter(0.0), ZERO)))
        datum = parameter(np.where(regular, 0.0, self.values(self.stretch)))
        yield Restores(self.stretch, elastic, self._law(VARIABLE, ZERO), datum)
        if self._typed[2] in leaves([self._typed[0]]):
            yield Acts(self.rate, elastic - self._law(self.stretch, self.rate), Account.LOST)

    @cached_property
    def _typed(self) -> tuple[Node, Node, Node]:
        """The user's law, and its stand-ins for the stretch and the rate."""
        stretch, rate = parameter(0.0), parameter(0.0)
        return self.typed("tension", bound={"stretch": stretch, "rate": rate}), stretch, rate

    def _law(self, stretch: Node, rate: Node) -> Node:
        law, *stand_ins = self._typed
        return rewritten([law], dict(zip(stand_ins, (stretch, rate), strict=True)).get)[0]

    @cached_property
    def tension(self) -> Node:
        own = self.stiffness * self.stretch if self.spec.tension is None else self._law(self.stretch, self.rate)
        return own + self.damping * self.rate

    @property
    def is_in_pymunk(self) -> bool:
        return self.spec.tension is None and not self.is_directed

    def add_to_pymunk(self, rig: Any) -> None:
        law = map(self.values, (self.natural_length, self.stiffness, self.damping))
        rig.link("DampedSpring", self.first.points, self.second.points, *law)
