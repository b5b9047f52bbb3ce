"""The equations of motion of a whole small scene as one graph: every copy of every law, and the joints' solve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from sandbox.analysis.ensemble.copies import Ensemble, require
from sandbox.formula.derivatives import loads, rate
from sandbox.formula.graph import ONE, READING, ZERO, Node, apply, leaves, ordered, rewritten, total
from sandbox.formula.kernel_source import least
from sandbox.formula.laws import Acts, Holds, Limits, Pairs, Restores, Slips, Stores, Term
from sandbox.formula.leaves import MOTION, Body, Carried, chosen
from sandbox.formula.lockstep import Lockstep
from sandbox.physics.bundle import Ints
from sandbox.physics.joints.linear import eliminate, solve
from sandbox.physics.rotations import inverted, rotated
from sandbox.world.element import ORDERS
from sandbox.world.freedoms import build_bodies, twisted_bodies
from sandbox.world.lowering import turning

MOST_COPIES, MOST_ROWS = 150, 40  # of laws, and of held measures: a larger scene takes seconds to compile
ANGLE = 3  # in place of an axis

Coordinate = tuple[int, int]  # a body of the single scene, and an axis


@dataclass(frozen=True)
class Row:
    gap: Node
    offset: Node
    bias: Node
    jacobian: list[Node]  # by coordinate


class Equations:
    """They read `state`, which holds the time, the coordinates and then their rates."""

    def __init__(self, ensemble: Ensemble, program: Lockstep) -> None:
        self._ensemble, self._program, self._constants = ensemble, program, dict[Any, Node]()
        world, rows = ensemble.world, ensemble.rows
        require(not (world.controllers or world.conditions or world.switches))
        bodies, dimensions = world.bodies, world.settings.dimensions
        self._can_turn = (twisted_bodies(world) | bodies.spin.any(axis=1))[rows].any(axis=0)
        require(dimensions == 2 or not self._can_turn.any())
        require((bodies.given | bodies.inertia.all(axis=1))[rows[:, self._can_turn]])
        masses = build_bodies(world, self._can_turn[ensemble.own_row])
        moving = np.flatnonzero((~bodies.fixed | bodies.given)[rows[0]]).tolist()
        self.coordinates = [
            (b, axis) for b in moving for axis in (*range(dimensions), *[ANGLE] * int(self._can_turn[b]))
        ]
        require(len(self.coordinates) > 0)

        def columns(linear: Any, angular: Any) -> list[Any]:
            return [angular[rows[:, b]] if axis == ANGLE else linear[rows[:, b], axis] for b, axis in self.coordinates]

        self.start = [0.0, *columns(bodies.position, bodies.angle), *columns(bodies.velocity, bodies.spin[:, 2])]
        self.state, count = program.array(self.start), len(self.coordinates)
        self.time, *others = self.state.entries
        self.places, self.rates = others[:count], others[count:]
        inverse = masses.inverse_mass
        self._inverse_mass = list(map(program.variable, columns(inverse, inverse[len(bodies) + masses.rotor, 2])))
        self._force, self._rows, self._copies = [ZERO] * count, list[Row](), 0
        for term in world.terms:
            self._add(term)
        self._factorise()

    @property
    def has_joints(self) -> bool:
        return bool(self._rows)

    @property
    def gaps(self) -> list[Node]:
        return [row.gap for row in self._rows]

    def accelerations(self) -> list[Node]:
        free = [inverse * force for inverse, force in zip(self._inverse_mass, self._force, strict=True)]
        return self._corrected(free, [row.bias + _dot(row.jacobian, free) for row in self._rows])

    def closed_places(self) -> list[Node]:
        """After one step of Newton's method."""
        return self._corrected(self.places, self.gaps)

    def allowed_rates(self) -> list[Node]:
        return self._corrected(self.rates, [row.offset + _dot(row.jacobian, self.rates) for row in self._rows])

    def quantity(self, formula: Node) -> Node:
        """Of a formula that has a copy for each run."""
        return self._in_state([formula], np.arange(self._ensemble.runs))[0]

    def _add(self, given: Term | Pairs) -> None:
        term = self._listed(given) if isinstance(given, Pairs) else given
        require(not term.of_kind(Limits | Slips))
        pushes = loads((law.rate, law.force) for law in term.of_kind(Stores | Acts | Restores))
        holds = [(law, loads([(law.rate, ONE)])) for law in term.of_kind(Holds)]
        for copies in self._copies_of(term, given is not term):
            self._force = [a + b for a, b in zip(self._force, self._spread(pushes, copies), strict=True)]
            for law, jacobian in holds:
                (at_rest,) = rewritten([law.rate], lambda node: ZERO if node.operation in MOTION else None)
                gap, offset, bias = self._in_state([law.measure or ZERO, at_rest, rate(law.rate)], copies)
                self._rows.append(Row(gap, offset, bias, self._spread(jacobian, copies)))
                require(len(self._rows) <= MOST_ROWS)

    def _listed(self, pairs: Pairs) -> Term:
        """The first run's pairs, which every run must have."""
        ensemble = self._ensemble
        sets = [members[ensemble.by_run(ensemble.run_of[members])] for members in pairs.sets]
        require(pairs.cutoff == np.inf and all((ensemble.own_row[s] == ensemble.own_row[s[0]]).all() for s in sets))
        return replace(pairs, sets=[members[0] for members in sets]).term()

    def _copies_of(self, term: Term, first_run_only: bool) -> Iterator[Ints]:
        """For each copy in the single scene, which of the term's it is in each run."""
        ensemble, everyone = self._ensemble, np.arange(len(term))
        owners = [getattr(leaf.owner, "body", leaf.owner) for leaf in leaves(law.rate for law in term.laws)]
        runs = np.full(len(term), -1)
        for body in (owner for owner in owners if isinstance(owner, Body)):
            runs = np.maximum(runs, ensemble.run_of[chosen(body.rows, everyone)])
        table = everyone[None] if first_run_only else ensemble.by_run(runs)
        self._copies += table.shape[1]
        require(self._copies <= MOST_COPIES)
        return iter(table.T)

    def _spread(self, found: dict[Body, Any], copies: Ints) -> list[Node]:
        """Loads, by coordinate."""
        parts = [
            ((self._own(body, copies), axis), part)
            for body, load in found.items()
            for axis, part in enumerate([*load.force, load.torque.z])
        ]
        parts = [(where, part) for where, part in parts if where in self.coordinates]
        spread = dict.fromkeys(self.coordinates, ZERO)
        for (where, _), part in zip(parts, self._in_state([part for _, part in parts], copies), strict=True):
            spread[where] += part
        return list(spread.values())

    def _own(self, body: Body, copies: Ints) -> int:
        """Which body of the single scene it is. It must be the same one in every run, and that run's own."""
        rows = chosen(body.rows, copies)
        own = int(self._ensemble.own_row[rows[0]])
        require(rows == self._ensemble.rows[: len(copies), own])
        return own

    def _in_state(self, formulas: Sequence[Node], copies: Ints) -> list[Node]:
        require(not any(node.operation in READING for node in ordered(formulas)))
        return rewritten(formulas, lambda node: None if node.operands else self._leaf(node, copies))

    def _leaf(self, node: Node, copies: Ints) -> Node | None:
        world, owner, part, operation = self._ensemble.world, node.owner, node.part, node.operation
        if operation in ("number", "variable", "time"):
            return self.time if operation == "time" else None
        if operation == "stored" and owner.region == ORDERS:  # nobody gives any
            return ZERO
        if isinstance(owner, Carried) and self._can_turn[self._own(owner.body, copies)]:
            if operation == "carried":
                return self._in_state([turning(owner)[part]], copies)[0]
            orientations = world.bodies.orientation[chosen(owner.body.rows, copies)]
            own_axes = rotated(inverted(orientations), chosen(owner.vectors, copies))
            return self._constant((owner, part, copies[0]), own_axes[:, part])
        if isinstance(owner, Body):
            return self._of_body(node, self._own(owner, copies))
        require(operation in ("parameter", "carried"))
        return self._constant((owner, part, copies[0]), chosen(world.leaf_at_start(node), copies))

    def _of_body(self, node: Node, body: int) -> Node:
        operation, part = node.operation, node.part
        require("acceleration" not in operation)
        coordinate = body, part if operation in ("position", "velocity") else ANGLE
        if operation == "attribute" or coordinate not in self.coordinates:
            each_run = Body(self._ensemble.rows[:, body], node.owner.dimensions).leaf(operation, part)
            return self._constant((body, operation, part), self._ensemble.world.leaf_at_start(each_run))
        value = (self.rates if operation in MOTION else self.places)[self.coordinates.index(coordinate)]
        return apply("cos" if part == 3 else "sin", value / 2) if operation == "orientation" else value

    def _constant(self, name: Any, values: Any) -> Node:
        if name not in self._constants:
            self._constants[name] = self._program.variable(values) if np.any(values) else ZERO
        return self._constants[name]

    def _factorise(self) -> None:
        """Of J·M⁻¹·Jᵀ, taken as full. What is zero drops out of the graph, so this is as sparse as the joints are."""
        rows, (later, earlier) = self._rows, np.tril_indices(len(self._rows), -1)
        self._responses = [[a * b for a, b in zip(self._inverse_mass, r.jacobian, strict=True)] for r in rows]
        full: Any = SimpleNamespace(factor_start=np.cumsum([0, *range(len(rows))]), factor_column=earlier)
        self._full = full
        diagonal = [_dot(row.jacobian, response) for row, response in zip(rows, self._responses, strict=True)]
        below = [_dot(rows[i].jacobian, self._responses[j]) for i, j in zip(later, earlier, strict=True)]
        self._factors: Any = [*diagonal, *below, *below]
        scatters, strengths = ([ZERO] * len(rows), [ZERO] * len(rows)), [ONE]
        for index, entry in enumerate(diagonal):
            pivot = eliminate(self._full, self._factors, *scatters, index, entry)
            self._factors[index] = 1 / pivot
            strengths.append(pivot / entry)
        self.weakest = least(*strengths)  # relative pivot

    def _corrected(self, values: Sequence[Node], misses: list[Node]) -> list[Node]:
        """values − M⁻¹·Jᵀ·(J·M⁻¹·Jᵀ)⁻¹·misses"""
        multipliers: Any = list(misses)
        solve(self._full, self._factors, multipliers)
        return [value - _dot([each[at] for each in self._responses], multipliers) for at, value in enumerate(values)]


def _dot(first: Sequence[Node], second: Sequence[Node]) -> Node:
    return total(a * b for a, b in zip(first, second, strict=True) if a is not ZERO and b is not ZERO)
