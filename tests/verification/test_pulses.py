"""Smooth pulses and hills far narrower than a step, against their integrals."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.special import beta, i0e
from support import build, scene, worst

from sandbox import Scene
from sandbox.solvers.lineup import make_solver

WEIGHTLESS = {"gravity": [0, 0]}
BALL = {"name": "b", "position": [0, 0], "collide": False}
# Of u = (t − middle)/width, with the area under each.
SHAPES = {
    "exp(-u^2)": math.sqrt(math.pi),
    "1/(1 + u^2)^3": 3 * math.pi / 8,
    "(1 + u^2)^-3": 3 * math.pi / 8,
    "1 - tanh(u)^2": 2,
    "tanh(u + 1) - tanh(u - 1)": 4,
    "2^(-abs(u))": 2 / math.log(2),
    "max(0, 1 - abs(u))": 1,
    "max(0, 1 - u^2)^2": 16 / 15,
}


def kicked(force, duration, **run):
    kick = {"on": "b", "value": [force, 0]}
    return scene(world=WEIGHTLESS, ball=BALL, force=kick, run={"duration": duration, **run}).run(times=[duration])


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=12)
@given(st.floats(0.05, 0.95), st.floats(-8, -3), st.sampled_from([1e-3, 1.0, 1e4]))
def test_a_brief_pulse_gives_its_whole_impulse(shape, when, digits, duration):
    width = duration * 10**digits
    force = f"({shape.replace('u', f'((t - {when * duration!r})/{width!r})')})/{width * duration!r}"
    assert kicked(force, duration, dt=duration / 100)["b.vx"][0] == approx(SHAPES[shape] / duration, rel=1e-6)


@pytest.mark.parametrize(
    ("train", "area"),
    [("exp(1e6*(cos(t - 1) - 1))", 2 * math.pi * i0e(1e6)), ("cos((t - 1)/2)^2000000", 2 * beta(1e6 + 0.5, 0.5))],
)
def test_every_pulse_of_a_train_counts(train, area):
    assert kicked(train, 60 * math.pi, dt=1)["b.vx"][0] == approx(30 * area, rel=1e-6)


@pytest.mark.parametrize("between", [False, True])
def test_a_fast_ball_bounces_off_a_thin_hill(between):
    balls = [BALL | {"position": [-3.3, 0], "velocity": [100, 0]}, BALL | {"name": "c", "fixed": True}]
    hill = {"between": ["b", "c"], "value": "1e4*exp(-((distance - 1)/1e-5)^2)"}
    hill = hill if between else {"value": "1e4*exp(-((b.x + 1)/1e-5)^2)"}
    assert scene(world=WEIGHTLESS, ball=balls, potential=hill).run(times=[1])["b.vx"][0] == approx(-100, rel=1e-6)


def test_a_sweep_misses_no_pulse_either():
    kick = {"on": "b", "value": ["exp(-((t - when)/1e-6)^2)/1e-6", 0]}
    swept = scene(world=WEIGHTLESS, ball=BALL, force=kick, params={"when": 1}, run={"duration": 2})
    table = swept.sweep({"when": [0.3 + 0.0137 * run for run in range(70)]}, "last(b.vx)")
    assert table["last(b.vx)"] == approx(math.sqrt(math.pi), rel=1e-6)


def test_waves_and_polynomials_need_no_watching():
    force = {"on": "b", "value": ["-b.x^3/2 + cos(2*t) - 0.1*b.vx*abs(b.vx)", 0]}
    assert build(world=WEIGHTLESS, ball=BALL, force=force).model.pulse_indicators.width == 0


@pytest.mark.parametrize("law", ["-self.vx*sqrt(self.vx^2 + self.vy^2)", "max(0, self.y - 0.1)", "abs(self.vy/2)"])
def test_rounding_in_bodies_at_rest_is_not_taken_for_pulses(law):
    row = {"repeat": 6, "name": "b{i}", "position": ["i", 0.1], "radius": 0.1}
    floor, force = {"position": [0, 0], "normal": [0, 1]}, {"on": "b*", "value": [law, "0.3*sin(t)"]}
    solver = make_solver(build(wall=floor, ball=row, force=force), "auto")
    assert solver.reach_within(5.0, 300)
    assert not solver.is_approximate


HERTZ = ("-k*max(-stretch, 0)^1.5", "-k*max(0, -stretch)^p", "k*stretch*sqrt(0.25*max(-stretch, 0))/0.5")


@pytest.mark.parametrize("law", HERTZ)
def test_a_row_of_hertz_contacts_carries_nesterenkos_wave(law):
    """Its beads reach 0.682 of the striker's speed (Chatterjee, Phys. Rev. E 59, 1999), and it leaves them loose."""
    built = build(
        params={"k": 5000, "p": 1.5},
        world=WEIGHTLESS | {"collisions": False},
        ball={"repeat": 30, "name": "b{i}", "position": ["i", 0], "velocity": ["i == 0", 0]},
        spring={"repeat": 29, "between": ["b{i}", "b{i+1}"], "length": 1, "tension": law},
    )
    assert make_solver(built, "auto").reach_within(10.0, 20_000)
    result = Scene(built).run(duration=1, every=1e-4)
    assert result["b15.vx"].max() == approx(0.682, abs=1e-3) and worst(result["energy.error"]) < 1e-9
