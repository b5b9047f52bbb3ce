"""Orders the joint rows so that factoring makes little fill, and records where the factors are not zero."""

import heapq
from collections import defaultdict
from itertools import accumulate, chain

import numpy as np

from sandbox.errors import SceneError
from sandbox.physics.model import Sparsity

MOST_WORK = 100_000_000  # about the operations in one factoring, beyond a chain's


def arrange(slots: list[list[int]], movable: list[bool]) -> tuple[list[int], Sparsity]:
    """Given each row's slots: the elimination order, and its sparsity. A chain or tree solves in linear time."""
    order, columns = minimum_degree(_neighbours(slots, movable))
    slots = [slots[row] for row in order]
    entry_slot = list(chain.from_iterable(slots))
    entry_row = [row for row, own in enumerate(slots) for _ in own]

    below = [(row, column) for row, own in enumerate(columns) for column in own]
    place = {(row, row): row for row in range(len(slots))}
    for index, (row, column) in enumerate(below, len(slots)):
        place[row, column], place[column, row] = index, index + len(below)
    products = [
        (place[entry_row[left], entry_row[right]], left, right)
        for entries in _by_movable_slot([[slot] for slot in entry_slot], movable)
        for left in entries
        for right in entries
    ]
    return order, Sparsity(
        entry_start=np.array([0, *accumulate(map(len, slots))]),
        entry_slot=np.array(entry_slot),
        factor_start=np.array([0, *accumulate(map(len, columns))]),
        factor_column=np.array([column for _, column in below]),
        products=np.array(products),
    )


def _spend(budget: int, work: int) -> int:
    if work > budget:
        raise SceneError(
            "the joints are too entangled to solve exactly: hundreds meet at one body, or they form a vast mesh"
        )
    return budget - work


def _by_movable_slot(slots: list[list[int]], movable: list[bool]) -> list[list[int]]:
    users = defaultdict(list)
    for user, own in enumerate(slots):
        for slot in own:
            if movable[slot]:
                users[slot].append(user)
    return list(users.values())


def _neighbours(slots: list[list[int]], movable: list[bool]) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in slots]
    groups = _by_movable_slot(slots, movable)
    _spend(MOST_WORK + 1000 * len(slots), 10 * sum(len(coupled) ** 2 for coupled in groups))
    for coupled in groups:
        for row in coupled:
            neighbours[row].update(coupled)
    return neighbours


def minimum_degree(neighbours: list[set[int]]) -> tuple[list[int], list[list[int]]]:
    """The order of the rows, and for each in that order the earlier places that it couples to."""
    budget = MOST_WORK + 1000 * len(neighbours)
    earlier: list[list[int]] = [[] for _ in neighbours]
    queue = sorted((len(own), row) for row, own in enumerate(neighbours))
    order: dict[int, None] = {}
    while queue:
        degree, row = heapq.heappop(queue)
        if row in order or degree != len(neighbours[row]):
            continue
        budget = _spend(budget, degree**2)
        for other in neighbours[row] - {row}:
            earlier[other].append(len(order))
            neighbours[other] |= neighbours[row]
            neighbours[other].discard(row)
            heapq.heappush(queue, (len(neighbours[other]), other))
        order[row] = None
    return list(order), [earlier[row] for row in order]
