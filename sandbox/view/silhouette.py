"""A body's outline, as it is seen along some axes."""

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import rotated
from sandbox.view.stage import BOX_CORNERS
from sandbox.world.components import BAR, BOX, DRUM, POLYGON, is_disc
from sandbox.world.world import World

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_AROUND = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def silhouette(world: World, body: int, orientation: Floats, axes: Floats) -> Floats:
    """Its corners about its centre, anticlockwise. `axes` are the world directions of right and up."""
    shape, extent, own = (
        world.bodies.shape[body],
        world.bodies.extent[body],
        axes @ rotated(orientation[None], np.eye(3)).T,
    )
    if shape == POLYGON and world.settings.dimensions == 2:
        return world.outlines[body] @ own.T
    outward = _AROUND @ own  # in the body's own axes. Its farthest point in each direction is on the outline.
    if shape in (BOX, POLYGON):
        flat = world.outlines.get(body, np.zeros((0, 3)))
        depth = extent * [0, 0, 1]
        corners = BOX_CORNERS * extent if shape == BOX else np.vstack([flat + depth, flat - depth])
        points = corners[(outward @ corners.T).argmax(axis=1)]
    elif shape == DRUM or (shape == BAR and is_disc(extent[None])[0]):
        axis = np.eye(3)[2 if shape == DRUM else 0]
        points = _farthest(outward, extent * (1 - axis)) + np.sign(outward) * extent * axis
    elif shape == BAR:
        points = _farthest(outward, np.full(3, extent[1])) + np.sign(outward) * extent * [1, 0, 0]
    else:
        points = _farthest(outward, extent if extent.any() else np.ones(3))
    seen = points @ own.T
    return seen[np.linalg.norm(seen - np.roll(seen, 1, axis=0), axis=1) > 1e-6 * np.abs(seen).max()]


def _farthest(outward: Floats, radii: Floats) -> Floats:
    """Of an ellipsoid, or with a radius of 0, an ellipse."""
    return radii**2 * outward / np.maximum(np.linalg.norm(radii * outward, axis=1, keepdims=True), 1e-300)
