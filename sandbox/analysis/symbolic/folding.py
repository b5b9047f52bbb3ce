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
        self.cases: set[str] = set()  # the operations that were decided by the start

    def _values(self, samples: list[dict[Expr, Expr]]) -> dict[Node, Any]:
        reader = self._kinematics.reader
        found = {leaf: np.array([reader.value(own, each) for each in samples]) for leaf, own in self._leaves.items()}
        with np.errstate(all="ignore"):
            for node in (node for node in self._steps if node.operands):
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
        steps, known, chosen = self._steps, dict(self._leaves), dict[Node, Node]()
        needed = set(self._results)
        if is_built_in and (len(steps) > LONG or any(node.operation in _CASES for node in steps)):
            self._fold(known, chosen, needed)
        else:
            needed = set(steps)
        for node in (node for node in steps if node in needed and node not in known):
            operands = [] if node in chosen else [known[each] for each in node.operands]
            known[node] = known[chosen[node]] if node in chosen else operate(node.operation, operands)
        return [known[node] for node in self._results]

    def _fold(self, known: dict[Node, Expr], chosen: dict[Node, Node], needed: set[Node]) -> None:
        kinematics = self._kinematics
        values = self._values([kinematics.reader.values, *map(kinematics.nearby, range(3))])
        moving = {leaf for leaf, own in self._leaves.items() if own.has(sympy.Dummy)}
        timed = {leaf for leaf, own in self._leaves.items() if own.has(TIME)}
        scheduled = set[Node]()  # they have cases that the clock decides, which all stay
        for node in self._steps:
            for marked in (moving, timed, scheduled):
                marked |= {node} if marked.intersection(node.operands) else set()
            tested = node.operands[:1] if node.operation == "if" else node.operands
            if node.operation in _CASES and timed.intersection(tested) and not moving.intersection(tested):
                scheduled.add(node)
        for node in (node for node in reversed(self._steps) if node in needed and node.operands):
            start, *near = values[node]
            if node.operation in ("if", "min", "max") and node not in scheduled:
                first, second, *_ = (values[each][0] for each in node.operands)
                if np.isfinite(first if node.operation == "if" else first + second):
                    picks = 1 + (not first) if node.operation == "if" else int(start != first)
                    chosen[node] = node.operands[picks]
                    needed.add(chosen[node])
                    self.cases |= (
                        {node.operation}
                        if moving.intersection(node.operands[: 1 + (node.operation != "if")])
                        else set()
                    )
                    continue
            is_steady = node in moving and node not in scheduled and np.ptp(near) <= STEADY * np.abs(near).max()
            if is_steady and (constant := self._constant(node, near[0])) is not None:
                known[node] = constant
            else:
                needed.update(node.operands)
