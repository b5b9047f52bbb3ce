"""[[bar]]: a thin, uniform rod with round ends. One much wider than it is long is a disc."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body
from sandbox.language import tr
from sandbox.physics.rotations import rotations_from_x
from sandbox.scene.fields import Scalar, Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world import convex, immersion
from sandbox.world.components import BAR, is_disc
from sandbox.world.drawing import Form, Tool
from sandbox.world.solid import THINNEST, BodyKeys, Geometry, Solid


class Bar(Solid):
    class Keys(BodyKeys):
        start: Vector = key("One end.", "m", REQUIRED, alias="from")
        to: Vector = key("The other end.", "m", REQUIRED)
        radius: Scalar | None = key("Metres; by default 1/40 of its length.", "m")

    tool = Tool(
        "Bar",
        Form.LINE,
        "Drag from one end of the bar to the other.",
        lambda drawn: {
            "from": drawn.start.point,
            "to": drawn.start.point + drawn.direction * (drawn.reach or 2 * drawn.unit),
        },
    )

    def measure(self) -> Geometry:
        block = self.block
        start, end = block.vector("from"), block.vector("to")
        length = np.linalg.norm(end - start, axis=1)
        block.require("to", length > THINNEST, tr("is the same point as 'from'"))
        radius = block.positive("radius", default=length / 40)
        extent = np.column_stack([length / 2, radius, radius])
        gyration = np.column_stack([radius**2 / 2, length**2 / 12, length**2 / 12])
        return Geometry(BAR, (start + end) / 2, rotations_from_x(end - start), extent, gyration)

    def colliders(self) -> Iterable[convex.Convex]:
        extent = self.geometry.extent
        (half, radius, _), flat = extent.T, is_disc(extent)
        yield convex.capsule(half, radius, 0, self.dimensions).where(~flat)
        yield (convex.rectangle(extent) if self.dimensions == 2 else convex.cylinder(half, radius, 0)).where(flat)

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        half, radius, _ = self.halves()
        return immersion.cylinder(plane.depth(body.position), self.rises(body, plane)[0], radius, half)
