"""Impacts: instant changes of velocity, by Poisson's law of restitution with Coulomb friction.

All contacts that are closing are resolved together, which keeps symmetry, and those that carry a load bear the blow.
Contacts that this sets closing are resolved in the next round, which carries a blow down Newton's cradle.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.complementarity import Law
from sandbox.physics.contact.islands import solve_islands
from sandbox.physics.contact.reactions import set_laws
from sandbox.physics.contact.rows import block_rows, rate_of, row_count
from sandbox.physics.contact.store import CONTACTS, NEGLIGIBLE, NO_STOP, NORMAL, ROLLING, SLIDING, Store
from sandbox.physics.energy import kinetic_energy
from sandbox.physics.joints.projection import has_joints, project_motion
from sandbox.physics.model import Model
from sandbox.physics.state import IMPACTS, INPUT, LOST, State
from sandbox.physics.steppers.proposal import Proposal
from sandbox.physics.vectors import add_scaled, assign
from sandbox.physics.workspace import Workspace

# Dull bodies in a row can strike each other without end in no time, and the limit of that is a plastic blow.
ROUNDS = 2000
LANDING = 10.0  # tolerances: a bounce that would rise less than this is the last
DEPTH = 0.01  # tolerances: how far a gap must go below where it was, or below 0, to count as closed
ASKEW = 0.3  # speed tolerances: by so much the points of two faces disagree, if they slide not quite flat
SPURIOUS = 1e-7  # of the energy in a blow: a smaller gain is the solve's own error, as between very unequal masses
BLOW = 100.0  # speed tolerances: a slower approach is not counted


@inline
def has_normal(store: Store, contact: int) -> bool:
    return store.contacts.width[contact, NORMAL] > 0


@inline
def is_closing(store: Store, contact: int) -> bool:
    return (
        has_normal(store, contact)
        and store.rows.rate[store.first_row[contact]] < -store.contacts.speed_tolerance[contact]
    )


@inline
def is_opening(store: Store, contact: int) -> bool:
    opening = (
        has_normal(store, contact)
        and store.rows.rate[store.first_row[contact]] > store.contacts.speed_tolerance[contact]
    )
    return opening and not store.contacts.is_welded[contact]


@inline
def is_struck(store: Store, contact: int) -> bool:
    """Not one that curves away before it has closed, as the corner of the next slab does under a rolling ball."""
    rate, pressing = store.rows.rate[store.first_row[contact]], store.pressing[contact]
    room = store.gap[contact] + DEPTH / 2 * store.contacts.tolerance[contact]
    return is_closing(store, contact) and not (pressing < 0 and rate * rate < -2 * pressing * room)


@inline
def _landing_speed(store: Store, contact: int, pressing: float) -> float:
    """A slower one would fall back before it had risen to speak of."""
    return math.sqrt(2 * max(pressing, 0.0) * LANDING * store.contacts.tolerance[contact])


@inline
def _flies(store: Store, contact: int, speed: float, pressing: float, terms: Proposal) -> bool:
    """A method of first order cannot follow a flight of a few steps, and would bounce or rock for ever."""
    return speed > max(_landing_speed(store, contact, pressing), 2 * pressing * terms.dt * terms.straight)


@inline
def is_hopping(store: Store, contact: int, pressing: float, terms: Proposal) -> bool:
    rate = store.rows.rate[store.first_row[contact]]
    return is_opening(store, contact) and not _flies(store, contact, rate, pressing, terms)


@kernel
def catch_hops(store: Store, model: Model, state: State, work: Workspace, terms: Proposal) -> bool:
    """Lands them now, or a block would rock from corner to corner for ever on the rounding. Returns whether any did."""
    contacts, found = store.contacts, False
    for contact in range(store.tally[CONTACTS]):
        hops = is_hopping(store, contact, store.pressing[contact], terms)
        is_held, found = hops or contacts.is_loaded[contact], found or hops
        sticks = contacts.is_loaded[contact] and not (
            contacts.slipping[contact, SLIDING] or contacts.slipping[contact, ROLLING]
        )
        normal = (
            Law.BILATERAL.value if is_held else Law.OFF.value if contacts.is_open[contact] else Law.UNILATERAL.value
        )
        set_laws(store, contact, normal, Law.OFF.value)
        for row in block_rows(store, contact, SLIDING):
            store.rows.law[row] = Law.BILATERAL.value if sticks and has_normal(store, contact) else Law.OFF.value
    before = _energy_if_driven(store, model, state, work)
    lost = apply_impulses(store, model, state, work, ASKEW) if found else math.nan
    if lost == lost:
        _book(model, state, work, before, max(lost, 0.0))
    return lost == lost


@kernel
def _energy_if_driven(store: Store, model: Model, state: State, work: Workspace) -> float:
    """The kinetic energy, where a motor or a moving surface could add to it in a blow; or else NaN."""
    rows, is_driven = store.rows, len(model.rows.driven) > 0
    for row in range(row_count(store)):
        is_driven |= abs(rows.offset[row]) > store.contacts.speed_tolerance[rows.contact[row]]
    return kinetic_energy(model, state, work) if is_driven else math.nan


@kernel
def _book(model: Model, state: State, work: Workspace, before: float, lost: float) -> None:
    state.ledger[LOST] += lost
    if before == before:
        state.ledger[INPUT] += kinetic_energy(model, state, work) - before + lost


@kernel
def apply_impulses(store: Store, model: Model, state: State, work: Workspace, leeway: float) -> float:
    """Solves the rows' laws for impulses, to within `leeway` speed tolerances where they disagree.

    Returns the energy that they take, or NaN if there is no answer.
    """
    rows, lost = store.rows, 0.0
    for row in range(row_count(store)):
        rows.constant[row], rows.negligible[row] = (
            rows.rate[row],
            leeway * store.contacts.speed_tolerance[rows.contact[row]],
        )
    solved = solve_islands(store, model, state, work, work.anchor)
    if has_joints(model):
        project_motion(model, work, work.anchor, store.change)
    add_scaled(state.motion, store.change, 1.0 if solved else 0.0)
    for row in range(row_count(store)):
        rows.rate[row] = rate_of(store, row, state.motion) + rows.offset[row]
        lost -= rows.x[row] * (rows.constant[row] + rows.rate[row]) / 2
    return lost if solved else math.nan


@kernel
def resolve_impacts(store: Store, model: Model, state: State, work: Workspace, terms: Proposal) -> bool:
    """store.pressing and the contacts' loads must be those of just before. Returns whether there was an answer."""
    before, lost = _energy_if_driven(store, model, state, work), 0.0
    for count in range(ROUNDS + 3):
        if not _choose_struck(store, model, state, terms, count >= ROUNDS):
            _book(model, state, work, before, lost)
            return True
        lost += _strike(store, model, state, work)
        if lost != lost or store.credit[0] < 0:
            break
    return False


