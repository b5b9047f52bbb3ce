"""Turns the elements' formulas into SymPy, with the bodies where the coordinates put them."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.contacts import Outline
from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, measured, root, simplest
from sandbox.analysis.symbolic.kinematics import TIME, Kinematics
from sandbox.analysis.symbolic.reader import OPERATIONS
from sandbox.analysis.symbolic.sheet import Moving
from sandbox.formula.graph import ZERO, Node, interpreted, ordered, rewritten
from sandbox.formula.laws import Reacts
from sandbox.formula.leaves import EACH, Carried, Sum, Taken
from sandbox.physics.model import KINETIC, POTENTIAL
from sandbox.scene.block import Block
from sandbox.world.element import ORDERS
from sandbox.world.quantities import MEASURED

MOST_NODES = 5000
_ENERGIES = {KINETIC: "energy.kinetic", POTENTIAL: "energy.potential"}


def _entry(column: Any, copy: int) -> Any:
    return copy if column is EACH else column[copy if len(column) > 1 else 0]


class Translation:
    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.reader, self.world = kinematics, kinematics.reader, kinematics.world
        self.reactions: dict[tuple[Any, int], Expr] = {}  # the force of a copy of a law that is held
        self.signals: dict[Expr, Node] = {}  # symbols that are not spelt out, and their formulas
        self.given: dict[Node, Callable[[int], Expr]] = {}  # nodes to take as symbols, by copy
        self._known: dict[Any, Any] = {}
        self._operations = OPERATIONS | {
            "negate": lambda a: -a,
            "norm": partial(root, value_of=self.reader.value),
            "hypot": lambda a, b: root(a**2 + b**2, self.reader.value),
            "reciprocal": lambda a: a if a == 0 else 1 / a,
            "wave": sympy.cos,
            "gate": OPERATIONS["*"],
            "atan2": self._angle,
        }

    def __call__(self, nodes: Iterable[Node], entity: int, copy: int, at_start: bool = False) -> list[Expr]:
        given = {}

        def pruned(node: Node) -> Node | None:
            if node.operation == "stored" and node.owner.region == ORDERS:
                return ZERO
            return ZERO if node.operation == "parameter" and self._parameter(node, entity, copy) == 0 else None

        nodes = list(nodes)
        for node in (node for node in ordered(nodes) if node in self.given):
            given[node] = Node("given", (), self.given[node])
        nodes = rewritten(_replaced(nodes, given), pruned)
        steps = ordered(nodes)
        if len(steps) > MOST_NODES or any(node.operands and node.operation not in self._operations for node in steps):
            raise OutOfReachError(f"the law of {self.world.names[max(entity, 0)]} has no short formula")
        return interpreted(nodes, lambda leaf: self._leaf(leaf, entity, copy, at_start), self._operations)

    def signal(self, name: str, node: Node) -> Expr:
        self.signals[symbol := Moving(name, real=True)] = node
        return symbol

    def _leaf(self, node: Node, entity: int, copy: int, at_start: bool) -> Expr:
        owner, part, kinematics = node.owner, node.part, self.kinematics
        match node.operation:
            case "number":
                return exact(part)
            case "given":
                return owner(copy)
            case "time":
                return sympy.S.Zero if at_start else TIME
            case "parameter":
                return self._parameter(node, entity, copy)
            case "carried":
                return self._carried(owner, entity, copy, at_start)[part]
            case "stored" | "derived":
                return self._derived(node, entity, copy, at_start)
        row = int(_entry(owner.rows, copy))
        if owner.is_controller:
            name = list(self.world.controllers)[row]
            return self.signal(f"{'Iz'[part]}_{name}", Taken(np.array([copy])).nodes([node])[0])
        shape = kinematics.shapes[row]
        match node.operation:
            case "attribute":
                return shape.attribute(part)
            case "position":
                return (shape.centre if at_start else kinematics.position(row))[part]
            case "angle":
                return shape.angle if at_start else kinematics.attitude(row).angle
            case "orientation":
                return self._orientation(row, at_start)[part]
            case "velocity" | "spin" if at_start:
                return exact(getattr(shape.numbers, node.operation)[0, part])
            case "velocity":
                return kinematics.rate(kinematics.position(row)[part])
            case "spin":
                return kinematics.attitude(row).spin[part]
        raise OutOfReachError(f"the law of {self.world.names[max(entity, 0)]} reads an acceleration")

    def _derived(self, node: Node, entity: int, copy: int, at_start: bool) -> Expr:
        owner = node.owner
        if isinstance(owner, Sum):
            return sympy.Add(
                *(self([part], entity, k, at_start)[0] for count, part in owner.parts for k in range(count))
            )
        if isinstance(owner.region, Reacts):
            return self.reactions.get((owner.region, int(_entry(owner.index, copy))), sympy.S.Zero)
        if node.operation == "derived" and owner.region == MEASURED and owner.index[0] in _ENERGIES:
            return self.signal(_ENERGIES[owner.index[0]], node)
        if node.operation == "stored" and not isinstance(owner.region, str):
            build = self.kinematics.regime.build
            return exact(Moment(build, build.start).value(Taken(np.array([copy])).nodes([node])[0]))
        raise OutOfReachError(f"the law of {self.world.names[max(entity, 0)]} reads the history of the run")

    def _parameter(self, node: Node, entity: int, copy: int) -> Expr:
        if (key := (node.owner, copy)) not in self._known:
            self._known[key] = self._recognised(node.owner, entity, copy)
        return self._known[key]

    def _recognised(self, owner: Any, entity: int, copy: int) -> Expr:
        reader, written, number = self.reader, owner.written, float(_entry(owner.values, copy))
        if owner.initial is not None:
            return reader.among(map(simplest, self([owner.initial], entity, copy, at_start=True)), number)
        if written is None:
            return exact(number)
        if written.block == "gravity":
            return reader.among([reader.gravity[written.expression]], number)
        if isinstance(written.block, Outline):
            shapes = [self.kinematics.shapes[row] for row in written.block.bodies]
            if written.expression == "size":
                return shapes[0].outline_length(number)
            tables = [self.world.names_from(block) for block in self.world.blocks if block.kind == "contact"]
            owners = [*(self.world.ids[name] for names in tables for name in names), *(e.entity for e in shapes)]
            found = [each for owner in owners for each in reader.keys(owner, written.expression) if each is not None]
            found.sort(key=lambda each: not each.free_symbols)
            return reader.among([*found, *(a * b for a in found for b in found)], number)
        formula = reader.among([reader.written(written.block, self._copy(written, copy), written.expression)], number)
        return reader.stand_in(formula) if formula.is_Number and formula > 0 and _is_strength(written) else formula

    @staticmethod
    def _copy(written: Any, copy: int) -> int:
        if written.copies is not None:
            return int(_entry(written.copies, copy))
        return copy if written.block and written.block.count > 1 else 0

    def _carried(self, owner: Carried, entity: int, copy: int, at_start: bool) -> Matrix:
        kinematics, row = self.kinematics, int(_entry(owner.body.rows, copy))
        if (owner, copy) not in self._known:
            self._known[owner, copy] = self._as_it_starts(owner, entity, copy, row)
        vector = self._known[owner, copy]
        if at_start or row not in kinematics.attitudes:
            return vector
        if (key := (owner, copy, sympy.ImmutableMatrix(kinematics.attitudes[row].frame))) not in self._known:
            self._known[key] = kinematics.carried(row, vector)
        return self._known[key]

    def _as_it_starts(self, owner: Carried, entity: int, copy: int, row: int) -> Matrix:
        reader, shape, numbers, written = (
            self.reader,
            self.kinematics.shapes[row],
            _entry(owner.vectors, copy),
            owner.written,
        )
        if written and isinstance(written.block, Outline):
            return (shape.turn * shape.outline_vector(written.expression, numbers)).applyfunc(simplest)
        if not owner.is_arm:
            return reader.direction(max(entity, 0), numbers)
        at = shape.numbers.position[0] + numbers
        points = [reader.vector(written.block, self._copy(written, copy), written.expression)] if written else []
        there = np.flatnonzero(np.abs(self.world.bodies.position - at).max(axis=1) <= 1e-12 * self.world.size)
        points += [*reader.vectors(max(entity, 0)), *(self.kinematics.shapes[body].centre for body in there[::-1])]
        return reader.vector_among(points, at, self.world.size) - shape.centre

    def _orientation(self, row: int, at_start: bool) -> list[Expr]:
        """The vector part, and then the scalar. It is true within half a turn of the start, and its square always."""
        shape, attitude = self.kinematics.shapes[row], self.kinematics.attitude(row)
        turned = sympy.Quaternion(1, 0, 0, 0)
        if not at_start and any(attitude.spin):
            since = attitude.frame * measured(self.reader.numbers(attitude.start).reshape(3, 3)).T
            scalar, skew = sympy.sqrt(1 + since.trace()) / 2, since - since.T
            turned = sympy.Quaternion(scalar, *(skew[k - 1, k - 2] / (4 * scalar) for k in range(3)))
        w, *vector = (turned * sympy.Quaternion(*measured(shape.numbers.turn[0]))).args
        return [*vector, w]

    def _angle(self, sine: Expr, cosine: Expr) -> Expr:
        """One that only follows the angles among the coordinates is written in them."""
        reader, angle = self.reader, sympy.atan2(sine, cosine, evaluate=False)
        own = [each for each in self.kinematics.coordinates if angle.has(each.symbols[0])]
        if own and all(each.is_angle for each in own) and abs(_plain(angle, reader.values)) < 1e-10:

            def turned(shifts: Any) -> float:
                moved = {c.symbols[0]: reader.values[c.symbols[0]] + by for c, by in zip(own, shifts, strict=True)}
                return _plain(angle, reader.values | moved)

            shares, trial = (
                np.round([20 * turned(0.1 * way) for way in np.eye(len(own))]) / 2,
                np.linspace(0.2, 0.3, len(own)),
            )
            if abs(turned(trial) - shares @ trial) < 1e-9:
                return sympy.Add(*(exact(k) * (c.symbols[0] - c.start) for k, c in zip(shares, own, strict=True)))
        return sympy.atan2(sine, cosine)


def _plain(angle: Expr, values: Any) -> float:
    try:
        return math.atan2(*(float(part.xreplace(values)) for part in angle.args))
    except TypeError:
        return np.nan


def _replaced(nodes: list[Node], changes: dict[Node, Node]) -> list[Node]:
    """Whole branches, which `rewritten` would already have copied by the time that it met them."""
    if not changes:
        return nodes
    new: dict[Node, Node] = {}
    for node in ordered(nodes):
        operands = tuple(new[operand] for operand in node.operands)
        new[node] = changes.get(node) or (Node(node.operation, operands, None, node.part) if operands else node)
    return [new[node] for node in nodes]


def _is_strength(written: Any) -> bool:
    """Whether it is the whole of a key such as a stiffness, which multiplies a bracket."""
    block = written.block
    keys = block.spec.attributes() if isinstance(block, Block) else ()
    return any(block.given(key) is written.expression and (block.spec.unit_of(key) or "")[:1] == "N" for key in keys)
