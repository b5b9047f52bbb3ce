"""The coupled oscillators against the matrix exponential of their linear equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm
from support import worst

import sandbox


def exact(times, m1=1, m2=1, k1=100, k2=100, c1=0.5, c2=0.5, F=4, w=5):
    """Rows of (x1, x2). The drive is two more states, sin wt and cos wt."""
    system, inverse_mass = np.zeros((6, 6)), np.diag([1 / m1, 1 / m2])
    system[:2, 2:4] = np.eye(2)
    system[2:4, :2] = -inverse_mass @ [[k1 + k2, -k2], [-k2, k2]]
    system[2:4, 2:4] = -inverse_mass @ [[c1 + c2, -c2], [-c2, c2]]
    system[2, 4], system[4, 5], system[5, 4] = F / m1, w, -w
    return np.array([expm(system * time)[:2, 5] for time in times])


def displacements(result):
    return np.column_stack([result["x1"], result["x2"]])


def test_displacements_at_ten_seconds():
    result = sandbox.load("coupled-oscillators").run(duration=10)
    assert displacements(result)[-1] == pytest.approx([-0.00773325, -0.00463058], abs=1e-8)


@given(
    st.fixed_dictionaries(
        {
            **dict.fromkeys(("m1", "m2"), st.floats(0.1, 5)),
            **dict.fromkeys(("k1", "k2"), st.floats(50, 400)),
            **dict.fromkeys(("c1", "c2"), st.floats(0, 20)),
            "F": st.floats(0, 1),
            "w": st.floats(0.5, 25),
        }
    )
)
def test_motion_and_energy_account_for_any_parameters(parameters):
    result = sandbox.load("coupled-oscillators", **parameters).run(every=0.37)
    assert worst(displacements(result) - exact(result["t"], **parameters)) < 1e-8
    assert worst(result["energy.error"]) < 1e-8


def test_steady_amplitudes_at_ten_radians_a_second():
    result = sandbox.load("coupled-oscillators", w=10, F=1).run(duration=200, every=0.002)
    assert np.abs(displacements(result)[-2000:]).max(axis=0) == pytest.approx([0.49813e-3, 9.97512e-3], rel=1e-4)


def test_the_forces_on_each_cart_are_those_of_the_free_body_diagram():
    result = sandbox.load("coupled-oscillators", m1=2).run(duration=3)
    x1, x2, v1, v2 = (result[name] for name in ("x1", "x2", "cart1.vx", "cart2.vx"))
    arrows = {
        "f1": 4 * np.sin(5 * result["t"]),
        "spring1": -100 * x1,
        "spring2": 100 * (x2 - x1),
        "damper1": -0.5 * v1,
        "damper2": 0.5 * (v2 - v1),
    }
    for source, force in arrows.items():
        assert worst(result[f"{source}.cart1.fx"] - force) < 1e-10
    assert worst(sum(arrows.values()) - 2 * result["cart1.ax"]) < 1e-10
    assert worst(result["spring2.cart2.fx + damper2.cart2.fx - m2*cart2.ax"]) < 1e-10
