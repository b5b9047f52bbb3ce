"""From formulas to Batches: compiled routines, and the tables that they run over.

Formulas of the same form share a routine, whatever their numbers. Copies get a routine of their own only where that
saves work: where a body cannot turn or move, or a number that is often zero is so.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sandbox.formula.graph import ZERO, Node, ordered, rewritten
from sandbox.formula.leaves import ATTRIBUTES, Body, Carried, Parameter, Stored, Sum, chosen
from sandbox.formula.native import Write, Writer
from sandbox.formula.vector import Vector, rotate
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.model import ACCELERATIONS, Batches, Bodies
from sandbox.physics.rotations import inverted, rotated
from sandbox.physics.state import ANGLE, LOST, TIME

FIXED, SLIDING, TURNING = range(3)  # how free a body is
_QUATERNION = ("qx", "qy", "qz", "qw")  # by the part of an orientation's leaf


@dataclass
class Layout:
    """Where things lie in one Model."""

    bodies: Bodies
    orientations: Floats  # as the bodies start
    freedom: Ints  # by body
    address: Any = None  # gives the addresses of a Stored or a Sum, for chosen copies


@dataclass(frozen=True)
class Routine:
    address: int
    indices: list[Hashable]  # the number of an owner, or the name of a column that the caller gives
    parameters: list[tuple[int, int]]  # the number of an owner, and its part
    facts: Any  # what the recipe found out


@dataclass
class Batch:
    routine: Routine
    owners: list[Any]
    copies: Ints
    columns: dict[Hashable, Ints] = field(default_factory=dict)
    target: int = 0

    def slots(self, layout: Layout, place: tuple[int, bool]) -> Ints:
        """For a place as `Form.place` gives it."""
        rows = np.broadcast_to(_rows(self.owners[place[0]], self.copies, layout), len(self.copies))
        return len(layout.bodies) + layout.bodies.rotor[rows] if place[1] else rows


class Form:
    """What a recipe works with while a routine is written for one pattern of copies."""

    def __init__(self, owners: list[Any], pattern: tuple[int, ...]) -> None:
        self._numbers = {owner: number for number, owner in enumerate(owners)}
        self._pattern, self._turned = dict(zip(owners, pattern, strict=True)), dict[Carried, Vector]()

    def freedom(self, body: Body) -> int:
        return self._pattern[body]

    def place(self, body: Body, spin: bool) -> tuple[int, bool]:
        return self._numbers[body], spin

    def slot(self, body: Body, spin: bool) -> Callable[[Writer], str]:
        """Where a body's force or torque goes, in an array of three numbers for each slot."""
        return lambda writer: writer.affine(self._slot(writer, body, spin), 3)

    def column(self, name: str, width: int = 1) -> Callable[[Writer], str]:
        return lambda writer: writer.affine(writer.index(name), width)

    def special(self, nodes: Iterable[Node]) -> list[Node]:
        """Without what this pattern makes zero or constant."""
        return rewritten(nodes, self._special)

    def _special(self, node: Node) -> Node | None:
        owner, operation = node.owner, node.operation
        if isinstance(owner, Parameter | Carried) and not self._pattern[owner]:
            return ZERO
        if isinstance(owner, Carried) and self._pattern[owner.body] == TURNING:
            return self._turned.setdefault(owner, turning(owner))[node.part] if operation == "carried" else None
        if not isinstance(owner, Body) or self._pattern[owner] == TURNING:
            return None
        if operation in ("spin", "angular_acceleration"):
            return ZERO
        if operation in ("angle", "orientation"):
            return owner.attribute("angle" if operation == "angle" else _QUATERNION[node.part])
        return None

    def _rotor(self, writer: Writer, body: Body) -> str:
        return writer.load("%rotor", writer.index(self._numbers[body]), kind="i64")

    def _slot(self, writer: Writer, body: Body, spin: bool) -> str:
        return writer.affine(self._rotor(writer, body), 1, "%bodies") if spin else writer.index(self._numbers[body])

    def leaf(self, writer: Writer, node: Node) -> str:
        owner, part = node.owner, node.part
        match node.operation:
            case "time":
                return writer.load("%values", TIME)
            case "parameter" | "carried" | "own":
                return writer.parameter((self._numbers[owner], part or 0))
            case "stored" | "derived" as array:
                return writer.load(
                    "%values" if array == "stored" else "%derived", writer.index(self._numbers[owner]), part
                )
            case "position":
                return writer.load("%values", self.slot(owner, False)(writer), LOST + 1 + part)
            case "velocity" | "spin" as motion:
                return writer.load("%motion", self.slot(owner, motion == "spin")(writer), part)
            case "acceleration" | "angular_acceleration" as motion:
                return writer.load("%derived", self.slot(owner, motion != "acceleration")(writer), ACCELERATIONS + part)
            case "angle" | "orientation" as pose:
                offset = ANGLE if pose == "angle" else (part + 1) % 4
                return writer.load("%orientation", writer.affine(self._rotor(writer, owner), 5), offset)
        return writer.load(
            "%attributes", writer.affine("%bodies", ATTRIBUTES.index(part), writer.index(self._numbers[owner]))
        )


