"""Mass scaling. A soft point is only as stiff as its lighter body is heavy, so a heavy load would sink through it.

A body that is squeezed is given more inertia, up to half that of what squeezes it, but no more weight. So forces at rest are
unchanged, as is every body that is not being crushed.
"""

from sandbox.physics.compiler import kernel
from sandbox.physics.heap.store import FIRST, GAP, LOAD, NORMAL, SECOND, START, STOP, THICKNESS, Heap, spin_slot
from sandbox.physics.model import Model
from sandbox.physics.rigid import respond
from sandbox.physics.state import State
from sandbox.physics.touches import read, write
from sandbox.physics.vectors import add, clear, dot, get, norm, put, scale

DEEP, SHALLOW = 0.02, 0.001  # overlaps, in thicknesses, beyond which ballast is taken on and given up
SHARE = 0.5  # of its heaviest neighbour's mass, at most. Less than all, so that two cannot keep each other's up.
MOST_GAIN, LOSS = 8.0, 0.9  # in one step
# Of a body's points: the deepest that is loaded, the most mass that is near, the sum of the loads' sizes, and their sum.
DEPTH, PARTNER, PRESSURE, NET, SQUEEZE_WIDTH = 0, 1, 2, 3, 6


@kernel
def weigh(heap: Heap, model: Model, state: State, substep: float) -> bool:
    """Sets the ballast from the points. Returns whether much was taken on."""
    points, squeeze, mass, gained = heap.points, heap.squeeze, model.bodies.mass, False
    clear(squeeze)
    for point in range(heap.tally[START], heap.tally[STOP] if heap.is_uneven else 0):
        normal = read(points, point, NORMAL)
        load = max(dot(read(points, point, LOAD), normal), 0.0)
        for side in range(2):
            body, other = int(points[point, FIRST + side]), int(points[point, SECOND - side])
            squeeze[body, DEPTH] = max(squeeze[body, DEPTH], -points[point, GAP] / points[point, THICKNESS] * (load > 0))
            squeeze[body, PARTNER] = max(squeeze[body, PARTNER], mass[other] * heap.ballast[other] * heap.is_awake[other])
            squeeze[body, PRESSURE] += load
            write(squeeze, body, NET, add(read(squeeze, body, NET), scale(normal, load * (2 * side - 1))))
    for body in range(len(mass) if heap.is_uneven else 0):
        if heap.is_awake[body]:
            # An overlap counts only as far as opposed loads explain it, and not where a blow was seen late.
            ballast, opposed = heap.ballast[body], squeeze[body, PRESSURE] - norm(read(squeeze, body, NET))
            depth = min(squeeze[body, DEPTH], opposed * substep**2 / (mass[body] * ballast * heap.extent[body]))
            gain = min(1.5 * depth / DEEP, MOST_GAIN) if depth > DEEP else LOSS if depth < SHALLOW else 1.0
            heap.ballast[body] = max(min(gain * ballast, SHARE * squeeze[body, PARTNER] / mass[body]), 1.0)
            gained |= heap.ballast[body] > 1.2 * ballast
            for slot in (body, spin_slot(model, body)):  # ballast brings no momentum with it
                put(state.motion, slot, scale(get(state.motion, slot), min(ballast / heap.ballast[body], 1.0)))
    return gained


@kernel
def set_masses(heap: Heap, model: Model, state: State) -> None:
    true, own, inverse = model.bodies, heap.model.bodies, heap.inverse
    for body in range(len(true.mass)):
        share, rotor = heap.is_awake[body] / heap.ballast[body], true.rotor[body]
        put(own.inverse_mass, body, scale(get(true.inverse_mass, body), share))
        inverse[body, 0] = own.inverse_mass[body, 0]
        if rotor >= 0:
            slot = len(true.mass) + rotor
            put(own.inverse_mass, slot, scale(get(true.inverse_mass, slot), share))
            put(own.inertia, rotor, scale(get(true.inertia, rotor), heap.ballast[body]))
            inverse[body, 1] = own.inverse_mass[slot, 2]
            if not model.planar and share > 0:
                inverse[body, 1] = respond(heap.model, state, slot, (0.0, 0.0, 1.0))[2]
                inverse[body, 2], inverse[body, 4], inverse[body, 5] = respond(heap.model, state, slot, (1.0, 0.0, 0.0))
                _, inverse[body, 3], inverse[body, 6] = respond(heap.model, state, slot, (0.0, 1.0, 0.0))
