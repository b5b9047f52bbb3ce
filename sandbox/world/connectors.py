"""What links share, and what joints do."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any, ClassVar

import numpy as np

from sandbox.formula.derivatives import Load, rate
from sandbox.formula.graph import Node, apply
from sandbox.formula.laws import Holds, Term
from sandbox.formula.vector import Vector
from sandbox.language import phrase, tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import GROUND
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.scene import fields
from sandbox.scene.keys import REQUIRED, Entity, key
from sandbox.world.components import JointTable, LinkFigure, LinkTable, Pairing, Points
from sandbox.world.element import Element
from sandbox.world.timed import uses_time

ENDS = phrase("Its ends: a body's name, a fixed point [x, y], or {body = name, at = [x, y]}.")


class BreakableKeys(Entity):
    breaks_at: fields.Scalar | None = key("The force in newtons at which it breaks.", "N")


class LinkKeys(BreakableKeys):
    between: list[fields.End] = key(ENDS, "m", REQUIRED, min_length=2, max_length=2)


class DirectedKeys(LinkKeys):
    direction: fields.Vector | None = key("Its length is then the signed distance along this, so its ends may pass.")


class Link(Element):
    """From one end to another."""

    figure: ClassVar[LinkFigure]
    quantities = {"length": "m", "stretch": "m", "tension": "N"}

    def read(self) -> None:
        self.first, self.second = (self.end("between", end) for end in self.spec.between)
        self.block.require(
            "between", self.first.points.body != self.second.points.body, tr("both ends are on the same body")
        )
        span, self.is_directed = (
            self.second.position - self.first.position,
            getattr(self.spec, "direction", None) is not None,
        )
        self.length = span.dot(self.vector(self.block.direction("direction"))) if self.is_directed else span.length
        self.natural_length = self.read_length() if getattr(self.spec, "length", None) else self.initial(self.length)
        self.stretch = self.length - self.natural_length
        figures = np.full(self.block.count, self.figure)
        self.links = LinkTable(
            self.entities, figures, self.first.points, self.second.points, self.values(self.natural_length)
        )

    @cached_property
    def tension(self) -> Node:
        """All that it pulls its first end with."""
        raise NotImplementedError

    @property
    def strain(self) -> Node:
        return apply("abs", self.tension)

    def read_length(self) -> Node:
        return self.number("length", self.block.number if self.is_directed else None)

    @cached_property
    def rate(self) -> Node:
        return rate(self.length)


class JointKeys(BreakableKeys):
    joins: Annotated[list[fields.Identifier], fields.OneOrMore] = key(
        "Two bodies, or one and the ground.", None, REQUIRED, min_length=1, max_length=2
    )


class Joint(Element):
    """Of two bodies at a common point."""

    def join(self, pairing: Pairing, direction: Floats | None = None, at: Any = None) -> None:
        """With no point `at`, it is the second body's centre, and a fixed body comes first."""
        block, bodies = self.block, self.world.bodies
        named = [self.rows("joins", name) for name in self.spec.joins]
        rows = np.column_stack([np.full(block.count, GROUND), *named][-2:])
        block.require("joins", rows[:, 0] != rows[:, 1], tr("a body cannot be joined to itself"))
        if at is None:
            rows = np.where(bodies.fixed[rows[:, 1:]], rows[:, ::-1], rows)
        if uses_time(at):
            block.require("at", len(named) == 1, tr("can use t only where one body is joined to the ground"))
            anchor = self.anchor("at", at)
            rows[:, 0], place, at = anchor.body, anchor.at, None
        else:
            place = bodies.position[rows[:, 1]] if at is None else block.vector("at")
        places = self._places_when_formed(rows, place) if self.is_late else [place, place]
        self.first, self.second = (self.end_at(Points(rows[:, side], places[side]), at) for side in (0, 1))
        self.offset = self.second.position - self.first.position
        self.direction = np.zeros((block.count, 3)) if direction is None else direction
        self.joints = JointTable(self.entities, np.full(block.count, pairing), np.full(block.count, 2), self.direction)
        self.joint_points = Points(rows, np.stack(places, axis=1))

    def _places_when_formed(self, rows: Ints, place: Floats) -> list[Floats]:
        """The points of the two bodies, as they lay at the start, that met when an event added the joint.

        Each body has carried `place` along with it, and the one that is then nearer the second's centre is taken.
        """
        sides = [(self.world.bodies.position[each], self.formed(each)[:, :3], self.turned(each)) for each in rows.T]
        first, second = (centre + rotated(orientation, place - start) for start, centre, orientation in sides)
        far = [np.linalg.norm(point - sides[1][1], axis=1, keepdims=True) for point in (first, second)]
        meeting = np.where(far[0] < far[1], first, second)
        return [start + rotated(inverted(orientation), meeting - centre) for start, centre, orientation in sides]

    @property
    def misfit(self) -> Floats:
        """The turn that undoes the second body's against the first, from the start until the joint formed."""
        first, second = (self.turned(end.points.body) for end in (self.first, self.second))
        return composed(inverted(second), first)

    def pinned(self) -> Iterator[Holds]:
        return (Holds(self.offset[axis]) for axis in range(self.dimensions))

    def perpendicular(self, on_first: Floats, on_second: Floats) -> Holds:
        """Scaled by the scene's size, so that one tolerance in metres serves every row."""
        first, second = (np.atleast_2d(vector) for vector in (on_first, on_second * self.world.size))
        second = rotated(self.misfit, second) if self.is_late else second
        return Holds(self.first.body.carries(first).dot(self.second.body.carries(second)))

    def aligned(self) -> Iterator[Holds]:
        """Neither turns against the other."""
        x, y, z = np.eye(3)
        return (self.perpendicular(a, b) for a, b in ((x, y), (y, z), (z, x))[: 1 if self.dimensions == 2 else 3])

    @property
    def relative_spin(self) -> Vector:
        return self.second.body.spin - self.first.body.spin

    @cached_property
    def load(self) -> Load:
        """All that it does to the second body."""
        term = self.located_terms[0]
        assert isinstance(term, Term)
        return term.loads[self.second.body]

    @property
    def strain(self) -> Node:
        return self.load.force.length

    @property
    def moment(self) -> Vector:
        """On the second body, about the joint's point."""
        return self.load.torque - self.second.arm.cross(self.load.force)
