"""Lists every point that touches, or could within a given time."""

import math

from sandbox.physics.compiler import entry, inline, kernel
from sandbox.physics.contacts.hulls import touch_hulls
from sandbox.physics.contacts.pairs import update_pairs
from sandbox.physics.contacts.points import NEITHER, SLOP, add_touching
from sandbox.physics.contacts.rounded import direction_and_distance, touch_hull_and_rounded, touch_rounded, touch_wall
from sandbox.physics.contacts.stops import add_stops
from sandbox.physics.contacts.store import FRESH, PAIRS, POINTS, Contacts
from sandbox.physics.contacts.touches import recall
from sandbox.physics.model import HULL, PLANE, POINT, Model
from sandbox.physics.rigid import respond, turn_of
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, add, dot, get, norm, put, rotate, subtract

SAFETY = 1.25
MOST_TURN = 0.2  # rad in one segment, for a shape with corners that is near another


@kernel
def detect(model: Model, state: State, contacts: Contacts, horizon: float) -> None:
    """contacts.free must hold the accelerations."""
    shapes, pairs = model.shapes, contacts.pairs
    _find_reaches(model, state, contacts, horizon)
    update_pairs(model, state, contacts)
    contacts.tally[POINTS] = 0
    if contacts.tally[PAIRS] or len(model.ropes) or len(model.torsions.first):
        _place_shapes(model, state, contacts)
    for pair in range(contacts.tally[PAIRS]):
        first, second = int(pairs.first[pair]), int(pairs.second[pair])
        if shapes.kind[first] == PLANE:
            touch_wall(model, state, contacts, first, second)
            continue
        span = subtract(get(state.position, second), get(state.position, first))
        if (
            dot(span, span)
            > (shapes.bound[first] + shapes.bound[second] + contacts.reach[first] + contacts.reach[second]) ** 2
        ):
            continue
        if shapes.kind[first] == POINT and shapes.kind[second] == POINT:
            normal, distance = direction_and_distance(span)
            add_touching(
                model, state, contacts, first, second, get(state.position, first), normal, distance, NEITHER, ZERO
            )
        elif shapes.kind[first] == HULL and shapes.kind[second] == HULL:
            touch_hulls(model, state, contacts, first, second)
        elif shapes.kind[first] == HULL or shapes.kind[second] == HULL:
            touch_hull_and_rounded(
                model, state, contacts, first, second, first if shapes.kind[first] == HULL else second
            )
        else:
            touch_rounded(model, state, contacts, first, second)
    if len(model.ropes) or len(model.torsions.first):
        add_stops(model, state, contacts, horizon)
    recall(contacts)
    contacts.tally[FRESH] = 1


@inline
def _find_reaches(model: Model, state: State, contacts: Contacts, horizon: float) -> None:
    shapes = model.shapes
    for slot in range(len(contacts.urge)):
        contacts.urge[slot] = norm(get(contacts.free, slot))
    for body in range(len(state.position)):
        reach = horizon * (SAFETY * norm(get(state.motion, body)) + horizon * contacts.urge[body])
        if shapes.lever[body] > 0:
            slot = contacts.spin_slot[body]
            angle = horizon * (SAFETY * norm(get(state.motion, slot)) + horizon * contacts.urge[slot])
            reach += shapes.lever[body] * min(angle, 2.0)
        contacts.reach[body] = reach + SLOP * shapes.thickness[body] if model.bodies.mobility[body, 0] > 0 else 0.0


@kernel
def _place_shapes(model: Model, state: State, contacts: Contacts) -> None:
    shapes = model.shapes
    for body in range(len(state.position)):
        slot = contacts.spin_slot[body]
        if slot and model.planar:
            contacts.turnability[3 * body + 2, 2] = model.bodies.mobility[slot, 2]
        elif slot:
            for axis in range(3):
                unit = (1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2))
                put(contacts.turnability, 3 * body + axis, respond(model, state, slot, unit))
        if shapes.kind[body] == POINT:
            put(contacts.vertices, shapes.vertex_start[body], get(state.position, body))
            continue
        turn = turn_of(model, state, body)
        for vertex in range(shapes.vertex_start[body], shapes.vertex_start[body + 1]):
            put(contacts.vertices, vertex, add(get(state.position, body), rotate(turn, get(shapes.vertices, vertex))))
        for face in range(shapes.face_start[body], shapes.face_start[body + 1]):
            put(contacts.normals, face, rotate(turn, get(shapes.normals, face)))


@kernel
def has_outrun_reach(state: State, contacts: Contacts, horizon: float) -> bool:
    """Whether an impact has made a body faster than the list of points allows for."""
    for body in range(len(state.position)):  # noqa: SIM110
        if horizon * norm(get(state.motion, body)) > contacts.reach[body]:
            return True
    return False


@kernel
def turning_time(model: Model, state: State, contacts: Contacts) -> float:
    """How long the listed points stay the nearest ones, given how fast their bodies turn."""
    points, fastest = contacts.points, 0.0
    for point in range(contacts.tally[POINTS]):
        for body in (points.first[point], points.second[point]):
            if model.shapes.lever[body] > 0:
                fastest = max(fastest, norm(get(state.motion, contacts.spin_slot[body])))
    return MOST_TURN / fastest if fastest > 0 else math.inf


@entry
def detect_now(model: Model, state: State, contacts: Contacts) -> None:
    """Lists the points that touch or overlap as the bodies stand."""
    detect(model, state, contacts, 0.0)
