"""What a measure does. Every law is a force along a rate, and its power is their product."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.formula import derivatives
from sandbox.formula.graph import ONE, ZERO, Node, rewritten
from sandbox.formula.leaves import EACH, Body, Column, derived
from sandbox.physics.model import Account


@dataclass(frozen=True, eq=False)
class Stores:
    """A potential energy."""

    energy: Node
    account = Account.STORED
    force = -ONE

    @cached_property
    def rate(self) -> Node:
        return derivatives.rate(self.energy)


@dataclass(frozen=True, eq=False)
class Acts:
    """A force along a rate. One that does no work, such as a magnetic force, counts as STORED."""

    rate: Node
    force: Node
    account: Account


VARIABLE = derived("variable", 0)  # of integration


@dataclass(frozen=True, eq=False)
class Restores:
    """A tension that follows from a measure alone. Its energy has no formula, and is found by quadrature."""

    measure: Node
    tension: Node
    integrand: Node  # the tension with VARIABLE in place of the measure
    datum: Node  # the measure at which the energy is 0
    account = Account.STORED

    @cached_property
    def rate(self) -> Node:
        return derivatives.rate(self.measure)

    @property
    def force(self) -> Node:
        return -self.tension


class Reacts:
    """A law whose force is whatever it takes: a multiplier, which the solver finds."""

    rate: Node

    @cached_property
    def force(self) -> Node:
        return derived(self, EACH)


class Holds(Reacts):
    """Keeps a measure at 0; or, given only a rate, keeps that at 0. A measure is in metres, or of like size."""

    def __init__(self, measure: Node | None = None, rate: Node | None = None) -> None:
        self.measure = measure
        self.rate = rate or derivatives.rate(measure or ZERO)


class Limits(Reacts):
    """Keeps a gap from going below 0."""

    def __init__(self, gap: Node, restitution: Node = ZERO) -> None:
        self.gap, self.restitution, self.rate = gap, restitution, derivatives.rate(gap)


class Slips(Reacts):
    """Keeps a rate at 0 as far as a force up to `bound` can, as dry friction or a real motor does."""

    def __init__(self, rate: Node, bound: Node, account: Account) -> None:
        self.rate, self.bound, self.account = rate, bound, account


Applied = Stores | Acts | Restores
Law = Applied | Holds | Limits | Slips


@dataclass(frozen=True, eq=False)
class Term:
    """Laws that share their copies, and so their compiled code."""

    entity: Column  # whose each copy is
    laws: Sequence[Law]
    in_pymunk: bool = False  # whether pymunk has these laws itself
    key: str = ""  # that holds a typed expression, which may fail to give a number
    counters: Sequence[Any] = ()  # the switches that its held measures read

    def __len__(self) -> int:
        return len(self.entity)

    def of_kind(self, kind: Any) -> list[Any]:
        return [law for law in self.laws if isinstance(law, kind)]

    @cached_property
    def loads(self) -> dict[Body, derivatives.Load]:
        """All that it does to each of its bodies."""
        return derivatives.loads((law.rate, law.force) for law in self.laws)


@dataclass(frozen=True, eq=False)
class Pairs:
    """A potential energy for each pair of bodies: one from each set, or any two of the one set."""

    entity: int
    sets: Sequence[Column]
    first: Body  # the placeholders that `energy` is written in
    second: Body
    energy: Node
    cutoff: float = np.inf  # m: past this the energy is 0
    key: str = ""
    edge_force: float = 0.0  # N: the jump in the force at the cutoff

    @property
    def count(self) -> int:
        """At most."""
        size = len(self.sets[0])
        return size * (size - 1) // 2 if len(self.sets) == 1 else size * len(self.sets[1])

    def listed(self, having: Column | None = None) -> tuple[Column, Column]:
        """The rows of the first and second body of every pair, or of those that have one of these bodies."""
        first, second = self.sets[0], self.sets[-1]
        if having is None:
            grids = [np.meshgrid(first, second, indexing="ij")]
        else:
            inside = np.isin(first, having)
            sides = (first[inside], second), (first[~inside], second[np.isin(second, having)])
            grids = [np.meshgrid(*each, indexing="ij") for each in sides]
        a, b = (np.concatenate([grid[side].ravel() for grid in grids]) for side in (0, 1))
        kept = (a < b) | ~(np.isin(a, second) & np.isin(b, first))  # a pair that fits both ways round counts once
        return a[kept], b[kept]

    def term(self, having: Column | None = None) -> Term:
        rows = self.listed(having)
        bodies = {old: Body(new, old.dimensions) for old, new in zip((self.first, self.second), rows, strict=True)}
        (energy,) = rewritten(
            [self.energy],
            lambda node: bodies[node.owner].leaf(node.operation, node.part) if node.owner in bodies else None,
        )
        return Term(np.full(len(rows[0]), self.entity), [Stores(energy)], key=self.key)
