"""Charges: Coulomb's law between them, and the Lorentz force of the scene's own fields."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.formula.graph import ZERO, Node, total
from sandbox.formula.laws import Account, Acts, Law, Pairs, Stores, Term
from sandbox.formula.leaves import Body, parameter, reads
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.scene.block import Block
from sandbox.world.element import Element
from sandbox.world.fields import distance
from sandbox.world.store import ComponentStore

COULOMB = 8.9875517862e9  # N m²/C², from CODATA 2022


class Electromagnetism(Element):
    """Of the table [world]. Its two entities are the sources `electric` and `magnetic`."""

    is_active = np.ones(2, dtype=bool)

    def read(self) -> None:
        spec, dimensions = self.spec, self.dimensions
        for key, entries in (("electric", dimensions), ("magnetic", 1 if dimensions == 2 else 3)):
            wanted = (
                tr("is one number in a 2D world")
                if entries == 1
                else tr("must be a vector of {entries} entries", entries=entries)
            )
            self.block.require(key, getattr(spec, key) is None or len(getattr(spec, key)) == entries, wanted)

    def laws(self) -> Iterator[Term | Pairs]:
        bodies, (electric, magnetic) = self.world.bodies, self.entities
        charged = np.flatnonzero(bodies.charge)
        if len(charged) > 1:
            first, second = self.body(charged[:1]), self.body(charged[:1])
            energy = parameter(COULOMB) * first.attribute("charge") * second.attribute("charge")
            yield Pairs(electric, [charged], first, second, energy / distance(first, second))
        body = self.body(charged[~bodies.fixed[charged]])
        for entity, key, laws in ((electric, "electric", self._electric), (magnetic, "magnetic", self._magnetic)):
            if self.block.given(key) is not None and len(body.rows):
                copies = np.zeros(len(body.rows), int)
                parts = [self.typed(key, entry, copies, {"self": body}) for entry in self.block.given(key)]
                parts = [body.attribute("charge") * part for part in parts]
                yield Term(copies + entity, laws(body, parts), key=key if any(map(reads, parts)) else "")

    @staticmethod
    def _electric(body: Body, force: list[Node]) -> list[Law]:
        """A uniform, steady field has a potential, which is 0 at the origin. The work of any other is input."""
        if not any(map(reads, force)):
            return [Stores(-total(part * place for part, place in zip(force, body.position, strict=False)))]
        return [Acts(speed, part, Account.INPUT) for speed, part in zip(body.velocity, force, strict=False)]

    @staticmethod
    def _magnetic(body: Body, field: list[Node]) -> list[Law]:
        force = body.velocity.cross(Vector(ZERO, ZERO, *field) if len(field) == 1 else Vector(*field))
        return [Acts(body.velocity[axis], force[axis], Account.STORED) for axis in range(body.dimensions)]


def electromagnetism(world: ComponentStore) -> list[Element]:
    spec = world.file.document.world
    if not world.bodies.charge.any() and spec.electric is None and spec.magnetic is None:
        return []
    block: Block[Any] = Block(world.file, ("world",), spec, world.parameters)
    return [Electromagnetism(block, world, world.add_entities(["electric", "magnetic"], block, np.zeros(2, int)))]
