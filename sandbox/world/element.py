"""What an element is: one kind of table in a scene file, with all that follows from it."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from sandbox.errors import suggest
from sandbox.formula.graph import TIME, Node, apply
from sandbox.formula.laws import Law, Pairs, Term
from sandbox.formula.leaves import Body, Carried, Parameter, Written, parameter, reads, stored_rows
from sandbox.formula.vector import Vector
from sandbox.interrupt import drop_if_stopped
from sandbox.language import phrase, tr
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.model import GROUND
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.scene.block import Block
from sandbox.scene.expression import Expression, Name, Number
from sandbox.scene.fields import Attachment
from sandbox.scene.keys import Entity
from sandbox.world.absence import among_present
from sandbox.world.components import ANCHOR, DriveTable, JointTable, LinkTable, Points
from sandbox.world.drawing import Tool
from sandbox.world.figures import Figure
from sandbox.world.situation import Actions
from sandbox.world.store import ComponentStore
from sandbox.world.switches import Switch, with_switches
from sandbox.world.timed import continuous, timed, uses_time
from sandbox.world.tracing import Tracer

ORDERS, EVENTS = "orders", "events"  # regions of the state


@dataclass(frozen=True)
class End:
    """A point of a body, for each copy."""

    points: Points
    body: Body
    arm: Vector  # from the centre of mass, in world axes

    @cached_property
    def position(self) -> Vector:
        return self.body.position + self.arm

    @cached_property
    def velocity(self) -> Vector:
        return self.body.velocity + self.body.spin.cross(self.arm)


class Element:
    """One table of the file, with all its copies. Numbers are columns, and formulas stand for every copy at once.

    `read` checks the keys and sets the components. `laws` may then read any quantity of the scene.
    """

    Keys: ClassVar[type[Entity]]
    tool: ClassVar[Tool]  # how it is drawn with the mouse
    material: ClassVar[str] = "steel"
    quantities: ClassVar[Mapping[str, str]] = {}  # each with its unit. An attribute of that name has the formula.
    unlike_pymunk = phrase("it has nothing like the {kind} '{name}'")  # why pymunk stands aside, where it must
    typed_key = ""  # that holds an expression of the user's, if its laws have one

    links: LinkTable | None = None
    joints: JointTable | None = None
    joint_points: Points | None = None
    drives: DriveTable | None = None
    landmarks: Points | None = None  # other places that belong in the picture

    def __init_subclass__(cls) -> None:
        if "Keys" in vars(cls):
            cls.Keys.element = cls

    def __init__(self, block: Block[Any], world: ComponentStore, entities: Ints) -> None:
        self.block, self.spec, self.world, self.entities = block, block.spec, world, entities
        self.dimensions = block.dimensions
        self.counters: list[Any] = []  # that its loose laws read: see `counters.py`
        drop_if_stopped()
        self.read()

    def read(self) -> None:
        pass

    def connect(self) -> None:
        """For what needs other elements: every table has now been read."""

    def figures(self) -> Iterable[Figure]:
        return ()

    def laws(self) -> Iterable[Law | Term | Pairs]:
        """Loose laws have a copy for each of the table's. A Term or Pairs says for itself whose its copies are."""
        return ()

    @property
    def is_watched(self) -> bool:
        """Whether it has a `condition` and `actions`, as an event has, or a link that can break."""
        return getattr(self.spec, "breaks_at", None) is not None

    @cached_property
    def condition(self) -> Node:
        """Positive where it holds."""
        return self.strain - self.number("breaks_at", self.block.positive)

    @property
    def strain(self) -> Node:
        """The size of the force that could break it."""
        raise NotImplementedError

    def actions(self) -> Iterable[Actions]:
        return [Actions(entity, breaks=True, removed=(entity,)) for entity in self.entities.tolist()]

    @cached_property
    def is_active(self) -> Flags:
        """For each copy, as the file and the events so far have left it."""
        active, changed = self.block.flag("active", default=True), dict(self.world.situation.presence)
        return np.array(list(map(changed.get, self.entities.tolist(), active))) if changed else active

    @cached_property
    def is_late(self) -> bool:
        """Whether an event has added a copy."""
        return any(entity in self.entities for (entity, _), _ in self.world.situation.poses)

    def formed(self, rows: Ints) -> Floats:
        """The pose of a body of each copy when that came to be: its position, its quaternion and its 2D angle."""
        bodies, kept = self.world.bodies, dict(self.world.situation.poses)
        rows = np.broadcast_to(rows, self.block.count)
        start = np.column_stack([bodies.position[rows], bodies.orientation[rows], bodies.angle[rows]])
        return np.array(list(map(kept.get, zip(self.entities.tolist(), rows.tolist(), strict=True), start)))

    def turned(self, rows: Ints) -> Floats:
        """How those bodies had by then turned since the start."""
        return composed(self.formed(rows)[:, 3:7], inverted(self.world.bodies.orientation[rows]))

    def _leaf_when_formed(self, leaf: Node) -> Any:
        owner, part = leaf.owner, leaf.part
        match leaf.operation:
            case "position" | "angle":
                return self.formed(owner.rows)[:, -1 if part is None else part]
            case "orientation":
                return self.formed(owner.rows)[:, 3 + (part + 1) % 4]
            case "carried":
                return rotated(self.turned(owner.body.rows), owner.vectors)[:, part]
        return self.world.leaf_at_start(leaf)

    def add_to_pymunk(self, rig: Any) -> None:
        """Builds whatever pymunk has a faithful part for: see `solvers/pymunk_rig.py`."""

    @property
    def is_in_pymunk(self) -> bool:
        """Whether `add_to_pymunk` covers the loose laws. If not, forces are applied from outside, and pymunk stands
        aside for the rest."""
        return type(self).add_to_pymunk is not Element.add_to_pymunk

    @cached_property
    def terms(self) -> list[Term | Pairs]:
        found = list(self.laws())
        loose = [law for law in found if not isinstance(law, Term | Pairs)]
        own = [Term(self.entities, loose, self.is_in_pymunk, self.typed_key, self.counters)] if loose else []
        return own + [term for term in found if isinstance(term, Term | Pairs)]

    @cached_property
    def located(self) -> list[tuple[Term | Pairs, list[Switch]]]:
        """Its terms among the bodies that are present, each with the switches that its jumps have been made."""
        terms = (among_present(self.world, term) for term in self.terms)
        return [with_switches(term) if isinstance(term, Term) else (term, []) for term in terms]

    @property
    def located_terms(self) -> list[Term | Pairs]:
        return [term for term, _ in self.located]

    def number(self, key: str, read: Callable[[str], Floats] | None = None, often_zero: bool = False) -> Node:
        """A key as a leaf. `read` is one of the Block's readers, and by default refuses a negative value."""
        given = self.block.given(key)
        return parameter((read or self.block.not_negative)(key), given and Written(self.block, given), often_zero)

    def vector(self, values: Floats, written: Any = None) -> Vector:
        """Constant in world axes. An axis along which it is 0 throughout is left out."""
        parts = [Written(self.block, each) for each in written] if written else [None] * 3
        return Vector(*(parameter(values[:, axis], parts[axis], True) for axis in range(self.dimensions)))

    def initial(self, formula: Node) -> Node:
        """Its value at the start, or when an event added the element."""
        values = self.world.at_start(formula, self._leaf_when_formed if self.is_late else None)
        return Node("parameter", (), Parameter(np.atleast_1d(values), initial=formula))

    def values(self, leaf: Node) -> Floats:
        """At the start, for each copy."""
        return np.broadcast_to(self.world.at_start(leaf), self.block.count)

    def typed(
        self,
        key: str,
        tree: Expression | None = None,
        copies: Ints | None = None,
        bound: Mapping[str, Node | Body] | None = None,
    ) -> Node:
        """An expression that a law may use. `copies` says which of the table's each of the formula's own is."""
        return Tracer(self.world.vocabulary, self.block, key, copies, bound, True).trace(tree or self.block.given(key))

    def given_motion(self, key: str) -> Node:
        """A key that may use `t`, but no other quantity."""
        if not uses_time([self.block.given(key)]):
            return self.number(key, self.block.number)
        return timed(self.world, self.block, key, self.block.given(key))

    def moving_vector(self, key: str, entries: tuple[Expression, ...]) -> Vector:
        """One that may use `t`."""
        self.block.vector(key, (Number(0.0),) * len(entries))  # refuses the wrong count
        return Vector(*(continuous(self.world, self.block, key, entry) for entry in entries))

    def shared_flag(self, key: str) -> bool:
        flags = self.block.flag(key)
        self.block.require(key, flags == flags[0], tr("must be the same for every copy"))
        return bool(flags[0])

    def require_only(self, key: str, node: Node, operations: Set[str], problem: str) -> None:
        self.block.require(key, reads(node) <= operations, problem)

    @staticmethod
    def changes(node: Node) -> bool:
        return bool(reads(node))

    def orders(self, copies: Ints | None = None) -> tuple[Vector, Node]:
        """What a controller or an analysis adds to a drive's value or a PID's target, and whether it mutes the own."""
        rows = self.world.inputs.index(self.world.names[self.entities[0]]) + np.arange(self.block.count)
        *order, mute, frequency = stored_rows(ORDERS, rows if copies is None else rows[copies], 5)
        return Vector(*order) * apply("cos", frequency * TIME), mute

    def body(self, rows: Ints) -> Body:
        return Body(rows, self.dimensions)

    def rows(self, key: str, name: Name | None) -> Ints:
        """The named body of each copy, or the ground."""
        if name is None:
            return np.full(self.block.count, GROUND)
        known = self.world.body_rows
        try:
            return np.fromiter(map(known.__getitem__, self.block.names(key, name)), int)
        except KeyError as missing:
            raise self.block.error(
                key, tr("there is no body '{name}'{hint}", name=missing.args[0], hint=suggest(missing.args[0], known))
            ) from None

    def end(self, key: str, given: Attachment) -> End:
        if uses_time(given.at):
            self.block.require(
                key, given.body is None, tr("a point of a body cannot move with t; only a fixed one can")
            )
            return self.end_at(self.anchor(key, given.at))
        rows = self.rows(key, given.body)
        at = self.world.bodies.position[rows] if given.at is None else self.block.vector(key, given.at)
        return self.end_at(Points(rows, at), given.at)

    def anchor(self, key: str, entries: Any) -> Points:
        """A fixed point that moves, as a body of its own."""
        rows = self.world.add_given_points(self, "anchor", ANCHOR, self.moving_vector(key, entries))
        return Points(rows, self.world.bodies.position[rows])

    def end_at(self, points: Points, written: Any = None) -> End:
        body, arms = self.body(points.body), points.at - self.world.bodies.position[points.body]
        if written is None and not arms.any():
            return End(points, body, Vector())
        return End(points, body, Carried(body, arms, written and Written(self.block, written), True).vector)

    def members(self, key: str, names: Iterable[Name]) -> list[Ints]:
        """The bodies of a set, for each copy."""
        found: list[Iterable[Ints]] = [np.zeros((self.block.count, 0), int)]
        for name in names:
            if "*" not in name.text:
                found.append(self.rows(key, name)[:, None])
            else:
                self.block.afford(key, len(self.world.bodies))
                found.append([self._matching(key, pattern) for pattern in self.block.names(key, name)])
        return [np.unique(np.concatenate(parts)) for parts in zip(*found, strict=True)]

    def _matching(self, key: str, pattern: str) -> Ints:
        rows = self.world.bodies_fitting(pattern)
        self.block.require(key, len(rows) > 0, tr("no body's name fits '{pattern}'", pattern=pattern))
        return rows

    def each_member(self, key: str, names: Iterable[Name]) -> tuple[Ints, Ints]:
        """A row for each body of each copy's set: which copy, and which body."""
        sets = self.members(key, names)
        return np.repeat(np.arange(len(sets)), list(map(len, sets))), np.concatenate(sets)
