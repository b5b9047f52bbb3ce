"""Mass scaling. A soft point is only as stiff as its lighter body is heavy, so a heavy load would sink through it.

A body that is squeezed gains inertia, up to half that of what squeezes it, but no weight. So forces at rest are
unchanged, as is every body that is not being crushed.
"""

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.store import FIRST, GAP, LOAD, NORMAL, SECOND, START, STOP, THICKNESS, Heap, spin_slot
from sandbox.physics.model import Model
from sandbox.physics.rigid import respond
from sandbox.physics.state import State
from sandbox.physics.touches import read, write
from sandbox.physics.vectors import add, clear, dot, get, norm, put, scale

SHARE = 0.5  # of its heaviest neighbour's mass, at most. Less than all, so that two cannot keep each other's up.
TRAPPED_SHARE = 1 / 32  # at least, of a neighbour that pushes it straight onto its support
STRAIGHT = 0.8  # the cosine for that
DEEP, SHALLOW = 0.03, 0.001  # overlaps, in thicknesses, beyond which ballast is taken on and given up
MOST_GAIN, LOSS = 2.0, 0.9  # in one step
# Of a body's points: the deepest that is loaded, the most mass that is near and that traps it, the sum of the loads'
# sizes, and their sum.
DEPTH, PARTNER, TRAPPER, TOTAL_LOAD, NET, SQUEEZE_WIDTH = 0, 1, 2, 3, 4, 7


@kernel
def weigh(heap: Heap, model: Model, state: State, substep: float) -> tuple[bool, float]:
    """Sets the ballast from the points. Returns whether much was taken on, and the most that any body has."""
    squeeze, mass, gained, most = heap.squeeze, model.bodies.mass, False, 1.0
    _find_squeezes(heap, model)
    for body in range(len(mass)):
        if heap.is_awake[body] and not model.bodies.is_driven[body]:
            # An overlap counts only as far as opposed loads explain it, and not where a blow was seen late.
            ballast, opposed = heap.ballast[body], squeeze[body, TOTAL_LOAD] - norm(read(squeeze, body, NET))
            depth = min(squeeze[body, DEPTH], opposed * substep**2 / (mass[body] * ballast * heap.extent[body]))
            gain = min(1.2 * depth / DEEP, MOST_GAIN) if depth > DEEP else LOSS if depth < SHALLOW else 1.0
            wanted = max(gain * ballast * mass[body], TRAPPED_SHARE * squeeze[body, TRAPPER])
            heap.ballast[body] = max(min(wanted, SHARE * squeeze[body, PARTNER]) / mass[body], 1.0)
            gained, most = gained or heap.ballast[body] > 1.5 * ballast, max(most, heap.ballast[body])
            for slot in (body, spin_slot(model, body)):  # ballast brings no momentum with it
                put(state.motion, slot, scale(get(state.motion, slot), min(ballast / heap.ballast[body], 1.0)))
    return gained, most


@inline
def _find_squeezes(heap: Heap, model: Model) -> None:
    points, squeeze, mass, is_extreme = heap.points, heap.squeeze, model.bodies.mass, False
    clear(squeeze)
    for trapping in range(2):
        for point in range(heap.tally[START], heap.tally[STOP] if is_extreme or not trapping else 0):
            load = max(dot(read(points, point, LOAD), read(points, point, NORMAL)), 0.0)
            depth = -points[point, GAP] / points[point, THICKNESS] if load > 0 else 0.0
            for side in range(2):
                body, other = int(points[point, FIRST + side]), int(points[point, SECOND - side])
                push, behind = scale(read(points, point, NORMAL), 2.0 * side - 1), mass[other] * heap.ballast[other]
                behind, net = (
                    behind * (heap.is_awake[other] and not model.bodies.is_driven[other]),
                    read(squeeze, body, NET),
                )
                if not trapping:
                    is_extreme |= heap.is_awake[body] and TRAPPED_SHARE * behind > mass[body]
                    squeeze[body, DEPTH] = max(squeeze[body, DEPTH], depth)
                    squeeze[body, PARTNER] = max(squeeze[body, PARTNER], behind)
                    squeeze[body, TOTAL_LOAD] += load
                    write(squeeze, body, NET, add(net, scale(push, load)))
                elif dot(net, push) - load < -STRAIGHT * norm(add(net, scale(push, -load))):
                    squeeze[body, TRAPPER] = max(squeeze[body, TRAPPER], behind)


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
        if true.is_driven[body]:
            clear(inverse[body])
