"""Draws rods, hinge pins, and rails with the wheels of the carts on them."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, quaternions_of, rotated
from sandbox.view.bodies import BodyFigures
from sandbox.view.brush import Brush, material, paint_of
from sandbox.view.links import tinted
from sandbox.world.build import Build
from sandbox.world.components import BAR, BOX, SLIDING, Pairing
from sandbox.world.figures import Gearing
from sandbox.world.motors import Motorised
from sandbox.world.pose import Pose

WHEEL = 0.3  # of a cart's half height


class JointFigures:
    def __init__(self, build: Build, figures: BodyFigures) -> None:
        world, joints, stage = build.world, build.world.joints, figures.stage
        self.stage, self.extent = stage, figures.extent
        self.first, self.second = (build.ends(world.joint_points[world.joint_start[:-1] + end]) for end in (0, 1))
        self.paint = paint_of(world, world.joints.entity)
        self.rods, self.hinges, self.rails = (
            np.flatnonzero(np.isin(joints.kind, kinds)) for kinds in (Pairing.STRUT, Pairing.PIVOT, SLIDING)
        )
        self.thin = float(np.clip(0.14 * figures.typical_radius, 0.003 * stage.gauge, 0.014 * stage.gauge))

        # Directions are kept in the first body's axes, to turn with it.
        start = stage.poses[0]
        direction = np.where(
            np.abs(joints.direction).sum(axis=1, keepdims=True) > 0, joints.direction, [0, 0, build.model.planar]
        )
        to_body = np.where(
            start.turning[self.first.body, None],
            world.bodies.orientation[self.first.body] * [1, -1, -1, -1],
            [1, 0, 0, 0],
        )
        self.direction = rotated(to_body, direction)

        girth = np.where(world.bodies.fixed, 0, figures.extent.min(axis=1))
        depth = np.where(world.bodies.fixed, 0, figures.extent[:, 2])
        slim = np.where(world.bodies.shape == BAR, 1.45 * girth, np.minimum(0.35 * girth, 2 * self.thin))
        self.pin_radius = np.maximum(slim[self.first.body], slim[self.second.body])
        self.pin_reach = np.maximum(depth[self.first.body], depth[self.second.body]) + 0.3 * self.pin_radius

        riders = self.second.body[self.rails]
        square = (
            np.abs(rotated(world.bodies.orientation[riders], np.array([[1.0, 0, 0]])) * direction[self.rails]).sum(
                axis=1
            )
            > 0.999
        )
        level = np.abs(direction[self.rails, 0]) > 0.5
        self.is_cart = (world.bodies.shape[riders] == BOX) & square & level & (stage.settings.up == "y")
        self._is_slot = joints.kind[self.rails] == Pairing.SLOT
        self.is_cart &= ~self._is_slot & world.bodies.fixed[self.first.body[self.rails]]
        travel = np.array([self._travel(pose) for pose in stage.poses]) if len(self.rails) else np.zeros((1, 0))
        margin = self.extent[riders].max(axis=1, initial=0) + 0.5 * stage.radius
        racks = [s.body for g in world.figures if isinstance(g, Gearing) for s in (g.first, g.second) if s.slides]
        self.is_cart &= ~np.isin(riders, racks)
        self._stops = np.full((2, len(self.rails)), np.nan)
        for each in (each for each in world.elements if isinstance(each, Motorised) and each.slides and each.bounds):
            self._stops[:, np.isin(joints.entity[self.rails], each.entities)] = [each.values(b) for b in each.bounds]
        # A slot is as long as its pin's travel, and a stop stands where the body's end meets it.
        clear = np.where(
            self._is_slot,
            2 * self.thin,
            (
                np.abs(rotated(inverted(world.bodies.orientation[riders]), direction[self.rails])) * self.extent[riders]
            ).sum(axis=1),
        )
        self._stops += np.outer([-1, 1], clear + self.thin)
        reach = np.where(self._is_slot, 4 * clear, margin)
        ends = travel.min(axis=0) - reach, travel.max(axis=0) + reach
        self.track = tuple(np.where(np.isnan(self._stops), ends, self._stops))
        self._tyre, self._hub = material("rubber"), material("steel", marked=True)

    def _travel(self, pose: Pose) -> Floats:
        first, second = self.first[self.rails], self.second[self.rails]
        return ((pose.points(second) - pose.points(first)) * pose.arms(first.body, self.direction[self.rails])).sum(
            axis=1
        )

    def draw(self, brush: Brush, pose: Pose, strains: Floats | None = None) -> None:
        if not len(self.first):
            return
        first, second = pose.points(self.first), pose.points(self.second)
        direction = pose.arms(self.first.body, self.direction)
        if len(rods := self.rods):
            brush.tubes(
                first[rods],
                second[rods],
                self.thin * (1 if strains is None else 1.5),
                tinted(self.paint[rods], strains),
            )
        if len(hinges := self.hinges):
            axled = direction[hinges].any(axis=1)
            pins, balls = hinges[axled], hinges[~axled]
            half = direction[pins] * self.pin_reach[pins, None]
            brush.tubes(second[pins] - half, second[pins] + half, self.pin_radius[pins], self.paint[pins])
            brush.spheres(second[balls], self.pin_radius[balls], self.paint[balls])
        if len(self.rails):
            self._draw_rails(brush, pose, first[self.rails], direction[self.rails])

    def _draw_rails(self, brush: Brush, pose: Pose, origin: Floats, direction: Floats) -> None:
        travel = self._travel(pose)
        start, end = self.stage.clip_to_walls(origin, direction, *self.track)
        start, end = (
            origin + direction * reach[:, None] for reach in (np.minimum(start, travel), np.maximum(end, travel))
        )
        paint, cart = self.paint[self.rails], self.is_cart
        if not brush.tint:
            brush.tubes(start[~cart], end[~cart], 0.7 * self.thin, paint[~cart])
            for stop in self._stops:
                places, half = (
                    (origin + direction * stop[:, None])[~np.isnan(stop)],
                    direction[~np.isnan(stop)] * self.thin,
                )
                brush.tubes(places - half, places + half, 4 * self.thin, self._tyre)
        if len(slots := self.rails[self._is_slot]):
            brush.spheres(pose.points(self.second[slots]), 2.2 * self.thin, material("brass"))
        carts = self.second.body[self.rails[cart]]
        if not len(carts):
            return
        extent, orientation = self.extent[carts], pose.orientation[carts]
        radius = WHEEL * np.minimum(extent[:, 1], 1.3 * extent[:, 0])
        forward, up, side = rotated(orientation[None], np.eye(3)[:, None])
        rolled = quaternions_of(-side * (travel[cart] * (direction[cart] * forward).sum(axis=1) / radius)[:, None])
        axle = -up * (extent[:, 1] + 0.1 * radius)[:, None]
        sides = [side * sign * (extent[:, 2] + 0.1 * radius)[:, None] for sign in (-1, 1)]
        centres = np.vstack(
            [
                pose.position[carts] + axle + aside + forward * sign * extent[:, :1] * 0.55
                for aside in sides
                for sign in (-1, 1)
            ]
        )
        orientations, radii = np.tile(composed(rolled, orientation), (4, 1)), np.tile(radius, 4)[:, None]
        brush.solids("cylinder", centres, orientations, radii * [1, 1, 0.28], self._tyre)
        brush.solids("cylinder", centres, orientations, radii * [0.66, 0.66, 0.33], self._hub)
        if not brush.tint:
            half = np.column_stack([np.linalg.norm(end - start, axis=1)[cart] / 2, 0.2 * radius, 0.3 * radius])
            for aside in sides:
                middle = (start + end)[cart] / 2 + axle + aside - up * 1.2 * radius[:, None]
                brush.solids("box", middle, orientation, half, paint[cart])
