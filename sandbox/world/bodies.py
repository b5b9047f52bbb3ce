"""Reads balls, boxes, bars, polygons, poles and walls into the body table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sandbox.physics.bundle import Floats
from sandbox.physics.rotations import rotations_from_x, turns_by
from sandbox.scene import schema
from sandbox.scene.block import Block
from sandbox.world.components import BALL, BAR, BOX, CONE, CYLINDER, NOTHING, POLYGON, WALL, BodyTable
from sandbox.world.entities import Entities


@dataclass
class _Geometry:
    shape: int
    position: Floats
    rotation: Floats
    extent: Floats
    gyration: Floats  # inertia per unit mass
    outlines: list[Floats] = field(default_factory=list)


def _ball(block: Block[schema.Ball]) -> _Geometry:
    extent = np.outer(block.positive("radius"), np.ones(3))
    return _Geometry(BALL, block.vector("position"), block.axial("angle"), extent, 0.4 * extent**2)


def _box(block: Block[schema.Box]) -> _Geometry:
    extent = block.vector("size") / 2
    block.require("size", extent[:, : block.dimensions] > 1e-60, "every entry must be greater than 0")
    if block.dimensions == 2:
        extent[:, 2] = extent[:, :2].min(axis=1)
    gyration = (np.roll(extent, 1, axis=1) ** 2 + np.roll(extent, 2, axis=1) ** 2) / 3
    return _Geometry(BOX, block.vector("position"), block.axial("angle"), extent, gyration)


def _bar(block: Block[schema.Bar]) -> _Geometry:
    start, end = block.vector("from"), block.vector("to")
    length = np.linalg.norm(end - start, axis=1)
    block.require("to", length > 1e-60, "is the same point as 'from'")
    radius = block.positive("radius", default=length / 40)
    extent = np.column_stack([length / 2, radius, radius])
    gyration = np.column_stack([radius**2 / 2, length**2 / 12, length**2 / 12])
    return _Geometry(BAR, (start + end) / 2, rotations_from_x(end - start), extent, gyration)


def _polygon(block: Block[schema.Polygon]) -> _Geometry:
    block.require("vertices", block.dimensions == 2, "polygons exist only in 2D; use a box in 3D")
    block.afford("vertices", len(block.spec.vertices) ** 2)
    corners = np.stack([block.vector("vertices", vertex) for vertex in block.spec.vertices], axis=1)
    origin = corners.mean(axis=1, keepdims=True)
    corners = corners - origin
    clockwise = np.cross(corners, np.roll(corners, -1, axis=1))[..., 2].sum(axis=1) < 0
    corners[clockwise] = corners[clockwise, ::-1]
    following = np.roll(corners, -1, axis=1)
    edges, areas = following - corners, np.cross(corners, following)[..., 2] / 2
    area = areas.sum(axis=1)
    inside = np.cross(edges[:, :, None], corners[:, None] - corners[:, :, None])[..., 2]
    convex = (inside >= -1e-9 * area[:, None, None]).all() and (area > 0).all() and edges.any(axis=2).all()
    block.require("vertices", convex, "must go once round a convex shape, in order, with no point twice")
    centre = (areas[..., None] * (corners + following)).sum(axis=1) / (3 * area[:, None])
    moments = areas * (corners**2 + corners * following + following**2).sum(axis=2) / 6
    gyration = moments.sum(axis=1) / area - (centre**2).sum(axis=1)
    corners -= centre[:, None]
    extent = np.abs(corners).max(axis=1)
    extent[:, 2] = np.sqrt(area) / 5
    rotation = np.zeros_like(centre)
    return _Geometry(POLYGON, origin[:, 0] + centre, rotation, extent, np.outer(gyration, np.ones(3)), list(corners))


def _pole(block: Block[schema.Pole]) -> _Geometry:
    """A pole stands along z, except in a 3D world whose up is y."""
    radius = block.positive("radius")
    extent = np.column_stack([radius, radius, block.positive("height", default=4 * radius) / 2])
    upright = block.dimensions == 3 and block.file.document.view.up == "y"
    rotation = np.tile([-np.pi / 2 * upright, 0.0, 0.0], (block.count, 1))
    return _Geometry(
        CONE if block.spec.shape == "cone" else CYLINDER, block.vector("position"), rotation, extent, extent
    )


def _wall(block: Block[schema.Wall]) -> _Geometry:
    nothing = np.zeros((block.count, 3))
    return _Geometry(WALL, block.vector("position"), rotations_from_x(block.direction("normal")), nothing, nothing)


GEOMETRY: dict[str, Callable[[Block[Any]], _Geometry]] = {
    "ball": _ball,
    "box": _box,
    "bar": _bar,
    "polygon": _polygon,
    "pole": _pole,
    "wall": _wall,
}


def read_bodies(entities: Entities) -> tuple[BodyTable, dict[int, Floats]]:
    """The table, and each polygon's corners about its centre, anticlockwise, by row."""
    origin = np.zeros((1, 3))
    ground = _Geometry(NOTHING, origin, origin, origin, origin)
    parts = [_table(np.zeros(1), ground, **_anchored(1), collide=[False], friction=[1.0], restitution=[1.0])]
    outlines: dict[int, Floats] = {}
    rows = 1
    for block in entities.of_kind(*GEOMETRY):
        geometry = GEOMETRY[block.kind](block)
        dynamics = _dynamics(block, geometry) if isinstance(block.spec, schema.Body) else _anchored(block.count)
        surface = np.where(dynamics["fixed"], 1.0, 0.5)
        restitution = block.not_negative("restitution", default=surface)
        block.require("restitution", restitution <= 1, "must be from 0 to 1")
        parts.append(
            _table(
                entities.ids(block),
                geometry,
                **dynamics,
                collide=block.flag("collide", default=block.kind != "pole"),
                friction=block.not_negative("friction", default=surface),
                restitution=restitution,
            )
        )
        outlines.update(enumerate(geometry.outlines, rows))
        rows += block.count
    return BodyTable.concatenate(parts), outlines


def _table(ids: Any, geometry: _Geometry, **columns: Any) -> BodyTable:
    return BodyTable(
        entity=ids,
        shape=np.full(len(ids), geometry.shape),
        extent=geometry.extent,
        position=geometry.position,
        turn=turns_by(geometry.rotation),
        angle=geometry.rotation[:, 2],
        **columns,
    )


def _anchored(count: int) -> dict[str, Any]:
    vectors, numbers = np.zeros((count, 3)), np.zeros(count)
    zeros = dict.fromkeys(("velocity", "spin", "inertia"), vectors) | dict.fromkeys(("mass", "drag", "trail"), numbers)
    return zeros | {"fixed": np.ones(count, dtype=bool)}


def _dynamics(block: Block[schema.Body], geometry: _Geometry) -> dict[str, Any]:
    mass, fixed = block.positive("mass"), block.flag("fixed")
    inertia = mass[:, None] * geometry.gyration
    if block.spec.inertia is not None:
        inertia = block.axial("inertia")
        if block.dimensions == 2:
            inertia[:, :2] = inertia[:, 2:]
        block.require("inertia", inertia > 1e-120, "must be greater than 0")
    velocity, spin = block.vector("velocity"), block.axial("spin")
    for key, values in (("velocity", velocity), ("spin", spin)):
        block.require(key, values[fixed] == 0, "a fixed body cannot move")
    return {
        "mass": mass,
        "inertia": inertia,
        "velocity": velocity,
        "spin": spin,
        "drag": block.not_negative("drag"),
        "fixed": fixed,
        "trail": block.flag("trail"),
    }
