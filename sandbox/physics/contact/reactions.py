"""The forces of the closed contacts, found afresh at every stage of a step.

A contact may let go or start to slip within the step. That leaves a kink, on which the error estimate closes in.
"""

import math

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.contact.complementarity import Law
from sandbox.physics.contact.islands import arrange, solve_islands
from sandbox.physics.contact.rows import along_row, block_rows, block_vector, rate_of, row_count, write_rows
from sandbox.physics.contact.store import ARRANGED, CONTACTS, NEGLIGIBLE, NO_STOP, NORMAL, ROLLING, SLIDING, Store
from sandbox.physics.dynamics import evaluate_bias
from sandbox.physics.joints.projection import constrain, has_joints
from sandbox.physics.model import ACCELERATIONS, SETTING, Account, Model, StopKind
from sandbox.physics.state import State
from sandbox.physics.touches import evaluate_stops
from sandbox.physics.vectors import Vector, add_scaled, assign, clear, dot, get, largest, norm, scale
from sandbox.physics.workspace import FED, REGIME, REGIME_CHANGES, UNSOLVED, WASTED, Linearisation, Workspace

MOST_PASSES, SETTLED = 300, 1e-13  # for bounds that follow the joints' forces, which in turn follow them


@inline
def heading_of(store: Store, contact: int, block: int) -> Vector:
    return get(store.contacts.sliding_heading if block == SLIDING else store.contacts.rolling_heading, contact)


@kernel
def is_free(store: Store, contact: int, block: int) -> bool:
    """Whether the last solve left it opening, or starting to slip."""
    found = False
    for row in block_rows(store, contact, block):
        found |= store.rows.is_free[row]
    return found


@kernel
def applied_along(store: Store, row: int, acceleration: Vectors) -> float:
    """How large these accelerations could make the row's."""
    total = 0.0
    for each in range(store.rows.entry_start[row], store.rows.entry_end[row]):
        total += norm(get(store.entries.jacobian, each)) * norm(get(acceleration, store.entries.slot[each]))
    return total


@kernel
def slip_tolerance(store: Store, model: Model, contact: int, block: int) -> float:
    contacts, shapes = store.contacts, model.shapes
    if block != ROLLING:
        return contacts.speed_tolerance[contact]
    thickness = min(shapes.thickness[contacts.point.first[contact]], shapes.thickness[contacts.point.second[contact]])
    return contacts.speed_tolerance[contact] / thickness


@kernel
def set_laws(store: Store, contact: int, normal: int, friction: int) -> None:
    """For a solve from nothing, with kinetic friction. A welded contact is held in every way."""
    rows, contacts = store.rows, store.contacts
    for row in range(store.first_row[contact], store.first_row[contact + 1]):
        law = normal if rows.block[row] == NORMAL else friction
        rows.law[row] = Law.BILATERAL.value if contacts.is_welded[contact] and law != Law.OFF else law
        rows.slope[row] = 0.0 if contacts.is_welded[contact] else contacts.friction[contact, rows.block[row]]
        rows.bound[row], rows.x[row], rows.unjointed[row] = 0.0, 0.0, math.nan


@kernel
def _set_force_laws(store: Store, model: Model, work: Workspace, contact: int) -> None:
    rows, contacts, stop = store.rows, store.contacts, store.contacts.stop[contact]
    if contacts.is_open[contact]:
        set_laws(store, contact, Law.OFF.value, Law.OFF.value)
        return
    set_laws(store, contact, Law.UNILATERAL.value, Law.STICKING.value)
    for row in block_rows(store, contact, NORMAL):
        rows.x[row] = contacts.normal_force[contact]
    for block in (SLIDING, ROLLING):
        direction, slip = heading_of(store, contact, block), block_vector(store, contact, block, rows.rate)
        if contacts.slipping[contact, block] and norm(slip) > slip_tolerance(store, model, contact, block):
            # Past the end of the slip it goes on as it was, so that the step is smooth and the end can be found.
            direction = scale(slip, math.copysign(1 / norm(slip), dot(slip, direction)))
        for row in block_rows(store, contact, block):
            rows.x[row] = dot(
                get(contacts.friction_force if block == SLIDING else contacts.rolling_force, contact),
                get(rows.axis, row),
            )
            if stop != NO_STOP:
                rows.bound[row] = work.stop_table[stop, SETTING] if model.stops.kind[stop] == StopKind.DRY else 1.0
            if block == SLIDING and contacts.relaxation[contact]:
                continue
            if contacts.slipping[contact, block]:
                rows.law[row], rows.direction[row] = Law.SLIPPING.value, dot(direction, get(rows.axis, row))
            elif not contacts.is_welded[contact]:
                rows.slope[row] = contacts.static_friction[contact, block]


