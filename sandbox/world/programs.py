"""Compiles quantities into Programs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.formula.graph import Node, leaves
from sandbox.formula.leaves import Stored, Sum, chosen
from sandbox.physics.bundle import Ints
from sandbox.physics.model import HAND_FORCE, Program
from sandbox.physics.state import ANGLE, TIME, offsets
from sandbox.physics.touches import ContactPart
from sandbox.world.lowering import TURNING, Batch, Layout, assembled
from sandbox.world.quantities import MEASURED
from sandbox.world.recipes import result_batches, sum_batches
from sandbox.world.tracing import CONTACT, reads_reactions

Block = tuple[int, Sequence[Node]]  # so many copies of some formulas, whose results are laid out copy by copy
Regions = dict[Hashable, Callable[[Ints], Ints]]  # each turns an index within it into an address


class Linker:
    """Gives the sums and the contact forces that formulas read their places among the derived values."""

    def __init__(self, layout: Layout, regions: Regions, first_free: int) -> None:
        self.layout, self._regions, self._size = replace(layout, address=self._address), regions, first_free
        self._places: dict[Hashable, int] = {}
        self._sums: list[list[Batch]] = []
        self._contacts: list[tuple[int, ...]] = []
        self._reads_energy = self._derives = False
        self._starts = offsets(layout.bodies)

    def link(self, formulas: Iterable[Node]) -> None:
        for leaf in leaves(formulas):
            owner = leaf.owner
            if isinstance(owner, Sum) and owner not in self._places:
                self.link(node for _, node in owner.parts)  # inner sums come first
                place = self._claim(owner)
                found = (batch for count, node in owner.parts for batch in sum_batches(self.layout, node, count))
                self._sums.append([replace(batch, target=place) for batch in found])
            elif isinstance(owner, Stored) and owner.region == MEASURED:
                self._derives, self._reads_energy = True, self._reads_energy or bool(owner.index[0] < HAND_FORCE)
            elif isinstance(owner, Stored) and owner.region == CONTACT and int(owner.index[0]) not in self._places:
                pair, part = divmod(int(owner.index[0]), len(ContactPart))
                self._contacts.append((*divmod(pair, len(self.layout.bodies)), part, self._claim(int(owner.index[0]))))

    def _claim(self, name: Hashable) -> int:
        self._places[name], self._size, self._derives = self._size, self._size + 1, True
        return self._places[name]

    def _address(self, owner: Any, copies: Ints) -> Ints:
        if isinstance(owner, Sum) or owner.region == CONTACT:
            return np.array([self._places[owner if isinstance(owner, Sum) else int(owner.index[0])]])
        return self._regions[owner.region](chosen(owner.index, copies))

    def program(self, blocks: Iterable[Block], always: bool = True) -> Program:
        """Unless `always`, one that has nothing to work out has a `derived_size` of 0."""
        copied, results, width, computed = [], list[Batch](), 0, list[Node]()
        for count, formulas in blocks:
            if count == len(formulas) == 1 and (source := self._in_state(formulas[0])) is not None:
                copied.append((source, width))
            else:
                computed += formulas
                for batch in result_batches(self.layout, list(formulas), count):
                    batch.columns["result"] = width + len(formulas) * batch.copies
                    results.append(batch)
            width += count * len(formulas)
        self.link(computed)
        return Program(
            sums=assembled(self.layout, self._sums)[0],
            results=assembled(self.layout, [results])[0],
            copied=np.array(copied, int).reshape(-1, 2),
            contacts=np.array(self._contacts, int).reshape(-1, 4),
            width=width,
            derived_size=self._size if always or self._derives else 0,
            reads_energy=self._reads_energy,
            reads_reactions=reads_reactions(computed),
        )

    def _in_state(self, node: Node) -> int | None:
        """Where a plain reading lies, which then needs no code."""
        starts, bodies = self._starts, self.layout.bodies
        if node.operation == "time":
            return TIME
        if node.operation not in ("position", "velocity", "spin", "angle") or node.owner.is_controller:
            return None
        row = int(node.owner.rows[0])
        if node.operation in ("position", "velocity"):
            return (starts.position if node.operation == "position" else starts.motion) + 3 * row + node.part
        if self.layout.freedom[row] != TURNING:
            return None
        rotor = int(bodies.rotor[row])
        return (
            starts.orientation + 5 * rotor + ANGLE
            if node.part is None
            else starts.motion + 3 * (len(bodies) + rotor) + node.part
        )
