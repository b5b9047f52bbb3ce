"""One World that holds a copy of a scene for each run, so that every key is read and checked for all runs at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from copy import copy
from itertools import accumulate
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats, Ints
from sandbox.scene.block import Block, Column
from sandbox.scene.expression import Expression, Name, names_in, nodes
from sandbox.scene.fields import Table
from sandbox.scene.kinds import expressions_in
from sandbox.scene.parameters import Parameters, resolve
from sandbox.world.entities import Entities
from sandbox.world.naming import EntityIds, EntityNames
from sandbox.world.world import World

IDLE_TABLES = ("plot", "contact")  # these do nothing in a run where nothing can touch


class UnfitError(Exception):
    """These runs cannot go side by side, and so are run one by one."""


def require(condition: Any) -> None:
    if not np.all(condition):
        raise UnfitError


class Ensemble:
    """`rows` has the World's row for each run and each body of the single scene. All runs share the ground."""

    def __init__(self, single: World, points: Mapping[str, Floats]) -> None:
        self.single, self.runs = single, len(next(iter(points.values())))
        self._parameters = resolve(single.file, single.overrides, points)
        self.varied = {name for name, value in self._parameters.items() if np.ndim(value)}
        document, blocks = single.file.document, single.blocks
        shared = [document.world, document.run, *document.method, *(b.spec for b in blocks if b.kind == "contact")]
        require(not any(self.varied & set(names_in(each)) for table in shared for each in _expressions(table)))
        self._tags = [f"#{run}" for run in range(self.runs)]
        self.world = world = World(single.file, single.overrides, entities=_CopiedEntities(self))
        # These only scale equations, and must not depend on which runs are together.
        vars(world).update(size=single.size, lent_mass=single.lent_mass)
        self.run_of = self.runs_of(world.bodies.entity)
        self.rows = np.pad(1 + self.by_run(self.run_of[1:]), ((0, 0), (1, 0)))
        self.own_row = np.zeros(len(world.bodies), int)
        self.own_row[self.rows] = np.arange(self.rows.shape[1])
        require(self.rows.shape[1] == len(single.bodies) and world.present.all())
        for flags in ("fixed", "given", "collide"):
            require(getattr(world.bodies, flags)[self.rows] == getattr(single.bodies, flags))

    def runs_of(self, entities: Ints) -> Ints:
        """The ground's is −1."""
        world, blocks = self.world, [block for block in self.world.blocks if block.count]
        listed = np.concatenate([[-1], *(np.repeat(np.arange(self.runs), b.count // self.runs) for b in blocks)])
        others = [world.origin(entity) for entity in range(len(listed), len(world.names))]
        return np.append(listed, [index * self.runs // block.count for block, index in others]).astype(int)[entities]

    def by_run(self, runs: Ints) -> Ints:
        """Given the run of each of some things, a row for each run with the places of its own."""
        require(runs >= 0)
        require(np.bincount(runs, minlength=self.runs) * self.runs == len(runs))
        return np.argsort(runs, kind="stable").reshape(self.runs, -1)

    def sizes(self) -> Floats:
        """Of each run's scene, much as `World.size`."""
        world, links = self.world, self.world.links
        joints = np.repeat(world.joints.entity, world.joints.end_count)
        bodies = world.bodies[1:]
        parts = [
            (bodies.entity, bodies.position - bodies.extent),
            (bodies.entity, bodies.position + bodies.extent),
            (links.entity, links.first.at),
            (links.entity, links.second.at),
            (joints, world.joint_points.at),
        ]
        entities, points = (np.concatenate(column) for column in zip(*parts, strict=True))
        sizes = np.ptp(points[self.by_run(self.runs_of(entities)), : world.settings.dimensions], axis=1).max(axis=1)
        return np.where(sizes > 0, sizes, 1.0)

    def parameters(self, copies: int) -> Parameters:
        """For a table that has so many copies in each run."""
        values = copy(self._parameters)
        values.update({name: np.repeat(values[name], copies) for name in self.varied})  # type: ignore[misc]
        return values

    def tagged(self, names: Sequence[str]) -> list[str]:
        """The names of the single scene, as they are in each run in turn."""
        parts = [name.partition(".") for name in names]
        known = [(bool(self.single.ids.get(owner)), owner, dot + rest) for owner, dot, rest in parts]
        return [owner + tag + rest if is_own else owner + rest for tag in self._tags for is_own, owner, rest in known]


class CopiedBlock(Block[Any]):
    """A table with all its copies for the first run, then all for the second, and so on."""

    has_own_names = True

    def __init__(self, single: Block[Any], ensemble: Ensemble) -> None:
        vars(self).update(vars(single))
        self._single, self._ensemble = copy(single), ensemble
        self._single._generators = {}  # random() starts again
        self.count, self.parameters = single.count * ensemble.runs, ensemble.parameters(single.count)
        require(not ensemble.varied & _structural_names(single.spec))

    def random(self, key: str) -> Callable[[], Column]:
        return lambda: np.tile(self._single.random(key)(), self._ensemble.runs)

    def names(self, key: str, template: Name) -> list[str]:
        require("*" not in template.text)
        return self._ensemble.tagged(self._single.names(key, template))


class _CopiedEntities(Entities):
    def __init__(self, ensemble: Ensemble) -> None:
        single = ensemble.single
        kept = [block for block in single.blocks if block.kind not in IDLE_TABLES]
        self.blocks = [CopiedBlock(block, ensemble) for block in kept]
        self.first = dict(zip(self.blocks, accumulate((b.count for b in self.blocks), initial=1), strict=False))
        names = ["ground", *(name for block in kept for name in ensemble.tagged(single.names_from(block)))]
        self.names = EntityNames(names)
        self.by_name = EntityIds(self.names, dict(zip(names, range(len(names)), strict=True)))


def _expressions(table: Table) -> Iterator[Expression]:
    for _, given in table:
        yield from expressions_in(given)
        for inner in given if isinstance(given, list | tuple) else [given]:
            if isinstance(inner, Table):
                yield from _expressions(inner)


def _structural_names(table: Table) -> Set[str]:
    """Those that say how many things there are, or which is meant."""
    parts = (part for each in _expressions(table) for part in nodes(each))
    holes = [hole for part in parts if isinstance(part, Name) for hole in part.holes]
    names = {name for each in (*holes, *getattr(table, "repeat", ())) for name in names_in(each)}
    require(not any(getattr(part, "operation", "") == "random" for hole in holes for part in nodes(hole)))
    return names
