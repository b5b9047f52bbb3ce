"""The World: a scene at given parameter values, as entities and component tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sandbox.errors import SceneError, suggest
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rotations import rotated
from sandbox.scene.block import Block
from sandbox.scene.load import SceneFile
from sandbox.scene.parameters import Overrides, resolve
from sandbox.world.bodies import read_bodies
from sandbox.world.components import (
    NOTHING,
    WALL,
    BodyTable,
    DriveTable,
    Formula,
    JointTable,
    LinkTable,
    LookTable,
    Plot,
    Points,
    Probe,
    Series,
)
from sandbox.world.connections import Connections
from sandbox.world.controllers import Controller, read_controllers
from sandbox.world.entities import Entities
from sandbox.world.formulas import bind
from sandbox.world.looks import read_looks
from sandbox.world.settings import Settings, read_settings


@dataclass(frozen=True)
class World:
    file: SceneFile
    overrides: Overrides
    parameters: dict[str, float]
    settings: Settings
    names: list[str]  # by entity id
    ids: dict[str, int]
    bodies: BodyTable
    outlines: dict[int, Floats]
    links: LinkTable
    laws: list[Formula]
    joints: JointTable
    joint_points: Points
    drives: DriveTable
    drive_values: list[Formula]
    controllers: dict[str, Controller]
    blocks: list[Block[Any]]  # in the order of their entities
    looks: LookTable
    probes: dict[str, Probe]
    plots: list[Plot]

    def row(self, table: BodyTable | LinkTable | JointTable | DriveTable, name: str) -> int | None:
        """The named entity's row in a table, if it has that component."""
        entity = self.ids.get(name, -1)
        row = int(np.searchsorted(table.entity, entity))
        return row if row < len(table) and table.entity[row] == entity else None

    def names_in(self, table: BodyTable | LinkTable | JointTable | DriveTable) -> list[str]:
        return [self.names[entity] for entity in table.entity.tolist()]

    def movable_body(self, name: str) -> int:
        if (body := self.row(self.bodies, name)) is None:
            raise SceneError(f"there is no body '{name}'{suggest(str(name), self.names_in(self.bodies[self.moving]))}")
        if self.bodies.fixed[body]:
            raise SceneError(f"'{name}' is fixed; choose a body that can move")
        return body

    def drive(self, name: str) -> int:
        if (row := self.row(self.drives, name)) is None:
            raise SceneError(f"there is no force or torque '{name}'{suggest(str(name), self.names_in(self.drives))}")
        return row

    def origin(self, entity: int) -> tuple[Block[Any], int]:
        """The table of the file that made an entity, and which of its copies this is."""
        index = int(np.searchsorted(self._block_starts, entity, side="right")) - 1
        return self.blocks[index], int(entity - self._block_starts[index])

    def names_from(self, block: Block[Any]) -> list[str]:
        first = self._block_starts[self.blocks.index(block)]
        return self.names[first : first + block.count]

    def assemblies(self, joints: Flags, through_fixed: bool) -> Ints:
        """A label for each body, shared by those that the chosen joints tie together. The ground ties none."""
        ends, counts, bodies = self.joint_points.body, self.joints.end_count, len(self.bodies)
        tied = np.repeat(joints, counts) & (ends != 0) & (through_fixed | ~self.bodies.fixed[ends])
        if not tied.any():
            return np.arange(bodies)
        from scipy.sparse import coo_array, csgraph  # slow to import

        owners, nodes = bodies + np.repeat(np.arange(len(counts)), counts), bodies + len(counts)
        graph = coo_array((np.ones(tied.sum()), (ends[tied], owners[tied])), (nodes, nodes))
        return csgraph.connected_components(graph, directed=False)[1][:bodies]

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
    def corners(self) -> Floats:
        """The lowest and highest corner of a box around the scene at the start, walls aside."""
        bodies = self.bodies[(self.bodies.shape != NOTHING) & (self.bodies.shape != WALL)]
        reach = np.abs(rotated(bodies.turn[:, None], bodies.extent[:, None] * np.eye(3))).sum(axis=1)
        ends = self.links.first.at, self.links.second.at, self.joint_points.at
        points = np.vstack([bodies.position - reach, bodies.position + reach, *ends])
        return np.array([points.min(axis=0), points.max(axis=0)] if len(points) else [[-0.5] * 3, [0.5] * 3])

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self.corners, axis=0)[: self.settings.dimensions].max()) or 1.0


def build_world(file: SceneFile, overrides: Overrides) -> World:
    parameters = resolve(file, overrides)
    settings = read_settings(file, parameters)
    entities = Entities(file, parameters)
    bodies, outlines = read_bodies(entities)
    connections = Connections(entities, bodies)
    return World(
        file=file,
        overrides=dict(overrides),
        parameters=parameters,
        settings=settings,
        names=entities.names,
        ids=entities.by_name,
        bodies=bodies,
        outlines=outlines,
        links=connections.links,
        laws=connections.laws,
        joints=connections.joints,
        joint_points=connections.joint_points,
        drives=connections.drives,
        drive_values=connections.drive_values,
        controllers=read_controllers(entities),
        blocks=entities.blocks,
        looks=read_looks(entities),
        probes={name: probe for block in entities.of_kind("probe") for name, probe in _probes(block, entities)},
        plots=[plot for block in entities.of_kind("plot") for plot in _plots(block)],
    )


def _probes(block: Block[Any], entities: Entities) -> list[tuple[str, Probe]]:
    names = [entities.names[entity] for entity in entities.ids(block)]
    for name in names:
        block.require("name", name not in block.parameters, f"'{name}' is also a parameter; rename one of them")
    values = bind(block, "value", block.spec.value)
    return [(name, Probe(value, block.spec.unit)) for name, value in zip(names, values, strict=True)]


def _plots(block: Block[Any]) -> list[Plot]:
    def series(key: str, given: Any) -> list[Series]:
        # A bare name is labelled as filled in: ball{i+1}.x becomes ball3.x.
        return [Series(getattr(value.tree, "text", given.text), value) for value in bind(block, key, given.tree)]

    copies = zip(series("x", block.spec.x), *(series("y", given) for given in block.spec.y), strict=True)
    return [Plot(block.spec.title, x, tuple(y)) for x, *y in copies]
