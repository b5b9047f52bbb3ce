"""[[ball]]: a solid sphere, in 2D too."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body
from sandbox.scene.fields import Scalar
from sandbox.scene.keys import key
from sandbox.world import convex, immersion
from sandbox.world.components import BALL
from sandbox.world.drawing import Form, Tool
from sandbox.world.solid import Geometry, PlacedKeys, Solid


class Ball(Solid):
    class Keys(PlacedKeys):
        radius: Scalar = key("Metres.", "m", 0.1)

    tool = Tool(
        "Ball",
        Form.CIRCLE,
        "Click to place a ball, or drag out its radius.",
        lambda drawn: {"position": drawn.start.point, "radius": drawn.radius(0.3)},
    )

    def measure(self) -> Geometry:
        extent = np.outer(self.block.positive("radius"), np.ones(3))
        return Geometry(BALL, self.place(), self.rotation(), extent, 0.4 * extent**2)

    def colliders(self) -> Iterable[convex.Convex]:
        yield convex.sphere(self.geometry.extent[:, 0])

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        radius = self.halves()[0]
        return immersion.ellipsoid(plane.depth(body.position), radius, 4 / 3 * np.pi * radius**3)
