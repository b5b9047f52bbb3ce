"""Makes each jump in a typed law a switch: a mode in the state, which changes only where the solver locates the jump.

A comparison or a sign has the mode −1, 0 or 1, and a floor has its whole number. Between −1 and 1 the force is a
blend, which is how a jump that attracts from both sides sticks (Filippov).
"""

from dataclasses import replace
from functools import cached_property

from sandbox.formula import derivatives
from sandbox.formula.graph import Node, apply, leaves, number, ordered, rewritten, where
from sandbox.formula.laws import Account, Acts, Law, Restores, Stores, Term
from sandbox.formula.leaves import EACH, MOTION, stored
from sandbox.world.tracing import TYPED

MOST_SWITCHES = 40  # of one formula. The error estimate finds any more, as it finds kinks.
_FORMULAS = {Stores: "energy", Acts: "force", Restores: "tension"}


class Switch:
    is_essential = False  # whether a named method must follow it too

    def __init__(self, operation: str, argument: Node) -> None:
        self.argument, self.mode = argument, stored(self, EACH)
        if operation in ("sign", "floor"):
            self.wanted = apply(operation, argument)
        else:
            self.wanted = 2 * apply(operation, 0, argument) - 1
        self.value = where(apply("!=", self.mode, self.mode), self.wanted, self.mode)
        if operation == "floor":
            self.gap = apply("min", argument - self.value, self.value + 1 - argument)
        else:
            self.gap = where(self.value, self.value * argument, -apply("abs", argument))
        self.can_stick = operation != "floor" and any(leaf.operation in MOTION for leaf in leaves([argument]))
        self.laws: list[Acts] = []  # that it is part of

    @property
    def account(self) -> Account:
        return self.laws[0].account if self.laws else Account.STORED

    @cached_property
    def action(self) -> list[tuple[Node, Node]]:
        """Rates, and the forces along them for a multiplier of 1, which is a mode of −1."""
        forces = [law.force for law in self.laws]
        low, high = (rewritten(forces, lambda n, m=mode: number(m) if self._is_value(n) else None) for mode in (-1, 1))  # type: ignore[misc]
        return [(law.rate, (a - b) / 2) for law, a, b in zip(self.laws, low, high, strict=True)]

    def _is_value(self, node: Node) -> bool:
        return node.operation == "if" and node.operands[2] is self.mode

    @cached_property
    def bias(self) -> Node:
        return derivatives.rate(self.argument)


def with_switches(term: Term) -> tuple[Term, list[Switch]]:
    switches, blended = list[Switch](), set[Node]()

    def switch(operation: str, argument: Node) -> Node:
        switches.append(new := Switch(operation, argument))
        blended.update([new.value] if new.can_stick else [])
        return new.value

    def located(node: Node) -> Node | None:
        operation, (a, b, c, *_) = node.operation, (*node.operands, node, node, node)
        if node.part != TYPED or (len(switches) == MOST_SWITCHES and operation != "if"):
            return None
        if operation == "if":
            return where(a * (1 - a) > 0, c + a * (b - c), where(a, b, c)) if _reads(a, blended) else where(a, b, c)
        if operation == "%":
            return a - b * switch("floor", a / b)
        return switch(operation, a) if operation in ("sign", "floor") else (switch(operation, b - a) + 1) / 2

    applied = [law for law in term.laws if type(law) in _FORMULAS] if term.key else []
    formulas = rewritten([getattr(law, _FORMULAS[type(law)]) for law in applied], located)
    if not switches:
        return term, []
    new: dict[Law, Law] = {
        law: replace(law, **{_FORMULAS[type(law)]: formula})  # type: ignore[type-var]
        for law, formula in zip(applied, formulas, strict=True)
    }
    for each in switches:
        each.laws = [law for law in new.values() if isinstance(law, Acts) and each.mode in leaves([law.force])]
    return replace(term, laws=[new.get(law, law) for law in term.laws]), switches


def _reads(node: Node, marked: set[Node]) -> bool:
    return bool(marked) and any(each in marked for each in ordered([node]))
