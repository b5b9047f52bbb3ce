"""Draws balls, boxes, bars, cylinders, ellipsoids and polygons."""

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rotations import composed, rotated
from sandbox.render.drawlist import Mesh, Prisms
from sandbox.view.brush import Brush, Paint, paint_of
from sandbox.view.stage import SMALLEST_BALL, Stage
from sandbox.world.build import Build
from sandbox.world.components import BALL, BAR, BOX, DRUM, ELLIPSOID, POLYGON, is_disc
from sandbox.world.outlines import is_convex
from sandbox.world.pose import Pose

HALO = 0.011  # of the stage
THINNEST_RIM = 0.09  # of the radius: an ideal hoop would not show
_Z_TO_X = np.array([[1, 0, 1, 0]]) / np.sqrt(2)


def as_prisms(outlines: list[Floats]) -> tuple[list[Prisms], list[int]]:
    """For each outline, which goes anticlockwise within ±1: its mesh, of two at most, and which of the mesh's it is."""
    keys = [outline.round(5).tobytes() for outline in outlines]
    distinct, found = dict(zip(keys, outlines, strict=True)), dict[bytes, tuple[Prisms, int]]()
    convex = {key: bool(is_convex(outline[None])[0]) for key, outline in distinct.items()}
    for are_convex in set(convex.values()):
        alike = [key for key in distinct if convex[key] == are_convex]
        mesh = Prisms([distinct[key] for key in alike], are_convex)
        found |= {key: (mesh, index) for index, key in enumerate(alike)}
    return [found[key][0] for key in keys], [found[key][1] for key in keys]


class BodyFigures:
    def __init__(self, build: Build, stage: Stage) -> None:
        world, bodies = build.world, build.world.bodies
        self.stage, self.bodies = stage, bodies
        self.paint = paint_of(world, bodies.entity)
        self._is_disc = (bodies.shape == BAR) & is_disc(bodies.extent)
        rolls = (bodies.shape == BALL) & (build.model.bodies.rotor >= 0) & (bodies.extent[:, 0] > 0.02 * stage.radius)
        self.paint.finish[:, 2] = rolls | self._is_disc | (np.isin(bodies.shape, (DRUM, ELLIPSOID)) & ~bodies.fixed)
        self.extent = np.where(
            (bodies.shape == BALL)[:, None],
            np.maximum(bodies.extent, SMALLEST_BALL * stage.radius * min(1, 5 / len(bodies) ** 0.5)),
            bodies.extent,
        )
        self.drawn = np.flatnonzero(np.isin(bodies.shape, (BALL, BOX, BAR, POLYGON, DRUM, ELLIPSOID)))
        self.typical_radius = (
            float(np.median(self.extent[self.drawn].min(axis=1))) if len(self.drawn) else stage.radius / 20
        )

        self._groups: dict[Mesh, Ints] = {
            mesh: np.flatnonzero(bodies.shape == shape)
            for mesh, shape in (("sphere", BALL), ("box", BOX), ("bar", BAR), ("ellipsoid", ELLIPSOID))
        }
        self.bore = np.minimum(bodies.bore, (1 - THINNEST_RIM) * bodies.extent[:, 0])
        for name, hollow in (("cylinder", False), ("tube", True)):
            self._groups[name] = np.flatnonzero((bodies.shape == DRUM) & ((bodies.bore > 0) == hollow))
        polygons = np.array(list(world.outlines), int)
        meshes, which = as_prisms([outline / bodies.extent[body] for body, outline in world.outlines.items()])
        self._groups |= {mesh: polygons[[each is mesh for each in meshes]] for mesh in dict.fromkeys(meshes)}
        self._outline = np.zeros(len(bodies), int)
        self._outline[polygons] = which

    def draw(self, brush: Brush, pose: Pose, chosen: Flags | None = None) -> None:
        for mesh, rows in self._groups.items():
            rows = rows if chosen is None else rows[chosen[rows]]
            self._draw(brush, pose, mesh, rows, self.paint[rows], 0.0)

    def highlight(self, brush: Brush, pose: Pose, body: int) -> None:
        glow = Paint(np.array([1.0, 0.93, 0.6, 0.3]), np.array([0.0, 1.0, 0.0]))
        for mesh, rows in self._groups.items():
            self._draw(brush, pose, mesh, rows[rows == body], glow, HALO * self.stage.nearby)

    def _draw(self, brush: Brush, pose: Pose, mesh: Mesh, rows: Ints, paint: Paint, margin: float) -> None:
        if not len(rows):
            return
        places, orientations, extents = (
            each.take(rows, axis=0) for each in (pose.position, pose.orientation, self.extent)
        )
        if mesh == "tube":
            extents[:, 1] = np.maximum(self.bore[rows] - 2 * margin, -margin)
        if mesh != "bar":
            brush.solids(mesh, places, orientations, extents + margin, paint, self._outline[rows])
            return
        half = rotated(orientations, extents * [1, 0, 0])
        brush.solids("cylinder", places, composed(orientations, _Z_TO_X), extents[:, ::-1] + margin, paint)
        caps = (extents[:, 1] + margin) * ~self._is_disc[rows]
        brush.spheres(places - half, caps, paint)
        brush.spheres(places + half, caps, paint)
