"""The constants of formulas, in the scene's own parameters."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy

from sandbox.analysis.mechanism.contacts import Outline
from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, monomial, simplest
from sandbox.analysis.symbolic.folding import NUDGE
from sandbox.analysis.symbolic.kinematics import Kinematics
from sandbox.errors import SceneError
from sandbox.formula.graph import leaves
from sandbox.formula.laws import Pairs
from sandbox.formula.leaves import EACH, Carried, Parameter
from sandbox.scene.block import Block
from sandbox.scene.expression import names_in
from sandbox.scene.parameters import declared
from sandbox.world.world import World

MOST_NUDGED = 24  # parameters, for each of which the scene is read again


def entry(column: Any, copy: int) -> Any:
    return copy if column is EACH else column[copy if len(column) > 1 else 0]


def _copy(written: Any, copy: int) -> int:
    """Of the table in which it is written."""
    if written.copies is not None:
        return int(entry(written.copies, copy))
    return copy if written.block and written.block.count > 1 else 0


class Constants:
    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.reader, self.world = kinematics, kinematics.reader, kinematics.world

    def number(self, owner: Parameter, copy: int) -> Expr:
        reader, written, number = self.reader, owner.written, float(entry(owner.values, copy))
        if written is None:
            return exact(number) if number in (0, 1, -1) else self._by_trial(owner, copy, number)
        if written.block == "gravity":
            return reader.among([reader.gravity[written.expression]], number)
        if isinstance(written.block, Outline):
            return self._of_contact(written, number)
        formula = reader.among([reader.written(written.block, _copy(written, copy), written.expression)], number)
        return reader.stand_in(formula) if formula.is_Number and formula > 0 and _is_strength(written) else formula

    def _of_contact(self, written: Any, number: float) -> Expr:
        world, shapes = self.world, [self.kinematics.shapes[row] for row in written.block.bodies]
        if written.expression == "size":
            return shapes[0].outline_length(number)
        rules = [
            world.ids[name] for block in world.blocks if block.kind == "contact" for name in world.names_from(block)
        ]
        owners = [*rules, *(shape.entity for shape in shapes)]
        found = [each for owner in owners for each in self.reader.keys(owner, written.expression) if each is not None]
        found.sort(key=lambda each: not each.free_symbols)
        return self.reader.among([*found, *(a * b for a in found for b in found)], number)

    def _by_trial(self, owner: Parameter, copy: int, number: float) -> Expr:
        """An element has worked it out. It is found again if it is a product of powers of parameters."""
        twins = ((symbol, pairs[owner]) for symbol, pairs in self._nudged.items() if owner in pairs)
        powers = {symbol: (entry(twin.values, copy) / number - 1) / NUDGE for symbol, twin in twins}
        return monomial(number, powers, self.reader.value) or exact(number)

    @cached_property
    def _nudged(self) -> dict[Expr, dict[Parameter, Parameter]]:
        """For each parameter: what the constants are in a scene in which it is a little greater."""
        world, found, own = self.world, {}, _constants_of(self.world)
        free = [name for name, spec in declared(world.file).items() if not any(names_in(spec.value))]
        for name in free[:MOST_NUDGED]:
            with suppress(SceneError):  # as when it is a count
                nudged = _constants_of(
                    World(world.file, world.overrides | {name: world.parameters.shown(name) * (1 + NUDGE)})
                )
                found[self.reader.parameters[name]] = (
                    dict(zip(own, nudged, strict=True)) if len(own) == len(nudged) else {}
                )
        return found

    def vector(self, owner: Carried, entity: int, copy: int) -> Matrix:
        """As it starts."""
        reader, world, numbers, written = self.reader, self.world, entry(owner.vectors, copy), owner.written
        shape = self.kinematics.shapes[int(entry(owner.body.rows, copy))]
        if written and isinstance(written.block, Outline):
            return (shape.orientation * shape.outline_vector(written.expression, numbers)).applyfunc(simplest)
        if not owner.is_arm:
            return reader.direction(entity, numbers)
        at = shape.numbers.position[0] + numbers
        points = [reader.vector(written.block, _copy(written, copy), written.expression)] if written else []
        there = (abs(world.bodies.position - at).max(axis=1) <= 1e-12 * world.size).nonzero()[0]
        points += [*reader.vectors(entity), *(self.kinematics.shapes[body].centre for body in there[::-1])]
        return sympy.Matrix(reader.vector_among(points, at, world.size) - shape.centre)


def _constants_of(world: World) -> list[Parameter]:
    terms = [term for element in world.elements for term in element.terms]
    laws = [law for term in terms for law in ([term] if isinstance(term, Pairs) else term.laws)]
    roots = (
        getattr(law, name, None) for law in laws for name in ("energy", "measure", "gap", "rate", "force", "bound")
    )
    return list(dict.fromkeys(leaf.owner for leaf in leaves(filter(None, roots)) if leaf.operation == "parameter"))


def _is_strength(written: Any) -> bool:
    """Whether it is the whole of a key such as a stiffness, which multiplies a bracket."""
    block = written.block
    keys = block.spec.attributes() if isinstance(block, Block) else ()
    return any(block.given(key) is written.expression and (block.spec.unit_of(key) or "")[:1] == "N" for key in keys)
