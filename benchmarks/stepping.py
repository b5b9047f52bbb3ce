"""Smooth motion: the ring and a lattice of springs."""

import math
from collections.abc import Iterator

import numpy as np
import pymunk
from scipy.integrate import solve_ivp

import sandbox
from benchmarks.timing import Row, best_of, ratio, scene_from

SIDE = 100
LATTICE = f"""
world = {{ gravity = [0, 0], collisions = false }}
ball = {{ repeat = [{SIDE}, {SIDE}], name = "b{{i}}_{{j}}", position = ["i + 0.1*sin(j)", "j"] }}
spring = [
  {{ repeat = [{SIDE - 1}, {SIDE}], between = ["b{{i}}_{{j}}", "b{{i+1}}_{{j}}"], stiffness = 100, length = 1 }},
  {{ repeat = [{SIDE}, {SIDE - 1}], between = ["b{{i}}_{{j}}", "b{{i}}_{{j+1}}"], stiffness = 100, length = 1 }},
]
"""


def rows() -> Iterator[Row]:
    yield _ring_step()
    yield _lattice_step()
    yield _ring_to_a_micrometre()


def _particle(space: pymunk.Space, mass: float, place: tuple[float, float]) -> pymunk.Body:
    body = pymunk.Body(mass, math.inf)
    body.position = place
    space.add(body)
    return body


def _step(space: pymunk.Space, dt: float, steps: int) -> None:
    for _ in range(steps):
        space.step(dt)


def _ring_step() -> Row:
    steps, ring, space = 200_000, sandbox.load("ten-ball-ring"), pymunk.Space()
    space.iterations = 1
    balls = [
        _particle(space, 0.2 * (i + 1), (20 * math.cos(i * math.pi / 5), 20 * math.sin(i * math.pi / 5)))
        for i in range(10)
    ]
    space.add(*(pymunk.DampedSpring(space.static_body, ball, (0, 0), (0, 0), 30, 10, 0) for ball in balls))
    _step(space, 0.01, 2000)
    apart = abs(ring.run("symplectic-euler")["ball1.x"][-1] - balls[0].position.x)
    ours = best_of(lambda: ring.run("symplectic-euler", duration=steps / 100, every=steps / 100))
    theirs = best_of(lambda: _step(space, 0.01, steps))
    return ratio(
        "Ring, one symplectic Euler step", ours / steps, "pymunk", theirs / steps, f"{apart:.0e} m apart after 20 s"
    )


def _lattice_step() -> Row:
    steps, lattice, space = 4800, scene_from(LATTICE), pymunk.Space()
    space.iterations = 1
    grid = {(i, j): _particle(space, 1, (i + 0.1 * math.sin(j), j)) for i in range(SIDE) for j in range(SIDE)}
    pairs = [(grid[i, j], grid[other]) for i, j in grid for other in ((i + 1, j), (i, j + 1)) if other in grid]
    space.add(*(pymunk.DampedSpring(a, b, (0, 0), (0, 0), 1, 100, 0) for a, b in pairs))
    _step(space, 1 / 240, 240)
    apart = abs(lattice.run("symplectic-euler", duration=1, every=1)["b7_7.x"][-1] - grid[7, 7].position.x)
    ours = best_of(lambda: lattice.run("symplectic-euler", duration=steps / 240, every=steps / 240), 2)
    theirs = best_of(lambda: _step(space, 1 / 240, 200), 3)
    return ratio(
        "10,000-body lattice, one step", ours / steps, "pymunk", theirs / 200, f"{apart:.0e} m apart after 1 s"
    )


def _ring_to_a_micrometre() -> Row:
    ring, rates, angles = sandbox.load("ten-ball-ring"), 50 / np.arange(1, 11), np.arange(10) * np.pi / 5
    exact = 30 - 10 * np.cos(np.sqrt(50) * 100)

    def slope(_: float, state: np.ndarray) -> np.ndarray:
        places = state[:20].reshape(2, 10)
        return np.concatenate([state[20:], (places * rates * (30 / np.hypot(*places) - 1)).ravel()])

    def ours() -> float:
        return ring.run(duration=100, every=100)["ball1.x"][-1]

    def theirs() -> float:
        start = np.concatenate([20 * np.cos(angles), 20 * np.sin(angles), np.zeros(20)])
        return solve_ivp(slope, (0, 100), start, "DOP853", [100], rtol=1e-10, atol=1e-10).y[0, -1]

    errors = f"errors {abs(ours() - exact):.0e} and {abs(theirs() - exact):.0e} m"
    return ratio("Ring for 100 s under `auto`", best_of(ours), "SciPy DOP853", best_of(theirs, 3), errors)
