"""Contact of two boxes or polygons: find the axis that separates them most, then clip face against face."""

import math

from sandbox.physics.bundle import Vectors
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.contacts.points import SLOP
from sandbox.physics.contacts.rounded import add_feature, crossing
from sandbox.physics.contacts.store import Contacts
from sandbox.physics.model import BOX_FACES, Model
from sandbox.physics.state import State
from sandbox.physics.vectors import ZERO, Vector, add, cross, dot, get, norm, put, scale, subtract

NEARLY_FLAT = 0.95  # an edge axis this close to a face's normal still leaves that face to rest on


@kernel
def _farthest(model: Model, contacts: Contacts, hull: int, direction: Vector) -> Vector:
    best, height = ZERO, -math.inf
    for vertex in range(model.shapes.vertex_start[hull], model.shapes.vertex_start[hull + 1]):
        if dot(get(contacts.vertices, vertex), direction) > height:
            best = get(contacts.vertices, vertex)
            height = dot(best, direction)
    return best


@inline
def _extent(model: Model, state: State, contacts: Contacts, hull: int, direction: Vector) -> float:
    """How far the hull reaches from its centre."""
    if model.planar:
        return dot(subtract(_farthest(model, contacts, hull, direction), get(state.position, hull)), direction)
    faces, total = model.shapes.face_start[hull], 0.0
    for face in range(faces, faces + 6, 2):
        total += abs(dot(get(contacts.normals, face), direction)) * model.shapes.face_offset[face]
    return total


@kernel
def _best_face(model: Model, state: State, contacts: Contacts, hull: int, other: int) -> tuple[int, float]:
    span = subtract(get(state.position, other), get(state.position, hull))
    best, separation = 0, -math.inf
    for face in range(model.shapes.face_start[hull], model.shapes.face_start[hull + 1]):
        normal = get(contacts.normals, face)
        clear = dot(span, normal) - model.shapes.face_offset[face]
        if clear > separation:
            clear -= _extent(model, state, contacts, other, scale(normal, -1.0))
            if clear > separation:
                best, separation = face, clear
    return best, separation


@kernel
def _best_edges(
    model: Model, state: State, contacts: Contacts, first: int, second: int
) -> tuple[int, int, Vector, float]:
    """For boxes: the faces whose normals the two edges run along, the axis, and the separation."""
    span, starts = subtract(get(state.position, second), get(state.position, first)), model.shapes.face_start
    best = 0, 0, ZERO, -math.inf
    for own in range(starts[first], starts[first] + 6, 2):
        for other in range(starts[second], starts[second] + 6, 2):
            axis = cross(get(contacts.normals, own), get(contacts.normals, other))
            if dot(axis, axis) > 1e-6:
                axis = scale(axis, math.copysign(1 / norm(axis), dot(axis, span)))
                clear = (
                    dot(axis, span)
                    - _extent(model, state, contacts, first, axis)
                    - _extent(model, state, contacts, second, axis)
                )
                if clear > best[3]:
                    best = own, other, axis, clear
    return best


@kernel
def touch_hulls(model: Model, state: State, contacts: Contacts, first: int, second: int) -> None:
    margin = contacts.reach[first] + contacts.reach[second]
    # Small preferences keep the choice of axis from flickering between equals.
    preference = SLOP * min(model.shapes.thickness[first], model.shapes.thickness[second])
    hull = first
    face, separation = _best_face(model, state, contacts, first, second)
    if separation > margin:
        return
    other_face, other_separation = _best_face(model, state, contacts, second, first)
    if other_separation > separation + 0.1 * preference:
        hull, face, separation = second, other_face, other_separation
    if separation > margin:
        return
    normal, crossed = get(contacts.normals, face), False
    if not model.planar:
        own, other, axis, clear = _best_edges(model, state, contacts, first, second)
        if clear > margin:
            return
        crossed = clear > separation + preference
        if crossed:
            along, other_along = get(contacts.normals, own), get(contacts.normals, other)
            start = _farthest(model, contacts, first, axis)
            share = crossing(start, along, _farthest(model, contacts, second, scale(axis, -1.0)), other_along)[0]
            # Kept on the edge itself, which lines that cross far away would leave.
            middle, half = dot(subtract(get(state.position, first), start), along), model.shapes.face_offset[own]
            core = add(start, scale(along, min(max(share, middle - half), middle + half)))
            add_feature(model, state, contacts, first, second, first, core, axis, clear, True, ZERO)
            if abs(dot(axis, normal)) < NEARLY_FLAT:
                return

    level = dot(get(state.position, hull), normal) + model.shapes.face_offset[face]
    count, lowest = _clip_facing_side(model, contacts, hull, face, first + second - hull, 0.01 * preference), math.inf
    for index in range(count):
        lowest = min(lowest, dot(get(contacts.outline, index), normal) - level)
    if not crossed and separation > preference and lowest > separation + preference:
        # The nearest corner is beside the face. It still says how soon they could meet.
        put(contacts.outline, count, _farthest(model, contacts, first + second - hull, scale(normal, -1.0)))
        count += 1
    for index in range(count):
        place = get(contacts.outline, index)
        height = dot(place, normal) - level
        if height <= margin:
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


@inline
def _corner(model: Model, contacts: Contacts, hull: int, face: int, corner: int) -> Vector:
    shapes = model.shapes
    own, start = face - shapes.face_start[hull], shapes.vertex_start[hull]
    if model.planar:
        return get(contacts.vertices, start + (own + corner % 2) % (shapes.vertex_start[hull + 1] - start))
    return get(contacts.vertices, start + BOX_FACES[own, corner % 4])


@kernel
def _clip_facing_side(model: Model, contacts: Contacts, hull: int, face: int, other: int, allowance: float) -> int:
    """Leaves in contacts.outline the part of the other hull's nearest face that lies over `face`."""
    normal, facing, alignment = get(contacts.normals, face), 0, math.inf
    for candidate in range(model.shapes.face_start[other], model.shapes.face_start[other + 1]):
        if dot(get(contacts.normals, candidate), normal) < alignment:
            facing, alignment = candidate, dot(get(contacts.normals, candidate), normal)
    corners = count = 2 if model.planar else 4
    for corner in range(corners):
        put(contacts.outline, corner, _corner(model, contacts, other, facing, corner))
    # A side of a segment or a rectangle faces away from the corner before it. Their number is even.
    source, kept = contacts.outline, contacts.clipped
    for corner in range(corners):
        end = _corner(model, contacts, hull, face, corner + 1)
        outward = subtract(end, _corner(model, contacts, hull, face, corner))
        count = _clip(source, count, kept, outward, dot(outward, end) + allowance * norm(outward))
        source, kept = kept, source
    return count


@kernel
def _clip(source: Vectors, count: int, kept: Vectors, outward: Vector, level: float) -> int:
    total = 0
    for index in range(count):
        here, following = get(source, index), get(source, (index + 1) % count)
        height, next_height = dot(here, outward) - level, dot(following, outward) - level
        if height <= 0:
            put(kept, total, here)
            total += 1
        if (height <= 0) != (next_height <= 0) and (count > 2 or index == 0):  # a segment has one edge, not two
            put(kept, total, add(here, scale(subtract(following, here), height / (height - next_height))))
            total += 1
    return total
