"""Smooth motion under `auto`. Each peer has its loosest setting that is as accurate as we promise to be."""

import math
import os
import time
from collections.abc import Callable, Iterator
from functools import partial

import heyoka
import mujoco
import numpy as np
import rebound
from scipy import sparse
from scipy.integrate import solve_ivp

import sandbox
from benchmarks.joints import OPTION, hinged
from benchmarks.scenes import PLANETS, WIRE, WIRE_DAMPING, WIRE_LINK, WIRE_MASS, WIRE_STIFFNESS
from benchmarks.springs import MISS, ring_peers
from benchmarks.timing import TOLERANCE, Row, best_of, ratio, scene_from

G = 9.81
PENDULUMS = 10_000
PATIENCE = 15.0  # s: longer work is timed on a part of it


def rows() -> Iterator[Row]:
    yield _planets()
    yield from _pendulums()
    yield from _ring()
    yield _wire()


def _loosest(run: Callable[[float], float], settings: list[float]) -> tuple[float, float]:
    """The time and the error at the first setting that is enough, or else at the last."""
    for setting in settings:
        began, error = time.perf_counter(), run(setting)
        spent = time.perf_counter() - began
        if error <= TOLERANCE:
            break
    return spent if spent > 0.5 else best_of(partial(run, setting), 3), error


def _last_places(result: sandbox.Result, names: list[str]) -> np.ndarray:
    return np.array([[result[f"{name}.{axis}"][-1] for axis in "xy"] for name in names])


def _planets(seconds: float = 2) -> Row:
    scene = scene_from(PLANETS)
    bodies, watched = scene._build.world.bodies, slice(None, None, 10)

    def ias15(epsilon: float) -> np.ndarray:
        system = rebound.Simulation()
        system.integrator.epsilon = epsilon
        for mass, (x, y, _), (vx, vy, _) in zip(bodies.mass[1:], bodies.position[1:], bodies.velocity[1:], strict=True):
            system.add(m=mass, x=x, y=y, vx=vx, vy=vy)
        system.integrate(seconds)
        return np.array([each.xyz[:2] for each in system.particles])[watched]

    truth, run = ias15(1e-9), partial(scene.run, "auto", seconds, every=seconds)
    own = np.abs(_last_places(run(), [f"ball{n + 1}" for n in range(500)][watched]) - truth).max()
    theirs, error = _loosest(lambda epsilon: np.abs(ias15(epsilon) - truth).max(), [1e-1, 1e-2, 1e-3, 1e-5])
    work = f"500 bodies under gravitation, {seconds} s"
    return ratio(work, best_of(run, 2), "REBOUND's IAS15", theirs, f"errors {own:.0e} and {error:.0e} m")


def _pendulums(seconds: float = 10) -> Iterator[Row]:
    """From 50° to 60°, where they are not chaotic, so that accuracy has a meaning."""
    scene, start = sandbox.load("double-pendulum", theta1=60, theta2=60), math.pi / 3

    def sweep(count: int) -> float:
        return scene.sweep({"theta1": np.linspace(50, 60, count)}, "last(bob2.x)", "auto", seconds)["last(bob2.x)"][-1]

    truth, cores = scene.run("reference", seconds, every=seconds)["bob2.x"][-1], os.cpu_count() or 1
    own = abs(sweep(100) - truth)
    count = PENDULUMS if best_of(partial(sweep, 100), 1) * PENDULUMS / 100 / cores < PATIENCE else PENDULUMS // 10
    ours = best_of(partial(sweep, count), 1) * cores / count
    work = f"A sweep of {count:,} double pendulums, 10 s each: a run on a core"

    bodies = hinged(2, math.sin(start), -math.cos(start))
    data = mujoco.MjData(
        model := mujoco.MjModel.from_xml_string(f"<mujoco>{OPTION}<worldbody>{bodies}</worldbody></mujoco>")
    )

    def rk4(steps: float) -> float:
        model.opt.integrator, model.opt.timestep = mujoco.mjtIntegrator.mjINT_RK4, seconds / steps
        mujoco.mj_resetData(model, data)
        mujoco.mj_step(model, data, int(steps))
        mujoco.mj_kinematics(model, data)
        return abs(data.site_xpos[-1, 0] - truth)

    theirs, error = _loosest(rk4, [round(800 * 1.15**power) for power in range(20)])
    yield ratio(work, ours, "MuJoCo RK4", theirs, f"errors {own:.0e} and {error:.0e} m")

    a, b, u, v = heyoka.make_vars("a", "b", "u", "v")
    sine, cosine, lanes = heyoka.sin(a - b), heyoka.cos(a - b), 4 * heyoka.recommended_simd_size()
    upper, lower = -(v**2) * sine - 2 * G * heyoka.sin(a), u**2 * sine - G * heyoka.sin(b)
    spins = [(upper - cosine * lower) / (2 - cosine**2), (2 * lower - cosine * upper) / (2 - cosine**2)]
    system, starts = (
        list(zip([a, b, u, v], [u, v, *spins], strict=True)),
        np.outer([start, start, 0, 0], np.ones(lanes)),
    )
    batches = {each: heyoka.taylor_adaptive_batch(system, starts, tol=each) for each in (1e-6, 1e-7, 1e-8, 1e-9)}

    def taylor(tolerance: float) -> float:
        batch = batches[tolerance]
        batch.set_time(0.0)
        batch.state[:] = starts
        batch.propagate_until(float(seconds))
        return abs(np.sin(batch.state[:2, 0]).sum() - truth)

    theirs, error = _loosest(taylor, list(batches))
    yield ratio(work, ours, "heyoka's batch mode", theirs / lanes, f"errors {own:.0e} and {error:.0e} m")


