"""Laws between many pairs, against sums written out in NumPy; and which typed laws may take long steps."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support import SMOOTH, WEIGHTLESS, build, scene, worst

from sandbox.solvers.failures import approximation_notices
from sandbox.solvers.lineup import make_solver


def followed(built, pull, seconds, tolerance):
    """The last places, where `pull(distances)` is each pair's attraction over its distance and the first's mass."""

    def slope(_, state):
        places, velocities = state.reshape(2, -1, 3)
        spans = places - places[:, None]
        distances = np.linalg.norm(spans, axis=2) + np.eye(len(places))
        return np.append(velocities, np.einsum("ij,ijk->ik", pull(distances), spans))

    start = np.append(built.world.bodies.position[1:], built.world.bodies.velocity[1:])
    states = solve_ivp(slope, (0, seconds), start, "DOP853", rtol=tolerance, atol=tolerance).y
    return states[:, -1].reshape(2, -1, 3)[0]


@pytest.mark.parametrize(("count", "dimensions"), [(66, 3), (202, 2)])
def test_planets_round_a_sun(count, dimensions):
    reach, speed, height = "(1 + i/100)", "sqrt(40/(1 + i/100))", ["0.1*sin(i)"] * (dimensions - 2)
    planets = {
        "repeat": count,
        "mass": "1e-5*(1 + i % 3)",
        "position": [f"{reach}*cos(2.4*i)", f"{reach}*sin(2.4*i)", *height],
        "velocity": [f"-{speed}*sin(2.4*i)", f"{speed}*cos(2.4*i)", *height],
    }
    world = {"dimensions": dimensions, "gravitation": 1, "gravity": [0] * dimensions, **SMOOTH}
    built = build(world=world, ball=[{"mass": 40, "position": [0] * dimensions}, planets])
    solver = make_solver(built, "auto")
    solver.advance(np.array([0.5]))
    exact = followed(built, lambda distances: built.world.bodies.mass[1:] / distances**3, 0.5, 1e-11)
    assert worst(solver.state.position[1:] - exact) < 1e-7
    assert not approximation_notices(solver)


def test_a_crowds_law_may_tell_its_two_bodies_apart():
    balls = {"name": "b{i}", "repeat": 67, "mass": "1 + i % 4", "position": ["i", "sin(i)"]}
    result = scene(
        world=WEIGHTLESS, ball=balls, potential={"between": ["b*"], "value": "first.mass*second.x/distance^2"}
    ).run(duration=0.2, every=0.1)
    index = np.arange(67)
    first, second = np.triu_indices(67, 1)
    energy = np.sum((1 + first % 4) * second / ((first - second) ** 2 + (np.sin(index)[first] - np.sin(second)) ** 2))
    assert result["energy.potential"][0] == pytest.approx(energy, rel=1e-12)
    assert worst(result["energy.error"]) < 1e-9 * result["energy.kinetic"][-1]


def test_many_atoms_step_over_their_cutoff_and_say_so():
    atoms = {"name": "a{i}_{j}", "repeat": [15, 14], "position": ["1.15*(i + 0.5*(j % 2))", "j"]}
    built = build(
        world=WEIGHTLESS,
        ball=atoms | {"velocity": ["3*(random() - 0.5)", "3*(random() - 0.5)"]},
        potential={"between": ["a*"], "value": "4*(distance^-12 - distance^-6)", "cutoff": 2.5},
    )
    solver = make_solver(built, "auto")
    solver.advance(np.array([0.2]))
    exact = followed(built, lambda apart: (apart < 2.5) * (24 * apart**-8 - 48 * apart**-14), 0.2, 1e-6)
    assert worst(solver.state.position[1:] - exact) < 1e-4
    assert "cutoff" in approximation_notices(solver)[0]
    assert not approximation_notices(make_solver(built, "reference"))


@pytest.mark.parametrize("unit", [1, 1e-6])
def test_a_large_network_keeps_its_slow_and_its_fast_modes(unit):
    count, numbers, seconds = 1200, np.array([1, 1100]), 2
    shapes = np.sin(np.outer(np.arange(count + 1), numbers) * np.pi / count)
    place = f"{unit}*(i + 20*sin(i*pi/{count}) + 0.1*sin(1100*i*pi/{count}))"
    built = build(
        world=WEIGHTLESS,
        run={"duration": seconds},
        ball={
            "repeat": count + 1,
            "name": "b{i}",
            "position": [place, 0],
            "radius": unit / 4,
            "fixed": f"i % {count} == 0",
        },
        spring={"repeat": count, "between": ["b{i}", "b{i+1}"], "length": unit / 2, "stiffness": 2500},
    )
    solver = make_solver(built, "auto")
    solver.advance(np.array([seconds]))
    rates, sizes = 100 * np.sin(numbers * np.pi / count / 2), np.array([20, 0.1])
    places = np.arange(count + 1) + shapes @ (sizes * np.cos(rates * seconds))
    velocities = -shapes @ (sizes * rates * np.sin(rates * seconds))
    assert worst(solver.state.position[1:, 0] / unit - places) < 1e-8 * count
    assert worst(solver.state.motion[1:, 0] / unit - velocities) < 1e-5 * worst(velocities)
