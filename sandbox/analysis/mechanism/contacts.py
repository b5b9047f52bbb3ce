"""The contact of two bodies as laws, for as long as the same features touch and they keep sliding or gripping."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.formula.graph import Node, apply
from sandbox.formula.laws import Account, Acts, Holds, Law, Term
from sandbox.formula.leaves import Body, Carried, Written, parameter
from sandbox.formula.vector import AXES, Vector
from sandbox.language import tr
from sandbox.physics.collision.manifold import Points
from sandbox.physics.collision.shapes import FeatureKind, pair_values
from sandbox.physics.rotations import perpendiculars, rotated
from sandbox.world.build import Build


@dataclass(frozen=True)
class Outline:
    """In place of a block: a number that comes from the collision shapes of these bodies."""

    bodies: tuple[int, ...]


@dataclass(frozen=True)
class Bound:
    """A regime lasts while the size of some forces stays below a limit, or with no forces while that is positive."""

    limit: Node
    forces: tuple[Node, ...]
    otherwise: str  # what then happens


class _Feature:
    def __init__(self, build: Build, shape: int, index: int) -> None:
        shapes = build.model.shapes
        self.row, self._build, self._own = int(shapes.body[shape]), build, shapes.features[[index]]
        self.shape = shape
        self.kind, self.body = self._own.kind[0], Body(np.array([self.row]), build.world.settings.dimensions)
        self.origin, self.axis = self.body.position + self._carried("origin"), self._carried("axis")
        self.radius = self._length(self._own.radius[0])

    def _carried(self, name: str) -> Vector:
        vector, build = getattr(self._own, name), self._build
        if build.model.bodies.rotor[self.row] >= 0:
            vector = rotated(build.world.bodies.orientation[[self.row]], vector)
        return Carried(self.body, vector, Written(Outline((self.row,)), name)).vector

    def _length(self, value: float) -> Node:
        return parameter(value, Written(Outline((self.row,)), "size"))

    def farthest(self, direction: Vector) -> Vector:
        """The core's farthest point that way."""
        if self.kind == FeatureKind.VERTEX:
            return self.origin
        sizes = [self._length(size) for size in self._own.size[0]]
        if self.kind == FeatureKind.RIM:
            return self.origin + (direction - self.axis * self.axis.dot(direction)).unit * sizes[0]
        tangent = self._carried("tangent")
        axes = zip((self.axis, tangent, self.axis.cross(tangent)), sizes, strict=True)
        stretched = reduce(Vector.__add__, (axis * (size * size * axis.dot(direction)) for axis, size in axes))
        return self.origin + stretched * (1 / apply("sqrt", stretched.dot(direction)))


def _meeting(first: _Feature, second: _Feature) -> tuple[Vector, Vector, Node] | None:
    """The normal, the second's point and the gap."""
    if FeatureKind.CURVE in (first.kind, second.kind):
        return None
    if first.kind < second.kind:
        found = _meeting(second, first)
        return found and (-found[0], found[1], found[2])
    if first.kind >= FeatureKind.FACE:
        normal, core = first.axis, second.farthest(-first.axis)
        distance = (core - first.origin).dot(normal)
    elif second.kind == FeatureKind.VERTEX and first.kind in (FeatureKind.VERTEX, FeatureKind.EDGE):
        core = second.origin
        span = core - first.origin
        span -= first.axis * (first.axis.dot(span) if first.kind == FeatureKind.EDGE else 0)
        normal, distance = span.unit, span.length
    else:
        return None
    return normal, core - normal * second.radius, distance - first.radius - second.radius


