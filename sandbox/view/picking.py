"""From a place on the screen to a body, and to where the hand should be."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rotations import inverted, rotated
from sandbox.render.camera import SPREAD, Camera
from sandbox.session.commands import Grab, MoveHand, as_point
from sandbox.view.picture import Picture
from sandbox.view.stage import Stage
from sandbox.world.components import ANCHOR, BALL, DRUM, ELLIPSOID, NOTHING, TRACK, WALL
from sandbox.world.outlines import encloses

SLACK = 0.02  # of half the viewport's height: a near miss still counts
FARTHEST = 4.0  # stages away, for a ray that grazes the plane of motion


@dataclass(frozen=True)
class Hit:
    body: int
    point: Floats


def _world_ray(stage: Stage, camera: Camera, screen: Floats) -> tuple[Floats, Floats]:
    origin, direction = camera.ray(screen)
    return stage.world_point(origin), stage.world_direction(direction)


def hits(picture: Picture, camera: Camera, screen: Floats, with_fixed: bool = False) -> list[Hit]:
    """The bodies under the pointer as the leading solver has them: the nearest first, and then the near misses."""
    stage, world = picture.stage, picture.build.world
    rows = np.flatnonzero(~np.isin(world.bodies.shape, (NOTHING, ANCHOR, TRACK))) if with_fixed else world.moving
    origin, direction = _world_ray(stage, camera, screen)
    pose = picture.pose(picture.loop.leader)
    places, extents = picture.fixtures.as_drawn(pose.position, picture.bodies.extent)
    slack, across = SLACK * SPREAD * camera.distance * stage.radius, np.eye(3) - np.outer(direction, direction)
    misses = places @ across - origin @ across
    squared_miss, squared_size = (np.einsum("ij,ij->i", each, each) for each in (misses, extents))
    if not len(rows := rows[(squared_miss < (np.sqrt(squared_size) + 2 * slack) ** 2)[rows]]):
        return []
    offset = origin - places[rows]
    to_body = inverted(pose.orientation[rows])
    start, heading = rotated(to_body, offset), rotated(to_body, direction[None])
    found: dict[int, Hit] = {}
    for margin in (0.0, slack):
        depth = _depths(world.bodies.shape[rows], start / (extents[rows] + margin), heading / (extents[rows] + margin))
        if not margin:  # a hole is only a near miss, so that what lies in it is picked first
            depth[_in_holes(picture, rows, start + heading * depth[:, None])] = np.nan
        for index in np.argsort(np.where(depth > 0, depth, np.inf))[: np.count_nonzero(depth > 0)]:
            found.setdefault(int(rows[index]), Hit(int(rows[index]), origin + direction * depth[index]))
    return sorted(found.values(), key=lambda hit: world.bodies.shape[hit.body] == WALL)


def _depths(shapes: Ints, start: Floats, heading: Floats) -> Floats:
    """Where rays enter shapes that span ±1, each round about some axes and flat along the rest; NaN for a miss."""
    is_round = np.isin(shapes, (BALL, ELLIPSOID))[:, None] | np.outer(shapes == DRUM, [True, True, False])
    a, b, c = (
        (is_round * first * second).sum(axis=1)
        for first, second in ((heading, heading), (start, heading), (start, start))
    )
    a = a + 1e-12 * (heading**2).sum(axis=1)  # for a ray along a cylinder's axis
    with np.errstate(all="ignore"):
        faces, root = (np.array([-1, 1])[:, None, None] - start) / heading, np.sqrt(b**2 - a * (c - 1))
        enter = np.maximum(faces.min(axis=0).max(axis=1), (-b - root) / a)
        return np.where(enter <= np.minimum(faces.max(axis=0).min(axis=1), (root - b) / a), enter, np.nan)


def _in_holes(picture: Picture, rows: Ints, points: Floats) -> Flags:
    """Whether points, in their bodies' axes, lie in a bore or outside a polygon."""
    holes, outlines = np.hypot(*points[:, :2].T) < picture.bodies.bore[rows], picture.build.world.outlines
    for index in np.flatnonzero(np.isin(rows, list(outlines)) & np.isfinite(points[:, 0])):
        holes[index] = not encloses(outlines[rows[index]], points[index])
    return holes


def pick_connection(picture: Picture, camera: Camera, screen: Floats) -> str | None:
    """The name of the link, rod or hinge under the pointer."""
    entities, *ends = picture.connections(picture.pose(picture.loop.leader))
    first, second = ((camera.project(picture.stage.place(points)) - screen) * [camera.aspect, 1] for points in ends)
    span = second - first
    share = np.clip(-(first * span).sum(axis=1) / ((span**2).sum(axis=1) + 1e-30), 0, 1)
    misses = np.linalg.norm(first + share[:, None] * span, axis=1)
    return picture.build.world.names[entities[np.nanargmin(misses)]] if (misses < 2 * SLACK).any() else None


def on_plane(stage: Stage, camera: Camera, screen: Floats, through: Floats, normal: Floats) -> Floats:
    origin, direction = _world_ray(stage, camera, screen)
    height, closing = (origin - through) @ normal, -direction @ normal
    farthest = np.linalg.norm(origin - through) + FARTHEST * stage.radius
    reach = height / closing if height * closing > 0 and abs(height) < abs(closing) * farthest else farthest
    point = origin + direction * reach
    return point - normal * ((point - through) @ normal)


class Drag:
    """The hand moves in the scene's own plane, or for a 3D scene in the plane that faces the viewer."""

    def __init__(self, picture: Picture, camera: Camera, screen: Floats, hit: Hit) -> None:
        world, self.stage = picture.build.world, picture.stage
        pose, planar = picture.pose(picture.loop.leader), picture.build.model.planar
        arm = (hit.point - pose.position[hit.body]) * [1, 1, not planar] * (world.bodies.shape[hit.body] != BALL)
        self._held, self._touched = pose.position[hit.body] + arm, hit.point
        self._normal = np.array([0.0, 0.0, 1.0]) if planar else self.stage.world_direction(camera.axes[2])
        self._first = on_plane(self.stage, camera, screen, self._touched, self._normal)
        grip = rotated(inverted(pose.orientation[hit.body]), arm)
        self.grab = Grab(world.names[world.bodies.entity[hit.body]], as_point(grip), as_point(self._held))

    def move(self, camera: Camera, screen: Floats) -> MoveHand:
        return MoveHand(
            as_point(self._held + on_plane(self.stage, camera, screen, self._touched, self._normal) - self._first)
        )
