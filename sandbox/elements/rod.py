"""[[rod]]: massless and rigid. Its outermost ends keep their distance, and each other its share of the way."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.laws import Holds, Law
from sandbox.language import tr
from sandbox.scene import fields
from sandbox.scene.keys import MOST_POINTS, REQUIRED, key
from sandbox.world.components import BALL, JointTable, Pairing, Points
from sandbox.world.connectors import ENDS, BreakableKeys, Link
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.element import Element

OUT_OF_LINE = 1e-6  # of a rod's length: as much as six typed digits leave


def _drawn(drawn: Drawing) -> Drawn:
    bodies, first, last = drawn.world.bodies, drawn.at_start(drawn.start), drawn.at_start(drawn.end)
    offsets, span = bodies.position - first, last - first
    share = offsets @ span / (span @ span or 1)
    aside = np.linalg.norm(offsets - np.outer(share, span), axis=1)
    on_it = (bodies.shape == BALL) & (abs(share - 0.5) < 0.499) & (aside < OUT_OF_LINE * np.linalg.norm(span) / 2)
    threaded = drawn.world.names_in(bodies[np.flatnonzero(on_it)[np.argsort(share[on_it])]])
    return {"between": [drawn.ends[0], *threaded, drawn.ends[1]]}


class Rod(Element):
    quantities, strain = Link.quantities, Link.strain

    class Keys(BreakableKeys):
        between: list[fields.End] = key(
            f"{ENDS} Two or more, in a line.", "m", REQUIRED, min_length=2, max_length=MOST_POINTS
        )

    tool = Tool(
        "Rod", Form.LINK, "Drag from a body to another, or to a fixed point. Balls on the way are threaded on.", _drawn
    )

    def read(self) -> None:
        block, given = self.block, self.spec.between
        block.afford("between", len(given) ** 2)
        ends = [self.end("between", end).points for end in given]
        bodies, points = np.column_stack([end.body for end in ends]), np.stack([end.at for end in ends], axis=1)
        block.require("between", (bodies != bodies[:, :1]).any(axis=1), tr("every end is on the same body"))
        order, copies = _outermost_first(points), np.arange(block.count)[:, None]
        bodies, points = bodies[copies, order], points[copies, order]
        span = points[:, 1:2] - points[:, :1]
        squared = (span**2).sum(axis=2)
        block.require("between", squared > 0, tr("its ends are at one point; use a hinge to pin bodies together"))
        aside = np.linalg.norm(np.cross(points - points[:, :1], span), axis=2) / squared
        problem = tr(
            "its ends are not in line (one is off by {aside:.2g} of its length); a rod is straight", aside=aside.max()
        )
        block.require("between", aside <= OUT_OF_LINE, problem)
        alike = (order == order[0]).all()
        self.ends = [
            self.end_at(Points(bodies[:, at], points[:, at]), given[index].at if alike else None)
            for at, index in enumerate(order[0])
        ]
        self.span = self.ends[1].position - self.ends[0].position
        self.length = self.span.length
        self.stretch = self.length - self.initial(self.length)
        kinds, counts = np.full(block.count, Pairing.STRUT), np.full(block.count, len(given))
        self.joints, self.joint_points = (
            JointTable(self.entities, kinds, counts, np.zeros((block.count, 3))),
            Points(bodies, points),
        )

    def laws(self) -> Iterator[Law]:
        yield Holds(self.stretch)
        for end in self.ends[2:]:
            along = end.position - self.ends[0].position
            miss = along - self.span * self.initial(along.dot(self.span) / self.span.dot(self.span))
            yield from (Holds(miss[axis]) for axis in range(self.dimensions))

    @cached_property
    def tension(self) -> Node:
        """At its first outer end."""
        return self.terms[0].loads[self.ends[0].body].force.dot(self.span.unit)  # type: ignore[union-attr]

    def add_to_pymunk(self, rig: Any) -> None:
        if len(self.ends) == 2:
            rig.joint("PinJoint", self.ends[0].points, self.ends[1].points)
        else:  # pin joints between its bobs would bend
            rig.thread(self.entities)


def _outermost_first(points: Any) -> Any:
    """The order of each copy's ends."""
    copies = np.arange(len(points))
    outer = np.linalg.norm(points - points[:, :1], axis=2).argmax(axis=1)
    other = np.linalg.norm(points - points[copies, outer, None], axis=2).argmax(axis=1)
    inner = np.ones(points.shape[:2], dtype=bool)
    inner[copies, outer] = inner[copies, other] = False
    return np.argsort(inner, axis=1, kind="stable")
