"""[[pole]]: a fixed post to tie things to. It stands along z, except in a 3D world whose up is y."""

from collections.abc import Iterable
from typing import Annotated

import numpy as np

from sandbox.scene.fields import Scalar, Vector, one_of
from sandbox.scene.keys import key
from sandbox.world import convex
from sandbox.world.components import CONE, CYLINDER
from sandbox.world.drawing import Form, Tool
from sandbox.world.solid import Geometry, Solid, SolidKeys, position_key


class Pole(Solid):
    material, collides = "copper", False

    class Keys(SolidKeys):
        position: Vector = position_key()
        radius: Scalar = key("Metres.", "m", 0.05)
        height: Scalar | None = key("Metres; by default four radii.", "m")
        shape: Annotated[str, one_of("cylinder", "cone")] = key("How the pole looks.", None, "cylinder")

    tool = Tool(
        "Pole",
        Form.CIRCLE,
        "Click to place a fixed post, or drag out its radius. A rope slides over it.",
        lambda drawn: {"position": drawn.start.point, "radius": drawn.radius(0.1)},
    )

    def measure(self) -> Geometry:
        block = self.block
        radius = block.positive("radius")
        extent = np.column_stack([radius, radius, block.positive("height", default=4 * radius) / 2])
        upright = self.dimensions == 3 and self.world.settings.up == "y"
        rotation = np.tile([-np.pi / 2 * upright, 0.0, 0.0], (block.count, 1))
        return Geometry(CONE if self.spec.shape == "cone" else CYLINDER, self.place(), rotation, extent, extent)

    def colliders(self) -> Iterable[convex.Convex]:
        radius, _, half = self.geometry.extent.T
        yield convex.sphere(radius) if self.dimensions == 2 else convex.cylinder(half, radius, 2)
