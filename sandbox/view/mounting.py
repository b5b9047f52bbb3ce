"""Things that are drawn on a body, given in world axes at the start."""

from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import composed, inverted, rotated
from sandbox.world.pose import Pose
from sandbox.world.world import World


def turned(world: World, pose: Pose, bodies: Any) -> Floats:
    """Since the start."""
    return composed(pose.orientation[bodies].reshape(-1, 4), inverted(world.bodies.orientation[bodies].reshape(-1, 4)))


def carried(world: World, pose: Pose, bodies: Any, points: Floats) -> Floats:
    return pose.position[bodies] + rotated(turned(world, pose, bodies), points - world.bodies.position[bodies])


def spaced(points: Floats, spacing: float, travel: float = 0.0) -> Floats:
    """Marks along a line, which have moved on by `travel`."""
    lengths = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    places = np.arange(travel % spacing, lengths[-1], spacing)
    return np.column_stack([np.interp(places, lengths, column) for column in points.T])
