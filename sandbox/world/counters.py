"""Switches that every method must follow, as held measures read them: a rope's turns, a given motion's jumps."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import ONE, Node, apply, rewritten, where
from sandbox.formula.leaves import EACH, parameter, stored
from sandbox.physics.bundle import Floats
from sandbox.world.switches import Switch
from sandbox.world.tracing import TYPED

CELL = 2.0  # rad. A rope often lies at a multiple of π, which must not be the edge of a cell.
HYSTERESIS = 1e-9  # of a cell, so that rounding does not rock an angle that rests on an edge


class Memory(Switch):
    """A number that stays as it is until `wanted` asks for another. It starts at 0."""

    is_essential = True

    def __init__(self) -> None:
        self.mode, self.can_stick, self.laws = stored(self, EACH), False, []
        self.value = self.wanted = where(apply("!=", self.mode, self.mode), 0, self.mode)
        self.gap = self.argument = ONE


class Winding(Memory):
    """Follows an angle through any number of turns, by remembering the cell that it is in."""

    def __init__(self, first_cell: Floats) -> None:
        """`first_cell` is where the one that it starts in begins."""
        super().__init__()
        self.low = parameter(first_cell) + CELL * self.value

    def unwrapped(self, angle: Node) -> Node:
        angle = angle - 2 * np.pi * apply("floor", (angle - self.low - CELL / 2) / (2 * np.pi) + 0.5)
        share = (angle - self.low) / CELL
        self.gap = apply("min", share, 1 - share) + HYSTERESIS
        self.wanted = self.value + where(self.gap < 0, apply("floor", share), 0)
        return angle


def located(formulas: Iterable[Node]) -> tuple[list[Node], list[Switch]]:
    """Formulas of time, with each jump and kink a switch. A step then ends there, and the velocities jump at once."""
    switches: list[Switch] = []

    def switch(operation: str, argument: Node) -> Node:
        switches.append(new := Switch(operation, argument))
        new.is_essential = True
        return new.value

    def change(node: Node) -> Node | None:
        operation, (a, b, *_) = node.operation, (*node.operands, node, node)
        if operation in ("min", "max"):
            return where(switch("<=", b - a if operation == "min" else a - b) > 0, a, b)
        if operation == "abs":
            return a * switch("<=", a)
        if node.part != TYPED or operation == "if":
            return None
        if operation == "%":
            return a - b * switch("floor", a / b)
        return switch(operation, a) if operation in ("sign", "floor") else (switch(operation, b - a) + 1) / 2

    return rewritten(formulas, change), switches
