"""Draws what is fixed: poles, walls, and the stands that hold pivots up."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.physics.rotations import inverted, rotated
from sandbox.render.camera import Camera
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, Paint, material, paint_of
from sandbox.world.build import Build
from sandbox.world.components import ANCHOR, CONE, CYLINDER, SLIDING, WALL
from sandbox.world.pose import Pose

MOST_STANDS = 4
STAND_OPACITY = 0.07  # it only says what holds a pivot up, and must not pass for a part
WALL_THICKNESS = 0.05  # of the stage's gauge
THINNEST_WALL = 0.003  # of the camera's distance: a few pixels, so that a wall shows from far off


class Fixtures:
    def __init__(self, build: Build, figures: BodyFigures) -> None:
        world, stage = build.world, figures.stage
        self.stage, self.planar = stage, build.model.planar
        self._pole_rows = np.flatnonzero(np.isin(world.bodies.shape, (CYLINDER, CONE)))
        self._wall_rows, self.poles = np.flatnonzero(world.bodies.shape == WALL), world.bodies[self._pole_rows]
        self._pole_lift = np.outer(stage.floor + self.poles.extent[:, 2], stage.up) * stage.table_top
        self.pole_paint = paint_of(world, self.poles.entity)
        self.wall_paint = paint_of(world, world.bodies.entity[world.bodies.shape == WALL])
        self.wall_places, self.wall_extents = self._slabs()

        self._wall_arms = rotated(inverted(stage.walls.orientation), self.wall_places - stage.walls.position)
        held = world.joint_points[np.repeat(~np.isin(world.joints.kind, SLIDING), world.joints.end_count)]
        points = np.vstack(
            [ends.at[ends.body == GROUND] for ends in (world.links.first, world.links.second, held, world.landmarks)]
        )
        off_walls = (((points[:, None] - stage.walls.position) * stage.normals).sum(axis=2) > 1e-3 * stage.radius).all(
            axis=1
        )
        self.anchors = np.unique(points[off_walls], axis=0)
        self.anchor_radius = float(np.clip(0.35 * figures.typical_radius, 0.006 * stage.gauge, 0.022 * stage.gauge))
        self.stands = np.unique(np.vstack([self.anchors, self.poles.position]), axis=0)
        if len(self.stands) > MOST_STANDS or not self.planar or stage.table_top or not world.settings.gravity.any():
            self.stands = self.stands[:0]
        self._shaken = np.flatnonzero(world.bodies.shape == ANCHOR)
        self.move = bool(world.bodies.given.any())
        self._steel, self._faint = material("steel"), material("stone", STAND_OPACITY)

    def as_drawn(self, positions: Floats, extents: Floats) -> tuple[Floats, Floats]:
        """Every body's centre and half sizes, with those of poles and walls as they appear."""
        positions, extents = positions.copy(), extents.copy()
        positions[self._pole_rows] += self._pole_lift
        positions[self._wall_rows], extents[self._wall_rows] = self.wall_places, self.wall_extents
        return positions, extents

    def draw(self, brush: Brush, camera: Camera, pose: Pose) -> None:
        stage, poles = self.stage, self.poles
        places = pose.position[self._pole_rows] + self._pole_lift
        for mesh, shape in (("cylinder", CYLINDER), ("cone", CONE)):
            rows = poles.shape == shape
            brush.solids(mesh, places[rows], poles.orientation[rows], poles.extent[rows], self.pole_paint[rows])
        brush.spheres(self.anchors, self.anchor_radius, self._steel)
        brush.spheres(pose.position[self._shaken], 1.6 * self.anchor_radius, material("red-rubber"))
        if len(stage.walls):
            self._draw_walls(brush, camera, pose)
        if len(self.stands) and stage.has_floor and not camera.flat:
            self._draw_stands(brush)

    def _draw_walls(self, brush: Brush, camera: Camera, pose: Pose) -> None:
        stage, orientations = self.stage, pose.orientation[self._wall_rows]
        places = pose.position[self._wall_rows] + rotated(orientations, self._wall_arms)  # one may be being dragged
        extents = np.maximum(self.wall_extents, [THINNEST_WALL * camera.distance * stage.radius / 2, 0, 0])
        places -= rotated(orientations, (extents - self.wall_extents) * [1, 0, 0])
        if camera.flat and len(places) == 1:  # nothing closes it off, so it goes on out of the picture
            along, middle = rotated(orientations, np.array([[0.0, 1, 0]])), stage.world_point(camera.target)
            places += along * ((middle - places) @ along.T)
            extents[:, 1] = np.linalg.norm(camera.spread) * camera.distance * stage.radius
        shown = (self.wall_extents > 0).all(axis=1) & (camera.flat | ~stage.is_floor)
        # In 3D a wall between the viewer and the scene turns to glass.
        behind = ((stage.world_point(camera.eye) - stage.walls.position) * stage.normals).sum(
            axis=1
        ) < -1e-9 * stage.radius
        behind &= (not self.planar) & ~stage.is_floor
        glass = Paint(self.wall_paint.color * [1, 1, 1, 0.08], self.wall_paint.finish)
        for rows, paint in ((shown & ~behind, self.wall_paint), (shown & behind, glass)):
            brush.solids("box", places[rows], orientations[rows], extents[rows], paint[rows])

    def _draw_stands(self, brush: Brush) -> None:
        stage, radius = self.stage, 0.013 * self.stage.gauge
        top = self.stands * [1, 1, 0] + [0, 0, stage.low[2] - 0.15 * stage.radius]
        foot = top * [1, 0, 1] + [0, stage.floor, 0]
        brush.tubes(self.stands, top, 0.7 * radius, self._faint)
        brush.tubes(foot, top, radius, self._faint)
        brush.tubes(foot, foot + np.array([0, 1.2 * radius, 0]), 6 * radius, self._faint)

    def _slabs(self) -> tuple[Floats, Floats]:
        """A wall has no edges, so draw the part of it that is beside the motion and in front of other walls."""
        stage, walls = self.stage, self.stage.walls
        thickness = WALL_THICKNESS * stage.gauge
        reach = (stage.high - stage.low) / 2 + 0.14 * stage.radius
        places = stage.centre - stage.normals * ((stage.centre - walls.position) * stage.normals).sum(
            axis=1, keepdims=True
        )
        extents = np.full((len(walls), 3), thickness / 2)
        for axis in (1, 2):
            along = rotated(walls.orientation, np.eye(3)[axis : axis + 1])
            half = np.abs(along) @ reach
            start, end = stage.clip_to_walls(places, along, -half, half)
            start, end = (start - thickness * (start > -half), end + thickness * (end < half))  # closes the corners
            rising = along @ stage.up
            to_floor = (stage.floor - places @ stage.up) / np.where(np.abs(rising) > 1e-6, rising, np.nan)
            start = np.where(rising > 1e-6, np.maximum(start, to_floor), start)
            end = np.where(rising < -1e-6, np.minimum(end, to_floor), end)
            if axis == 2 and stage.table_top:
                end = np.minimum(end, stage.high[2] - stage.centre[2])
            places, extents[:, axis] = places + along * ((start + end) / 2)[:, None], (end - start) / 2
        return places - stage.normals * thickness / 2, extents