class Contact:
    """Points that lie in one plane act as one, at their middle, with a moment that keeps the bodies from tipping."""

    def __init__(self, build: Build, points: Points) -> None:
        world, self._build = build.world, build
        ends = [
            (_Feature(build, *pair[::2]), _Feature(build, *pair[1::2]))
            for pair in zip(points.first, points.second, points.first_feature, points.second_feature, strict=True)
        ]
        self._bodies, self.rows = [end.body for end in ends[0]], tuple(end.row for end in ends[0])
        self.names = world.names_in(world.bodies[sorted(self.rows, key=lambda row: (not world.bodies.fixed[row], row))])
        meetings = [meeting for pair in ends if (meeting := _meeting(*pair))]
        if len(meetings) < len(ends):
            raise OutOfReachError(
                tr(
                    "{name} and {other} touch along curves that have no formula",
                    name=self.names[1],
                    other=self.names[0],
                )
            )
        normals, self._places, self._gaps = zip(*meetings, strict=True)
        self._normal, self._place = normals[0], reduce(Vector.__add__, self._places) * (1 / len(ends))
        self.pressing = Holds(reduce(Node.__add__, self._gaps) / len(ends))
        self.twists = [end.row for end in ends[0] if not build.model.shapes.is_ball[end.shape]]
        self.is_of_balls = bool(world.bodies.fixed[self.twists].all())  # as far as they move
        self._start = Moment(build, build.start)
        self._first_normal = self._start.values(self._normal).T

    def settle(self, soon: Moment | None, stillness: float) -> None:
        """Sets `term` and `bounds` by how it moves just after the start; or with no such moment, for rest."""
        name, other = self.names[::-1]
        laws: list[Law] = [self.pressing]
        self.bounds = [Bound(self.pressing.force, (), tr("{name} leaves {other}", name=name, other=other))]
        for place, gap in zip(self._places[1:], self._gaps[1:], strict=True):
            width = (place - self._places[0]).length
            laws.append(tilt := Holds((gap - self._gaps[0]) / width))
            if len(self._gaps) == 2:
                self.bounds.append(
                    Bound(
                        self.pressing.force * width / 2,
                        (tilt.force,),
                        tr("{name} tips on {other}", name=name, other=other),
                    )
                )
        self.is_broad = len(self._gaps) > 2
        first, second = self.rows
        sliding, static, rolling, _ = pair_values(self._build.model.shapes, first, second)
        if rolling:
            raise OutOfReachError(tr("{name} has rolling friction on {other}", name=name, other=other))
        slips = self._slips() if static else []
        self.twists += self.rows * bool(slips)
        speeds = np.array([moment.values(slips)[:, 0] for moment in (self._start, soon) if moment and soon])
        if np.abs(speeds).max(initial=0) > stillness:
            laws += self._sliding(slips, speeds, self._friction(sliding))
        elif slips:
            laws += (grips := [Holds(rate=slip) for slip in slips])
            if len(self._gaps) > 1 and not self._build.model.planar:
                laws.append(Holds(rate=(self._bodies[1].spin - self._bodies[0].spin).dot(self._normal)))
            if np.isfinite(static):
                limit, forces = self._friction(static) * self.pressing.force, tuple(grip.force for grip in grips)
                self.bounds.append(Bound(limit, forces, tr("{name} slips on {other}", name=name, other=other)))
        self.term = Term(self._build.world.bodies.entity[[first]], laws)

    def _friction(self, value: float) -> Node:
        return parameter(value, Written(Outline(self.rows), "friction"))

    def _slips(self) -> list[Node]:
        """Of the second's surface over the first's, along each tangent."""
        surfaces, planar = self._build.model.shapes.surfaces, self._build.model.planar
        first, second = (
            body.velocity + body.spin.cross(self._place - body.position) + Vector(*surfaces.belt[body.rows[0]])
            for body in self._bodies
        )
        if planar:
            speeds = (parameter(surfaces.belt_speed[row], Written(Outline((row,)), "belt")) for row in self.rows)
            return [reduce(Node.__sub__, speeds, (second - first).dot(self._normal.cross(AXES[2])))]
        across = (self._bodies[0].carries(vector) for vector in perpendiculars(self._first_normal))
        along = self._normal.cross(next(across)).unit
        return [(second - first).dot(tangent) for tangent in (along, self._normal.cross(along))]

    def _sliding(self, slips: list[Node], speeds: Any, friction: Node) -> list[Law]:
        name, other = self.names[::-1]
        if len(slips) == 1:
            slip = slips[0] * float(np.sign(speeds[np.abs(speeds).argmax(), 0]))
            self.bounds.append(Bound(slip, (), tr("{name} stops sliding on {other}", name=name, other=other)))
            return [Acts(slip, -friction * self.pressing.force, Account.LOST)]
        if len(self._gaps) > 1 or not speeds[0].any():
            raise OutOfReachError(
                tr("in 3D {name} slides on {other} from rest or at several points", name=name, other=other)
            )
        speed = Vector(*slips).length
        self.bounds.append(Bound(speed, (), tr("{name} stops sliding on {other}", name=name, other=other)))
        return [Acts(slip, -friction * self.pressing.force * slip / speed, Account.LOST) for slip in slips]
