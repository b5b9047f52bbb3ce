"""Two bobs on one rigid rod, against Jacobi's elliptic functions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ellipj, ellipk
from support import G, worst

import sandbox

PERIOD = 2.161534078824


def exact_angle(times, m1=1, m2=1, h1=0.5, h2=1, theta0=90):
    rate = np.sqrt(G * (m1 * h1 + m2 * h2) / (m1 * h1**2 + m2 * h2**2))
    modulus = np.sin(np.radians(theta0) / 2)
    return 2 * np.arcsin(modulus * ellipj(ellipk(modulus**2) - rate * times, modulus**2)[0])


def test_state_at_ten_seconds():
    result = sandbox.load("rod-pendulum").run()
    assert [result["theta"][-1], result["omega"][-1]] == pytest.approx([-1.134601050434, 3.153918223114], abs=1e-10)


def test_it_is_back_at_rest_after_one_period():
    result = sandbox.load("rod-pendulum").run(duration=PERIOD)
    assert [result["theta"][-1], result["omega"][-1]] == pytest.approx([np.pi / 2, 0], abs=1e-10)


@pytest.mark.parametrize(
    ("solver", "dt", "tolerance"),
    [("auto", None, 1e-8), ("rk4", None, 1e-5), ("verlet", 1e-3, 1e-3), ("pymunk", 1e-4, 0.02)],
)
def test_rod_forces_at_release_and_at_the_bottom(solver, dt, tolerance):
    result = sandbox.load("rod-pendulum").run(solver, duration=PERIOD / 4, dt=dt)
    at_release = [result[name][1 if solver == "pymunk" else 0] for name in ("rod.bob1.fy", "rod.bob2.fy", "f1", "f2")]
    assert at_release == pytest.approx([3.924, -1.962, -3.924, -1.962], abs=tolerance)
    at_bottom = [result[name][-1] for name in ("rod.bob1.fy", "rod.bob2.fy", "bob1.energy", "bob2.energy")]
    assert at_bottom == pytest.approx([21.582, 33.354, -1.962, 1.962], abs=tolerance)


@given(
    m1=st.floats(0.1, 5),
    m2=st.floats(0.1, 5),
    h1=st.floats(0.15, 0.85),
    h2=st.floats(1, 2),
    theta0=st.floats(-170, 170),
)
def test_angle_and_sideways_forces_for_any_parameters(m1, m2, h1, h2, theta0):
    result = sandbox.load("rod-pendulum", m1=m1, m2=m2, h1=h1, h2=h2, theta0=theta0).run()
    theta = exact_angle(result["t"], m1, m2, h1, h2, theta0)
    acceleration = -(m1 * h1 + m2 * h2) / (m1 * h1**2 + m2 * h2**2) * G * np.sin(theta)
    assert worst(result["theta"] - theta) < 1e-7
    assert worst(m1 * h1 * acceleration + m1 * G * np.sin(theta) + result["f1"]) < 1e-6
    assert worst(result["f1"] * h1 - result["f2"] * h2) < 1e-9
    assert worst(result["rod.stretch"]) < 1e-12


@pytest.mark.parametrize(("solver", "tolerance"), [("auto", 1e-8), ("verlet", 0.01), ("pymunk", 0.1)])
def test_both_bobs_at_one_place_still_swing(solver, tolerance):
    result = sandbox.load("rod-pendulum", h1=1).run(solver, duration=3)
    assert worst(result["theta"] - exact_angle(result["t"], h1=1)) < tolerance


def test_an_hour_of_swinging_does_not_drift():
    result = sandbox.load("rod-pendulum").run(duration=3600, every=10)
    assert worst(result["energy.error"]) < 1e-8 * 1.5 * G
