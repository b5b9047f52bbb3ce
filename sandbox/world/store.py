"""A scene's entities and component tables, which its elements read and add to. It knows no kind of element."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fnmatch import translate
from functools import cached_property, partial
from typing import Any, Protocol, TypeVar

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.formula.derivatives import rates
from sandbox.formula.graph import OPERATIONS, Node, interpreted
from sandbox.formula.leaves import Sum
from sandbox.formula.search import nearest
from sandbox.formula.vector import Vector
from sandbox.language import tr
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rotations import rotated
from sandbox.scene.block import Block
from sandbox.scene.file import SceneFile
from sandbox.scene.parameters import Overrides, resolve
from sandbox.world.components import (
    NOTHING,
    WALL,
    BodyTable,
    ChangingMass,
    Controller,
    DriveTable,
    JointTable,
    LinkTable,
    Plot,
    Points,
    Probe,
    ground,
)
from sandbox.world.entities import Entities
from sandbox.world.given_motion import GivenMotion
from sandbox.world.settings import read_settings
from sandbox.world.situation import Situation
from sandbox.world.switches import Switch
from sandbox.world.time_formulas import at_time
from sandbox.world.tracing import Names

Kind = TypeVar("Kind")


class Owner(Protocol):
    """Of parts that have no table of their own."""

    block: Block[Any]
    entities: Ints


class ComponentStore:
    # The World sets these as it reads the elements.
    vocabulary: Names
    bodies: BodyTable
    body_rows: dict[str, int]
    link_parts: list[LinkTable]
    joints: JointTable
    joint_points: Points
    landmarks: Points
    drives: DriveTable
    present: Flags  # by entity

    def __init__(self, file: SceneFile, overrides: Overrides, situation: Situation, entities: Entities | None) -> None:
        self.file, self.situation, self.overrides = file, situation, {**overrides, **dict(situation.values)}
        self.parameters = resolve(file, self.overrides)
        self.settings, self.entities = read_settings(file, self.parameters), entities or Entities(file, self.parameters)
        self.names, self.ids, self.blocks = self.entities.names, self.entities.by_name, self.entities.blocks
        # Elements add to these as they are read.
        self.outlines: dict[int, Floats] = {}  # by body: a polygon's corners about its centre, anticlockwise
        self.controllers: dict[str, Controller] = {}
        self.probes: dict[str, Probe] = {}
        self.plots: list[Plot] = []
        self.contact_rules: list[Any] = []
        self.given_motions: list[GivenMotion] = []
        self.changing_masses: list[ChangingMass] = []
        self.tables = np.zeros(0)  # of numbers that formulas look up
        self._unlisted: dict[int, tuple[Block[Any], int]] = {}  # the origins of the entities that are no tables' own
        self._elements: dict[Block[Any], Any] = {}
        self._fitting: dict[tuple[str, int], Ints] = {}  # by the pattern, and how many names there were

    def add_entities(self, names: list[str], block: Block[Any], copies: Ints) -> Ints:
        """Parts of a table that have no table of their own. A name that the user has taken gains a _."""
        for name, copy in zip(names, copies.tolist(), strict=True):
            while name in self.ids:
                name += "_"
            self._unlisted[self.ids.add(name)] = block, copy
        return np.arange(len(self.names) - len(names), len(self.names))

    def add_points(self, owner: Owner, role: str, shape: int, position: Floats, velocity: Floats) -> Ints:
        """Bodies of no size, one for each row, that the solver moves and that count as fixed. Returns their rows."""
        copies, first = np.arange(len(position)), len(self.bodies)
        names = [f"{self.names[entity]}_{role}" for entity in owner.entities[copies]]
        points = ground()[0 * copies]
        points = replace(points, entity=self.add_entities(names, owner.block, copies), shape=points.shape + shape)
        self.bodies = BodyTable.concatenate(
            [self.bodies, replace(points, position=position, velocity=velocity, given=points.fixed)]
        )
        self.body_rows |= dict(zip(self.names_in(points), (first + copies).tolist(), strict=True))
        return first + copies

    def add_given_points(self, owner: Owner, role: str, shape: int, path: Vector) -> Ints:
        starts = (at_time(each, owner.block.count) for each in (path, rates(path)))
        rows = self.add_points(owner, role, shape, *starts)
        self.given_motions.append(GivenMotion(self.settings.dimensions, self.bodies.entity[rows], path, Vector()))
        return rows

    def add_table(self, numbers: Floats) -> int:
        """Returns where it starts."""
        self.tables = np.append(self.tables, numbers)
        return len(self.tables) - numbers.size

    @cached_property
    def lent_mass(self) -> float:
        """What the solver takes for the mass of a body whose motion is given. Any would do; a like one keeps digits."""
        return float(self.bodies.mass[self.moving].max(initial=0)) or 1.0

    def element(self, entity: int) -> tuple[Any, int]:
        """The element that an entity is part of, and which of its copies."""
        block, copy = self.origin(entity)
        return self._elements[block], copy

    def elements_of(self, kind: type[Kind]) -> list[Kind]:
        return [element for element in self._elements.values() if isinstance(element, kind)]

    def attribute(self, name: str) -> Floats:
        """By body: one of those that formulas may read."""
        bodies = self.bodies
        if name.startswith("inertia"):
            return bodies.inertia[:, "xyz".index(name[-1])]
        return (
            bodies.orientation[:, "wxyz".index(name[1])] if name[0] == "q" and len(name) == 2 else getattr(bodies, name)
        )

    def at_start(self, formula: Node, leaf: Callable[[Node], Any] | None = None) -> Any:
        """Its value for each copy, with the bodies as the file gives them."""
        reading = {"entry": lambda index: self.tables[index.astype(int)], "nearest": partial(nearest, self.tables)}
        return interpreted([formula], leaf or self.leaf_at_start, OPERATIONS | reading)[0]

    def leaf_at_start(self, leaf: Node) -> Any:
        owner, part, bodies = leaf.owner, leaf.part, self.bodies
        match leaf.operation:
            case "number":
                return part
            case "parameter":
                return owner.values
            case "carried":
                return owner.vectors[:, part]
            case "position" | "velocity" | "spin" as column if not owner.is_controller:
                return getattr(bodies, column)[owner.rows, part]
            case "orientation":
                return bodies.orientation[owner.rows, (part + 1) % 4]
            case "angle" | "attribute":
                return self.attribute(part or "angle")[owner.rows]
            case "stored" if isinstance(owner.region, Switch):
                return np.nan  # which follows its formula
            case "derived" if isinstance(owner, Sum):
                return sum(np.broadcast_to(self.at_start(node), count).sum() for count, node in owner.parts)
        return 0.0

    def row(self, table: BodyTable | LinkTable | JointTable | DriveTable, name: str) -> int | None:
        """The named entity's row in a table, if it has that component."""
        entity = self.ids.get(name, -1)
        row = int(np.searchsorted(table.entity, entity))
        return row if row < len(table) and table.entity[row] == entity else None

    def names_in(self, table: BodyTable | LinkTable | JointTable | DriveTable) -> list[str]:
        return self.names.of(table.entity.tolist())

    def fitting(self, pattern: str) -> Ints:
        """The entities whose names fit a pattern such as "ball*". The ground fits none."""
        if (key := (pattern, len(self.names))) not in self._fitting:
            fits = np.fromiter(map(re.compile(translate(pattern)).match, self.names), bool)
            self._fitting[key] = 1 + np.flatnonzero(fits[1:])
        return self._fitting[key]

    def bodies_fitting(self, pattern: str) -> Ints:
        return np.flatnonzero(np.isin(self.bodies.entity, self.fitting(pattern)))

    def movable_body(self, name: str) -> int:
        if (body := self.row(self.bodies, name)) is None:
            raise SceneError(
                tr(
                    "there is no body '{name}'{hint}",
                    name=name,
                    hint=suggest(str(name), self.names_in(self.bodies[self.moving])),
                )
            )
        if self.bodies.fixed[body]:
            raise SceneError(tr("'{name}' is fixed; choose a body that can move", name=name))
        return body

    def drive(self, name: str) -> int:
        if (row := self._drive_rows.get(name)) is None:
            raise SceneError(
                tr(
                    "there is no force or torque '{name}'{hint}",
                    name=name,
                    hint=suggest(str(name), self.names_in(self.drives)),
                )
            )
        return row

    @cached_property
    def _drive_rows(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names_in(self.drives))}

    def origin(self, entity: int) -> tuple[Block[Any], int]:
        """The table of the file that made an entity, and which of its copies this is."""
        if entity in self._unlisted:
            return self._unlisted[entity]
        index = int(np.searchsorted(self._block_starts, entity, side="right")) - 1
        return self.blocks[index], int(entity - self._block_starts[index])

    def names_from(self, block: Block[Any]) -> Sequence[str]:
        first = self.entities.first[block]
        return self.names[first : first + block.count]

    @cached_property
    def _block_starts(self) -> Ints:
        return np.cumsum([1, *(block.count for block in self.blocks)])

    @cached_property
    def inputs(self) -> list[str]:
        """What a state has an order for: the drives, then the controllers."""
        return [*self.names_in(self.drives), *self.controllers]

    @cached_property
    def moving(self) -> Ints:
        return np.flatnonzero(~self.bodies.fixed)

    @cached_property
    def joint_start(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.joints.end_count)])

    @cached_property
    def links(self) -> LinkTable:
        return LinkTable.concatenate(self.link_parts)

    @cached_property
    def corners(self) -> Floats:
        """The lowest and highest corner of a box around the scene at the start, walls aside."""
        shown = (self.bodies.shape != NOTHING) & (self.bodies.shape != WALL)
        place, reach, orientation = (
            getattr(self.bodies, each)[shown] for each in ("position", "extent", "orientation")
        )
        turned = orientation[:, 0] != 1
        reach[turned] = np.abs(rotated(orientation[turned, None], reach[turned, None] * np.eye(3))).sum(axis=1)
        ends = [end for part in self.link_parts for end in (part.first, part.second)]
        clouds = place - reach, place + reach, *(each.at for each in (*ends, self.joint_points, self.landmarks))
        if not len(points := np.vstack(clouds)):
            return np.array([[-0.5] * 3, [0.5] * 3])
        return np.array([[axis.min(), axis.max()] for axis in points.T]).T  # by columns, which is far quicker

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.corners, axis=0)[: self.settings.dimensions].max()) or 1.0
