"""Toys whose motion is all contact, against closed forms and integrations that share no code with the product."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation
from support import G, bar, scene, vectors

FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}
GROUND = {"position": [0, 0, 0], "normal": [0, 1, 0], "friction": 100}
UP = np.array([0.0, 1, 0])
TIGHT = {"method": "DOP853", "rtol": 1e-12, "atol": 1e-13}
pytestmark = pytest.mark.filterwarnings("error:.*is approximate")


def until(condition):
    def event(t, y):
        return condition(t, y)

    event.terminal, event.direction = True, -1
    return event


def test_a_slender_block_rocks_as_housner_says():
    width, height, tilt, end = 0.05, 0.25, 0.15, 2.0
    slant, reach = math.atan(width / height), math.hypot(width, height)
    time, state, side, landings = 0.0, [tilt, 0], 1, 0
    while time < end:
        swing = solve_ivp(
            lambda t, y: [y[1], -3 * G / (4 * reach) * math.sin(slant - y[0])],
            (time, end),
            state,
            events=until(lambda t, y: y[0]),
            **TIGHT,
        )
        time, state = swing.t[-1], swing.y[:, -1]
        if swing.status:
            state, side, landings = [0, -state[1] * (1 - 1.5 * math.sin(slant) ** 2)], -side, landings + 1
    centre = [reach * math.sin(slant - tilt), reach * math.cos(slant - tilt)]
    box = {
        "name": "b",
        "position": centre,
        "size": [2 * width, 2 * height],
        "angle": tilt,
        "restitution": 0,
        "friction": 2,
    }
    assert landings >= 4
    assert scene(wall=FLOOR, box=box).run(times=[end])["b.angle"][0] == approx(side * state[0], abs=1e-6)


def test_a_vibrating_conveyor_carries_a_block():
    along, up, rate, friction, end = 0.004, 0.002, 40.0, 0.4, 1.0

    def grip(t):
        return friction * (G - up * rate**2 * math.sin(rate * t))

    def shake(t):
        return -along * rate**2 * math.sin(rate * t)

    time, state, way, changes = 0.0, [0, -along * rate], -1, 0  # of the block, as the trough sees it
    while time < end:
        stops = until(lambda t, y, way=way: way * y[1] if way else grip(t) - abs(shake(t)))
        phase = solve_ivp(
            lambda t, y, way=way: [y[1], -way * grip(t) - abs(way) * shake(t)],
            (time + 1e-12, end),
            state,
            events=stops,
            max_step=1e-3,
            **TIGHT,
        )
        time, state, changes = phase.t[-1], [phase.y[0, -1], 0], changes + 1
        way = 0 if way and abs(shake(time)) < grip(time) else -np.sign(shake(time))
    trough = {
        "name": "trough",
        "position": [f"{along}*sin({rate}*t)", f"{up}*sin({rate}*t) - 0.05"],
        "size": [2, 0.1],
        "fixed": True,
    }
    box = {"name": "b", "position": [0, 0.01], "size": [0.1, 0.02], "velocity": [0, up * rate], "friction": friction}
    result = scene(box=[trough, box]).run(times=[end])
    assert changes > 10
    assert result["b.x - trough.x"][0] == approx(state[0], abs=1e-7)
    assert abs(result["energy.error"][0]) < 1e-8


def rolled(mass, inertia, arm, orientation, spin, times):
    """A body that rolls on the ground. `arm` gives the contact from the upward direction, both in its own axes."""

    def slope(_, y):
        spin, up = y[:3], y[3:6]
        up_rate = np.cross(up, spin)
        r, r_rate = arm(up), arm(up + 1e-30j * up_rate).imag * 1e30
        known = mass * (G * up - np.cross(spin, r_rate) - np.cross(spin, np.cross(spin, r)))
        about_contact = inertia + mass * (r @ r * np.eye(3) - np.outer(r, r))
        return [*np.linalg.solve(about_contact, np.cross(r, known) - np.cross(spin, inertia @ spin)), *up_rate]

    start = [*orientation.inv().apply(spin), *orientation.inv().apply(UP)]
    found = solve_ivp(slope, (0, times[-1]), start, t_eval=times, **TIGHT).y.T
    return np.array([-arm(up) @ up for up in found[:, 3:]]), (found[:, :3] * found[:, 3:]).sum(axis=1)


def placed(arm, orientation, spin):
    r = orientation.apply(arm(orientation.inv().apply(UP)))
    return {
        "name": "b",
        "position": -r[1] * UP,
        "angle": orientation.as_rotvec(),
        "spin": spin,
        "velocity": -np.cross(spin, r),
    }


def test_a_leaning_coin_rolls_and_nods():
    radius, thickness, orientation = 0.012, 0.002, Rotation.from_rotvec([0.3, 0, 0])
    spin, times = orientation.apply([0, 0, 60]) + 2 * UP, np.linspace(0, 1, 11)

    def arm(up):
        return np.array([*(-radius * up[:2] / np.sqrt(up[0] ** 2 + up[1] ** 2)), thickness / 2])

    inertia = np.diag([radius**2 / 4 + thickness**2 / 12] * 2 + [radius**2 / 2])
    height, turning = rolled(1, inertia, arm, orientation, spin, times)
    coin = placed(arm, orientation, spin) | {"radius": radius, "length": thickness}
    result = scene(world={"dimensions": 3}, wall=GROUND, cylinder=coin).run(times=times)
    assert result["b.y"] == approx(height, abs=1e-6 * radius)
    assert result["b.wy"] == approx(turning, abs=1e-4)


def test_a_rattleback_reverses():
    radii, orientation, spin = np.array([0.2, 0.02, 0.03]), Rotation.from_rotvec([0.02, 0, 0.005]), -3 * UP
    times, skew = np.linspace(0, 3, 13), Rotation.from_rotvec(0.3 * UP).apply([0.15, 0, 0])

    def arm(up):
        return -(radii**2) * up / np.sqrt((radii * up) @ (radii * up))

    own = np.diag(radii @ radii - radii**2) / 5
    axis = skew / 0.15
    height, turning = rolled(
        1.2,
        own + 1.5e-3 * (np.eye(3) - np.outer(axis, axis)) + 1e-6 * np.outer(axis, axis),
        arm,
        orientation,
        spin,
        times,
    )
    stone = placed(arm, orientation, spin) | {"radii": radii}
    ends = [stone["position"] + side * orientation.apply(skew) for side in (-1, 1)]
    weight = bar(
        "w", *ends, mass=0.2, inertia=[1e-6, 1.5e-3, 1.5e-3], collide=False, velocity=stone["velocity"], spin=spin
    )
    result = scene(world={"dimensions": 3}, wall=GROUND, ellipsoid=stone, bar=weight, weld={"joins": ["b", "w"]}).run(
        times=times
    )
    assert turning[0] < -2 and turning.max() > 1
    assert result["b.wy"] == approx(turning, abs=1e-4)
    assert result["b.y"] == approx(height, abs=2e-7)


class Woodpecker:
    """Glocker's toy, with no angle taken as small. Its coordinates are the sleeve's height and angle, and the bird's.

    Contacts are the sleeve's two edges, whose impacts are plastic. The bird is too short to reach the pole.
    """

    SLEEVE, BIRD, ARMS, SPRING, FRICTION = (3e-4, 5e-9), (4.5e-3, 7e-7), (0.01, 0.015), 0.0056, 0.3
    EDGE, POLE = (0.0031, 0.0058), 0.0037

    def dynamics(self, q, u):
        sines, cosines = np.array(self.ARMS) * np.sin(q[1:]), np.array(self.ARMS) * np.cos(q[1:])
        bird, swing = np.array([[0, *-sines], [1, *cosines]]), np.array([-cosines, -sines]) @ u[1:] ** 2
        mass = np.diag([*self.SLEEVE, self.BIRD[1]]) + self.BIRD[0] * bird.T @ bird
        twist = self.SPRING * (q[2] - q[1])
        return mass, [-self.SLEEVE[0] * G, twist, -twist] - self.BIRD[0] * bird.T @ (swing + np.array([0, G]))

    def edge(self, q, side):
        """Its gap, the rows of its normal and its sliding, and their rates of change with the sleeve's angle."""
        x, y = Rotation.from_rotvec([0, 0, q[1]]).apply([self.EDGE[0], side * self.EDGE[1], 0])[:2]
        return self.POLE - x, np.array([[0, y, 0], [1, x, 0]]), np.array([x, -y])

    def solve(self, q, u, side, way):
        """The accelerations, and the normal and friction forces. A side of 0 is free, and a way of 0 sticks."""
        mass, force = self.dynamics(q, u)
        if not side:
            return np.linalg.solve(mass, force), np.zeros(2)
        _, rows, bends = self.edge(q, side)
        matrix, wanted = np.block([[mass, -rows.T], [rows, np.zeros((2, 2))]]), np.append(force, -bends * u[1] ** 2)
        if way:
            matrix[4], wanted[4] = [0, 0, 0, way * self.FRICTION, 1], 0
        found = np.linalg.solve(matrix, wanted)
        return found[:3], found[3:]

    def land(self, q, u, side):
        rows = self.edge(q, side)[1]
        response = np.linalg.solve(self.dynamics(q, u)[0], rows.T)
        impulse = np.linalg.solve(rows @ response, -rows @ u)
        if abs(impulse[1]) <= self.FRICTION * impulse[0]:
            return u + response @ impulse, 0
        way = -np.sign(impulse[1])
        push = response @ [1, -way * self.FRICTION]
        return u - push * (rows[0] @ u) / (rows[0] @ push), way

    def margin(self, y, side, way):
        if not side:
            return min(self.edge(y, each)[0] for each in (-1, 1)) + 1e-15
        normal, friction = self.solve(y[:3], y[3:], side, way)[1]
        return (
            min(normal, way * self.edge(y, side)[1][1] @ y[3:] + 1e-13)
            if way
            else self.FRICTION * normal - abs(friction)
        )

    def run(self, y, end):
        time, side, way, phases = 0.0, 0, 0, 0
        while time < end:
            mode = side, way
            phase = solve_ivp(
                lambda t, y, mode=mode: [*y[3:], *self.solve(y[:3], y[3:], *mode)[0]],
                (time, end), y, events=until(lambda t, y, mode=mode: self.margin(y, *mode)),
                first_step=1e-9, max_step=2e-3, **TIGHT,
            )  # fmt: skip
            time, y, phases = phase.t[-1], phase.y[:, -1], phases + 1
            if not side:
                side = min((-1, 1), key=lambda each: self.edge(y, each)[0])
                y[3:], way = self.land(y[:3], y[3:], side) if phase.status else (y[3:], 0)
            elif not way:
                way = -np.sign(self.solve(y[:3], y[3:], side, 0)[1][1])
            elif self.solve(y[:3], y[3:], side, way)[1][0] > 1e-9:
                way = 0
            normal, friction = self.solve(y[:3], y[3:], side, way)[1]
            if not way and abs(friction) > self.FRICTION * normal:
                way = -np.sign(friction)
            if self.solve(y[:3], y[3:], side, way)[1][0] <= 1e-9:
                side = way = 0
        return y, phases


