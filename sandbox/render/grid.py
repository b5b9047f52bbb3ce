"""The grid on the floor, or across the whole flat view."""

import numpy as np

from sandbox.render.camera import Camera
from sandbox.render.drawlist import LINE, DrawList, Instances, instances

FLOOR_REACH = 3.0
MOST_LINES = 60  # each way; more would be a grey wash


def grid_lines(drawlist: DrawList, camera: Camera) -> Instances:
    axes, centre, reach = np.eye(3)[[0, 2]], np.array([0, drawlist.floor_height, 0]), np.full(2, FLOOR_REACH)
    if camera.flat:
        axes, centre, reach = camera.axes[:2], camera.target, camera.spread * camera.distance
    spacing = drawlist.grid_spacing
    while 2 * reach.max() / spacing > MOST_LINES:
        spacing *= 5
    starts, ends = [], []
    for across, along, half_width, half_length in zip(axes, axes[::-1], reach, reach[::-1], strict=True):
        first = ((drawlist.grid_origin - centre) @ across + half_width) % spacing - half_width
        offsets = np.arange(first, half_width, spacing)[:, None]
        half = along * (half_length if camera.flat else np.sqrt(np.maximum(half_length**2 - offsets**2, 0)))
        starts.append(centre + offsets * across - half)
        ends.append(centre + offsets * across + half)
    return instances(
        LINE,
        sum(map(len, starts)),
        start=np.vstack(starts),
        end=np.vstack(ends),
        color=(0, 0, 0.1, 0.11) if drawlist.light else (1, 1, 1, 0.075),
        width=1.0,
    )
