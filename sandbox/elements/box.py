"""[[box]]: a uniform cuboid, or in 2D a rectangle."""

from collections.abc import Iterable

import numpy as np

from sandbox.scene.fields import Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world import convex
from sandbox.world.components import BOX
from sandbox.world.solid import THINNEST, Geometry, PlacedKeys, Solid


class Box(Solid):
    class Keys(PlacedKeys):
        size: Vector = key("Its sides, in metres.", "m", REQUIRED)

    def measure(self) -> Geometry:
        block = self.block
        extent = block.vector("size") / 2
        block.require("size", extent[:, : self.dimensions] > THINNEST, "every entry must be greater than 0")
        if self.dimensions == 2:
            extent[:, 2] = extent[:, :2].min(axis=1)
        gyration = (np.roll(extent, 1, axis=1) ** 2 + np.roll(extent, 2, axis=1) ** 2) / 3
        return Geometry(BOX, block.vector("position"), block.axial("angle"), extent, gyration)

    def colliders(self) -> Iterable[convex.Convex]:
        extent = self.geometry.extent
        yield convex.rectangle(extent) if self.dimensions == 2 else convex.cuboid(extent)
