"""Draws springs as coils, ropes, and dampers as a piston in a glass cylinder."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, Paint, material, paint_of
from sandbox.view.cords import ROPE_RADIUS, draw_strands, hanging
from sandbox.world.build import Build
from sandbox.world.components import BALL, CONE, CYLINDER, LinkFigure
from sandbox.world.pose import Ends, Pose

SLACK, PULLING, PUSHING = np.array([[0.8, 0.8, 0.8, 1], [1, 0.15, 0.1, 1], [0.1, 0.45, 1, 1]])
THICKEST_ROPE = 0.02  # of the longest, where a wide scene would make them stumps
MOST_COILS = 400  # more springs than this are drawn as lines


def tinted(paint: Paint, strains: Floats | None) -> Paint:
    """From −1, pushing hardest, to 1, pulling hardest. It is matt, as metal would show the room and not the tint."""
    if strains is None:
        return paint
    color = SLACK + np.abs(strains)[:, None] * (np.where(strains[:, None] > 0, PULLING, PUSHING) - SLACK)
    return Paint(color, paint.finish * 0 + [0, 0.7, 0])


class LinkFigures:
    def __init__(self, build: Build, figures: BodyFigures) -> None:
        world, table = build.world, build.world.links
        self.first, self.second = build.ends(table.first), build.ends(table.second)
        self.links, self.stage = table, figures.stage
        self.paint = paint_of(world, table.entity)
        self.springs, self.dampers, self.ropes = (np.flatnonzero(table.figure == figure) for figure in LinkFigure)

        girth = np.where(world.bodies.fixed, np.inf, figures.extent.min(axis=1))
        thinner = np.minimum(np.minimum(girth[self.first.body], girth[self.second.body]), 0.2 * self.stage.gauge)
        self.length = np.maximum(np.linalg.norm(table.second.at - table.first.at, axis=1), np.abs(table.rest_length))
        self.length = np.maximum(self.length, thinner)
        off_centre = self.first.arm.any(axis=1) | self.second.arm.any(axis=1)
        self.radius = np.minimum(
            np.where(off_centre, 0.3, 0.42) * np.maximum(thinner, self.length / 9), self.length / 7
        )
        turns = np.clip(0.7 * self.length / self.radius, 6, 12).round()
        self.forms = np.column_stack([self.radius, 0.17 * self.radius, turns])

        # A link to a round body's centre is drawn from its surface.
        round_body = np.isin(world.bodies.shape, (BALL, CYLINDER, CONE))
        reach = round_body * figures.extent[:, 0] * np.where(world.bodies.shape == CONE, 0.7, 0.95)
        self._insets = [self._inset(ends, reach) for ends in (self.first, self.second)]
        self._glass, self._piston = material("steel", opacity=0.25), material("brass")

    @staticmethod
    def _inset(ends: Ends, reach: Floats) -> Floats:
        return (reach[ends.body] * ~ends.arm.any(axis=1))[:, None]

    def draw(self, brush: Brush, pose: Pose, strains: Floats | None = None) -> None:
        if not len(self.links):
            return
        first, second = pose.points(self.first), pose.points(self.second)
        paint = tinted(self.paint, strains)
        if len(self.links) > MOST_COILS:
            brush.lines(first, second, paint.color, 1.2)
            return
        length = np.maximum(np.linalg.norm(second - first, axis=1, keepdims=True), 1e-9 * self.stage.radius)
        along = (second - first) / length
        if len(self.ropes):
            self._draw_ropes(brush, first[self.ropes], second[self.ropes], paint[self.ropes])
        share = np.minimum(1, 0.9 * length / (sum(self._insets) + 1e-300))
        first, second = first + along * share * self._insets[0], second - along * share * self._insets[1]
        brush.coils(first[self.springs], second[self.springs], self.forms[self.springs], paint[self.springs])
        if len(self.dampers):
            self._draw_dampers(brush, first[self.dampers], second[self.dampers], along[self.dampers])

    def _draw_ropes(self, brush: Brush, first: Floats, second: Floats, paint: Paint) -> None:
        slack = self.links.rest_length[self.ropes] - np.linalg.norm(second - first, axis=1)
        points = hanging(self.stage, first, second, slack)
        radius = min(ROPE_RADIUS * self.stage.gauge, THICKEST_ROPE * self.length[self.ropes].max())
        draw_strands(brush, points, radius, paint)

    def _draw_dampers(self, brush: Brush, first: Floats, second: Floats, along: Floats) -> None:
        usual, radius = self.length[self.dampers], 0.8 * self.radius[self.dampers]
        length = np.linalg.norm(second - first, axis=1)
        back, front = np.minimum(0.16 * usual, 0.16 * length), np.minimum(0.6 * usual, 0.8 * length)
        wall = np.minimum(0.3 * radius, 0.1 * (front - back))
        piston = np.clip(length - 0.62 * usual, back + wall, front - 2.5 * wall)

        def at(distance: Floats) -> Floats:
            return first + along * distance[:, None]

        starts, ends = [first, at(piston), at(back), at(front - wall)], [at(back), second, at(back + wall), at(front)]
        radii = np.outer([0.26, 0.26, 1.08, 1.08], radius).ravel()  # two rods, and the cylinder's two caps
        brush.tubes(np.concatenate(starts), np.concatenate(ends), radii, self.paint[np.tile(self.dampers, 4)])
        brush.tubes(at(piston), at(piston + 1.5 * wall), 0.92 * radius, self._piston)
        if not brush.tint:
            brush.tubes(at(back), at(front), radius, self._glass)
