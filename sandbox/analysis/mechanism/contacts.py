"""The contact of two bodies as laws, for as long as the same features touch and they keep sliding or gripping."""

from dataclasses import dataclass
from functools import reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from sandbox.analysis.mechanism.moment import Moment
from sandbox.analysis.mechanism.refusal import OutOfReachError
from sandbox.formula.graph import Node
from sandbox.formula.kernel_source import on_graph
from sandbox.formula.laws import Account, Acts, Holds, Law, Term
from sandbox.formula.leaves import Body, Carried, Written, parameter
from sandbox.formula.vector import AXES, Vector
from sandbox.language import tr
from sandbox.physics.collision.features import meet
from sandbox.physics.collision.manifold import Points
from sandbox.physics.rotations import perpendiculars, rotated
from sandbox.physics.shapes import FeatureKind, pair_values
from sandbox.world.build import Build

_STRAIGHT = FeatureKind.VERTEX, FeatureKind.EDGE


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

    def _carried(self, name: str) -> Vector:
        vector, build = getattr(self._own, name), self._build
        if build.model.bodies.rotor[self.row] >= 0:
            vector = rotated(build.world.bodies.orientation[[self.row]], vector)
        return Carried(self.body, vector, Written(Outline((self.row,)), name)).vector

    def _length(self, value: float) -> Node:
        return parameter(value, Written(Outline((self.row,)), "size"))

    def columns(self) -> dict[str, Any]:
        """Its row of the kernels' Features, as formulas."""
        vectors = {name: self._carried(name) for name in ("origin", "axis", "tangent")}
        vectors["origin"] = self.body.position + vectors["origin"]
        lengths = {"size": list(map(self._length, self._own.size[0])), "radius": self._length(self._own.radius[0])}
        return {"kind": self.kind, **lengths, **{name: list(vector) for name, vector in vectors.items()}}


def _meeting(first: _Feature, second: _Feature) -> tuple[Vector, Vector, Node] | None:
    """The normal, a point and the gap, where the solver's own `meet` has a formula for them and needs no search."""
    if first.kind > second.kind:  # the point is the first's, which is simplest on a corner or a ball
        found = _meeting(second, first)
        return found and (-found[0], found[1], found[2])
    is_plain = second.kind >= FeatureKind.FACE or (first.kind == FeatureKind.VERTEX and second.kind in _STRAIGHT)
    if FeatureKind.CURVE in (first.kind, second.kind) or not is_plain:
        return None
    rows = first.columns(), second.columns()
    features = SimpleNamespace(**{name: np.array([row[name] for row in rows], object) for name in rows[0]})
    normal, point, gap = on_graph(meet)(features, 0, 1, None)
    return Vector(*normal), Vector(*point), gap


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
