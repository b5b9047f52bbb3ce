"""Keeps closed contacts closed and shapes apart, by moving the bodies as little as their masses allow."""

import math

from sandbox.physics.compiler import kernel
from sandbox.physics.contact.complementarity import Law
from sandbox.physics.contact.gathering import gather_contacts
from sandbox.physics.contact.impacts import DEPTH, apply_impulses, has_normal
from sandbox.physics.contact.islands import arrange, solve_islands
from sandbox.physics.contact.reactions import is_free, set_laws
from sandbox.physics.contact.rows import block_rows, write_rows
from sandbox.physics.contact.store import CONTACTS, NEGLIGIBLE, NO_STOP, ROLLING, SLIDING, TOO_LARGE, Store
from sandbox.physics.joints.projection import has_joints, move_anchor, project_motion, settle
from sandbox.physics.model import Model
from sandbox.physics.rigid import displace
from sandbox.physics.state import State
from sandbox.physics.steppers.step import CROWDED, NO_ROOM, OK
from sandbox.physics.workspace import Workspace

DEEPEST = 0.25  # tolerances: a shallower overlap is let be, so that a bounce keeps its energy to rounding
HEAP_POINTS = 120  # between moving bodies. More than this is a heap, without even one solve to say so.
HEAP_SHAPES = 200  # that move. Among more, each impact is so dear that the first between two of them makes a heap.
PARTINGS = 60  # each may bring new points to light


@kernel
def _shift(store: Store, model: Model, state: State, work: Workspace) -> None:
    """So as to close the gaps of the rows that take part."""
    for contact in range(store.tally[CONTACTS]):
        store.rows.constant[store.first_row[contact]] = store.gap[contact]
        store.rows.negligible[store.first_row[contact]] = NEGLIGIBLE * store.contacts.tolerance[contact]
    if solve_islands(store, model, state, work, work.anchor):
        if has_joints(model):
            project_motion(model, work, work.anchor, store.change)
        displace(model, state, store.change, 1.0)
        if has_joints(model):
            settle(model, state, work)
            move_anchor(work)


@kernel
def remove_drift(store: Store, model: Model, state: State, work: Workspace) -> None:
    """Of the last step's contacts, whose forces have just been found: those that bear a load, and those that stick."""
    contacts, rows, worst = store.contacts, store.rows, 0.0
    for contact in range(store.tally[CONTACTS]):
        is_loaded = (
            contacts.is_welded[contact] or rows.x[store.first_row[contact]] > 0 or not has_normal(store, contact)
        )
        contacts.is_loaded[contact] = is_loaded
        for block in (SLIDING, ROLLING):
            contacts.slipping[contact, block] = contacts.slipping[contact, block] != 0 or is_free(store, contact, block)
        set_laws(store, contact, Law.BILATERAL.value if is_loaded else Law.OFF.value, Law.OFF.value)
        if is_loaded and has_normal(store, contact):
            worst = max(worst, abs(store.gap[contact]) / contacts.tolerance[contact])
    for _ in range(3):
        if worst < DEPTH / 4:
            break
        _shift(store, model, state, work)
        write_rows(store, model, state, work)
        worst *= max(worst * 1e-9, 1e-6)  # Newton's method, and a tolerance is 1e-10 of the scene
    worst = 0.0
    for contact in range(store.tally[CONTACTS]):
        for block in (SLIDING, ROLLING):
            for row in block_rows(store, contact, block):
                sticks = contacts.is_loaded[contact] and not contacts.slipping[contact, block]
                rows.law[row] = Law.BILATERAL.value if sticks else Law.OFF.value
        for row in range(store.first_row[contact], store.first_row[contact + 1]):
            rows.x[row] = 0.0
            if rows.law[row] != Law.OFF:
                worst = max(worst, abs(rows.rate[row]) / contacts.speed_tolerance[contact])
    if worst > NEGLIGIBLE:
        apply_impulses(store, model, state, work, NEGLIGIBLE)


@kernel
def _is_heap(store: Store) -> bool:
    point, passive, count = store.contacts.point, store.detector.near.passive, 0
    for contact in range(store.tally[CONTACTS]):
        is_point = store.contacts.stop[contact] == NO_STOP
        count += is_point and not (passive[point.first[contact]] or passive[point.second[contact]])
    moving = 0
    for shape in range(len(passive) if count else 0):
        moving += not passive[shape]
    return count > HEAP_POINTS or moving > HEAP_SHAPES


@kernel
def gather_apart(store: Store, model: Model, state: State, work: Workspace) -> int:
    """Gathers and arranges the contacts, once overlaps are undone as far as they can be. Returns an outcome."""
    before = math.inf
    for _ in range(PARTINGS):
        if not gather_contacts(store, model, state, work):
            return NO_ROOM
        if _is_heap(store):
            break
        arrange(store, model, state, work)
        deepest = 0.0
        for contact in range(store.tally[CONTACTS]):
            set_laws(store, contact, Law.UNILATERAL.value, Law.OFF.value)
            if has_normal(store, contact):
                deepest = max(deepest, -store.gap[contact] / store.contacts.tolerance[contact])
        is_wedged, before = abs(deepest - before) <= 1e-6 * deepest, deepest
        if deepest <= DEEPEST or is_wedged:
            return OK
        _shift(store, model, state, work)
        if store.tally[TOO_LARGE]:
            break
    return CROWDED
