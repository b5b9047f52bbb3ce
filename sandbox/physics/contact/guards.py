"""The margins that a step is searched for: each is positive until something changes."""

import math

from sandbox.physics.bundle import Floats
from sandbox.physics.collision.detection import collide, place_shape, tolerance_of
from sandbox.physics.collision.manifold import COUNT, OVERHANG
from sandbox.physics.compiler import kernel
from sandbox.physics.contact.gathering import stop_tolerances
from sandbox.physics.contact.impacts import DEPTH
from sandbox.physics.contact.reactions import heading_of, slip_tolerance
from sandbox.physics.contact.reporting import find_conditions, report
from sandbox.physics.contact.rows import block_vector, locate_contact, write_rows
from sandbox.physics.contact.store import CONTACTS, NO_STOP, ROLLING, SLIDING, Store
from sandbox.physics.model import GAP, Model, StopKind
from sandbox.physics.state import ARMED, FIRST_POSITION, READINESS, SPENT
from sandbox.physics.steppers.dense import Dense, interpolate, interpolate_pose
from sandbox.physics.vectors import clear, dot, get, norm, subtract
from sandbox.physics.workspace import Workspace

# What a search is of: two shapes and the range of their closed contacts; or, with no shapes, all other guards.
Subject = tuple[int, int, int, int]
THE_REST = (-1, -1, 0, 0)
APART, STILL_THERE = range(2)  # the guards of a pair
SAME_PLACE = 4 * OVERHANG  # tolerances within which a point that is found is a closed contact


@kernel
def pair_margins(store: Store, model: Model, dense: Dense, subject: Subject, share: float, out: Floats) -> float:
    """The least open gap, and whether each closed contact is still on its features. Returns their distance."""
    (first, second, closed, end), detector, found, sample = subject, store.detector, store.detector.found, store.sample
    for shape in (first, second):
        if not detector.near.passive[shape]:
            interpolate_pose(model, dense, share, model.shapes.body[shape], sample)
            place_shape(model, sample, detector, shape)
    chord, a, b = (
        dense.terms[0],
        FIRST_POSITION + 3 * model.shapes.body[first],
        FIRST_POSITION + 3 * model.shapes.body[second],
    )
    heading = (chord[b] - chord[a], chord[b + 1] - chord[a + 1], chord[b + 2] - chord[a + 2])
    margin, found.tally[COUNT] = detector.reach[first] + detector.reach[second], 0
    distance = collide(model, detector, first, second, margin, heading)
    near, farthest = SAME_PLACE * tolerance_of(model, found, first, second), 0.0
    for contact in range(closed, end):
        (_, place, gap), nearest = locate_contact(store, model, sample, contact), 3 * near
        for point in range(found.tally[COUNT]):
            apart = norm(subtract(get(found.points.place, point), place)) + abs(found.points.gap[point] - gap)
            nearest = min(nearest, apart)
            if apart <= 3 * near:
                found.points.gap[point] = margin
        farthest = max(farthest, nearest)
    least = margin if end > closed or found.tally[COUNT] else distance
    for point in range(found.tally[COUNT]):
        least = min(least, found.points.gap[point])
    out[APART], out[STILL_THERE] = least, 1 - farthest / near
    return distance


@kernel
def other_margins(store: Store, model: Model, work: Workspace, dense: Dense, share: float, out: Floats) -> None:
    """Of each stop, each event, and then each contact's sliding and rolling. Those with nothing to watch have 1."""
    contacts, sample, stops, events = store.contacts, store.sample, len(model.stops.kind), model.events.width
    interpolate(model, dense, share, sample)
    write_rows(store, model, sample, work)
    for stop in range(stops):
        is_idle = model.stops.kind[stop] == StopKind.DRY or work.stop_table[stop, GAP] != work.stop_table[stop, GAP]
        is_idle |= stop >= stops - model.switches and math.isnan(sample.modes[stop - stops + model.switches])
        out[stop] = 1.0 if is_idle else work.stop_table[stop, GAP]
    for contact in range(store.tally[CONTACTS]):
        if contacts.stop[contact] != NO_STOP:
            out[contacts.stop[contact]] = 1.0
        for block in (SLIDING, ROLLING):
            slip = dot(block_vector(store, contact, block, store.rows.rate), heading_of(store, contact, block))
            out[stops + events + 2 * contact + block - SLIDING] = slip if contacts.slipping[contact, block] else 1.0
    if events:
        touches = store.touches[
            : report(store, model, sample, work, store.touches) if model.events.reads_reactions else 0
        ]
        find_conditions(model, sample, work, touches, out[stops : stops + events])
        for event in range(events):
            readiness, condition = sample.events[event, READINESS], out[stops + event]
            out[stops + event] = (
                1.0 if readiness == SPENT or condition != condition else -condition if readiness == ARMED else condition
            )


@kernel
def set_depths(store: Store, model: Model, work: Workspace, dense: Dense, subject: Subject) -> int:
    """Fills margins.slack with how far each guard must fall to count. Returns how many guards there are."""
    slack, stops, (first, second, _, _) = store.margins.slack, len(model.stops.kind), subject
    if first >= 0:
        slack[APART], slack[STILL_THERE] = DEPTH * tolerance_of(model, store.detector.found, first, second), 0.5
        return 2
    count = stops + model.events.width
    clear(slack[:count])
    for stop in range(stops - model.switches):
        slack[stop] = DEPTH * stop_tolerances(model, dense.start, work, stop)[0]
    for contact in range(store.tally[CONTACTS]):
        for block in (SLIDING, ROLLING):
            slack[count] = (
                1e-3 * slip_tolerance(store, model, contact, block) if store.contacts.slipping[contact, block] else 0.0
            )
            count += 1
    return count
