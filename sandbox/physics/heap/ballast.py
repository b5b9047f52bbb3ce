"""Mass scaling. A soft point is only as stiff as its lighter body is heavy, so a heavy load would sink through it.

A body that is squeezed is given more inertia, up to that of what squeezes it, but no more weight. So forces at rest are
unchanged, as is every body that is not being crushed.
"""

from sandbox.physics.compiler import kernel
from sandbox.physics.heap.store import FIRST, GAP, LOAD, NORMAL, POINTS, THICKNESS, Heap
from sandbox.physics.model import Model
from sandbox.physics.rigid import respond
from sandbox.physics.state import State
from sandbox.physics.touches import read
from sandbox.physics.vectors import clear, dot, get, put, scale

DEEP, SHALLOW = 0.02, 0.002  # overlaps, in thicknesses, beyond which ballast is taken on and given up
MOST_GAIN, LOSS = 16.0, 0.8  # in one step
DEPTH, PARTNER = range(2)  # of a body's loaded points: the deepest, and the most mass behind a deep one


@kernel
def weigh(heap: Heap, model: Model) -> bool:
    """Sets the ballast from the points. Returns whether any was taken on."""
    points, squeeze, mass, gained = heap.points, heap.squeeze, model.bodies.mass, False
    clear(squeeze)
    for point in range(1, heap.tally[POINTS] + 1):
        if dot(read(points, point, LOAD), read(points, point, NORMAL)) > 0:
            depth = max(-points[point, GAP] / points[point, THICKNESS], SHALLOW / 2)
            for side in range(2):
                body, other = int(points[point, FIRST + side]), int(points[point, FIRST + 1 - side])
                squeeze[body, DEPTH] = max(squeeze[body, DEPTH], depth)
                if depth > DEEP and model.bodies.inverse_mass[other, 0] > 0:
                    squeeze[body, PARTNER] = max(squeeze[body, PARTNER], mass[other] * heap.ballast[other])
    for body in range(len(mass)):
        depth, ballast = squeeze[body, DEPTH], heap.ballast[body]
        heap.flying[body] = depth == 0 and not heap.linked[body]
        if squeeze[body, PARTNER] > 2 * mass[body] * ballast and model.bodies.inverse_mass[body, 0] > 0:
            heap.ballast[body] = min(ballast * min(2 * depth / DEEP, MOST_GAIN), squeeze[body, PARTNER] / mass[body])
            gained = True
        elif depth < SHALLOW:
            heap.ballast[body] = max(ballast * LOSS, 1.0) if depth > 0 else 1.0
    return gained


@kernel
def set_masses(heap: Heap, model: Model, state: State) -> None:
    true, own, inverse = model.bodies, heap.model.bodies, heap.inverse
    for body in range(len(true.mass)):
        share, rotor = 1 / heap.ballast[body], true.rotor[body]
        put(own.inverse_mass, body, scale(get(true.inverse_mass, body), share))
        inverse[body, 0] = own.inverse_mass[body, 0]
        if rotor >= 0:
            slot = len(true.mass) + rotor
            put(own.inverse_mass, slot, scale(get(true.inverse_mass, slot), share))
            put(own.inertia, rotor, scale(get(true.inertia, rotor), heap.ballast[body]))
            inverse[body, 1] = respond(heap.model, state, slot, (0.0, 0.0, 1.0))[2]
            if not model.planar:
                inverse[body, 2], inverse[body, 4], inverse[body, 5] = respond(heap.model, state, slot, (1.0, 0.0, 0.0))
                _, inverse[body, 3], inverse[body, 6] = respond(heap.model, state, slot, (0.0, 1.0, 0.0))
