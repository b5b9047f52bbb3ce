"""The ten-ball ring against |r|(t) = L + (r0 − L)·cos(√(k/m)·t)."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import scene, vectors, worst

import sandbox


def radius(result, ball):
    return np.hypot(result[f"ball{ball}.x"], result[f"ball{ball}.y"])


def test_auto_gives_the_exact_radii_at_ten_seconds():
    result = sandbox.load("ten-ball-ring").run(duration=10)
    assert radius(result, 1)[-1] == pytest.approx(30.24840857, abs=1e-8)
    assert radius(result, 10)[-1] == pytest.approx(39.32496769, abs=1e-8)


@given(k=st.floats(1, 50), length=st.floats(25, 40), start=st.floats(15, 45), count=st.integers(1, 14))
def test_every_ball_follows_the_closed_form(k, length, start, count):
    result = sandbox.load("ten-ball-ring", k=k, L=length, r0=start, N=count).run()
    for index in range(count):
        exact = length + (start - length) * np.cos(np.sqrt(k * count / (2 * (index + 1))) * result["t"])
        angle = 2 * np.pi * index / count
        assert (
            worst(vectors(result, f"ball{index + 1}.", "xy") - np.outer(exact, [np.cos(angle), np.sin(angle)])) < 1e-6
        )


@pytest.mark.parametrize(
    ("solver", "first", "last"),
    [("symplectic-euler", 36.9073674736557, 20.844147969411893), ("euler", 44.520460487718545, 20.175363317222043)],
)
def test_named_methods_are_exactly_the_textbook_loops(solver, first, last):
    result = sandbox.load("ten-ball-ring").run(solver, duration=3)
    assert [radius(result, 1)[-1], radius(result, 10)[-1]] == pytest.approx([first, last], abs=1e-11)


def test_symplectic_euler_keeps_its_amplitude_for_ten_minutes():
    swing = np.abs(radius(sandbox.load("ten-ball-ring").run("symplectic-euler", duration=600), 1) - 30)
    assert [swing[:6000].max(), swing[-6000:].max()] == pytest.approx([10.00625, 10.00625], abs=1e-5)


@pytest.mark.filterwarnings("ignore:euler is past")
def test_explicit_euler_grows_through_the_pole_and_stays_finite():
    result = sandbox.load("ten-ball-ring").run("euler", duration=10)
    assert result["t"][np.argmax(result["ball1.x"] < 0)] == pytest.approx(4.4, abs=0.1)
    assert np.isfinite(result["energy.total"]).all()


@pytest.mark.parametrize("solver", ["auto", "euler", "verlet", "pymunk"])
@pytest.mark.filterwarnings("ignore:.*is past")
def test_a_spring_of_zero_length_gives_no_force(solver):
    result = scene(
        world={"gravity": [0, 0]},
        ball={"name": "b", "position": [0, 0]},
        spring={"name": "s", "between": [[0, 0], "b"], "stiffness": 10, "length": 1},
    ).run(solver, duration=0.1)
    assert worst(result["b.x"]) == worst(result["s.b.fx"]) == 0
