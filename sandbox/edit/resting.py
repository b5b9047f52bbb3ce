"""Brings a body that is let go near a surface to rest on it, or one near a pulley to hang plumb under its rim."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sandbox.edit.moving import Motion
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, quaternions_of, rotated
from sandbox.world.components import BALL, BAR, BOX, CONE, CYLINDER, DRUM, ELLIPSOID, POLYGON, TRACK, WALL
from sandbox.world.pose import Pose
from sandbox.world.world import World

MOST_NEIGHBOURS = 12
SAMPLES = np.linspace(-1, 1, 9)  # along each piece of a track
Z = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Shape:
    """One body, somewhere."""

    figure: int
    extent: Floats
    outline: Floats | None
    position: Floats
    orientation: Floats

    @classmethod
    def of(cls, world: World, row: int, pose: Pose | None = None) -> "Shape":
        bodies, placed = world.bodies, pose or world.bodies
        return cls(
            bodies.shape[row],
            bodies.extent[row],
            world.outlines.get(row),
            placed.position[row],
            placed.orientation[row],
        )

    def reach(self, direction: Floats) -> float:
        """How far it extends from its centre that way."""
        own, extent = rotated(inverted(self.orientation), direction), self.extent
        if self.figure in (BALL, ELLIPSOID):
            return float(np.linalg.norm(own * extent))
        if self.figure == BAR:
            return abs(own[0]) * extent[0] + extent[1]
        if self.figure == DRUM:
            return np.hypot(*own[:2]) * extent[0] + abs(own[2]) * extent[2]
        return float(np.abs(own) @ extent if self.outline is None else (self.outline @ own).max())

    def faces(self, dimensions: int) -> Iterator["Face"]:
        axes = rotated(self.orientation[None], np.eye(3))
        if self.figure == WALL:
            yield Face(self.position, axes[0], axes[1:], np.full(2, np.inf), np.inf)
        elif self.outline is not None:
            corners = self.position + rotated(self.orientation[None], self.outline)
            for first, second in zip(corners, np.roll(corners, -1, axis=0), strict=True):
                half = np.linalg.norm(second - first) / 2
                along = (second - first) / (2 * half)
                yield Face((first + second) / 2, np.cross(along, Z), along[None], np.array([half]), 0.0)
        for axis in range(dimensions) if self.figure == BOX else [1] * bool(self.figure == BAR and dimensions == 2):
            others = [other for other in range(dimensions) if other != axis]
            for normal in (axes[axis], -axes[axis]):
                depth = self.extent[axis]
                yield Face(self.position + depth * normal, normal, axes[others], self.extent[others], depth)


class Face(NamedTuple):
    centre: Floats
    normal: Floats
    sides: Floats  # directions along it; a point of a curve has none
    halves: Floats
    depth: float  # a body whose centre is no farther in than this is lifted out


def rested(world: World, pose: Pose, shape: Shape, magnet: float, moving: Collection[int] = ()) -> Motion:
    """From where `shape` is. The `moving` bodies go with it, and are not rested on."""
    dimensions, stay = world.settings.dimensions, Motion(pivot=shape.position)
    if shape.figure not in (BALL, BOX, BAR, POLYGON, DRUM, ELLIPSOID):
        return stay
    options = []
    for face in _faces_near(world, pose, shape, magnet, moving):
        rotation = _squaring(shape, face.normal, dimensions)
        turned = replace(shape, orientation=composed(quaternions_of(rotation[None])[0], shape.orientation))
        if (gap := _gap(turned, face, magnet)) is not None:
            options.append((abs(gap), face, rotation, turned, gap))
    if not options:
        return replace(stay, shift=_plumb(world, pose, shape, magnet, moving))
    (_, face, rotation, turned, gap), *others = sorted(options, key=lambda option: option[0])
    if not len(face.sides):
        return Motion(face.centre + turned.reach(-face.normal) * face.normal - shape.position, rotation, shape.position)
    turned = replace(turned, position=shape.position - gap * face.normal)
    for other in (option[1] for option in others):  # in a corner it slides along the first, up to the second
        slide = other.normal - face.normal * (other.normal @ face.normal)
        if len(other.sides) and slide @ slide > 0.01 and (second := _gap(turned, other, 0.0)) is not None:
            turned = replace(turned, position=turned.position - slide * second / (slide @ slide))
            break
    return Motion(turned.position - shape.position, rotation, shape.position)


def _gap(shape: Shape, face: Face, magnet: float) -> float | None:
    """None if it is not over that face, or too far off."""
    offset = shape.position - face.centre
    gap = offset @ face.normal - shape.reach(-face.normal)
    is_over = (np.abs(face.sides @ offset) <= face.halves).all() and offset @ face.normal >= -face.depth - magnet / 2
    return gap if is_over and gap < magnet else None


def _squaring(shape: Shape, normal: Floats, dimensions: int) -> Floats:
    """The least rotation that lays one of its flat sides on a surface. A bar that stands on its end stays so."""
    own = max((face.normal for face in shape.faces(dimensions)), key=lambda side: -side @ normal, default=-normal)
    axis = np.cross(own, -normal)
    sine = float(np.linalg.norm(axis))
    angle = np.arctan2(sine, -own @ normal)
    return axis / sine * angle if sine > 1e-11 and (shape.figure != BAR or angle < np.pi / 8) else np.zeros(3)


def _faces_near(world: World, pose: Pose, shape: Shape, magnet: float, moving: Collection[int]) -> Iterator[Face]:
    bodies = world.bodies
    apart = np.linalg.norm(pose.position - shape.position, axis=1) - np.linalg.norm(bodies.extent, axis=1)
    apart[bodies.shape == WALL] = -np.inf
    apart[list(moving)], apart[~bodies.collide] = np.inf, np.inf
    nearest = np.argsort(apart)[:MOST_NEIGHBOURS]
    for row in nearest[apart[nearest] < np.linalg.norm(shape.extent) + magnet]:
        if bodies.shape[row] != TRACK:
            yield from Shape.of(world, row, pose).faces(world.settings.dimensions)
        elif world.settings.dimensions == 2 and shape.figure in (BALL, DRUM):
            track, copy = world.element(bodies.entity[row])
            point, tangent = _nearest_on(track.curves[copy], shape.position)
            normal = np.cross(Z, tangent)
            side = (shape.position - point) @ normal
            normal *= np.copysign(1, side if abs(side) > magnet / 3 else -normal @ world.settings.gravity)
            if abs((shape.position - point) @ tangent) < magnet and bodies.fixed[track.carriers[copy]]:
                yield Face(point + track.radius[copy] * normal, normal, np.zeros((0, 3)), np.zeros(0), 0.0)


def _nearest_on(curve: Any, place: Floats) -> tuple[Floats, Floats]:
    points, tangents = (np.vstack([of(u) for u in SAMPLES]) for of in (curve.points, curve.tangents))
    at = np.linalg.norm(points - place, axis=1).argmin()
    return points[at], tangents[at]


def threading_track(world: World, pose: Pose, shape: Shape, magnet: float) -> tuple[str, Floats] | None:
    """A fixed track beside the body that crosses itself, and its nearest point."""
    for row in np.flatnonzero(world.bodies.shape == TRACK) if world.settings.dimensions == 2 else ():
        track, copy = world.element(world.bodies.entity[row])
        point = _nearest_on(track.curves[copy], shape.position)[0]
        is_near = np.linalg.norm(point - shape.position) < shape.extent[:2].min() + magnet
        if (
            is_near
            and track.block.count == 1
            and track.carriers[copy] == row
            and _crosses(track.curves[copy].outline())
        ):
            return world.names[world.bodies.entity[row]], point
    return None


def _crosses(points: Floats) -> bool:
    starts, steps = points[:-1, None, :2], np.diff(points, axis=0)[:, None, :2]
    offsets = points[:, :2] - starts
    sides = np.sign(steps[..., 0] * offsets[..., 1] - steps[..., 1] * offsets[..., 0])
    straddles = sides[:, :-1] * sides[:, 1:] < 0  # whether the second stretch's ends lie either side of the first
    return bool(np.triu(straddles & straddles.T, 2)[:, :-1].any())


def _plumb(world: World, pose: Pose, shape: Shape, magnet: float, moving: Collection[int]) -> Floats:
    bodies, gravity = world.bodies, world.settings.gravity
    pulleys = np.setdiff1d(np.flatnonzero(np.isin(bodies.shape, (DRUM, CYLINDER, CONE))), list(moving))
    offsets = pose.position[pulleys] - shape.position
    across = np.cross(Z, gravity) / (np.linalg.norm(gravity) or 1)
    shifts = ((offsets @ across)[:, None] + np.outer(bodies.extent[pulleys, 0], [-1, 1]))[offsets @ gravity < 0].ravel()
    shift = min(shifts, key=abs, default=0.0)
    return across * shift * (abs(shift) < 1.5 * magnet)
