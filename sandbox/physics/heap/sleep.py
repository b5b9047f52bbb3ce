"""Islands of touching bodies that lie still fall asleep. They keep their points and forces, and cost no solving."""

import math

from sandbox.physics.bundle import Ints
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.heap.store import BELT, FIRST, SECOND, START, STOP, Heap, spin_slot
from sandbox.physics.model import Model
from sandbox.physics.state import HELD, State
from sandbox.physics.touches import read
from sandbox.physics.vectors import ZERO, dot, get, norm, put, subtract
from sandbox.physics.workspace import Workspace

# Against the speed and the time of a fall by half a body's thickness: 1 mm/s for 0.3 s, if that is 0.1 m.
STILL, PATIENCE = 1e-3, 3.0
CHANGE = 0.01  # of the force on a body: more wakes it


@kernel
def wake_all(heap: Heap, model: Model) -> None:
    for body in range(len(heap.stillness)):
        heap.stillness[body], heap.is_awake[body] = 0.0, model.bodies.inverse_mass[body, 0] > 0


@kernel
def _is_undisturbed(heap: Heap, model: Model, state: State, work: Workspace, body: int) -> bool:
    slot, force = spin_slot(model, body), get(work.force, body)
    twist = norm(subtract(get(work.force, slot), get(heap.steady, slot))) / heap.extent[body] if slot else 0.0
    return norm(subtract(force, get(heap.steady, body))) + twist <= CHANGE * norm(force) and body != state.ledger[HELD]


@kernel
def is_asleep(heap: Heap, model: Model, state: State, work: Workspace) -> bool:
    """All of the scene."""
    for body in range(len(heap.stillness)):
        if model.bodies.inverse_mass[body, 0] > 0 and (
            heap.is_awake[body] or not _is_undisturbed(heap, model, state, work, body)
        ):
            return False
    return not model.controllers


@inline
def _count_stillness(heap: Heap, model: Model, state: State, work: Workspace, body: int, elapsed: float) -> None:
    """A body is ready to sleep at 1."""
    slot, pull = spin_slot(model, body), norm(get(work.acceleration, body))
    velocity, spin = get(state.motion, body), get(state.motion, slot)
    is_slow = dot(velocity, velocity) + dot(spin, spin) * heap.extent[body] ** 2 < STILL**2 * pull * heap.thickness
    if is_slow and not heap.is_linked[body] and _is_undisturbed(heap, model, state, work, body):
        heap.stillness[body] += elapsed * math.sqrt(pull / heap.thickness) / PATIENCE
    else:
        heap.stillness[body] = 0.0
        put(heap.steady, body, get(work.force, body))
        put(heap.steady, slot, get(work.force, slot))


@inline
def _root(parent: Ints, body: int) -> int:
    while parent[body] != body:
        parent[body] = parent[parent[body]]
        body = parent[body]
    return body


@kernel
def sort_islands(heap: Heap, model: Model, state: State, work: Workspace, elapsed: float) -> None:
    """An island sleeps if all of it is ready to."""
    parent, points, movable, ready = heap.island, heap.points, model.bodies.inverse_mass, False
    for body in range(len(parent)):
        if movable[body, 0] > 0:
            _count_stillness(heap, model, state, work, body, elapsed)
        parent[body], heap.is_awake[body] = body, heap.stillness[body] < 1 and movable[body, 0] > 0
        ready |= heap.stillness[body] >= 1
    if not ready:
        return
    for point in range(heap.tally[START], heap.tally[STOP]):
        first, second = int(points[point, FIRST]), int(points[point, SECOND])
        if movable[first, 0] > 0 and movable[second, 0] > 0:
            first, second = _root(parent, first), _root(parent, second)
            parent[max(first, second)] = min(first, second)
            heap.is_awake[min(first, second)] |= heap.is_awake[max(first, second)]
        elif read(points, point, BELT) != ZERO:
            heap.is_awake[_root(parent, first if movable[first, 0] > 0 else second)] = True
    for body in range(len(parent)):
        heap.is_awake[body] = heap.is_awake[_root(parent, body)]
        if not heap.is_awake[body]:
            put(state.motion, body, ZERO)
            put(state.motion, spin_slot(model, body), ZERO)
