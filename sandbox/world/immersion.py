"""∫depth dV over the part of a shape that is under a level, in closed form. Each also gives the whole volume."""

import math
from dataclasses import dataclass
from itertools import product

from sandbox.formula.graph import Node, apply, total, where
from sandbox.formula.vector import Vector

LEVEL = 1e-3  # of a cylinder's radius: where its axis rises less, a difference would lose digits and a sum gains them


@dataclass(frozen=True)
class Plane:
    up: Vector
    level: Node

    def depth(self, point: Vector) -> Node:
        return self.level - self.up.dot(point)


def ellipsoid(depth: Node, reach: Node, volume: Node) -> tuple[Node, Node]:
    """`depth` is that of the centre, and `reach` half its height."""
    wet = (depth + reach) / reach
    partly = reach * wet**3 * (4 - wet) / 16
    return volume * where(depth < -reach, 0, where(reach < depth, depth, partly)), volume


def _over_disc(depth: Node, squared_reach: Node, power: int) -> Node:
    """The mean of depth^power/power over the wet part of a disc, whose rim reaches that far up and down."""
    reach = apply("sqrt", squared_reach)
    x = depth / reach
    angle, root = apply("acos", -x), apply("sqrt", 1 - x * x)
    if power == 1:
        partly, wholly = reach * (x * angle + root * (2 + x * x) / 3) / math.pi, depth
    else:
        partly = squared_reach * ((x * x + 0.25) * angle + root * x * (13 + 2 * x * x) / 12) / (2 * math.pi)
        wholly = (depth * depth + squared_reach / 4) / 2
    return where(depth * depth < squared_reach * (1 - 1e-12), partly, where(depth > 0, wholly, 0))


def cylinder(depth: Node, rise: Node, radius: Node, half: Node) -> tuple[Node, Node]:
    """`rise` is the upward part of its unit axis."""
    squared_reach, lift, volume = radius * radius * (1 - rise * rise), half * rise, 2 * math.pi * half * radius * radius
    tilted = (_over_disc(depth + lift, squared_reach, 2) - _over_disc(depth - lift, squared_reach, 2)) / (2 * lift)
    lying = total(_over_disc(depth + lift * (sign / math.sqrt(3)), squared_reach, 1) for sign in (-1, 1)) / 2
    return volume * where(apply("abs", lift) < LEVEL * radius, lying, tilted), volume


def plate(plane: Plane, centre: Vector, arms: list[Vector], thickness: Node) -> tuple[Node, Node]:
    """Of a polygon in 2D, anticlockwise. By Green's theorem each side adds its run times its mean of depth²/2."""
    corners = [(arm, plane.depth(centre + arm)) for arm in arms]
    moments, areas = [], []
    for (start, a), (end, b) in zip(corners, corners[1:] + corners[:1], strict=True):
        wet = where(a > 0, where(b > 0, a * a + a * b + b * b, a**3 / (a - b)), where(b > 0, b**3 / (b - a), 0))
        moments.append((end - start).cross(plane.up).z * wet / 6)
        areas.append(start.cross(end).z / 2)
    return thickness * total(moments), thickness * total(areas)


def _over_triangle(depths: tuple[Node, Node, Node]) -> Node:
    """The mean of depth²/2 over its wet part: the whole less a dry corner, or only a wet corner."""
    a, b, c = depths
    is_mostly_wet = total(depth > 0 for depth in depths) > 1.5
    corner = total(
        where(apply("!=", own > 0, is_mostly_wet), own**4 / ((own - one) * (own - other)), 0)
        for own, one, other in ((a, b, c), (b, c, a), (c, a, b))
    )
    return where(is_mostly_wet, a * (a + b) + b * (b + c) + c * (c + a) - corner, corner) / 12


def cuboid(depth: Node, lifts: list[Node], volume: Node, halves: list[Node]) -> tuple[Node, Node]:
    """`lifts` are the upward parts of its half axes. By Gauss's theorem each face adds its shadow times its mean."""
    depths = {signs: depth - total(map(Node.__mul__, lifts, signs)) for signs in product((-1.0, 1.0), repeat=3)}
    moments = []
    for axis, sign in product(range(3), (-1.0, 1.0)):
        a, b, c, d = (own for signs, own in depths.items() if signs[axis] == sign)
        shadow = -sign * lifts[axis] / (2 * halves[axis] * halves[axis])
        moments.append(shadow * (_over_triangle((a, b, d)) + _over_triangle((a, c, d))) / 2)
    return volume * total(moments), volume
