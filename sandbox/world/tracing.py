"""Turns users' expressions into the graph that the elements' own formulas are traced to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from sandbox.errors import SceneError
from sandbox.formula.graph import OPERATIONS, ZERO, Node, apply, leaves, number
from sandbox.formula.laws import Reacts
from sandbox.formula.leaves import Body, Stored, Sum, Written, chosen, parameter
from sandbox.language import tr
from sandbox.physics.bundle import Ints
from sandbox.scene.block import Block
from sandbox.scene.expression import Call, Expression, Name, Number, evaluate, is_arithmetic, size_of
from sandbox.scene.parameters import Parameters

TERM_COST = 30  # so that a key may have a million terms over all its copies
TYPED = "typed"  # marks a jump that the solver should locate
JUMPS = ("<", "<=", "sign", "floor", "%", "if")
CONTACT = "contact"  # the region of derived values that holds contact forces


def reads_reactions(nodes: list[Node]) -> bool:
    """Whether they need the forces to be solved for first."""
    for leaf in leaves(nodes):
        owner = leaf.owner
        if "acceleration" in leaf.operation or (
            isinstance(owner, Sum) and reads_reactions([n for _, n in owner.parts])
        ):
            return True
        if isinstance(owner, Stored) and (isinstance(owner.region, Reacts) or owner.region == CONTACT):
            return True
    return False


class Names(Protocol):
    """What each name in an expression means: see `quantities.py`."""

    parameters: Parameters

    def meaning(self, name: str, bound: Mapping[str, Node | Body]) -> Node: ...

    def meanings(self, names: list[str]) -> Node: ...


@dataclass
class Tracer:
    vocabulary: Names
    block: Block[Any] | None = None
    key: str = ""
    copies: Ints | None = None
    bound: Mapping[str, Node | Body] | None = None  # names such as `self` and `stretch`
    feedback: bool = False  # whether it goes into a force

    def trace(self, tree: Expression) -> Node:
        if self.block is None:
            return self._node(tree)
        self.block.afford(self.key, TERM_COST * size_of(tree))
        with self.block.blame(self.key):
            return self._node(tree)

    def _node(self, tree: Expression) -> Node:
        return self._live(tree) or self._constant(tree)

    def _scope(self, tree: Expression) -> Mapping[str, Any]:
        return self.block.scope(tree) if self.block else self.vocabulary.parameters

    def _constant(self, tree: Expression) -> Node:
        if tree == Number(0.0):
            return ZERO
        values = np.atleast_1d(evaluate(tree, self._scope(tree), self._random))
        return parameter(self._own(values), Written(self.block, tree, self.copies))

    def _random(self) -> Any:
        if self.block is None:
            raise SceneError(tr("random() can be used only in a scene file"))
        return self.block.random(self.key)()

    def _own(self, column: Any) -> Any:
        return column if self.copies is None else chosen(column, self.copies)

    def _live(self, tree: Expression) -> Node | None:
        """None for a part that is constant, which is then worked out here and not at every step."""
        if isinstance(tree, Name):
            return None if not tree.holes and tree.text in self._scope(tree) else self._named(tree)
        if not isinstance(tree, Call) or not any(operands := [self._live(each) for each in tree.arguments]):
            return None
        if tree.operation not in OPERATIONS:
            raise SceneError(
                tr(
                    "{operation}() of one argument is a reduction over time, which only a sweep has",
                    operation=tree.operation,
                )
            )
        if tree.operation == "^" and is_arithmetic(tree.arguments[1]):  # so that a square is a product
            operands[1] = number(float(evaluate(tree.arguments[1], {}, self._random)))
        nodes = [
            node
            or (parameter(0.0, Written(None, each)) if each == Number(0.0) and tree.operation in "*/" else None)
            or self._constant(each)
            for node, each in zip(operands, tree.arguments, strict=True)
        ]
        return (
            Node(tree.operation, tuple(nodes), None, TYPED)
            if tree.operation in JUMPS
            else apply(tree.operation, *nodes)
        )

    def _named(self, name: Name) -> Node:
        if name.holes and self.block is None:
            raise SceneError(tr("braces, as in '{text}', can be used only in a scene file", text=name.text))
        block = self.block
        names = block.names(self.key, name) if block and (name.holes or block.has_own_names) else [name.text]
        if len(set(names)) == 1:
            node = self.vocabulary.meaning(names[0], self.bound or {})
        else:
            node = self.vocabulary.meanings(self._own(np.array(names)).tolist())
        if self.feedback and reads_reactions([node]):
            raise SceneError(tr("a drive cannot use '{names}', which itself depends on the drives", names=names[0]))
        return node
