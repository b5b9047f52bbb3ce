"""Unit meshes, as (vertices, triangles). A solid's vertex is its place and its normal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.render.drawlist import Mesh, Prism

Geometry = tuple[NDArray[np.float32], NDArray[np.uint32]]

# Detail falls as copies multiply, so that the triangles in a frame stay about the same.
_AROUND = (48, 24, 12, 7)
_COIL = ((300, 7), (140, 4), (90, 3), (90, 3))
_COUNTS = (24, 200, 2000)


def detail_for(count: int) -> int:
    return int(np.searchsorted(_COUNTS, count))


def build(mesh: Mesh, detail: int) -> Geometry:
    around = _AROUND[detail]
    if isinstance(mesh, Prism):
        return _prism(np.array(mesh.corners))
    if mesh == "coil":
        along, sides = _COIL[detail]
        return _sheet(np.stack(np.meshgrid(np.linspace(0, 1, along), np.linspace(0, 2 * np.pi, sides + 1), indexing="ij"), -1))
    if mesh == "box":
        return _box(3 if detail < 2 else 2)
    if mesh == "sphere":
        latitude = np.linspace(-np.pi / 2, np.pi / 2, around // 2 + 2)
        return _lathe(np.column_stack([np.cos(latitude), np.sin(latitude)] * 2), around)
    base = [(0, -1, 0, -1), (1, -1, 0, -1)]
    if mesh == "cone":
        slope = np.array([2, 1]) / np.sqrt(5)
        return _lathe(np.array(base + [((1 - z) / 2, z, *slope) for z in (-1, 0, 0.5, 0.8, 0.95, 1)]), around)
    return _lathe(np.array([*base, (1, -1, 1, 0), (1, 1, 1, 0), (1, 1, 0, 1), (0, 1, 0, 1)]), min(around, 32))


def _sheet(grid: NDArray[Any]) -> Geometry:
    """Triangles over a grid of vertices. They face the way of (second axis) × (first axis)."""
    index = np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return grid.reshape(index.size, -1).astype("f4"), np.stack([a, b, c, a, c, d], axis=-1).astype("u4").ravel()


def _lathe(profile: NDArray[Any], around: int) -> Geometry:
    """Turns rows of (radius, z, normal's radius, normal's z) about z."""
    angle = np.linspace(0, 2 * np.pi, around + 1)
    ring = np.column_stack([np.cos(angle), np.sin(angle), np.ones_like(angle)])
    return _sheet(profile[:, None, [0, 0, 1, 2, 2, 3]] * np.hstack([ring, ring]))


def _box(steps: int) -> Geometry:
    """A sphere cut into octants. The shader moves each to its corner, which makes a box with round edges."""
    quarter = np.linspace(0, np.pi / 2, steps)
    longitude = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)] + [[0]])
    x_side, y_side = (np.append(np.repeat(signs, steps), 1) for signs in ([1, -1, -1, 1], [1, 1, -1, -1]))
    latitude = np.concatenate([[-np.pi / 2], quarter - np.pi / 2, quarter, [np.pi / 2]])[:, None]
    z_side = np.repeat([-1, 1], steps + 1)[:, None]
    rim = np.array([0, *[1] * (2 * steps), 0])[:, None]  # the first and last rows close the two ends
    normal = np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)
    return _sheet(np.stack(np.broadcast_arrays(rim * x_side, rim * y_side, z_side, *normal), axis=-1))


def _prism(corners: NDArray[Any]) -> Geometry:
    edges = np.roll(corners, -1, axis=0) - corners
    outward = np.repeat(edges[:, ::-1] * [1, -1] / np.linalg.norm(edges, axis=1, keepdims=True), 2, axis=0)
    outline = np.roll(np.repeat(corners, 2, axis=0), -1, axis=0)
    ones = np.ones((len(outline), 1))
    rows = [
        np.hstack([outline * rim, ones * z, outward * (1 - abs(cap)), ones * cap])
        for rim, z, cap in ((0, -1, -1), (1, -1, -1), (1, -1, 0), (1, 1, 0), (1, 1, 1), (0, 1, 1))
    ]
    return _sheet(np.array(rows))
