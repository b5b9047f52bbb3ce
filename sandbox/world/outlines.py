"""Polygons as arrays of corners, anticlockwise: whether they are sound, and their convex pieces."""

import numpy as np

from sandbox.physics.bundle import Flags, Floats

STRAIGHT = 1e-12  # the sine of a bend that counts as none


def _bends(before: Floats, at: Floats, after: Floats) -> Floats:
    """The sine of the turn to the left."""
    first, second = at - before, after - at
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return (first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]) / np.where(lengths > 0, lengths, 1)


def is_convex(corners: Floats) -> Flags:
    """For an array (copies, corners, 3) of polygons that do not cross themselves."""
    return _bends(np.roll(corners, 1, axis=1), corners, np.roll(corners, -1, axis=1)).min(axis=1) >= -STRAIGHT


def crosses_itself(corners: Floats) -> bool:
    start, end = corners[:, :, None], np.roll(corners, -1, axis=1)[:, :, None]
    sides = [_bends(start, end, other.swapaxes(1, 2)) for other in (start, end)]
    straddles = (np.minimum(*sides) < -STRAIGHT) & (np.maximum(*sides) > STRAIGHT)
    repeated = (start == start.swapaxes(1, 2)).all(axis=3).sum(axis=2) > 1
    return bool((straddles & straddles.swapaxes(1, 2)).any() or repeated.any())


def encloses(corners: Floats, point: Floats) -> bool:
    """By its winding number."""
    bearings = np.arctan2(*(corners - point)[:, 1::-1].T)
    return bool(abs(((np.roll(bearings, -1) - bearings + np.pi) % (2 * np.pi) - np.pi).sum()) > np.pi)


def triangles(corners: Floats) -> list[list[int]]:
    """By clipping ears."""
    left, found, place = list(range(len(corners))), [], 0
    misses = 0
    while len(left) > 3 and misses < len(left):
        ear = [left[(place + step) % len(left)] for step in (-1, 0, 1)]
        a, b, c = corners[ear]
        others = corners[[index for index in left if index not in ear]]
        inside = np.all([_bends(p, q, others) >= -STRAIGHT for p, q in ((a, b), (b, c), (c, a))], axis=0)
        if _bends(a, b, c) > STRAIGHT and not inside.any():
            found.append(ear)
            left.remove(ear[1])
            misses = 0
        else:
            place, misses = place + 1, misses + 1
    return [*found, left] if len(left) > 3 or _bends(*corners[left]) > STRAIGHT else found


def convex_pieces(corners: Floats) -> list[list[int]]:
    """Triangles, joined across each cut that leaves the result convex (Hertel and Mehlhorn)."""
    pieces = triangles(corners)
    owner = {side: piece for piece in pieces for side in _sides(piece)}
    for a, b in [side for side in owner if side[0] < side[1] and side[::-1] in owner]:
        first, second = owner[a, b], owner[b, a]
        joined = [*_from(first, b)[:-1], *_from(second, a)[:-1]]
        if is_convex(corners[None, joined])[0]:
            pieces = [piece for piece in pieces if piece is not first and piece is not second] + [joined]
            owner |= dict.fromkeys(_sides(joined), joined)
    return pieces


def _sides(piece: list[int]) -> list[tuple[int, int]]:
    return list(zip(piece, _from(piece, piece[1]), strict=True))


def _from(piece: list[int], corner: int) -> list[int]:
    return piece[piece.index(corner) :] + piece[: piece.index(corner)]
