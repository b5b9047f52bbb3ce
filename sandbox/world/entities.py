"""Gives every entity of a scene its id and its name, in the order of the file."""

from itertools import count
from typing import Any

import numpy as np

from sandbox.language import tr
from sandbox.physics.bundle import Ints
from sandbox.scene.block import MAX_ENTITIES, Block
from sandbox.scene.file import SceneFile
from sandbox.scene.keys import Entity
from sandbox.world.naming import EntityIds, EntityNames

RESERVED = ("t", "energy", "gravity", "hand", "impacts")


class Entities:
    """Entity 0 is the ground."""

    def __init__(self, file: SceneFile, parameters: dict[str, float]) -> None:
        self.blocks: list[Block[Any]] = [
            Block(file, (kind, index), spec, parameters)
            for kind, table in file.document
            if isinstance(table, tuple)
            for index, spec in enumerate(table)
            if isinstance(spec, Entity)
        ]
        self.blocks.sort(key=lambda block: file.source.line(block.location))
        self.first: dict[Block[Any], int] = {}
        total = 1
        for block in self.blocks:
            self.first[block], total = total, total + block.count
            block.require(
                "repeat",
                total <= MAX_ENTITIES + 1,
                tr("a scene may have at most {max_entities:,} entities", max_entities=MAX_ENTITIES),
            )

        self.names = EntityNames(["ground"] * total)
        self.by_name = EntityIds(self.names, {})
        for block in self.blocks:
            if block.spec.name is not None:
                self._register(block, block.names("name", block.spec.name))
        for block, first in self.first.items():
            if block.spec.name is None:
                self.by_name.number(block.kind, range(first, first + block.count))
        self.by_name.given.setdefault("ground", 0)

    def ids(self, block: Block[Any]) -> Ints:
        return self.first[block] + np.arange(block.count)

    def of_kind(self, *kinds: str) -> list[Block[Any]]:
        return [block for block in self.blocks if block.kind in kinds and block.count]

    def _register(self, block: Block[Any], names: list[str]) -> None:
        first, fresh = self.first[block], dict(zip(names, count(self.first[block]), strict=False))
        self.names.stems[first : first + block.count], given = names, self.by_name.given
        is_unique = len(fresh) == len(names) and fresh.keys().isdisjoint(given)
        if is_unique and fresh.keys().isdisjoint(RESERVED) and "-" not in "".join(names):
            given |= fresh
            return
        for entity, name in enumerate(names, first):  # to find the one at fault
            if given.setdefault(name, entity) != entity:
                cure = tr('; number the copies, as in "{name}{{i+1}}"', name=name) if given[name] >= first else ""
                raise block.error("name", tr("the name '{name}' is used twice{cure}", name=name, cure=cure))
            if name in RESERVED:
                raise block.error("name", tr("'{name}' is the name of a built-in quantity; choose another", name=name))
            if "-" in name:
                raise block.error("name", tr("'{name}' is not a name: the number in braces is negative", name=name))
