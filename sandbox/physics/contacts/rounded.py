"""Contact of balls and bars, whose cores are points and segments, with anything; and of anything with a wall.

The distance between any part of one core and any part of the other is a true bound, so each part that is
near enough simply adds its own point.
"""

import math

from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.points import FIRST_BODY, NEITHER, SECOND_BODY, add_touching
from sandbox.physics.contacts.store import Contacts
from sandbox.physics.model import BOX_EDGES, Model
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, dot, get, norm, scale, subtract

INSIDE = 1e-6  # of a segment: nearer to an end than this, the end's own point serves


@kernel
def add_feature(
    model: Model,
    state: State,
    contacts: Contacts,
    first: int,
    second: int,
    own: int,
    core: Vector,
    normal: Vector,
    distance: float,
    flat: bool,
    edge: Vector,
) -> None:
    """A point described from the side of the body `own`, which has a face or an edge there if `flat`."""
    carrier = FIRST_BODY
    if own != first:
        core, normal, carrier = add(core, scale(normal, distance)), scale(normal, -1.0), SECOND_BODY
    add_touching(model, state, contacts, first, second, core, normal, distance, carrier if flat else NEITHER, edge)


@inline
def direction_and_distance(span: Vector) -> tuple[Vector, float]:
    """Cores that coincide part along x."""
    distance = norm(span)
    return scale(span, 1 / distance) if distance > 0 else (1.0, 0.0, 0.0), distance


@kernel
def _add_between(
    model: Model,
    state: State,
    contacts: Contacts,
    first: int,
    second: int,
    own: int,
    core: Vector,
    other: Vector,
    edge: Vector,
) -> None:
    normal, distance = direction_and_distance(subtract(other, core))
    flat = dot(edge, edge) > 0
    add_feature(
        model,
        state,
        contacts,
        first,
        second,
        own,
        core,
        normal,
        distance,
        flat,
        scale(edge, 1 / norm(edge)) if flat else ZERO,
    )


@inline
def _ends(model: Model, contacts: Contacts, body: int) -> tuple[Vector, Vector]:
    """A core's first vertex, and the way from there to its last."""
    start = get(contacts.vertices, model.shapes.vertex_start[body])
    return start, subtract(get(contacts.vertices, model.shapes.vertex_start[body + 1] - 1), start)


@inline
def _share(start: Vector, along: Vector, point: Vector) -> float:
    squared = dot(along, along)
    return min(max(dot(subtract(point, start), along) / squared, 0.0), 1.0) if squared > 0 else 0.0


@kernel
def crossing(start: Vector, along: Vector, other_start: Vector, other_along: Vector) -> tuple[float, float]:
    """Where two lines come nearest, as shares of each; −1 if they are parallel."""
    offset = subtract(start, other_start)
    a, b, c = dot(along, along), dot(along, other_along), dot(other_along, other_along)
    determinant = a * c - b * b
    if not determinant > 1e-10 * a * c:
        return -1.0, -1.0
    d, e = dot(along, offset), dot(other_along, offset)
    return (b * e - c * d) / determinant, (a * e - b * d) / determinant


@inline
def _is_inside(share: float) -> bool:
    return INSIDE < share < 1 - INSIDE


@kernel
def _add_crossing(
    model: Model, state: State, contacts: Contacts, first: int, second: int, own: int, start: Vector, along: Vector
) -> None:
    """Between the middle of the bar `own` and the middle of an edge of the other body."""
    own_start, own_along = _ends(model, contacts, own)
    own_share, share = crossing(own_start, own_along, start, along)
    if _is_inside(own_share) and _is_inside(share):
        core, other = add(own_start, scale(own_along, own_share)), add(start, scale(along, share))
        _add_between(model, state, contacts, first, second, own, core, other, own_along)


