"""Works out which bodies can touch, and their collision shapes."""

from itertools import combinations

import numpy as np

from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.model import BOX_CORNERS, GHOSTLY, HULL, PLANE, POINT, SEGMENT, Links, Shapes
from sandbox.physics.rotations import rotated
from sandbox.world.components import BALL, BAR, BOX, CONE, CYLINDER, POLYGON, WALL
from sandbox.world.world import World

_SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
_BOX_NORMALS = np.repeat(np.eye(3), 2, axis=0) * np.tile([-1, 1], 3)[:, None]
CELL = 2.8  # radii: a body with its padding fits while it is slow


def joined_pairs(world: World) -> Ints:
    """Rows of (low, high) bodies that share a joint."""
    pairs, counts = [np.zeros((0, 2), dtype=int)], world.joints.end_count
    for count in np.unique(counts):
        starts = world.joint_start[:-1][counts == count]
        pairs += [world.joint_points.body[starts[:, None] + ends] for ends in combinations(range(count), 2)]
    found = np.unique(np.sort(np.vstack(pairs), axis=1), axis=0)
    return found[found[:, 0] != found[:, 1]]


def can_touch(world: World, joined: Ints) -> Flags:
    """Whether each body has any partner that it could collide with."""
    solid, moving = world.bodies.collide & world.settings.collisions, ~world.bodies.fixed
    partners = np.where(moving, solid.sum() - 1, (solid & moving).sum())
    excluded = joined[solid[joined].all(axis=1) & moving[joined].any(axis=1)]
    return solid & (partners > np.bincount(excluded.ravel(), minlength=len(solid)))


def build_shapes(world: World, solid: Flags, turning: Flags, joined: Ints, ropes: Links) -> Shapes:
    bodies, count = world.bodies, len(world.bodies)
    kind, radius = np.full(count, GHOSTLY), np.zeros(count)
    vertices: list[tuple[Ints, Floats]] = []  # bodies, and an array (bodies, corners, 3)
    normals: list[tuple[Ints, Floats]] = []

    def add(rows: Ints, shape: int, corners: Floats, faces: Floats | None = None) -> None:
        kind[rows] = shape
        vertices.append((rows, np.broadcast_to(corners, (len(rows), *corners.shape[-2:]))))
        if faces is not None:
            normals.append((rows, np.broadcast_to(faces, (len(rows), *faces.shape[-2:]))))

    def having(*shapes: int) -> Ints:
        return np.flatnonzero(solid & np.isin(bodies.shape, shapes))

    planar, ends = world.settings.dimensions == 2, np.array([[-1], [1]])
    balls, bars, poles, boxes = having(BALL), having(BAR), having(CYLINDER, CONE), having(BOX)
    radius[having(BALL, BAR, CYLINDER, CONE)] = bodies.extent[having(BALL, BAR, CYLINDER, CONE), 1]
    add(balls, POINT, np.zeros((1, 3)))
    add(bars, SEGMENT, bodies.extent[bars, None] * ends * [1, 0, 0])
    add(having(WALL), PLANE, np.zeros((1, 3)), np.array([[1.0, 0, 0]]))
    if planar:
        add(poles, POINT, np.zeros((1, 3)))
        outlines = [(np.array([body]), world.outlines[body][None]) for body in having(POLYGON).tolist()]
        for rows, corners in [(boxes, bodies.extent[boxes, None] * _SQUARE), *outlines]:
            outward = np.cross(np.roll(corners, -1, axis=1) - corners, [0, 0, 1])
            add(rows, HULL, corners, outward / np.linalg.norm(outward, axis=2, keepdims=True))
    else:
        add(poles, SEGMENT, np.maximum(bodies.extent[poles, None] - radius[poles, None, None], 0) * ends * [0, 0, 1])
        add(boxes, HULL, bodies.extent[boxes, None] * BOX_CORNERS, _BOX_NORMALS)

    # What cannot turn has no axes of its own, so its shape is stored as it stands.
    turns = np.where(turning[:, None], [1.0, 0, 0, 0], bodies.turn)
    (vertex_body, corners), (face_body, faces) = _by_body(vertices), _by_body(normals)
    vertex_start, face_start = (np.searchsorted(owners, np.arange(count + 1)) for owners in (vertex_body, face_body))
    face = np.arange(len(faces)) - face_start[face_body]
    on_face = vertex_start[face_body] + (face if planar else 7 * (face % 2))
    face_offset = (faces * corners[on_face]).sum(axis=1)

    lever, thickness = np.zeros(count), np.where(radius > 0, radius, np.inf)
    np.maximum.at(lever, vertex_body, np.linalg.norm(corners, axis=1))
    np.minimum.at(thickness, face_body, np.where(kind[face_body] == HULL, face_offset, np.inf))
    bound = lever + radius
    for tied in (ropes.first, ropes.second):
        np.maximum.at(lever, tied.body, np.linalg.norm(tied.arm, axis=1))
    return Shapes(
        kind=kind,
        radius=radius,
        bound=bound,
        lever=lever * turning,
        thickness=np.minimum(thickness, world.size),
        friction=bodies.friction,
        restitution=bodies.restitution,
        vertex_start=vertex_start,
        vertices=rotated(turns[vertex_body], corners),
        face_start=face_start,
        normals=rotated(turns[face_body], faces),
        face_offset=face_offset,
        walls=np.flatnonzero(kind == PLANE),
        joined=joined @ [count, 1],
        finest_cell=CELL * bound[bound > 0].min(initial=world.size),
    )


def _by_body(parts: list[tuple[Ints, Floats]]) -> tuple[Ints, Floats]:
    owners = np.concatenate([np.repeat(rows, values.shape[1]) for rows, values in parts])
    order = np.argsort(owners, kind="stable")
    return owners[order], np.vstack([values.reshape(-1, 3) for _, values in parts])[order]
