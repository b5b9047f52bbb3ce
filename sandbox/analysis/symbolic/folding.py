"""Shortens a formula by its values near the start, before SymPy sees it.

A built-in law may have cases, as a rope that can lift off a pulley has: the one that it starts in is taken. And a part
that comes out the same wherever the coordinates are, as the heading of a rope that hangs straight, is a constant.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.symbolic.algebra import Expr, exact, monomial
from sandbox.analysis.symbolic.kinematics import TIME, Kinematics
from sandbox.formula.graph import OPERATIONS, Node, ordered

LONG = 60  # nodes: SymPy does well enough with fewer
STEADY = 1e-12  # relative
NUDGE = 1e-7
_CASES = ("if", "min", "max", "floor", "sign", "abs", "<", "<=", "%")


class Folding:
    def __init__(self, kinematics: Kinematics, results: list[Node], leaves: dict[Node, Expr]) -> None:
        self._kinematics, self._results, self._leaves, self._steps = kinematics, results, leaves, ordered(results)
        self._chosen: dict[Node, Node] = {}  # the branch that each choice takes
        self.cases: set[str] = set()  # the operations that were decided by the start

    def _values(self, samples: list[dict[Expr, Expr]]) -> dict[Node, Any]:
        reader = self._kinematics.reader
        found = {leaf: np.array([reader.value(own, each) for each in samples]) for leaf, own in self._leaves.items()}
        with np.errstate(all="ignore"):
            for node in (node for node in self._steps if node.operands):
                if node in self._chosen:
                    found[node] = found[self._chosen[node]]
                    continue
                operands = [found[each] for each in node.operands]
                value = OPERATIONS[node.operation](*operands) * 1.0
                is_sum = node.operation in "+-"
                found[node] = value * ~(is_sum & (np.abs(value) <= STEADY * np.abs(operands[0])))
        return found

    @cached_property
    def _nudged(self) -> tuple[list[Expr], dict[Node, Any]]:
        """The values with each parameter in turn a little greater."""
        near, used = self._kinematics.nearby(0), sympy.Tuple(*self._leaves.values()).free_symbols
        own = [each for each in self._kinematics.reader.parameters.values() if each in used]
        return own, self._values([near | {each: near[each] * (1 + NUDGE)} for each in own])

    def _constant(self, node: Node, value: float) -> Expr | None:
        """None where SymPy had better find it, which it cannot do with the angle between two tangents."""
        if not value:
            return sympy.S.Zero
        symbols, values = self._nudged
        powers = dict(zip(symbols, (values[node] / value - 1) / NUDGE, strict=True))
        found = monomial(value, powers, self._kinematics.reader.value)
        return exact(value) if found is None and any(each.operation == "atan2" for each in ordered([node])) else found

    def translated(self, operate: Callable[[str, list[Expr]], Expr], is_built_in: bool) -> list[Expr]:
        steps, known, chosen = self._steps, dict(self._leaves), self._chosen
        needed = set(self._results)
        if is_built_in and (len(steps) > LONG or any(node.operation in _CASES for node in steps)):
            self._fold(known, needed)
        else:
            needed = set(steps)
        for node in (node for node in steps if node in needed and node not in known):
            operands = [] if node in chosen else [known[each] for each in node.operands]
            known[node] = known[chosen[node]] if node in chosen else operate(node.operation, operands)
        return [known[node] for node in self._results]

    def _fold(self, known: dict[Node, Expr], needed: set[Node]) -> None:
        foldable = self._decide()
        values = self._values(list(map(self._kinematics.nearby, range(3))))
        for node in (node for node in reversed(self._steps) if node in needed and node.operands):
            near = values[node]
            is_steady = node in foldable and np.ptp(near) <= STEADY * np.abs(near).max()
            if is_steady and (constant := self._constant(node, near[0])) is not None:
                known[node] = constant
            else:
                needed.update([self._chosen[node]] if node in self._chosen else node.operands)

    def _decide(self) -> set[Node]:
        """Chooses each branch, unless the clock does. Returns the nodes that move, and have no cases left."""
        start = {node: each[0] for node, each in self._values([self._kinematics.reader.values]).items()}
        moving = {leaf for leaf, own in self._leaves.items() if own.has(sympy.Dummy)}
        timed, undecided = {leaf for leaf, own in self._leaves.items() if own.has(TIME)}, set[Node]()
        for node in (node for node in self._steps if node.operands):
            tested = node.operands[:1] if node.operation == "if" else node.operands
            is_known = np.isfinite([start[each] for each in tested]).all()
            if node.operation in _CASES and (
                not is_known or (timed.intersection(tested) and moving.isdisjoint(tested))
            ):
                undecided.add(node)
            elif node.operation in ("if", "min", "max"):
                first = start[node.operands[0]]
                picks = 1 + (not first) if node.operation == "if" else int(start[node] != first)
                self._chosen[node] = node.operands[picks]
                self.cases |= set() if moving.isdisjoint(tested) else {node.operation}
            for marked in (moving, timed, undecided):
                if marked.intersection([self._chosen[node]] if node in self._chosen else node.operands):
                    marked.add(node)
        return moving - undecided