def turning(carried: Carried) -> Vector:
    """In terms of its body's orientation, and of leaves that give it in the body's own axes."""
    own = Vector(*(Node("own", (), carried, axis) for axis in range(carried.body.dimensions)))
    if carried.body.dimensions == 3:
        return rotate(carried.body.orientation, own)
    w, (_, _, z) = carried.body.orientation
    cosine, sine = 1 - 2 * z * z, 2 * w * z
    return Vector(cosine * own.x - sine * own.y, sine * own.x + cosine * own.y)


Recipe = Callable[[Form], tuple[list[Write], Node, Any]]  # the writes, the result, and facts for the caller
_ROUTINES: dict[Hashable, Routine] = {}


def batches_of(
    layout: Layout, purpose: Hashable, formulas: list[Node], count: int, recipe: Recipe, first: Iterable[Body] = (),
    new_writer: Callable[..., Writer] = Writer,
) -> Iterator[Batch]:  # fmt: skip
    """What `recipe` writes must follow from `purpose` and `formulas` alone. Bodies in `first` are columns 0, 1, …"""
    if not count:
        return
    form, owners = _abstract(formulas, first)
    for copies, pattern in _patterns(layout, owners, count):
        if (key := (purpose, form, pattern)) not in _ROUTINES:
            writer = new_writer((shape := Form(owners, pattern)).leaf)
            for number, _ in enumerate(first):
                writer.index(number)
            writes, result, facts = recipe(shape)
            address = writer.compiled(writes, result) if writes or not result.equals(0) else 0
            _ROUTINES[key] = Routine(address, list(writer.indices), list(writer.parameters), facts)  # type: ignore[arg-type]
        yield Batch(_ROUTINES[key], owners, copies)


def _abstract(formulas: list[Node], first: Iterable[Body]) -> tuple[Hashable, list[Any]]:
    """The graph without its data, and the owners of that data."""
    owners: dict[Any, int] = {body: number for number, body in enumerate(first)}
    places, form = dict[Node, int](), list[Hashable]()
    for node in ordered(formulas):
        places[node], owner = len(form), node.owner
        if owner is None:
            form.append((node.operation, node.part, *[places[operand] for operand in node.operands]))
        else:
            body = owners.setdefault(owner.body, len(owners)) if type(owner) is Carried else None
            form.append((node.operation, node.part, owners.setdefault(owner, len(owners)), body))
    dimensions = tuple(owner.dimensions for owner in owners if type(owner) is Body)
    return (tuple(form), tuple(places[node] for node in formulas), dimensions), list(owners)