def test_a_woodpecker_works_its_way_down():
    toy, end = Woodpecker(), 0.4
    expected, phases = toy.run(np.array([0, 0, 0, 0, 0, -20.0]), end)
    sleeve = {
        "name": "sleeve",
        "position": [0, 0],
        "size": 2 * np.array(toy.EDGE),
        "mass": toy.SLEEVE[0],
        "inertia": toy.SLEEVE[1],
    }
    bird = {
        "name": "bird",
        "position": [sum(toy.ARMS), 0],
        "size": [0.01, 0.03],
        "mass": toy.BIRD[0],
        "inertia": toy.BIRD[1],
    }
    result = scene(
        wall={"position": [toy.POLE, 0], "normal": [-1, 0], "friction": toy.FRICTION, "restitution": 0},
        box=[sleeve, bird | {"collide": False, "spin": -20, "velocity": [0, -20 * toy.ARMS[1]]}],
        rail={"joins": "sleeve", "direction": [0, 1], "turns": True},
        hinge={"joins": ["sleeve", "bird"], "at": [toy.ARMS[0], 0], "stiffness": toy.SPRING},
    ).run(times=[end])
    assert phases > 12 and expected[0] < -0.005
    assert vectors(result, "", ["sleeve.y", "sleeve.angle", "bird.angle"])[0] == approx(
        expected[:3], rel=1e-5, abs=1e-7
    )
