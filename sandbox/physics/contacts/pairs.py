"""Finds the pairs of bodies that may touch, in time linear in their number.

Each body goes into a hashed grid whose cells just hold it, one grid for each power of two, and looks only
in its own grid and the coarser ones. So one huge body costs the small ones a single extra look.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.store import FULL, LISTED, PAIRS, Contacts
from sandbox.physics.model import GHOSTLY, PLANE, Model
from sandbox.physics.state import State
from sandbox.physics.vectors import dot, find_sorted, get, put, subtract

PADDING = 0.25  # of a body's radius
LOOKAHEAD = 4.0  # segments of motion that the padding covers
LEVELS = 62


@kernel
def update_pairs(model: Model, state: State, contacts: Contacts) -> None:
    """Afterwards the list has every pair within the sum of its reaches, sorted by (second, first)."""
    pairs, valid = contacts.pairs, contacts.tally[LISTED] != 0
    for body in range(len(state.position)):
        moved, spare = (
            subtract(get(state.position, body), get(pairs.centre, body)),
            pairs.padding[body] - contacts.reach[body],
        )
        valid = valid and spare >= 0 and dot(moved, moved) <= spare * spare
    if not valid:
        _sort(contacts, _search(model, state, contacts))


@inline
def _hash(level: int, x: int, y: int, z: int) -> int:
    return ((x * 73856093 + y) * 19349663 + z) * 83492791 + level


@inline
def _bucket(cell: int, buckets: int) -> int:
    return ((cell * 0x2545F4914F6CDD1D) >> 32) & (buckets - 1)


@kernel
def _search(model: Model, state: State, contacts: Contacts) -> int:
    shapes, pairs, bodies = model.shapes, contacts.pairs, len(state.position)
    for bucket in range(len(pairs.bucket)):
        pairs.bucket[bucket] = -1
    occupied = 0
    for body in range(bodies):
        put(pairs.centre, body, get(state.position, body))
        mobile = model.bodies.mobility[body, 0] > 0
        pairs.padding[body] = (PADDING * shapes.bound[body] if mobile else 0.0) + LOOKAHEAD * contacts.reach[body]
        pairs.level[body] = -1
        if shapes.kind[body] == GHOSTLY:
            pairs.padding[body] = math.inf
        elif shapes.kind[body] != PLANE:
            level, width = 0, shapes.finest_cell
            while width < 2 * (shapes.bound[body] + pairs.padding[body]) and level < LEVELS:
                level, width = level + 1, 2 * width
            x, y, z = get(state.position, body)
            pairs.level[body], occupied = level, occupied | (1 << level)
            pairs.cell[body] = _hash(level, math.floor(x / width), math.floor(y / width), math.floor(z / width))
            bucket = _bucket(pairs.cell[body], len(pairs.bucket))
            pairs.next_in_bucket[body], pairs.bucket[bucket] = pairs.bucket[bucket], body

    count, depth = 0, 0 if model.planar else 1
    for body in range(bodies):
        if pairs.level[body] < 0:
            continue
        place, extent = get(state.position, body), shapes.bound[body] + pairs.padding[body]
        for wall in shapes.walls:
            if dot(subtract(place, get(state.position, wall)), get(shapes.normals, shapes.face_start[wall])) <= extent:
                count = _note(model, contacts, count, wall, body)
        for level in range(pairs.level[body], LEVELS + 1):
            if occupied >> level == 0:
                break
            if occupied & (1 << level) == 0:
                continue
            width = shapes.finest_cell * (1 << level)
            x, y, z = math.floor(place[0] / width), math.floor(place[1] / width), math.floor(place[2] / width)
            for neighbour in range(9 * (1 + 2 * depth)):
                cell = _hash(level, x - 1 + neighbour % 3, y - 1 + neighbour // 3 % 3, z - depth + neighbour // 9)
                other = pairs.bucket[_bucket(cell, len(pairs.bucket))]
                while other >= 0:
                    if pairs.cell[other] == cell and (level > pairs.level[body] or other < body):
                        span = subtract(get(state.position, other), place)
                        if dot(span, span) <= (extent + shapes.bound[other] + pairs.padding[other]) ** 2:
                            count = _note(model, contacts, count, other, body)
                    other = pairs.next_in_bucket[other]
    return count


@kernel
def _note(model: Model, contacts: Contacts, count: int, first: int, second: int) -> int:
    shapes, bodies = model.shapes, len(model.bodies.mass)
    if model.bodies.mobility[first, 0] == 0 and model.bodies.mobility[second, 0] == 0:
        return count
    # The smaller body comes second: it has few neighbours, which keeps the sort linear.
    if shapes.kind[first] != PLANE and (shapes.bound[first], second) < (shapes.bound[second], first):
        first, second = second, first
    if find_sorted(shapes.joined, min(first, second) * bodies + max(first, second)) >= 0:
        return count
    if count == len(contacts.pairs.found):
        contacts.tally[FULL] = 1
        return count
    contacts.pairs.found[count] = second * bodies + first
    return count + 1


@kernel
def _sort(contacts: Contacts, count: int) -> None:
    """A fixed order makes the motion independent of when the list was last rebuilt."""
    pairs, bodies = contacts.pairs, len(contacts.reach)
    for body in range(bodies + 1):
        pairs.start[body] = 0
    for index in range(count):
        pairs.start[pairs.found[index] // bodies + 1] += 1
    for body in range(bodies):
        pairs.start[body + 1] += pairs.start[body]
    for index in range(count):
        second = pairs.found[index] // bodies
        pairs.first[pairs.start[second]], pairs.second[pairs.start[second]] = pairs.found[index] % bodies, second
        pairs.start[second] += 1
    for index in range(1, count):
        first, place = pairs.first[index], index
        while place and pairs.second[place - 1] == pairs.second[index] and pairs.first[place - 1] > first:
            pairs.first[place] = pairs.first[place - 1]
            place -= 1
        pairs.first[place] = first
    contacts.tally[PAIRS], contacts.tally[LISTED] = count, 1
