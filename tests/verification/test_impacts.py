"""Impacts against closed forms and published counts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import G, bar, build, scene, vectors, worst

import sandbox
from sandbox.world.overlaps import starting_overlaps

FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}
ELASTIC = {"restitution": 1, "friction": 0}
FREE = {"gravity": [0, 0]}


def drop(restitution, **run):
    return scene(wall=FLOOR, ball={"name": "b", "position": [0, 1.1], "restitution": restitution}).run(**run)


def peaks(result):
    """The height that each flight reaches, from its energy."""
    heights = result["b.energy"] / G - 0.1
    return heights[np.unique(result["impacts"], return_index=True)[1]]


@pytest.mark.parametrize("solver", ["auto", "verlet", "rk4", "kahan-li8"])
def test_an_elastic_ball_returns_to_its_height_every_time(solver):
    result = drop(1, solver=solver, duration=30)
    fall = np.sqrt(2 / G)
    assert worst(result["b.y"] - 1.1 + G / 2 * ((result["t"] + fall) % (2 * fall) - fall) ** 2) < 1e-6
    assert worst(peaks(result) - 1) < 1e-10
    assert result["impacts"][-1] == 33


def test_a_dying_bounce_falls_by_the_square_of_the_restitution_and_comes_to_rest():
    result = drop(0.8)
    assert peaks(result)[:15] == pytest.approx(0.64 ** np.arange(15), rel=1e-5)
    resting = result["t"] > 9 * np.sqrt(2 / G) + 0.05
    assert worst(result["b.speed"][resting]) < 1e-9
    assert worst(result["b.y"][resting] - 0.1) < 1e-6
    assert result["floor.b.fy"][-1] == pytest.approx(G)
    assert result["energy.lost"][-1] == pytest.approx(G, rel=1e-5)
    assert worst(result["energy.error"]) < 1e-9


@pytest.mark.parametrize(("ratio", "count"), [(1, 3), (100, 31), (10_000, 314), (1_000_000, 3141)])
def test_the_billiard_counts_pi(ratio, count):
    """Galperin 2003."""
    result = scene(
        world=FREE,
        wall={"position": [0, 0], "normal": [1, 0]},
        ball=[{"position": [1, 0], **ELASTIC}, {"position": [2, 0], "velocity": [-1, 0], "mass": ratio, **ELASTIC}],
    ).run()
    assert result["impacts"][-1] == count
    assert worst(result["energy.total"] / result["energy.total"][0] - 1) < 1e-10


def test_forty_nine_bouncing_balls_beat_the_best_published_energy_error():
    """SimBenchmark (ETH Zurich): its best engine has a mean squared error of 0.0186204 J²."""
    balls = {"repeat": [7, 7], "position": ["2*i", 5, "2*j"], "mass": 10, **ELASTIC}
    result = scene(world={"dimensions": 3}, wall={"position": [0, 0, 0], "normal": [0, 1, 0]}, ball=balls).run(
        duration=20, dt=0.001
    )
    assert np.mean((result["energy.total"] - 24034.5) ** 2) < 1e-12
    assert result["impacts"][-1] == 490


@pytest.mark.parametrize("raised", [1, 2, 3])
def test_newtons_cradle(raised):
    result = sandbox.load("newtons-cradle", raised=raised).run(duration=0.6)
    heights = np.array([result[f"ball{i + 1}.energy"][[0, -1]] for i in range(5)])
    assert heights[:, 1] == pytest.approx(heights[::-1, 0], abs=1e-6 * np.ptp(heights))


def test_a_ball_that_strikes_two_at_once_keeps_the_symmetry():
    balls = [
        {"name": "a", "position": [-1, 0], "velocity": [1, 0]},
        {"name": "b", "position": [0, 0.1]},
        {"name": "c", "position": [0, -0.1]},
    ]
    result = scene(world=FREE, ball=[ball | ELASTIC for ball in balls]).run(duration=2)
    assert [result[name][-1] for name in ("a.vx", "a.vy", "b.vx", "b.vy + c.vy")] == pytest.approx(
        [-0.2, 0, 0.6, 0], abs=1e-9
    )


def test_a_falling_bar_that_lands_on_one_end():
    angle, radius = 0.5, 0.01
    tip = np.array([np.cos(angle), np.sin(angle)])
    result = scene(
        world=FREE,
        wall=FLOOR,
        bar=bar("b", [0, 0.5], tip + np.array([0, 0.5]), radius=radius, velocity=[0, -1], friction=0),
    ).run(duration=0.55)
    impulse = 1.5 / (1 + 3 * np.cos(angle) ** 2)
    assert [result["b.vy"][-1], result["b.spin"][-1]] == pytest.approx(
        [impulse - 1, -6 * np.cos(angle) * impulse], abs=1e-9
    )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_box_that_lands_flat_bounces_without_spin(dimensions):
    up = np.array([0, 1, 0])[:dimensions]
    result = scene(
        world={"dimensions": dimensions},
        wall={"position": 0 * up, "normal": up},
        box={"name": "b", "position": 1.1 * up, "size": [0.4, 0.2, 0.3][:dimensions]},
    ).run(duration=3)
    assert peaks(result)[:3] == pytest.approx([1, 0.25, 0.0625], rel=1e-6)
    assert worst(vectors(result, "b.w")) < 1e-6


def test_a_ball_bounces_off_a_box_that_stands_on_the_floor():
    result = scene(
        wall=FLOOR,
        box={"name": "box", "position": [0, 0.1], "size": [1, 0.2], "restitution": 0.8},
        ball={"name": "b", "position": [0, 1.3], "restitution": 1},
    ).run(duration=1)
    assert peaks(result)[1] - 0.2 == pytest.approx(0.64, rel=1e-5)
    assert worst(result["box.y"] - 0.1) < 1e-6


def assorted_bodies(random, dimensions):
    """Two of each shape on a grid in a closed room, flying and spinning."""
    places = random.permutation(np.indices([3] * dimensions).reshape(dimensions, -1).T) - 1.0
    tables = {"ball": [], "box": [], "bar": [], "polygon": []}
    for number, place in enumerate(places[: 12 - 2 * dimensions]):
        kind, half = list(tables)[number // 2], random.uniform(0.1, 0.22, dimensions)
        corners = [place + 0.35 * np.array([np.cos(a), np.sin(a), 0])[:dimensions] for a in (0, 1.5, 3, 4.2, 5.5)]
        shape = {
            "ball": {"position": place, "radius": 1.5 * half[0]},
            "box": {"position": place, "size": 2 * half},
            "bar": {"from": place - half, "to": place + half, "radius": 0.08},
            "polygon": {"vertices": corners},
        }[kind]
        spin = random.normal(size=3) * 3
        motion = {"velocity": 2 * random.normal(size=dimensions), "spin": spin if dimensions == 3 else spin[0]}
        tables[kind].append({"name": f"b{number}", "mass": random.uniform(0.5, 3), **shape, **motion})
    walls = [{"position": -1.5 * sign * axis, "normal": sign * axis} for axis in np.eye(dimensions) for sign in (-1, 1)]
    return tables, walls


@pytest.mark.parametrize("dimensions", [2, 3])
@given(seed=st.integers(0, 10**6))
def test_elastic_shapes_of_every_kind_keep_their_energy_and_stay_in_their_room(dimensions, seed):
    tables, walls = assorted_bodies(np.random.default_rng(seed), dimensions)
    tables = {kind: [body | ELASTIC for body in bodies] for kind, bodies in tables.items()}
    result = scene(world={"dimensions": dimensions, "gravity": [0] * dimensions}, wall=walls, **tables).run(
        duration=4, every=0.05
    )
    assert result["impacts"][-1] > 15
    assert worst(result["energy.total"] / result["energy.total"][0] - 1) < 1e-7
    assert max(worst(vectors(result, f"b{number}.")) for number in range(6)) < 1.43


@pytest.mark.parametrize("dimensions", [2, 3])
@given(seed=st.integers(0, 10**6))
def test_rough_shapes_of_every_kind_lose_energy_and_the_account_closes(dimensions, seed):
    tables, walls = assorted_bodies(np.random.default_rng(seed), dimensions)
    result = scene(world={"dimensions": dimensions}, wall=walls, **tables).run(duration=3, every=0.05)
    lost = result["energy.lost"]
    assert np.diff(lost).min() > -1e-3 * lost[-1]
    assert worst(result["energy.error"]) < 1e-4 * lost[-1]
    assert max(worst(vectors(result, f"b{number}.")) for number in range(6)) < 1.43


PLANKS = {
    "box": {"position": [1, 0], "size": [0.02, 3], "fixed": True},
    "bar": {"from": [1, -1.5], "to": [1, 1.5], "radius": 0.01, "fixed": True},
}


@pytest.mark.parametrize("kind", PLANKS)
@pytest.mark.parametrize("solver", ["auto", "symplectic-euler"])
@pytest.mark.parametrize("speed", [20, 2000, 2e5])
def test_a_thrown_ball_never_passes_through_a_plank(kind, solver, speed):
    ball = {"name": "b", "position": [0, 0], "radius": 0.025, "velocity": [speed, 0.1 * speed]}
    result = scene(world=FREE, ball=ball, **{kind: PLANKS[kind]}).run(solver, duration=0.5)
    assert result["b.x"].max() < 0.966
    assert result["b.vx"][-1] == pytest.approx(-speed / 2)


@pytest.mark.parametrize("kind", PLANKS)
@pytest.mark.parametrize("solver", ["auto", "verlet", "symplectic-euler"])
@pytest.mark.parametrize("pull", [1.5, 50])
def test_a_dragged_ball_never_passes_through_a_plank(kind, solver, pull):
    simulation = scene(
        world=FREE, ball={"name": "b", "position": [0, 0], "radius": 0.025}, **{kind: PLANKS[kind]}
    ).start([solver])
    simulation.grab("b")
    for step in range(120):
        simulation.move_hand([pull, 0.5 * np.sin(step / 10)])
        simulation.advance(1 / 120)
        assert simulation.value("b.x") < 0.99
    assert simulation.value("b.x") == pytest.approx(0.965, abs=1e-3)


def test_balls_that_start_overlapping_are_named_and_part_without_gaining_speed():
    with pytest.warns(UserWarning, match="left and right overlap"):
        result = scene(
            world=FREE, ball=[{"name": "left", "position": [0, 0]}, {"name": "right", "position": [0.05, 0]}]
        ).run(duration=1)
    assert worst(result["energy.kinetic"]) < 1e-15
    assert result["right.x - left.x"][-1] == pytest.approx(0.2, abs=2e-4)


@pytest.mark.parametrize("solver", ["auto", "verlet", "rk4"])
def test_a_scene_that_could_collide_but_does_not_moves_exactly_as_one_that_cannot(solver):
    def swing(collisions):
        return scene(
            world={"collisions": collisions},
            wall={**FLOOR, "position": [0, -1.15]},
            ball={"name": "b", "position": [1, 0]},
            rod={"between": [[0, 0], "b"]},
        ).run(solver)["b.x"]

    assert worst(swing(True) - swing(False)) < 1e-11


@pytest.mark.parametrize("dimensions", [2, 3])
@given(seed=st.integers(0, 10**6))
def test_every_overlapping_pair_is_found_among_very_unequal_sizes(dimensions, seed):
    random = np.random.default_rng(seed)
    radii, places = (
        10 ** random.uniform(-3, 0.5, 150),
        random.normal(size=(150, dimensions)) * 10 ** random.uniform(-2, 1, (150, 1)),
    )
    built = build(
        world={"dimensions": dimensions},
        ball=[{"position": x, "radius": r} for x, r in zip(places, radii, strict=True)],
    )
    depth = radii[:, None] + radii - np.linalg.norm(places[:, None] - places, axis=2)
    expected = np.argwhere(np.triu(depth > 0.01 * np.minimum(radii[:, None], radii), 1)) + 1
    assert sorted(map(sorted, starting_overlaps(built.model, built.start))) == expected.tolist()


def test_a_gas_too_dense_to_take_impact_by_impact_keeps_its_energy():
    result = sandbox.load("gas", n=30, v=4).run(duration=1, every=0.1)
    assert result["impacts"][-1] > 30_000
    assert worst(result["energy.total"] / result["energy.total"][0] - 1) < 1e-6


def test_the_shipped_billiard_reaches_its_count():
    assert sandbox.load("pi-billiard").run()["impacts"][-1] == 314
