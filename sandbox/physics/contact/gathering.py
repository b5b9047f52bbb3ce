"""Lists what touches at one state: points of shapes, stops, and the switches that could stick."""

import math

from sandbox.physics.collision.detection import TOLERANCE, find_points, tolerance_of
from sandbox.physics.collision.manifold import COUNT, Points
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contact.store import ARRANGED, CONTACTS, NO_STOP, Contacts, Store
from sandbox.physics.model import GAP, RATE, SETTING, Model, StopKind
from sandbox.physics.modes import update_modes
from sandbox.physics.rigid import respond, spin_of
from sandbox.physics.shapes import pair_values
from sandbox.physics.state import State
from sandbox.physics.touches import evaluate_stops
from sandbox.physics.vectors import ZERO, clear, dot, get, norm, put
from sandbox.physics.workspace import Workspace

SPEED_TOLERANCE = 1e-9  # of the speeds about: a slower approach or slip is none


@kernel
def _new_contact(store: Store, stop: int, tolerance: float, speed: float, width: tuple[float, float, float]) -> int:
    contacts, contact = store.contacts, store.tally[CONTACTS]
    store.tally[CONTACTS], store.tally[ARRANGED] = contact + 1, 0
    contacts.stop[contact], contacts.tolerance[contact], contacts.speed_tolerance[contact] = stop, tolerance, speed
    contacts.is_open[contact] = contacts.is_welded[contact] = contacts.is_loaded[contact] = False
    contacts.relaxation[contact] = 0.0
    contacts.restitution[contact] = contacts.normal_force[contact] = 0.0
    put(contacts.width, contact, width)
    for column in (
        contacts.friction,
        contacts.static_friction,
        contacts.slipping,
        contacts.friction_force,
        contacts.rolling_force,
    ):
        put(column, contact, ZERO)
    return contact


@kernel
def _copy_point(source: Points, point: int, target: Points, place: int) -> None:
    target.first[place], target.second[place] = source.first[point], source.second[point]
    target.first_feature[place], target.second_feature[place] = (
        source.first_feature[point],
        source.second_feature[point],
    )
    put(target.normal, place, get(source.normal, point))


@kernel
def move_contact(contacts: Contacts, contact: int, place: int) -> None:
    _copy_point(contacts.point, contact, contacts.point, place)
    contacts.stop[place] = contacts.stop[contact]
    for numbers in (
        contacts.tolerance,
        contacts.speed_tolerance,
        contacts.restitution,
        contacts.normal_force,
        contacts.relaxation,
    ):
        numbers[place] = numbers[contact]
    for flags in (contacts.is_open, contacts.is_welded, contacts.is_loaded):
        flags[place] = flags[contact]
    for vectors in (
        contacts.width, contacts.friction, contacts.static_friction, contacts.slipping, contacts.sliding_heading,
        contacts.rolling_heading, contacts.friction_force, contacts.rolling_force,
    ):  # fmt: skip
        put(vectors, place, get(vectors, contact))


@inline
def _typical_speed(state: State, work: Workspace, slot: int, extent: float) -> float:
    """What it has, and what its forces would give it over `extent`."""
    return norm(get(state.motion, slot)) + math.sqrt(norm(get(work.acceleration, slot)) * extent)


@kernel
def stop_tolerances(model: Model, state: State, work: Workspace, stop: int) -> tuple[float, float]:
    """Of its gap and of its rate, in its own units."""
    span = speed = 0.0
    for entry in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
        slot, size = model.stops.entry_slot[entry], norm(get(work.stop_jacobian, entry))
        extent = model.size if slot < len(state.position) else 1.0
        span, speed = span + size * extent, speed + size * _typical_speed(state, work, slot, extent)
    return TOLERANCE * span, SPEED_TOLERANCE * speed + TOLERANCE * span / model.duration


@kernel
def gather_contacts(store: Store, model: Model, state: State, work: Workspace) -> bool:
    """work.acceleration must be that of the applied forces. Returns whether there was room."""
    contacts, found, store.tally[CONTACTS] = store.contacts, store.detector.found, 0
    clear(store.detector.reach)
    if not find_points(model, state, store.detector, 1.0) or found.tally[COUNT] + len(model.stops.kind) > len(
        contacts.stop
    ):
        return False
    for point in range(found.tally[COUNT]):
        _add_point(store, model, state, work, point)
    evaluate_stops(model, state, work)
    for stop in range(len(model.stops.kind) - model.switches):
        tolerance, speed = stop_tolerances(model, state, work, stop)
        if tolerance > 0 and model.stops.kind[stop] == StopKind.DRY:
            _new_contact(store, stop, tolerance, speed, (0.0, 1.0, 0.0))
        elif tolerance > 0 and work.stop_table[stop, GAP] <= tolerance:
            contacts.restitution[_new_contact(store, stop, tolerance, speed, (1.0, 0.0, 0.0))] = work.stop_table[
                stop, SETTING
            ]
    return True


@kernel
def _add_point(store: Store, model: Model, state: State, work: Workspace, point: int) -> None:
    shapes, contacts, found = model.shapes, store.contacts, store.detector.found
    first, second = found.points.first[point], found.points.second[point]
    tolerance, speed = tolerance_of(model, found, first, second), 0.0
    for shape in (first, second):
        if not store.detector.near.passive[shape]:
            extent = min(shapes.bound[shape], model.size)  # a wall may move too
            speed += _typical_speed(state, work, shapes.body[shape], extent)
            speed += norm(spin_of(model, state, shapes.body[shape])) * max(shapes.lever[shape], extent)
    friction, static, rolling, restitution = pair_values(shapes, shapes.owner[first], shapes.owner[second])
    radius, is_welded = min(shapes.rolling_radius[first], shapes.rolling_radius[second]), friction == math.inf
    rolls = is_welded or (rolling > 0 and radius < math.inf)
    width = (
        1.0,
        (1.0 if model.planar else 2.0) if static > 0 else 0.0,
        (1.0 if model.planar else 3.0) if rolls else 0.0,
    )
    contact = _new_contact(store, NO_STOP, tolerance, SPEED_TOLERANCE * speed + tolerance / model.duration, width)
    _copy_point(found.points, point, contacts.point, contact)
    contacts.restitution[contact], contacts.is_welded[contact], contacts.is_loaded[contact] = (
        restitution,
        is_welded,
        is_welded,
    )
    put(contacts.friction, contact, (0.0, friction, rolling * radius if rolls else 0.0))
    put(contacts.static_friction, contact, (0.0, static, contacts.friction[contact, 2]))


@kernel
def set_switches(store: Store, model: Model, state: State, work: Workspace) -> None:
    """Gives each the mode that its expression asks for. One that is at its jump, and drawn back to it, is a contact."""
    first = len(model.stops.kind) - model.switches
    update_modes(model, state, work, False)
    for stop in range(first, len(model.stops.kind)):
        attraction = 0.0
        for entry in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
            for other in range(model.stops.entry_start[stop], model.stops.entry_start[stop + 1]):
                slot = model.stops.entry_slot[entry]
                if slot == model.stops.entry_slot[other]:
                    attraction += dot(
                        get(work.stop_jacobian, entry), respond(model, state, slot, get(work.stop_action, other))
                    )
        tolerance, speed = stop_tolerances(model, state, work, stop)
        if attraction > 0 and abs(work.stop_table[stop, RATE]) <= speed:
            _new_contact(store, stop, tolerance, speed, (0.0, 1.0, 0.0))
            state.modes[stop - first] = 0.0
