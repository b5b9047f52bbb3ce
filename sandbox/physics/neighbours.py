"""Finds the pairs of spheres that overlap, in time linear in their number.

Each sphere goes into a hashed grid whose cells just hold it, one grid for each power of two, and looks only in its own
grid and the coarser ones. So one huge sphere costs the small ones a single extra look. Spheres are listed with a
skin, and the list holds until one leaves it.
"""

import math

import numpy as np

from sandbox.physics.bundle import Bundle, Flags, Floats, IndexPairs, Ints, Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.vectors import add, clear, dot, get, put, subtract

LEVELS = 62  # as many as fit in one word
PAIRS, LISTED, OVERFLOWED = range(3)  # the tally


class Neighbours(Bundle):
    centre: Vectors  # the caller fills in these four
    radius: Floats  # negative for one that takes no part
    skin: Floats
    inset: Vectors  # by how much a box round one that never moves is smaller than its sphere's; 0 unless it is set
    passive: Flags  # two passive spheres make no pair
    pairs: IndexPairs  # (lower, higher) by rising higher and then lower, so that results never depend on the skin
    tally: Ints
    listed_centre: Vectors
    listed_radius: Floats
    found: IndexPairs
    level: Ints
    cell: Ints  # a sphere's hashed grid cell
    next_in_bucket: Ints
    bucket: Ints
    start: Ints
    widest: Floats  # by grid: the greatest radius in it
    planar: bool


def new_neighbours(spheres: int, room: int, planar: bool) -> Neighbours:
    return Neighbours(
        **{name: np.zeros((spheres, 3)) for name in ("centre", "listed_centre", "inset")},
        **{name: np.zeros(spheres) for name in ("radius", "skin", "listed_radius")},
        **{name: np.zeros(spheres, int) for name in ("level", "cell", "next_in_bucket")},
        pairs=np.zeros((room, 2), np.uint32),
        found=np.zeros((room, 2), np.uint32),
        passive=np.zeros(spheres, bool),
        tally=np.zeros(3, int),
        bucket=np.zeros(4 << spheres.bit_length(), int),
        start=np.zeros(spheres + 1, int),
        widest=np.zeros(LEVELS + 1),
        planar=planar,
    )


@kernel
def update_neighbours(near: Neighbours) -> bool:
    """Afterwards the list has every overlapping pair, and some more. Returns whether there was room."""
    valid = near.tally[LISTED] != 0
    for sphere in range(len(near.radius)):
        moved = subtract(get(near.centre, sphere), get(near.listed_centre, sphere))
        spare = near.listed_radius[sphere] - near.radius[sphere]
        valid &= near.radius[sphere] < 0 or (spare >= 0 and dot(moved, moved) <= spare * spare)
    if not valid:
        count = _search(near, _fill_grids(near))
        near.tally[LISTED], near.tally[OVERFLOWED] = 1, count > len(near.pairs)
        near.tally[PAIRS] = 0 if near.tally[OVERFLOWED] else count
        _sort(near)
    return not near.tally[OVERFLOWED]


@inline
def are_within(near: Neighbours, first: int, second: int, reach: float) -> bool:
    x, y, z = span = subtract(get(near.centre, first), get(near.centre, second))
    if dot(span, span) > reach * reach:
        return False
    a, b, c = add(get(near.inset, first), get(near.inset, second))
    return max(abs(x) + a, abs(y) + b, abs(z) + c) <= reach


@inline
def _hash(level: int, x: int, y: int, z: int) -> int:
    return ((x * 73856093 + y) * 19349663 + z) * 83492791 + level


@inline
def _bucket(near: Neighbours, cell: int) -> int:
    return ((cell * 0x2545F4914F6CDD1D) >> 32) & (len(near.bucket) - 1)


