"""[[ellipsoid]]: a uniform ellipsoid, or in 2D an ellipse."""

from collections.abc import Iterable

import numpy as np

from sandbox.formula.graph import Node, apply, total
from sandbox.formula.leaves import Body
from sandbox.language import tr
from sandbox.scene.fields import Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world import convex, immersion
from sandbox.world.components import ELLIPSOID
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.solid import THINNEST, Geometry, PlacedKeys, Solid


def _drawn(drawn: Drawing) -> Drawn:
    centre, sides = drawn.frame(1.2, 0.6)
    return {"position": centre, "radii": sides / 2}


class Ellipsoid(Solid):
    class Keys(PlacedKeys):
        radii: Vector = key("Its half axes, in metres.", "m", REQUIRED)

    tool = Tool("Ellipse", Form.FRAME, "Click to place an ellipsoid, or drag from corner to corner.", _drawn)

    def measure(self) -> Geometry:
        block = self.block
        radii = block.vector("radii")
        block.require("radii", radii[:, : self.dimensions] > THINNEST, tr("every entry must be greater than 0"))
        if self.dimensions == 2:  # a slice of an ellipsoid, as a ball is of a sphere
            radii[:, 2] = radii[:, :2].min(axis=1)
        gyration = (np.roll(radii, 1, axis=1) ** 2 + np.roll(radii, 2, axis=1) ** 2) / 5
        return Geometry(ELLIPSOID, self.place(), self.rotation(), radii, gyration)

    def colliders(self) -> Iterable[convex.Convex]:
        yield convex.ellipsoid(self.geometry.extent)

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        a, b, c = halves = self.halves()
        reach = apply(
            "norm", total((half * rise) ** 2 for half, rise in zip(halves, self.rises(body, plane), strict=True))
        )
        return immersion.ellipsoid(plane.depth(body.position), reach, 4 / 3 * np.pi * a * b * c)
