"""Rectangles that cover what is in an image. Shadows fall on a small part of a frame, and only that need be painted."""

import numpy as np
from numpy.typing import NDArray

TILE = 4  # pixels; what is covered reaches at least this far round, which a blur needs


def patches(used: NDArray[np.bool_]) -> NDArray[np.float32]:
    """The corners of triangles, from 0 to 1 each way. The image's sides are multiples of TILE."""
    rows, columns = len(used) // TILE, used.shape[1] // TILE
    tiles = np.pad(used.reshape(rows, TILE, -1).any(axis=1).reshape(rows, columns, TILE).any(axis=2), 1)
    tiles = tiles[:-2] | tiles[1:-1] | tiles[2:]
    tiles = tiles[:, :-2] | tiles[:, 1:-1] | tiles[:, 2:]
    row, edge = np.nonzero(np.diff(tiles, axis=1, prepend=False, append=False))  # each run's start, then its end
    x, y = edge.reshape(-1, 2)[:, [0, 1, 0, 0, 1, 1]], row[::2, None] + [0, 0, 1, 1, 0, 1]
    return np.column_stack([x.ravel() / columns, y.ravel() / rows]).astype(np.float32)
