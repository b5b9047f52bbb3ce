"""Collision shapes. A body has any number, each convex, and each is a list of features: corners, edges and faces."""

import math
from enum import IntEnum

from sandbox.physics.bundle import Bundle, Flags, Floats, Ints, Matrix, Vectors, WholeMatrix
from sandbox.physics.compiler import inline, kernel
from sandbox.physics.vectors import find_sorted

UNSTATED = 0.5  # the friction and the restitution of a pair that states neither


class FeatureKind(IntEnum):
    """Each is a core, thickened by a radius. Those from 0 to 2 have one farthest point in every direction."""

    CURVE = -1  # a piece of one, or its frame: see `curves.py`
    VERTEX = 0
    ELLIPSOID = 1  # with the half axes `size` along its axis, its tangent and their cross product
    RIM = 2  # a circle of radius size[0] about its axis
    EDGE = 3  # size[0] each way along its axis
    FACE = 4  # its axis is its normal. It reaches size[0] along its tangent, and size[1] across.
    DISC = 5  # a face of radius size[0]


class Features(Bundle):
    kind: Ints
    origin: Vectors  # in the body's own axes, or in the world's if the body cannot turn
    axis: Vectors
    tangent: Vectors
    size: Vectors
    radius: Floats
    only_flat: Flags  # part of the octagon that stands in for a rim which lies flat, and so has no lowest point


# Where a shape's features start, by kind. The outline's points are those that give its extent in any direction.
OUTLINE, STAND_INS, EDGES, FACES, END = range(5)


class Surfaces(Bundle):
    """By body. NaN where a value is not stated."""

    friction: Floats
    static_friction: Floats
    rolling_friction: Floats
    restitution: Floats
    belt: Vectors  # m/s
    belt_speed: Floats  # m/s, clockwise round a 2D shape


FRICTION, STATIC_FRICTION, ROLLING_FRICTION, RESTITUTION, COLLIDE, STICK, RULE_WIDTH = range(7)


class Shapes(Bundle):
    body: Ints
    owner: Ints  # whose surface it has: its body, or a track that this carries
    centre: Vectors  # of a sphere round it, in the same axes as its features
    bound: Floats  # that sphere's radius; infinite for a wall
    lever: Floats  # how far from the centre of mass turning can move its surface; 0 for a ball
    thickness: Floats  # its least half size
    rolling_radius: Floats  # infinite for one that is not round
    is_ball: Flags
    starts: WholeMatrix
    features: Features
    curves: Vectors
    curve_start: Ints  # by shape
    walls: Ints  # shapes
    surfaces: Surfaces
    multiplies: bool  # a pair's values are the products of its two bodies', and not the lesser
    group: Ints  # by body: bodies of one group are alike to every [[contact]]
    rules: Matrix  # by pair of groups: what those tables say, or NaN
    groups: int
    joined: Ints  # sorted keys, low·bodies + high, of the pairs that share a joint


@inline
def _rule(shapes: Shapes, first: int, second: int) -> int:
    return shapes.group[first] * shapes.groups + shapes.group[second]


@inline
def may_collide(shapes: Shapes, first: int, second: int) -> bool:
    """Of two bodies."""
    said = shapes.rules[_rule(shapes, first, second), COLLIDE]
    if first == second or said == said:
        return first != second and said != 0
    return find_sorted(shapes.joined, min(first, second) * len(shapes.group) + max(first, second)) < 0


@inline
def _either(value: float, otherwise: float) -> float:
    return value if value == value else otherwise


@inline
def _combined(a: float, b: float, multiplies: bool) -> float:
    return _either(a, b) if a != a or b != b else a * b if multiplies else min(a, b)


@kernel
def pair_values(shapes: Shapes, first: int, second: int) -> tuple[float, float, float, float]:
    """Of two bodies: friction, static friction, rolling friction and restitution. A pair that sticks has no limit."""
    own, rule, product = shapes.surfaces, shapes.rules[_rule(shapes, first, second)], shapes.multiplies
    if rule[STICK] == 1:
        return math.inf, math.inf, math.inf, 0.0
    friction = _either(rule[FRICTION], _either(_combined(own.friction[first], own.friction[second], product), UNSTATED))
    static = _combined(
        _either(own.static_friction[first], own.friction[first]),
        _either(own.static_friction[second], own.friction[second]),
        product,
    )
    static = _either(rule[STATIC_FRICTION], _either(rule[FRICTION], _either(static, friction)))
    rolling = _either(_combined(own.rolling_friction[first], own.rolling_friction[second], False), 0.0)
    restitution = _either(_combined(own.restitution[first], own.restitution[second], product), UNSTATED)
    return (
        min(friction, static),
        static,
        _either(rule[ROLLING_FRICTION], rolling),
        _either(rule[RESTITUTION], restitution),
    )
