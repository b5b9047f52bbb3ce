"""Draws moving surfaces by the slats that go round them: conveyors, and the belts of geared wheels."""

from dataclasses import dataclass

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import rotated
from sandbox.view.brush import Brush, material
from sandbox.view.fixtures import Fixtures
from sandbox.view.mounting import carried, spaced
from sandbox.world.components import BALL, CYLINDER, DRUM
from sandbox.world.convex import SQUARE
from sandbox.world.pose import Pose
from sandbox.world.world import World

SLAT_SPACING, SLAT_RADIUS = 0.1, 0.007  # of the stage's gauge
MOST_BELTS = 40


@dataclass(frozen=True)
class Belt:
    body: int
    loop: Floats  # closed, in world axes at the start
    across: Floats  # half a slat
    spacing: float

    def draw(self, brush: Brush, world: World, pose: Pose, travel: float) -> None:
        middles = spaced(self.loop, self.spacing, travel)
        starts, ends = (carried(world, pose, self.body, middles + side * self.across) for side in (-1, 1))
        brush.tubes(starts, ends, SLAT_RADIUS * brush.stage.gauge, material("stone"))


def conveyors(world: World, fixtures: Fixtures) -> list[tuple[Belt, float]]:
    """Each with its speed."""
    bodies, stage, found = world.bodies, fixtures.stage, []
    places, extents = fixtures.as_drawn(bodies.position, bodies.extent)
    for body in np.flatnonzero(bodies.surface.belt.any(axis=1) | (bodies.surface.belt_speed != 0))[
        :MOST_BELTS
    ].tolist():
        axes, velocity = rotated(bodies.orientation[[body]], np.eye(3)), bodies.surface.belt[body]
        halves, order, speed = axes * extents[body, :, None], [0, 1, 2], -bodies.surface.belt_speed[body]
        if velocity.any():  # its upper side runs that way
            along = int(np.abs(axes @ velocity).argmax())
            upper = max({0, 1, 2} - {along}, key=lambda axis: abs(axes[axis] @ stage.up))
            order = [along, upper, 3 - along - upper]
            speed = -float(axes[along] @ velocity) * np.copysign(1, axes[upper] @ stage.up)
        corners = np.vstack([SQUARE, SQUARE[:1]])
        if bodies.shape[body] in (BALL, CYLINDER, DRUM):
            corners = np.column_stack([f(np.linspace(0, 2 * np.pi, 49)) for f in (np.cos, np.sin, np.zeros_like)])
        loop = (
            world.outlines[body][[*range(len(world.outlines[body])), 0]]
            if body in world.outlines
            else corners @ halves[order]
        )
        loop = loop - loop / np.linalg.norm(loop, axis=1, keepdims=True) * 0.3 * SLAT_RADIUS * stage.gauge
        spacing = SLAT_SPACING * stage.gauge
        found.append((Belt(body, places[body] + loop, halves[order[2]] * 1.02, spacing), speed))
    return found
