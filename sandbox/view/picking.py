"""From a place on the screen to a body, and to where the hand should be."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import inverted, rotated
from sandbox.render.camera import SPREAD, Camera
from sandbox.session.commands import Grab, MoveHand, as_point
from sandbox.view.picture import Picture
from sandbox.view.stage import Stage
from sandbox.world.components import BALL

SLACK = 0.02  # of half the viewport's height: a near miss still counts
FARTHEST = 4.0  # stages away, for a ray that grazes the plane of motion


@dataclass(frozen=True)
class Hit:
    body: int
    point: Floats


def _world_ray(stage: Stage, camera: Camera, screen: Floats) -> tuple[Floats, Floats]:
    origin, direction = camera.ray(screen)
    return stage.world_point(origin), stage.world_direction(direction)


def pick(picture: Picture, camera: Camera, screen: Floats) -> Hit | None:
    """The nearest moving body under the pointer, as the leading solver has it."""
    stage, rows = picture.stage, picture.build.world.moving
    origin, direction = _world_ray(stage, camera, screen)
    pose = picture.pose(picture.loop.leader)
    offset = origin - pose.position[rows]
    slack = SLACK * SPREAD * camera.distance * stage.radius
    along = -offset @ direction
    aside = np.linalg.norm(offset + along[:, None] * direction, axis=1)
    near = aside < np.linalg.norm(picture.bodies.extent[rows], axis=1) + 2 * slack
    rows, offset, along, aside = rows[near], offset[near], along[near], aside[near]
    unturn = inverted(pose.turn[rows])
    start, heading = rotated(unturn, offset), rotated(unturn, direction[None])
    for margin in (0.0, slack):
        extent = picture.bodies.extent[rows] + margin
        with np.errstate(all="ignore"):
            faces = (np.array([-1, 1])[:, None, None] * extent - start) / heading
            enter, leave = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
            on_ball = along - np.sqrt(extent[:, 0] ** 2 - aside**2)
        depth = np.where(
            picture.build.world.bodies.shape[rows] == BALL, on_ball, np.where(enter <= leave, enter, np.nan)
        )
        if (depth > 0).any():
            nearest = int(np.argmin(np.where(depth > 0, depth, np.inf)))
            return Hit(int(rows[nearest]), origin + direction * depth[nearest])
    return None


class Drag:
    """The hand moves in the scene's own plane, or for a 3D scene in the plane that faces the viewer."""

    def __init__(self, picture: Picture, camera: Camera, screen: Floats, hit: Hit) -> None:
        world, self.stage = picture.build.world, picture.stage
        pose, planar = picture.pose(picture.loop.leader), picture.build.model.planar
        arm = (hit.point - pose.position[hit.body]) * [1, 1, not planar] * (world.bodies.shape[hit.body] != BALL)
        self._held, self._touched = pose.position[hit.body] + arm, hit.point
        self._normal = np.array([0.0, 0.0, 1.0]) if planar else self.stage.world_direction(camera.axes[2])
        self._first = self._on_plane(camera, screen)
        grip = rotated(inverted(pose.turn[hit.body]), arm)
        self.grab = Grab(world.names[world.bodies.entity[hit.body]], as_point(grip), as_point(self._held))

    def move(self, camera: Camera, screen: Floats) -> MoveHand:
        return MoveHand(as_point(self._held + self._on_plane(camera, screen) - self._first))

    def _on_plane(self, camera: Camera, screen: Floats) -> Floats:
        origin, direction = _world_ray(self.stage, camera, screen)
        height, closing = (origin - self._touched) @ self._normal, -direction @ self._normal
        farthest = np.linalg.norm(origin - self._touched) + FARTHEST * self.stage.radius
        reach = height / closing if height * closing > 0 and abs(height) < abs(closing) * farthest else farthest
        point = origin + direction * reach
        return point - self._normal * ((point - self._touched) @ self._normal)
