"""Writes the contacts as rows: one for the normal, and then those of sliding and of rolling friction."""

from sandbox.physics.bundle import Floats, Vectors
from sandbox.physics.collision.curves import follow_curve, is_curve
from sandbox.physics.collision.detection import place_centre, place_feature
from sandbox.physics.collision.features import meet, wander
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.store import CONTACTS, NO_STOP, NORMAL, ROLLING, Store
from sandbox.physics.model import BIAS, GAP, RATE, Model
from sandbox.physics.rigid import spin_of
from sandbox.physics.shapes import OUTLINE
from sandbox.physics.state import State
from sandbox.physics.touches import evaluate_stops
from sandbox.physics.vectors import ZERO, Vector, add, cross, dot, get, perpendicular, put, scale, subtract, without
from sandbox.physics.workspace import Workspace


@inline
def row_count(store: Store) -> int:
    return store.first_row[store.tally[CONTACTS]]


@inline
def block_start(store: Store, contact: int, block: int) -> int:
    width = store.contacts.width
    return store.first_row[contact] + int(
        (width[contact, 0] if block > 0 else 0) + (width[contact, 1] if block > 1 else 0)
    )


@inline
def block_rows(store: Store, contact: int, block: int) -> range:
    start = block_start(store, contact, block)
    return range(start, start + int(store.contacts.width[contact, block]))


@kernel
def along_row(store: Store, row: int, vectors: Vectors, motion: Vectors) -> float:
    """J·motion, given the entries' Jacobians; or the power of a unit multiplier, given their actions."""
    total = 0.0
    for entry in range(store.rows.entry_start[row], store.rows.entry_end[row]):
        total += dot(get(vectors, entry), get(motion, store.entries.slot[entry]))
    return total


@inline
def rate_of(store: Store, row: int, motion: Vectors) -> float:
    return along_row(store, row, store.entries.jacobian, motion)


@kernel
def block_vector(store: Store, contact: int, block: int, values: Floats) -> Vector:
    """A block's share of a column of the rows, in world axes."""
    total = ZERO
    for row in block_rows(store, contact, block):
        total = add(total, scale(get(store.rows.axis, row), values[row]))
    return total


@kernel
def locate_contact(store: Store, model: Model, state: State, contact: int) -> tuple[Vector, Vector, float]:
    """Its normal, its place on the first shape and its gap, by the features that it had at the start of the step."""
    point, found = store.contacts.point, store.detector.found
    a, b = point.first_feature[contact], point.second_feature[contact]
    first, second = point.first[contact], point.second[contact]
    for shape, feature in ((first, a), (second, b)):
        if not store.detector.near.passive[shape]:
            own = model.shapes.starts[shape, OUTLINE] if is_curve(model, shape) else feature
            place_feature(model, state, found, model.shapes.body[shape], own)
    if is_curve(model, first) or is_curve(model, second):
        return _locate_on_curve(store, model, state, contact)
    return meet(found.placed, a, b, get(point.normal, contact))


@kernel
def _locate_on_curve(store: Store, model: Model, state: State, contact: int) -> tuple[Vector, Vector, float]:
    point, found = store.contacts.point, store.detector.found
    first, second = point.first[contact], point.second[contact]
    a, b = point.first_feature[contact], point.second_feature[contact]
    is_first = is_curve(model, first)
    pair = (first, b, second) if is_first else (second, a, first)
    place_centre(model, state, found, pair[2])
    normal, place, gap = follow_curve(model, found, pair, a if is_first else b)
    return (normal, place, gap) if is_first else (scale(normal, -1.0), add(place, scale(normal, gap)), gap)


@kernel
def write_rows(store: Store, model: Model, state: State, work: Workspace) -> None:
    """At this state. Also each contact's gap and arms."""
    rows, entries, entry = store.rows, store.entries, 0
    evaluate_stops(model, state, work)
    for contact in range(store.tally[CONTACTS]):
        stop, row = store.contacts.stop[contact], store.first_row[contact]
        if stop == NO_STOP:
            entry = _write_point(store, model, state, contact, entry)
            continue
        rows.entry_start[row] = entry
        for own in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
            entries.slot[entry] = model.stops.entry_slot[own]
            put(entries.jacobian, entry, get(work.stop_jacobian, own))
            put(entries.action, entry, get(work.stop_action, own))
            entry += 1
        rows.entry_end[row], store.gap[contact] = entry, work.stop_table[stop, GAP]
        put(rows.axis, row, (1.0, 0.0, 0.0))
        rows.rate[row], rows.bias[row] = work.stop_table[stop, RATE], work.stop_table[stop, BIAS]
        rows.offset[row] = rows.rate[row] - rate_of(store, row, state.motion)


