"""Random small scenes move alike under another dt, in a mirror, at another scale and in another order."""

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from support import G, bar, build, scene, vectors, worst

from sandbox.solvers.lineup import make_solver

TIMES = np.linspace(0, 0.8, 17)  # chaos has not yet magnified rounding to a millionth
pytestmark = pytest.mark.filterwarnings("error:.*is approximate")


def motion(seed, scale=1.0, mirror=1, dt=1 / 240, order=1, stranger=False):
    """In the units and axes of the plain scene."""
    random, pace, flip = np.random.default_rng(seed), scale**0.5, np.array([mirror, 1])
    tables = {"ball": [], "box": []}
    for number in range(4):
        kind, size = ("ball", "box")[number % 2], random.uniform(0.1, 0.25, 2) * scale
        tables[kind].append(
            {
                "name": f"b{number}",
                "position": np.array([0.4 * number - 0.6, random.uniform(0.2, 0.6)]) * flip * scale,
                "velocity": random.normal(size=2) * flip * pace,
                "spin": 3 * random.normal() * mirror / pace,
                "mass": random.uniform(0.5, 3),
                "friction": random.uniform(0, 0.8),
                "restitution": random.uniform(0, 0.8),
                **({"radius": size[0] / 2} if kind == "ball" else {"size": size}),
            }
        )
    tables["ball"] += [{"position": [3 * scale, scale], "radius": scale / 20, "restitution": 0.3}] * stranger
    tables["rope"] = [{"between": [np.array([-0.6, 1]) * flip * scale, "b0"], "length": 0.85 * scale}]
    tables["wall"] = [
        {"position": [0, 0], "normal": [0, 1]},
        {"position": [0.9 * mirror * scale, 0], "normal": [-mirror, 0]},
    ]
    tables["ball"][-1]["position"] = [-3 * scale, scale] if stranger else tables["ball"][-1]["position"]
    tables = {kind: entries[::order] for kind, entries in list(tables.items())[::order]}
    result = scene(run={"dt": dt * pace, "duration": pace}, **tables).run(times=TIMES * pace)
    return result, np.array([vectors(result, f"b{number}.", "xy") for number in range(4)]) * flip / scale


@example(seed=950)  # a ball pounds a box into the floor, in ever quicker blows
@example(seed=17)  # a ball slides off a box's face, in line with the corner behind
@example(seed=517)
@example(seed=404)  # the corner of a spinning box grazes a ball
@given(seed=st.integers(0, 10**6))
def test_the_motion_is_the_same_however_it_is_told(seed):
    result, plain = motion(seed)
    for change in ({"dt": 1 / 37}, {"mirror": -1}, {"scale": 1e-3}, {"scale": 1e3}, {"order": -1}, {"stranger": True}):
        assert worst(motion(seed, **change)[1] - plain) < 1e-6, change
    assert np.diff(result["energy.total"]).max() < 1e-8 * G
    assert np.diff(result["energy.lost"]).min() > -1e-9 * G
    assert worst(result["energy.error"]) < 1e-7 * G
    assert plain[..., 1].min() > 0.05 - 1e-8
    assert result["hypot(b0.x + 0.6, b0.y - 1)"].max() < 0.85 + 1e-8


@given(seed=st.integers(0, 10**6))
def test_balls_that_skid_in_a_bowl_never_pass_into_each_other(seed):
    random = np.random.default_rng(seed)
    balls = [
        {"name": name, "radius": 0.06, "position": [x, x * x + 0.2], "velocity": random.normal(size=2), "spin": 30}
        for name, x in (("a", -0.5), ("b", 0.1), ("c", 0.4))
    ]
    result = scene(track={"path": ["s", "s^2"], "range": [-2, 2]}, ball=balls).run(duration=1.5)
    assert worst(result["energy.error"]) < 1e-7 * G
    assert min(result[f"hypot({a}.x - {b}.x, {a}.y - {b}.y)"].min() for a, b in ("ab", "bc", "ac")) > 0.12 - 1e-8


@given(seed=st.integers(0, 10**6))
def test_the_account_closes_as_a_box_rattles_to_rest_on_a_shaken_floor(seed):
    random = np.random.default_rng(seed)
    floor = {"position": [0, f"0.03*sin({random.uniform(3, 12)}*t)"], "normal": [0, 1]}
    box = {"position": [0, 0.3], "size": [0.2, 0.1], "angle": random.uniform(0, 3), "restitution": 0.2}
    assert worst(scene(wall=floor, box=box).run(duration=2)["energy.error"]) < 1e-9 * G


