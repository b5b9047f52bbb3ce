"""Draws the figures that elements ask for: ropes over pulleys, tracks, gears, fluids and the curves of constraints."""

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np

from sandbox.formula.graph import rewritten
from sandbox.formula.leaves import parameter
from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import quaternions_of, rotated, rotations_from_x
from sandbox.physics.state import TIME
from sandbox.view.belts import conveyors
from sandbox.view.bodies import BodyFigures, as_prisms
from sandbox.view.brush import Brush, Paint, paint_of
from sandbox.view.cords import CordFigures, draw_strands
from sandbox.view.fixtures import Fixtures
from sandbox.view.gears import GearFigures
from sandbox.view.mounting import carried, spaced, turned
from sandbox.world.build import Build
from sandbox.world.components import TRACK
from sandbox.world.curves import JOINED
from sandbox.world.figures import Contour, Cord, Gearing, Water, Wire
from sandbox.world.outlines import encloses
from sandbox.world.pose import Pose

WIRE_RADIUS, SLEEPER_SPACING = 0.012, 0.07  # of the stage
BEND, STRAIGHT = 0.07, 0.25  # a wire is drawn with a point for each so many radians, or so much of the stage
WATER_OPACITY, MARGIN = 0.26, 0.14  # and how far it and a contour reach beyond the motion, in stages
GRID, DASH = 161, 0.025  # points each way on which a contour is sought; and its dashes, in stages
Kind = TypeVar("Kind")


