"""Builds a scene out of pymunk's own bodies and joints. Each element adds its parts through the public methods."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pymunk
from pymunk import Vec2d

from sandbox.formula.graph import Node
from sandbox.formula.leaves import parameter
from sandbox.interrupt import drop_if_stopped
from sandbox.physics.bundle import Flags, Floats, Ints
from sandbox.physics.rigid import locate
from sandbox.physics.state import ANGLE, TIME, State
from sandbox.physics.vectors import get
from sandbox.solvers.pymunk_shapes import add_shapes
from sandbox.solvers.pymunk_time import Timekeeper
from sandbox.world.build import Build
from sandbox.world.colliders import build_shapes, joined_pairs
from sandbox.world.components import Points
from sandbox.world.given_motion import GivenMotion
from sandbox.world.pose import Ends

LENT_SHARE = 0.5
TOKEN_MASS = 1e-4  # of the heaviest body on a rod
SLOP = 0.01  # of the thinnest body; pymunk's own default is 10 cm

Anchor = tuple[pymunk.Body, Vec2d]
Made = list[Any]  # pymunk's joint for each copy, or None


class Rig:
    """A pymunk Space at the scene's start, and which of its bodies carries each of ours."""

    def __init__(self, build: Build) -> None:
        world, model, settings = build.world, build.model, build.world.settings.pymunk
        self.build, self.model, self.start = build, model, build.start
        self.space = pymunk.Space()
        self.space.gravity = tuple(model.gravity[0, :2])
        self.space.iterations = int(settings.get("iterations", self.space.iterations))
        self.error_bias = settings.get("error_bias")
        self.bodies: list[pymunk.Body] = []
        self.host, self.offset = np.full(len(model.bodies), -1), np.zeros((len(model.bodies), 3))
        self._positions = [Vec2d(x, y) for x, y, _ in build.start.position.tolist()]
        self._mass = model.bodies.mass * ~world.bodies.fixed
        self._solid, self._joint_ends = (
            np.isin(np.arange(len(model.bodies)), model.shapes.body),
            build.ends(world.joint_points),
        )
        threads = np.flatnonzero(world.joints.end_count > 2)
        spans = {int(world.joints.entity[joint]): range(*world.joint_start[joint : joint + 2]) for joint in threads}
        self._carriers = {entity: (self._add_carrier(ends), ends) for entity, ends in spans.items()}
        self._own = np.flatnonzero((self._mass > 0) & (self.host < 0)).tolist()
        for body in self._own:
            self._add_own_body(body)
        self._timekeeper = Timekeeper(self.space)
        for motion in world.given_motions:
            self._add_given_bodies(motion)
        self.origins = [body.position for body in self.bodies]
        self.fixed = {body: self._add_fixed_body() for body in np.flatnonzero((self.host < 0) & self._solid).tolist()}
        self.stops: list[tuple[int, int, pymunk.Constraint]] = []  # the two stops that a joint stands for, or one twice
        for element in world.elements:
            if element.is_in_pymunk:
                element.add_to_pymunk(self)
        if len(model.shapes):
            self.space.collision_slop = settings.get("collision_slop", SLOP * model.shapes.thickness.min())
            self._add_shapes()

    def _add_shapes(self) -> None:
        """A curve becomes a chain of segments, and each shape goes by the body whose surface it has."""
        world, model, shapes = self.build.world, self.model, self.model.shapes
        if len(shapes.curves):
            solid, turning = np.isin(np.arange(len(model.bodies)), shapes.owner), model.bodies.rotor >= 0
            shapes = build_shapes(world, solid, turning, joined_pairs(world), faceted=True)
        carriers = dict(zip(shapes.owner.tolist(), shapes.body.tolist(), strict=True))
        model = replace(model, shapes=replace(shapes, body=shapes.owner))
        add_shapes(self.space, model, lambda owner: self._centre(carriers[owner]))
        if len(shapes.body) > len(self.model.shapes):
            _join_segments([shape for shape in self.space.shapes if isinstance(shape, pymunk.Segment)])

    def vary(self, made: Made, name: str, formula: Node) -> None:
        """Keeps an attribute of these joints at a formula of time."""
        self._timekeeper.vary(made, name, formula)

    def _add_given_bodies(self, motion: GivenMotion) -> None:
        table = self.build.world.bodies
        rows = motion.rows(table)
        self.host[rows] = len(self.bodies) + np.arange(len(rows))
        turned = parameter(table.angle[rows] - motion.starting(motion.rotation)[:, 2]) + motion.rotation.z
        self.bodies += self._timekeeper.kinematic_bodies(len(rows), motion.position, turned)

    def link(self, kind: str, first: Points, second: Points, *columns: Any) -> Made:
        """Between two anchors, whose bodies still collide. The columns are its further arguments."""
        ends = self._each(first, second, columns)
        return [
            self._connect(getattr(pymunk, kind), a, b, at_a, at_b, *rest, collide=True)
            for a, b, at_a, at_b, rest in ends
        ]

    def joint(self, kind: str, first: Points, second: Points) -> Made:
        return [self._connect(getattr(pymunk, kind), *anchors) for *anchors, _ in self._each(first, second, ())]

    def turning(
        self,
        kind: str,
        first: Points,
        second: Points,
        *columns: Any,
        only: Flags | bool = True,
        max_force: Any = np.inf,
    ) -> Made:
        """A joint of the two bodies' angles."""
        made = []
        for a, b, _, _, (*rest, wanted, bound) in self._each(first, second, (*columns, only, max_force)):
            made.append(joint := self._connect(getattr(pymunk, kind), a, b, *rest) if wanted else None)
            if joint:
                joint.max_force = bound
        return made

    def groove(self, first: Points, second: Points, reach: Floats) -> None:
        """The second point slides on a line of the first body, by `reach` each way."""
        for a, b, at_a, at_b, (x, y) in self._each(first, second, (reach[:, 0], reach[:, 1])):
            way = Vec2d(x, y).rotated(-a.angle)
            self._connect(pymunk.GrooveJoint, a, b, at_a - way, at_a + way, at_b)

    def thread(self, entities: Ints) -> None:
        """Pins the ends of joints that have more than two to one rigid body each."""
        for entity in entities.tolist():
            self._pin_to_carrier(*self._carriers[entity])

    def angles(self, first: Points, second: Points) -> Floats:
        """Of the second body against the first, as pymunk has them at the start."""
        return np.array([b.angle - a.angle for a, b, *_ in self._each(first, second, ())])

    def report(self, made: Made, *laws: Any) -> None:
        """Has these joints' impulses read as the forces of the laws."""
        firsts = [self.build.compiled.first_stop[law] for law in laws if law in self.build.compiled.first_stop]
        self.stops += [
            (firsts[0] + copy, firsts[-1] + copy, joint) for copy, joint in enumerate(made) if joint and firsts
        ]

    def _each(self, first: Points, second: Points, columns: Any) -> Iterator[tuple[Any, ...]]:
        ends, values = (
            [self.build.ends(points) for points in (first, second)],
            [np.broadcast_to(c, len(first)).tolist() for c in columns],
        )
        for copy in range(len(first)):
            (a, at_a), (b, at_b) = (self._anchor(each, copy) for each in ends)
            yield a, b, at_a, at_b, [column[copy] for column in values]

    def take_motion_from(self, other: "Rig") -> None:
        """Continues where a rig of the same scene is now. A change of masses moves a rod's centre."""
        self._timekeeper.set(other._timekeeper.time)
        for body, origin, old, old_origin in zip(self.bodies, self.origins, other.bodies, other.origins, strict=True):
            body.angle, body.angular_velocity = old.angle, old.angular_velocity
            body.position = old.local_to_world(origin - old_origin)
            body.velocity = old.velocity_at_local_point(origin - old_origin)

    def place(self, state: State) -> None:
        """Moves a new rig to another state of the scene."""
        self._timekeeper.set(float(state.ledger[TIME]))
        for body in self._own:
            own, rotor = self.carrying(body), self.model.bodies.rotor[body]
            if rotor >= 0:
                own.angle, own.angular_velocity = (
                    state.orientation[rotor, ANGLE],
                    state.motion[len(self.host) + rotor, 2],
                )
            own.position, own.velocity = Vec2d(*state.position[body, :2]), Vec2d(*state.motion[body, :2])
        for carrier, ends in self._carriers.values():
            (start, start_span, _, _), (first, span, velocity, spin) = (self._rod(ends, s) for s in (self.start, state))
            carrier.angle, carrier.angular_velocity = start_span.get_angle_between(span), spin
            arm = (carrier.position - start).rotated(carrier.angle)
            carrier.position, carrier.velocity = first + arm, velocity + arm.perpendicular() * spin

    def _rod(self, ends: range, state: State) -> tuple[Vec2d, Vec2d, Vec2d, float]:
        """Its first end, the way to the other, the first end's velocity, and its spin."""
        (first, velocity), (last, last_velocity) = (self._end(end, state) for end in ends[:2])
        span = last - first
        return first, span, velocity, span.cross(last_velocity - velocity) / span.length_squared

    def _add_body(self, mass: float, moment: float, position: Vec2d, velocity: Vec2d, spin: float) -> pymunk.Body:
        drop_if_stopped()
        body = pymunk.Body(mass, moment)
        body.position, body.velocity, body.angular_velocity = position, velocity, spin
        self.space.add(body)
        self.bodies.append(body)
        return body

    def _add_fixed_body(self) -> pymunk.Body:
        """A fixed shape has a body of its own, so that a joint to the ground does not switch its collisions off."""
        self.space.add(body := pymunk.Body(body_type=pymunk.Body.STATIC))
        return body

    def _add_own_body(self, body: int) -> None:
        rotor, motion = self.model.bodies.rotor[body], self.start.motion
        moment, spin, angle = float("inf"), 0.0, 0.0
        if rotor >= 0:
            moment, angle = self.model.bodies.inertia[rotor, 2], self.start.orientation[rotor, ANGLE]
            spin = motion[len(self.host) + rotor, 2]
        self.host[body] = len(self.bodies)
        self._add_body(self._mass[body], moment, self._positions[body], Vec2d(*motion[body, :2]), spin).angle = angle

    def _add_carrier(self, ends: range) -> pymunk.Body:
        """One rigid body for a rod with several bobs, as pin joints between them would bend.

        A bob that cannot turn or collide becomes part of it. Any other body held at its centre lends it some mass.
        """
        table, masses, riders = self._joint_ends, [], []
        for end in ends:
            body = int(table.body[end])
            if self._mass[body] > 0 and self.host[body] < 0 and not table.arm[end].any():
                rides = self.model.bodies.rotor[body] < 0 and not self._solid[body]
                masses.append((self._positions[body], self._mass[body] * (1.0 if rides else LENT_SHARE)))
                self._mass[body] -= masses[-1][1]
                riders += [body] * bool(rides)
        if len({place for place, _ in masses}) < 2:
            # It would have no moment of inertia. Mass at a fixed end changes nothing; elsewhere it must be slight.
            usual = self.model.bodies.mass[table.body[ends.start : ends.stop]].max() or 1.0
            fixed = [end for end in ends if self.build.world.bodies.fixed[table.body[end]]]
            masses += [(self._end(end, self.start)[0], usual * (1.0 if end in fixed else TOKEN_MASS)) for end in ends]
        mass = sum(share for _, share in masses)
        centre = sum((place * (share / mass) for place, share in masses), Vec2d.zero())
        moment = sum(share * (place - centre).length_squared for place, share in masses)
        for body in riders:
            self.host[body], self.offset[body, :2] = len(self.bodies), self._positions[body] - centre
        first, _, first_velocity, spin = self._rod(ends, self.start)
        return self._add_body(mass, moment, centre, first_velocity + (centre - first).perpendicular() * spin, spin)

    def _end(self, end: int, state: State) -> tuple[Vec2d, Vec2d]:
        _, point, velocity = locate(self.model, state, self._joint_ends.body[end], get(self._joint_ends.arm, end))
        return Vec2d(*point[:2]), Vec2d(*velocity[:2])

    def carrying(self, body: int) -> pymunk.Body:
        return self.fixed.get(body, self.space.static_body) if self.host[body] < 0 else self.bodies[self.host[body]]

    def _centre(self, body: int) -> Anchor:
        return self.carrying(body), self._positions[body] if self.host[body] < 0 else Vec2d(
            *self.offset[body, :2].tolist()
        )

    def _anchor(self, ends: Ends, end: int) -> Anchor:
        carrier, centre = self._centre(int(ends.body[end]))
        return carrier, centre + Vec2d(*ends.arm[end, :2].tolist())

    def _connect(self, kind: Any, a: pymunk.Body, b: pymunk.Body, *arguments: object, collide: bool = False) -> Any:
        """None where neither body could answer, which pymunk would turn into NaN."""
        if a is b or pymunk.Body.DYNAMIC not in (a.body_type, b.body_type):
            return None
        constraint = kind(a, b, *arguments)
        constraint.collide_bodies = collide
        if self.error_bias is not None:
            constraint.error_bias = self.error_bias
        self.space.add(constraint)
        return constraint

    def _pin_to_carrier(self, carrier: pymunk.Body, ends: range) -> None:
        for end in ends:
            body, at = self._anchor(self._joint_ends, end)
            self._connect(pymunk.PivotJoint, body, carrier, at, carrier.world_to_local(body.local_to_world(at)))
        solid = [body for body in self._joint_ends.body[ends.start : ends.stop] if self._solid[body]]
        for a, b in combinations(map(self.carrying, solid), 2):  # a spring of no stiffness, only to stop collisions
            self._connect(pymunk.DampedSpring, a, b, (0, 0), (0, 0), 0.0, 0.0, 0.0)


def _join_segments(segments: list[pymunk.Segment]) -> None:
    """So that nothing catches on the seams of a chain."""
    before, after = (
        {(each.body, getattr(each, near)): getattr(each, far) for each in segments} for near, far in ("ba", "ab")
    )
    for each in segments:
        each.set_neighbors(before.get((each.body, each.a), each.a), after.get((each.body, each.b), each.b))
