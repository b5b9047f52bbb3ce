"""What forces and torques share: a typed value, on one body or a set, which a controller may take over."""

from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

import numpy as np

from sandbox.formula.graph import ZERO, Node, where
from sandbox.formula.laws import Account, Acts, Term
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.scene.expression import Number
from sandbox.scene.fields import Attachment, Flag
from sandbox.scene.keys import Entity, key
from sandbox.world.components import ANCHOR, DriveTable, Points
from sandbox.world.element import Element


class DriveKeys(Entity):
    resists: Flag = key("Whether its work counts as lost, as that of friction does, and not as input.", "", False)


class Drive(Element):
    is_torque: ClassVar[bool]
    typed_key = "value"

    def read(self) -> None:
        block, given = self.block, self.spec.on
        if isinstance(given, Attachment):
            self.copies, self.on = np.arange(block.count), self.end("on", given)
        else:
            self.copies, rows = self.each_member("on", given)
            self.on = self.end_at(Points(rows, self.world.bodies.position[rows]))
        block.require(
            "on",
            (self.on.points.body != GROUND) & (self.world.bodies.shape[self.on.points.body] != ANCHOR),
            tr("must be a body, a point of one, or a set"),
        )
        self.resists = self.shared_flag("resists")
        first = np.searchsorted(self.copies, np.arange(block.count))
        self.drives = DriveTable(
            self.entities, self.on.points[first], np.full(block.count, self.is_torque), self.read_direction()
        )

    def read_direction(self) -> Floats:
        """Along which one number acts; zero where the value has several components."""
        value = self.spec.value
        entries = 1 if self.is_torque and self.dimensions == 2 else self.dimensions
        wanted = (
            tr("one number in a 2D world") if entries == 1 else tr("a vector of {entries} entries", entries=entries)
        )
        self.block.require(
            "value",
            len(value) == entries,
            tr("must be {wanted}", wanted=wanted) + tr(", or a number with 'direction'") * (not self.is_torque),
        )
        used = np.array(
            [False, False, True] if entries == 1 else [*(entry != Number(0.0) for entry in value), False][:3]
        )
        return np.tile(used * (used.sum() == 1), (self.block.count, 1))

    @cached_property
    def value(self) -> Vector:
        """As typed, for each body that it acts on."""
        parts = [self.typed("value", entry, self.copies, {"self": self.on.body}) for entry in self.spec.value]
        return self.as_vector(parts)

    def as_vector(self, parts: list[Node]) -> Vector:
        return Vector(ZERO, ZERO, *parts) if len(parts) == 1 else Vector(*parts)

    def laws(self) -> Iterator[Term]:
        (order, mute), account = self.orders(self.copies), Account.LOST if self.resists else Account.INPUT
        rates = self.on.body.spin if self.is_torque else self.on.velocity
        laws = [
            Acts(rate, where(mute, 0, own) + ordered, account)
            for rate, own, ordered in zip(rates, self.value, order, strict=True)
            if not rate.equals(0)
        ]
        yield Term(self.entities[self.copies], laws, key=self.typed_key)