@inline
def belt_motion(model: Model, body: int, normal: Vector, normal_rate: Vector) -> tuple[Vector, Vector]:
    """The velocity of a surface with this outward normal, and its rate as the normal turns."""
    belt, speed = get(model.shapes.surfaces.belt, body), model.shapes.surfaces.belt_speed[body]
    velocity = add(without(belt, normal), scale((normal[1], -normal[0], 0.0), speed))
    turning = add(scale(normal, dot(belt, normal_rate)), scale(normal_rate, dot(belt, normal)))
    return velocity, subtract(scale((normal_rate[1], -normal_rate[0], 0.0), speed), turning)


@kernel
def _write_point(store: Store, model: Model, state: State, contact: int, entry: int) -> int:
    point, rows = store.contacts.point, store.rows
    first, second = model.shapes.body[point.first[contact]], model.shapes.body[point.second[contact]]
    normal, place, gap = locate_contact(store, model, state, contact)
    first_arm = subtract(place, get(state.position, first))
    second_arm = subtract(add(place, scale(normal, gap)), get(state.position, second))
    put(store.arms, 2 * contact, first_arm)
    put(store.arms, 2 * contact + 1, second_arm)
    first_spin, second_spin = spin_of(model, state, first), spin_of(model, state, second)
    first_sweep, second_sweep = cross(first_spin, first_arm), cross(second_spin, second_arm)
    velocity = subtract(add(get(state.motion, second), second_sweep), add(get(state.motion, first), first_sweep))
    a, b, store.gap[contact] = point.first_feature[contact], point.second_feature[contact], gap
    normal_rate, over_first, over_second = wander(
        store.detector.found.placed, a, b, normal, gap, velocity, first_spin, second_spin
    )
    swing = subtract(
        cross(second_spin, add(second_sweep, over_second)), cross(first_spin, add(first_sweep, over_first))
    )
    first_belt, first_belt_rate = belt_motion(model, first, normal, normal_rate)
    second_belt, second_belt_rate = belt_motion(model, second, scale(normal, -1.0), scale(normal_rate, -1.0))
    belt, side = subtract(second_belt, first_belt), perpendicular(normal)
    for row in range(store.first_row[contact], store.first_row[contact + 1]):
        block = rows.block[row]
        place_in_block = row - block_start(store, contact, block)
        if block == ROLLING:
            axis = (
                (0.0, 0.0, 1.0)
                if model.planar
                else (1.0 * (place_in_block == 0), 1.0 * (place_in_block == 1), 1.0 * (place_in_block == 2))
            )
            rows.offset[row], rows.bias[row], rows.rate[row] = 0.0, 0.0, dot(axis, subtract(second_spin, first_spin))
        elif block == NORMAL:
            axis = normal
            rows.offset[row], rows.bias[row], rows.rate[row] = (
                0.0,
                dot(normal, swing) + dot(normal_rate, velocity),
                dot(normal, velocity),
            )
        else:
            axis = cross(normal, side) if place_in_block else side
            rows.offset[row], rows.bias[row] = (
                dot(axis, belt),
                dot(axis, add(swing, subtract(second_belt_rate, first_belt_rate))),
            )
            rows.rate[row] = dot(axis, velocity) + rows.offset[row]
        put(rows.axis, row, axis)
        rows.entry_start[row] = entry
        entry = _write_entries(store, model, entry, first, first_arm, scale(axis, -1.0), block == ROLLING)
        entry = rows.entry_end[row] = _write_entries(store, model, entry, second, second_arm, axis, block == ROLLING)
    return entry


@kernel
def _write_entries(
    store: Store, model: Model, entry: int, body: int, arm: Vector, axis: Vector, is_couple: bool
) -> int:
    bodies = model.bodies
    for turning in range(2):
        slot = len(bodies.rotor) + bodies.rotor[body] if turning else body
        if bodies.rotor[body] >= 0 if turning else bodies.inverse_mass[body, 0] > 0 and not is_couple:
            vector = cross(arm, axis) if turning and not is_couple else axis
            store.entries.slot[entry] = slot
            put(store.entries.jacobian, entry, vector)
            put(store.entries.action, entry, vector)
            entry += 1
    return entry
