"""A body's collision shape in pymunk."""

import pymunk
from pymunk import Vec2d

from sandbox.physics.model import PLANE, POINT, SEGMENT, Model

WALL_REACH = 1e3  # scene sizes: pymunk has no half-space, so a wall is a vast block


def make_shape(model: Model, body: int, carrier: pymunk.Body, centre: Vec2d) -> pymunk.Shape:
    shapes = model.shapes
    kind, radius = shapes.kind[body], float(shapes.radius[body])
    own = shapes.vertices[shapes.vertex_start[body] : shapes.vertex_start[body + 1], :2]
    corners = [centre + Vec2d(x, y) for x, y in own.tolist()]
    shape: pymunk.Shape
    if kind == POINT:
        shape = pymunk.Circle(carrier, radius, centre)
    elif kind == SEGMENT:
        shape = pymunk.Segment(carrier, corners[0], corners[1], radius)
    else:
        if kind == PLANE:
            depth = Vec2d(*shapes.normals[shapes.face_start[body], :2].tolist()) * (WALL_REACH * model.size)
            corners = [centre + depth.perpendicular() * side - depth * back for side in (-1, 1) for back in (0, 1)]
        shape = pymunk.Poly(carrier, corners)
    shape.friction, shape.elasticity = shapes.friction[body], shapes.restitution[body]
    return shape
