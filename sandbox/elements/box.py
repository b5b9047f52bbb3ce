"""[[box]]: a uniform cuboid, or in 2D a rectangle."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body
from sandbox.language import tr
from sandbox.physics.rotations import rotated
from sandbox.scene.fields import Scalar, Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world import convex, immersion
from sandbox.world.components import BOX
from sandbox.world.drawing import Form, Tool
from sandbox.world.solid import THINNEST, Geometry, PlacedKeys, Solid, depth_key


class Box(Solid):
    class Keys(PlacedKeys):
        size: Vector = key("Its sides, in metres.", "m", REQUIRED)
        depth: Scalar | None = depth_key()

    tool = Tool(
        "Box",
        Form.FRAME,
        "Click to place a box, or drag from corner to corner.",
        lambda drawn: dict(zip(("position", "size"), drawn.frame(0.8, 0.8), strict=True)),
    )

    def measure(self) -> Geometry:
        block = self.block
        extent = block.vector("size") / 2
        block.require("size", extent[:, : self.dimensions] > THINNEST, tr("every entry must be greater than 0"))
        block.require(
            "depth", self.dimensions == 2 or self.spec.depth is None, tr("in 3D that is the third entry of 'size'")
        )
        if self.dimensions == 2:
            extent[:, 2] = block.positive("depth", default=2 * extent[:, :2].min(axis=1)) / 2
        gyration = (np.roll(extent, 1, axis=1) ** 2 + np.roll(extent, 2, axis=1) ** 2) / 3
        return Geometry(BOX, self.place(), self.rotation(), extent, gyration)

    def colliders(self) -> Iterable[convex.Convex]:
        extent = self.geometry.extent
        yield convex.rectangle(extent) if self.dimensions == 2 else convex.cuboid(extent)

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        a, b, c = halves = self.halves()
        if self.dimensions == 3:
            lifts = [half * rise for half, rise in zip(halves, self.rises(body, plane), strict=True)]
            return immersion.cuboid(plane.depth(body.position), lifts, 8 * a * b * c, halves)
        arms = [
            body.carries(rotated(self.table.orientation, self.geometry.extent * corner)) for corner in convex.SQUARE
        ]
        return immersion.plate(plane, body.position, arms, 2 * c)
