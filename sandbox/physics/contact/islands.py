"""Solves the contacts island by island, so that what does not touch affects neither accuracy nor cost."""

import math

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.complementarity import Law, is_redundant, problem_size, solve_problem
from sandbox.physics.contact.rows import block_rows, rate_of, row_count, write_rows
from sandbox.physics.contact.store import ARRANGED, CONTACTS, ISLANDS, NO_STOP, NORMAL, TOO_LARGE, Store
from sandbox.physics.joints.projection import project_motion
from sandbox.physics.model import Model
from sandbox.physics.rigid import respond
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, accumulate, assign, clear, get, largest, put, scale
from sandbox.physics.workspace import Linearisation, Workspace

GIVE = 1e-5  # ε among equal masses: each pass then gains five digits, and rounding moves a shared load by 1e-11
HELD_BY_JOINTS = 1e-11  # a row with less than this share of its freedom left has none
CLEARLY = 1e-9  # of a problem's size: a smaller w may be rounding
HEAP_PAIRS = 12  # that bear load in one island. Up to this, no cost makes it a heap.


@inline
def _root(store: Store, slot: int) -> int:
    parent = store.islands.parent
    while parent[slot] != slot:
        parent[slot] = parent[parent[slot]]
        slot = parent[slot]
    return slot


@kernel
def arrange(store: Store, model: Model, state: State, work: Workspace) -> None:
    """Lays out and writes the rows of the present contacts, and groups those into islands."""
    islands, rows, count, row = store.islands, store.rows, store.tally[CONTACTS], 0
    for contact in range(count):
        store.first_row[contact] = row
        for block in range(3):
            for _ in range(int(store.contacts.width[contact, block])):
                rows.contact[row], rows.block[row], row = contact, block, row + 1
    store.first_row[count], store.tally[ISLANDS], store.tally[ARRANGED] = row, 0, 1
    write_rows(store, model, state, work)
    slots = store.entries.slot[: rows.entry_end[row - 1] if row else 0]
    for slot in slots:
        islands.parent[islands.assembly[slot]], islands.number[islands.assembly[slot]] = islands.assembly[slot], -1
    for contact in range(count):
        own = slots[rows.entry_start[store.first_row[contact]] : rows.entry_end[store.first_row[contact]]]
        for slot in own:
            islands.parent[_root(store, islands.assembly[slot])] = _root(store, islands.assembly[own[0]])
    for contact in range(count + 2):
        islands.start[contact] = 0
    for contact in range(count):
        root = _root(store, islands.assembly[slots[rows.entry_start[store.first_row[contact]]]])
        if islands.number[root] < 0:
            islands.number[root] = store.tally[ISLANDS]
            store.tally[ISLANDS] += 1
        islands.of_contact[contact] = islands.number[root]
        islands.start[islands.number[root] + 2] += 1
    for island in range(store.tally[ISLANDS]):
        islands.start[island + 2] += islands.start[island + 1]
    for contact in range(count):
        islands.contacts[islands.start[islands.of_contact[contact] + 1]] = contact
        islands.start[islands.of_contact[contact] + 1] += 1


@kernel
def solve_islands(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation) -> bool:
    """Under the laws in the rows. Fills their x and w, and store.change. Returns whether all had an answer."""
    solved = True
    clear(store.change)
    for island in range(store.tally[ISLANDS]):
        size = _choose_rows(store, island)
        if size > len(store.chosen):
            store.tally[TOO_LARGE] = 1
            return False
        if size:
            solved &= _solve(store, model, state, work, linear, size)
    for row in range(row_count(store)):
        if store.rows.law[row] == Law.OFF:
            store.rows.x[row], store.rows.is_free[row] = 0.0, False
        else:
            _add_response(store, model, state, row, store.rows.x[row], store.change)
    return solved


@kernel
def _choose_rows(store: Store, island: int) -> int:
    islands, rows, problem, size = store.islands, store.rows, store.problem, 0
    for contact in islands.contacts[islands.start[island] : islands.start[island + 1]]:
        parent = size
        for block in range(3):
            own = block_rows(store, contact, block)
            for row in own:
                if rows.law[row] != Law.OFF:
                    if size < len(store.chosen):
                        store.chosen[size], problem.width[size], problem.parent[size] = row, own.stop - row, parent
                    size += 1
    return size


@kernel
def _add_response(store: Store, model: Model, state: State, row: int, multiplier: float, motion: Vectors) -> None:
    for entry in range(store.rows.entry_start[row], store.rows.entry_end[row]):
        slot = store.entries.slot[entry]
        accumulate(motion, slot, respond(model, state, slot, scale(get(store.entries.action, entry), multiplier)))