@kernel
def _add_vertices_to_core(
    model: Model, state: State, contacts: Contacts, first: int, second: int, own: int, ends_too: bool
) -> None:
    """The other body's vertices against the point or segment of `own`."""
    other = first + second - own
    start, along = _ends(model, contacts, own)
    for vertex in range(model.shapes.vertex_start[other], model.shapes.vertex_start[other + 1]):
        place = get(contacts.vertices, vertex)
        share = _share(start, along, place)
        if ends_too or _is_inside(share):
            _add_between(
                model,
                state,
                contacts,
                first,
                second,
                own,
                add(start, scale(along, share)),
                place,
                along if _is_inside(share) else ZERO,
            )


@kernel
def touch_rounded(model: Model, state: State, contacts: Contacts, first: int, second: int) -> None:
    _add_vertices_to_core(model, state, contacts, first, second, first, True)
    _add_vertices_to_core(model, state, contacts, first, second, second, False)
    if not model.planar:
        start, along = _ends(model, contacts, second)
        _add_crossing(model, state, contacts, first, second, first, start, along)


@kernel
def touch_wall(model: Model, state: State, contacts: Contacts, wall: int, body: int) -> None:
    shapes = model.shapes
    normal = get(contacts.normals, shapes.face_start[wall])
    for vertex in range(shapes.vertex_start[body], shapes.vertex_start[body + 1]):
        place = get(contacts.vertices, vertex)
        height = dot(subtract(place, get(state.position, wall)), normal)
        add_feature(
            model, state, contacts, wall, body, wall, subtract(place, scale(normal, height)), normal, height, True, ZERO
        )


@kernel
def touch_hull_and_rounded(model: Model, state: State, contacts: Contacts, first: int, second: int, hull: int) -> None:
    shapes, rounded = model.shapes, first + second - hull
    for vertex in range(shapes.vertex_start[rounded], shapes.vertex_start[rounded + 1]):
        _add_point_to_hull(model, state, contacts, first, second, hull, get(contacts.vertices, vertex))
    if shapes.vertex_start[rounded + 1] - shapes.vertex_start[rounded] == 2:
        _add_vertices_to_core(model, state, contacts, first, second, rounded, False)
        for edge in range(0 if model.planar else len(BOX_EDGES)):
            start = get(contacts.vertices, shapes.vertex_start[hull] + BOX_EDGES[edge, 0])
            along = subtract(get(contacts.vertices, shapes.vertex_start[hull] + BOX_EDGES[edge, 1]), start)
            _add_crossing(model, state, contacts, first, second, rounded, start, along)


@kernel
def _add_point_to_hull(
    model: Model, state: State, contacts: Contacts, first: int, second: int, hull: int, place: Vector
) -> None:
    shapes, offset = model.shapes, subtract(place, get(state.position, hull))
    faces, corners = shapes.face_start[hull], shapes.vertex_start[hull]
    count = shapes.face_start[hull + 1] - faces
    best, height, outside, nearest, edge = 0, -math.inf, 0, place, ZERO
    for face in range(count):
        normal = get(contacts.normals, faces + face)
        above = dot(offset, normal) - shapes.face_offset[faces + face]
        if above > height:
            best, height = face, above
        if above > 0:
            outside, nearest = outside + 1, subtract(nearest, scale(normal, above))  # exact for a box
    if height > shapes.radius[first + second - hull] + contacts.reach[first] + contacts.reach[second]:
        return
    on_face = outside <= 1
    if model.planar and outside:
        shortest = math.inf
        for face in range(count):
            start = get(contacts.vertices, corners + face)
            along = subtract(get(contacts.vertices, corners + (face + 1) % count), start)
            share = _share(start, along, place)
            candidate = add(start, scale(along, share))
            distance = norm(subtract(place, candidate))
            if distance < shortest:
                shortest, nearest, on_face = distance, candidate, 0 < share < 1
    elif outside == 2:
        for face in range(0, count, 2):
            if abs(dot(offset, get(contacts.normals, faces + face))) <= shapes.face_offset[faces + face]:
                edge = get(contacts.normals, faces + face)
    if on_face:
        normal = get(contacts.normals, faces + best)
        add_feature(
            model,
            state,
            contacts,
            first,
            second,
            hull,
            subtract(place, scale(normal, height)),
            normal,
            height,
            True,
            ZERO,
        )
    else:
        _add_between(model, state, contacts, first, second, hull, nearest, place, edge)
