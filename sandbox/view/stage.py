"""Where a scene is shown: the space that its motion needs, the floor under it, and the opening camera."""

import math

import numpy as np

from sandbox.formula.laws import Term
from sandbox.physics.bundle import Floats
from sandbox.physics.frames import bare_frames
from sandbox.physics.rotations import composed, inverted, quaternions_of, rotated
from sandbox.physics.state import view_state
from sandbox.render.camera import SPREAD, Bounds, Camera
from sandbox.render.drawlist import DrawList
from sandbox.session.commands import Aids
from sandbox.view.mounting import carried
from sandbox.view.preview import preview
from sandbox.view.reference_frame import reference_frame
from sandbox.world.build import Build
from sandbox.world.components import BALL, BAR, CONE, CYLINDER, DRUM, ELLIPSOID, NOTHING, TRACK, WALL
from sandbox.world.figures import Wire
from sandbox.world.pose import Pose, pose_of
from sandbox.world.world import World

BOX_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
RIMS = np.array(
    [[np.cos(orientation), np.sin(orientation), z] for orientation in np.arange(12) * np.pi / 6 for z in (-1, 1)]
)
EMPTY_RADIUS = 2.0  # m
SMALLEST_BALL = 0.011  # of the stage: a planet drawn to scale would not show
COLUMNS = 80  # along each side, by which a crowd is framed: the picture is then about 2 % wider than it need be
GRID = 0.14  # of the stage's radius, before rounding