@kernel
def _fill_matrix(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation, size: int) -> float:
    """W, with the joints and without. Returns the ratio of the island's least mass to its greatest."""
    rows, response, least, most = store.rows, store.response, math.inf, 0.0
    for column in range(size):
        row, is_jointed = store.chosen[column], False
        _add_response(store, model, state, row, 1.0, response)
        for other in range(size):
            store.problem.matrix[other * size + column] = store.unjointed_matrix[other * size + column] = rate_of(
                store, store.chosen[other], response
            )
        for slot in store.entries.slot[rows.entry_start[row] : rows.entry_end[row]]:
            is_jointed |= store.islands.is_jointed[slot]
            if slot < len(state.position):
                least, most = (
                    min(least, model.bodies.inverse_mass[slot, 0]),
                    max(most, model.bodies.inverse_mass[slot, 0]),
                )
        if is_jointed:
            project_motion(model, work, linear, response)
            for other in range(size):
                store.problem.matrix[other * size + column] = rate_of(store, store.chosen[other], response)
            clear(response)
        for slot in store.entries.slot[rows.entry_start[row] : rows.entry_end[row]]:
            put(response, slot, ZERO)
    return least / most if most > 0 else 1.0


@kernel
def _scale_problem(store: Store, size: int) -> None:
    """A normal that the joints hold already is solved as if they did not: a floor bears the load, and not a rail."""
    rows, problem, scales, first = store.rows, store.problem, store.scale, 0
    while first < size:
        row, end, diagonal, unjointed = store.chosen[first], first + problem.width[first], 0.0, 0.0
        for each in range(first, end):
            diagonal += abs(problem.matrix[each * size + each]) / (end - first)
            unjointed += abs(store.unjointed_matrix[each * size + each]) / (end - first)
        for each in range(first, end):
            own = store.chosen[each]
            problem.law[each], problem.constant[each], problem.direction[each] = (
                rows.law[own],
                rows.constant[own],
                rows.direction[own],
            )
            problem.bound[each], problem.slope[each], problem.x[each] = rows.bound[own], rows.slope[own], rows.x[own]
        if not diagonal > HELD_BY_JOINTS * unjointed:
            diagonal = unjointed if unjointed > 0 else 1.0
            if rows.block[row] == NORMAL and rows.unjointed[row] == rows.unjointed[row]:
                assign(problem.matrix[first * size : (first + 1) * size], store.unjointed_matrix[first * size :])
                problem.constant[first] = rows.unjointed[row]
            elif rows.block[row] == NORMAL or rows.law[row] == Law.BILATERAL:
                problem.law[first], problem.bound[first], problem.slope[first] = Law.GIVEN.value, 0.0, 0.0
        for each in range(first, end):
            scales[each] = math.sqrt(diagonal)
        first = end
    for each in range(size):
        own = scales[each]
        problem.constant[each], problem.x[each], problem.bound[each] = (
            problem.constant[each] / own,
            problem.x[each] * own,
            problem.bound[each] * own,
        )
        problem.slope[each] *= own / scales[problem.parent[each]]
        for other in range(size):
            problem.matrix[each * size + other] /= own * scales[other]


@kernel
def _solve(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation, size: int) -> bool:
    rows, problem, point = store.rows, store.problem, store.contacts.point
    ratio = _fill_matrix(store, model, state, work, linear, size)
    _scale_problem(store, size)
    problem.effort[0] = 20.0 * size * size
    negligible, slips = math.inf, False
    for each in range(size):
        negligible = min(negligible, rows.negligible[store.chosen[each]] / store.scale[each])
        slips |= problem.law[each] == Law.SLIPPING or store.contacts.relaxation[rows.contact[store.chosen[each]]] > 0
    solved = solve_problem(problem, size, max(GIVE * ratio, 1e-12), negligible)
    # How a redundant load is shared is known less well, and matters only where it sets the friction.
    noise = problem.accuracy[0] + (problem.accuracy[1] if slips and is_redundant(problem, size) else 0.0)
    magnitude, pairs, last = problem_size(problem, size), 0, (-1, -1)
    threshold = CLEARLY * largest(problem.constant[:size]) + 1e-13 * magnitude + negligible
    for each in range(size):
        row, contact = store.chosen[each], rows.contact[store.chosen[each]]
        rows.x[row], rows.w[row] = problem.x[each] / store.scale[each], problem.w[each] * store.scale[each]
        rows.stiffness[row] = store.scale[each] ** 2
        rows.is_free[row] = abs(problem.w[each]) > threshold
        if rows.law[row] == Law.UNILATERAL and problem.x[each] <= 1e-3 * threshold:
            rows.x[row] = 0.0
        if rows.block[row] == NORMAL and store.contacts.stop[contact] == NO_STOP:
            work.contact_noise[0] = max(work.contact_noise[0], (noise + 1e-14 * magnitude) * store.scale[each])
            if rows.x[row] > 0 and last != (point.first[contact], point.second[contact]):
                pairs, last = pairs + 1, (point.first[contact], point.second[contact])
    if pairs > HEAP_PAIRS:
        store.credit[0] -= problem.effort[0]
    return solved
