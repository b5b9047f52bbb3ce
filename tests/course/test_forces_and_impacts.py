"""The course: blocks, impacts, orbits and events."""

import numpy as np
from lessons import NO_GRAVITY, agree, ball, box, floor, link, run
from numpy import cos, pi, sin, sqrt
from scipy.optimize import brentq
from scipy.special import ellipk
from support import G, bar, scene, vectors


def test_block_on_an_incline():
    a = 0.5
    slope = {"position": [0, 0], "normal": [sin(a), cos(a)], "friction": 0.3}
    r = run(1, wall=[slope], box=[box("b", [0.1 * sin(a), 0.1 * cos(a)], [0.4, 0.2], angle=-a)])
    agree(r["b.speed"], G * (sin(a) - 0.3 * cos(a)) * r["t"])


def test_block_on_a_wedge():
    a, m, big = np.arctan(0.5), 1.0, 3.0
    wedge = {"name": "wedge", "vertices": [[0, 0], [4, 0], [0, 2]], "mass": big, "friction": 0}
    block = box("b", [1 + 0.1 * sin(a), 1.5 + 0.1 * cos(a)], [0.4, 0.2], angle=-a)
    r = run(0.7, wall=[floor()], polygon=[wedge], box=[block])
    agree(r["wedge.vx"], -m * G * sin(a) * cos(a) / (big + m * sin(a) ** 2) * r["t"])


def test_sliding_ladder_leaves_the_wall_at_two_thirds_of_its_height():
    a, r0 = 1.2, 0.01
    walls = [floor(friction=0), {"name": "wall", "position": [0, 0], "normal": [1, 0], "friction": 0}]
    ladder = bar("b", [r0 + 2 * cos(a), r0], [r0, r0 + 2 * sin(a)], radius=r0)
    r = run(0.8, wall=walls, bar=[ladder])
    leaves = 2 / 3 * sin(a)
    agree(r["b.vx"][-1], leaves * sqrt(1.5 * G * (sin(a) - leaves)))


def test_bowling_ball_rolls_at_five_sevenths():
    r = run(2, wall=[floor(friction=0.2)], ball=[ball("b", [0, 0.1], 0.1, velocity=[7, 0])])
    agree(r["b.vx"], np.maximum(7 - 0.2 * G * r["t"], 5))


def test_rolling_race():
    a, places = 0.3, [[0.1 * sin(0.3) + lead * cos(0.3), 0.1 * cos(0.3) - lead * sin(0.3)] for lead in range(3)]
    wheels = [ball("hoop", places[0], 0.1, bore=0.1), ball("disc", places[1], 0.1)]
    slope = {"position": [0, 0], "normal": [sin(a), cos(a)]}
    r = run(1, wall=[slope], cylinder=wheels, ball=[ball("ball", places[2], 0.1)])
    for name, share in (("hoop", 1), ("disc", 0.5), ("ball", 0.4)):
        agree(r[f"{name}.speed"], G * sin(a) / (1 + share) * r["t"])


def test_newtons_cradle():
    balls = [
        ball(f"b{n}", [0.1 * n - 0.6 * (n == 0), -1 + 0.2 * (n == 0)], restitution=1, friction=0) for n in range(5)
    ]
    quarter = ellipk(0.1) / sqrt(G)
    r = run(2 * quarter, ball=balls, rod=[link([0.1 * n, 0], f"b{n}") for n in range(5)])
    agree([r[f"b{n}.y"][-1] for n in range(5)], [-1, -1, -1, -1, -0.8])


def test_billiards_part_at_a_right_angle():
    smooth = {"restitution": 1, "friction": 0}
    r = run(1, world=NO_GRAVITY, ball=[ball("a", [-1, 0.06], velocity=[2, 0], **smooth), ball("b", [0, 0], **smooth)])
    agree([*vectors(r, "a.v", "xy")[-1], *vectors(r, "b.v", "xy")[-1]], [0.72, 0.96, 1.28, -0.96])


