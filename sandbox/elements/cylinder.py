"""[[cylinder]]: a solid or hollow cylinder about its own z axis. In 2D it is a disc or a hoop."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import ZERO, Node
from sandbox.formula.leaves import Body, parameter
from sandbox.language import tr
from sandbox.physics.rotations import composed, quaternions_of, rotations_of
from sandbox.scene.fields import Scalar, Vector
from sandbox.scene.keys import key
from sandbox.world import convex, immersion
from sandbox.world.components import DRUM
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.solid import Geometry, PlacedKeys, Solid, rotations_from_z


def _drawn(drawn: Drawing) -> Drawn:
    axis = {"axis": drawn.plane[2]} if drawn.world.settings.dimensions == 3 else {}
    return {"position": drawn.start.point, "radius": drawn.radius(0.8), **axis}


class Cylinder(Solid):
    class Keys(PlacedKeys):
        radius: Scalar = key("Metres.", "m", 0.1)
        length: Scalar | None = key("Along its axis, in metres; by default, its radius.", "m")
        axis: Vector | None = key("In 3D; by default z.")
        bore: Scalar = key("Its inner radius, which sets its inertia and its look.", "m", 0)

    tool = Tool("Wheel", Form.CIRCLE, "Click to place a wheel or a pulley, or drag out its radius.", _drawn)

    def measure(self) -> Geometry:
        block = self.block
        radius, bore, rotation = block.positive("radius"), block.not_negative("bore"), self.rotation()
        block.require("bore", bore <= radius, tr("must not be more than the radius"))
        length = block.positive("length", default=radius)
        if self.spec.axis is not None:
            block.require("axis", self.dimensions == 3, tr("in 2D a cylinder's axis is z"))
            upright = rotations_from_z(block.direction("axis"))
            rotation = rotations_of(composed(quaternions_of(rotation), quaternions_of(upright)))
        polar = (radius**2 + bore**2) / 2
        gyration = np.column_stack([polar / 2 + length**2 / 12] * 2 + [polar])
        extent = np.column_stack([radius, radius, length / 2])
        return Geometry(DRUM, self.place(), rotation, extent, gyration, bore=bore)

    def colliders(self) -> Iterable[convex.Convex]:
        radius, _, half = self.geometry.extent.T
        yield convex.sphere(radius) if self.dimensions == 2 else convex.cylinder(half, radius, 2)

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        (radius, _, half), bore = self.halves(), parameter(self.geometry.bore, often_zero=True)
        depth, rise = plane.depth(body.position), self.rises(body, plane)[2] if self.dimensions == 3 else ZERO
        outer, inner = (immersion.cylinder(depth, rise, each, half) for each in (radius, bore))
        return outer[0] - inner[0], outer[1] - inner[1]
