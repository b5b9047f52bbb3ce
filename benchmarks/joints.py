"""Pendulums to a given accuracy, and long chains."""

import math
from collections.abc import Iterator
from itertools import pairwise

import mujoco
import numpy as np
import pymunk

import sandbox
from benchmarks.scenes import CHAIN
from benchmarks.springs import particle, pymunk_time
from benchmarks.timing import HIGH_ORDER, Row, best_of, quickest, ratio, scene_from, step_time

SECONDS, DT = 10, 1e-3
OPTION = '<option gravity="0 -9.81 0"><flag constraint="disable" sensor="disable"/></option><compiler angle="radian"/>'
POINT = 'mass="1" diaginertia="1e-12 1e-12 1e-12"'


def rows() -> Iterator[Row]:
    bobs = '<inertial pos="0.75 0 0" mass="2" diaginertia="0.1 0.1 0.125"/>'
    rod = f'<body><joint axis="0 0 1"/>{bobs}<site pos="1 0 0"/></body>'
    yield _pendulum("Rod pendulum", sandbox.load("rod-pendulum"), rod)
    gentle = sandbox.load("double-pendulum", theta1=60, theta2=60)
    yield _pendulum("Double pendulum from 60°", gentle, hinged(2, math.sin(math.pi / 3), -0.5))
    for links in (100, 1000):
        yield from _chain(links)


def hinged(links: int, x: float, y: float) -> str:
    """Point masses on hinges, each (x, y) from the last."""
    link = f'<joint axis="0 0 1"/><inertial pos="{x} {y} 0" {POINT}/><site pos="{x} {y} 0"/>'
    return f"<body>{link}" + f'<body pos="{x} {y} 0">{link}' * (links - 1) + "</body>" * links


def _pendulum(name: str, scene: sandbox.Scene, bodies: str) -> Row:
    def tip(result: sandbox.Result) -> np.ndarray:
        return np.array([result["bob2.x"][-1], result["bob2.y"][-1]])

    model = mujoco.MjModel.from_xml_string(f"<mujoco>{OPTION}<worldbody>{bodies}</worldbody></mujoco>")
    data, truth = mujoco.MjData(model), tip(scene.run("reference", duration=SECONDS, every=SECONDS))

    def theirs(_: str, steps: int) -> np.ndarray:
        model.opt.integrator, model.opt.timestep = mujoco.mjtIntegrator.mjINT_RK4, SECONDS / steps
        mujoco.mj_resetData(model, data)
        mujoco.mj_step(model, data, steps)
        mujoco.mj_kinematics(model, data)
        return data.site_xpos[-1, :2]

    def ours(method: str, steps: int) -> sandbox.Result:
        return scene.run(method, SECONDS, SECONDS / steps, SECONDS)

    own, method, error = quickest(ours, lambda result: math.dist(tip(result), truth), HIGH_ORDER, 30)
    other, _, other_error = quickest(theirs, lambda place: math.dist(place, truth), ["RK4"], 200)
    return ratio(
        f"{name}, 10 s to 1e-6 m, `{method}`", own, "MuJoCo RK4", other, f"errors {error:.0e} and {other_error:.0e} m"
    )


def _chain(links: int) -> Iterator[Row]:
    chain, steps, work = scene_from(CHAIN, n=links), 2000, f"Chain of {links:,} rods, one `verlet` step"
    ours, result = (
        step_time(chain, "verlet", DT / links * 100, steps),
        chain.run("verlet", steps * DT / links * 100, DT / links * 100, every=0.1),
    )
    held = max(np.abs(result[f"r{n}.stretch"]).max() for n in range(0, links, links // 20))

    (x, y), space = 10 / links * np.array([math.sin(0.5), -math.cos(0.5)]), pymunk.Space()
    space.gravity, bodies = (
        (0, -9.81),
        [space.static_body, *(particle(space, 1, (n * x, n * y)) for n in range(1, links + 1))],
    )
    space.add(*map(pymunk.PinJoint, bodies, bodies[1:]))
    theirs = pymunk_time(space, DT / links * 100, steps // 3)
    stretch = max(abs(a.position.get_distance(b.position) - 10 / links) for a, b in pairwise(bodies))
    yield ratio(work, ours, "pymunk", theirs, f"rods off by {held:.0e} and {stretch:.0e} m")

    spec = mujoco.MjSpec.from_string(f'<mujoco>{OPTION}<size memory="500M"/></mujoco>')
    body, spec.option.timestep = spec.worldbody, DT / links * 100
    for link in range(links):  # XML cannot nest this deep
        body = body.add_body(
            pos=[x * bool(link), y * bool(link), 0], ipos=[x, y, 0], mass=1, inertia=[1e-12] * 3, explicitinertial=True
        )
        body.add_joint(axis=[0, 0, 1])
    data, steps = mujoco.MjData(model := spec.compile()), 20_000_000 // links**3 * 50 or 5
    yield ratio(
        work, ours, "MuJoCo", best_of(lambda: mujoco.mj_step(model, data, steps), 2) / steps, "its hinges are exact"
    )