@kernel
def _choose_struck(store: Store, model: Model, state: State, terms: Proposal, plastic: bool) -> bool:
    """Sets the laws of the compression, and each contact's rebound."""
    contacts, islands, counted, found = store.contacts, store.islands, (-1, -1), False
    for contact in range(store.tally[CONTACTS]):
        islands.is_struck[islands.of_contact[contact]] = False
    for contact in range(store.tally[CONTACTS]):
        store.rebound[contact] = -1.0
        if is_struck(store, contact):
            found = islands.is_struck[islands.of_contact[contact]] = True
            speed, pressing = -store.rows.rate[store.first_row[contact]], max(store.pressing[contact], 0.0)
            least = _landing_speed(store, contact, pressing)
            flies = _flies(store, contact, contacts.restitution[contact] * speed, pressing, terms)
            store.rebound[contact] = contacts.restitution[contact] if flies and not plastic else 0.0
            pair = (-2, contacts.stop[contact])
            if contacts.stop[contact] == NO_STOP:
                pair = (
                    model.shapes.body[contacts.point.first[contact]],
                    model.shapes.body[contacts.point.second[contact]],
                )
            if pair != counted and speed > max(least, BLOW * contacts.speed_tolerance[contact]):
                state.ledger[IMPACTS], counted = state.ledger[IMPACTS] + 1, pair
    for contact in range(store.tally[CONTACTS]):
        bears = has_normal(store, contact) and (
            plastic or (contacts.is_loaded[contact] and not is_opening(store, contact))
        )
        if islands.is_struck[islands.of_contact[contact]] and (store.rebound[contact] >= 0 or bears):
            set_laws(store, contact, Law.UNILATERAL.value, Law.STICKING.value)
        else:
            set_laws(store, contact, Law.OFF.value, Law.OFF.value)
        if store.rebound[contact] >= 0:  # one that has landed bears the next round
            contacts.is_loaded[contact] = store.rebound[contact] == 0
    return found


@kernel
def _strike(store: Store, model: Model, state: State, work: Workspace) -> float:
    """One round, and the energy that it takes."""
    rows, rebounds = store.rows, False
    compression = apply_impulses(store, model, state, work, NEGLIGIBLE)
    for contact in range(store.tally[CONTACTS]):
        row = store.first_row[contact]
        if store.rebound[contact] >= 0 and rows.x[row] == 0 and is_closing(store, contact):
            return math.nan  # nothing can stop it, as when a motor drives it on
        if store.rebound[contact] > 0:
            rows.law[row], rows.bound[row], rebounds = Law.GIVEN.value, store.rebound[contact] * rows.x[row], True
    if not rebounds or compression != compression:
        return compression
    assign(store.motion, state.motion)
    assign(rows.kept_rate[: row_count(store)], rows.rate)
    for _ in range(40):
        lost = compression + apply_impulses(store, model, state, work, NEGLIGIBLE)
        if not lost < -SPURIOUS * compression:
            return max(lost, 0.0) if lost == lost else lost
        # Unequal restitutions with friction can make energy, which no real blow does.
        assign(state.motion, store.motion)
        assign(rows.rate[: row_count(store)], rows.kept_rate)
        for row in range(row_count(store)):
            rows.bound[row] *= 0.9
    return compression
