"""The start of a step: impacts, and then which contacts are closed and which of them slip.

All of it follows from the state alone, so no history can make a contact stick or float.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.drift import gather_apart, remove_drift
from sandbox.physics.contact.gathering import move_contact, set_switches
from sandbox.physics.contact.impacts import catch_hops, is_closing, is_hopping, is_opening, resolve_impacts
from sandbox.physics.contact.reactions import applied_along, is_free, slip_tolerance
from sandbox.physics.contact.rows import block_vector, rate_of, row_count
from sandbox.physics.contact.store import ARRANGED, CONTACTS, NO_STOP, NORMAL, ROLLING, SLIDING, TOO_LARGE, Store
from sandbox.physics.dynamics import accelerate
from sandbox.physics.energy import energy_error
from sandbox.physics.forces import apply_forces
from sandbox.physics.joints.linear import linearise
from sandbox.physics.model import Model, StopKind
from sandbox.physics.modes import follow_essential_modes
from sandbox.physics.state import INPUT, STARTING_ENERGY, TIME, State
from sandbox.physics.steppers.flow import ORIGIN, Flow, Origin
from sandbox.physics.steppers.step import CROWDED, OK
from sandbox.physics.vectors import ZERO, assign, get, norm, put, unit
from sandbox.physics.workspace import CLOSED, REGIME, UNSOLVED, Workspace

CREEP = 1e-4  # of the time to fall through the scene: its square is the error that this makes
CATCHES = 3  # catching one hop may start another
STRONGEST = 1e3  # how much harder than its applied forces a contact may be pressed, by a load that it carries
LOADED = 1e-6  # of the forces about. Balls that swing side by side press less than this, and pass a blow on.


@kernel
def find_forces(store: Store, model: Model, state: State, work: Workspace) -> bool:
    """Fills work.acceleration, and the rows. Returns whether there is an answer."""
    work.contact[CLOSED], work.contact[UNSOLVED] = store.tally[CONTACTS], 0
    accelerate(model, state, work, work.anchor)
    return not work.contact[UNSOLVED]


@kernel
def prepare(store: Store, model: Model, state: State, work: Workspace, flow: Flow) -> int:
    origin, work.contact_noise[0], store.tally[TOO_LARGE], flow.terms.at_rest[0] = flow.status[ORIGIN], 0.0, 0, False
    linearise(model, state, work, work.anchor)
    if origin == Origin.STEP and store.tally[CONTACTS] and find_forces(store, model, state, work):
        remove_drift(store, model, state, work)
    follow_essential_modes(model, state, work, flow.terms.fixed)  # a named method meets other jumps as they come
    error = energy_error(model, state, work) if origin == Origin.OUTSIDE else 0.0
    apply_forces(model, state, work)
    assign(store.applied, work.acceleration)
    outcome, flow.status[ORIGIN] = gather_apart(store, model, state, work), Origin.HEAP.value
    if origin == Origin.OUTSIDE:  # parting what the file or an edit has overlapped is no error of the solver's
        state.ledger[INPUT if state.ledger[TIME] else STARTING_ENERGY] += energy_error(model, state, work) - error
    if outcome == OK and not (
        _settle_impacts(store, model, state, work, flow) and _choose_modes(store, model, state, work, flow)
    ):
        outcome = CROWDED
    if outcome != OK or store.credit[0] < 0:
        store.tally[CONTACTS] = work.contact[CLOSED] = work.contact[UNSOLVED] = 0
        store.credit[0] = max(store.credit[0], 0.0)
        return CROWDED if outcome == OK else outcome
    return OK


@kernel
def _sort_by_rates(store: Store, model: Model) -> bool:
    """Marks what is not closed, and what slips. Returns whether anything is closing."""
    contacts, closing = store.contacts, False
    for contact in range(store.tally[CONTACTS]):
        closing |= is_closing(store, contact)
        contacts.is_open[contact] = is_closing(store, contact) or is_opening(store, contact)
        for block in (SLIDING, ROLLING):
            slip = block_vector(store, contact, block, store.rows.rate)
            slips = norm(slip) > 0 and norm(slip) > slip_tolerance(store, model, contact, block)
            _set_slipping(store, contact, block, slips and not contacts.is_welded[contact], slip)
    return closing


@inline
def _set_slipping(store: Store, contact: int, block: int, slips: bool, way: tuple[float, float, float]) -> None:
    store.contacts.slipping[contact, block] = slips
    put(store.contacts.sliding_heading if block == SLIDING else store.contacts.rolling_heading, contact, unit(way))


@kernel
def _measure_pressing(store: Store, model: Model, state: State, work: Workspace, flow: Flow) -> None:
    """With the contacts that are open left out. Without an answer nothing is loaded, and an impact may yet have one."""
    rows = store.rows
    _mark_creep(store, model, flow)
    find_forces(store, model, state, work)
    for contact in range(store.tally[CONTACTS]):
        row = store.first_row[contact]
        store.pressing[contact] = -rate_of(store, row, work.acceleration) - rows.bias[row]
        is_loaded = rows.x[row] * rows.stiffness[row] > LOADED * applied_along(store, row, store.applied)
        store.contacts.is_loaded[contact] = is_loaded or store.contacts.is_welded[contact]


@kernel
def _settle_impacts(store: Store, model: Model, state: State, work: Workspace, flow: Flow) -> bool:
    if _sort_by_rates(store, model):
        _measure_pressing(store, model, state, work, flow)
        if store.tally[TOO_LARGE] or not resolve_impacts(store, model, state, work, flow.terms):
            return False
        _sort_by_rates(store, model)
    for _ in range(CATCHES):
        may_fall_back = False
        for contact in range(store.tally[CONTACTS]):
            may_fall_back |= is_hopping(
                store, contact, STRONGEST * applied_along(store, store.first_row[contact], store.applied), flow.terms
            )
        if not may_fall_back:
            break
        _measure_pressing(store, model, state, work, flow)
        if not catch_hops(store, model, state, work, flow.terms):
            break
        _sort_by_rates(store, model)
    return True


@kernel
def _mark_creep(store: Store, model: Model, flow: Flow) -> None:
    """In 3D the direction of a very slow slip settles so quickly that following it would take ever shorter steps.

    Friction then opposes the slip as it will be a moment later, which is the same direction once it has settled.
    """
    contacts = store.contacts
    for contact in range(store.tally[CONTACTS]):
        contacts.relaxation[contact] = 0.0
        if contacts.width[contact, SLIDING] == 2 and contacts.slipping[contact, SLIDING] and not flow.terms.fixed:
            pull = applied_along(store, store.first_row[contact], store.applied)
            moment = CREEP * math.sqrt(model.size / pull) if pull > 0 else 0.0
            if norm(block_vector(store, contact, SLIDING, store.rows.rate)) < pull * moment:
                contacts.relaxation[contact] = 1 / moment


@kernel
def _drop_open(store: Store) -> None:
    kept = 0
    for contact in range(store.tally[CONTACTS]):
        if not store.contacts.is_open[contact]:
            move_contact(store.contacts, contact, kept)
            kept += 1
    store.tally[ARRANGED] &= kept == store.tally[CONTACTS]
    store.tally[CONTACTS] = kept


@kernel
def _choose_modes(store: Store, model: Model, state: State, work: Workspace, flow: Flow) -> bool:
    """What has no speed yet is sorted by its acceleration."""
    contacts, rows, first_switch = store.contacts, store.rows, len(model.stops.kind) - model.switches
    _drop_open(store)
    if not flow.terms.fixed:
        set_switches(store, model, state, work)
    work.contact[CLOSED] = work.contact[REGIME] = 0
    if not store.tally[CONTACTS]:
        return True
    _mark_creep(store, model, flow)
    if not find_forces(store, model, state, work):
        return False
    for contact in range(store.tally[CONTACTS]):
        stop = contacts.stop[contact]
        contacts.is_open[contact] = is_free(store, contact, NORMAL) and rows.w[store.first_row[contact]] > 0
        contacts.normal_force[contact] = rows.x[store.first_row[contact]]
        put(contacts.friction_force, contact, block_vector(store, contact, SLIDING, rows.x))
        put(contacts.rolling_force, contact, block_vector(store, contact, ROLLING, rows.x))
        for block in (SLIDING, ROLLING):
            if is_free(store, contact, block) and not (
                contacts.slipping[contact, block] or contacts.is_welded[contact]
            ):
                _set_slipping(store, contact, block, True, block_vector(store, contact, block, rows.w))
        if stop != NO_STOP and model.stops.kind[stop] == StopKind.SWITCH and contacts.slipping[contact, SLIDING]:
            contacts.is_open[contact], state.modes[stop - first_switch] = True, contacts.sliding_heading[contact, 0]
    _mark_creep(store, model, flow)
    flow.terms.at_rest[0] = model.ballistic and not model.typed and _lay_to_rest(store, model, state, work)
    _drop_open(store)
    work.contact[CLOSED] = store.tally[CONTACTS]
    return True


@kernel
def _lay_to_rest(store: Store, model: Model, state: State, work: Workspace) -> bool:
    """If all that touches lies still, makes it exactly so. It then needs no solving until something happens."""
    rows, entries = store.rows, store.entries
    for making in (False, True):
        for row in range(row_count(store)):
            contact = rows.contact[row]
            tolerance = store.contacts.speed_tolerance[contact]
            if (
                store.contacts.is_open[contact]
                or rows.offset[row] != 0
                or norm(get(store.contacts.slipping, contact)) > 0
            ):
                return False
            for slot in entries.slot[rows.entry_start[row] : rows.entry_end[row]]:
                extent = 1.0 if slot < len(state.position) else model.size
                speed, unrest = norm(get(state.motion, slot)) * extent, norm(get(work.acceleration, slot)) * extent
                if making:
                    put(state.motion, slot, ZERO)
                    put(work.acceleration, slot, ZERO)
                elif (
                    speed > 1e-3 * tolerance
                    or unrest > 1e-12 * norm(get(model.gravity, 0)) + 10 * work.contact_noise[0]
                ):
                    return False
    return True
