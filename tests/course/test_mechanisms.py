"""The course: gears, slots and given motion; and what users of other engines ask for."""

import numpy as np
import pytest
from lessons import NO_GRAVITY, SOLID_SPACE, agree, ball, box, floor, hinge, link, rail, run
from numpy import cos, sin
from support import G, bar, build, vectors

from sandbox import SceneError


def wheels(dimensions=2):
    places, axis = [[x, 0, 0][:dimensions] for x in (0, 0.3, 0.8)], {"axis": [0, 0, 1]} if dimensions == 3 else {}
    return {
        "world": {"dimensions": dimensions},
        "cylinder": [ball(f"w{n}", place, 0.1 * (n + 1)) for n, place in enumerate(places)],
        "hinge": [hinge(f"h{n}", f"w{n}", place, **axis) for n, place in enumerate(places)],
        "gear": [{"joins": ["h0", "h1"], "ratio": -1 / 2}, {"name": "g", "joins": ["h1", "h2"], "ratio": "-2/3"}],
        "torque": [{"on": "w0", "value": [0, 0, 0.3] if dimensions == 3 else 0.3}],
    }


@pytest.mark.parametrize(("dimensions", "solver"), [(2, "auto"), (3, "auto"), (2, "pymunk")])
def test_gear_train(dimensions, solver):
    r = run(2, solver, **wheels(dimensions))
    agree(r["h2.spin"], 0.3 / 0.015 / 3 * r["t"])
    agree(r["g.torque"][1:], 0.3, 1e-5)


def test_rack_and_pinion():
    tables = {"cylinder": [ball("p", [0, 0], 0.1, mass=4)], "box": [box("rack", [0.15, 0], [0.1, 1])]}
    joints = {"hinge": [hinge("h", "p", [0, 0])], "rail": [rail("r", "rack", [0, 1])]}
    r = run(1, **tables, **joints, gear=[{"joins": ["h", "r"], "ratio": 0.1}])
    agree(r["r.travel"], -G / 6 * r["t"] ** 2)


def test_scotch_yoke():
    slides = [rail("r", "yoke", [1, 0]), rail("slot", ["yoke", "crank"], [0, 1], at=[0.2, 0], turns=True)]
    tables = {"cylinder": [ball("crank", [0, 0], 0.25)], "box": [box("yoke", [0.2, 0], [0.05, 0.6], mass=2)]}
    r = run(2, **tables, hinge=[hinge("h", "crank", [0, 0], speed=4)], rail=slides)
    agree(r["yoke.x"], 0.2 * cos(4 * r["t"]))
    agree(r["h.torque"], 2 * 0.2**2 * 16 * sin(8 * r["t"]) / 2)


CART = [box("c", [0, 0], [0.2, 0.1])]


@pytest.mark.parametrize(("solver", "share"), [("auto", 1e-6), ("pymunk", 0.02)])
def test_end_stops_on_a_slider(solver, share):
    r = run(1, solver, box=CART, rail=[rail("r", "c", [0.8, -0.6], limits=[-1, 1])])
    agree(r["r.travel"], np.minimum(0.3 * G * r["t"] ** 2, 1), share)
    agree(r["r.force"][-1], -0.6 * G, share)


def test_a_rails_friction_follows_a_load_that_it_changes():
    """A rope at an angle lifts the cart as it pulls, by a tension that depends on the friction."""
    tables = {"box": CART, "ball": [ball("w", [4, 2], mass=0.8)], "rope": [link("c", [4, 3], "w")]}
    r = run(0.01, **tables, rail=[rail("r", "c", [1, 0], friction=0.3)])
    pull = 0.8 + 0.3 * 0.6
    agree(r["c.ax"][0], (0.8 * G * pull - 0.3 * G) / (1 + 0.8 * 0.8 * pull))


def test_a_rails_motor_gives_what_it_can():
    r = run(1, box=CART, rail=[rail("r", "c", [1, 0], speed="2 if t < 0.8 else 0", max_force=4)])
    agree(r["r.speed"], np.minimum(4 * r["t"], 2) - 4 * np.maximum(r["t"] - 0.8, 0))


@pytest.mark.parametrize("solver", ["auto", "verlet"])
def test_a_motors_speed_may_jump(solver):
    r = run(1, solver, cylinder=[ball("w", [0, 0])], hinge=[hinge("h", "w", [0, 0], speed="2 if t > 0.371 else 0")])
    agree(r["h.angle"], 2 * np.maximum(r["t"] - 0.371, 0))


def test_a_link_snaps_and_stays_snapped():
    pull = {"on": "b", "value": [0, "-20*t if t < 0.75 else 0"]}
    r = run(1, ball=[ball("b", [0, -1])], rod=[link([0, 0], "b", breaks_at=G + 10)], force=[pull])
    t = np.clip(r["t"], 0.5, None)
    agree(r["b.vy"], -G * (t - 0.5) - 10 * (np.minimum(t, 0.75) ** 2 - 0.25))


