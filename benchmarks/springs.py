"""Smooth motion: the ring and lattices of springs."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import heyoka
import mujoco
import numpy as np
import pymunk
from scipy.integrate import solve_ivp

import sandbox
from benchmarks.mujoco_ring import MASSES, PLACES, mujoco_ring
from benchmarks.scenes import LATTICE
from benchmarks.timing import HIGH_ORDER, TOLERANCE, Row, best_of, quickest, ratio, scene_from, step_time

RADII_AT_100 = 30 - 10 * np.cos(np.sqrt(10 / MASSES) * 100)
MISS = (
    "max("
    + ", ".join(f"abs(spring{n + 1}.length - {radius!r})" for n, radius in enumerate(RADII_AT_100.tolist()))
    + ")"
)


def rows() -> Iterator[Row]:
    yield from _ring_step()
    yield from _lattice_step(100)
    yield from _lattice_step(316)
    yield from _ring_by_a_named_method()
    yield from _typed_springs()


def _typed_springs() -> Iterator[Row]:
    def seconds(law: str) -> float:
        balls = 'ball = { repeat = 200, name = "b{i}", position = ["1.1 + i/1000", "3*i"] }'
        springs = f'spring = {{ repeat = 200, between = [[0, "3*i"], "b{{i}}"], length = 1, {law} }}'
        scene = scene_from(f"world = {{ gravity = [0, 0], collisions = false }}\n{balls}\n{springs}")
        return step_time(scene, "verlet", 1 / 240, 2400)

    # At a fixed step, so that both laws are worked out as often.
    for law in (
        "50*stretch + stretch^3",
        "50*sign(stretch)*abs(stretch)^1.5",
        "50*tanh(stretch)",
        "50*sin(stretch)",
        "50*(exp(stretch) - 1)",
        "50*log(1 + stretch)",
    ):
        work = f"200 springs, one `verlet` step, with the typed law `{law}`"
        yield ratio(work, seconds(f'tension = "{law}"'), "built in", seconds("stiffness = 50"))


def particle(space: pymunk.Space, mass: float, place: tuple[float, float]) -> pymunk.Body:
    body = pymunk.Body(mass, math.inf)
    body.position = place
    space.add(body)
    return body


def pymunk_time(space: pymunk.Space, dt: float, steps: int) -> float:
    def run() -> None:
        for _ in range(steps):
            space.step(dt)

    return best_of(run, 3) / steps


def _ring_step() -> Iterator[Row]:
    ring, (space, balls), work = sandbox.load("ten-ball-ring"), pymunk_ring(), "Ring, one symplectic Euler step"
    for _ in range(2000):
        space.step(0.01)
    own = ring.run("symplectic-euler")["ball1.x"][-1]
    apart, usual = abs(own - balls[0].position.x), pymunk_time(space, 0.01, 50_000)
    space.iterations, ours = 1, step_time(ring, "symplectic-euler", 0.01, 200_000, 5)
    yield ratio(work, ours, "pymunk", pymunk_time(space, 0.01, 100_000), f"{apart:.0e} m apart after 20 s")
    data = mujoco.MjData(model := mujoco_ring())
    mujoco.mj_step(model, data, 1999)  # it kicks before it moves, which is the same scheme a step ahead
    apart = abs(own - 20 - data.qpos[0])
    theirs = best_of(lambda: mujoco.mj_step(model, data, 50_000), 3) / 50_000
    yield ratio(work, ours, "MuJoCo", theirs, f"{apart:.0e} m apart after 20 s")
    yield ratio("Ring, one step of our `pymunk`", step_time(ring, "pymunk", 0.01, 50_000), "raw", usual)


def _lattice_step(side: int) -> Iterator[Row]:
    lattice, space, steps = scene_from(LATTICE, n=side), pymunk.Space(), 20_000_000 // side**2
    space.iterations, work = 1, f"Lattice of {round(side**2, -3):,} bodies, one step"
    grid = {(i, j): particle(space, 1, (i + 0.1 * math.sin(j), j)) for i in range(side) for j in range(side)}
    pairs = [(grid[i, j], grid[other]) for i, j in grid for other in ((i + 1, j), (i, j + 1)) if other in grid]
    space.add(*(pymunk.DampedSpring(a, b, (0, 0), (0, 0), 1, 100, 0) for a, b in pairs))
    for _ in range(60):
        space.step(1 / 240)
    apart = abs(lattice.run("symplectic-euler", duration=0.25, every=1)["b7_7.x"][-1] - grid[7, 7].position.x)
    ours = step_time(lattice, "symplectic-euler", 1 / 240, max(steps, 1200), 2)
    yield ratio(work, ours, "pymunk", pymunk_time(space, 1 / 240, steps // 10), f"{apart:.0e} m apart after 0.25 s")
    if side == 100:
        space.iterations = 10
        yield ratio(
            f"{work} of our `pymunk`",
            step_time(lattice, "pymunk", 1 / 240, 1200, 1),
            "raw",
            pymunk_time(space, 1 / 240, 200),
        )


@cache
def ring_peers() -> dict[str, Callable[[], float]]:
    """Each runs the ring for 100 s at its loosest tolerance that is enough, and gives its error."""
    start = np.concatenate([PLACES.T.ravel(), np.zeros(20)])

    def error(state: np.ndarray) -> float:
        return np.abs(np.hypot(*state[:20].reshape(2, 10)) - RADII_AT_100).max()

    def slope(_: float, state: np.ndarray) -> np.ndarray:
        places = state[:20].reshape(2, 10)
        return np.concatenate([state[20:], (places * (10 / MASSES) * (30 / np.hypot(*places) - 1)).ravel()])

    def scipy(tolerance: float) -> float:
        return error(solve_ivp(slope, (0, 100), start, "DOP853", [100], rtol=tolerance, atol=tolerance).y[:, -1])

    x, y, u, v = (heyoka.make_vars(*(f"{name}{n}" for n in range(10))) for name in "xyuv")
    pulls = [10 / mass * (30 / heyoka.sqrt(a**2 + b**2) - 1) for mass, a, b in zip(MASSES.tolist(), x, y, strict=True)]
    forces = [pull * place for pull, place in zip(pulls * 2, x + y, strict=True)]
    system = list(zip(x + y + u + v, u + v + forces, strict=True))

    def taylor(integrator: heyoka.taylor_adaptive) -> float:
        integrator.time, integrator.state[:] = 0.0, start
        integrator.propagate_until(100.0)
        return error(integrator.state)

    tolerances = [10 ** (-half / 2) for half in range(12, 26)]
    integrators = (heyoka.taylor_adaptive(system, start, tol=tolerance) for tolerance in tolerances)
    return {
        "SciPy DOP853": next(run for each in tolerances if (run := partial(scipy, each))() <= TOLERANCE),
        "heyoka": next(run for each in integrators if (run := partial(taylor, each))() <= TOLERANCE),
    }


def _ring_by_a_named_method() -> Iterator[Row]:
    ring = sandbox.load("ten-ball-ring")

    def ours(method: str, steps: int) -> sandbox.Result:
        return ring.run(method, duration=100, dt=100 / steps, every=100)

    own, method, own_error = quickest(ours, lambda result: result[MISS][-1], HIGH_ORDER, 300)
    for peer, run in ring_peers().items():
        accuracy = f"errors {own_error:.0e} and {run():.0e} m"
        yield ratio(f"Ring for 100 s to 1e-6 m, `{method}`", own, peer, best_of(run), accuracy)


def pymunk_ring() -> tuple[pymunk.Space, list[pymunk.Body]]:
    space = pymunk.Space()
    balls = [particle(space, mass, tuple(place)) for mass, place in zip(MASSES, PLACES, strict=True)]
    space.add(*(pymunk.DampedSpring(space.static_body, ball, (0, 0), (0, 0), 30, 10, 0) for ball in balls))
    return space, balls
