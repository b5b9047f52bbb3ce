"""Where the mouse is in the world while building: on a plane, snapped to the grid and to bodies."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.model import GROUND
from sandbox.physics.rotations import rotated
from sandbox.render.camera import Camera
from sandbox.view.picking import Hit, hits, on_plane
from sandbox.view.picture import Picture
from sandbox.world.components import BAR, BOX, POLYGON, WALL
from sandbox.world.drawing import Spot
from sandbox.world.pose import Pose

PLANES = {
    "x-y": np.eye(3),
    "x-z": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "z-y": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
}
DIVISIONS = 5  # of the grid
MAGNET = 0.035  # of half the viewport's height


@dataclass
class WorkPlane:
    name: str = "x-y"
    offset: float = 0.0
    snapping: bool = True

    @property
    def axes(self) -> Floats:
        return PLANES[self.name]

    def point(self, picture: Picture, camera: Camera, screen: Floats, through: Floats | None = None) -> Floats:
        """On the work plane, or on a parallel one."""
        return on_plane(
            picture.stage, camera, screen, self.axes[2] * self.offset if through is None else through, self.axes[2]
        )

    def snapped(self, picture: Picture, point: Floats) -> Floats:
        step = picture.stage.grid_spacing / (DIVISIONS if self.snapping else 500)
        return np.where(self.axes[2] != 0, point, (np.round(point / step) * step).round(12))

    def spots(self, picture: Picture, camera: Camera, screen: Floats) -> list[Spot]:
        """One for each body under the pointer, the nearest first; and last, one that is on no body."""
        world, pose = picture.build.world, picture.pose(picture.loop.leader)

        def attracted(points: Floats, reach: float = MAGNET) -> Floats | None:
            misses = np.linalg.norm((camera.project(picture.stage.place(points)) - screen) * [camera.aspect, 1], axis=1)
            return points[np.nanargmin(misses)] if self.snapping and (misses < reach).any() else None

        found = []
        for hit in hits(picture, camera, screen, with_fixed=True):
            point = pose.position[hit.body]  # a round body is held by its centre
            if world.bodies.shape[hit.body] in (BAR, BOX, POLYGON, WALL):
                point = attracted(_features(picture, pose, hit), 1.6 * MAGNET)
                point = self._on_body(picture, camera, screen, pose, hit) if point is None else point
            found.append(Spot(point, world.names[world.bodies.entity[hit.body]]))
        ends = world.links.first, world.links.second, world.joint_points
        anchor = attracted(np.vstack([points.at[points.body == GROUND] for points in ends]))
        return [*found, Spot(self.snapped(picture, self.point(picture, camera, screen)) if anchor is None else anchor)]

    def _on_body(self, picture: Picture, camera: Camera, screen: Floats, pose: Pose, hit: Hit) -> Floats:
        shape, centre = picture.build.world.bodies.shape[hit.body], pose.position[hit.body]
        point = self.snapped(picture, self.point(picture, camera, screen, None if shape == WALL else centre))
        along = rotated(pose.orientation[hit.body], np.eye(3)[0])
        if shape == WALL:
            return point - along * ((point - centre) @ along)
        return centre + along * ((point - centre) @ along) if shape == BAR else point


def _features(picture: Picture, pose: Pose, hit: Hit) -> Floats:
    """Its centre, and its ends, or its corners and the middles of its sides."""
    world = picture.build.world
    shape, extent = world.bodies.shape[hit.body], world.bodies.extent[hit.body]
    own = np.zeros((0 if shape == WALL else 1, 3))
    if shape == POLYGON:
        own = np.vstack([own, world.outlines[hit.body]])
    elif shape != WALL:
        reach = [1, 0, 0] if shape == BAR else [1, 1, world.settings.dimensions == 3]
        own = (np.indices((3, 3, 3)).reshape(3, -1).T - 1) * reach * extent
    return pose.position[hit.body] + rotated(pose.orientation[hit.body][None], own)
