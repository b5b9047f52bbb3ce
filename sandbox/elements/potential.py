"""[[potential]]: an energy of positions and angles, whose forces are derived."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from sandbox.formula.graph import Node, leaves, rewritten, where
from sandbox.formula.laws import Law, Pairs, Stores, Term
from sandbox.formula.leaves import POSE, Body, parameter
from sandbox.language import tr
from sandbox.scene.fields import OneOrMore, Scalar
from sandbox.scene.keys import REQUIRED, Entity, Members, key
from sandbox.world.drawing import Drawing, Drawn, Form, Tool, handy, offset_from
from sandbox.world.element import Element
from sandbox.world.fields import distance


def _drawn(drawn: Drawing) -> Drawn:
    if len(drawn.joins) == 2:
        return {"between": drawn.joins, "value": f"-{handy(10 * drawn.mass * drawn.reach**2):g}/distance"}
    bottom = (drawn.end if drawn.row(drawn.start) else drawn.start).point[: drawn.world.settings.dimensions]
    squares = " + ".join(f"{offset_from(f'self.{axis}', part)}^2" for axis, part in zip("xyz", bottom, strict=False))
    return {"on": drawn.subject.body, "value": f"{handy(20 * drawn.mass):g}*({squares})"}


class Potential(Element):
    typed_key = "value"

    class Keys(Entity):
        value: Scalar = key("In joules: an expression of positions and angles.", "J", REQUIRED)
        on: Members | None = key("A set. There is a term for each body, which is `self`.")
        between: Annotated[list[Members], OneOrMore] | None = key(
            "One set or two. There is a term for each pair: `first`, `second` and their `distance`.",
            max_length=2,
            min_length=1,
        )
        cutoff: Scalar | None = key("The distance past which a pair's energy is 0. It is shifted to meet that.", "m")

    tool = Tool(
        "Potential", Form.LINK, "Drag from a body to the bottom of a well, or to another body that attracts it.", _drawn
    )

    def read(self) -> None:
        spec = self.spec
        self.block.require(
            "between", spec.on is None or spec.between is None, tr("give either 'on' or 'between', not both")
        )
        self.block.require(
            "cutoff", spec.cutoff is None or spec.between is not None, tr("is a distance, and needs 'between'")
        )

    def laws(self) -> Iterator[Law | Term | Pairs]:
        if self.spec.between is not None:
            sets = zip(*(self.members("between", names) for names in self.spec.between), strict=True)
            yield from (self._pairs(copy, list(members)) for copy, members in enumerate(sets))
        elif self.spec.on is not None:
            copies, rows = self.each_member("on", self.spec.on)
            yield Term(self.entities[copies], [Stores(self._energy(copies, {"self": self.body(rows)}))], key="value")
        else:
            yield Stores(self._energy(None, {}))

    def _energy(self, copies: np.ndarray | None, bound: dict[str, Node | Body]) -> Node:
        energy = self.typed("value", None, copies, bound)
        problem = tr("a potential depends on positions and angles alone; for time or velocities, use a [[force]]")
        self.require_only("value", energy, POSE, problem)
        return energy

    def _pairs(self, copy: int, sets: list[np.ndarray]) -> Pairs:
        first, second, stand_in = self.body(sets[0][:1]), self.body(sets[-1][:1]), parameter(0.0)
        law = self._energy(np.array([copy]), {"first": first, "second": second, "distance": stand_in})
        others = {
            getattr(leaf.owner, "body", leaf.owner) for leaf in leaves([law]) if leaf.operation in (*POSE, "attribute")
        }
        self.block.require("value", others <= {first, second}, tr("a pair's energy can read only `first` and `second`"))

        def at(length: Node) -> Node:
            return rewritten([law], {stand_in: length}.get)[0]

        apart = distance(first, second)
        if self.spec.cutoff is None:
            return Pairs(self.entities[copy], sets, first, second, at(apart), key="value")
        cutoff = parameter(reach := self.block.positive("cutoff")[copy])
        energy = where(apart < cutoff, at(apart) - at(cutoff), 0)
        edge_force = abs(self.values(at(cutoff * (1 - 1e-6)) - at(cutoff))[0]) / (1e-6 * reach)
        return Pairs(self.entities[copy], sets, first, second, energy, reach, "value", edge_force)