def deepest_overlap(sizes, places, angles):
    """Of two boxes over many moments, by their separating axes; negative if they are always apart."""
    axes = np.stack([np.exp(1j * angles), 1j * np.exp(1j * angles)], axis=-1).reshape(len(angles), 4)
    reaches = np.abs((axes[:, :, None] / axes[:, None, :]).real) @ sizes.ravel() / 2
    return (reaches - np.abs(((places[:, 1] - places[:, 0])[:, None] / axes).real)).min(axis=1).max()


@example(seed=6806)
@example(seed=7932)
@given(seed=st.integers(0, 10**6))
def test_spinning_boxes_that_clip_each_others_corners_collide(seed):
    random, times = np.random.default_rng(seed), np.linspace(0, 0.05, 5001)[:, None]
    sizes, angles, spins = random.uniform(0.1, 0.2, (2, 2)), random.uniform(0, 3, 2), 10 * random.normal(size=2)
    corners = (sizes @ [1, 1j]) / 2 * np.exp(1j * angles)
    velocities, near_miss = 2 * random.normal(size=(2, 2, 2)) @ [1, 1j] * [[1], [1e-3]]
    places = near_miss - corners
    overlap = deepest_overlap(sizes, places + times * velocities, angles + times * spins)
    assume(deepest_overlap(sizes, places[None], angles[None]) < 0 and abs(overlap) > 1e-6)
    boxes = [
        {"size": size, "position": [x.real, x.imag], "angle": angle, "velocity": [v.real, v.imag], "spin": spin}
        for size, x, angle, v, spin in zip(sizes, places, angles, velocities, spins, strict=True)
    ]
    result = scene(world={"gravity": [0, 0]}, box=boxes, run={"dt": 0.1}).run(duration=2, times=[0.05])
    assert (result["impacts"][0] > 0) == (overlap > 0)


@pytest.mark.parametrize("solver", ["auto", "rk4"])
@pytest.mark.parametrize("along", [-3, 0.5, 30, 1000])
def test_a_rising_floor_meets_a_ball_wherever_along_it_that_falls(along, solver):
    """From 1 m above a floor that rises at 1 m/s, it leaves with its closing speed and the floor's own."""
    ball = {"name": "b", "position": [along, 1.1], "radius": 0.1, "restitution": 1}
    result = scene(wall={"position": [0, "t"], "normal": [0, 1]}, ball=ball).run(solver, duration=0.5)
    closing = (1 + 2 * G) ** 0.5
    assert result["b.vy"][-1] == pytest.approx(closing + 1 - G * (0.5 - (closing - 1) / G), abs=1e-8)


@pytest.mark.parametrize("solver", ["auto", "verlet"])
@given(seed=st.integers(0, 10**6))
def test_a_new_solver_goes_on_from_a_snapshot_bit_for_bit(solver, seed):
    random = np.random.default_rng(seed)
    floor = {"position": [0, f"0.02*sin({random.uniform(3, 12)}*t)"], "normal": [0, 1]}
    arms = [
        bar("a", [0, 0.4], [0.4, 0.5], radius=0.03),
        bar("b", [0.4, 0.5], [0.7, random.uniform(0.3, 0.8)], radius=0.03),
    ]
    hinges = [{"joins": "a", "at": [0, 0.4]}, {"joins": ["a", "b"], "at": [0.4, 0.5], "limits": [-1, 1]}]
    made, times = build(wall=floor, bar=arms, hinge=hinges), np.arange(1, 21) * 12 / 240
    running = make_solver(made, solver)
    for time, expected in zip(times, make_solver(made, solver).advance(times).states, strict=True):
        assert np.array_equal(running.advance(np.array([time])).states[0], expected, equal_nan=True)
        snapshot, running = running.snapshot(), make_solver(made, solver)
        running.restore(snapshot)


@pytest.mark.parametrize("mass", [1e-4, 1e2, 1e4, 1e6])
@pytest.mark.parametrize("slant", [0.3, 0.7, 1.0])
def test_an_elastic_blow_on_a_pendulum_loses_nothing_however_unequal_the_masses(mass, slant):
    heading = np.array([np.cos(slant), np.sin(slant)])
    bob = {"name": "bob", "position": [0, 0], "radius": 0.1, "restitution": 1, "friction": 0}
    striker = {"mass": mass, "position": -heading / 2, "velocity": heading, "radius": 0.1}
    result = scene(world={"gravity": [0, 0]}, ball=[bob, striker], rod={"between": [[0, 1], "bob"]}).run(duration=0.301)
    assert result["bob.speed"][-1] == pytest.approx(2 * heading[0] / (1 / mass + heading[0] ** 2), rel=1e-6)
