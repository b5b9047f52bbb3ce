"""Turns the elements' formulas into SymPy, with the bodies where the coordinates put them."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import sympy

from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.analysis.symbolic.algebra import Expr, Matrix, exact, measured, root, simplest
from sandbox.analysis.symbolic.constants import Constants, entry
from sandbox.analysis.symbolic.folding import Folding
from sandbox.analysis.symbolic.kinematics import TIME, Kinematics
from sandbox.analysis.symbolic.reader import OPERATIONS
from sandbox.analysis.symbolic.sheet import Moving
from sandbox.formula.graph import ZERO, Node, ordered, rewritten
from sandbox.formula.laws import Reacts
from sandbox.formula.leaves import Carried, Sum, Taken
from sandbox.language import tr
from sandbox.physics.model import KINETIC, POTENTIAL
from sandbox.world.element import ORDERS
from sandbox.world.quantities import MEASURED
from sandbox.world.switches import Switch

MOST_NODES = 5000
LONGEST = 150  # operations: a longer constant stays a number
_ENERGIES = {KINETIC: "energy.kinetic", POTENTIAL: "energy.potential"}


class Translation:
    def __init__(self, kinematics: Kinematics) -> None:
        self.kinematics, self.reader, self.world = kinematics, kinematics.reader, kinematics.world
        self.reactions: dict[tuple[Any, int], Expr] = {}  # the force of a copy of a law that is held
        self.signals: dict[Expr, Node] = {}  # symbols that are not spelt out, and their formulas
        self.given: dict[Node, Callable[[int], Expr]] = {}  # nodes to take as symbols, by copy
        self.loads: dict[Expr, Expr] = {}  # the values of reactions whose sign matters, just after the start
        self.cases: dict[int, set[str]] = {}  # by entity: see `Folding.cases`
        self._known: dict[Any, Any] = {}
        self._constants = Constants(kinematics)
        self._operations: dict[str, Callable[..., Any]] = OPERATIONS | {
            "negate": lambda a: -a,
            "norm": self._root,
            "reciprocal": lambda a: a if a == 0 else 1 / a,
            "gate": OPERATIONS["*"],
            "atan2": self._angle,
        }

    def __call__(self, nodes: Iterable[Node], entity: int, copy: int, at_start: bool = False) -> list[Expr]:
        def pruned(node: Node) -> Node | None:
            if node.operation == "stored" and node.owner.region == ORDERS:
                return ZERO
            if node.operation == "if" and isinstance(getattr(node.operands[2].owner, "region", None), Switch):
                return node.operands[1]  # what it is before the solver has set it
            return ZERO if node.operation == "parameter" and self._parameter(node, entity, copy) == 0 else None

        nodes, entity = list(nodes), max(entity, 0)
        given = {node: Node("given", (), self.given[node]) for node in ordered(nodes) if node in self.given}
        nodes = rewritten(_replaced(nodes, given), pruned)
        if not self.can_write(nodes):
            raise OutOfReachError(tr("the law of {name} has no short formula", name=self.world.names[entity]))
        is_built_in = not (entity and self.world.element(entity)[0].typed_key)
        operations = self._operations | ({"sqrt": self._root} if is_built_in else {})
        known = {leaf: self._leaf(leaf, entity, copy, at_start) for leaf in ordered(nodes) if not leaf.operands}
        folding = Folding(self.kinematics, nodes, known)
        found = folding.translated(lambda name, operands: operations[name](*operands), is_built_in)
        self.cases.setdefault(entity, set()).update(folding.cases)
        return found

    def can_write(self, nodes: Iterable[Node]) -> bool:
        steps = ordered(nodes)
        return len(steps) <= MOST_NODES and all(node.operation in self._operations for node in steps if node.operands)

    def _root(self, squared: Expr) -> Expr:
        return root(squared, lambda taken: self.reader.value(taken.xreplace(self.loads)))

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
        row = int(entry(owner.rows, copy))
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
        raise OutOfReachError(tr("the law of {name} reads an acceleration", name=self.world.names[entity]))

    def _derived(self, node: Node, entity: int, copy: int, at_start: bool) -> Expr:
        owner = node.owner
        if isinstance(owner, Sum):
            return sympy.Add(
                *(self([part], entity, k, at_start)[0] for count, part in owner.parts for k in range(count))
            )
        if isinstance(owner.region, Reacts):
            return self.reactions.get((owner.region, int(entry(owner.index, copy))), sympy.S.Zero)
        if node.operation == "derived" and owner.region == MEASURED and owner.index[0] in _ENERGIES:
            return self.signal(_ENERGIES[owner.index[0]], node)
        if node.operation == "stored" and not isinstance(owner.region, str):
            build = self.kinematics.regime.build
            return exact(Moment(build, build.start).value(Taken(np.array([copy])).nodes([node])[0]))
        raise OutOfReachError(tr("the law of {name} reads the history of the run", name=self.world.names[entity]))

    def _parameter(self, node: Node, entity: int, copy: int) -> Expr:
        if (key := (owner := node.owner, copy)) not in self._known:
            if owner.initial is None:
                self._known[key] = self._constants.number(owner, copy)
            else:
                found = (each for each in self([owner.initial], entity, copy, True) if sympy.count_ops(each) < LONGEST)
                self._known[key] = self.reader.among(map(simplest, found), float(entry(owner.values, copy)))
        return self._known[key]

    def _carried(self, owner: Carried, entity: int, copy: int, at_start: bool) -> Matrix:
        kinematics, row = self.kinematics, int(entry(owner.body.rows, copy))
        if (owner, copy) not in self._known:
            self._known[owner, copy] = self._constants.vector(owner, entity, copy)
        vector = self._known[owner, copy]
        if at_start or row not in kinematics.attitudes:
            return vector
        if (key := (owner, copy, sympy.ImmutableMatrix(kinematics.attitudes[row].frame))) not in self._known:
            self._known[key] = kinematics.carried(row, vector)
        return self._known[key]

    def _orientation(self, row: int, at_start: bool) -> list[Expr]:
        """The vector part, and then the scalar. It is true within half a turn of the start, and its square always."""
        shape, attitude = self.kinematics.shapes[row], self.kinematics.attitude(row)
        turned = sympy.Quaternion(1, 0, 0, 0)
        if not at_start and any(attitude.spin):
            since = attitude.frame * measured(self.reader.numbers(attitude.start).reshape(3, 3)).T
            scalar, skew = sympy.sqrt(1 + since.trace()) / 2, since - since.T
            turned = sympy.Quaternion(scalar, *(skew[k - 1, k - 2] / (4 * scalar) for k in range(3)))
        w, *vector = (turned * sympy.Quaternion(*measured(shape.numbers.orientation[0]))).args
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