@kernel
def _fill_grids(near: Neighbours) -> tuple[float, int]:
    """Returns the width of the finest cells, and a bit for each grid in use."""
    finest, occupied = math.inf, 0
    clear(near.widest)
    for bucket in range(len(near.bucket)):
        near.bucket[bucket] = -1
    for sphere in range(len(near.radius)):
        put(near.listed_centre, sphere, get(near.centre, sphere))
        near.listed_radius[sphere] = near.radius[sphere] + near.skin[sphere]
        if near.radius[sphere] > 0:
            finest = min(finest, 2.5 * near.listed_radius[sphere])  # so that spheres of like size share a grid
    for sphere in range(len(near.radius) - 1, -1, -1):
        near.level[sphere] = -1
        if near.radius[sphere] >= 0:
            level, width = 0, finest
            while width < 2 * near.listed_radius[sphere] and level < LEVELS:
                level, width = level + 1, 2 * width
            x, y, z = get(near.centre, sphere)
            near.level[sphere], occupied = level, occupied | (1 << level)
            near.widest[level] = max(near.widest[level], near.listed_radius[sphere])
            near.cell[sphere] = _hash(level, math.floor(x / width), math.floor(y / width), math.floor(z / width))
            bucket = _bucket(near, near.cell[sphere])
            near.next_in_bucket[sphere], near.bucket[bucket] = near.bucket[bucket], sphere
    return finest, occupied


@inline
def _cells(middle: float, reach: float, width: float) -> tuple[int, int]:
    first = math.floor((middle - reach) / width)
    return first, min(math.floor((middle + reach) / width), first + 3) + 1  # a bound, should a place be no number


@kernel
def _search(near: Neighbours, grids: tuple[float, int]) -> int:
    (finest, occupied), count = grids, 0
    for sphere in range(len(near.radius)):
        own, (x, y, z) = near.level[sphere], get(near.centre, sphere)
        for level in range(own, LEVELS + 1 if own >= 0 else -1):
            if occupied >> level == 0:
                break
            if occupied & (1 << level) == 0:
                continue
            width, reach = finest * (1 << level), near.listed_radius[sphere] + near.widest[level]
            (left, right), (low, high) = _cells(x, reach, width), _cells(y, reach, width)
            back, front = _cells(z, 0.0 if near.planar else reach, width)
            for k in range(back, front):
                for j in range(low, high):
                    for i in range(left, right):
                        count = _search_cell(near, sphere, _hash(level, i, j, k), level > own, count)
        if count > len(near.found):
            break
    return count


@inline
def _search_cell(near: Neighbours, sphere: int, cell: int, is_coarser: bool, count: int) -> int:
    """A bucket runs from its lowest sphere up, so within one grid each pair is met from its higher one alone."""
    other = near.bucket[_bucket(near, cell)]
    while other >= 0 and (is_coarser or other < sphere):
        reach = near.listed_radius[sphere] + near.listed_radius[other]
        if (
            near.cell[other] == cell
            and not (near.passive[sphere] and near.passive[other])
            and are_within(near, sphere, other, reach)
        ):
            if count < len(near.found):
                near.found[count, 0], near.found[count, 1] = min(sphere, other), max(sphere, other)
            count += 1
        other = near.next_in_bucket[other]
    return count


@kernel
def _sort(near: Neighbours) -> None:
    """Two passes of a counting sort, after which the list is in `found` again."""
    source, target, count = near.found, near.pairs, near.tally[PAIRS]
    for column in range(2):
        for sphere in range(len(near.start)):
            near.start[sphere] = 0
        for pair in range(count):
            near.start[source[pair, column] + 1] += 1
        for sphere in range(len(near.radius)):
            near.start[sphere + 1] += near.start[sphere]
        for pair in range(count):
            place = near.start[source[pair, column]]
            target[place, 0], target[place, 1] = source[pair, 0], source[pair, 1]
            near.start[source[pair, column]] += 1
        source, target = target, source
    for pair in range(count):
        near.pairs[pair, 0], near.pairs[pair, 1] = near.found[pair, 0], near.found[pair, 1]
