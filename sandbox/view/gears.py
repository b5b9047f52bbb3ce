"""Draws gears: teeth that mesh on wheels and racks, or a belt between wheels that lie apart."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, quaternions_of, rotated
from sandbox.render.drawlist import Mesh, Prisms
from sandbox.view.belts import Belt
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, paint_of
from sandbox.view.cords import ROPE_RADIUS, draw_strands
from sandbox.view.mounting import carried, turned
from sandbox.world.assemblies import assemblies
from sandbox.world.components import BALL, BOX, DRUM, Pairing
from sandbox.world.figures import Gearing, Shaft
from sandbox.world.pose import Pose
from sandbox.world.solid import rotations_from_z
from sandbox.world.world import World

TOOTH = Prisms([np.array([[-1, -1], [1, -0.42], [1, 0.42], [-1, 1]])], are_convex=True)
TEETH_CHOICES, MOST_TEETH = np.arange(12, 25), 300  # on the smallest wheel, and on any
FITS = 0.12  # the share by which a disc's radius may differ from its pitch radius


@dataclass
class Wheel:
    body: int
    centre: Floats
    upright: Floats  # turns z onto its axis
    radius: float  # of its pitch circle
    half_width: float
    pitch: float = 0.0
    phase: float | None = None  # the bearing of one tooth

    @property
    def count(self) -> int:
        return round(2 * np.pi * self.radius / self.pitch)

    def bearing(self, way: Floats) -> float:
        return float(np.arctan2(*(rotated(self.upright, np.eye(3)) @ way)[1::-1]))

    def teeth_to(self, way: Floats) -> float:
        return (self.bearing(way) - (self.phase or 0.0)) * self.count / (2 * np.pi)


class GearFigures:
    def __init__(self, world: World, figures: BodyFigures, gearings: list[Gearing]) -> None:
        self.world, self.figures, self._wheels = world, figures, dict[tuple[int, float], Wheel]()
        self._welded = assemblies(world, world.joints.kind == Pairing.RIGID, through_fixed=False)
        self._meshes: list[tuple[Wheel, Wheel]] = []
        self._racks: list[tuple[Wheel, Shaft, Floats]] = []  # with the way from the wheel's centre to the rack
        self._belts: list[tuple[int, Belt, Wheel]] = []
        self._parts: dict[Mesh, list[tuple[int, Floats, Floats, Floats]]] = {TOOTH: [], "cylinder": []}
        for gearing in gearings:
            self._sort(gearing)
        self._choose_teeth()
        for wheel in self._wheels.values():
            self._cut_wheel(wheel)
        for rack in self._racks:
            self._cut_rack(*rack)
        self._rows = {
            mesh: [np.array(column) for column in zip(*rows, strict=True)] for mesh, rows in self._parts.items() if rows
        }

    def _disc(self, shaft: Shaft, radius: float) -> int | None:
        """Of the discs on the shaft, the nearest to that size."""
        bodies = self.world.bodies
        rows = np.flatnonzero((self._welded == self._welded[shaft.body]) & np.isin(bodies.shape, (DRUM, BALL)))
        aside = np.linalg.norm(np.cross(bodies.position[rows] - shaft.at, shaft.direction), axis=1)
        rows = rows[aside < FITS * bodies.extent[rows, 0]]
        return int(rows[np.abs(bodies.extent[rows, 0] - radius).argmin()]) if len(rows) else None

    def _wheel(self, shaft: Shaft, axis: Floats, radius: float) -> Wheel:
        """A disc of the shaft if one fits, and otherwise a pinion of its own."""
        bodies, disc, upright = (
            self.world.bodies,
            self._disc(shaft, radius),
            quaternions_of(rotations_from_z(axis[None])),
        )
        if disc is not None and abs(bodies.extent[disc, 0] / radius - 1) < FITS:
            wheel = Wheel(disc, bodies.position[disc], upright, radius, min(bodies.extent[disc, 2], radius))
            if bodies.shape[disc] == BALL:
                wheel.half_width = radius / 4
        else:
            wheel = Wheel(shaft.body, shaft.at, upright, radius, 1.15 * bodies.extent[shaft.body].min())
        return self._wheels.setdefault((wheel.body, round(np.log(radius), 2)), wheel)

    def _sort(self, gearing: Gearing) -> None:
        first, second, ratio = gearing.first, gearing.second, gearing.ratio
        if first.slides and not second.slides:
            first, second, ratio = second, first, 1 / ratio
        axis, alignment = first.direction, first.direction @ second.direction
        if second.slides:
            way = ratio * np.cross(second.direction, axis)
            if not first.slides and abs(alignment) < FITS and self._reaches(second, first.at + way, way):
                self._racks.append((self._wheel(first, axis, abs(ratio)), second, way))
        elif abs(alignment) > 0.999 and (apart := float(np.linalg.norm(np.cross(second.at - first.at, axis)))) > 0:
            ratio, radii = ratio * alignment, apart * np.array([abs(ratio), 1]) / (1 + abs(ratio))
            discs = [self._disc(shaft, radius) for shaft, radius in zip((first, second), radii, strict=True)]
            own = np.array([np.inf if disc is None else self.world.bodies.extent[disc, 0] for disc in discs])
            if own.sum() < (1 - FITS) * apart:
                self._add_belt(gearing, first, second, radii * (own / radii).min() * [1, np.sign(ratio)])
            elif ratio < 0:
                self._meshes.append((self._wheel(first, axis, radii[0]), self._wheel(second, axis, radii[1])))

    def _half_size(self, body: int, way: Floats) -> Floats:
        """What each of its axes adds to its reach along a unit vector."""
        bodies = self.world.bodies
        return np.abs(rotated(bodies.orientation[[body]], np.eye(3)) @ way) * bodies.extent[body]

    def _reaches(self, rail: Shaft, point: Floats, way: Floats) -> bool:
        radius = float(np.linalg.norm(way))
        beyond = (self.world.bodies.position[rail.body] - point) @ way / radius
        return bool(abs(beyond - self._half_size(rail.body, way / radius).sum()) < 3 * FITS * radius)

    def _add_belt(self, gearing: Gearing, first: Shaft, second: Shaft, radii: Floats) -> None:
        """Anticlockwise round the first. It is crossed if the second's radius is negative."""
        wheel = Wheel(first.body, first.at, quaternions_of(rotations_from_z(first.direction[None])), radii[0], 0.0)
        way = second.at - first.at
        spread = np.arccos((radii[0] - radii[1]) / np.linalg.norm(np.cross(way, first.direction)))
        sweeps = (
            np.linspace(spread, 2 * np.pi - spread, 24),
            np.linspace(-spread, spread - 2 * np.pi * (radii[1] < 0), 24),
        )
        loop = []
        for centre, radius, angles in zip((first.at, second.at), radii, sweeps, strict=True):
            rotations = np.outer(angles + wheel.bearing(way), [0, 0, 1])
            loop.append(
                centre + rotated(composed(wheel.upright, quaternions_of(rotations)), np.array([[radius, 0, 0]]))
            )
        across = first.direction * 1.05 * self.world.bodies.extent[[first.body, second.body]].min()
        belt = Belt(first.carrier, np.vstack([*loop, loop[0][:1]]), across, 2 * np.pi * radii[0] / 8)
        self._belts.append((gearing.entity, belt, wheel))

    def _choose_teeth(self) -> None:
        """Wheels that mesh share a pitch, which gives each as nearly a whole number of teeth as can be."""
        for leader in self._wheels.values():
            if leader.pitch:
                continue
            train, pairs = [leader], []
            for wheel in train:
                for pair in (pair for a, b in self._meshes for pair in ((a, b), (b, a))):
                    if pair[0] is wheel and not any(pair[1] is known for known in train):
                        train.append(pair[1])
                        pairs.append(pair)
            radii = np.array([wheel.radius for wheel in train])
            least = max(radii.min(), radii.max() * TEETH_CHOICES[0] / MOST_TEETH)
            counts = np.outer(TEETH_CHOICES, radii / least)
            for wheel in train:
                wheel.pitch = (
                    2 * np.pi * least / TEETH_CHOICES[np.abs(counts - counts.round()).max(axis=1).round(3).argmin()]
                )
            for known, wheel in pairs:  # a gap faces each tooth
                way = wheel.centre - known.centre
                wheel.phase = wheel.bearing(-way) + (known.teeth_to(way) - 0.5) * 2 * np.pi / max(wheel.count, 1)

    def _add_teeth(self, body: int, places: Floats, orientations: Floats, wheel: Wheel) -> None:
        extent = np.array([0.36 * wheel.pitch, 0.33 * wheel.pitch, 0.86 * wheel.half_width])
        places = places - rotated(orientations, np.array([[0.07 * wheel.pitch, 0, 0]]))
        self._parts[TOOTH] += [
            (body, place, orientation, extent) for place, orientation in zip(places, orientations, strict=True)
        ]

    def _cut_wheel(self, wheel: Wheel) -> None:
        bodies, root = self.world.bodies, wheel.radius - 0.34 * wheel.pitch
        angles = (wheel.phase or 0.0) + np.linspace(0, 2 * np.pi, wheel.count, endpoint=False)
        orientations = composed(wheel.upright, quaternions_of(np.outer(angles, [0, 0, 1])))
        self._add_teeth(
            wheel.body, wheel.centre + rotated(orientations, np.array([[wheel.radius, 0, 0]])), orientations, wheel
        )
        if bodies.shape[wheel.body] in (DRUM, BALL) and abs(bodies.extent[wheel.body, 0] / wheel.radius - 1) < FITS:
            self.figures.extent[wheel.body, : 2 + (bodies.shape[wheel.body] == BALL)] = root
        else:
            self._parts["cylinder"].append(
                (wheel.body, wheel.centre, wheel.upright[0], np.array([root, root, wheel.half_width]))
            )

    def _cut_rack(self, wheel: Wheel, rail: Shaft, way: Floats) -> None:
        bodies, pitch = self.world.bodies, 2 * np.pi * wheel.radius / wheel.count
        onward = np.cross(rotated(wheel.upright, np.array([[0.0, 0, 1]]))[0], way / wheel.radius)
        middle, half = (
            (bodies.position[rail.body] - wheel.centre) @ onward,
            self._half_size(rail.body, onward).sum() - pitch / 3,
        )
        first = 0.5 - wheel.teeth_to(way)
        numbers = (
            np.arange(np.ceil((middle - half) / pitch - first), (middle + half) / pitch - first)[:MOST_TEETH] + first
        )
        orientation = composed(wheel.upright, quaternions_of(np.array([[0, 0, wheel.bearing(-way)]])))
        self._add_teeth(
            rail.body,
            wheel.centre + way + np.outer(numbers * pitch, onward),
            orientation.repeat(len(numbers), 0),
            wheel,
        )
        if bodies.shape[rail.body] == BOX:
            side = self._half_size(rail.body, way / wheel.radius).argmax()
            self.figures.extent[rail.body, side] = max(bodies.extent[rail.body, side] - 0.34 * pitch, 0.1 * pitch)

    def draw(self, brush: Brush, pose: Pose) -> None:
        world = self.world
        for mesh, (bodies, places, orientations, extents) in self._rows.items():
            paint = paint_of(world, world.bodies.entity[bodies])
            places, orientations = (
                carried(world, pose, bodies, places),
                composed(turned(world, pose, bodies), orientations),
            )
            brush.solids(mesh, places, orientations, extents, paint)
        for entity, belt, wheel in self._belts:
            loop = carried(world, pose, belt.body, belt.loop)[:, None]
            draw_strands(brush, loop, 1.4 * ROPE_RADIUS * brush.stage.gauge, paint_of(world, np.array([entity])))
            spoke = rotated(composed(turned(world, pose, wheel.body), wheel.upright), np.array([[1.0, 0, 0]]))
            spoke = rotated(turned(world, pose, belt.body) * [1, -1, -1, -1], spoke)[0]
            belt.draw(brush, world, pose, wheel.radius * wheel.bearing(spoke))
