"""`auto` stays within 1e-6 of the scene's size on hard problems, with nothing tuned."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support import SMOOTH, WEIGHTLESS, G, scene, vectors, worst


def oscillator(stiffness, damping=0, mass=1, length=1.0, start=1.1, **run):
    return scene(
        world=WEIGHTLESS,
        run=run,
        ball={"name": "b", "position": [start, 0], "mass": mass, "radius": length / 20},
        spring={"between": [[0, 0], "b"], "length": length, "stiffness": stiffness, "damping": damping},
    )


@pytest.mark.parametrize(("stiffness", "dt"), [(1e8, 1 / 240), (20_000, 1 / 60)])
def test_a_stiff_spring(stiffness, dt):
    result = oscillator(stiffness, dt=dt).run()
    assert worst(result["b.x"] - 1 - 0.1 * np.cos(np.sqrt(stiffness) * result["t"])) < 1e-7


def test_a_damper_a_hundred_times_faster_than_the_step():
    result = oscillator(10_000, damping=24_000).run()
    fast, slow = np.sort(np.roots([1, 24_000, 10_000]))
    exact = 0.1 * (fast * np.exp(slow * result["t"]) - slow * np.exp(fast * result["t"])) / (fast - slow)
    assert worst(result["b.x"] - 1 - exact) < 1e-8
    assert worst(result["energy.error"]) < 1e-6


def test_a_scene_of_millimetres():
    result = oscillator(5, mass=1e-6, length=1e-3, start=1.3e-3, duration=1).run()
    assert worst(result["b.x"] - 1e-3 - 3e-4 * np.cos(np.sqrt(5e6) * result["t"])) < 1e-10


@pytest.mark.parametrize(("upper", "lower"), [(1e6, 1), (1, 1e6)])
def test_a_double_pendulum_with_masses_a_million_apart(upper, lower):
    def lagrange(_, state):
        (a, b), (da, db) = state[:2], state[2:]
        matrix = [[upper + lower, lower * np.cos(a - b)], [np.cos(a - b), 1]]
        forces = [
            -lower * db**2 * np.sin(a - b) - (upper + lower) * G * np.sin(a),
            da**2 * np.sin(a - b) - G * np.sin(b),
        ]
        return [da, db, *np.linalg.solve(matrix, forces)]

    first = np.array([np.sin(0.2), -np.cos(0.2)])
    result = scene(
        world=SMOOTH,
        ball=[{"name": "a", "mass": upper, "position": first}, {"name": "b", "mass": lower, "position": 2 * first}],
        rod=[{"name": "r1", "between": [[0, 0], "a"]}, {"name": "r2", "between": ["a", "b"]}],
    ).run(duration=2, every=0.1)
    angles = solve_ivp(lagrange, (0, 2), [0.2, 0.2, 0, 0], "DOP853", result["t"], rtol=1e-11, atol=1e-12).y[:2]
    assert worst(result["b.x"] - np.sin(angles).sum(axis=0)) < 1e-6
    assert max(worst(result["r1.stretch"]), worst(result["r2.stretch"])) < 1e-12


@pytest.mark.parametrize(
    ("constant", "mass", "distance", "eccentricity", "steps"),
    [
        (1, 1, 1, 0.9, 500),
        (1, 1, 1, 0.9999, 500),
        (6.674e-11, 1.989e30, 1.496e11, 0.0167, 365),
        (6.674e-11, 1.989e30, 2.7e12, 0.967, 50),
    ],
)
def test_an_orbit_closes_after_close_passes(constant, mass, distance, eccentricity, steps):
    period = 2 * np.pi * np.sqrt(distance**3 / (constant * mass))
    far = distance * (1 + eccentricity)
    speed = np.sqrt(constant * mass * (1 - eccentricity) / far)
    result = scene(
        world={"gravitation": constant, **SMOOTH},
        run={"duration": 5 * period, "dt": period / steps},
        ball=[
            {"mass": mass, "position": [0, 0], "fixed": True},
            {"name": "p", "position": [far, 0], "velocity": [0, speed]},
        ],
    ).run(every=period)
    assert worst(vectors(result, "p.", "xy") - [far, 0]) < 1e-6 * far


def test_a_force_that_switches_on_between_steps():
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [0, 0]},
        force={"on": "b", "value": ["0.1*step(t - 1.2345)", 0]},
    ).run()
    assert worst(result["b.x"] - 0.05 * np.maximum(result["t"] - 1.2345, 0) ** 2) < 1e-8


def test_a_force_that_chatters_does_not_hang():
    result = scene(
        world=WEIGHTLESS,
        ball={"name": "b", "position": [0, 0], "velocity": [1, 0], "radius": 0.5},
        force={"on": "b", "value": ["-2*sign(b.vx)", 0]},
    ).run(duration=1)
    assert result["b.x"][-1] == pytest.approx(0.25, abs=1e-5)


def test_a_long_pendulum_keeps_its_period_and_pymunks_loss_shows_as_error():
    pendulum = scene(
        run={"dt": 1 / 60, "duration": 60}, ball={"name": "b", "position": [3, 0]}, rod={"between": [[0, 0], "b"]}
    )
    result = pendulum.run()
    x, times = result["b.x"], result["t"]
    rising = np.flatnonzero((x[:-1] < 0) & (x[1:] >= 0))
    assert worst(np.diff(times[rising] - x[rising] / (x[rising + 1] - x[rising]) / 60) - 4.1012) < 1e-4
    theirs = pendulum.run("pymunk")
    assert theirs["energy.error"][-1] < -0.1 * 3 * G
    assert worst(theirs["energy.lost"]) == 0
