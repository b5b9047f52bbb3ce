"""Exact slopes of formulas, with respect to everything that a linear model varies."""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.analysis.mechanism.moment import Moment, indices
from sandbox.formula.derivatives import loads, rate, rates
from sandbox.formula.graph import ONE, TIME, ZERO, Node, interpreted, leaves, ordered, rewritten
from sandbox.formula.laws import Reacts, Restores, Stores
from sandbox.formula.leaves import MOTION, POSE, Sum, parameter, reads
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import POTENTIAL
from sandbox.physics.state import MUTE
from sandbox.world.build import Build
from sandbox.world.element import ORDERS
from sandbox.world.quantities import MEASURED

CHUNK = 2000  # copies at once, which bounds the memory
APART = 1e-9  # of the scene's size: two points that coincide are parted by this, so that their distance has a slope


class Change(IntEnum):
    """The first three have a variable for each axis of each slot."""

    POSE = 0
    MOTION = 1
    ACCELERATION = 2
    REACTION = 3  # by row
    ORDER = 4  # by entry of the state's orders


Chain = list[tuple[Change, Any, Any]]  # variables and their weights, each with a row for every one and a column by copy


class Variables:
    def __init__(self, build: Build, terms: Sequence[Any], rows: Mapping[Any, Ints]) -> None:
        self.build, self.terms, self.rows = build, terms, rows

    def axis(self, body: Any, spin: bool, part: int) -> Ints:
        """−1 for the spin of a body that cannot turn."""
        bodies = self.build.model.bodies
        if spin:
            return np.where(bodies.rotor[body.rows] < 0, -1, 3 * (len(bodies) + bodies.rotor[body.rows]) + part)
        return 3 * (body.rows % len(bodies.inverse_mass)) + part

    def entries(self, found: Mapping[Any, Any]) -> Iterator[tuple[Ints, Node]]:
        """The parts of some loads that are not zero, each with its axis."""
        for body, load in found.items():
            for spin, vector in enumerate((load.force, load.torque)):
                yield from (
                    (self.axis(body, bool(spin), k), node) for k, node in enumerate(vector) if not node.equals(0)
                )

    def varies(self, leaf: Node) -> bool:
        if leaf.operation == "stored":
            return leaf.owner.region == ORDERS and leaf.part < MUTE
        return leaf.operation not in ("parameter", "attribute", "time")


class Slopes:
    """Each leaf that varies is made to move at a rate of its own, and the formulas' rates are then their slopes."""

    def __init__(self, variables: Variables, nodes: Sequence[Node], count: int) -> None:
        self.variables, self.nodes, self.count = variables, list(nodes), count
        self._inner: dict[Node, list[Any]] = {}

    @cached_property
    def _graph(self) -> tuple[dict[Node, Node], dict[Node, Node], list[Node], list[Node]]:
        values = {leaf: parameter(0.0) for leaf in leaves(self.nodes)}
        seeds = {leaf: parameter(0.0) for leaf in values if self.variables.varies(leaf)}
        moving = {leaf: value + seeds[leaf] * TIME if leaf in seeds else value for leaf, value in values.items()}
        divisors = [node.operands[0] for node in ordered(self.nodes) if node.operation == "reciprocal"]
        distances = [node for node in divisors if node.operation == "norm" and "position" in reads(node)]
        return values, seeds, rewritten(rates(rewritten(self.nodes, moving.get)), {TIME: ZERO}.get), distances

    def at(self, moment: Moment) -> Iterator[tuple[Change, Ints, Floats]]:
        """Variables, by copy in the last axis; and slopes, with a further axis in front for the formulas."""
        values, seeds, slopes, distances = self._graph
        given = {stand_in: moment.leaf(leaf, self.count) for leaf, stand_in in values.items()}
        if (coincide := (moment.values(distances, self.count) == 0).any(axis=0)).any():
            for number, leaf in enumerate(leaf for leaf in seeds if leaf.operation == "position"):
                given[values[leaf]] = given[values[leaf]] + coincide * APART * moment.build.model.size * (number + 1)
        given |= dict(zip(seeds.values(), np.eye(len(seeds))[:, :, None], strict=True))
        partials = np.empty((len(slopes), len(seeds), self.count))
        for start in range(0, self.count, CHUNK):

            def leaf_value(leaf: Node, part: slice = slice(start, start + CHUNK)) -> Any:
                value = given.get(leaf, leaf.part)
                return value[part] if np.ndim(value) == 1 and len(value) > 1 else value

            for operations in (moment.operations, moment.operations | {"*": _absorbing}):
                for row, found in zip(partials, interpreted(slopes, leaf_value, operations), strict=True):
                    row[:, start : start + CHUNK] = found
                if not np.isnan(partials[:, :, start : start + CHUNK]).any():
                    break
        for number, leaf in enumerate(seeds):
            for change, columns, weights in self._chain(leaf, moment):
                columns = np.broadcast_to(columns, (len(columns), self.count))
                yield change, columns, np.where(columns < 0, 0, partials[:, number, None] * weights)

    def _chain(self, leaf: Node, moment: Moment) -> Chain:
        variables, owner, operation = self.variables, leaf.owner, leaf.operation
        if operation in ("position", "angle"):
            return [
                (
                    Change.POSE,
                    variables.axis(owner, operation == "angle", 2 if leaf.part is None else leaf.part)[None],
                    1,
                )
            ]
        if operation in POSE:
            if leaf not in self._inner:
                self._inner[leaf] = list(variables.entries(loads([(rate(leaf), ONE)])))
            return [(Change.POSE, axes[None], moment.values([node], self.count)) for axes, node in self._inner[leaf]]
        if operation in MOTION or "acceleration" in operation:
            change = Change.MOTION if operation in MOTION else Change.ACCELERATION
            return [(change, variables.axis(owner, operation in ("spin", "angular_acceleration"), leaf.part)[None], 1)]
        if operation == "stored":
            return [(Change.ORDER, indices(owner, self.count)[None] + leaf.part, 1)]
        if isinstance(owner, Sum):
            if leaf not in self._inner:
                self._inner[leaf] = [Slopes(variables, [node], count) for count, node in owner.parts]
            found = (each for part in self._inner[leaf] for each in part.at(moment))
            return [(change, columns.reshape(-1, 1), slopes.reshape(-1, 1)) for change, columns, slopes in found]
        if isinstance(owner.region, Reacts) and owner.region in variables.rows:
            return [(Change.REACTION, variables.rows[owner.region][indices(owner, self.count)][None], 1)]
        return self._of_potential(moment) if owner.region == MEASURED and owner.index[0] == POTENTIAL else []

    def _of_potential(self, moment: Moment) -> Chain:
        """Of the whole scene. That of the kinetic energy is 0 at rest."""
        chain: Chain = []
        for term in self.variables.terms:
            for axes, node in self.variables.entries(loads((e.rate, e.force) for e in term.of_kind(Stores | Restores))):
                chain.append(
                    (Change.POSE, np.broadcast_to(axes, len(term))[:, None], -moment.values([node], len(term)).T)
                )
        return chain


def _absorbing(a: Any, b: Any) -> Any:
    """A branch that is not taken may be no number, and has a factor of 0."""
    return np.where((a == 0) | (b == 0), 0.0, a * b)