def _patterns(layout: Layout, owners: list[Any], count: int) -> Iterator[tuple[Ints, tuple[int, ...]]]:
    marks = [_marks(layout, owner) for owner in owners]
    pattern = [mark if type(mark) is int else int(mark[0]) for mark in marks]
    mixed = [n for n, mark in enumerate(marks) if type(mark) is not int and len(mark) > 1 and (mark != mark[0]).any()]
    if not mixed:
        yield np.arange(count), tuple(pattern)
        return
    labels = np.zeros(count, int)
    for number in mixed:
        labels = np.unique(3 * labels + marks[number], return_inverse=True)[1]
    order = np.argsort(labels, kind="stable")
    for copies in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        for number in mixed:
            pattern[number] = int(marks[number][copies[0]])
        yield copies, tuple(pattern)


def _marks(layout: Layout, owner: Any) -> Any:
    if type(owner) is Body:
        return SLIDING if owner.is_controller else layout.freedom[owner.rows]
    if type(owner) is Carried:
        return owner.vectors.any(axis=1)
    return owner.values != 0 if type(owner) is Parameter and owner.often_zero else 1


def _rows(body: Body, copies: Ints, layout: Layout) -> Ints:
    """A controller's rows count back from the last slot."""
    return chosen(body.rows, copies) + (len(layout.bodies.inverse_mass) if body.is_controller else 0)


def _index(batch: Batch, name: Any, layout: Layout) -> Ints:
    if name in batch.columns:
        return batch.columns[name]
    owner = batch.owners[name]
    return (
        layout.address(owner, batch.copies) if isinstance(owner, Stored | Sum) else _rows(owner, batch.copies, layout)
    )


def _parameter(batch: Batch, number: int, layout: Layout) -> Floats:
    """A column for each part."""
    owner = batch.owners[number]
    if isinstance(owner, Parameter):
        return chosen(owner.values, batch.copies)[:, None]
    rows, vectors = chosen(owner.body.rows, batch.copies), chosen(owner.vectors, batch.copies)
    return rotated(inverted(layout.orientations[rows]), vectors) if layout.freedom[rows[0]] == TURNING else vectors


def assembled(layout: Layout, groups: Iterable[Iterable[Batch]]) -> tuple[Batches, list[int]]:
    """Within a group, batches of one routine become one. Also returns how many each group then has."""
    merged, sizes = list[list[Batch]](), []
    for group in groups:
        alike: dict[Hashable, list[Batch]] = {}
        for batch in group:
            if batch.routine.address:
                alike.setdefault((batch.routine.address, batch.target), []).append(batch)
        merged += alike.values()
        sizes.append(len(alike))
    tables = [_tables(layout, batches) for batches in merged]
    indices, parameters = ([table[part].ravel() for table in tables] for part in (0, 1))
    return Batches(
        routine=np.array([batches[0].routine.address for batches in merged], int),
        count=np.array([len(table[0]) for table in tables], int),
        index_start=np.cumsum([0, *map(len, indices)]),
        parameter_start=np.cumsum([0, *map(len, parameters)]),
        target=np.array([batches[0].target for batches in merged], int),
        indices=np.concatenate([*indices, np.zeros(0, np.uint32)]),
        parameters=np.concatenate([*parameters, np.zeros(0)]),
    ), sizes


def _tables(layout: Layout, batches: list[Batch]) -> tuple[Ints, Floats]:
    routine, count, start = batches[0].routine, sum(len(batch.copies) for batch in batches), 0
    indices, parameters = np.empty((count, len(routine.indices)), np.uint32), np.empty((count, len(routine.parameters)))
    for batch in batches:
        rows, start = slice(start, start + len(batch.copies)), start + len(batch.copies)
        for column, name in enumerate(routine.indices):
            indices[rows, column] = _index(batch, name, layout)
        values = {number: _parameter(batch, number, layout) for number in {number for number, _ in routine.parameters}}
        for column, (number, part) in enumerate(routine.parameters):
            parameters[rows, column] = values[number][:, part]
    return indices, parameters