def _ring() -> Iterator[Row]:
    run = partial(sandbox.load("ten-ball-ring").run, "auto", 100, every=100)
    own, ours = run()[MISS][-1], best_of(run)
    for name, peer in ring_peers().items():
        yield ratio("The ring for 100 s", ours, name, best_of(peer, 3), f"errors {own:.0e} and {peer():.0e} m")


def _wire_slope(_: float, state: np.ndarray) -> np.ndarray:
    """The state has a row of (x, y, vx, vy) for each ball that moves."""
    links = np.diff(state.reshape(-1, 4), axis=0, prepend=0)
    length = np.hypot(links[:, :1], links[:, 1:2])
    along = links[:, :2] / length
    tension = WIRE_STIFFNESS * (length - WIRE_LINK) + WIRE_DAMPING * (along * links[:, 2:]).sum(axis=1, keepdims=True)
    force = np.diff(tension * along, axis=0, append=0)
    return np.hstack([state.reshape(-1, 4)[:, 2:], force / WIRE_MASS - [0, G]]).ravel()


def _wire_jacobian(_: float, state: np.ndarray) -> sparse.csc_matrix:
    links = np.diff(state.reshape(-1, 4), axis=0, prepend=0)
    length = np.hypot(links[:, 0], links[:, 1])[:, None, None]
    along, rate = links[:, :2, None] / length, links[:, None, 2:]
    axial = along * along.swapaxes(1, 2)
    tension, across = WIRE_STIFFNESS * (length - WIRE_LINK) + WIRE_DAMPING * rate @ along, (np.eye(2) - axial) / length
    blocks, count = np.zeros((len(links), 4, 4)), len(links)
    blocks[:, 2:, :2] = WIRE_STIFFNESS * axial + tension * across + WIRE_DAMPING * along @ rate @ across
    blocks[:, 2:, 2:] = WIRE_DAMPING * axial
    each = sparse.bsr_matrix((blocks / WIRE_MASS, np.arange(count), np.arange(count + 1)))
    difference = sparse.eye(4 * count) - sparse.eye(4 * count, k=-4)
    return sparse.csc_matrix(sparse.diags(np.tile([1.0, 1, 0, 0], count)[:-2], 2) - difference.T @ each @ difference)


def _wire(seconds: float = 0.02) -> Row:
    scene, work = scene_from(WIRE), f"A steel wire of 200 beads, stiff and damped, {seconds} s"
    start = np.outer(np.arange(1, 200), [WIRE_LINK, 0, 0, 0]).ravel()

    def radau(tolerance: float) -> np.ndarray:
        # Velocities need far less care than places, for the same places.
        options = {"jac": _wire_jacobian, "rtol": tolerance, "atol": np.tile([1, 1, 100, 100], 199) * tolerance}
        return solve_ivp(_wire_slope, (0, seconds), start, "Radau", [seconds], **options).y.reshape(-1, 4)[9::10, :2]

    truth, run = radau(1e-7), partial(scene.run, "auto", every=seconds)
    theirs, error = _loosest(lambda tolerance: np.abs(radau(tolerance) - truth).max(), [1e-4, 1e-5, 1e-6])
    own = np.abs(_last_places(run(seconds), [f"b{n}" for n in range(10, 200, 10)]) - truth).max()
    return ratio(work, best_of(partial(run, seconds), 1), "SciPy Radau", theirs, f"errors {own:.0e} and {error:.0e} m")