def test_a_conveyor():
    r = run(1, box=[box("belt", [0, -0.15], [4, 0.2], fixed=True, belt=1.5, friction=0.3), *CART])
    agree(r["c.vx"], np.minimum(0.3 * G * r["t"], 1.5))
    agree(r["energy.input"][-1], 1.5**2)


@pytest.mark.parametrize(("solver", "share"), [("auto", 1e-6), ("pymunk", 0.02)])
def test_a_platform_on_a_given_path(solver, share):
    lift = box("p", ["0.5*(1 - cos(2*t))", "0.3*(1 - cos(3*t)) - 0.15"], [1, 0.2], fixed=True)
    r = run(2, solver, box=[lift, *CART])
    agree(vectors(r, "c.", "xy").T, [0.5 * (1 - cos(2 * r["t"])), 0.3 * (1 - cos(3 * r["t"]))], share)
    agree(r["energy.input"], r["c.energy"], 2 * share)


def test_a_platform_that_stops_throws_its_load():
    r = run(1.3, box=[box("p", [0, "min(t, 1)^2 - 0.15"], [1, 0.2], fixed=True), *CART])
    t = np.maximum(r["t"] - 1, 0)
    agree(r["c.y"], np.minimum(r["t"], 1) ** 2 + 2 * t - G * t**2 / 2)


def test_a_piston_gives_twice_its_speed():
    piston = {"position": ["t", 0], "normal": [1, 0], "restitution": 1}
    r = run(1, world=NO_GRAVITY, wall=[piston], ball=[ball("b", [0.5, 0])])
    agree([r["b.x"][-1], r["energy.input"][-1]], [0.5 + 2 * 0.55, 2])


def test_a_ball_on_a_turntable_circles_at_two_sevenths():
    table = ball("table", [0, -0.15, 0], 1, length=0.2, axis=[0, 1, 0], fixed=True, angle=[0, "7*t", 0])
    r = run(
        2, world=SOLID_SPACE, cylinder=[table], ball=[ball("b", [0.2, 0, 0], velocity=[0, 0, -0.4], spin=[20, 0, 0])]
    )
    agree(r["b.x"], 0.2 * cos(2 * r["t"]))


def test_bodies_ignore_each_other_but_not_the_floor():
    balls = [ball("b1", [0, 0.05], velocity=[1, 0]), ball("b2", [0.5, 0.05])]
    r = run(1, wall=[floor(friction=0)], ball=balls, contact=[link("b*", "b*", collide=False)])
    agree([r["b1.x"][-1], r["b2.x"][-1], r["b1.y"][-1]], [1, 0.5, 0.05])


def test_friction_drops_once_a_crate_breaks_loose():
    crate = box("c", [0, 0.05], [0.4, 0.1], friction=0.3, static_friction=0.5)
    r = run(1, wall=[floor()], box=[crate], force=[{"on": "c", "value": ["g*t", 0]}])
    t = np.maximum(r["t"], 0.5)
    agree(r["c.vx"], G * ((t**2 - 0.25) / 2 - 0.3 * (t - 0.5)))


def test_a_rolling_ball_comes_to_rest():
    r = run(2, wall=[floor()], ball=[ball("b", [0, 0.05], velocity=[1, 0], spin=-20, rolling_friction=0.1)])
    agree(r["b.vx"], np.maximum(1 - 0.1 * G / 1.4 * r["t"], 0))


def test_the_torque_in_a_motor_and_in_a_weld():
    tables = {
        "bar": [bar("arm", [0, 0], [1, 0])],
        "box": [box("tip", [1, 0], [0.1, 0.1])],
        "weld": [{"name": "w", "joins": ["tip", "arm"]}],
    }
    r = run(2, **tables, hinge=[hinge("h", "arm", [0, 0], speed=2)])
    agree(r["h.torque"], 1.5 * G * cos(2 * r["t"]))
    agree(r["w.torque"], -0.5 * G * cos(2 * r["t"]))


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        (wheels() | {"gear": [{"joins": ["w0", "h1"], "ratio": 1}]}, "no hinge or rail 'w0'; name the joint"),
        (wheels() | {"gear": [{"joins": ["h0", "h0"], "ratio": 1}]}, "geared to itself"),
        ({"ball": [ball("b", ["t", 0])]}, "add fixed = true"),
        ({"ball": [ball("b", ["step(t - 2)", 0], fixed=True)]}, "jumps at t = 2 s"),
        ({"ball": [ball("b", ["t*b.x", 0], fixed=True)]}, "may use t and parameters, but not 'b.x'"),
        ({"ball": [ball("b", ["sqrt(t)", 0], fixed=True)]}, "no finite speed"),
        ({"ball": [ball("b", [0, 0], mass="2 if t < 1 else 1")]}, "jumps at t = 1 s"),
        ({"ball": [ball("b", [0, 0], mass="t")]}, "greater than 0 at the start"),
    ],
)
def test_a_mechanism_that_cannot_be_assembled_is_refused(tables, words):
    with pytest.raises(SceneError, match=words):
        build(**tables)
