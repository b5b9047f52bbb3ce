"""Random chains and loops in free flight keep their momentum, their energy and their joints."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bar, scene, vectors, worst

pytestmark = pytest.mark.filterwarnings("ignore:The starting velocities")
MECHANISMS = {
    "seed": st.integers(0, 10**6),
    "count": st.integers(3, 8),
    "dimensions": st.sampled_from([2, 3]),
    "closed": st.booleans(),
}


def corners(random, count, dimensions):
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])[:, :dimensions] + random.uniform(
        -0.2, 0.2, (count, dimensions)
    )


def assert_conserved(result, masses):
    momentum = sum(mass * vectors(result, f"b{i}.v") for i, mass in enumerate(masses))
    assert worst(momentum - momentum[0]) < 1e-10
    assert worst(result["energy.error"]) < 1e-7 * result["energy.total"][0]


@pytest.mark.parametrize("solver", ["auto", "kahan-li8"])
@given(**MECHANISMS)
def test_balls_on_rods(solver, seed, count, dimensions, closed):
    random = np.random.default_rng(seed)
    masses, places = random.uniform(0.2, 5, count), corners(random, count, dimensions)
    rods = [{"name": f"r{i}", "between": [f"b{i}", f"b{(i + 1) % count}"]} for i in range(count - 1 + closed)]
    result = scene(
        world={"dimensions": dimensions, "gravity": [0] * dimensions, "collisions": False},
        ball=[
            {"name": f"b{i}", "mass": masses[i], "position": places[i], "velocity": random.normal(size=dimensions)}
            for i in range(count)
        ],
        rod=rods,
        spring={"between": ["b0", "b2"], "stiffness": 20},
    ).run(solver, duration=2, every=0.1)
    assert_conserved(result, masses)
    turning = sum(
        mass * np.cross(vectors(result, f"b{i}."), vectors(result, f"b{i}.v")) for i, mass in enumerate(masses)
    )
    assert worst(turning - turning[0]) < 1e-8
    assert max(worst(result[f"{rod['name']}.stretch"]) for rod in rods) < 1e-12


@pytest.mark.parametrize("solver", ["auto", "blanes-moan6"])
@given(**MECHANISMS)
def test_bars_on_hinges(solver, seed, count, dimensions, closed):
    random = np.random.default_rng(seed)
    masses, places = random.uniform(0.2, 5, count), corners(random, count, dimensions)
    bars = [
        bar(
            f"b{i}",
            places[i],
            places[(i + 1) % count],
            mass=masses[i],
            radius=0.1,
            velocity=random.normal(size=dimensions),
        )
        for i in range(count)
    ]
    hinges = []
    for i in range(count - 1 + closed):
        axis = {"axis": random.normal(size=3)} if dimensions == 3 and i % 2 else {}
        hinges.append({"joins": [f"b{i}", f"b{(i + 1) % count}"], "at": places[(i + 1) % count], **axis})
    world = {"dimensions": dimensions, "gravity": [0] * dimensions, "collisions": False}
    result = scene(world=world, bar=bars, hinge=hinges).run(solver, duration=2, every=0.1)
    assert_conserved(result, masses)
    if dimensions == 2:
        first, second = (np.linalg.norm(places[i + 1] - places[i]) / 2 for i in (0, 1))
        assert worst(result[f"b0.x + {first}*cos(b0.angle) - b1.x + {second}*cos(b1.angle)"]) < 1e-12
