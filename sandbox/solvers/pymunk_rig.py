"""Builds a Model out of pymunk's own bodies, springs and joints."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pymunk
from pymunk import Vec2d

from sandbox.physics.contacts.store import LIMIT, MOTOR
from sandbox.physics.model import GHOSTLY, HINGE, RAIL, ROD, Ends, Model
from sandbox.physics.rigid import locate_end
from sandbox.physics.state import ANGLE, State
from sandbox.solvers.pymunk_shapes import make_shape

GROOVE_REACH = 1e4  # scene sizes: a rail has no ends
LENT_SHARE = 0.5
TOKEN_MASS = 1e-4  # of the heaviest body on a rod
SLOP = 0.01  # of the thinnest body; pymunk's own default is 10 cm

Anchor = tuple[pymunk.Body, Vec2d]


class Rig:
    """A pymunk Space at the scene's start, and which of its bodies carries each of ours."""

    def __init__(self, model: Model, start: State, settings: Mapping[str, float]) -> None:
        self.model, self.start = model, start
        self.space = pymunk.Space()
        self.space.gravity = tuple(model.gravity[0, :2])
        self.space.iterations = int(settings.get("iterations", self.space.iterations))
        self.error_bias = settings.get("error_bias")
        self.bodies: list[pymunk.Body] = []
        self.host = np.full(len(model.bodies), -1)
        self.offset = np.zeros((len(model.bodies), 3))
        self._positions = [Vec2d(x, y) for x, y, _ in start.position.tolist()]
        self._mass = model.bodies.mass * (model.bodies.inverse_mass[: len(model.bodies), 0] > 0)

        joints = model.joints
        spans = [range(*joints.start[joint : joint + 2]) for joint in range(len(joints))]
        carriers = {joint: self._add_carrier(ends) for joint, ends in enumerate(spans) if len(ends) > 2}
        self._carried = [(carrier, spans[joint]) for joint, carrier in carriers.items()]
        self._own = np.flatnonzero((self._mass > 0) & (self.host < 0)).tolist()
        for body in self._own:
            self._add_own_body(body)
        self.origins = [body.position for body in self.bodies]

        self.fixed = {
            body: self._add_fixed_body()
            for body in np.flatnonzero((self.host < 0) & (model.shapes.kind != GHOSTLY)).tolist()
        }
        self.stops: list[tuple[int, int, pymunk.Constraint]] = []  # a touch's source, its link or hinge, and the joint
        self._ropes = set(model.ropes.tolist())
        self.native_link = (model.links.law < 0) & ~model.links.direction.any(axis=1)
        for link in np.flatnonzero(self.native_link).tolist():
            self._add_link(link)
        for hinge in range(len(model.torsions)):
            self._add_torsion(hinge)
        for joint, ends in enumerate(spans):
            if joint in carriers:
                self._pin_to_carrier(carriers[joint], ends)
            else:
                self._add_joint(joint, ends)
        if (solid := np.flatnonzero(model.shapes.kind != GHOSTLY)).size:
            self.space.collision_slop = settings.get("collision_slop", SLOP * model.shapes.thickness[solid].min())
            self.space.add(*(make_shape(model, body, *self._centre(body)) for body in solid.tolist()))

    def take_motion_from(self, other: "Rig") -> None:
        """Continues where a rig of the same scene is now. A change of masses moves a rod's centre."""
        for body, origin, old, old_origin in zip(self.bodies, self.origins, other.bodies, other.origins, strict=True):
            body.angle, body.angular_velocity = old.angle, old.angular_velocity
            body.position = old.local_to_world(origin - old_origin)
            body.velocity = old.velocity_at_local_point(origin - old_origin)

    def place(self, state: State) -> None:
        """Moves a new rig to another state of the scene."""
        for body in self._own:
            own, rotor = self.carrying(body), self.model.bodies.rotor[body]
            if rotor >= 0:
                own.angle, own.angular_velocity = state.turn[rotor, ANGLE], state.motion[len(self.host) + rotor, 2]
            own.position, own.velocity = Vec2d(*state.position[body, :2]), Vec2d(*state.motion[body, :2])
        for carrier, ends in self._carried:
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
            moment, angle = self.model.bodies.inertia[rotor, 2], self.start.turn[rotor, ANGLE]
            spin = motion[len(self.host) + rotor, 2]
        self.host[body] = len(self.bodies)
        self._add_body(self._mass[body], moment, self._positions[body], Vec2d(*motion[body, :2]), spin).angle = angle

    def _add_carrier(self, ends: range) -> pymunk.Body:
        """One rigid body for a rod with several bobs, as pin joints between them would bend.

        A bob that cannot turn or collide becomes part of it. Any other body held at its centre lends it some mass.
        """
        table, masses, riders = self.model.joints.ends, [], []
        for end in ends:
            body = int(table.body[end])
            if self._mass[body] > 0 and self.host[body] < 0 and not table.arm[end].any():
                rides = self.model.bodies.rotor[body] < 0 and self.model.shapes.kind[body] == GHOSTLY
                masses.append((self._positions[body], self._mass[body] * (1.0 if rides else LENT_SHARE)))
                self._mass[body] -= masses[-1][1]
                riders += [body] * bool(rides)
        if len({place for place, _ in masses}) < 2:
            # It would have no moment of inertia. Mass at a fixed end changes nothing; elsewhere it must be slight.
            usual = self.model.bodies.mass[table.body[ends.start : ends.stop]].max() or 1.0
            fixed = [end for end in ends if not self.model.bodies.inverse_mass[table.body[end]].any()]
            masses += [(self._end(end, self.start)[0], usual * (1.0 if end in fixed else TOKEN_MASS)) for end in ends]
        mass = sum(share for _, share in masses)
        centre = sum((place * (share / mass) for place, share in masses), Vec2d.zero())
        moment = sum(share * (place - centre).length_squared for place, share in masses)
        for body in riders:
            self.host[body], self.offset[body, :2] = len(self.bodies), self._positions[body] - centre
        first, _, first_velocity, spin = self._rod(ends, self.start)
        return self._add_body(mass, moment, centre, first_velocity + (centre - first).perpendicular() * spin, spin)

    def _end(self, end: int, state: State) -> tuple[Vec2d, Vec2d]:
        _, point, velocity = locate_end(self.model, state, self.model.joints.ends, end)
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
        if a is b or a.body_type == b.body_type == pymunk.Body.STATIC:
            return None
        constraint = kind(a, b, *arguments)
        constraint.collide_bodies = collide
        if self.error_bias is not None:
            constraint.error_bias = self.error_bias
        self.space.add(constraint)
        return constraint

    def _add_link(self, link: int) -> None:
        links = self.model.links
        (a, at_a), (b, at_b) = self._anchor(links.first, link), self._anchor(links.second, link)
        if link not in self._ropes:
            law = links.rest_length[link], links.stiffness[link], links.damping[link]
            self._connect(pymunk.DampedSpring, a, b, at_a, at_b, *law, collide=True)
        elif rope := self._connect(pymunk.SlideJoint, a, b, at_a, at_b, 0.0, links.rest_length[link], collide=True):
            self.stops.append((link, link, rope))

    def _add_torsion(self, hinge: int) -> None:
        torsions = self.model.torsions
        a, b = self.carrying(torsions.first[hinge]), self.carrying(torsions.second[hinge])
        start, limits = b.angle - a.angle, (torsions.lowest[hinge], torsions.highest[hinge])
        self._connect(pymunk.DampedRotarySpring, a, b, -start, torsions.stiffness[hinge], torsions.damping[hinge])
        if np.isfinite(limits[0]) and (
            limit := self._connect(pymunk.RotaryLimitJoint, a, b, start + limits[0], start + limits[1])
        ):
            self.stops.append((LIMIT, hinge, limit))
        if torsions.max_torque[hinge] and (motor := self._connect(pymunk.SimpleMotor, a, b, -torsions.speed[hinge])):
            motor.max_force = torsions.max_torque[hinge]
            self.stops.append((MOTOR, hinge, motor))

    def _pin_to_carrier(self, carrier: pymunk.Body, ends: range) -> None:
        for end in ends:
            body, at = self._anchor(self.model.joints.ends, end)
            self._connect(pymunk.PivotJoint, body, carrier, at, carrier.world_to_local(body.local_to_world(at)))
        solid = [
            body
            for body in self.model.joints.ends.body[ends.start : ends.stop]
            if self.model.shapes.kind[body] != GHOSTLY
        ]
        for a, b in combinations(map(self.carrying, solid), 2):  # a spring of no stiffness, only to stop collisions
            self._connect(pymunk.DampedSpring, a, b, (0, 0), (0, 0), 0.0, 0.0, 0.0)

    def _add_joint(self, joint: int, ends: range) -> None:
        joints = self.model.joints
        (a, at_a), (b, at_b) = (self._anchor(joints.ends, end) for end in ends)
        kind = joints.kind[joint]
        if kind == RAIL:
            reach = Vec2d(*joints.direction[joint, :2]).rotated(-a.angle) * (GROOVE_REACH * self.model.size)
            self._connect(pymunk.GrooveJoint, a, b, at_a - reach, at_a + reach, at_b)
        else:
            self._connect(pymunk.PinJoint if kind == ROD else pymunk.PivotJoint, a, b, at_a, at_b)
        if kind not in (ROD, HINGE):
            self._connect(pymunk.GearJoint, a, b, b.angle - a.angle, 1.0)