def test_kepler_orbit_of_the_earths_size():
    mu, a, e = 6.6743e-11 * 2e30, 1.5e11, 0.6
    planet = ball("p", [a * (1 - e), 0], 6e6, mass=6e24, velocity=[0, sqrt(mu / a * (1 + e) / (1 - e))])
    year = 2 * pi * sqrt(a**3 / mu)
    sun = ball("sun", [0, 0], 7e8, mass=2e30, fixed=True)
    tables = {"world": {"gravitation": 6.6743e-11}, "run": {"duration": year, "dt": year / 400}}
    r = scene(ball=[sun, planet], **tables).run("auto", every=year / 20)
    anomaly = np.array([brentq(lambda x, t=t: x - e * sin(x) - 2 * pi * t / year, -1, 7) for t in r["t"]])
    agree(r["p.x"], a * (cos(anomaly) - e))


def test_range_and_time_of_flight():
    r = scene(ball=[ball("b", [0, 0], velocity=[3, 4])]).run("auto", until="b.y < 0")
    agree([r["t"][-1], r["b.x"][-1]], [8 / G, 24 / G])


def test_ballistic_pendulum():
    pellet = ball("pellet", [-0.15 - 0.1, -1 - G * 0.01**2 / 2], mass=0.1, velocity=[10, 0.01 * G])
    rods = [link([x, 0], {"body": "block", "at": [x, -1]}) for x in (-0.1, 0.1)]
    height = (0.1 * 10 / 1.1) ** 2 / (2 * G)
    stick = link("pellet", "block", stick=True)
    r = run(
        0.01 + ellipk(height / 2) / sqrt(G),
        ball=[pellet],
        box=[box("block", [0, -1], [0.2, 0.2])],
        rod=rods,
        contact=[stick],
    )
    agree(r["block.y"][-1] + 1, height)


def test_explosion_and_recoil():
    parts = [ball("gun", [0, 0], mass=4, velocity=[1, 0]), ball("shell", [0.2, 0], velocity=[1, 0])]
    blast = {"when": "t > 0.3", "remove": ["latch"], "kick": {"gun": [-2, 0], "shell": [2, 0]}}
    r = run(1, world=NO_GRAVITY, ball=parts, weld=[{"name": "latch", "joins": ["gun", "shell"]}], event=[blast])
    agree([r["gun.x"][-1], r["shell.x"][-1]], [0.3 + 0.5 * 0.7, 0.5 + 3 * 0.7])
    agree(r["system.px"], 5.0)


def test_rocket():
    r = run(1, ball=[ball("r", [0, 0], mass="10 - 6*t")], force=[{"on": "r", "value": [0, "50*6"]}])
    agree(r["r.vy"], 50 * np.log(10 / (10 - 6 * r["t"])) - G * r["t"])
    agree(r["r.py"], (10 - 6 * r["t"]) * r["r.vy"])


def test_a_rocket_coasts_once_its_fuel_is_gone():
    r = run(1, ball=[ball("r", [0, 0], mass="max(10 - 20*t, 3)")], force=[{"on": "r", "value": [0, "1000*(t < 0.35)"]}])
    agree(r["r.vy"], 50 * np.log(10 / np.maximum(10 - 20 * r["t"], 3)) - G * r["t"])


def test_stick_slip_on_a_belt():
    speed, k, sliding, static = 0.2, 10.0, 0.3, 0.6
    block = box("b", [0, 0.05], [0.4, 0.1], velocity=[speed, 0], friction=sliding, static_friction=static)
    loose, rate, excess = static * G / k / speed, sqrt(k), (static - sliding) * G / k
    slip = (2 * pi - 2 * np.arctan2(excess, speed / rate)) / rate
    r = run(loose + slip + 1, wall=[floor(belt=[speed, 0])], box=[block], spring=[link([-3, 0.05], "b", stiffness=k)])
    t = np.clip(r["t"] - loose, 0, slip)
    agree(r["b.x"], excess * (cos(rate * t) - 1) + speed / rate * sin(rate * t) + speed * (r["t"] - t))
