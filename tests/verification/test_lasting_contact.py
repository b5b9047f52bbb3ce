"""Resting, sliding and rolling; ropes, limits and motors."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SMOOTH, G, bar, build, scene, vectors, worst

from sandbox.solvers.lineup import make_solver

FLOOR = {"name": "floor", "position": [0, 0], "normal": [0, 1]}
FLOOR_3D = {"name": "floor", "position": [0, 0, 0], "normal": [0, 1, 0]}
BOTH = [("auto", 1e-6), ("pymunk@0.0005", 0.02)]


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_spring_holds_a_block_against_a_wall(solver, tolerance):
    result = scene(
        world={"gravity": [0, 0]},
        wall={"name": "wall", "position": [0, 0], "normal": [1, 0]},
        box={"name": "b", "position": [0.25, 0], "size": [0.5, 0.5]},
        spring={"name": "s", "between": [[1.25, 0], "b"], "stiffness": 100, "length": 1.1},
    ).run(solver, duration=2)
    rows = slice(0 if solver == "auto" else -1, None)
    for name, value in (("wall.b.fx", 10), ("s.b.fx", -10), ("b.wall.fx", -10), ("b.ax", 0)):
        assert worst(result[name][rows] - value) < 10 * tolerance


def on_slope(table, body, angle, **run):
    normal, down = np.array([np.sin(angle), np.cos(angle)]), np.array([np.cos(angle), -np.sin(angle)])
    body = {"name": "b", "position": 0.1 * normal, "angle": -angle, **body}
    result = scene(wall={"position": [0, 0], "normal": normal}, **{table: body}).run(duration=2, **run)
    return result, vectors(result, "b.", "xy") @ down


@pytest.mark.parametrize("solver", ["auto", "verlet"])
@given(angle=st.floats(0.05, 0.9), friction=st.floats(0, 1))
def test_a_block_sticks_below_the_friction_angle_and_slides_above_it(solver, angle, friction):
    result, travel = on_slope("box", {"size": [0.6, 0.2], "friction": friction}, angle, solver=solver)
    acceleration = max(G * (np.sin(angle) - friction * np.cos(angle)), 0)
    assert worst(travel - acceleration * result["t"] ** 2 / 2) < 1e-6
    assert result["energy.lost"][-1] == pytest.approx(friction * G * np.cos(angle) * travel[-1], abs=1e-5)


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
@pytest.mark.parametrize("share", [0.4, 0.5, 1])
def test_a_ball_rolls_down_a_slope(share, solver, tolerance):
    result, travel = on_slope("ball", {"inertia": share * 0.01}, 0.3, solver=solver)
    assert travel[-1] == pytest.approx(2 * G * np.sin(0.3) / (1 + share), rel=tolerance)
    assert abs(result["energy.lost"][-1]) < 10 * tolerance


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_sliding_ball_ends_at_five_sevenths_of_its_speed(solver, tolerance):
    result = scene(wall=FLOOR, ball={"name": "b", "position": [0, 0.1], "velocity": [7, 0], "friction": 0.3}).run(
        solver, duration=2
    )
    assert worst(result["b.vx"] - np.maximum(7 - 0.3 * G * result["t"], 5)) < 7 * tolerance
    assert result["energy.lost"][-1] == pytest.approx(7, rel=max(tolerance, 1e-5))


@given(heading=st.floats(0, 6.3))
def test_friction_is_the_same_in_every_direction_in_3d(heading):
    way = np.array([np.cos(heading), 0, np.sin(heading)])
    result = scene(
        world={"dimensions": 3},
        wall=FLOOR_3D,
        box={"name": "box", "position": [0, 0.05, 0], "size": [0.5, 0.1, 0.3], "velocity": 2 * way},
        ball={"name": "ball", "position": np.add([0, 0.1, 0], way), "velocity": 7 * way},
    ).run(duration=1)
    assert vectors(result, "box.")[-1] == pytest.approx([0, 0.05, 0] + way * 4 / G, abs=1e-5)
    assert vectors(result, "ball.v")[-1] == pytest.approx(5 * way, abs=1e-6)


def test_a_ball_slides_off_a_smooth_dome_at_two_thirds_of_its_height():
    dome = {"name": "dome", "position": [0, 0], "radius": 0.9, "fixed": True}
    result = scene(ball=[dome, {"name": "b", "position": [np.sin(0.01), np.cos(0.01)], "friction": 0}]).run(
        duration=2.2
    )
    pressed = result["dome.b.fy"] > 0
    assert result["b.y"][pressed][-1] == pytest.approx(2 / 3, abs=0.01)
    assert worst(result["b.energy"] - result["b.energy"][0]) < 1e-4


def pyramid(levels, dimensions):
    """Unit boxes with a little air between neighbours. In 3D each level is a square."""
    rows = []
    for level in range(levels):
        place = [f"1.02*(i + {level / 2})", level + 0.5, f"1.02*(j + {level / 2})"][:dimensions]
        rows.append({"repeat": [levels - level] * (dimensions - 1), "position": place, "size": [1] * dimensions})
    rows[-1]["name"] = "top"
    return scene(world={"dimensions": dimensions}, wall=FLOOR if dimensions == 2 else FLOOR_3D, box=rows)


@pytest.mark.parametrize(("levels", "dimensions", "duration"), [(20, 2, 60), (10, 3, 5)])
def test_a_pyramid_stands(levels, dimensions, duration):
    result = pyramid(levels, dimensions).run(duration=duration, every=0.5)
    top = vectors(result, "top.")
    assert worst(top - top[0]) < 5e-3
    assert result["energy.kinetic"][-1] < 1e-4


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_box_rests_on_one_a_hundredth_of_its_mass(dimensions):
    boxes = [
        {"name": name, "position": [x, y, x][:dimensions], "size": [1] * dimensions, "mass": mass}
        for name, x, y, mass in (("light", 0, 0.5, 1), ("heavy", 0.1, 1.5, 100))
    ]
    result = scene(world={"dimensions": dimensions}, wall=FLOOR if dimensions == 2 else FLOOR_3D, box=boxes).run(
        every=0.1
    )
    assert worst(vectors(result, "heavy.") - vectors(result, "heavy.")[0]) < 1e-5
    assert [result["floor.light.fy"][-1], result["light.heavy.fy"][-1]] == pytest.approx([101 * G, 100 * G], rel=1e-5)


def test_a_taut_rope_swings_as_a_rod_does():
    ball = {"name": "b", "position": [np.sin(1.2), -np.cos(1.2)]}
    roped, rodded = (
        scene(ball=ball, **{kind: {"name": "r", "between": [[0, 0], "b"]}}).run() for kind in ("rope", "rod")
    )
    assert worst(roped["b.x"] - rodded["b.x"]) < 1e-4
    assert worst(roped["r.tension"] - rodded["r.tension"]) < 0.05
    assert worst(roped["energy.total"] - roped["energy.total"][0]) < 1e-4


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_slack_rope_lets_a_ball_fall_and_then_stops_it(solver, tolerance):
    result = scene(
        ball={"name": "b", "position": [0, -0.5]}, rope={"name": "r", "between": [[0, 0], "b"], "length": 1}
    ).run(solver, duration=2)
    assert worst(result["b.y"] - np.maximum(-0.5 - G / 2 * result["t"] ** 2, -1)) < tolerance
    assert [result[name][-1] for name in ("r.tension", "r.b.fy", "energy.lost")] == pytest.approx(
        [G, G, G / 2], rel=tolerance
    )


def hinged(dimensions=2, **hinge):
    end, axis = [1, 0, 0][:dimensions], {"axis": [0, 0, 1]} if dimensions == 3 else {}
    origin = [0] * dimensions
    return scene(
        world={"dimensions": dimensions, **SMOOTH},
        bar=bar("b", origin, end),
        hinge={"name": "h", "joins": ["b"], "at": origin, **axis, **hinge},
    )


@pytest.mark.parametrize(
    ("solver", "tolerance", "dimensions"), [("auto", 1e-6, 2), ("auto", 1e-6, 3), ("pymunk@0.0005", 0.02, 2)]
)
def test_a_hinge_stops_at_its_limit(solver, tolerance, dimensions):
    result = hinged(dimensions, limits=[-0.5, 0.2]).run(solver, duration=2)
    assert result["b.y"].min() == pytest.approx(-np.sin(0.5) / 2, abs=tolerance)
    assert [result["h.b.fy"][-1], result["energy.lost"][-1]] == pytest.approx(
        [G, G * np.sin(0.5) / 2], rel=10 * tolerance
    )


@pytest.mark.parametrize(
    ("solver", "tolerance", "dimensions"), [("auto", 1e-4, 2), ("auto", 1e-4, 3), ("pymunk@0.0005", 0.02, 2)]
)
def test_a_strong_motor_keeps_its_speed_and_its_work_is_input(solver, tolerance, dimensions):
    result = hinged(dimensions, speed=2).run(solver, duration=3)
    assert worst(result["b.y"] - np.sin(2 * result["t"]) / 2) < tolerance
    unspent = result["energy.input"] - result["energy.total"]
    assert np.ptp(unspent[2:]) < 10 * tolerance
    assert worst(unspent) < max(0.01, 10 * tolerance)  # the jolt at the start is booked to first order


@pytest.mark.parametrize(("solver", "tolerance"), BOTH)
def test_a_weak_motor_gives_its_torque_until_it_reaches_its_speed(solver, tolerance):
    wheel = scene(
        ball={"name": "b", "position": [0, 0], "inertia": 2},
        hinge={"joins": ["b"], "at": [0, 0], "speed": -3, "max_torque": 4},
    )
    result = wheel.run(solver, duration=3)
    assert worst(result["b.spin"] + np.minimum(2 * result["t"], 3)) < tolerance
    assert result["energy.input"][-1] == pytest.approx(9, rel=10 * tolerance)


def test_contact_works_through_joints():
    """A hinged bar leans its tip on a smooth floor, which carries half its weight."""
    result = scene(
        wall={**FLOOR, "friction": 0},
        bar=bar("b", [0, 0.7], [0.8, 0.1], radius=0.1),
        hinge={"name": "h", "joins": ["b"], "at": [0, 0.7]},
    ).run(duration=2)
    assert [result["floor.b.fy"][-1], result["h.b.fy"][-1]] == pytest.approx([G / 2, G / 2], rel=1e-6)
    assert worst(result["b.speed"]) < 1e-8


def boxes_on_a_hinged_plank(seed):
    """In 3D: one falls on it, and is roped to another."""
    random = np.random.default_rng(seed)

    def box(place, size, pace):
        rough = {"friction": random.uniform(0, 0.8), "restitution": random.uniform(0, 0.8)}
        motion = {"velocity": pace * random.normal(size=3), "spin": 9 * pace * random.normal(size=3)}
        return {"position": place, "size": size, "mass": random.uniform(0.5, 3), **rough, **motion}

    loose = [box(place, random.uniform(0.1, 0.2, 3), 0.3) for place in ([0.3, 0.7, 0], [-0.2, 0.4, 0.3])]
    return build(
        world={"dimensions": 3},
        wall={"position": [0, 0, 0], "normal": [0, 1, 0]},
        box=[box([0.25, 0.35, 0], [0.5, 0.06, 0.2], 0), *loose],
        hinge={"joins": "box1", "at": [0, 0.35, 0], "axis": [*random.uniform(-0.3, 0.3, 2), 1]},
        rope={"between": ["box2", "box3"], "length": 0.75},
    )


@pytest.mark.parametrize("seed", [35, 485, 288], ids=["a face slides", "another face slides", "an edge creeps"])
def test_a_box_that_lands_while_it_slips_does_not_chatter(seed):
    solver = make_solver(boxes_on_a_hinged_plank(seed), "auto")
    assert solver.reach_within(1.0, 1000) and not solver.is_approximate


def test_friction_with_no_one_answer_does_not_hold_the_run():
    text = (Path(__file__).parent / "scenes" / "indeterminate-friction.toml").read_text(encoding="utf-8")
    assert make_solver(build(text), "auto").reach_within(1.0, 30_000)


@pytest.mark.parametrize("method", ["implicit-euler", "symplectic-euler", "verlet"])
@pytest.mark.parametrize("seed", range(4))
def test_boxes_come_to_rest_under_a_named_method_in_a_few_steps_each_dt(method, seed):
    random = np.random.default_rng(seed)
    boxes = [
        {"position": [0.3 * n, 0.3], "size": random.uniform(0.1, 0.2, 2), "angle": n, "velocity": random.normal(size=2)}
        for n in range(3)
    ]
    built = build(wall=FLOOR, box=boxes)
    last = (solver := make_solver(built, method)).reach_within(2.5, 10 * 600)
    assert last and not solver.is_approximate and built.observe(built.program(["energy.kinetic"]), last) < 1e-6


def test_a_box_skids_to_a_stop_in_3d_under_an_implicit_method():
    box = {"name": "b", "position": [0, 0.1, 0], "size": [0.2] * 3, "velocity": [2, 0, 0], "spin": [0, 0.1, 0]}
    result = scene(world={"dimensions": 3}, wall=FLOOR_3D, box=box | {"friction": 0.5}).run("verlet", duration=1)
    assert result["b.x"][-1] == pytest.approx(2**2 / (2 * 0.5 * G), rel=1e-2) and result["b.speed"][-1] < 1e-3
