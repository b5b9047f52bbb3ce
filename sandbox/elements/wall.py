"""[[wall]]: a fixed half-space."""

from collections.abc import Iterable

import numpy as np

from sandbox.physics.rotations import rotations_from_x
from sandbox.scene.fields import Vector
from sandbox.scene.keys import REQUIRED, key
from sandbox.world import convex
from sandbox.world.components import WALL
from sandbox.world.drawing import Drawing, Drawn, Form, Tool
from sandbox.world.solid import Geometry, Solid, SolidKeys


def _drawn(drawn: Drawing) -> Drawn:
    """It faces the bodies, or else upwards."""
    (_, up, out), places = drawn.plane, drawn.pose.position[drawn.world.moving]
    normal = np.cross(out, drawn.direction) if drawn.reach else up
    inside = places.mean(axis=0) - drawn.start.point if len(places) else up
    return {"position": drawn.start.point, "normal": normal if normal @ inside >= 0 else -normal}


class Wall(Solid):
    material = "stone"

    class Keys(SolidKeys):
        position: Vector = key("A point of its surface. It may use t.", "m", REQUIRED)
        normal: Vector = key("Points out of the wall, towards the bodies.", None, REQUIRED)

    tool = Tool("Wall", Form.LINE, "Click for a floor, or drag along a wall or a slope.", _drawn)

    def measure(self) -> Geometry:
        block, nothing = self.block, np.zeros((self.block.count, 3))
        return Geometry(WALL, self.place(), rotations_from_x(block.direction("normal")), nothing, nothing)

    def colliders(self) -> Iterable[convex.Convex]:
        yield convex.half_space(self.block.count)
