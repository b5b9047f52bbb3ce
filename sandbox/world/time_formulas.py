"""The values of formulas of time alone."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sandbox.formula.graph import Node, interpreted, ordered
from sandbox.formula.leaves import chosen
from sandbox.physics.bundle import Floats, Ints
from sandbox.world.tracing import TYPED

LOOKS, HALVINGS = 1024, 45  # in finding the jumps within a scene's duration
JUMP = 1e-6  # of a formula's greatest size: a smaller step comes of typing six digits


def at_times(formulas: Iterable[Node], times: Any, copies: Ints | None = None) -> list[Any]:
    """The copies lie along the last axis."""

    def leaf(node: Node) -> Any:
        if node.operation == "parameter":
            return node.owner.values if copies is None else chosen(node.owner.values, copies)
        return times if node.operation == "time" else node.part

    return interpreted(formulas, leaf)


def at_time(formulas: Iterable[Node], count: int, time: float = 0.0) -> Floats:
    """A row for each copy."""
    return np.column_stack([np.broadcast_to(value, count) for value in at_times(formulas, time)])


def first_jump(formula: Node, count: int, duration: float) -> float | None:
    """The time of it. It is sought wherever a comparison, a sign or a floor changes."""
    marks = [
        (node.operands[0] / node.operands[1] - node / node.operands[1]) if node.operation == "%" else node
        for node in ordered([formula])
        if node.operation in ("<", "<=", "sign", "floor") or (node.operation == "%" and node.part == TYPED)
    ]
    times, found = np.linspace(0, duration, LOOKS + 1), [np.zeros(0)]
    greatest = np.nanmax(np.abs(at_times([formula], times[:, None])[0]))
    for mark in marks:
        seen = np.broadcast_to(at_times([mark], times[:, None])[0], (len(times), count)).round()
        looks, copies = np.nonzero(np.diff(seen, axis=0))
        low, high = times[looks], times[looks + 1]
        for _ in range(HALVINGS):
            middle = (low + high) / 2
            same = np.round(at_times([mark], middle, copies)[0]) == seen[looks, copies]
            low, high = np.where(same, middle, low), np.where(same, high, middle)
        steps = at_times([formula], high, copies)[0] - at_times([formula], low, copies)[0]
        found.append(low[np.broadcast_to(np.abs(steps) > JUMP * greatest, len(low))])
    return float(jumps.min()) if len(jumps := np.concatenate(found)) else None
