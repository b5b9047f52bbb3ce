"""[[ball]]: a solid sphere, in 2D too."""

from collections.abc import Iterable

import numpy as np

from sandbox.scene.fields import Scalar
from sandbox.scene.keys import key
from sandbox.world import convex
from sandbox.world.components import BALL
from sandbox.world.solid import Geometry, PlacedKeys, Solid


class Ball(Solid):
    class Keys(PlacedKeys):
        radius: Scalar = key("Metres.", "m", 0.1)

    def measure(self) -> Geometry:
        extent = np.outer(self.block.positive("radius"), np.ones(3))
        return Geometry(BALL, self.block.vector("position"), self.block.axial("angle"), extent, 0.4 * extent**2)

    def colliders(self) -> Iterable[convex.Convex]:
        yield convex.sphere(self.geometry.extent[:, 0])
