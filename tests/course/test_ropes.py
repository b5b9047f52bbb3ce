"""The course: ropes round things."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import NO_GRAVITY, agree, ball, box, hinge, integrate, link, run
from numpy import cos, pi, sin, sqrt
from scipy.special import ellipk
from support import SMOOTH, SPACE, G, build

from sandbox import SceneError


def atwood(m1=2.0, m2=1.0, size=1.0, **rope):
    masses = [
        ball("a", [-0.2 * size, -2 * size], 0.05 * size, mass=m1),
        ball("b", [0.2 * size, -2 * size], 0.05 * size, mass=m2),
    ]
    return {"ball": masses, "rope": [link("a", {"over": "wheel"}, "b", name="r", **rope)]}


def test_atwoods_machine():
    r = run(0.8, pole=[ball("wheel", [0, 0], 0.2)], **atwood())
    agree(r["b.vy"], G / 3 * r["t"])
    agree(r["r.tension2"], 4 * G / 3)


@given(st.floats(0.2, 5), st.floats(0.1, 10), st.sampled_from([1e-4, 1.0, 300.0]))
def test_atwoods_machine_with_a_massive_pulley(m1, pulley, size):
    wheel = {"cylinder": [ball("wheel", [0, 0], 0.2 * size, mass=pulley)], "hinge": [hinge("h", "wheel", [0, 0])]}
    r = run(0.5 * sqrt(size), **wheel, **atwood(m1, 0.1, size))
    a = (m1 - 0.1) * G / (m1 + 0.1 + pulley / 2)
    agree(r["b.vy"], a * r["t"])
    agree(r["r.tension1"] - r["r.tension2"], pulley * a / 2)


def test_a_leaking_bucket_on_atwoods_machine():
    r = run(1, pole=[ball("wheel", [0, 0], 0.2)], **atwood("2 - 1.5*t"))
    agree(r["b.vy"], G * (r["t"] + 2 / 1.5 * np.log(1 - r["t"] / 2)))


def test_a_block_pulled_off_a_table():
    bodies = {
        "box": [
            box("table", [-1.2, -0.15], [2, 0.3], fixed=True),
            box("b", [-1.5, 0.1], [0.4, 0.2], mass=2, friction=0.2),
        ]
    }
    rope = link("b", {"over": "peg"}, "w")
    r = run(0.8, **bodies, pole=[ball("peg", [0, 0], 0.1)], ball=[ball("w", [0.1, -0.5])], rope=[rope])
    agree(r["b.vx"], (1 - 0.2 * 2) * G / 3 * r["t"])


def test_block_and_tackle_with_a_heavy_sheave():
    rope = link([-0.1, 2], {"over": "sheave"}, {"over": "peg"}, "w")
    r = run(
        0.6,
        cylinder=[ball("sheave", [0, 0], 0.1)],
        pole=[ball("peg", [0.2, 2], 0.1)],
        ball=[ball("w", [0.3, 1.5])],
        rope=[rope],
    )
    agree(r["sheave.vy"], G / (4 + 1.5) * r["t"])


@pytest.mark.parametrize("dimensions", [2, 3])
def test_yo_yo(dimensions):
    string = link([0.01, 1, 0][:dimensions], {"wound": "y", "radius": 0.01})
    r = run(1, world={"dimensions": dimensions}, cylinder=[ball("y", [0] * dimensions)], rope=[string])
    agree(r["y.vy"], -G / (1 + 0.05**2 / 2 / 0.01**2) * r["t"])


def test_a_yo_yo_winds_on_again_and_climbs_back():
    r = run(2.8, cylinder=[ball("y", [0, 0])], rope=[link([0.01, 1], {"wound": "y", "radius": 0.01, "turns": 10})])
    assert r["y.y"].min() == pytest.approx(-0.2 * pi, rel=0.05)
    assert (
        r["y.y"][30:].max() > -0.01 and r["y.spin"].min() > -30 and r["energy.lost"][-1] == pytest.approx(0, abs=1e-9)
    )


def test_a_string_through_a_hole():
    masses = [ball("puck", [1, 0, 0], velocity=[0, 0, 2]), ball("w", [0, -2, 0])]
    table = {"holds": "puck.y == 0"}
    r = run(2, world=SPACE, ball=masses, constraint=[table], rope=[link("puck", [0, 0, 0], "w")])
    agree(r["w.y"] + 3, integrate(lambda _, x, v: (v, (4 / x**3 - G) / 2), [1, 0], r)[0])


@pytest.mark.parametrize("peg", ["pole", "cylinder"])
def test_galileos_peg(peg):
    """A free one turns only while the string is on it, and with the string at rest there, not at all."""
    tables = {peg: [ball("peg", [0.02, -0.5], 0.02)], "hinge": [hinge("h", "peg", [0.02, -0.5])] * (peg != "pole")}
    string = link([0, 0], {"over": "peg", "winds": "counterclockwise"}, "b")
    r = run(4, ball=[ball("b", [-0.8, -0.6])], rope=[string], **tables)

    def length(angle):
        return 1 if angle < 0 else 0.5 - 0.02 * angle

    # In the speed, which is continuous where the string meets the peg.
    angle = integrate(lambda _, a, v: (v / length(a), -G * sin(a)), [-np.arcsin(0.8), 0], r)[0]
    wrapped = -0.5 - 0.02 * sin(angle) - (0.5 - 0.02 * angle) * cos(angle)
    agree(r["b.y"], np.where(angle < 0, -cos(angle), wrapped))


def test_a_spinning_pulley_catches_the_rope_where_it_then_is():
    """The rope above it cannot run, so the catch stops it, and takes just its energy."""
    peg = {"cylinder": [ball("peg", [0.05, -0.5], spin=20)], "hinge": [hinge("h", "peg", [0.05, -0.5])]}
    string = link([0, 0], {"over": "peg", "winds": "counterclockwise"}, "b")
    r = run(3, ball=[ball("b", [-0.8, -0.6])], rope=[string], **peg)
    agree(r["peg.spin"], 20 * (r["t"] < ellipk(0.2) / sqrt(G)))
    agree(r["energy.lost"][-1], 0.05**2 / 4 * 20**2)


@pytest.mark.parametrize("solver", ["auto", "rk4@0.0005"])
def test_a_tether_winds_many_turns_onto_its_pole(solver):
    tether = link({"wound": "post"}, "b")
    r = run(
        1.5,
        solver,
        world=NO_GRAVITY,
        pole=[ball("post", [0, 0], 0.02)],
        ball=[ball("b", [1, -0.02], 0.01, velocity=[0, 10])],
        rope=[tether],
    )
    agree(np.hypot(r["b.x"], r["b.y"]) ** 2, 1 - 2 * 0.02 * 10 * r["t"] + 0.02**2)


def test_a_chain_slides_off_a_table():
    edge = [
        "s if s < 0 else 0.1*sin(s/0.1) if s < 0.05*pi else 0.1",
        "0 if s < 0 else 0.1*cos(s/0.1) - 0.1 if s < 0.05*pi else 0.05*pi - 0.1 - s",
    ]
    places = [[-0.5, 0], [-0.3, 0], [-0.1, 0], [0.1 * sin(1), 0.1 * cos(1) - 0.1]]
    chain = {
        "ball": [ball(f"b{n}", place, 0.02) for n, place in enumerate(places)],
        "rod": [link(f"b{n}", f"b{n + 1}") for n in range(3)],
    }
    r = run(0.9, world=SMOOTH, track=[{"path": edge, "range": [-1, 5], "beads": "b*"}], **chain)
    link_way = np.subtract(places[3], places[2])
    gearing = link_way[0] / (link_way @ [cos(1), -sin(1)])  # the last bead's speed over the others'
    agree(r["b0.ax"][0], G * sin(1) * gearing / (3 + gearing**2))
    agree(r["b0.vy"][-1], -sqrt(2 * G * (r["system.y"][0] - r["system.y"][-1])))


@pytest.mark.parametrize(
    ("between", "keys", "words"),
    [
        ([[0.1, 0], {"over": "wheel"}, "b"], {}, "a fixed point starts inside the rope's turn round 'wheel'"),
        (["a", {"over": "wheel"}], {}, "cannot end 'over' a body"),
        (["a", {"wound": "wheel"}, "b"], {}, "only its first or last entry"),
        (["a", {"over": "weel"}, "b"], {}, "did you mean 'wheel'"),
        (["a", {"ovre": "wheel"}, "b"], {}, "an entry is an end"),
        (["a", {"over": "wheel", "winds": "left"}, "b"], {}, "not a way to wind"),
        ([[-1, 0], {"over": "wheel"}, {"body": "b", "at": [1, 0]}], {}, "give 'winds'"),
        (["a", {"over": "wheel"}, "b"], {"length": 3}, "less than the 4.62832 m of its path"),
    ],
)
def test_a_rope_that_cannot_be_reeved_is_refused(between, keys, words):
    with pytest.raises(SceneError, match=words):
        build(pole=[ball("wheel", [0, 0], 0.2)], ball=atwood()["ball"], rope=[link(*between, **keys)])
