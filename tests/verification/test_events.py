"""Events, links that break, and the runs that `until` and `at` ask for, against closed forms."""

import csv
import io
import math

import numpy as np
import pytest
from pytest import approx
from support import SMOOTH, SPACE, WEIGHTLESS, G, build, command, scene, toml, worst

from sandbox.errors import SceneError
from sandbox.session.commands import SetParameters
from sandbox.session.session import Session


def ball(name="b", position=(0, 0), **keys):
    return {"name": name, "position": position, "radius": 0.01, **keys}


def spring(**keys):
    return {"name": "s", "between": [[-1, 0], "b"], "stiffness": "k", "length": 1, **keys}


def oscillator(**tables):
    return {"params": {"k": 4}, "world": WEIGHTLESS, "ball": [ball(position=[0.1, 0])], "spring": [spring()], **tables}


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_run_ends_at_the_instant_that_a_shot_lands(scale):
    shot = scene(world=SMOOTH, ball=[ball(velocity=[3 * scale**0.5, 4 * scale**0.5])], run={"duration": 2 * scale**0.5})
    result = shot.run(until="b.y < 0", every=0.1 * scale**0.5)
    assert result["t"][-1] == approx(8 / G * scale**0.5, rel=1e-9)
    assert result["b.x"][-1] == approx(24 / G * scale, rel=1e-9)
    assert result["t"][:-1] == approx(np.arange(9) * 0.1 * scale**0.5)


@pytest.mark.parametrize(("solver", "error"), [("auto", 1e-7), ("rk4", 1e-7), ("pymunk", 5e-3)])
def test_a_row_at_each_firing(solver, error):
    result = scene(**oscillator(event=[{"name": "up", "when": "b.x > 0"}])).run(solver, at="up")
    assert result["t"] == approx(np.pi * (0.75 + np.arange(3)), abs=error)
    assert result["up.count"].tolist() == [1, 2, 3]
    assert result["up.time"] == approx(result["t"])
    assert result["b.vx"] == approx(0.2, abs=error)


@pytest.mark.parametrize(("solver", "error"), [("auto", 1e-7), ("pymunk", 1e-2)])
def test_a_kick_and_a_new_stiffness_are_input(solver, error):
    events = [
        {"when": "b.x < 0", "once": True, "kick": {"b": ["b.mass*b.vx", 0]}},
        {"when": "t > 3*pi/2", "set": {"k": 16}},
    ]
    result = scene(**oscillator(event=events)).run(solver, times=[1, 6])
    assert result["b.x"] == approx([0.2 * math.cos(2), -0.2 * math.cos(4 * (6 - 1.5 * np.pi))], abs=error)
    assert result["energy.input"] == approx([0.06, 0.3], abs=error)
    assert result["s.tension"] == approx(result["b.x"] * [4, 16])
    assert worst(result["energy.error"]) < error


def test_events_count_each_other_and_a_stop_holds_in_a_simulation():
    events = [{"name": "up", "when": "b.x > 0"}, {"name": "end", "when": "up.count >= 2", "stop": True}]
    sim = scene(**oscillator(event=events)).start()
    sim.advance(9)
    assert sim.value("t") == approx(1.75 * np.pi)
    assert sim.value("b.vx") == approx(0.2)


@pytest.mark.parametrize("link", ["rod", "rope"])
def test_a_pendulum_breaks_where_its_tension_says(link):
    tables = {link: [{"name": "l", "between": [[0, 0], "b"], "breaks_at": 1.5 * G}]}
    pendulum = scene(world=SMOOTH, ball=[ball(position=[1, 0])], **tables)
    at = pendulum.run(at="l", duration=1)
    assert (at["b.y"][0], at["b.speed"][0]) == approx((-0.5, G**0.5), abs=1e-6)
    after, flown = pendulum.run(times=[1]), 1 - at["t"][0]
    assert after["b.y"][0] == approx(-0.5 + at["b.vy"][0] * flown - G * flown**2 / 2, abs=1e-6)
    assert after["l.tension"][0] == 0
    assert abs(after["energy.error"][0]) < 1e-6


def test_a_spring_that_breaks_loses_what_it_stored():
    tables = oscillator(ball=[ball(velocity=[1, 0])], spring=[spring(breaks_at=1.2)])
    result = scene(**tables).run(times=[2])
    assert (result["energy.lost"][0], result["b.vx"][0]) == approx((0.18, 0.8))


