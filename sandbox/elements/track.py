"""[[track]]: a smooth curve. Its beads are held on it by their centres, and to other bodies it is solid."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from sandbox.formula.derivatives import rates
from sandbox.formula.graph import ZERO, Node
from sandbox.formula.laws import Account, Holds, Law, Limits, Slips, Term
from sandbox.formula.leaves import Taken, parameter
from sandbox.formula.vector import Vector
from sandbox.language import phrase, tr
from sandbox.physics.bundle import Floats, Ints
from sandbox.physics.rotations import inverted, rotated
from sandbox.scene import fields
from sandbox.scene.expression import Number
from sandbox.scene.keys import MOST_POINTS, Members, key
from sandbox.world import convex
from sandbox.world.colliders import apart
from sandbox.world.components import BALL, TRACK, WALL
from sandbox.world.curves import MOST_PIECES, Curve, fitted, through
from sandbox.world.drawing import Drawing, Drawn, Form, Tool, handy
from sandbox.world.figures import Figure, Wire
from sandbox.world.solid import Geometry, Solid, SurfaceKeys
from sandbox.world.time_formulas import at_times
from sandbox.world.timed import timed
from sandbox.world.wire import foot_of, length_of, table_of

NEAR = 0.03  # of its size: a bead that starts farther off than this, and than its own radius, is a mistake
OVERRUN = 1e-7  # of its size: an end stops a bead just past it, so that an event at the end comes first
FACETS = 4  # to a piece, for pymunk


ROUND = 0.07  # of its radius: a closed stroke that strays less than this from a circle was meant as one


def _drawn(drawn: Drawing) -> Drawn:
    points, flat = drawn.points, drawn.points @ drawn.plane[:2].T
    if drawn.row(drawn.start):
        return {"points": list(points), "beads": drawn.subject.body, "friction": 0}
    if not drawn.reach and len(points) > 4:
        *centre, rest = np.linalg.lstsq(np.column_stack([2 * flat, np.ones(len(flat))]), (flat**2).sum(axis=1))[0]
        radius, step = np.sqrt(rest + np.dot(centre, centre)), drawn.unit / 5
        if np.abs(np.linalg.norm(flat - centre, axis=1) - radius).max() < ROUND * radius:
            middle = points[0] + (np.round(np.array(centre) / step) * step - flat[0]) @ drawn.plane[:2]
            size = handy(max(round(radius / step), 1) * step)
            path = [
                f"{round(part, 12) + 0:.9g} + {size:g}*{'cos' if across else 'sin'}(s)".removeprefix("0 + ")
                if across or upward
                else part
                for part, across, upward in zip(middle, *drawn.plane[:2], strict=True)
            ]
            return {"path": path[: drawn.world.settings.dimensions], "range": [0, "2*pi"], "friction": 0}
    return {"points": list(points), "friction": 0}


class Track(Solid):
    material, unlike_pymunk = "steel", phrase("it has nothing like the beads of the {kind} '{name}'")

    class Keys(SurfaceKeys):
        path: fields.Vector | None = key('Its point, as expressions of s: ["cos(s)", "sin(s)"].', "m")
        range: fields.Vector | None = key("The first and the last s.")
        points: list[fields.Vector] | None = key(
            "In place of a path: it runs smoothly through these.", "m", min_length=2, max_length=MOST_POINTS
        )
        beads: Members | None = key("A set of bodies, which slide on it by their centres.")
        radius: fields.Scalar = key("Half its thickness, to bodies that are not its beads.", "m", 0)
        body: fields.Identifier | None = key("The body that carries it; by default it is fixed.")
        collide: fields.Flag | None = key("Whether it is solid to bodies that are not its beads.", "")

    tool = Tool(
        "Track",
        Form.CURVE,
        "Draw freehand, or click points and the last one twice. Start on a body to thread it on.",
        _drawn,
    )

    def measure(self) -> Geometry:
        block, spec = self.block, self.spec
        block.require("path", (spec.path is None) != (spec.points is None), tr("give either 'path' or 'points'"))
        block.afford("repeat", 10 * MOST_PIECES)
        self.radius = block.not_negative("radius")
        self.curves = self._along_path() if spec.points is None else self._through_points()
        low, high = np.array([[extreme(c.outline(), axis=0) for c in self.curves] for extreme in (np.min, np.max)])
        extent, nothing = (high - low) / 2 + self.radius[:, None], np.zeros_like(low)
        return Geometry(TRACK, (low + high) / 2, nothing, extent, nothing)

    def _along_path(self) -> list[Curve]:
        block, spec = self.block, self.spec
        block.vector("path", (Number(0.0),) * len(spec.path))  # refuses the wrong count
        block.require(
            "range", len(spec.range or ()) == 2, tr('a path needs the first and the last s, as in [0, "2*pi"]')
        )
        block.require("path", "s" not in block.parameters, tr("'s' is its variable and also a parameter; rename that"))
        ranges = np.column_stack([block.number("range", each) for each in spec.range])
        block.require("range", ranges[:, 0] < ranges[:, 1], tr("the first s must be less than the last"))
        point = Vector(*(timed(self.world, block, "path", entry, "s") for entry in spec.path))
        formulas = [*point, *rates(point)]

        def sample(copy: int, s: Floats) -> tuple[Floats, Floats]:
            values = np.stack(np.broadcast_arrays(s, *at_times(formulas, s, np.array([copy])))[1:], axis=-1)
            return values[..., :3], values[..., 3:]

        with block.blame("path"):
            return [fitted(partial(sample, copy), ends) for copy, ends in enumerate(ranges)]

    def _through_points(self) -> list[Curve]:
        self.block.require("range", self.spec.range is None, tr("belongs to a 'path', not to 'points'"))
        points = np.stack([self.block.vector("points", point) for point in self.spec.points], axis=1)
        with self.block.blame("points"):
            return list(map(through, points))

    def connect(self) -> None:
        world, own, spec = self.world, self.rows_in_table, self.spec
        self.carriers = own if spec.body is None else self.rows("body", spec.body)
        self.shifted = [
            curve.moved(-place) for curve, place in zip(self.curves, world.bodies.position[self.carriers], strict=True)
        ]
        self.bead_copies, self.beads = self.each_member("beads", spec.beads) if spec.beads else (own[:0], own[:0])
        self.block.require(
            "beads", self.beads != self.carriers[self.bead_copies], tr("a body cannot slide on a track that it carries")
        )
        for copy, (row, carrier) in enumerate(zip(own, self.carriers, strict=True)):
            passing = [carrier, *self.beads[self.bead_copies == copy]]
            if self.dimensions == 3:
                self._require_balls(np.setdiff1d(world.moving, passing), copy)
                passing += np.flatnonzero(~np.isin(world.bodies.shape, (BALL, WALL))).tolist()
            world.contact_rules.append(apart([row], passing))
        if len(self.beads):
            self._tables = [table_of(curve) for curve in self.shifted]
            self._starts = np.array([world.add_table(table) for table in self._tables])

    def _require_balls(self, others: Ints, copy: int) -> None:
        world, bodies = self.world, self.world.bodies
        others = others[bodies.collide[others] & (bodies.shape[others] != BALL)]
        if len(others) and self.table.collide[copy] and world.settings.collisions:
            problem = tr(
                "in 3D a track is solid only to balls, and '{name}' is none", name=world.names_in(bodies[others])[0]
            )
            raise self.block.error("collide", tr("{problem}; give one of them collide = false", problem=problem))

    def colliders(self) -> Iterable[convex.Convex]:
        for copy, curve in enumerate(self.shifted):
            yield convex.curve(curve, self.radius[copy], self._own_axes(copy)).of_copy(copy)

    def _own_axes(self, copy: int) -> Floats:
        """Rows: the world's axes at the start, in those of the carrier."""
        return rotated(inverted(self.world.bodies.orientation[self.carriers[[copy]]]), np.eye(3))

    def facets(self) -> Iterable[convex.Convex]:
        for copy, curve in enumerate(self.shifted):
            points = curve.outline(FACETS) @ self._own_axes(copy)
            segments = convex.polygon(np.stack([points[:-1], points[1:]], axis=1), self.radius[copy])
            yield segments.of_copy(np.full(len(points) - 1, copy))

    def laws(self) -> Iterator[Term]:
        if not len(self.beads):
            return
        copies, dimensions = self.bead_copies, self.dimensions
        bead, carrier, curves = (
            self.body(self.beads),
            self.body(self.carriers[copies]),
            [self.shifted[c] for c in copies],
        )
        axes = [carrier.carries(axis[None]) for axis in np.eye(3)[:dimensions]]
        point = Vector(*((bead.position - carrier.position).dot(axis) for axis in axes))
        velocity = Vector(*rates(point))
        foot = foot_of(point, velocity, self._starts[copies], curves, dimensions)
        holds = list(map(Holds, foot.misses))
        self._require_near(Vector(*foot.misses), foot.length, curves)
        self._parts = {"normal": Vector(*(law.force for law in holds)).length, "friction": parameter(0.0)}
        laws: list[Law] = [*holds, *self._end_stops(foot.length, curves)]
        if (friction := np.nan_to_num(self.table.surface.friction[copies])).any():
            laws.append(
                slips := Slips(velocity.dot(foot.tangent), parameter(friction) * self._parts["normal"], Account.LOST)
            )
            self._parts["friction"] = Vector(slips.force).length
        yield Term(self.entities[copies], laws, key="beads")

    def _lengths(self) -> Floats:
        return np.array([length_of(table) for table in self._tables])[self.bead_copies]

    def _end_stops(self, along: Node, curves: list[Curve]) -> list[Limits]:
        if all(curve.is_closed for curve in curves):
            return []
        spare = parameter([curve.size * (1.0 if curve.is_closed else OVERRUN) for curve in curves])
        restitution = parameter(np.nan_to_num(self.table.surface.restitution[self.bead_copies]))
        return [Limits(gap + spare, restitution) for gap in (along, parameter(self._lengths()) - along)]

    def _require_near(self, across: Vector, along: Node, curves: list[Curve]) -> None:
        world, bodies = self.world, self.world.bodies[self.beads]
        along_values = world.at_start(along)
        off = np.hypot(world.at_start(across.length), along_values - np.clip(along_values, 0, self._lengths()))
        allowed = np.maximum(bodies.extent.min(axis=1), [NEAR * curve.size for curve in curves])
        for bead in np.flatnonzero(~(off <= allowed)):
            points = self.curves[self.bead_copies[bead]].outline(16)
            distances = np.linalg.norm(points - bodies.position[bead], axis=1)
            place = ", ".join(f"{part:.3g}" for part in points[distances.argmin(), : self.dimensions].round(9) + 0.0)
            problem = tr(
                "'{name}' starts {distances:.3g} m off this track",
                name=world.names_in(bodies)[bead],
                distances=distances.min(),
            )
            raise self.block.error(
                "beads", tr("{problem}; put its centre on it, as at [{place}]", problem=problem, place=place)
            )

    def bead_force(self, copy: int, body: int, part: str) -> Node | None:
        """`normal` or `friction`; None if the body is no bead of this copy."""
        if not len(bead := np.flatnonzero((self.bead_copies == copy) & (self.beads == body))):
            return None
        _ = self.located
        return Taken(bead).nodes([self._parts.get(part, ZERO)])[0]

    def figures(self) -> Iterator[Figure]:
        for copy, curve in enumerate(self.curves):
            is_solid = bool(self.table.collide[copy]) and copy not in self.bead_copies
            yield Wire(self.entities[copy], self.carriers[copy], curve.outline(2), self.radius[copy], is_solid)
