"""Deals the points into blocks in which no two share a moving body, so that a block can be solved at once."""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.store import (
    BLOCKS,
    FIRST,
    FIRST_BODY,
    FIRST_VELOCITY,
    INDEX_WIDTH,
    INVERSE_WIDTH,
    POINT,
    POINT_WIDTH,
    POINTS,
    SECOND,
    Heap,
)
from sandbox.physics.internals.lanes import LANES, lowest_bit

COLOURS = 63  # as many as fit in a word. Any more points on one body take a block each.


@inline
def _moving(heap: Heap, body: float) -> int:
    """The ground stands in for whatever cannot move."""
    return int(body) if heap.inverse[int(body), 0] > 0 else 0


@kernel
def deal_points(heap: Heap) -> None:
    points, colours, places, bodies = heap.points, heap.colours, heap.places, heap.model.bodies
    for body in range(len(colours)):
        colours[body] = 0
    for colour in range(COLOURS + 1):
        places[colour] = 0
    for point in range(1, heap.tally[POINTS] + 1):
        first, second = _moving(heap, points[point, FIRST]), _moving(heap, points[point, SECOND])
        heap.colour[point] = colour = lowest_bit(~(colours[first] | colours[second]))
        places[colour] += 1 if colour < COLOURS else LANES
        colours[first] |= (first > 0 and colour < COLOURS) << colour
        colours[second] |= (second > 0 and colour < COLOURS) << colour
    blocks = 0
    for colour in range(COLOURS + 1):
        places[colour], blocks = LANES * blocks, blocks + (places[colour] + LANES - 1) // LANES
    heap.tally[BLOCKS] = blocks
    for index in range(blocks * LANES * INDEX_WIDTH):
        heap.indices[index] = 0
    for point in range(1, heap.tally[POINTS] + 1):
        colour = heap.colour[point]
        start = places[colour] // LANES * LANES * INDEX_WIDTH + places[colour] % LANES
        places[colour] += 1 if colour < COLOURS else LANES
        heap.indices[start + LANES * POINT] = point * POINT_WIDTH
        for side in range(2):
            body = _moving(heap, points[point, FIRST + side])
            spin = len(bodies.mass) + bodies.rotor[body] if bodies.rotor[body] >= 0 else 0
            heap.indices[start + LANES * (FIRST_VELOCITY + 2 * side)] = 3 * body
            heap.indices[start + LANES * (FIRST_VELOCITY + 2 * side + 1)] = 3 * spin
            heap.indices[start + LANES * (FIRST_BODY + side)] = INVERSE_WIDTH * body