def round_up(size: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = math.floor(math.log10(size))
    return next(rounded for step in (1, 2, 5, 10) if (rounded := float(f"{step}e{power}")) >= size * (1 - 1e-9))


class Stage:
    def __init__(
        self, build: Build, like: "Stage | None" = None, aids: Aids | None = None, runs_ahead: bool = True
    ) -> None:
        """With `like`, it has that stage's bounds and takes no time. Unless it `runs_ahead`, it spans the start."""
        world = build.world
        self.settings = settings = world.settings
        self.table_top = settings.up == "z" and settings.dimensions == 2
        self._orientation = self._upright = quaternions_of(np.array([[-np.pi / 2 * (settings.up == "z"), 0.0, 0.0]]))
        self._axes = self._resting_axes = rotated(self._orientation, np.eye(3))  # rows: the world's axes in stage space
        self.up = self._axes[:, 1].round()
        self.walls = walls = world.bodies[world.bodies.shape == WALL]
        self.normals = rotated(walls.orientation, np.array([[1.0, 0.0, 0.0]]))

        self.build = build
        self.moments = preview(build) if runs_ahead and not like else [bare_frames(build.start.values[None])]
        self.poses = [pose_of(world, build.model, view_state(build.model, each.states[0])) for each in self.moments]
        self.ridden = (aids.frame, aids.turning) if aids else (None, False)
        self.reference = reference = reference_frame(build, *self.ridden)
        centres, radii = spanned = _spheres(world, self.poses, with_poles=not self.table_top)
        if reference:
            centres, radii = _spheres(world, list(map(reference.seen, self.poses)), with_poles=not self.table_top)
            spanned = spanned if len(walls) else (centres, radii)  # walls are drawn as long as the stage
        self.low = (spanned[0] - spanned[1][:, None]).min(axis=0)
        self.high = (spanned[0] + spanned[1][:, None]).max(axis=0)
        if like:
            self.low, self.high = like.low, like.high
        self.centre = self._origin = (self.low + self.high) / 2
        self.radius = float((self.high - self.low).max()) / 2 or 0.5
        self.gauge: float = like.gauge if like else _gauge(world, self.poses[0])

        self.is_floor = self.normals @ self.up > 1 - 1e-9
        self.floor = float(self.low @ self.up) - (0.0 if self.table_top else 0.09 * self.radius)
        if self.is_floor.any():
            self.floor = float((walls.position[self.is_floor] @ self.up).max())
        self._floor_is_real = bool(self.is_floor.any() or (self.table_top and not settings.gravitation))
        self.has_floor = self._floor_is_real or _is_held_up(world, self.up)
        if self.table_top:
            poles = world.bodies[np.isin(world.bodies.shape, (CYLINDER, CONE))]
            tips = poles.position + np.outer(self.floor + 2 * poles.extent[:, 2], self.up)
            centres, radii = np.vstack([centres, tips]), np.append(radii, np.zeros(len(tips)))
        # A wall that the motion comes near belongs in the picture.
        box = self.centre + BOX_CORNERS * (self.high - self.low + 0.28 * self.radius) / 2
        upright = ~self.is_floor & (reference is None)
        for place, normal in zip(walls.position[upright], self.normals[upright], strict=True):
            clear = (box - place) @ normal
            near = (box - np.outer(clear, normal))[np.abs(clear) < 0.3 * self.radius]
            centres, radii = np.vstack([centres, near]), np.append(radii, np.zeros(len(near)))
        self._framed = _outermost(self.place(centres), np.maximum(radii / self.radius, SMALLEST_BALL))

        self.grid_spacing = round_up(GRID * self.radius)

    @property
    def nearby(self) -> float:
        """Its radius, unless something travels far: the length that a selection's glow takes its width from."""
        return min(self.radius, 2 * self.gauge)

    def refine_grid(self, camera: Camera | None) -> None:
        """For a camera that the user has brought close; with None, for the whole stage."""
        seen = min(2 * SPREAD * camera.distance, 1) if camera else 1
        self.grid_spacing = round_up(GRID * seen * self.radius)

    def ride(self, pose: Pose, time: float) -> None:
        """Moves with the frame of reference, if there is one. A floor that is only scenery goes when it is reached."""
        if self.has_floor and not self._floor_is_real and len(pose.position) == len(self.build.world.bodies):
            heights = (pose.position[self.build.world.moving] - self._origin + self.centre) @ self.up
            self.has_floor = bool(heights.min(initial=np.inf) > self.floor)
        if frame := self.reference:
            frame.move(pose, time)
            self._origin = frame.origin + rotated(frame.orientation, (self.centre - frame.home)[None])[0]
            self._orientation = composed(self._upright, inverted(frame.orientation))
            self._axes = rotated(self._orientation, np.eye(3))

    @property
    def frame_axes(self) -> Floats:
        """Rows: x, y and z of the frame of reference, in the world."""
        return self._resting_axes @ self._axes.T

    def place(self, points: Floats) -> Floats:
        return self.direction((points - self._origin) / self.radius)

    def resting_place(self, points: Floats) -> Floats:
        """Of points that ride with the frame of reference."""
        return (points - self.centre) / self.radius @ self._resting_axes

    def resting_point(self, place: Floats) -> Floats:
        return self._resting_axes @ place * self.radius + self.centre

    def direction(self, directions: Floats) -> Floats:
        return directions @ self._axes

    def orientation(self, orientations: Floats) -> Floats:
        return composed(self._orientation, orientations) if self.settings.up == "z" or self.reference else orientations

    def world_point(self, place: Floats) -> Floats:
        return self.world_direction(place) * self.radius + self._origin

    def world_direction(self, direction: Floats) -> Floats:
        return self._axes @ direction

    def clip_to_walls(self, origins: Floats, directions: Floats, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """Shortens stretches of lines, given as distances along them, to lie in front of every wall."""
        clear = ((origins[:, None] - self.walls.position) * self.normals).sum(axis=2)
        closing = directions @ self.normals.T
        crossing = -clear / np.where(np.abs(closing) > 1e-6, closing, np.nan)
        start = np.maximum(start, np.where(closing > 1e-6, crossing, -np.inf).max(axis=1, initial=-np.inf))
        return start, np.minimum(end, np.where(closing < -1e-6, crossing, np.inf).min(axis=1, initial=np.inf))

    def drawlist(self, ghost_sink: float) -> DrawList:
        floor = (self.floor - float((self._origin if self.is_floor.any() else self.centre) @ self.up)) / self.radius
        spacing = self.grid_spacing / self.radius
        return DrawList(floor, self.resting_place(np.zeros(3)), spacing, ghost_sink, self.has_floor)

    def camera(self) -> Camera:
        settings = self.settings
        azimuth, elevation = (
            (0.0, 0.68) if self.table_top else (0.3, 0.22) if settings.dimensions == 2 else (0.55, 0.36)
        )
        return Camera(
            azimuth=azimuth if settings.azimuth is None else settings.azimuth,
            elevation=elevation if settings.elevation is None else settings.elevation,
            flat=settings.flat,
            flat_elevation=np.pi / 2 * (settings.up == "z"),
        )

    def frame(self, camera: Camera, bounds: Bounds, all_round: bool) -> None:
        centres, radii = self._framed
        if all_round:
            orientations = quaternions_of(np.outer(np.linspace(0, 2 * np.pi, 12, endpoint=False), [0, 1, 0]))
            centres, radii = rotated(orientations[:, None], centres).reshape(-1, 3), np.tile(radii, 12)
        camera.frame(centres, radii, bounds)
        if all_round and not camera.flat:  # slides along the line of sight to the axis that it circles
            back = camera.axes[2]
            slide = (camera.target * back)[[0, 2]].sum() / (back[[0, 2]] ** 2).sum()
            camera.target, camera.distance = (camera.target - slide * back) * [0, 1, 0], camera.distance + slide

    def reaches_corner(self, camera: Camera, corner: Floats) -> bool:
        """Whether anything comes above and to the left of this screen place."""
        centres, radii = self._framed
        reach = radii[:, None] / (camera.spread * camera.distance) + 0.03  # and a margin, for arrows
        return bool(((camera.project(centres) - corner) * [-1, 1] > -reach).all(axis=1).any())


def _outermost(centres: Floats, radii: Floats) -> tuple[Floats, Floats]:
    """A few spheres that reach as far in every direction as a great many do: two for each column along z."""
    if len(radii) <= 2 * COLUMNS**2:
        return centres, radii
    low, width = centres[:, :2].min(axis=0), np.ptp(centres[:, :2], axis=0) / (COLUMNS - 1)
    cells = np.divide(centres[:, :2] - low, width, out=np.zeros((len(radii), 2)), where=width > 0).round().astype(int)
    front, back, largest = reach = np.full((3, COLUMNS**2), -np.inf)
    for row, values in zip(reach, (centres[:, 2], -centres[:, 2], radii), strict=True):
        np.maximum.at(row, cells @ [COLUMNS, 1], values)
    used = np.flatnonzero(largest > 0)
    across = low + np.column_stack(np.divmod(used, COLUMNS)) * width
    ends = np.vstack([np.column_stack([across, front[used]]), np.column_stack([across, -back[used]])])
    return ends, np.tile(largest[used] + np.hypot(*width) / 2, 2)


def _gauge(world: World, start: Pose) -> float:
    """The length that ropes, pins and walls take their thickness from. How far anything travels has no part in it."""
    centres, radii = _spheres(world, [start], with_poles=True)
    span = ((centres + radii[:, None]).max(axis=0) - (centres - radii[:, None]).min(axis=0)).max()
    girth = np.median(world.bodies.extent[world.moving, :2].min(axis=1)) if len(world.moving) else 0.0
    return float(max(0.55 * span, 6 * girth)) or 0.5


def _is_held_up(world: World, up: Floats) -> bool:
    """Whether there are bodies, and none is left to fall: only then may a floor that is not there be drawn."""
    if not world.settings.gravity @ up < 0:
        return bool(len(world.moving)) and not world.settings.gravitation
    held = [role.rows for term in world.terms if isinstance(term, Term) and term.entity[0] > 0 for role in term.loads]
    return bool(len(world.moving) and held and np.isin(world.moving, np.concatenate(held)).all())


def _spheres(world: World, poses: list[Pose], with_poles: bool) -> tuple[Floats, Floats]:
    """Centres and radii that cover the bodies in every pose, and the fixed ends of links and joints."""
    bodies = world.bodies
    position, orientation = np.stack([pose.position for pose in poses]), np.stack([pose.orientation for pose in poses])
    pole = np.isin(bodies.shape, (CYLINDER, CONE))
    ball, bar = bodies.shape == BALL, bodies.shape == BAR
    curved = np.isin(bodies.shape, (DRUM, ELLIPSOID))
    blocky = ~(ball | bar | curved | np.isin(bodies.shape, (NOTHING, WALL, TRACK)) | (pole & (not with_poles)))
    centres = [points.at for points in (world.links.first, world.links.second, world.joint_points, world.landmarks)]
    for wire in (figure for figure in world.figures if isinstance(figure, Wire)):
        centres += [carried(world, pose, wire.body, wire.points[::4]) for pose in poses[:: 1 + len(poses) // 12]]
    centres.append(bodies.position[pole])
    radii = [np.zeros(len(points)) for points in centres]
    for chosen, corners, rounded in (
        (ball, np.zeros((1, 3)), 1),
        (bar, np.array([[1, 0, 0], [-1, 0, 0]]), 1),
        (curved, RIMS, 0),
        (blocky, BOX_CORNERS, 0),
    ):
        arms = rotated(orientation[:, chosen, None], bodies.extent[chosen, None] * corners)
        centres.append((position[:, chosen, None] + arms).reshape(-1, 3))
        radii.append(np.broadcast_to(rounded * bodies.extent[chosen, 1:2], arms.shape[:3]).ravel())
    if not sum(map(len, centres)):
        walls = bodies[bodies.shape == WALL][:1]  # an empty stage stands on its first
        centre = walls.position + rotated(walls.orientation, np.array([[EMPTY_RADIUS, 0, 0]]))
        return centre.sum(axis=0, keepdims=True), np.full(1, EMPTY_RADIUS)
    return np.vstack(centres), np.concatenate(radii)