class MachineFigures:
    def __init__(self, build: Build, bodies: BodyFigures, fixtures: Fixtures) -> None:
        self.world, self.stage, self.planar = build.world, bodies.stage, build.model.planar
        self._state_size = len(build.start.values)

        def of_kind(kind: type[Kind]) -> list[Kind]:
            return [figure for figure in build.world.figures if isinstance(figure, kind)]

        self.cords = CordFigures(build, self.stage, cords) if (cords := of_kind(Cord)) else None
        self._gears = GearFigures(self.world, bodies, gearings) if (gearings := of_kind(Gearing)) else None
        self._gauge = float(np.clip(0.6 * bodies.typical_radius, 0.02 * self.stage.gauge, 0.08 * self.stage.gauge))
        self.wires = [(wire, self._thinned(wire.points)) for wire in of_kind(Wire)]
        self._cams = {wire.entity: self._plate(points) for wire, points in self.wires if self._is_cam(wire)}
        meshes = zip(*as_prisms([outline for outline, *_ in self._cams.values()]), strict=True)
        self._cam_meshes = dict(zip(self._cams, meshes, strict=True))
        self._conveyors, self._waters = conveyors(self.world, fixtures), of_kind(Water)
        self._dashes = [dashes for contour in of_kind(Contour) for dashes in self._trace(contour)]

    def draw(self, brush: Brush, pose: Pose) -> None:
        """A ghost has only what can differ between solvers."""
        is_readable = len(pose.values) == self._state_size  # not that of a ghost from before an edit
        for figures in (self.cords if is_readable else None, self._gears):
            if figures:
                figures.draw(brush, pose)
        for wire, points in self.wires:
            if not (brush.tint and self.world.bodies.fixed[wire.body]):
                self._draw_wire(brush, pose, wire, points)
        if brush.tint:
            return
        for belt, speed in self._conveyors:
            belt.draw(brush, self.world, pose, speed * pose.values[TIME])
        for water in self._waters:
            self._draw_water(brush, water)
        for dashes in self._dashes:
            brush.lines(dashes[:-1:2], dashes[1::2], np.array([0.62, 0.66, 0.74, 0.9]), 1.8)

    def lines(self, pose: Pose) -> Iterator[tuple[Any, Floats, Floats]]:
        """By which ropes and tracks are picked: the entity and the two ends of each."""
        yield from [self.cords.spans(pose)] if self.cords else []
        for wire, points in self.wires:
            points = carried(self.world, pose, wire.body, points)
            yield np.full(len(points) - 1, wire.entity), points[:-1], points[1:]

    def _thinned(self, points: Floats) -> Floats:
        steps = np.diff(points, axis=0)
        lengths = np.linalg.norm(steps, axis=1)
        bends = np.append(0, np.linalg.norm(np.diff(steps / lengths[:, None], axis=0), axis=1))
        progress = np.floor(np.cumsum(bends / BEND + lengths / (STRAIGHT * self.stage.radius)))
        return points[np.unique([0, *(np.flatnonzero(np.diff(progress)) + 1), len(steps)])]

    def _is_cam(self, wire: Wire) -> bool:
        """Whether it is a closed track on a body, with nothing inside it."""
        bodies, points = self.world.bodies, wire.points
        is_closed = np.linalg.norm(points[-1] - points[0]) < JOINED * np.ptp(points, axis=0).max()
        if not (self.planar and wire.is_solid and is_closed and not wire.radius and bodies.shape[wire.body] != TRACK):
            return False
        return not any(encloses(points, bodies.position[row]) for row in self.world.moving if row != wire.body)

    def _plate(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Its outline, centre and half sizes."""
        centre, extent = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0) / 2 + [0, 0, self._gauge]
        corners = ((points - centre) / extent)[:-1]
        corners = corners[:: 1 if np.cross(corners, np.roll(corners, -1, axis=0)).sum() > 0 else -1]
        return corners, centre, extent

    def _draw_wire(self, brush: Brush, pose: Pose, wire: Wire, points: Floats) -> None:
        """In 2D one that bodies ride on has two rails, and sleepers."""
        radius, paint = max(wire.radius, WIRE_RADIUS * self.stage.gauge), paint_of(self.world, np.array([wire.entity]))
        if cam := self._cams.get(wire.entity):
            (_, centre, extent), (mesh, which) = cam, self._cam_meshes[wire.entity]
            place, orientation = carried(self.world, pose, wire.body, centre[None]), turned(self.world, pose, wire.body)
            brush.solids(mesh, place, orientation, extent, paint, which)
            return
        is_wide = wire.is_solid and self.planar and radius > wire.radius
        sides = [np.array([0, 0, side * self._gauge]) for side in ((-1, 1) if is_wide else (0,))]
        for side in sides:
            draw_strands(brush, carried(self.world, pose, wire.body, points + side)[:, None], radius, paint)
        if is_wide:
            sleepers = spaced(points, SLEEPER_SPACING * self.stage.radius)
            starts, ends = (carried(self.world, pose, wire.body, sleepers + side) for side in sides)
            brush.tubes(starts, ends, 0.7 * radius, paint)

    def _draw_water(self, brush: Brush, water: Water) -> None:
        stage, paint = self.stage, paint_of(self.world, np.array([water.entity]))
        orientation = quaternions_of(rotations_from_x(water.up[None]))
        axes = rotated(orientation, np.eye(3))
        extent = np.abs(axes) @ ((stage.high - stage.low) / 2 + MARGIN * stage.radius)
        below = [other.level for other in self._waters if other.level < water.level]
        bottom = max([stage.floor if water.up @ stage.up > 0.999 else stage.centre @ water.up - extent[0], *below])
        extent[0] = max(water.level - bottom, 0.02 * stage.radius) / 2
        centre = stage.centre + water.up * (water.level - extent[0] - stage.centre @ water.up)
        for axis in (1, 2):
            start, end = stage.clip_to_walls(centre[None], axes[[axis]], -extent[[axis]], extent[[axis]])
            centre, extent[axis] = centre + axes[axis] * (start + end) / 2, (end - start)[0] / 2
        brush.solids(
            "box", centre[None], orientation, extent, Paint(paint.color * [1, 1, 1, WATER_OPACITY], paint.finish)
        )
        rim = centre + (np.array([[1, -1, -1], [1, 1, -1], [1, 1, 1], [1, -1, 1]]) * extent) @ axes
        brush.lines(rim, np.roll(rim, 1, axis=0), 0.25 + 0.75 * paint.color, 2.0)

    def _trace(self, contour: Contour) -> list[Floats]:
        from contourpy import contour_generator

        reach = MARGIN * self.stage.radius
        grid = np.meshgrid(*np.linspace(self.stage.low - reach, self.stage.high + reach, GRID).T[:2])
        (measure,) = rewritten(
            [contour.measure], lambda node: parameter(grid[node.part].ravel()) if node.operation == "position" else None
        )
        values = np.broadcast_to(self.world.at_start(measure), GRID**2).reshape(GRID, GRID)
        lines = contour_generator(grid[0], grid[1], values).lines(0.0)
        return [spaced(np.pad(line, ((0, 0), (0, 1))), DASH * self.stage.radius) for line in lines]  # type: ignore[arg-type]
