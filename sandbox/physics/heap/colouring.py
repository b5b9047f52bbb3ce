"""Deals the points into blocks in which no two share a moving body, so that a block can be solved at once."""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.store import (
    BLOCKS,
    BLOWS,
    FIRST,
    FIRST_BODY,
    FIRST_VELOCITY,
    INDEX_WIDTH,
    INVERSE_WIDTH,
    LOAD,
    MEAN_LOAD,
    POINT,
    POINT_WIDTH,
    SECOND,
    START,
    STOP,
    Heap,
    spin_slot,
)
from sandbox.physics.internals.lanes import LANES, lowest_bit
from sandbox.physics.touches import read
from sandbox.physics.vectors import ZERO, assign

COLOURS = 63  # as many as fit in a word. Any more points on one body take a block each.


@inline
def _moving(heap: Heap, body: float) -> int:
    """The ground stands in for whatever cannot move."""
    return int(body) * heap.is_awake[int(body)]


@inline
def _yielding(heap: Heap, body: float) -> int:
    return int(body) * (heap.inverse[int(body), 0] > 0)


@kernel
def deal_points(heap: Heap) -> None:
    points, colours, places = heap.points, heap.colours, heap.places
    for body in range(len(colours)):
        colours[body], heap.is_flying[body] = 0, not heap.is_linked[body]
    for colour in range(COLOURS + 1):
        places[colour] = 0
    for point in range(heap.tally[START], heap.tally[STOP]):
        first, second = _yielding(heap, points[point, FIRST]), _yielding(heap, points[point, SECOND])
        heap.colour[point] = colour = lowest_bit(~(colours[first] | colours[second])) if first + second else -1
        if colour < 0:  # asleep
            assign(points[point, MEAN_LOAD:BLOWS], points[point, LOAD:MEAN_LOAD])
            continue
        places[colour] += 1 if colour < COLOURS else LANES
        colours[first] |= (first > 0 and colour < COLOURS) << colour
        colours[second] |= (second > 0 and colour < COLOURS) << colour
    blocks = 0
    for colour in range(COLOURS + 1):
        places[colour], blocks = LANES * blocks, blocks + (places[colour] + LANES - 1) // LANES
    heap.tally[BLOCKS] = blocks
    for index in range(blocks * LANES * INDEX_WIDTH):
        heap.indices[index] = 0
    for point in range(heap.tally[START], heap.tally[STOP]):
        colour = heap.colour[point]
        if colour < 0:
            continue
        start = places[colour] // LANES * LANES * INDEX_WIDTH + places[colour] % LANES
        places[colour] += 1 if colour < COLOURS else LANES
        heap.indices[start + LANES * POINT], is_loaded = point * POINT_WIDTH, read(points, point, LOAD) != ZERO
        for side in range(2):
            body = _moving(heap, points[point, FIRST + side])
            heap.is_flying[body] &= not is_loaded
            heap.indices[start + LANES * (FIRST_VELOCITY + 2 * side)] = 3 * body
            heap.indices[start + LANES * (FIRST_VELOCITY + 2 * side + 1)] = 3 * spin_slot(heap.model, body)
            heap.indices[start + LANES * (FIRST_BODY + side)] = INVERSE_WIDTH * body
