"""The bodies' collision shapes in pymunk, with the same values for each pair as our own solver has."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymunk
from pymunk import Vec2d

from sandbox.physics.model import Model
from sandbox.physics.shapes import COLLIDE, EDGES, FACES, OUTLINE, UNSTATED, may_collide, pair_values

WALL_REACH = 1e3  # scene sizes: pymunk has no half-space, so a wall is a vast block
MOST_KINDS = 30  # of surface, up to which each pair of kinds is looked at


def add_shapes(space: pymunk.Space, model: Model, centre_of: Callable[[int], tuple[pymunk.Body, Vec2d]]) -> None:
    """pymunk multiplies two shapes' values. The pairs for which no product is right get theirs from a callback."""
    shapes, surface = model.shapes, model.shapes.surfaces
    fixed, belted = (
        model.bodies.inverse_mass[: len(model.bodies), 0] == 0,
        surface.belt.any(axis=1) | (surface.belt_speed != 0),
    )
    columns = [np.nan_to_num(surface.friction, nan=-1), np.nan_to_num(surface.restitution, nan=-1), shapes.group, fixed]
    traits = np.column_stack([*columns, belted * np.arange(len(fixed))])[shapes.body]
    _, firsts, kinds = np.unique(traits, axis=0, return_index=True, return_inverse=True)
    examples = shapes.body[firsts].tolist()
    usual = examples[np.bincount(kinds, ~fixed[shapes.body]).argmax()]
    factors = [_factors(model, body, usual) for body in examples]
    made = [_make_shape(model, shape, *centre_of(body)) for shape, body in enumerate(shapes.body.tolist())]
    for each, kind in zip(made, kinds.tolist(), strict=True):
        each.collision_type, (each.friction, each.elasticity) = kind, factors[kind]
    space.add(*made)
    body_of = dict(zip(made, shapes.body.tolist(), strict=True))

    def correct(arbiter: pymunk.Arbiter, *_: Any) -> None:
        first, second = (body_of[shape] for shape in arbiter.shapes)
        arbiter.friction, arbiter.restitution = pair_values(shapes, first, second)[::3]
        arbiter.process_collision = bool(may_collide(shapes, first, second))
        normal, belt = arbiter.normal, Vec2d(*(surface.belt[second] - surface.belt[first])[:2])
        round_them = normal.perpendicular() * float(surface.belt_speed[first] + surface.belt_speed[second])
        arbiter.surface_velocity = belt - normal * belt.dot(normal) + round_them

    if len(examples) > MOST_KINDS:
        if not (shapes.multiplies and shapes.groups <= 2 and not belted.any()):
            space.on_collision(pre_solve=correct)
        return
    for a, first in enumerate(examples):
        for b, second in enumerate(examples[: a + 1]):
            friction, _, _, restitution = pair_values(shapes, first, second)
            is_right = np.allclose(np.multiply(factors[a], factors[b]), (friction, restitution), rtol=1e-14, atol=0)
            is_apart = shapes.rules[shapes.group[first] * shapes.groups + shapes.group[second], COLLIDE] == 0
            if not (fixed[first] and fixed[second]) and (not is_right or is_apart or belted[first] or belted[second]):
                space.on_collision(a, b, pre_solve=correct)


def _factors(model: Model, body: int, usual: int) -> tuple[float, float]:
    """A friction and an elasticity that are right against the commonest moving body, wherever any can be."""
    shapes = model.shapes
    if shapes.multiplies:
        return float(shapes.surfaces.friction[body]), float(shapes.surfaces.restitution[body])
    theirs, wanted = np.sqrt(pair_values(shapes, usual, usual)[::3]), np.array(pair_values(shapes, body, usual)[::3])
    friction, elasticity = np.divide(wanted, theirs, out=np.full(2, UNSTATED), where=theirs > 0).tolist()
    return friction, elasticity


def _make_shape(model: Model, shape: int, carrier: pymunk.Body, centre: Vec2d) -> pymunk.Shape:
    features, starts = model.shapes.features, model.shapes.starts[shape]
    corners = [centre + Vec2d(x, y) for x, y, _ in features.origin[starts[OUTLINE] : starts[EDGES]].tolist()]
    radius = float(features.radius[starts[OUTLINE]])
    if len(corners) == 1:
        return pymunk.Circle(carrier, radius, corners[0])
    if len(corners) == 2:
        return pymunk.Segment(carrier, corners[0], corners[1], radius)
    if not corners:
        depth = Vec2d(*features.axis[starts[FACES], :2].tolist()) * (WALL_REACH * model.size)
        corners = [centre + depth.perpendicular() * side - depth * back for side in (-1, 1) for back in (0, 1)]
    return pymunk.Poly(carrier, corners)
