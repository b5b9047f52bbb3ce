"""What follows a formula of time in pymunk: kinematic bodies, and the rates of motors."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymunk

from sandbox.formula.derivatives import rates
from sandbox.formula.graph import Node
from sandbox.formula.vector import Vector
from sandbox.world.time_formulas import at_time

Follower = Callable[[float, float], None]  # takes the time and the step


class Timekeeper:
    """pymunk moves its bodies and then solves for the next step's velocities, so those are taken half a step ahead."""

    def __init__(self, space: pymunk.Space) -> None:
        self.space, self.time, self._followers = space, 0.0, list[Follower]()

    def set(self, time: float, dt: float = 0.0) -> None:
        self.time = time
        for follower in self._followers:
            follower(time, dt)

    def _follow(self, follower: Follower) -> None:
        if not self._followers:  # a body of its own has pymunk call it in each step
            self.space.add(clock := pymunk.Body(body_type=pymunk.Body.KINEMATIC))
            clock.position_func = lambda _, dt: self.set(self.time + dt, dt)
        self._followers.append(follower)
        follower(self.time, 0.0)

    def vary(self, joints: list[Any], name: str, formula: Node) -> None:
        def follow(time: float, dt: float) -> None:
            for joint, (value,) in zip(joints, at_time([formula], len(joints), time + dt / 2).tolist(), strict=True):
                if joint:
                    setattr(joint, name, value)

        self._follow(follow)

    def kinematic_bodies(self, count: int, position: Vector, angle: Node) -> list[pymunk.Body]:
        bodies, pose = (
            [pymunk.Body(body_type=pymunk.Body.KINEMATIC) for _ in range(count)],
            [position.x, position.y, angle],
        )
        speeds = rates(pose)
        for body in bodies:
            body.position_func = lambda *_: None
        self.space.add(*bodies)

        def follow(time: float, dt: float) -> None:
            rows = np.hstack([at_time(pose, count, time), at_time(speeds, count, time + dt / 2)]).tolist()
            for body, (x, y, turned, vx, vy, spin) in zip(bodies, rows, strict=True):
                body.position, body.angle, body.velocity, body.angular_velocity = (x, y), turned, (vx, vy), spin

        self._follow(follow)
        return bodies
