"""The value of any formula at one state, in NumPy."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np

from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.formula.graph import OPERATIONS, Node, interpreted
from sandbox.formula.laws import Reacts
from sandbox.formula.leaves import Sum, chosen
from sandbox.formula.search import nearest
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.physics.model import KINETIC, POTENTIAL
from sandbox.physics.preparation import energies
from sandbox.physics.rotations import inverted, rotated
from sandbox.physics.state import ANGLE, TIME, State
from sandbox.world.build import Build
from sandbox.world.pose import pose_of
from sandbox.world.quantities import MEASURED


class Moment:
    """Nothing accelerates. `reactions` has the force of each copy of a law, and those of other laws are 0."""

    def __init__(self, build: Build, state: State, reactions: Mapping[Any, Floats] | None = None) -> None:
        self.build, self.state, self.reactions = build, state, reactions or {}
        self._carried: dict[Any, Floats] = {}

    @cached_property
    def operations(self) -> dict[str, Any]:
        tables = self.build.world.tables
        return OPERATIONS | {"entry": lambda index: tables[index.astype(int)], "nearest": partial(nearest, tables)}

    @cached_property
    def _orientation(self) -> Floats:
        return pose_of(self.build.world, self.build.model, self.state).orientation

    def values(self, nodes: Iterable[Node], count: int = 1) -> Floats:
        """A row for each formula, and a column for each copy."""
        found = interpreted(nodes, lambda leaf: self.leaf(leaf, count), self.operations)
        table = np.empty((len(found), count))
        for row, values in zip(table, found, strict=True):
            row[:] = values
        return table

    def value(self, node: Node) -> float:
        return float(self.values([node])[0, 0])

    def leaf(self, node: Node, count: int) -> Any:
        owner, part, state, world = node.owner, node.part, self.state, self.build.world
        match node.operation:
            case "number":
                return part
            case "parameter":
                return owner.values
            case "time":
                return state.ledger[TIME]
            case "position":
                return state.position[owner.rows, part]
            case "velocity":
                return state.motion[owner.rows, part]
            case "spin":
                return self._by_rotor(state.motion[len(state.position) :, part], owner.rows, 0.0)
            case "angle":
                return self._by_rotor(state.orientation[:, ANGLE], owner.rows, world.bodies.angle[owner.rows])
            case "orientation":
                return self._orientation[owner.rows, (part + 1) % 4]
            case "carried":
                return self._turned(owner)[:, part]
            case "attribute":
                return world.attribute(part)[owner.rows]
            case "acceleration" | "angular_acceleration":
                return 0.0
            case "stored":
                return state.values[self.build.compiled.regions[owner.region](indices(owner, count)) + part]
        return self._derived(owner, count)

    def _by_rotor(self, column: Floats, rows: Any, otherwise: Any) -> Any:
        rotor = self.build.model.bodies.rotor[rows]
        return np.where(rotor >= 0, column[rotor], otherwise) if len(column) else otherwise

    def _turned(self, carried: Any) -> Floats:
        if carried not in self._carried:
            rows, vectors = carried.body.rows, carried.vectors
            own = rotated(inverted(self.build.world.bodies.orientation[rows]), vectors)
            turning = self.build.model.bodies.rotor[rows, None] >= 0
            self._carried[carried] = np.where(turning, rotated(self._orientation[rows], own), vectors)
        return self._carried[carried]

    def _derived(self, owner: Any, count: int) -> Any:
        if isinstance(owner, Sum):
            return sum(self.values([node], copies).sum() for copies, node in owner.parts)
        if isinstance(owner.region, Reacts):
            return self.reactions[owner.region][indices(owner, count)] if owner.region in self.reactions else 0.0
        if owner.region != MEASURED:
            raise OutOfReachError(tr("a quantity reads the force of a contact"))
        both = energies(self.build.model, self.state, self.build.work)
        return dict(zip((KINETIC, POTENTIAL), both, strict=True)).get(int(owner.index[0]), 0.0)


def indices(owner: Any, count: int) -> Any:
    """Within a region, for each copy."""
    return chosen(owner.index, np.arange(count))