def test_a_weld_too_weak_for_its_load_breaks_at_once():
    result = scene(world=SMOOTH, ball=[ball()], weld=[{"joins": "b", "breaks_at": 5}]).run(times=[1])
    assert result["b.y"][0] == approx(-G / 2)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_weld_forms_where_its_bodies_are_and_keeps_momentum(dimensions):
    flat = [0] * (dimensions - 2)
    boxes = [
        {"name": "a", "position": [0, 0, *flat], "size": [0.2] * dimensions, "spin": [0, 0, 2] if flat else 2},
        {"name": "c", "position": [-1, 0.5, *flat], "size": [0.2] * dimensions, "velocity": [1, 0, *flat]},
    ]
    result = scene(
        world={"dimensions": dimensions, "gravity": [0] * dimensions, "collisions": False},
        box=boxes,
        weld=[{"name": "w", "joins": ["a", "c"], "active": False}],
        event=[{"when": "c.x > 0", "add": "w"}],
    ).run(times=[0.5, 1.5, 3])
    own = 0.08 / 12
    assert result["a.wz"] == approx([2, *[(2 * own - 0.25) / (2 * own + 0.125)] * 2], abs=1e-6)
    assert result["hypot(a.x - c.x, a.y - c.y)"][1:] == approx(0.5, abs=1e-6)
    assert result["system.px"] == approx(1)
    assert result["energy.lost"][-1] > 0.01
    assert worst(result["energy.error"]) < 1e-7


def test_a_falling_bar_is_caught_by_its_end():
    result = scene(
        world=SMOOTH,
        bar=[{"name": "r", "from": [0, 0], "to": [1, 0], "inertia": 1 / 12}],
        hinge=[{"name": "h", "joins": "r", "at": [0, 0], "active": False}],
        event=[{"name": "catch", "when": "r.y < -2", "add": ["h"]}],
    )
    assert result.run(at="catch")["r.spin"][0] == approx(-1.5 * (4 * G) ** 0.5)
    assert result.run(times=[1, 2])["hypot(r.x, r.y + 2)"] == approx(0.5, abs=1e-6)


def test_a_body_waits_to_be_added_and_a_trapdoor_goes():
    result = scene(
        ball=[ball(position=[0, 0.01]), ball("late", [1, 1], velocity=[2, 0], active=False)],
        wall=[{"name": "door", "position": [0, 0], "normal": [0, 1]}],
        event=[{"when": "t > 1", "remove": "door", "add": "late"}, {"when": "t > 2.5", "remove": "l*"}],
    ).run(times=[0.5, 2, 3])
    assert result["b.y"] == approx(0.01 - G / 2 * np.array([0, 1, 4]))
    assert result["late.x"] == approx([1, 3, 4])
    assert result["system.mass"].tolist() == [1, 2, 1]
    assert result["door.b.normal"] == approx([G, 0, 0])
    assert worst(result["energy.error"]) < 1e-7


def test_a_planet_flies_straight_once_its_sun_has_gone():
    result = scene(
        world=SPACE | {"gravity": [0, 0, 0], "gravitation": 1},
        ball=[ball("sun", [0, 0, 0], fixed=True), ball("p", [1, 0, 0], velocity=[0, 1, 0])],
        event=[{"when": "p.x < 0", "remove": "sun"}],
    ).run(times=[np.pi / 2 + 2])
    assert (result["p.x"][0], result["p.y"][0]) == approx((-2, 1), abs=1e-6)


def test_a_rewind_undoes_events_bit_for_bit():
    events = [{"when": "b.x < 0", "set": {"k": 9}, "kick": {"b": [0, 0.01]}}, {"when": "t > 4", "remove": "s"}]
    session = Session(build(**oscillator(event=events)))
    session.run(100)
    session.submit(SetParameters({"k": 5}))
    session.run(1400)
    ends = [session.loop.leader.digest()]
    for time in (0.2, 3):
        session.seek(time)
        session.replaying = True
        assert session.loop.current.world.present.all()
        session.run(1500 - session.loop.steps)
        ends.append(session.loop.leader.digest())
    assert len(set(ends)) == 1
    assert "pymunk cannot run" in session.notices()[0]


def test_a_sweep_at_firings_and_the_commands(tmp_path):
    swept = scene(**oscillator()).sweep({"k": [1, 4]}, "b.vx", at="b.x > 0")
    assert swept["b.vx"] == approx(np.array([[0.1, np.nan, np.nan], [0.2] * 3]), nan_ok=True)
    (path := tmp_path / "s.toml").write_text(toml(**oscillator()))
    done = command("run", path, "--at", "b.x > 0", "--until", "t > 6", "--column", "b.vx", "--plot", tmp_path / "p.png")
    assert np.array(list(csv.reader(io.StringIO(done.stdout)))[1:], float) == approx(
        np.array([[0.75 * np.pi, 0.2], [1.75 * np.pi, 0.2]])
    )
    assert (tmp_path / "p.png").stat().st_size


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"when": "b.x"}, "must be a comparison"),
        ({"when": "b.x == 0"}, "hardly ever"),
        ({"when": "c.x > 0"}, "nothing is named 'c'"),
        ({"remove": "ss"}, "nothing is named 'ss'"),
        ({"set": {"kk": 1}}, "'kk'"),
        ({"kick": {"b": [1, 0, 0]}}, "2 entries"),
        ({"kick": {"b": ["q", 0]}}, "'q' is not known"),
    ],
)
def test_a_mistaken_event_is_named(keys, words):
    with pytest.raises(SceneError, match=f"event.*{words}"):
        build(**oscillator(event=[{"when": "t > 1"} | keys]))
