"""[[polygon]]: a uniform plate in 2D, convex or not."""

from collections.abc import Iterable, Iterator

import numpy as np

from sandbox.formula.graph import Node
from sandbox.formula.leaves import Body
from sandbox.language import tr
from sandbox.physics.bundle import Floats
from sandbox.scene.fields import Scalar, Vector
from sandbox.scene.keys import MOST_POINTS, REQUIRED, key
from sandbox.world import convex, immersion
from sandbox.world.components import POLYGON
from sandbox.world.drawing import Form, Tool
from sandbox.world.outlines import convex_pieces, crosses_itself, is_convex
from sandbox.world.solid import BodyKeys, Geometry, Solid, depth_key


class Polygon(Solid):
    class Keys(BodyKeys):
        vertices: list[Vector] = key("Its corners in order.", "m", REQUIRED, min_length=3, max_length=MOST_POINTS)
        depth: Scalar | None = depth_key()

    tool = Tool(
        "Polygon",
        Form.OUTLINE,
        "Click each corner and then the first again, or draw its outline freehand.",
        lambda drawn: {"vertices": list(drawn.points[:-1])},
        only_2d=True,
    )

    def measure(self) -> Geometry:
        block = self.block
        block.require("vertices", self.dimensions == 2, tr("polygons exist only in 2D; use a box in 3D"))
        block.afford("vertices", len(self.spec.vertices) ** 2)
        corners = np.stack([block.vector("vertices", vertex) for vertex in self.spec.vertices], axis=1)
        origin = corners.mean(axis=1, keepdims=True)
        corners = corners - origin
        clockwise = np.cross(corners, np.roll(corners, -1, axis=1))[..., 2].sum(axis=1) < 0
        corners[clockwise] = corners[clockwise, ::-1]
        following = np.roll(corners, -1, axis=1)
        areas = np.cross(corners, following)[..., 2] / 2
        area = areas.sum(axis=1)
        simple = (area > 0).all() and (following - corners).any(axis=2).all() and not crosses_itself(corners)
        block.require(
            "vertices", simple, tr("must go once round the shape, in order, with no point twice and no sides crossing")
        )
        centre = (areas[..., None] * (corners + following)).sum(axis=1) / (3 * area[:, None])
        moments = areas * (corners**2 + corners * following + following**2).sum(axis=2) / 6
        gyration = np.outer(moments.sum(axis=1) / area - (centre**2).sum(axis=1), np.ones(3))
        corners -= centre[:, None]
        extent = np.abs(corners).max(axis=1)
        extent[:, 2] = block.positive("depth", default=0.4 * np.sqrt(area)) / 2
        return Geometry(POLYGON, origin[:, 0] + centre, np.zeros_like(centre), extent, gyration, list(corners))

    def colliders(self) -> Iterable[convex.Convex]:
        corners = np.array(self.geometry.outlines)
        whole = is_convex(corners)
        yield convex.polygon(corners).where(whole)
        for copy in np.flatnonzero(~whole).tolist():
            yield from self._pieces(copy, corners[copy])

    def _pieces(self, copy: int, corners: Floats) -> Iterator[convex.Convex]:
        return (convex.polygon(corners[None, piece]).of_copy(copy) for piece in convex_pieces(corners))

    def immersed(self, body: Body, plane: immersion.Plane) -> tuple[Node, Node]:
        arms = [body.carries(corner) for corner in np.array(self.geometry.outlines).swapaxes(0, 1)]
        return immersion.plate(plane, body.position, arms, 2 * self.halves()[2])