@kernel
def _follow_joint_forces(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation) -> bool:
    """Sets the bounds of the dry stops by the joints' forces under store.change. Returns whether any has moved."""
    rows, first, moved = store.rows, ACCELERATIONS + work.acceleration.size, False
    assign(store.motion, work.acceleration)
    add_scaled(store.motion, store.change, 1.0)
    evaluate_bias(model, state, work)
    constrain(model, work, linear, store.motion)
    for row in range(len(work.multiplier)):
        work.derived[first + row] = -work.multiplier[row]
    evaluate_stops(model, state, work)
    for row in range(row_count(store)):
        stop = store.contacts.stop[rows.contact[row]]
        if stop != NO_STOP and model.stops.kind[stop] == StopKind.DRY:
            bound = work.stop_table[stop, SETTING]
            moved |= abs(bound - rows.bound[row]) > SETTLED * (bound + largest(work.multiplier))
            rows.bound[row] = bound
    return moved


@kernel
def _solve_forces(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation) -> bool:
    rows, contacts, jointed = store.rows, store.contacts, store.motion
    assign(jointed, work.acceleration)
    if has_joints(model):
        evaluate_bias(model, state, work)
        constrain(model, work, linear, jointed)
    for contact in range(store.tally[CONTACTS]):
        _set_force_laws(store, model, work, contact)
    for row in range(row_count(store)):
        rows.constant[row] = rate_of(store, row, jointed) + rows.bias[row]
        if rows.block[row] == SLIDING:
            rows.constant[row] += contacts.relaxation[rows.contact[row]] * rows.rate[row]
        rows.negligible[row] = NEGLIGIBLE * contacts.speed_tolerance[rows.contact[row]] / model.duration
        rows.unjointed[row] = rate_of(store, row, work.acceleration) + rows.bias[row]
    follows = MOST_PASSES if model.stops.reads_multipliers else 0
    if follows:
        clear(store.change)
        _follow_joint_forces(store, model, state, work, linear)
    while solve_islands(store, model, state, work, linear):
        if follows and _follow_joint_forces(store, model, state, work, linear):
            follows -= 1
            if not follows:
                break  # the friction jams it
            continue
        broke_loose = False
        for contact in range(store.tally[CONTACTS]):
            for row in block_rows(store, contact, SLIDING):
                if rows.slope[row] > contacts.friction[contact, SLIDING] and is_free(store, contact, SLIDING):
                    rows.slope[row], broke_loose = contacts.friction[contact, SLIDING], True
        if not broke_loose:
            return True
    return False


@entry
def add_reactions(store: Store, model: Model, state: State, work: Workspace, linear: Linearisation) -> int:
    """Adds them to work.acceleration, which the joints have yet to act on, and books their power."""
    if store.tally[ARRANGED]:
        write_rows(store, model, state, work)
    else:
        arrange(store, model, state, work)
    if not _solve_forces(store, model, state, work, linear):
        work.contact[UNSOLVED] = 1
    add_scaled(work.acceleration, store.change, 1.0)
    rows, regime = store.rows, 0
    for row in range(row_count(store)):
        stop = store.contacts.stop[rows.contact[row]]
        regime += (row + 1) ** 3 if rows.is_free[row] and rows.law[row] != Law.SLIPPING else 0
        slips = store.contacts.slipping[rows.contact[row], rows.block[row]]
        account = (
            Account.LOST.value
            if stop == NO_STOP or model.stops.kind[stop] == StopKind.LIMIT
            else model.stops.account[stop]
        )
        power = rows.x[row] * along_row(store, row, store.entries.action, state.motion)
        if account == Account.INPUT:
            work.power[FED] += power
        elif stop != NO_STOP and model.stops.kind[stop] == StopKind.SWITCH:
            work.power[WASTED] -= power if account == Account.LOST else 0.0
        else:
            work.power[FED] -= rows.x[row] * rows.offset[row]
            work.power[WASTED] -= rows.x[row] * rows.rate[row] if slips else 0.0
    work.contact[REGIME_CHANGES] |= regime != work.contact[REGIME]
    return regime
