"""Foresees how many pixels a frame will shade. Without a GPU, a crowd seen from close by would take seconds."""

import math

import numpy as np

from sandbox.render.camera import Camera
from sandbox.render.drawlist import DrawList, Instances, Prisms

MOST_PIXELS = 12e6  # about a sixth of a second on two cores
USUAL_LAYERS = 4  # of the whole picture, which an ordinary scene may have on any screen
SAMPLE = 200  # of a crowd
SIDES_PER_SHADING = 4  # of a prism, that cost as much as the rest of a pixel


def coarseness(drawlist: DrawList, camera: Camera, size: tuple[int, int]) -> int:
    """How many pixels each way must be drawn as one."""
    whole, pixels = size[0] * size[1], 0.0
    for layer in (drawlist.solid, drawlist.glass, drawlist.ghost):
        for mesh in layer.parts.keys() - {"coil"}:
            rows = layer.rows(mesh)
            sample = rows[:: 1 + len(rows) // SAMPLE]
            dearness = 1 + sample["outline"][:, 1] / SIDES_PER_SHADING if isinstance(mesh, Prisms) else 1
            pixels += float(np.mean(_shares(sample, camera) * dearness)) * len(rows) * whole
    return max(math.ceil(math.sqrt(pixels / max(MOST_PIXELS, USUAL_LAYERS * whole))), 1)


def _shares(rows: Instances, camera: Camera) -> np.ndarray:
    """Of the picture that each may cover."""
    seen, extent = (rows["place"] - camera.eye) @ camera.axes.T, np.sort(rows["extent"], axis=1).astype(float)
    depth, reach = np.full(len(rows), camera.distance) if camera.flat else -seen[:, 2], 2 * extent[:, 2:]
    half_view = np.maximum(depth, camera.distance / 40)[:, None] * camera.spread
    shows = (np.abs(seen[:, :2]) < half_view + reach).all(axis=1) & (depth > -reach[:, 0])
    return np.where(shows, np.fmin(extent[:, 1] * extent[:, 2] / half_view.prod(axis=1), 1), 0)
