"""A settled pile of 5,000 discs, and the cost of collisions that never happen."""

from collections.abc import Iterator

import numpy as np
import pymunk
from scipy.spatial import KDTree

import sandbox
from benchmarks.timing import Row, best_of, duration, ratio, scene_from

WIDTH, SETTLING = 21.2, 8
PILE = f"""
wall = [
  {{ position = [0, 0], normal = [0, 1] }},
  {{ position = [0, 0], normal = [1, 0] }},
  {{ position = [{WIDTH}, 0], normal = [-1, 0] }},
]
[[ball]]
repeat = [100, 50]
position = ["0.15 + 0.21*i + 0.01*random() + 0.03*(j % 2)", "0.11 + 0.21*j"]
restitution = 0
"""


def rows() -> Iterator[Row]:
    simulation = scene_from(PILE).start(["auto"])
    start = _places(simulation)
    simulation.advance(SETTLING)
    ours = best_of(lambda: simulation.advance(1), 3) / 240
    own_overlap = _overlap(_places(simulation))
    for iterations in (10, 5):
        theirs, overlap = min(_pymunk_pile(start, iterations, hashed) for hashed in (False, True))
        accuracy = f"deepest overlaps {own_overlap * 1e3:.1f} and {overlap * 1e3:.1f} mm"
        yield ratio("Settled pile of 5,000 discs, 1/240 s", ours, f"pymunk, {iterations} iterations", theirs, accuracy)

    free, guarded = (sandbox.load("ten-ball-ring", collide=collide) for collide in (0, 1))
    without, within = (best_of(lambda ring=ring: ring.run(duration=100, every=100)) for ring in (free, guarded))
    yield (
        "Ring under `auto` with collisions on",
        duration(within),
        f"off: {duration(without)}",
        f"{without / within:.2f}×",
        "",
    )


def _places(simulation: sandbox.Simulation) -> np.ndarray:
    return np.array([[simulation.value(f"ball{n}.{axis}") for axis in "xy"] for n in range(1, 5001)])


def _overlap(places: np.ndarray) -> float:
    return float(0.2 - KDTree(places).query(places, k=2)[0][:, 1].min())


def _pymunk_pile(places: np.ndarray, iterations: int, hashed: bool) -> tuple[float, float]:
    space, bodies = pymunk.Space(), []
    space.gravity, space.iterations, space.collision_slop = (0, -9.81), iterations, 1e-3
    if hashed:
        space.use_spatial_hash(0.2, 50_000)
    for ends in (((0, -0.1), (WIDTH, -0.1)), ((-0.1, 0), (-0.1, 12)), ((WIDTH + 0.1, 0), (WIDTH + 0.1, 12))):
        space.add(wall := pymunk.Segment(space.static_body, *ends, 0.1))
        wall.friction = 1
    for place in places.tolist():
        bodies.append(body := pymunk.Body(1, 0.004))
        body.position = place
        space.add(body, disc := pymunk.Circle(body, 0.1))
        disc.friction = 0.5

    def run(steps: int) -> None:
        for _ in range(steps):
            space.step(1 / 240)

    run(240 * SETTLING)
    return best_of(lambda: run(240), 3) / 240, _overlap(np.array([body.position for body in bodies]))
